//! Durations as people write them.

use inbox_simulator::{Ending, scenario::Expr};

use crate::stage::play;

#[test]
fn a_duration_is_the_sum_of_its_parts_and_saturates() {
    for (duration, millis) in [
        ("1m30s", 90_000),
        ("1 min 30 seconds", 90_000),
        ("1.5s 1ms", 1_501),
        ("18446744073709551615s 1000ms", i64::MAX),
    ] {
        let run = play(&format!("steps: [expect: {{that: {duration} == {millis}}}]"));
        assert_eq!(run.outcome.ending, Ending::Completed, "{duration}");
    }
}

#[test]
fn a_duration_that_would_be_misread_is_refused() {
    for (duration, cause) in [
        ("2 30s", "time unit needed"),
        ("1m30", "time unit needed"),
        ("1.5ms", "`1.5ms` is not a whole number of milliseconds"),
    ] {
        let error = duration.parse::<Expr>().unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
