//! From the core's types to the open ones, and back. Nothing is copied.

use super::{
    input::{Init, Input, InputKind},
    output::{Output, Ready, Reply},
    trace::{Event, EventKind},
};
use crate::{EventKind as CoreEvent, InputKind as CoreInput, Output as CoreOutput, RuleId};

/// Moves the variants that are the same in both enums, and leaves the rest to the arms that follow.
macro_rules! carry_over {
    (inputs, $($rest:tt)+) => {
        carry_over! { [
            Session(session) ToolCall { session_id } Inject { call, caller, request }
            OfferResult { call, outcome } CarryResult { call, outcome, by } File { call, message }
            Read { call, session_id } Inspect { call } Tick {}
        ] $($rest)+ }
    };
    (outputs, $($rest:tt)+) => {
        carry_over! { [
            Receipt { call, receipt } Offer { call, session_id, messages } Carry { call, message }
            FileResult { call, outcome, detail } Expired { message_id, expiry, detail }
            Mail { call, messages } State { call, messages }
        ] $($rest)+ }
    };
    (events, $($rest:tt)+) => {
        carry_over! { [
            Kill { machine, now_ms } ClockStep { machine, from_ms, to_ms } Clock { machine, now_ms } World(event)
        ] $($rest)+ }
    };
    ([$($variant:ident $fields:tt)+] $value:expr, $from:ident => $to:ident { $($arms:tt)+ }) => {
        match $value { $($from::$variant $fields => $to::$variant $fields,)+ $($arms)+ }
    };
}

impl From<crate::Input> for Input {
    fn from(input: crate::Input) -> Self {
        let kind = carry_over!(inputs, input.kind, CoreInput => InputKind {
            CoreInput::Init(init) => InputKind::Init(Box::new((*init).into())),
        });
        Self::new(kind, input.now_ms)
    }
}

impl Input {
    /// What a node without features reads: to it, a feature's input is a tick.
    pub fn into_core(self) -> crate::Input {
        let kind = carry_over!(inputs, self.kind, InputKind => CoreInput {
            InputKind::Init(init) => CoreInput::Init(Box::new(init.into_core())),
            InputKind::Cancel { .. } | InputKind::ReadOne { .. } => CoreInput::Tick,
        });
        crate::Input { kind, now_ms: self.now_ms }
    }
}

impl From<crate::Init> for Init {
    fn from(crate::Init { protocol, machine, data_dir, params, sessions }: crate::Init) -> Self {
        Self { protocol, machine, data_dir, params: params.into(), sessions }
    }
}

impl Init {
    /// The same with the core's parameters alone.
    pub fn into_core(self) -> crate::Init {
        let Self { protocol, machine, data_dir, params, sessions } = self;
        crate::Init { protocol, machine, data_dir, params: params.core, sessions }
    }
}

impl From<crate::Reply> for Reply {
    fn from(reply: crate::Reply) -> Self {
        Self::new(reply.outputs.into_iter().map(Into::into).collect(), reply.next_tick_ms)
    }
}

impl Reply {
    /// The same without the outputs of features.
    pub fn into_core(self) -> crate::Reply {
        let outputs = self.outputs.into_iter().filter_map(Output::into_core).collect();
        crate::Reply { outputs, next_tick_ms: self.next_tick_ms }
    }
}

impl From<CoreOutput> for Output {
    fn from(output: CoreOutput) -> Self {
        carry_over!(outputs, output, CoreOutput => Output {
            CoreOutput::Ready(ready) => Self::Ready(Box::new((*ready).into())),
            CoreOutput::Noticed { message_id, in_reply_to, notice } => {
                Self::Noticed { message_id, in_reply_to, notice, undelivered: None }
            }
        })
    }
}

impl Output {
    /// The same in the core, unless it is a feature's.
    pub fn into_core(self) -> Option<CoreOutput> {
        Some(carry_over!(outputs, self, Output => CoreOutput {
            Self::Ready(ready) => CoreOutput::Ready(Box::new(ready.into_core())),
            Self::Noticed { message_id, in_reply_to, notice, .. } => {
                CoreOutput::Noticed { message_id, in_reply_to, notice }
            }
            Self::CancelResult { .. } | Self::Stale { .. } => return None,
        }))
    }
}

impl From<crate::Ready> for Ready {
    fn from(ready: crate::Ready) -> Self {
        let crate::Ready { protocol, name, version, profiles, params, shimmed, reusable } = ready;
        let params = params.map(Into::into);
        let shimmed = shimmed.map(|rules| rules.into_iter().map(Into::into).collect());
        Self { protocol, name, version, profiles, features: Vec::new(), params, shimmed, reusable }
    }
}

impl Ready {
    /// The same without its features and their rules.
    pub fn into_core(self) -> crate::Ready {
        let Self { protocol, name, version, profiles, params, shimmed, reusable, .. } = self;
        let params = params.map(|params| params.core);
        let shimmed = shimmed.map(|rules| rules.into_iter().filter_map(RuleId::core).collect());
        crate::Ready { protocol, name, version, profiles, params, shimmed, reusable }
    }
}

impl From<crate::Event> for Event {
    fn from(event: crate::Event) -> Self {
        let kind = carry_over!(events, event.kind, CoreEvent => EventKind {
            CoreEvent::Exchange { machine, input, reply, lost } => {
                EventKind::Exchange { machine, input: input.into(), reply: reply.into(), lost }
            }
            CoreEvent::Broken { machine, input, error } => {
                EventKind::Broken { machine, input: input.into(), error }
            }
        });
        Self::new(event.at_ms, kind)
    }
}

impl Event {
    /// The same with its input and reply in the core.
    pub fn into_core(self) -> crate::Event {
        let kind = carry_over!(events, self.kind, EventKind => CoreEvent {
            EventKind::Exchange { machine, input, reply, lost } => {
                CoreEvent::Exchange { machine, input: input.into_core(), reply: reply.into_core(), lost }
            }
            EventKind::Broken { machine, input, error } => {
                CoreEvent::Broken { machine, input: input.into_core(), error }
            }
            EventKind::Strike { machine, detail, .. } => {
                CoreEvent::World(crate::WorldEvent::Note { text: format!("{machine} meets {detail}") })
            }
        });
        crate::Event { at_ms: self.at_ms, kind }
    }
}
