//! The first turns of every runtime, which are not judged.
//!
//! They tell a runtime that never calls the model from one that loses mail, take the cost of a cold start, and
//! show what the driver can do.

use std::time::{Duration, Instant};

use inbox_protocol::TurnEnd;

use super::{Halt, mail::Mailbag, runtime::Runtime, turns::Turns};
use crate::DriverError;

#[derive(Clone, Copy)]
pub(super) struct Abilities {
    pub abort: bool,
    pub at_rest: bool,
    pub step: bool,
    /// How long it took from the end of one turn to the model call of the next.
    pub pace: Duration,
}

pub(super) fn play(runtime: Runtime) -> Result<(Runtime, Abilities), DriverError> {
    let mut turns = Turns::new(runtime, Mailbag::new("trial".into()));
    let at = turns.session(&"trial".into())?;
    turns.start_turn(at)?;
    let step = turns.tool_answer(at).is_some();
    let ended = Instant::now();
    turns.end_turn(at, TurnEnd::Completed)?;
    turns.settle(at)?;

    turns.start_turn(at)?;
    let pace = ended.elapsed();
    let abort = match turns.end_turn(at, TurnEnd::Aborted) {
        Err(Halt::Fail(error)) => return Err(error),
        ended => ended.is_ok(),
    };
    turns.runtime.drops_texts = turns.sessions[at].conversation.has_dropped();
    let runtime = turns.finish();
    let at_rest = runtime.has_at_rest;
    Ok((runtime, Abilities { abort, at_rest, step, pace }))
}
