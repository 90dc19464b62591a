//! AUTH-1: who can send to a session.

use inbox_protocol::{Address, Caller, Kind};

use crate::machine::Machine;

impl Machine {
    /// Whether `caller` is barred from sending this kind of message to a local session.
    pub(crate) fn forbids(&self, caller: &Caller, kind: Kind, to: &Address) -> bool {
        let Some(session) = self.ledger.find_session(to) else {
            return false;
        };
        let is_owner = session.told.owner == *caller;
        match kind {
            Kind::Notice => false,
            Kind::UserTurn => !is_owner,
            Kind::Message => !is_owner && !session.told.allow.contains(caller),
        }
    }

    /// Whether a local session is somebody else's, so that a request to it tests AUTH-1 either way.
    pub(crate) fn is_foreign(&self, caller: &Caller, to: &Address) -> bool {
        self.forbids(caller, Kind::UserTurn, to)
    }
}
