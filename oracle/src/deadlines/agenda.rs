//! What a node owes, ordered by deadline.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{Level, MachineId, Timestamp};

use crate::model::{LaneKey, MailboxRef, MessageRef};

/// Something that a node can owe. A SHOULD can ask for it sooner than the MUST does, so some tasks
/// stand once at each level.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Task {
    /// An offer or a carry from a lane.
    Attempt(MailboxRef, LaneKey, Level),
    /// A carry to a paced machine.
    Probe(MachineId, Level),
    /// The `expired` output.
    Expire(MessageRef),
    /// The notice for a message's subscription.
    Notice(MessageRef),
    /// The `stale` output.
    Stale(MessageRef),
    /// The bounce for a message.
    Bounce(MessageRef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Due {
    pub message: MessageRef,
    /// None for at once.
    pub at: Option<Timestamp>,
}

#[derive(Default)]
pub(super) struct Agenda {
    owed: BTreeMap<Task, (Due, Timestamp)>,
    by_deadline: BTreeSet<(Timestamp, Task)>,
}

impl Agenda {
    /// Says what is owed for `task` from now on. If that is unchanged it keeps its deadline, and else that
    /// falls no sooner than `now`, when its action became possible.
    pub fn set(&mut self, task: Task, due: Option<Due>, now: Timestamp) {
        if self.owed.get(&task).map(|(owed, _)| *owed) == due {
            return;
        }
        if let Some((_, deadline)) = self.owed.remove(&task) {
            self.by_deadline.remove(&(deadline, task.clone()));
        }
        if let Some(due) = due {
            let deadline = due.at.map_or(now, |at| at.max(now));
            self.by_deadline.insert((deadline, task.clone()));
            self.owed.insert(task, (due, deadline));
        }
    }

    /// The earliest task with a deadline before `limit`. It stays owed, and is not returned again.
    pub fn pop_before(&mut self, limit: Timestamp) -> Option<(Task, MessageRef, Timestamp)> {
        self.by_deadline.first().filter(|(deadline, _)| *deadline < limit)?;
        let (deadline, task) = self.by_deadline.pop_first()?;
        let (due, _) = *self.owed.get(&task)?;
        Some((task, due.message, deadline))
    }
}
