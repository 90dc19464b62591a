//! The steps that strike a node's disk.

use inbox_protocol::open::{
    Address, DiskFault, Event, EventKind, Feature, Input, InputKind, Output, SessionState,
};
use serde_json::{Value, json};

use super::{Flow, Halt, World, applies, if_applicable, sessions::SessionIndex, skip};
use crate::{
    Ending,
    disk::{Disk, OutOfReach},
    scenario::Strike,
};

/// Each operation costs two starts of the node.
const MAX_OPERATIONS: u32 = 64;

impl From<OutOfReach> for Halt {
    fn from(cause: OutOfReach) -> Self {
        Ending::Skipped(cause.to_string()).into()
    }
}

impl World<'_> {
    fn disk(&self, index: usize) -> Flow<&Disk> {
        let disk = self.machines[index].host.disk().ok_or(Halt::Inapplicable)?;
        Ok(disk.check().map(|()| disk)?)
    }

    /// DISK-1.
    pub(super) fn cut_power(&mut self, index: usize) -> Flow {
        self.disk(index)?;
        self.kill(index)?;
        // A node that has had no mail has nothing to lose, and need not have a file yet.
        if self.ledger.has_had_mail(index) {
            let detail = format!("a power cut{}", self.roll_back(index)?);
            self.note_strike(index, DiskFault::PowerCut, None, detail)?;
        }
        self.start(index)
    }

    /// DISK-2 and DISK-3: sends one message for each file operation, until an `inject` has none left to meet.
    pub(super) fn strike(&mut self, step: &Strike) -> Flow {
        let at = self.session_at(&step.to)?;
        for passing in step.at.map_or(0..MAX_OPERATIONS, |at| at.get() - 1..at.get()) {
            applies(self.may_strike(at))?;
            self.strike_operation(at, step.with, passing)?;
            self.settle()?;
        }
        Ok(())
    }

    fn may_strike(&self, at: SessionIndex) -> bool {
        let (machine, session) = (&self.machines[at.machine], &self[at]);
        let address = Address { machine: machine.id.clone(), session_id: session.session.session_id.clone() };
        let waiting = self.ledger.mailbox(at.machine, address).map_or(0, |mailbox| mailbox.waiting);
        machine.is_running()
            && machine.trap.is_none()
            && session.session.state == SessionState::Busy
            && !session.untold
            && waiting < machine.params.queue_capacity
            && !self.ledger.has_open_call(at.machine)
            && machine.tick_due().is_none_or(|due| due > self.now + machine.params.slack_ms)
    }

    /// Does not apply if the `inject` has no such operation.
    fn strike_operation(&mut self, at: SessionIndex, fault: DiskFault, passing: u32) -> Flow {
        let index = at.machine;
        self.mail += 1;
        let request = json!({
            "session_id": self[at].session.session_id,
            "text": self.default_text(None),
            "delivery": "after_turn",
            "idempotency_key": format!("struck-{}", self.mail),
        });

        self.disk(index)?.arm(fault, passing);
        let input = self.inject(at, &request);
        let answered = self.machines[index].host.exchange(&input)?;
        let disk = self.machines[index].host.disk().ok_or(Halt::Inapplicable)?;
        let (met, has_exited) = (disk.disarm(), disk.has_exited());
        let Some(operation) = met else {
            self.take_reply(index, input, answered, None)?;
            self.answer_doors(index)?;
            return self.disk(index).and(Err(Halt::Inapplicable));
        };

        let full = format!("a disk that was full from {operation} on");
        let mut was_accepted = false;
        if fault == DiskFault::FullDisk && (answered.is_ok() || !has_exited) {
            self.note_strike(index, fault, Some(&request), full)?;
            was_accepted = is_accepted(&*self.take_reply(index, input, answered, None)?);
            self.answer_doors(index)?;
        } else {
            self.kill(index)?;
            let detail = match fault {
                DiskFault::FullDisk => format!("{full}, at which the node exited"),
                DiskFault::PowerCut => format!("a power cut at {operation}{}", self.roll_back(index)?),
                _ => format!("a kill at {operation}"),
            };
            self.note_strike(index, fault, Some(&request), detail)?;
            self.start(index)?;
        }
        self.repeat(at, &request, fault)?;

        // Only another start shows what is really in the files, such as a record that follows a torn one.
        self.kill(index)?;
        if was_accepted {
            self.roll_back(index)?;
        }
        self.start(index)?;
        if_applicable(self.inspect(index))
    }

    fn repeat(&mut self, at: SessionIndex, request: &Value, fault: DiskFault) -> Flow {
        let index = at.machine;
        let mut input = self.inject(at, request);
        let mut answered = self.machines[index].host.exchange(&input)?;
        // A node may reply to the request that met a full disk, and only then exit.
        if fault == DiskFault::FullDisk && answered.is_err() && self.disk(index)?.has_exited() {
            self.kill(index)?;
            self.start(index)?;
            input = self.inject(at, request);
            answered = self.machines[index].host.exchange(&input)?;
        }
        let refuses =
            |output: &Output| matches!(output, Output::Receipt { receipt, .. } if !receipt.accepted);
        let is_refused = answered.as_ref().is_ok_and(|reply| reply.outputs.iter().any(refuses));
        if is_refused && !self.machines[index].has(Feature::Receipts) {
            return skip(
                "it refuses the repeat of a struck request, and only `receipts` can tell whether the first counted",
            );
        }
        self.take_reply(index, input, answered, None)?;
        self.answer_doors(index)
    }

    fn inject(&mut self, at: SessionIndex, request: &Value) -> Input {
        let caller = self[at].session.owner.clone();
        let call = self.machines[at.machine].next_call();
        self.input(at.machine, InputKind::Inject { call, caller, request: request.clone() })
    }

    /// Cuts the power of a node that has been killed, and ends a sentence with what that lost.
    fn roll_back(&self, index: usize) -> Flow<String> {
        let lost = self.disk(index)?.cut_power()?;
        Ok(if lost.is_empty() { String::new() } else { format!(", which took back {}", lost.join(" and ")) })
    }

    fn note_strike(
        &mut self,
        index: usize,
        fault: DiskFault,
        request: Option<&Value>,
        detail: String,
    ) -> Flow {
        let machine = self.machines[index].id.clone();
        self.emit(EventKind::Strike { machine, fault, request: request.cloned(), detail }).map(drop)
    }
}

fn is_accepted(event: &Event) -> bool {
    let accepts = |output: &Output| matches!(output, Output::Receipt { receipt, .. } if receipt.accepted);
    matches!(&event.kind, EventKind::Exchange { reply, .. } if reply.outputs.iter().any(accepts))
}
