//! Withdrawing a message on request.

use inbox_protocol::open::{Call, Caller, CancelOutcome, Kind, Message, MessageId, Output, Undelivered};

use super::{Core, ledger::Held};
use crate::record::{Phase, Serial};

impl Core {
    /// CANCEL-1.
    pub(super) fn cancel(&mut self, call: Call, caller: &Caller, message_id: &MessageId) {
        let known = self.by_id.get(message_id).copied();
        let Some(serial) = known.filter(|&serial| self.may_cancel(caller, &self.held(serial).message)) else {
            return self.outputs.push(Output::CancelResult { call, outcome: CancelOutcome::UnknownMessage });
        };
        if let Some(outcome) = self.out_of_reach(serial) {
            return self.outputs.push(Output::CancelResult { call, outcome });
        }
        let outcome = withdrawn(self.withdraw(serial, false));
        self.outputs.push(Output::CancelResult { call, outcome });
        if self.held(serial).message.caller.as_ref() != Some(caller) {
            self.bounce(serial, Undelivered::Cancelled);
        }
    }

    fn may_cancel(&self, caller: &Caller, message: &Message) -> bool {
        let session = self.session(&message.session_id).filter(|_| message.machine == self.machine);
        message.kind != Kind::Notice
            && (message.caller.as_ref() == Some(caller) || session.is_some_and(|it| it.owner == *caller))
    }

    /// The answer for a message that cannot be withdrawn now.
    fn out_of_reach(&self, serial: Serial) -> Option<CancelOutcome> {
        let Held { message, entry } = self.held(serial);
        match entry.phase {
            Phase::Withdrawn { stale: false, may_have_arrived, .. } => Some(withdrawn(may_have_arrived)),
            Phase::Withdrawn { .. } | Phase::Delivered(_) | Phase::Read(_) | Phase::Carried(_) => {
                Some(CancelOutcome::TooLate)
            }
            Phase::Undecided | Phase::Offered => Some(CancelOutcome::InFlight),
            Phase::Waiting | Phase::Expired | Phase::Unconfirmed => {
                let in_carry =
                    self.peers.get(&message.machine).is_some_and(|peer| peer.open.contains(&serial));
                in_carry.then_some(CancelOutcome::InFlight)
            }
        }
    }
}

fn withdrawn(may_have_arrived: bool) -> CancelOutcome {
    if may_have_arrived { CancelOutcome::Unconfirmed } else { CancelOutcome::Cancelled }
}
