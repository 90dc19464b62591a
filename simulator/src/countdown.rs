//! A behaviour that wears off.

/// `T` for so many times or for good, and then `T::default()`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Countdown<T> {
    behaviour: T,
    times: Option<u64>,
}

impl<T: Copy + Default> Countdown<T> {
    pub fn new(behaviour: T, times: Option<u64>) -> Self {
        Self { behaviour, times }
    }

    pub fn peek(&self) -> T {
        if self.times == Some(0) { T::default() } else { self.behaviour }
    }

    pub fn take(&mut self) -> T {
        let behaviour = self.peek();
        self.times = self.times.map(|times| times.saturating_sub(1));
        behaviour
    }
}
