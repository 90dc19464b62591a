//! Cuts a failing scenario down to a few steps that break the same rule.
//!
//! Every subsequence of a scenario still runs, and a step's behaviour does not hang on its position, so
//! this is plain delta debugging: take away, try, and keep what still fails.

use std::{
    collections::HashSet,
    hash::{DefaultHasher, Hash, Hasher},
    ops::ControlFlow,
    time::{Duration, Instant},
};

use inbox_protocol::{Millis, RuleId};
use inbox_reference::InMemory;
use inbox_simulator::scenario::{Advance, Expr, Step};

use crate::{Check, Harness, Scenario, pool};

/// Pairs of steps are tried in scenarios up to this length.
const PAIRS_UP_TO: usize = 20;

/// How much longer than the best so far a run may take to fail. Without a bound, dropping a small
/// parameter would turn three probes into thirty days of them.
const SPARE_EVENTS: usize = 100;

/// When shrinking stops, whether or not it could go on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Budget {
    /// How many scenarios it may try: 5,000 by default.
    pub runs: usize,
    /// After how much real time it begins no other: a minute by default.
    pub time: Duration,
}

impl Default for Budget {
    fn default() -> Self {
        Self { runs: 5_000, time: Duration::from_secs(60) }
    }
}

/// The smallest failing scenario that was found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Shrunk {
    /// It breaks the rule, unless the scenario that was given does not: then it is that one.
    pub scenario: Scenario,
    /// How many scenarios were tried.
    pub runs: usize,
    /// It breaks the rule, and no cut was left to try.
    pub complete: bool,
}

impl Harness {
    /// Cuts `scenario` down for as long as it breaks `rule`. `progress` is called after each try.
    ///
    /// A missed expectation does not count, and no cut is kept that leaves one which the reference misses.
    pub fn shrink(
        &self,
        scenario: &Scenario,
        rule: impl Into<RuleId>,
        budget: Budget,
        progress: impl FnMut(&Shrunk) + Send,
    ) -> Shrunk {
        let mut shrinker = Shrinker {
            harness: self,
            rule: rule.into(),
            budget,
            progress,
            began: Instant::now(),
            best: Shrunk { scenario: scenario.clone(), runs: 0, complete: false },
            max_events: usize::MAX,
            breached_at: Millis::ZERO,
            tried: HashSet::new(),
        };
        pool::on_own_thread(move || {
            shrinker.best.complete = shrinker.search().unwrap_or(false);
            shrinker.best
        })
    }
}

struct OutOfBudget;

/// Whether the best scenario was replaced.
type Gained = Result<bool, OutOfBudget>;

struct Shrinker<'a, P> {
    harness: &'a Harness,
    rule: RuleId,
    budget: Budget,
    progress: P,
    began: Instant,
    best: Shrunk,
    max_events: usize,
    /// When the best scenario breaks the rule.
    breached_at: Millis,
    /// Hashes of scenarios. No pass can go round in a circle, or pay twice for one answer.
    tried: HashSet<u64>,
}

impl<P: FnMut(&Shrunk)> Shrinker<'_, P> {
    /// Says whether the scenario failed to begin with.
    fn search(&mut self) -> Gained {
        if !self.attempt(self.best.scenario.clone())? && !self.start_from_a_replay()? {
            return Ok(false);
        }
        self.cut_tail()?;
        while self.cut_stretches()? | self.simplify()? || self.cut_a_pair()? {}
        self.end_at_breach()?;
        Ok(true)
    }

    /// A run can get the rule's name from a replay. Only that replay's scenario breaks it by itself.
    fn start_from_a_replay(&mut self) -> Gained {
        let mut run = self.harness.play(&self.best.scenario, |_, _| ControlFlow::Continue(()));
        let replays = self.harness.name_causes(&self.best.scenario, &mut run);
        let replay = replays.into_iter().find(|(rule, _)| *rule == self.rule);
        replay.map_or(Ok(false), |(_, scenario)| self.attempt(scenario))
    }

    /// What follows the breach cannot matter, so a binary search finds where that begins.
    fn cut_tail(&mut self) -> Result<(), OutOfBudget> {
        let mut too_few = 0;
        while too_few + 1 < self.steps() {
            let middle = too_few.midpoint(self.steps());
            if !self.attempt(self.best.scenario.without_steps(middle..self.steps()))? {
                too_few = middle;
            }
        }
        Ok(())
    }

    /// Halves, then quarters, and so on down to single steps. Later steps go first, since they lean on
    /// earlier ones.
    fn cut_stretches(&mut self) -> Gained {
        let (mut gained, mut size) = (false, self.steps());
        loop {
            size = size.div_ceil(2).max(1);
            let mut end = self.steps();
            while end > 0 {
                let start = end.saturating_sub(size);
                gained |= self.attempt(self.best.scenario.without_steps(start..end))?;
                end = start;
            }
            if size == 1 {
                return Ok(gained);
            }
        }
    }

    /// Fewer machines, sessions and parameters, and plainer steps.
    fn simplify(&mut self) -> Gained {
        let (mut gained, mut position) = (false, 0);
        'from_the_best: loop {
            let best = self.best.scenario.clone();
            for candidate in best.simpler().skip(position) {
                if self.attempt(candidate)? {
                    gained = true;
                    continue 'from_the_best;
                }
                position += 1;
            }
            return Ok(gained);
        }
    }

    /// Some steps only undo another, as `repair` does `partition`, and neither can go alone.
    fn cut_a_pair(&mut self) -> Gained {
        let steps = if self.steps() <= PAIRS_UP_TO { self.steps() } else { 0 };
        for later in 0..steps {
            let without_later = self.best.scenario.without_steps(later..later + 1);
            for earlier in (0..later).rev() {
                if self.attempt(without_later.without_steps(earlier..earlier + 1))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Tries stop at the breach, but the file will be run to its end, which can be weeks of probes later.
    fn end_at_breach(&mut self) -> Gained {
        let mut candidate = self.best.scenario.clone();
        let Some(Step::Advance(last)) = candidate.steps.last_mut() else { return Ok(false) };
        let mut events = 0;
        self.harness.play(&self.best.scenario, |_, _| {
            events += 1;
            stop_if(events > self.max_events)
        });
        let to = i64::try_from(self.breached_at.0).ok().map(Expr::duration);
        *last = Advance { to, ..Advance::default() };
        Ok(events > self.max_events && self.attempt(candidate)?)
    }

    /// Makes `candidate` the best if it breaks the rule.
    fn attempt(&mut self, candidate: Scenario) -> Gained {
        let mut hasher = DefaultHasher::new();
        serde_json::json!(candidate).to_string().hash(&mut hasher);
        if !self.tried.insert(hasher.finish()) {
            return Ok(false);
        }
        if self.best.runs >= self.budget.runs || self.began.elapsed() >= self.budget.time {
            return Err(OutOfBudget);
        }
        let is_allowed = self.best.runs == 0 || can_be_passed(&candidate);
        self.best.runs += 1;
        let breach = is_allowed.then(|| self.find_breach(&candidate)).flatten();
        if let Some((events, at)) = breach {
            self.best.scenario = candidate;
            self.max_events = 2 * events + SPARE_EVENTS;
            self.breached_at = at;
        }
        (self.progress)(&self.best);
        Ok(breach.is_some())
    }

    /// After how many events, and how much time, `scenario` breaks the rule.
    fn find_breach(&self, scenario: &Scenario) -> Option<(usize, Millis)> {
        let (mut events, mut at, mut breached) = (0, Millis::ZERO, false);
        let run = self.harness.play(scenario, |event, findings| {
            (events, at) = (events + 1, event.at_ms);
            breached = findings.iter().any(|finding| finding.rule == self.rule);
            stop_if(breached || events > self.max_events)
        });
        // What is found at the end of a run that was cut short may not be so at its real end.
        (breached || (events <= self.max_events && run.proves(self.rule))).then_some((events, at))
    }

    fn steps(&self) -> usize {
        self.best.scenario.steps.len()
    }
}

/// Without the steps that lead to it, an expectation would still fail the node once that is mended.
fn can_be_passed(scenario: &Scenario) -> bool {
    !scenario.steps.iter().any(|step| matches!(step, Step::Await(_) | Step::Expect(_)))
        || Harness::new(InMemory).is_ok_and(|reference| {
            reference.run(scenario).violations.iter().all(|it| it.rule == Check::Covers)
        })
}

fn stop_if(done: bool) -> ControlFlow<()> {
    if done { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
