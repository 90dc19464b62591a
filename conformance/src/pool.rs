//! Works on items in parallel and folds the results in order, so that the number of threads never shows.
//!
//! The threads are plain ones. Turmoil cannot run inside a tokio runtime, and a node may block on its own.

use std::{
    collections::BTreeMap,
    iter::Enumerate,
    ops::ControlFlow,
    panic,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    thread,
};

/// How far each thread may get ahead of the fold. It bounds the results that wait in memory.
const LEAD_PER_THREAD: usize = 32;

struct Shared<I, R, F> {
    items: Enumerate<I>,
    taken: usize,
    waiting: BTreeMap<usize, R>,
    folded: usize,
    fold: F,
    stopped: bool,
}

struct Pool<I, R, F> {
    shared: Mutex<Shared<I, R, F>>,
    progress: Condvar,
}

/// Calls `work` on each item, and `fold` on each result in the items' order until it breaks.
///
/// After a result that `may_stop`, its thread waits for the fold: more work could be slow, and wasted.
pub(crate) fn fold_in_order<T, R: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> R + Sync,
    may_stop: impl Fn(&R) -> bool + Sync,
    fold: impl FnMut(R) -> ControlFlow<()> + Send,
) {
    let threads = threads.min(items.size_hint().1.unwrap_or(usize::MAX)).max(1);
    let shared = Shared {
        items: items.enumerate(),
        taken: 0,
        waiting: BTreeMap::new(),
        folded: 0,
        fold,
        stopped: false,
    };
    let pool = Pool { shared: Mutex::new(shared), progress: Condvar::new() };
    let worker = || {
        let _guard = StopOnPanic(&pool);
        let mut awaited = 0;
        while let Some((index, item)) = pool.take(awaited, threads * LEAD_PER_THREAD) {
            let result = work(item);
            awaited = if may_stop(&result) { index + 1 } else { 0 };
            pool.hand_in(index, result);
        }
    };
    thread::scope(|scope| {
        for _ in 0..threads {
            scope.spawn(worker);
        }
    });
}

/// Calls `work` on a plain thread, and waits for it.
pub(crate) fn on_own_thread<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|payload| panic::resume_unwind(payload))
}

impl<I, R, F> Pool<I, R, F> {
    fn lock(&self) -> MutexGuard<'_, Shared<I, R, F>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<I: Iterator, R, F: FnMut(R) -> ControlFlow<()>> Pool<I, R, F> {
    /// The next item, once `awaited` results are folded and fewer than `lead` are not.
    fn take(&self, awaited: usize, lead: usize) -> Option<(usize, I::Item)> {
        let mut shared = self
            .progress
            .wait_while(self.lock(), |s| !s.stopped && (s.folded < awaited || s.taken >= s.folded + lead))
            .unwrap_or_else(PoisonError::into_inner);
        shared.taken += 1;
        if shared.stopped { None } else { shared.items.next() }
    }

    fn hand_in(&self, index: usize, result: R) {
        let shared = &mut *self.lock();
        shared.waiting.insert(index, result);
        while !shared.stopped
            && let Some(result) = shared.waiting.remove(&shared.folded)
        {
            shared.stopped = (shared.fold)(result).is_break();
            shared.folded += 1;
        }
        self.progress.notify_all();
    }
}

/// Without it the other threads would wait for ever for the result of one that panicked.
struct StopOnPanic<'a, I, R, F>(&'a Pool<I, R, F>);

impl<I, R, F> Drop for StopOnPanic<'_, I, R, F> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().stopped = true;
            self.0.progress.notify_all();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    #[test]
    fn folds_in_order_and_stops_an_endless_source_within_the_lead() {
        let (worked, mut seen) = (AtomicUsize::new(0), Vec::new());
        let work = |item: usize| {
            worked.fetch_add(1, Ordering::Relaxed);
            thread::yield_now();
            item
        };
        let fold = |item| {
            seen.push(item);
            if item == 499 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        fold_in_order(4, 0.., work, |item| item % 7 == 0, fold);
        assert_eq!(seen, Vec::from_iter(0..500));
        assert!(worked.into_inner() <= 500 + 4 * LEAD_PER_THREAD);
    }

    #[test]
    #[should_panic(expected = "a scoped thread panicked")]
    fn a_panic_is_passed_on_and_is_no_hang() {
        fold_in_order(3, 0.., |item: u32| assert_ne!(item, 5), |()| false, |()| ControlFlow::Continue(()));
    }
}
