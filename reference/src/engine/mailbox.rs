//! Local sessions: what is known of them, who may send to them, and `read`.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{
    Call, Caller, Kind, Message, MessageId, Output, Session, SessionId, SessionState,
};

use super::Core;
use crate::record::{Entry, Phase, Serial, Stage};

/// Serials by place.
type Lane = BTreeMap<Serial, Serial>;

/// Which of a local session's lanes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LocalLane {
    Mail,
    /// STEER-2.
    Steer,
    UserTurns,
}

impl LocalLane {
    pub const ALL: [Self; 3] = [Self::Mail, Self::Steer, Self::UserTurns];

    pub fn of(message: &Message, entry: &Entry) -> Self {
        match message.kind {
            Kind::UserTurn => Self::UserTurns,
            _ if entry.steer => Self::Steer,
            _ => Self::Mail,
        }
    }
}

#[derive(Default)]
pub(super) struct Mailbox {
    /// As last reported, and as its door's answers have shown it since. `None` if mail is stored for a
    /// session that `init` did not list.
    pub session: Option<Session>,
    pub open_offer: Option<Call>,
    lanes: [Lane; LocalLane::ALL.len()],
    /// Expired and unconfirmed mail.
    pub stranded: Lane,
    /// The messages for this session whose subscriptions are held here.
    pub watchers: BTreeSet<(Stage, Serial)>,
}

impl Mailbox {
    pub fn lane(&self, lane: LocalLane) -> &Lane {
        &self.lanes[lane as usize]
    }

    pub fn lane_mut(&mut self, lane: LocalLane) -> &mut Lane {
        &mut self.lanes[lane as usize]
    }

    pub fn head(&self, lane: LocalLane) -> Option<Serial> {
        self.lane(lane).values().next().copied()
    }

    pub fn waiting(&self) -> usize {
        self.lanes.iter().map(Lane::len).sum()
    }

    pub fn is(&self, state: SessionState) -> bool {
        self.session.as_ref().is_some_and(|session| session.state == state)
    }

    /// QUEUE-1.
    pub fn is_occupied(&self) -> bool {
        self.open_offer.is_some() || self.session.is_none() || self.is(SessionState::Busy)
    }

    /// TURN-1.
    pub fn draft_blocks(&self, kind: Kind) -> bool {
        kind == Kind::UserTurn && self.has_draft()
    }

    pub fn has_draft(&self) -> bool {
        self.session.as_ref().is_some_and(|session| session.draft)
    }
}

/// AUTH-1.
pub(super) fn may_send(session: &Session, caller: &Caller, kind: Kind) -> bool {
    session.owner == *caller || (kind != Kind::UserTurn && session.allow.contains(caller))
}

impl Core {
    /// A local session as the core takes it to be: as last reported, unless its door has since shown it
    /// to be busy or to have a draft.
    pub(super) fn session(&self, session_id: &str) -> Option<&Session> {
        self.mailboxes.get(session_id)?.session.as_ref()
    }

    pub(super) fn mailbox(&mut self, session_id: &SessionId) -> &mut Mailbox {
        self.mailboxes.entry(session_id.clone()).or_default()
    }

    /// However a turn ended, it releases the mail (QUEUE-3).
    pub(super) fn learn_session(&mut self, session: &Session) {
        let mailbox = self.mailbox(&session.session_id);
        let resumed = mailbox.is(SessionState::Ended) && session.state != SessionState::Ended;
        mailbox.session = Some(session.clone());
        if resumed {
            // WAKE-2 allows it: the door failed because the session had ended, so waiting on is no use.
            for head in LocalLane::ALL.map(|lane| mailbox.head(lane)).into_iter().flatten() {
                self.update(head, |entry| entry.backoff = None);
            }
        }
        self.tell_watchers(&session.session_id, session.state);
        self.plan_offer(&session.session_id);
    }

    /// READ-1, READ-2.
    pub(super) fn read(&mut self, call: Call, session_id: &SessionId) {
        let mut unread = Vec::new();
        if let Some(mailbox) = self.mailboxes.get(session_id) {
            let waiting = mailbox.lane(LocalLane::Mail).iter().chain(mailbox.lane(LocalLane::Steer));
            let at_rest = waiting.filter(|(_, serial)| self.held(**serial).entry.phase != Phase::Offered);
            unread.extend(at_rest.chain(&mailbox.stranded).map(|(place, serial)| (*place, *serial)));
            unread.sort_unstable();
        }
        self.give_as_read(call, session_id, unread.into_iter().map(|(_, serial)| serial).collect());
    }

    /// Gives nothing unless the message is among the session's expired and unconfirmed mail.
    pub(super) fn read_one(&mut self, call: Call, session_id: &SessionId, message_id: &MessageId) {
        let is_stranded = |serial: &Serial| {
            let place = self.held(*serial).entry.place;
            self.mailboxes.get(session_id).is_some_and(|mailbox| mailbox.stranded.contains_key(&place))
        };
        let found = self.by_id.get(message_id).copied().filter(is_stranded);
        self.give_as_read(call, session_id, Vec::from_iter(found));
    }

    fn give_as_read(&mut self, call: Call, session_id: &SessionId, serials: Vec<Serial>) {
        let is_busy = self.mailboxes.get(session_id).is_some_and(|mailbox| mailbox.is(SessionState::Busy));
        let (phase, stage) = (Phase::Read(self.now), if is_busy { Stage::InTurn } else { Stage::BeforeTurn });
        let messages = serials.iter().map(|serial| Message::clone(&self.held(*serial).message)).collect();
        self.outputs.push(Output::Mail { call, messages });
        for serial in serials {
            self.update(serial, |entry| entry.reach(phase, stage));
        }
    }
}
