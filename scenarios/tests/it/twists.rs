//! Twists leave the reference's verdict alone, and find faults that no scenario was written for.

use std::collections::BTreeMap;

use inbox_conformance::{
    Harness, RunStatus, Suite, Twist,
    protocol::open::{Input, Installation, Node, NodeError, NodeFactory, OpenNode, Reply, RuleId},
};
use inbox_reference::InMemory;
use serde_json::{Value, from_value, json};

#[test]
fn each_twist_applies_widely_and_the_reference_passes_under_it() {
    let (suite, harness) = (Suite::embedded(), Harness::new(InMemory).unwrap().strict(true));
    for (index, &twist) in Twist::ALL.iter().filter(|twist| !twist.needs_disk()).enumerate() {
        // All of `--thorough` has a command of its own. Here each twist gets another share of the suite.
        let share: Vec<_> = suite.scenarios().iter().skip(index % 30).step_by(30).collect();
        let twisted: Vec<_> = share.iter().filter_map(|scenario| harness.twist(scenario, twist)).collect();
        assert!(
            twisted.len() * 3 >= share.len(),
            "{twist:?} applies to {} of {}",
            twisted.len(),
            share.len()
        );
        let is_dear = twist.name().ends_with("-260") || twist.name().ends_with("-1030");
        for scenario in twisted.iter().take(if is_dear { 1 } else { 6 }) {
            let run = harness.run(scenario);
            assert!(
                run.violations.is_empty() && run.status != RunStatus::Undecided,
                "{}: {run:?}",
                scenario.id
            );
        }
    }
}

#[test]
fn the_suites_own_twists_all_apply_and_the_manual_has_every_twist() {
    let (suite, harness) = (Suite::embedded(), Harness::new(InMemory).unwrap());
    for scenario in suite.scenarios() {
        let twists = suite.twists_of(scenario);
        let is_given = |name: &&str| twists.iter().any(|twist| twist.name() == *name);
        assert!(inbox_scenarios::twists_of(&scenario.id).iter().all(is_given), "{}", scenario.id);
        let applies = |&twist: &Twist| harness.twist(scenario, twist).is_some() != twist.needs_disk();
        assert!(twists.iter().all(applies), "{}", scenario.id);
    }
    let manual = include_str!("../../../docs/scenarios.md");
    for twist in Twist::ALL {
        let family = twist.name().trim_end_matches(|c: char| c.is_ascii_digit());
        assert!(
            manual.contains(&format!("`{family}`")) || manual.contains(&format!("`{family}N`")),
            "{twist:?}"
        );
    }
}

/// What a fault remembers, until a kill.
type Memory = BTreeMap<String, Value>;

/// The reference, with something changed on the way in or on the way out.
#[derive(Clone, Copy)]
enum Fault {
    Input(fn(&mut Memory, &mut Value)),
    Output(fn(&mut Memory, &mut Value)),
}

struct Faulty(Fault, Memory, Box<dyn Node>);

impl NodeFactory for Fault {
    fn install(&self) -> Box<dyn Installation> {
        let (fault, mut reference) = (*self, InMemory.install());
        Box::new(move || Ok(Box::new(Faulty(fault, Memory::new(), reference.start()?)) as Box<dyn Node>))
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}

impl OpenNode for Faulty {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let Self(fault, memory, reference) = self;
        match fault {
            Fault::Input(change) => {
                let mut input = json!(input);
                change(memory, &mut input);
                reference.handle_open(&from_value(input).unwrap())
            }
            Fault::Output(change) => {
                let mut reply = json!(reference.handle_open(input)?);
                reply["outputs"].as_array_mut().unwrap().iter_mut().for_each(|output| change(memory, output));
                Ok(from_value(reply).unwrap())
            }
        }
    }
}

/// Keeps each session's state under its id.
fn follow_sessions(states: &mut Memory, input: &Value) {
    let told = input["sessions"]
        .as_array()
        .into_iter()
        .flatten()
        .chain([input])
        .filter(|it| it["state"].is_string());
    states.extend(told.map(|it| (it["session_id"].as_str().unwrap().to_owned(), it["state"].clone())));
}

fn mail_for_an_ended_session_goes_to_a_longer_id(states: &mut Memory, input: &mut Value) {
    follow_sessions(states, input);
    let ended =
        input["request"]["session_id"].as_str().filter(|&id| states.get(id).is_some_and(|it| it == "ended"));
    let stand_in =
        ended.and_then(|id| states.iter().find(|(other, state)| other.starts_with(id) && *state != "ended"));
    if let Some((other, _)) = stand_in {
        input["request"]["session_id"] = json!(other);
    }
}

fn notice_ids_start_again(ids: &mut Memory, output: &mut Value) {
    if output["type"] == "noticed" {
        let (id, next) = (output["message_id"].as_str().unwrap(), ids.len());
        ids.insert(id.into(), json!(format!("{}-notice-{next}", id.split('-').next().unwrap())));
    }
    let mut rename = |holder: &mut Value| {
        if let Some(new) = holder["message_id"].as_str().and_then(|id| ids.get(id)) {
            holder["message_id"] = new.clone();
        }
    };
    rename(output);
    output.get_mut("message").into_iter().for_each(&mut rename);
    output.get_mut("messages").and_then(Value::as_array_mut).into_iter().flatten().for_each(rename);
}

fn read_stops_at_200(_: &mut Memory, output: &mut Value) {
    if output["type"] == "mail" {
        output["messages"].as_array_mut().unwrap().truncate(200);
    }
}

/// The first hundred sessions to get mail are the only ones whose turns are seen to end.
fn a_sweep_sees_100_sessions(places: &mut Memory, input: &mut Value) {
    if let Some(id) = input["request"]["session_id"].as_str() {
        let next = places.len();
        places.entry(id.into()).or_insert(json!(next));
    }
    if input["state"] == "idle"
        && places.get(input["session_id"].as_str().unwrap()).is_some_and(|it| it.as_u64() >= Some(100))
    {
        input["type"] = json!("tick");
    }
}

#[test]
fn the_suites_own_twists_and_200_seeds_each_name_faults_of_real_systems() {
    let suite = Suite::embedded();
    for (fault, rules) in [
        (Fault::Input(mail_for_an_ended_session_goes_to_a_longer_id), &[RuleId::Msg1][..]),
        (Fault::Output(notice_ids_start_again), &[RuleId::Idle4, RuleId::Idle1]),
        (Fault::Output(read_stops_at_200), &[RuleId::Read1]),
        (Fault::Input(a_sweep_sees_100_sessions), &[RuleId::Msg4]),
    ] {
        let harness = Harness::new(fault).unwrap();
        let mut twisted = suite.scenarios().iter().filter(|it| !suite.twists_of(it).is_empty());
        let names_it = |it: &inbox_conformance::Violation| {
            it.twist.is_some() && rules.iter().any(|&rule| it.rule == rule)
        };
        assert!(
            twisted.any(|scenario| harness.run_in(&suite, scenario).violations.iter().any(names_it)),
            "{rules:?}"
        );
        assert!(
            (0..200).map(|seed| harness.run_seed(seed)).any(|run| rules.iter().any(|&it| run.breaks(it))),
            "{rules:?}"
        );
    }
}
