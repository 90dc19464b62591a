//! Mail that goes stale.

use inbox_protocol::open::{Output, Undelivered};

use super::Core;

impl Core {
    /// TTL-2. This runs before an input is acted on and before any attempt begins, which keeps TTL-1.
    pub(super) fn drop_stale_mail(&mut self) {
        while let Some(&(_, serial)) = self.deadlines.first().filter(|(deadline, _)| *deadline <= self.now) {
            let message_id = self.held(serial).message.message_id.clone();
            self.outputs.push(Output::Stale { message_id, at_ms: self.now });
            self.withdraw(serial, true);
            self.bounce(serial, Undelivered::Stale);
        }
    }
}
