//! Processes that wait for an `init`. Starting them is most of a run's time.
//!
//! A `reusable` process is kept when its run ends. A kill ends it, so spares are started ahead, on other cores.
//! They have read no input, and know nothing of the node whose place they take.

use std::{
    collections::VecDeque,
    num::NonZero,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread,
};

use super::pipes::Pipes;

/// Until so many processes were needed, spares would probably go unused.
const STARTS_BEFORE_SPARES: usize = 3;
const MAX_SPARES: usize = 4;

#[derive(Clone, Default)]
pub(super) struct Standby(Arc<Mutex<Waiting>>);

#[derive(Default)]
struct Waiting {
    retired: Vec<Pipes>,
    /// Oldest first, since that one is furthest into its start.
    spares: VecDeque<Pipes>,
    starts: usize,
    /// How many to keep, once that is known.
    wanted: Option<usize>,
}

impl Standby {
    pub fn take(&self) -> Option<Pipes> {
        let mut waiting = self.lock();
        waiting.retired.pop().or_else(|| {
            waiting.starts += 1;
            waiting.spares.pop_front()
        })
    }

    pub fn retire(&self, pipes: Pipes) {
        self.lock().retired.push(pipes);
    }

    pub fn add_spares(&self, spawn: impl Fn() -> Option<Pipes>) {
        let mut waiting = self.lock();
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let wanted = *waiting.wanted.get_or_insert_with(|| cores().min(MAX_SPARES));
        while waiting.starts >= STARTS_BEFORE_SPARES
            && waiting.spares.len() < wanted
            && let Some(mut spare) = spawn()
        {
            spare.is_spare = true;
            waiting.spares.push_back(spare);
        }
    }

    pub fn give_up_spares(&self) {
        let mut waiting = self.lock();
        waiting.wanted = Some(0);
        waiting.spares.clear();
    }

    fn lock(&self) -> MutexGuard<'_, Waiting> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
