//! Follows one machine through a trace, and sends each input and output to the rules that it concerns.

use std::sync::Arc;

use inbox_protocol::{
    Address, Call, EventKind, Init, Input, InputKind, MachineId, Output, Params, Profile, Reply, Rule,
    SessionId, Timestamp,
};

use crate::{
    Coverage, Evidence, Finding, reply_order,
    rules::{Requests, Subscriptions},
    state::{Calls, Clock, Duties, Ledger, MailboxRef, Stamp},
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Life {
    Running,
    Down,
    /// It broke the protocol in a way that leaves its state unknown.
    Broken,
}

pub(crate) struct Machine {
    pub id: MachineId,
    pub life: Life,
    /// None until the first `ready`.
    pub profiles: Option<Vec<Profile>>,
    pub params: Params,
    pub clock: Clock,
    pub started: Stamp,
    /// No deadline falls before this: the last start or step of the clock and, without `queue`, the
    /// end of the last attempt.
    pub floor: Timestamp,
    pub timer: Option<Timestamp>,
    pub calls: Calls,
    pub ledger: Ledger,
    pub duties: Duties,
    pub requests: Requests,
    pub subscriptions: Subscriptions,
    pub current: Evidence,
    /// The last kill and the last step of the clock.
    pub disruptions: [Option<Evidence>; 2],
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
}

impl Machine {
    pub fn new(id: MachineId, first: Evidence) -> Self {
        Self {
            ledger: Ledger::new(id.clone()),
            id,
            life: Life::Down,
            profiles: None,
            params: Params::default(),
            clock: Clock::default(),
            started: Stamp::default(),
            floor: Timestamp::default(),
            timer: None,
            calls: Calls::default(),
            duties: Duties::default(),
            requests: Requests::default(),
            subscriptions: Subscriptions::default(),
            current: first,
            disruptions: [None, None],
            findings: Vec::new(),
            coverage: Coverage::default(),
        }
    }

    pub fn has(&self, profile: Profile) -> bool {
        self.profiles.as_ref().is_some_and(|profiles| profiles.contains(&profile))
    }

    pub fn now(&self) -> Timestamp {
        self.clock.now()
    }

    pub fn local(&self, session_id: &SessionId) -> Address {
        Address { machine: self.id.clone(), session_id: session_id.clone() }
    }

    pub fn local_mailbox(&mut self, session_id: &SessionId) -> MailboxRef {
        self.ledger.mailbox(&self.local(session_id))
    }

    pub fn observe(&mut self, evidence: Evidence) {
        if self.life == Life::Broken {
            return;
        }
        let event = Arc::clone(&evidence.event);
        let previous = std::mem::replace(&mut self.current, evidence);
        match &event.kind {
            EventKind::Exchange { input, reply, .. } => self.exchange(input, reply),
            EventKind::Broken { error, .. } => self.no_reply(error, previous),
            EventKind::Kill { now_ms, .. } => {
                self.pass_time(*now_ms);
                self.life = Life::Down;
                self.disruptions[0] = Some(self.current.clone());
            }
            EventKind::ClockStep { from_ms, to_ms, .. } => {
                self.pass_time(*from_ms);
                self.clock.set(*to_ms);
                self.floor = *to_ms;
                self.disruptions[1] = Some(self.current.clone());
            }
            EventKind::Clock { now_ms, .. } => self.pass_time(*now_ms),
            EventKind::World(_) => {}
        }
    }

    fn pass_time(&mut self, to: Timestamp) {
        if to < self.now() {
            self.floor = to;
        }
        self.clock.set(to);
        if self.life == Life::Running {
            self.report_overdue();
        }
    }

    fn exchange(&mut self, input: &Input, reply: &Reply) {
        if let InputKind::Init(_) = input.kind {
            self.life = Life::Down;
        } else if self.life == Life::Down {
            return;
        }
        self.pass_time(input.now_ms);
        if self.clock.show() {
            self.clock_stepped_back();
        }
        self.exercise(Rule::Wire1);
        let decided = self.take_input(&input.kind, reply);
        self.check_answers(&input.kind, &reply.outputs);
        for output in reply_order::causal(&input.kind, decided, &reply.outputs, self.has(Profile::Inbox)) {
            if self.life == Life::Broken {
                return;
            }
            self.take_output(&input.kind, output);
        }
        if self.life == Life::Running {
            self.report_missing_receipts();
            self.timer = reply.next_tick_ms;
            self.reschedule();
        }
    }

    /// Returns the call of the undecided request that this input decides.
    fn take_input(&mut self, input: &InputKind, reply: &Reply) -> Option<Call> {
        match input {
            InputKind::Init(init) => self.start(init, reply),
            InputKind::Session(session) => self.session_input(session),
            InputKind::ToolCall { session_id } => {
                let mailbox = self.local_mailbox(session_id);
                self.mailbox_changed(mailbox);
            }
            InputKind::Inject { call, caller, request } => self.request_arrived(*call, caller, request),
            InputKind::OfferResult { call, outcome } => {
                self.offer_answered(*call, *outcome);
                return self.request_decided(*call, *outcome);
            }
            InputKind::CarryResult { call, outcome, by } => self.carry_answered(*call, *outcome, *by),
            InputKind::File { .. } | InputKind::Read { .. } | InputKind::Inspect { .. } | InputKind::Tick => {
            }
        }
        None
    }

    fn start(&mut self, init: &Init, reply: &Reply) {
        let restart = self.profiles.is_some();
        if !self.take_ready(init, reply) {
            return;
        }
        self.life = Life::Running;
        self.floor = self.now();
        if restart {
            self.recover();
        }
        self.started = self.clock.moment().stamp;
        for session in &init.sessions {
            self.learn_session(session);
        }
    }

    fn take_output(&mut self, input: &InputKind, output: &Output) {
        match (output, input) {
            (Output::Receipt { call, receipt }, _) => self.receipt(*call, receipt),
            (Output::Offer { call, session_id, messages }, _) => self.offer(*call, session_id, messages),
            (Output::Carry { call, message }, _) => self.carry(*call, message),
            (Output::Expired { message_id, expiry, .. }, _) => self.expired(message_id, *expiry),
            (Output::Noticed { message_id, in_reply_to, notice }, _) => {
                self.noticed(message_id, in_reply_to, *notice);
            }
            (Output::FileResult { outcome, .. }, InputKind::File { message, .. }) => {
                self.carried_in(message, *outcome);
            }
            (Output::Mail { messages, .. }, InputKind::Read { session_id, .. }) => {
                self.mail(session_id, messages)
            }
            (Output::State { messages, .. }, _) => self.inspected(messages),
            (Output::Ready(_) | Output::FileResult { .. } | Output::Mail { .. }, _) => {}
        }
    }
}
