//! The sessions: whose they are, what they are doing, and what the core is told of that.

use std::{collections::BTreeMap, mem};

use inbox_protocol::open::{
    Call, Caller, InputKind, Message, OfferOutcome, Session, SessionId, SessionState, Timestamp,
};
use inbox_reference::{Record, StoreError};
use serde::{Deserialize, Serialize};

use super::{
    DeclaredSession, DoorKind, Refusal, backlog::Backlogs, membership::Template, notes::Note, state::State,
};
use crate::{SessionReport, bodies::Change};

pub(super) struct Registration {
    pub kept: Kept,
    pub door: Option<DoorKind>,
    /// What its door says is wrong.
    pub remark: Option<String>,
    offer: Option<OpenOffer>,
}

/// What outlasts a restart.
#[derive(PartialEq, Serialize, Deserialize)]
pub(super) struct Kept {
    /// As last reported, or as its door has shown it since.
    pub session: Session,
    /// Its `allow` is the configuration's, and so holds only for as long as that says it.
    pub allow_is_declared: bool,
    /// When it entered its state.
    since: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<Template>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub removed: bool,
    /// Where the first release kept an agent's backlog. A start moves it to notes of its own.
    #[serde(default, skip_serializing)]
    backlog: Vec<Message>,
}

/// An offer that is at its door.
struct OpenOffer {
    /// `None` if the core that made it is gone.
    call: Option<Call>,
    /// The session's state has been reported since it began.
    overtaken: bool,
}

impl Registration {
    fn new(session_id: SessionId, owner: Caller) -> Self {
        let (state, allow) = (SessionState::Idle, Vec::new());
        let session = Session { session_id, state, draft: false, owner, allow, turn_end: None };
        Self::from(Kept {
            session,
            allow_is_declared: false,
            since: None,
            template: None,
            removed: false,
            backlog: Vec::new(),
        })
    }

    pub fn session(&self) -> &Session {
        &self.kept.session
    }

    pub fn since(&self) -> Option<Timestamp> {
        self.kept.since
    }

    pub fn template(&self) -> Option<&Template> {
        self.kept.template.as_ref()
    }

    pub fn is_removed(&self) -> bool {
        self.kept.removed
    }

    /// What keeps mail from going in, for people.
    pub fn obstacle(&self) -> Option<String> {
        let doorless =
            self.door.is_none().then(|| "the session has no door, and gets its mail by `read`".into());
        self.remark.clone().or(doorless)
    }

    /// All that an event tells of it.
    fn outward(&self) -> Option<(SessionState, bool)> {
        (!self.is_removed()).then_some((self.session().state, self.session().draft))
    }

    /// A core knows nothing of an earlier one's offer, so to it the door is busy with that (QUEUE-1).
    pub fn for_core(&self) -> Session {
        match self.offer {
            Some(OpenOffer { call: None, .. }) => {
                Session { state: SessionState::Busy, turn_end: None, ..self.session().clone() }
            }
            _ => self.session().clone(),
        }
    }

    /// A turn that begins now is not for mail.
    fn is_at_rest(&self) -> bool {
        self.session().state == SessionState::Idle && self.offer.is_none()
    }

    pub fn awaits_its_agent(&self) -> bool {
        self.door == Some(DoorKind::Agent) && self.session().state == SessionState::Ended
    }

    pub fn orphan_offer(&mut self) {
        if let Some(offer) = &mut self.offer {
            offer.call = None;
        }
    }
}

impl From<Kept> for Registration {
    fn from(kept: Kept) -> Self {
        Self { kept, door: None, remark: None, offer: None }
    }
}

impl State {
    /// Takes in the stored sessions, with what the configuration says on top.
    pub fn take_sessions(
        &mut self,
        records: &[Record],
        declared: BTreeMap<SessionId, DeclaredSession>,
    ) -> Result<(), StoreError> {
        self.backlogs = Backlogs::load(records)?;
        for (id, mut kept) in Note::Session("").all::<SessionId, Kept>(records)? {
            if !kept.backlog.is_empty() {
                self.backlogs.keep(mem::take(&mut kept.backlog), None);
            }
            self.sessions.entry(id).or_insert(kept.into()).declare(None);
        }
        for (id, declared) in declared {
            let (door, registration) = (declared.door, self.register(&id, &declared.owner));
            registration.declare(Some(declared));
            let session = &mut registration.kept.session;
            // The last run's agent is gone, and a turn of its has died with it.
            if door == Some(DoorKind::Agent) {
                (session.state, session.draft, session.turn_end) = (SessionState::Ended, false, None);
            }
        }
        Ok(())
    }

    /// The agents are about to start, and until then their mail must wait without failing.
    pub fn await_agents(&mut self) {
        let agents = self.sessions.iter().filter(|(_, it)| it.door == Some(DoorKind::Agent));
        for id in agents.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.report(&id, SessionState::Busy.into());
        }
    }

    pub fn store_changed_sessions(&mut self, records: &[Record]) {
        self.batch.writes.extend(self.backlogs.missing_from(records));
        let mut stored: BTreeMap<SessionId, Kept> = Note::Session("").all(records).unwrap_or_default();
        for id in self.sessions.keys().cloned().collect::<Vec<_>>() {
            let stored = stored.remove(&id).map(Registration::from);
            if stored.as_ref().map(|it| &it.kept) != Some(&self.sessions[&id].kept) {
                self.store_session(&id, stored.and_then(|it| it.outward()));
            }
        }
    }

    pub fn check_owner(&self, caller: &Caller, id: &SessionId) -> Result<(), Refusal> {
        let registration = self.sessions.get(id).ok_or_else(|| Refusal::UnknownSession(id.clone()))?;
        if registration.session().owner == *caller { Ok(()) } else { Err(Refusal::NotOwner(id.clone())) }
    }

    pub fn owner_reports(
        &mut self,
        caller: Caller,
        id: &SessionId,
        report: SessionReport,
    ) -> Result<Session, Refusal> {
        let door = self.register(id, &caller).door;
        self.check_owner(&caller, id)?;
        if door.is_some_and(|door| door != DoorKind::Hooks) {
            return Err(Refusal::Managed(id.clone()));
        }
        if self.is_removed(id) {
            self.change(id, |registration| registration.kept.removed = false);
        }
        self.report(id, report);
        self.core()?;
        Ok(self.sessions[id].session().clone())
    }

    pub fn report(&mut self, id: &SessionId, SessionReport { state, draft, allow, turn_end }: SessionReport) {
        if state == SessionState::Busy && self.sessions.get(id).is_some_and(Registration::is_at_rest) {
            self.chains.end(id);
        }
        self.change(id, |Registration { kept: Kept { session, allow_is_declared, .. }, offer, .. }| {
            session.state = state;
            session.turn_end = turn_end.filter(|_| state == SessionState::Idle);
            session.draft = draft.unwrap_or(session.draft);
            if let Some(allow) = allow {
                (session.allow, *allow_is_declared) = (allow, false);
            }
            if let Some(offer) = offer {
                offer.overtaken = true;
            }
        });
        self.tell_core_of(id);
    }

    pub fn offer_opened(&mut self, id: &SessionId, call: Call) {
        if let Some(registration) = self.sessions.get_mut(id) {
            registration.offer = Some(OpenOffer { call: Some(call), overtaken: false });
        }
    }

    /// The core takes `ok` to mean busy until the next report. A quick turn can be over before its door
    /// answers, so a report that has overtaken the answer is told again.
    pub fn offer_answered(&mut self, id: &SessionId, outcome: OfferOutcome) {
        let offer = self.sessions.get_mut(id).and_then(|registration| registration.offer.take());
        let Some(OpenOffer { call, overtaken }) = offer else { return };
        if !overtaken {
            self.change(id, |Registration { kept: Kept { session, .. }, .. }| match outcome {
                OfferOutcome::Ok | OfferOutcome::Busy | OfferOutcome::Unknown => {
                    (session.state, session.turn_end) = (SessionState::Busy, None);
                }
                OfferOutcome::Draft => session.draft = true,
                OfferOutcome::Failed => {}
            });
        }
        if let Some(call) = call {
            self.tell(InputKind::OfferResult { call, outcome });
        }
        if self.is_removed(id) {
            self.end_and_withdraw(id);
        } else if overtaken || call.is_none() {
            self.tell_core_of(id);
        }
    }

    pub fn register(&mut self, id: &SessionId, owner: &Caller) -> &mut Registration {
        self.sessions.entry(id.clone()).or_insert_with(|| Registration::new(id.clone(), owner.clone()))
    }

    /// While the store is down the change is only remembered, and the next start stores it.
    pub fn change(&mut self, id: &SessionId, change: impl FnOnce(&mut Registration)) {
        let Some(registration) = self.sessions.get_mut(id) else { return };
        let before = registration.outward().filter(|_| registration.since().is_some());
        change(registration);
        if self.is_running() {
            self.store_session(id, before);
        }
    }

    fn store_session(&mut self, id: &SessionId, before: Option<(SessionState, bool)>) {
        let Some(registration) = self.sessions.get_mut(id) else { return };
        if let Some((state, draft)) = registration.outward().filter(|after| Some(*after) != before) {
            if before.is_none_or(|(earlier, _)| earlier != state) {
                registration.kept.since = Some(self.now);
            }
            let change = Change::Session { session_id: id.clone(), state, draft };
            self.events.add(self.now, change, vec![registration.session().owner.clone()]);
        }
        self.batch.writes.push(Note::Session(id).put(&registration.kept));
    }

    pub fn tell_core_of(&mut self, id: &SessionId) {
        if let Some(registration) = self.sessions.get(id) {
            let (reported, for_core) = (registration.session().clone(), registration.for_core());
            self.session_reported(&reported);
            self.tell(InputKind::Session(for_core));
        }
    }
}
