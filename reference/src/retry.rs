//! The arithmetic of retries and expiry.

use inbox_protocol::{Millis, Params, Timestamp};

use crate::record::Failures;

/// The contract's `wait(n)`: the pause after the n-th counted failure (WAKE-2).
pub(crate) fn wait(params: &Params, failures: u64) -> Millis {
    let doublings = u32::try_from(failures.saturating_sub(1)).unwrap_or(u32::MAX);
    Millis(params.first_retry_ms.0.saturating_mul(2u64.saturating_pow(doublings))).min(params.last_retry_ms)
}

impl Failures {
    /// `earlier` and one more, at `now`.
    pub(crate) fn after(earlier: Option<Self>, now: Timestamp) -> Self {
        earlier.map_or(Self { count: 1, first: now }, |f| Self { count: f.count.saturating_add(1), ..f })
    }

    /// WAKE-3: a wake expires when it has both failed often enough and been failing long enough.
    pub(crate) fn exhaust(self, attempts: u64, lifetime: Millis, now: Timestamp) -> bool {
        self.count >= attempts && now.since(self.first) >= lifetime
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn extreme() -> impl Strategy<Value = u64> {
        prop_oneof![1..70u64, 1..=u64::MAX, (0..64u32).prop_map(|bit| 1 << bit), Just(u64::MAX)]
    }

    fn instant() -> impl Strategy<Value = i64> {
        prop_oneof![-70..70i64, any::<i64>(), Just(i64::MIN), Just(i64::MAX)]
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default()
        })]

        #[test]
        fn wait_is_the_capped_doubling(first in extreme(), last in extreme(), n in extreme()) {
            let params = Params { first_retry_ms: Millis(first), last_retry_ms: Millis(last), ..Params::default() };
            let exact = (u128::from(first) << (n - 1).min(64)).min(u128::from(last));
            prop_assert_eq!(u128::from(wait(&params, n).0), exact);
        }

        #[test]
        fn expiry_needs_both_limits(
            count in extreme(), attempts in extreme(), lifetime in extreme(), first in instant(), now in instant(),
        ) {
            let failures = Failures { count, first: Timestamp(first) };
            let exact = count >= attempts && i128::from(now) - i128::from(first) >= i128::from(lifetime);
            prop_assert_eq!(failures.exhaust(attempts, Millis(lifetime), Timestamp(now)), exact);
        }
    }
}
