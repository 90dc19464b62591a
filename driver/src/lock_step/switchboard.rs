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
        let owner = call.owner(lines.iter().map(|(name, line)| (&line.to, name, line.mark.as_deref())));
        let _ = owner.unwrap_or(&self.others).send(call);
    }
}
