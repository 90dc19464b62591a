//! Takes each model call to the run whose session made it.

use std::{
    collections::BTreeMap,
    sync::{Mutex, mpsc::Sender},
};

use inbox_protocol::SessionId;

use crate::{link::lock, model::Call};

pub(super) struct Switchboard {
    lines: Mutex<BTreeMap<SessionId, Line>>,
    /// Gets the calls of no known session: one whose run is over, or whose `mark` is still to be read.
    others: Sender<Call>,
}

struct Line {
    mark: Option<String>,
    to: Sender<Call>,
}

impl Switchboard {
    pub fn new(others: Sender<Call>) -> Self {
        Self { lines: Mutex::default(), others }
    }

    pub fn connect(&self, session: SessionId, mark: Option<String>, to: Sender<Call>) {
        lock(&self.lines).insert(session, Line { mark, to });
    }

    pub fn disconnect(&self, session: &SessionId) {
        lock(&self.lines).remove(session);
    }

    pub fn put_through(&self, call: Call) {
        let lines = lock(&self.lines);
        let owner = owner_of(&call, lines.iter().map(|(name, line)| (&line.to, name, line.mark.as_deref())));
        let _ = owner.unwrap_or(&self.others).send(call);
    }
}

/// Which of `sessions`, each with its name and its mark, made `call`.
pub(super) fn owner_of<'a, T>(
    call: &Call,
    mut sessions: impl Iterator<Item = (T, &'a SessionId, Option<&'a str>)> + Clone,
) -> Option<T> {
    let marked = sessions.clone().filter(|(_, _, mark)| mark.is_some_and(|mark| call.has_mark(mark)));
    let marked = marked.max_by_key(|(_, _, mark)| mark.map(str::len));
    marked.or_else(|| sessions.find(|(_, name, _)| call.session() == Some(name))).map(|(owner, ..)| owner)
}
