//! Judges a trace by the rules of the inbox contract.

mod verdict;

use std::sync::Arc;

use inbox_protocol::{Event, EventKind, Rule};
pub use verdict::{Coverage, Evidence, Finding, Judgement};

/// Judges one trace, an event at a time.
#[derive(Default)]
pub struct Oracle {
    judgement: Judgement,
}

impl Oracle {
    /// Takes the next event.
    pub fn observe(&mut self, event: &Arc<Event>) {
        if let EventKind::Exchange { .. } = event.kind {
            self.judgement.coverage.count(Rule::Wire1);
        }
    }

    /// The breaches found so far.
    pub fn findings(&self) -> &[Finding] {
        &self.judgement.findings
    }

    /// Ends the trace.
    pub fn finish(self) -> Judgement {
        self.judgement
    }
}
