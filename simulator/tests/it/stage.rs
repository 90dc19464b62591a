//! A stub node, and a run told as a line for each input.

use std::{ops::ControlFlow, sync::Arc};

use inbox_protocol::{
    Call, Event, EventKind, FileOutcome, Input, InputKind, Message, Node, NodeError, Output, Profile, Ready,
    Receipt, Reply,
};
use inbox_simulator::{Budget, Cluster, Ending, Implementation, Outcome, scenario::Scenario};
use serde_json::{Value, json};

/// Accepts everything, and makes one attempt of each message, at once.
#[derive(Clone)]
pub struct Stub {
    profiles: Vec<Profile>,
    machine: String,
    calls: u64,
    /// Has the last word on each reply.
    edit: fn(&Input, &mut Reply),
}

impl Stub {
    pub fn declaring(profiles: &[Profile]) -> Self {
        Self { profiles: profiles.to_vec(), machine: String::new(), calls: 0, edit: |_, _| {} }
    }

    pub fn editing(edit: fn(&Input, &mut Reply)) -> Self {
        Self { edit, ..Self::declaring(Profile::ALL) }
    }

    fn attempt(&mut self, message: Message) -> Output {
        self.calls += 1;
        let call = Call(self.calls);
        if *message.machine == self.machine {
            Output::Offer { call, session_id: message.session_id.clone(), messages: vec![message] }
        } else {
            Output::Carry { call, message }
        }
    }

    fn accept(&mut self, call: Call, request: &Value) -> Option<Vec<Output>> {
        let message: Message = serde_json::from_value(json!({
            "message_id": format!("{}-{call}", self.machine),
            "machine": request["machine"].as_str().unwrap_or(&self.machine),
            "session_id": request["session_id"],
            "kind": request["kind"].as_str().unwrap_or("message"),
            "text": request["text"],
            "extra": {"kept": true},
        }))
        .ok()?;
        let message_id = Some(message.message_id.clone());
        let receipt = Receipt { accepted: true, message_id, ..Receipt::default() };
        Some(vec![self.attempt(message), Output::Receipt { call, receipt }])
    }
}

impl Node for Stub {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let outputs = match input.kind.clone() {
            InputKind::Init(init) => {
                self.machine = init.machine.to_string();
                vec![Output::Ready(Box::new(Ready::new("stub", "1", &self.profiles)))]
            }
            InputKind::Inject { call, request, .. } => self
                .accept(call, &request)
                .unwrap_or_else(|| vec![Output::Receipt { call, receipt: Receipt::default() }]),
            InputKind::File { call, message } => {
                vec![
                    Output::FileResult { call, outcome: FileOutcome::Filed, detail: None },
                    self.attempt(*message),
                ]
            }
            InputKind::Read { call, .. } => vec![Output::Mail { call, messages: Vec::new() }],
            InputKind::Inspect { call } => vec![Output::State { call, messages: Vec::new() }],
            _ => Vec::new(),
        };
        let mut reply = Reply { outputs, next_tick_ms: None };
        (self.edit)(input, &mut reply);
        Ok(reply)
    }

    fn log_tail(&mut self) -> Option<String> {
        Some("the stub's log".into())
    }
}

pub struct Played {
    pub outcome: Outcome,
    pub events: Vec<Arc<Event>>,
}

/// Plays a scenario, less its `id` and `needs`, around stubs that declare every profile.
pub fn play(yaml: &str) -> Played {
    play_with(Stub::declaring(Profile::ALL), yaml)
}

/// The same with a session `s1` on a second machine `b`.
pub fn play_on_two(steps: &str) -> Played {
    play(&format!("machines: {{a: {{}}, b: {{s1: idle}}}}\nsteps: {steps}"))
}

pub fn play_with(stub: Stub, yaml: &str) -> Played {
    let scenario = Scenario { needs: stub.profiles.clone(), ..scenario(yaml) };
    scenario.validate().unwrap();
    play_within(Budget::default(), stub, &scenario)
}

pub fn scenario(yaml: &str) -> Scenario {
    serde_saphyr::from_str(&format!("id: test\n{yaml}")).unwrap()
}

pub fn cluster(stub: Stub) -> Cluster {
    Cluster::new(Implementation::probe(Arc::new(move || stub.clone())).unwrap())
}

pub fn play_within(budget: Budget, stub: Stub, scenario: &Scenario) -> Played {
    let mut events = Vec::new();
    let outcome = inbox_simulator::run(scenario, &cluster(stub), budget, &mut |event| {
        events.push(Arc::clone(event));
        ControlFlow::Continue(())
    });
    Played { outcome, events }
}

impl Played {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.events.iter().filter_map(|event| match &event.kind {
            EventKind::Exchange { input, .. } => Some(input),
            _ => None,
        })
    }

    /// What the nodes were told after their first starts, and when they were killed, in a run that completed.
    #[track_caller]
    pub fn lines(&self) -> Vec<String> {
        assert_eq!(self.outcome.ending, Ending::Completed);
        let lines = self.events.iter().filter_map(|event| {
            let what = match &event.kind {
                EventKind::Exchange { input, lost, .. } => tell(input) + if *lost { " (lost)" } else { "" },
                EventKind::Kill { .. } => "killed".into(),
                _ => return None,
            };
            Some(format!("{} {} {what}", event.at_ms, event.machine()?))
        });
        lines.skip_while(|line| line.contains(" init")).collect()
    }

    /// The lines that are about carries.
    #[track_caller]
    pub fn carries(&self) -> Vec<String> {
        self.lines().into_iter().filter(|line| line.contains(" file") || line.contains("carry")).collect()
    }
}

fn tell(input: &Input) -> String {
    let input = json!(input);
    let details = ["type", "outcome", "by", "state", "turn_end"].map(|field| &input[field]);
    let words = details.into_iter().chain([&input["sessions"][0]["state"]]).filter_map(Value::as_str);
    words.chain((input["draft"] == true).then_some("with draft")).collect::<Vec<_>>().join(" ")
}
