//! A machine's clock, which can step, and the order of what happened, which cannot.

use inbox_protocol::open::{Millis, Timestamp};

/// A place in the order of what happened on one machine. Finer than an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stamp(u64);

/// When something happened, in order and by the clock.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub stamp: Stamp,
    pub time: Timestamp,
}

pub(crate) struct Clock {
    now: Timestamp,
    stamp: Stamp,
    /// The readings from which the clock stepped back, each higher than all later ones.
    peaks: Vec<Moment>,
    /// The first input after the last step back: the node cannot react before it.
    step_back_seen: Option<Moment>,
    step_back_unseen: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            now: Timestamp(i64::MIN),
            stamp: Stamp::default(),
            peaks: Vec::new(),
            step_back_seen: None,
            step_back_unseen: false,
        }
    }
}

impl Clock {
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// A moment later than all before it.
    pub fn moment(&mut self) -> Moment {
        self.stamp.0 += 1;
        Moment { stamp: self.stamp, time: self.now }
    }

    pub fn set(&mut self, to: Timestamp) {
        if to < self.now {
            let peak = self.moment();
            while self.peaks.pop_if(|lower| lower.time <= peak.time).is_some() {}
            self.peaks.push(peak);
            self.step_back_unseen = true;
        }
        self.now = to;
    }

    /// The node gets to see the clock. True if that shows it a step back.
    pub fn show(&mut self) -> bool {
        let stepped_back = std::mem::take(&mut self.step_back_unseen);
        if stepped_back {
            self.step_back_seen = Some(self.moment());
        }
        stepped_back
    }

    /// When the node saw the last step back, if that came after `stamp`.
    pub fn stepped_back_since(&self, stamp: Stamp) -> Option<Timestamp> {
        self.step_back_seen.filter(|step| step.stamp > stamp).map(|step| step.time)
    }

    /// The highest reading since `stamp`. A node may have acted on it before the clock came back.
    pub fn highest_since(&self, stamp: Stamp) -> Timestamp {
        let first_later = self.peaks.partition_point(|peak| peak.stamp < stamp);
        self.peaks.get(first_later).map_or(self.now, |peak| peak.time.max(self.now))
    }

    /// Whether an inclusive retention that began at `from` has run out.
    pub fn outlived(&self, from: Moment, retention: Millis) -> bool {
        self.highest_since(from.stamp) > from.time + retention
    }
}
