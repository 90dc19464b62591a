//! What the core has to do, and when.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::{MachineId, SessionId, Timestamp};

use super::carrier::RemoteLane;
use crate::record::Serial;

/// The time of a task that waits for nothing, whichever way the clock steps.
pub(super) const AT_ONCE: Timestamp = Timestamp(i64::MIN);

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    /// Settle a subscription as `expired`.
    Lapse(Serial),
    /// Offer a local session the older of its lanes' due heads.
    Offer(SessionId),
    /// Carry a lane's head.
    Carry(RemoteLane),
    /// Carry the oldest message for a paced machine.
    Probe(MachineId),
}

/// Holds only tasks that nothing but time holds up, each once.
#[derive(Default)]
pub(super) struct Agenda {
    times: BTreeMap<Task, Timestamp>,
    queue: BTreeSet<(Timestamp, Task)>,
}

impl Agenda {
    /// Sets the time of `task`, or with `None` takes it off.
    pub fn set(&mut self, task: Task, time: Option<Timestamp>) {
        let before = match time {
            Some(time) => self.times.insert(task.clone(), time),
            None => self.times.remove(&task),
        };
        if before == time {
            return;
        }
        if let Some(before) = before {
            self.queue.remove(&(before, task.clone()));
        }
        if let Some(time) = time {
            self.queue.insert((time, task));
        }
    }

    pub fn next(&self) -> Option<Timestamp> {
        self.queue.first().map(|(time, _)| *time)
    }

    pub fn pop_due(&mut self, now: Timestamp) -> Option<Task> {
        self.next().filter(|time| *time <= now)?;
        let (_, task) = self.queue.pop_first()?;
        self.times.remove(&task);
        Some(task)
    }
}
