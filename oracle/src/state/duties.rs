//! What a node owes, ordered by deadline.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::{Level, MachineId, Timestamp};

use super::{LaneKey, MailboxRef, MessageRef};

/// Something that a node can owe. A SHOULD can ask for it sooner than the MUST does, so some tasks
/// stand once at each level.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Task {
    /// An offer or a carry from a lane.
    Attempt(MailboxRef, LaneKey, Level),
    /// A carry to a paced machine.
    Probe(MachineId, Level),
    /// The `expired` output.
    Expire(MessageRef),
    /// The notice for a message's subscription.
    Notice(MessageRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Duty {
    pub message: MessageRef,
    /// When it is due; none for at once.
    pub at: Option<Timestamp>,
}

#[derive(Default)]
pub(crate) struct Duties {
    owed: BTreeMap<Task, (Duty, Timestamp)>,
    by_deadline: BTreeSet<(Timestamp, Task)>,
}

impl Duties {
    /// Says what is owed for `task` from now on. An unchanged duty keeps its deadline, and a new one
    /// falls no sooner than `now`, when its action became possible.
    pub fn set(&mut self, task: Task, duty: Option<Duty>, now: Timestamp) {
        if self.owed.get(&task).map(|(owed, _)| *owed) == duty {
            return;
        }
        self.clear(&task);
        if let Some(duty) = duty {
            let deadline = duty.at.map_or(now, |at| at.max(now));
            self.by_deadline.insert((deadline, task.clone()));
            self.owed.insert(task, (duty, deadline));
        }
    }

    pub fn clear(&mut self, task: &Task) {
        if let Some((_, deadline)) = self.owed.remove(task) {
            self.by_deadline.remove(&(deadline, task.clone()));
        }
    }

    /// The earliest duty with a deadline before `limit`. It stays owed, and is not returned again.
    pub fn pop_before(&mut self, limit: Timestamp) -> Option<(Task, Duty, Timestamp)> {
        self.by_deadline.first().filter(|(deadline, _)| *deadline < limit)?;
        let (deadline, task) = self.by_deadline.pop_first()?;
        let (duty, _) = *self.owed.get(&task)?;
        Some((task, duty, deadline))
    }
}
