//! The value of a flag that takes a stretch of real time.

use std::time::Duration;

/// A longer time is taken as this, so that no sum or multiple of it overflows.
const FOR_EVER: Duration = Duration::from_secs(100 * 365 * 86_400);

/// A unit at a time, since `humantime` panics where several add up to 2^64 s.
pub(super) fn positive_duration(text: &str) -> Result<Duration, String> {
    let in_number = |c: char| c.is_ascii_digit() || c == '.' || c.is_whitespace();
    let (mut text, mut sum) = (text.trim(), Duration::ZERO);
    loop {
        let rest = text.trim_start_matches(in_number).trim_start_matches(|c: char| !c.is_ascii_digit());
        let part =
            humantime::parse_duration(&text[..text.len() - rest.len()]).map_err(|it| it.to_string())?;
        sum = sum.checked_add(part).ok_or("it is too long")?;
        text = rest;
        if text.is_empty() {
            return Some(sum.min(FOR_EVER))
                .filter(|sum| !sum.is_zero())
                .ok_or("it must be longer than zero".into());
        }
    }
}
