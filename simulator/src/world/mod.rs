//! Plays a scenario around the nodes.

use std::{ops::ControlFlow, sync::Arc};

use inbox_protocol::Event;

use crate::{Budget, Cluster, Ending, Outcome, Totals, scenario::Scenario};

/// Plays `scenario`, and shows each event to `observer`.
pub fn run(
    scenario: &Scenario,
    cluster: &Cluster,
    _budget: Budget,
    _observer: &mut dyn FnMut(&Arc<Event>) -> ControlFlow<()>,
) -> Outcome {
    let _ = (scenario, cluster);
    Outcome { ending: Ending::Undecided("the world plays no steps".into()), totals: Totals::default() }
}
