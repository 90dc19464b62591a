//! The wall clock.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use inbox_protocol::Timestamp;

/// The last instant that RFC 3339 can name, at the end of the year 9999.
const LAST_DATE_MS: i64 = 253_402_300_799_999;

pub(crate) fn date(time: Timestamp) -> String {
    let since_epoch = Duration::from_millis(time.0.clamp(0, LAST_DATE_MS).unsigned_abs());
    humantime::format_rfc3339_millis(UNIX_EPOCH + since_epoch).to_string()
}

pub(crate) fn now() -> Timestamp {
    Timestamp(SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64))
}

/// Reads a duration such as `1h 30m`. The error is for people.
pub(crate) fn duration(text: &str) -> Result<Duration, String> {
    // `humantime` panics on a sum of 2^64 seconds, which no shorter text can reach.
    if text.len() > 64 || text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() > 10) {
        return Err("it is too long: use a larger unit".into());
    }
    humantime::parse_duration(text).map_err(|cause| cause.to_string())
}
