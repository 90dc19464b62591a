//! Sessions that come and go while the daemon runs: by the config file, or by their owners.

use std::{collections::BTreeMap, mem, path::PathBuf};

use inbox_protocol::open::{Caller, MessageId, SessionId, SessionState};
use inbox_reference::{Record, StoreError};
use serde::{Deserialize, Serialize};

use super::{
    DeclaredSession, DoorKind, Handle, Refusal,
    notes::Note,
    sessions::{Kept, Registration},
    state::State,
};
use crate::bodies::{Change, SessionStatus};

/// What a session was added with.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Template {
    pub agent: String,
    pub cwd: Option<PathBuf>,
}

/// Who has a session's id, and how they came by it.
pub(crate) struct Member {
    pub owner: Caller,
    pub template: Option<Template>,
    pub door: Option<DoorKind>,
}

pub(crate) type Members = BTreeMap<SessionId, Member>;

/// The sessions of the last run.
pub(crate) fn stored_members(records: &[Record]) -> Result<Members, StoreError> {
    let stored: BTreeMap<SessionId, Kept> = Note::Session("").all(records)?;
    Ok(stored.into_iter().map(|(id, kept)| (id, Registration::from(kept).member())).collect())
}

/// Whether the door, and no hook, tells the session's state.
fn keeps_state(door: Option<DoorKind>) -> bool {
    door.is_some_and(|door| door != DoorKind::Hooks)
}

impl Registration {
    fn member(&self) -> Member {
        Member { owner: self.session().owner.clone(), template: self.template().cloned(), door: self.door }
    }

    /// Puts what the configuration says in the place of what it said.
    pub(super) fn declare(&mut self, declared: Option<DeclaredSession>) {
        let is_new = self.since().is_none() || self.is_removed();
        let Kept { session, allow_is_declared, removed, .. } = &mut self.kept;
        if mem::take(allow_is_declared) {
            session.allow.clear();
        }
        let had_no_door =
            mem::replace(&mut self.door, declared.as_ref().and_then(|declared| declared.door)).is_none();
        self.remark.take_if(|_| had_no_door && self.door.is_some());
        let Some(DeclaredSession { owner, allow, .. }) = declared else { return };
        // Nobody is to hear that it is idle before its door has said so.
        if is_new && keeps_state(self.door) {
            session.state = SessionState::Busy;
        }
        if session.owner != owner {
            (session.owner, session.allow) = (owner, Vec::new());
        }
        (*allow_is_declared, *removed) = (allow.is_some(), false);
        if let Some(allow) = allow {
            session.allow = allow;
        }
    }
}

impl State {
    /// A session whose door comes or goes gets the state that it would have after a restart.
    fn redeclare(&mut self, id: &SessionId, declared: Option<DeclaredSession>) {
        let is_new = self.sessions.get(id).is_none_or(Registration::is_removed);
        declared.as_ref().map(|declared| self.register(id, &declared.owner));
        let Some((door, before)) = self.sessions.get(id).map(|it| (it.door, it.session().clone())) else {
            return;
        };
        self.change(id, |registration| registration.declare(declared));
        let after = &self.sessions[id];
        let state = match after.door {
            _ if after.is_removed() => return,
            same if same == door && !is_new => None,
            // Its door is about to start, and until then mail must wait without failing.
            new if keeps_state(new) => Some(SessionState::Busy),
            None if keeps_state(door) => Some(SessionState::Ended),
            _ => (is_new || keeps_state(door)).then_some(SessionState::Idle),
        };
        match state {
            Some(state) => self.report(id, state.into()),
            None if *after.session() != before => self.tell_core_of(id),
            None => {}
        }
    }

    /// The id stays its owner's for as long as any of its mail is held, since that mail must not pass to another.
    fn remove(&mut self, id: &SessionId) -> Vec<MessageId> {
        let is_a_repeat = self.is_removed(id);
        self.change(id, |registration| {
            registration.declare(None);
            registration.remark = None;
            (registration.kept.removed, registration.kept.template) = (true, None);
        });
        let (mut withdrawn, writes) = self.backlogs.forget(id);
        self.batch.writes.extend(writes);
        self.abort_turn(withdrawn.clone(), "its session was removed");
        withdrawn.extend(self.end_and_withdraw(id));
        if !is_a_repeat {
            let audience = vec![self.sessions[id].session().owner.clone()];
            self.events.add(self.now, Change::Removed { session_id: id.clone() }, audience);
        }
        withdrawn
    }

    pub fn is_removed(&self, id: &str) -> bool {
        self.sessions.get(id).is_some_and(Registration::is_removed)
    }

    /// Frees the ids of the removed sessions that have no mail left.
    pub fn forget_removed_sessions(&mut self) {
        let spent =
            |id: &SessionId, it: &mut Registration| it.is_removed() && self.catalog.mailbox(id).is_none();
        self.batch
            .writes
            .extend(self.sessions.extract_if(.., spent).map(|(id, _)| Note::Session(&id).delete()));
    }
}

impl Handle {
    pub(crate) async fn members(&self) -> Result<Members, Refusal> {
        self.ask(|state| Ok(state.sessions.iter().map(|(id, it)| (id.clone(), it.member())).collect())).await
    }

    pub(crate) async fn member(&self, id: SessionId) -> Result<Option<Member>, Refusal> {
        self.ask(move |state| Ok(state.sessions.get(&id).map(Registration::member))).await
    }

    /// Takes in a new configuration. That holds even if it cannot be stored.
    pub(crate) async fn redeclare(&self, mut declared: BTreeMap<SessionId, DeclaredSession>) {
        self.tell(move |state| {
            for id in state.sessions.keys().cloned().collect::<Vec<_>>() {
                state.redeclare(&id, declared.remove(&id));
            }
            declared.into_iter().for_each(|(id, declared)| state.redeclare(&id, Some(declared)));
        })
        .await;
    }

    pub(crate) async fn add_session(
        &self,
        id: SessionId,
        declared: DeclaredSession,
        template: Template,
    ) -> Result<SessionStatus, Refusal> {
        self.ask(move |state| {
            state.core()?;
            if state.sessions.get(&id).is_some_and(|it| it.session().owner != declared.owner) {
                return Err(Refusal::NotOwner(id));
            }
            state.redeclare(&id, Some(declared));
            state.change(&id, |registration| registration.kept.template = Some(template));
            Ok(state.session_status(&state.sessions[&id]))
        })
        .await
    }

    /// Lets no more offers go to a session's door. Else the door's last report, `ended`, would open one.
    pub(crate) async fn shut_door(&self, id: SessionId) -> Result<(), Refusal> {
        self.ask(move |state| {
            state.core()?;
            state.sessions.entry(id).and_modify(|registration| registration.door = None);
            Ok(())
        })
        .await
    }

    /// Gives the mail that was withdrawn. Mail in an open offer follows when that ends, unless it went in.
    pub(crate) async fn remove_session(&self, id: SessionId) -> Result<Vec<MessageId>, Refusal> {
        self.ask(move |state| Ok(state.remove(&id))).await
    }
}
