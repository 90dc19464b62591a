//! Implementations that live in real time, and whose turns are real: a runtime behind a driver.

use inbox_protocol::open::{Input, MessageId, Ready, Reply, SessionId, SessionState};

use crate::Ending;

/// Such an implementation. Runs on several threads share it.
pub trait LiveImplementation: Send + Sync {
    /// What it declares, in every run.
    fn ready(&self) -> &Ready;

    /// Its node on one machine, for one run.
    fn begin_run(&self) -> Box<dyn LiveNode>;
}

/// Unlike an adapter it is the harness's own, so it cannot break the protocol. It can end a run, as skipped or
/// undecided.
pub trait LiveNode {
    /// Takes one input, and replies once the runtime has settled. An `init` starts it.
    fn answer(&mut self, input: &Input) -> Result<Reply, Ending>;

    /// Hears that a session is about to be in `state`. If something happens on the way there, this gives true, and
    /// the world asks for it with a `tick` before the session changes.
    fn approach(&mut self, session: &SessionId, state: SessionState) -> Result<bool, Ending>;

    /// Whether it has had an `init`, and no kill since.
    fn is_running(&self) -> bool;

    /// Kills it.
    fn kill(&mut self);

    /// For each message that it waited for in vain, what it saw, in terms of real time.
    fn waits_in_vain(&self) -> Vec<(MessageId, String)>;
}
