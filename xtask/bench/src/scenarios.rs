//! The scenarios that are timed.

use inbox_conformance::{Scenario, Suite};
use inbox_protocol::{Param, SessionState};
use inbox_simulator::scenario::{Expr, Step};
use serde_json::{Value, json};

use crate::Fallible;

pub const DAY_MS: i64 = 86_400_000;

/// The suite's `offline-ceiling`.
pub fn offline_ceiling(days: i64) -> Fallible<Scenario> {
    let mut scenario = Suite::embedded().filter("offline-ceiling")?.scenarios()[0].clone();
    scenario.params.insert(Param::OfflineCeiling, Expr::duration(days * DAY_MS));
    Ok(scenario)
}

/// Two machines on a slow network, with mail for the sessions of the second spread evenly. The mail piles up
/// behind turns, then `steps` steps come that bring no mail, and then it drains.
pub fn load(messages: usize, sessions: usize, steps: usize) -> Fallible<Scenario> {
    let mut scenario: Scenario = serde_json::from_value(json!({
        "id": "load",
        "needs": ["inbox", "carrier"],
        "params": {"queue_capacity": messages},
        "machines": {"a": {}, "b": {"spare": "idle"}},
        "steps": [{"network": {"latency": "5ms", "jitter": "20ms"}}],
    }))?;
    let step = |step: Value| serde_json::from_value::<Step>(step);
    for session in (0..sessions).map(|number| format!("s{number}")) {
        let count = messages / sessions;
        scenario
            .steps
            .push(step(json!({"send": {"to": format!("b/{session}"), "key": "{n}", "count": count}}))?);
        scenario.machines[1].insert(session.into(), SessionState::Busy.into());
    }
    scenario.steps.push(step(json!({"advance": {"by": 100 * messages}}))?);
    let round: Vec<Step> = serde_json::from_value(json!([
        {"busy": "b/spare"}, {"tool_call": "b/s0"}, {"advance": {"by": "1s"}}, {"idle": "b/spare"}, {"tick": "a"},
    ]))?;
    scenario.steps.extend(round.into_iter().cycle().take(steps).chain([Step::Drain]));
    Ok(scenario)
}
