//! Brings the model up to date with an event. It follows what the node did, lawful or not.

mod arrival;
mod attempt;
mod carry;
mod notice;
mod offer;
mod pacing;
mod read;
mod reply_order;
mod request;
mod session;
mod start;
mod wake;
mod withdrawal;

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use inbox_protocol::open::{Call, EventKind, Input, InputKind, Output, Reply, Timestamp};

use super::{Doubts, Fact, Life, MessageRef, Model, Observer};
use crate::verdict::Evidence;

impl Model {
    pub fn follow(&mut self, event: Evidence, observer: &mut dyn Observer) {
        if self.life != Life::Broken {
            Follower { model: self, observer }.event(event);
        }
    }
}

/// The only holder of a model that can be changed.
struct Follower<'a> {
    model: &'a mut Model,
    observer: &'a mut dyn Observer,
}

impl Deref for Follower<'_> {
    type Target = Model;
    fn deref(&self) -> &Model {
        self.model
    }
}

impl DerefMut for Follower<'_> {
    fn deref_mut(&mut self) -> &mut Model {
        self.model
    }
}

impl Follower<'_> {
    fn tell(&mut self, fact: Fact) -> Doubts {
        let Some(doubts) = self.observer.observe(&fact, self.model) else { return Doubts::default() };
        doubts.messages.iter().for_each(|&message| self.stop_judging(message));
        if let Some([message, other]) = doubts.pair {
            let filing = self.ledger[other].trail.first.clone();
            self.ledger[message].trail.push(&filing);
        }
        if doubts.broken {
            self.life = Life::Broken;
        }
        doubts
    }

    fn stop_judging(&mut self, message: MessageRef) {
        self.ledger[message].judged = false;
        let mailbox = self.ledger[message].mailbox;
        self.ledger[mailbox].doubtful = true;
        self.ledger.changed.insert(mailbox);
    }

    /// Notes that the current event concerns `message`. Facts come first, since a finding reads the trail.
    fn touch(&mut self, message: MessageRef) {
        self.model.ledger[message].trail.push(&self.model.current);
    }

    /// Notes that an output has shown the node to hold `message`.
    fn shown(&mut self, message: MessageRef) {
        self.ledger[message].last_shown = self.clock.moment().stamp;
        self.touch(message);
    }

    fn event(&mut self, evidence: Evidence) {
        let event = Arc::clone(&evidence.event);
        let previous = std::mem::replace(&mut self.current, evidence);
        match &event.kind {
            EventKind::Exchange { input, reply, .. } => self.exchange(input, reply),
            EventKind::Broken { error, .. } => drop(self.tell(Fact::NoReply { error, previous: &previous })),
            EventKind::Kill { now_ms, .. } => {
                self.pass_time(*now_ms);
                self.life = Life::Down;
                self.last_kill = Some(self.current.clone());
            }
            EventKind::ClockStep { from_ms, to_ms, .. } => {
                self.pass_time(*from_ms);
                self.clock.set(*to_ms);
                self.floor = *to_ms;
                self.last_step = Some(self.current.clone());
            }
            EventKind::Clock { now_ms, .. } => self.pass_time(*now_ms),
            _ => {}
        }
    }

    fn pass_time(&mut self, to: Timestamp) {
        if to < self.now() {
            self.floor = to;
        }
        self.clock.set(to);
        if self.life == Life::Running {
            self.tell(Fact::TimePassed);
        }
    }

    fn exchange(&mut self, input: &Input, reply: &Reply) {
        if let InputKind::Init(_) = input.kind {
            self.life = Life::Down;
        } else if self.life == Life::Down {
            return;
        }
        self.is_simulated = input.monotonic_ms.is_some();
        self.pass_time(input.now_ms);
        if self.clock.show() {
            // CLOCK-1 gives every running wait a second deadline.
            let mailboxes = self.ledger.mailboxes();
            self.ledger.changed.extend(mailboxes);
        }
        let decided = self.take_input(&input.kind, reply);
        self.tell(Fact::Replied { input: &input.kind, outputs: &reply.outputs });
        for output in reply_order::causal(self.model, &input.kind, decided, &reply.outputs) {
            if self.life == Life::Broken {
                return;
            }
            self.take_output(&input.kind, output);
        }
        if self.life == Life::Running {
            self.end_reply(reply.next_tick_ms);
        }
    }

    /// Returns the call of the undecided request that this input decides.
    fn take_input(&mut self, input: &InputKind, reply: &Reply) -> Option<Call> {
        match input {
            InputKind::Init(init) => self.start(init, reply),
            InputKind::Session(session) => self.session_told(session),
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
            _ => {}
        }
        None
    }

    fn take_output(&mut self, input: &InputKind, output: &Output) {
        match (output, input) {
            (Output::Receipt { call, receipt }, _) => self.receipt(*call, receipt),
            (Output::Offer { call, session_id, messages }, _) => self.offer(*call, session_id, messages),
            (Output::Carry { call, message }, _) => self.carry(*call, message),
            (Output::Expired { message_id, expiry, .. }, _) => self.expired(message_id, *expiry),
            (Output::Noticed { message_id, in_reply_to, notice, undelivered }, _) => {
                self.noticed(message_id, in_reply_to, *notice, *undelivered);
            }
            (Output::FileResult { outcome, .. }, InputKind::File { message, .. }) => {
                self.carried_in(message, *outcome);
            }
            (Output::Mail { messages, .. }, InputKind::Read { session_id, .. }) => {
                self.mail(session_id, messages, None)
            }
            (Output::Mail { messages, .. }, InputKind::ReadOne { session_id, message_id, .. }) => {
                self.mail(session_id, messages, Some(message_id))
            }
            (Output::State { messages, .. }, _) => self.inspected(messages),
            (Output::CancelResult { outcome, .. }, InputKind::Cancel { caller, message_id, .. }) => {
                self.cancel_answered(caller, message_id, *outcome);
            }
            (Output::Stale { message_id, at_ms }, _) => self.went_stale(message_id, *at_ms),
            _ => {}
        }
    }

    fn end_reply(&mut self, timer: Option<Timestamp>) {
        self.tell_of_unanswered_requests();
        self.timer = timer;
        while let Some(message) = self.ledger.changed_messages.pop_first() {
            self.tell(Fact::MessageChanged(message));
        }
        while let Some(mailbox) = self.ledger.changed.pop_first() {
            self.tell(Fact::MailboxChanged(mailbox));
        }
        self.tell(Fact::ReplyEnded);
    }
}
