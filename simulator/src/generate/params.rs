//! The parameters that a seed proposes.

use std::collections::BTreeMap;

use inbox_protocol::Param;

use super::dice::Dice;
use crate::scenario::Expr;

/// Mostly small values, with each lifetime on an attempt or a millisecond from one.
pub(super) fn propose(dice: &mut Dice) -> BTreeMap<Param, Expr> {
    if dice.percent(3) {
        return BTreeMap::new();
    }
    let first = dice.pick(&[7, 100, 1_000, 2_000, 2_000]);
    // A first wait above the last is odd, and allowed.
    let last = first * dice.pick(&[1, 2, 4, 5, 6, 8, 8, 11, 16, 32]) / 2;
    let lifetime = |dice: &mut Dice| {
        let age: u64 = (0..dice.between(1, 4)).map(|doublings| (first << doublings).min(last)).sum();
        age as i64 + dice.pick(&[-1, 0, 0, 1, 1])
    };
    let retries = |dice: &mut Dice, most| (last * dice.between(1, most)) as i64;
    let mut times = vec![
        (Param::FirstRetry, first as i64),
        (Param::LastRetry, last as i64),
        (Param::LocalWakeLifetime, lifetime(dice)),
        (Param::RemoteWakeLifetime, lifetime(dice)),
        (Param::OfflineCeiling, retries(dice, 4) + dice.pick(&[-1, 0, 0, 1, 1])),
    ];
    for param in [Param::IdleSubscriptionLifetime, Param::KeyRetention, Param::FiledIdRetention] {
        if dice.percent(80) {
            let most = dice.pick(&[2, 6, 20]);
            times.push((param, retries(dice, most)));
        }
    }
    let mut counts = vec![(Param::WakeAttempts, dice.pick(&[1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 4, 6, 70]))];
    if dice.percent(85) {
        counts.push((Param::QueueCapacity, dice.pick(&[1, 2, 3, 3, 4, 5])));
    }
    if dice.percent(70) {
        counts.push((Param::MaxTextBytes, dice.pick(&[24, 64, 300, 10_000])));
    }
    let times = times.into_iter().map(|(param, millis)| (param, Expr::duration(millis.max(1))));
    times.chain(counts.into_iter().map(|(param, count)| (param, Expr::number(count)))).collect()
}
