//! One machine's wall clock.

use inbox_protocol::{Millis, Timestamp};

use crate::EPOCH;

/// A clock that runs with the world's, from an offset, and can be stepped.
pub(crate) struct Clock {
    /// What it would have read at the world's time 0.
    origin: i64,
    /// What it read before each step back.
    peaks: Vec<Timestamp>,
}

/// A reading that can later be asked how far the clock has got since.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    reading: Timestamp,
    peaks: usize,
}

impl Clock {
    pub fn new(offset: i64) -> Self {
        Self { origin: EPOCH.0.saturating_add(offset), peaks: Vec::new() }
    }

    pub fn read(&self, now: Millis) -> Timestamp {
        Timestamp(self.origin) + now
    }

    /// The world's time at which it shows `reading`, if it is not stepped.
    pub fn when(&self, reading: Timestamp) -> Millis {
        reading.since(Timestamp(self.origin))
    }

    pub fn step(&mut self, now: Millis, by: i64) {
        if by < 0 {
            self.peaks.push(self.read(now));
        }
        self.origin = self.origin.saturating_add(by);
    }

    /// How far it is behind the latest time that it has shown.
    pub fn setback(&self, now: Millis) -> Millis {
        self.peaks.iter().max().map_or(Millis::ZERO, |peak| peak.since(self.read(now)))
    }

    pub fn moment(&self, now: Millis) -> Moment {
        Moment { reading: self.read(now), peaks: self.peaks.len() }
    }

    /// Whether it has, at any time since `moment`, been more than `span` past it.
    pub fn has_outlived(&self, moment: Moment, span: Millis, now: Millis) -> bool {
        self.peaks[moment.peaks..].iter().chain([&self.read(now)]).any(|&seen| seen > moment.reading + span)
    }
}
