//! Uses the library as the release's manual shows, and leans on each type that was closed then.

use std::collections::BTreeSet;

use inbox_conformance::protocol::*;
use serde_json::{from_value, json};

/// A node without profiles.
#[derive(Default)]
pub struct MyNode {
    machine: Option<MachineId>,
    idle: BTreeSet<SessionId>,
    waiting: Vec<Message>,
    offers: u64,
}

impl MyNode {
    fn learn(&mut self, session: &Session) {
        let Session { session_id, state, draft: _, owner: _, allow: _, turn_end: _ } = session;
        match state {
            SessionState::Idle => self.idle.insert(session_id.clone()),
            SessionState::Busy | SessionState::Ended => self.idle.remove(session_id),
        };
    }
}

impl Node for MyNode {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let Input { kind, now_ms: _ } = input;
        let mut outputs = Vec::new();
        match kind {
            InputKind::Init(init) => {
                let Init { protocol, machine, data_dir: _, params: _, sessions } = &**init;
                self.machine = Some(machine.clone());
                sessions.iter().for_each(|session| self.learn(session));
                outputs.push(Output::Ready(Box::new(Ready {
                    protocol: *protocol,
                    name: "my-node".to_owned(),
                    version: "0.1.0".to_owned(),
                    profiles: Vec::new(),
                    params: None,
                    shimmed: None,
                    reusable: None,
                })));
            }
            InputKind::Session(session) => self.learn(session),
            InputKind::Inject { call, caller: _, request } => {
                let message_id = format!("m{}", call.0);
                let message = json!({
                    "message_id": message_id,
                    "machine": self.machine,
                    "session_id": request["session_id"],
                    "kind": "message",
                    "text": request["text"],
                });
                self.waiting.push(from_value(message).map_err(NodeError::new)?);
                let receipt =
                    Receipt { accepted: true, message_id: Some(message_id.into()), ..Receipt::default() };
                outputs.push(Output::Receipt { call: *call, receipt });
            }
            InputKind::ToolCall { session_id: _ }
            | InputKind::OfferResult { call: _, outcome: _ }
            | InputKind::CarryResult { call: _, outcome: _, by: _ }
            | InputKind::File { call: _, message: _ }
            | InputKind::Read { call: _, session_id: _ }
            | InputKind::Inspect { call: _ }
            | InputKind::Tick => {}
        }
        for message in self.waiting.extract_if(.., |message| self.idle.remove(&message.session_id)) {
            self.offers += 1;
            let (call, session_id) = (Call(self.offers), message.session_id.clone());
            outputs.push(Output::Offer { call, session_id, messages: vec![message] });
        }
        Ok(Reply { outputs, next_tick_ms: None })
    }
}

/// Whether the harness has to answer this output.
pub fn is_attempt(output: &Output) -> bool {
    match output {
        Output::Offer { .. } | Output::Carry { .. } => true,
        Output::Ready(_)
        | Output::Receipt { .. }
        | Output::FileResult { .. }
        | Output::Expired { .. }
        | Output::Noticed { message_id: _, in_reply_to: _, notice: _ }
        | Output::Mail { .. }
        | Output::State { .. } => false,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use inbox_conformance::{Budget, Check, Harness, RuleResult, RuleStatus, Suite, Verdict, to_yaml};

    use super::*;

    #[test]
    fn the_node_conforms() {
        let harness = Harness::new(MyNode::default).unwrap().strict(true).jobs(1);
        let report = harness.run_suite(&Suite::embedded());
        report.assert_conforms();
        harness.run_seeds(0..20).assert_conforms();
        let rules: &BTreeMap<Rule, RuleResult> = &report.rules;
        assert_eq!(rules[&Rule::Msg3].status, RuleStatus::Passed);
        assert_eq!(rules[&Rule::Ac1].status, RuleStatus::NotDeclared);
    }

    /// Offers each message with another text.
    #[derive(Default)]
    struct Garbles(MyNode);

    impl Node for Garbles {
        fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
            let mut reply = self.0.handle(input)?;
            for output in reply.outputs.iter_mut().filter(|output| is_attempt(output)) {
                if let Output::Offer { messages, .. } = output {
                    messages[0].text = "garbled".into();
                }
            }
            Ok(reply)
        }
    }

    #[test]
    fn a_fault_is_named_and_shrunk() {
        let harness = Harness::new(Garbles::default).unwrap();
        let suite = Suite::embedded().filter("text-whitespace").unwrap();
        let report = harness.run_suite(&suite);
        match report.verdict {
            Verdict::Fail => assert_eq!(report.violations[0].rule, Check::Rule(Rule::Msg3)),
            Verdict::Pass | Verdict::None => panic!("{report}"),
        }
        let scenario = &suite.scenarios()[0];
        let shrunk = harness.shrink(scenario, Rule::Msg3, Budget::default(), |_| {});
        assert!(to_yaml(&shrunk.scenario).contains("send"));
    }
}
