//! A message can be larger than the server's `max_payload`, or than a slow link takes within the time-out.
//! So it travels as one request for each part.

use std::{collections::HashMap, time::Duration};

use async_nats::HeaderMap;
use hyper::body::Bytes;
use tokio::time::Instant;

/// Its value is `TRANSFER OFFSET SIZE`: a name for this carry, and this part's place in the whole.
const HEADER: &str = "Inbox-Part";
const MAX_PART_BYTES: usize = 16 << 10;
/// Headers count towards the server's limit.
const HEADER_ROOM: usize = 256;
/// How long the parts of a message wait for the next.
const PATIENCE: Duration = Duration::from_secs(60);
/// The most that one machine's unfinished messages may take together, if there are several.
const MAX_BYTES_PER_MACHINE: usize = 128 << 20;

pub(super) fn part_bytes(max_payload: usize) -> usize {
    max_payload.saturating_sub(HEADER_ROOM).clamp(1, MAX_PART_BYTES)
}

pub(super) fn split(
    whole: Bytes,
    transfer: &str,
    max_payload: usize,
) -> impl Iterator<Item = (HeaderMap, Bytes)> {
    let (size, step) = (whole.len(), part_bytes(max_payload));
    (0..size).step_by(step).map(move |offset| {
        let mut headers = HeaderMap::new();
        headers.insert(HEADER, format!("{transfer} {offset} {size}"));
        (headers, whole.slice(offset..size.min(offset + step)))
    })
}

/// The messages of which only some parts have come, by machine and transfer.
pub(super) struct Assembly {
    max_bytes: usize,
    unfinished: HashMap<(String, String), (Vec<u8>, Instant)>,
}

pub(super) enum Progress {
    Whole(Vec<u8>),
    Unfinished,
    TooLarge,
    /// The part does not follow on those that are held, as after a restart, or there is no room for it now.
    Dropped,
}

impl Assembly {
    pub fn new(max_bytes: usize) -> Self {
        Self { max_bytes, unfinished: HashMap::new() }
    }

    pub fn add(&mut self, machine: &str, headers: Option<&HeaderMap>, part: &[u8]) -> Progress {
        self.unfinished.retain(|_, (_, last)| last.elapsed() < PATIENCE);
        let Some((transfer, offset, size)) = headers.and_then(place) else { return Progress::Dropped };
        if size > self.max_bytes {
            return Progress::TooLarge;
        }
        let key = (machine.to_owned(), transfer.to_owned());
        let mut bytes = self.unfinished.remove(&key).map(|(bytes, _)| bytes).unwrap_or_default();
        if bytes.len() != offset {
            return Progress::Dropped;
        }
        bytes.extend_from_slice(part);
        if bytes.len() >= size {
            return Progress::Whole(bytes);
        }
        let others = self.unfinished.iter().filter(|((from, _), _)| from == machine);
        if others.map(|(_, (bytes, _))| bytes.len()).sum::<usize>() > MAX_BYTES_PER_MACHINE {
            return Progress::Dropped;
        }
        self.unfinished.insert(key, (bytes, Instant::now()));
        Progress::Unfinished
    }
}

fn place(headers: &HeaderMap) -> Option<(&str, usize, usize)> {
    let mut words = headers.get(HEADER)?.as_str().split(' ');
    Some((words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?))
}
