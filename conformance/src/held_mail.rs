//! The one case in which a trace cannot show whether a pass is earned: QUEUE-3 depends on what the world would
//! have done next.

use inbox_protocol::TurnEnd;
use inbox_simulator::scenario::Step;

/// Whether a new turn begins straight after each one that is aborted or fails. A node that holds its mail until
/// that turn completes is then never late.
pub(crate) fn is_excused(steps: &[Step]) -> bool {
    let (mut any_broken, mut may_hold) = (false, false);
    for step in steps {
        match step {
            Step::Session(change) if matches!(change.turn_end, Some(TurnEnd::Aborted | TurnEnd::Error)) => {
                (any_broken, may_hold) = (true, true);
            }
            Step::Busy(_) | Step::Drain => may_hold = false,
            Step::Turns(_) | Step::Advance(_) | Step::Await(_) if may_hold => return false,
            _ => {}
        }
    }
    any_broken
}
