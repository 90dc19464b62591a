//! A second implementation of the contract, written from the docs alone and sharing no decision with
//! the reference or the oracle. It scans its mail where they keep indexes: it is meant to be read.

mod arrivals;
mod bounces;
mod carries;
mod deadlines;
pub(crate) mod disk;
mod install;
mod intake;
mod keys;
mod mailbox;
mod notices;
mod offers;
mod promises;
pub(crate) mod request;
mod retries;
mod schedule;
mod sessions;
mod start;
mod steering;
mod style;
mod withdrawals;

use std::{borrow::Cow, collections::BTreeMap, mem};

use inbox_protocol::open::{
    Address, Feature, Input, InputKind, MachineId, MessageId, NodeError, Output, Param, Params, Reply,
    Session, SessionId, Timestamp,
};

pub(crate) use self::install::OnDisk;
use self::{
    disk::{Disk, StoredMessage},
    request::Asked,
    schedule::Timer,
};
use crate::{choices::Choices, flaw::Flaw};

/// Everything that tells one such node from another.
#[derive(Clone)]
pub(crate) struct Design {
    pub name: String,
    pub choices: Choices,
    pub flaws: Vec<Flaw>,
    pub hooks: Hooks,
}

impl Design {
    pub fn new(name: impl Into<String>, choices: Choices) -> Self {
        Self { name: name.into(), choices, flaws: Vec::new(), hooks: Hooks::default() }
    }
}

/// Where a mutant's fault acts on the node from outside, and so needs no site in its code.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hooks {
    /// Adds to a parameter, once it is declared.
    pub skew: Option<(Param, i64)>,
    /// Before a process recovers from what it finds on its disk.
    pub at_start: Option<fn(&mut Engine)>,
    /// Before an input is taken in. It can change the input.
    pub before: Option<fn(&mut Engine, &mut InputKind)>,
    /// In place of [`Engine::take_in`], which it can call.
    pub instead: Option<fn(&mut Engine, &InputKind)>,
    /// After an input is taken in, and before the work that is then due.
    pub after: Option<fn(&mut Engine, &InputKind)>,
    /// When the reply is ready.
    pub in_reply: Option<fn(&mut Engine, &InputKind, &mut Reply)>,
    /// Says which heads of lanes are never due.
    pub never_attempts: Option<fn(&Engine, &StoredMessage) -> bool>,
    /// Says which inputs the process dies of.
    pub dies_of: Option<fn(&Engine, &InputKind) -> bool>,
}

/// One process.
pub(crate) struct Engine {
    pub choices: Choices,
    flaws: Vec<Flaw>,
    hooks: Hooks,
    pub machine: MachineId,
    pub params: Params,
    pub now: Timestamp,
    pub sessions: BTreeMap<SessionId, Session>,
    pub disk: Disk,
    /// Repeats of undecided requests, in the order of arrival.
    pub repeats: Vec<Asked>,
    pub outputs: Vec<Output>,
    /// The index of the last output of this reply that files a queued message, and that message.
    pub last_filing: Option<(usize, MessageId)>,
    pub calls_made: u64,
    timer: Timer,
}

impl Engine {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.now = input.now_ms;
        if self.hooks.dies_of.is_some_and(|fatal| fatal(self, &input.kind)) {
            return Err(NodeError::new("the node died"));
        }
        if self.choices.relies_on_promises {
            self.check_promises(input)?;
        }
        let outputs = match input.kind {
            InputKind::Inspect { call } => vec![self.inspect(call)],
            _ => self.act_on(&input.kind),
        };
        let mut reply = Reply::new(outputs, self.timer.asked);
        if let Some(hook) = self.hooks.in_reply {
            hook(self, &input.kind, &mut reply);
        }
        Ok(reply)
    }

    fn act_on(&mut self, input: &InputKind) -> Vec<Output> {
        self.follow_clock();
        self.forget();
        self.forget_withdrawals();
        self.note_reached_deadlines();
        if self.choices.says_stale_first {
            self.say_all_stale();
        }
        let mut heard = Cow::Borrowed(input);
        if let Some(hook) = self.hooks.before {
            hook(self, heard.to_mut());
        }
        self.hooks.instead.unwrap_or(Self::take_in)(self, &heard);
        if let Some(hook) = self.hooks.after {
            hook(self, &heard);
        }
        self.work(*input == InputKind::Tick);
        self.apply_style();
        mem::take(&mut self.outputs)
    }

    pub fn take_in(&mut self, input: &InputKind) {
        match input {
            InputKind::Init(_) => self.recover(),
            InputKind::Session(session) => self.session_changed(session),
            InputKind::Inject { call, caller, request } => self.inject(*call, caller, request),
            InputKind::OfferResult { call, outcome } => self.offer_answered(*call, *outcome),
            InputKind::CarryResult { call, outcome, by } => self.carry_answered(*call, *outcome, *by),
            InputKind::File { call, message } => self.carried_in(*call, message),
            InputKind::Read { call, session_id } => self.read(*call, session_id),
            InputKind::ToolCall { session_id } => self.steer(session_id),
            InputKind::Cancel { call, caller, message_id } if self.choices.has(Feature::Cancel) => {
                self.cancel(*call, caller, message_id);
            }
            _ => {}
        }
    }

    fn flawed(&self, flaw: Flaw) -> bool {
        self.flaws.contains(&flaw)
    }

    /// The address of a session on this machine.
    pub fn local(&self, session_id: &SessionId) -> Address {
        Address { machine: self.machine.clone(), session_id: session_id.clone() }
    }
}
