//! WIRE-1: replies are well-formed, and calls are paired.

use inbox_protocol::{Call, Init, InputKind, NodeError, Output, Profile, Reply, Rule};

use crate::{
    Evidence,
    breach::Breach,
    machine::{Life, Machine},
};

impl Machine {
    /// Reports a breach after which nothing is known of the node's state.
    pub(crate) fn break_wire(&mut self, expected: impl Into<String>, seen: impl Into<String>) {
        if self.life != Life::Broken {
            self.report(Breach::new(Rule::Wire1, expected, seen), None, Vec::new());
            self.life = Life::Broken;
        }
    }

    pub(crate) fn no_reply(&mut self, error: &NodeError, previous: Evidence) {
        let breach = Breach::new(Rule::Wire1, "one well-formed reply", error.problem.clone());
        self.report(breach, None, vec![previous]);
        self.life = Life::Broken;
    }

    /// Takes the node's declaration. False if there is none to judge it by.
    pub(crate) fn take_ready(&mut self, init: &Init, reply: &Reply) -> bool {
        let Some(Output::Ready(ready)) = reply.outputs.first() else {
            self.break_wire("`ready` as the first output of the process", "it is not there");
            return false;
        };
        let mut profiles = ready.profiles.clone();
        profiles.sort();
        profiles.dedup();
        if let Err(error) = ready.validate() {
            self.break_wire("a valid `ready`", error.to_string());
        } else if self.profiles.as_ref().is_some_and(|before| *before != profiles) {
            self.break_wire("the same profiles after a restart", "`ready` declares others");
        }
        self.profiles = Some(profiles);
        self.params = ready.params_over(init.params);
        self.life != Life::Broken
    }

    /// Checks that the reply holds the one answer that its input needs in it, and no other.
    pub(crate) fn check_answers(&mut self, input: &InputKind, outputs: &[Output]) {
        let mut owed = match input {
            InputKind::Init(_) => Some(("ready", None)),
            InputKind::File { call, .. } => Some(("file_result", Some(*call))),
            InputKind::Read { call, .. } => Some(("mail", Some(*call))),
            InputKind::Inspect { call } => Some(("state", Some(*call))),
            _ => None,
        };
        let named = |(name, call): (&str, Option<Call>)| match call {
            Some(call) => format!("`{name}` for call {call}"),
            None => format!("`{name}`"),
        };
        for output in outputs {
            let answer = match output {
                Output::Ready(_) => ("ready", None),
                Output::FileResult { call, .. } => ("file_result", Some(*call)),
                Output::Mail { call, .. } => ("mail", Some(*call)),
                Output::State { call, .. } => ("state", Some(*call)),
                _ => continue,
            };
            if owed.take_if(|owed| *owed == answer).is_none() {
                return self
                    .break_wire("answers only to what was asked", format!("{}, unasked", named(answer)));
            }
        }
        if let Some(owed) = owed {
            self.break_wire(format!("{} in this reply", named(owed)), "it is not there");
        } else if matches!(input, InputKind::Inspect { .. }) && outputs.len() > 1 {
            let breach = Breach::new(Rule::Read1, "`inspect` changes nothing", "its reply has other outputs");
            self.report(breach, None, Vec::new());
        }
    }

    /// Takes the number of a new offer or carry. False if it was used before.
    pub(crate) fn take_call(&mut self, call: Call) -> bool {
        if call > Call::MAX || self.calls.made.contains(&call.0) {
            self.break_wire(
                "a call number under 2^53 that this process has not used",
                format!("call {call}"),
            );
            return false;
        }
        self.calls.made.insert(call.0..=call.0);
        true
    }

    /// The rule that asks for ids to be present and unique.
    pub(crate) fn rule_for_ids(&self) -> Rule {
        if self.has(Profile::Inbox) { Rule::Ac6 } else { Rule::Wire1 }
    }

    /// The breach in having made an id that the `other` machine has made too.
    pub(crate) fn shared_id(&self, other: &str) -> Breach {
        let seen = format!("{other} gave the same id to another message");
        Breach::new(self.rule_for_ids(), "an id that is unique across machines", seen)
    }
}
