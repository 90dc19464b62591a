//! Offers to local sessions, and their answers.

use inbox_protocol::open::{Call, Message, OfferOutcome, Output, SessionId, SessionState, Undelivered};

use super::{
    Core,
    agenda::Task,
    inject::Pending,
    mailbox::{LocalLane, Mailbox},
};
use crate::record::{Phase, Serial, Stage};

pub(super) struct OpenOffer {
    serial: Serial,
    /// The undecided request that it was made for, if any.
    request: Option<Pending>,
    /// Repeats of that request's key, which wait for its decision (AC-5).
    pub repeats: Vec<Pending>,
}

/// QUEUE-1, QUEUE-2, TURN-1: the heads that only time holds up.
fn free_heads(mailbox: &Mailbox) -> impl Iterator<Item = Serial> {
    LocalLane::ALL
        .into_iter()
        .filter(|lane| !mailbox.is_occupied() && (*lane != LocalLane::UserTurns || !mailbox.has_draft()))
        .filter_map(|lane| mailbox.head(lane))
}

impl Core {
    /// MSG-4, WAKE-2.
    pub(super) fn plan_offer(&mut self, session_id: &SessionId) {
        let heads = self.mailboxes.get(session_id).into_iter().flat_map(free_heads);
        let due = heads.map(|head| self.held(head).entry.due()).min();
        self.agenda.set(Task::Offer(session_id.clone()), due);
    }

    pub(super) fn offer_next(&mut self, session_id: &SessionId) {
        let heads = self.mailboxes.get(session_id).into_iter().flat_map(free_heads);
        let due = heads.filter(|head| self.held(*head).entry.due() <= self.now);
        if let Some(serial) = due.min_by_key(|head| self.held(*head).entry.place) {
            self.offer_waiting(serial);
        }
    }

    /// STEER-1: the one moment at which mail goes into a running turn.
    pub(super) fn steer(&mut self, session_id: &SessionId) {
        if let Some(mailbox) = self.mailboxes.get(session_id)
            && mailbox.session.is_some()
            && mailbox.open_offer.is_none()
            && let Some(head) = mailbox.head(LocalLane::Steer)
            && self.held(head).entry.due() <= self.now
        {
            self.offer_waiting(head);
        }
    }

    fn offer_waiting(&mut self, serial: Serial) {
        self.offer(serial, None);
        self.update(serial, |entry| entry.enter(Phase::Offered));
    }

    /// DUR-2: the text may have gone in, so it is never offered again.
    pub(super) fn give_up(&mut self, serial: Serial) {
        self.update(serial, |entry| entry.reach(Phase::Unconfirmed, Stage::BeforeTurn));
        self.bounce(serial, Undelivered::Unconfirmed);
    }

    pub(super) fn offer(&mut self, serial: Serial, request: Option<Pending>) {
        let call = self.next_call();
        let message = Message::clone(&self.held(serial).message);
        let session_id = message.session_id.clone();
        self.mailbox(&session_id).open_offer = Some(call);
        self.plan_offer(&session_id);
        self.offers.insert(call, OpenOffer { serial, request, repeats: Vec::new() });
        self.outputs.push(Output::Offer { call, session_id, messages: vec![message] });
    }

    pub(super) fn offer_answered(&mut self, call: Call, outcome: OfferOutcome) {
        let Some(OpenOffer { serial, request, repeats }) = self.offers.remove(&call) else { return };
        let session_id = self.held(serial).message.session_id.clone();
        let mailbox = self.mailbox(&session_id);
        mailbox.open_offer = None;
        if let Some(session) = &mut mailbox.session {
            match outcome {
                OfferOutcome::Ok | OfferOutcome::Busy | OfferOutcome::Unknown => {
                    session.state = SessionState::Busy
                }
                OfferOutcome::Draft => session.draft = true,
                OfferOutcome::Failed => {}
            }
        }
        if request.is_none_or(|request| self.decide(serial, &request, outcome)) {
            let delivered = Phase::Delivered(self.now);
            match outcome {
                OfferOutcome::Ok => {
                    self.update(serial, |entry| entry.reach(delivered, Stage::InTurn));
                    self.tell_watchers(&session_id, SessionState::Busy);
                }
                OfferOutcome::Unknown => self.give_up(serial),
                // WAKE-1: these count for nothing.
                OfferOutcome::Busy | OfferOutcome::Draft => {
                    self.update(serial, |entry| entry.enter(Phase::Waiting))
                }
                OfferOutcome::Failed => self.count_failure(serial),
            }
            self.settle_if_ended(serial);
        }
        for repeat in repeats {
            self.judge(repeat);
        }
        self.plan_offer(&session_id);
    }
}
