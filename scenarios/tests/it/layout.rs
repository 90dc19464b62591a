//! What every scenario file has in common.

use std::{collections::BTreeSet, fs, iter::successors, path::Path};

use inbox_conformance::{
    Scenario, Suite,
    protocol::{Claim, Claims, Feature, Profile, RuleId},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCHEMA: &str = "../../schemas/scenario.schema.json";

fn ids(suite: &Suite) -> BTreeSet<String> {
    suite.scenarios().iter().map(|scenario| scenario.id.clone()).collect()
}

fn with_their_needs(claims: impl IntoIterator<Item = Claim>) -> Claims {
    claims.into_iter().flat_map(|first| successors(Some(first), |claim| claim.needs())).collect()
}

fn folder_of(claim: Claim) -> &'static str {
    if Feature::PARTS_OF_INBOX.iter().any(|&part| claim == part.into()) { "inbox" } else { claim.as_str() }
}

#[test]
fn every_file_on_disk_is_embedded() {
    let left_out = &ids(&Suite::load(&[ROOT]).unwrap()) - &ids(&Suite::embedded());
    assert!(left_out.is_empty(), "list the folder of {left_out:?} in src/lib.rs");
}

#[test]
fn a_file_is_named_for_its_id_in_the_folder_of_one_of_its_needs_and_points_at_the_schema() {
    for scenario in Suite::embedded().scenarios() {
        let name = format!("{}.yaml", scenario.id);
        let mut folders = scenario.claims().into_iter().map(|claim| Path::new(ROOT).join(folder_of(claim)));
        let folder = folders.find(|it| it.join(&name).is_file()).unwrap_or(Path::new(ROOT).join("core"));
        let path = folder.join(name);
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let modeline = format!("# yaml-language-server: $schema={SCHEMA}");
        assert_eq!(text.lines().next(), Some(modeline.as_str()), "{}", scenario.id);
        assert!(folder.join(SCHEMA).is_file(), "the schema has moved");
    }
}

#[test]
fn a_scenario_says_what_it_shows_and_covers_only_rules_that_bind_its_nodes() {
    for scenario in Suite::embedded().scenarios() {
        assert!(!scenario.about.is_empty() && !scenario.covered().is_empty(), "{}", scenario.id);
        // Any node may have `receipts`, and be judged by them, whatever the steps are.
        let listed = scenario.claims().into_iter().chain(scenario.uses.iter().copied());
        let claims = with_their_needs(listed).with(Feature::Receipts);
        for rule in scenario.covered() {
            assert!(rule.applies_to(claims), "{}: {rule}", scenario.id);
        }
    }
}

fn covering(suite: &Suite, rule: RuleId, claims: Claims) -> usize {
    let fits = |scenario: &&Scenario| scenario.claims().into_iter().all(|claim| claims.has(claim));
    suite.scenarios().iter().filter(fits).filter(|scenario| scenario.covered().contains(&rule)).count()
}

/// So a node is tried on every rule that it claims, whatever else it lacks.
#[test]
fn every_rule_is_covered_by_a_scenario_that_needs_nothing_more() {
    let suite = Suite::embedded();
    for &rule in RuleId::ALL {
        let more = match rule {
            // Without an urgent mode, no request is ever undecided.
            RuleId::Door1 => Some(Feature::Now.into()),
            RuleId::Disk2 | RuleId::Disk3 => Some(Feature::Keys.into()),
            _ => None,
        };
        assert!(covering(&suite, rule, with_their_needs(rule.claim().into_iter().chain(more))) > 0, "{rule}");
    }
}

/// A driver has neither `wake` nor a network, and often a single feature.
#[test]
fn a_feature_that_a_driver_can_have_has_several_scenarios_of_its_own() {
    use Feature::{Cancel, Immediate, Keys, Now, Restart, Steer};
    let suite = Suite::embedded();
    for (feature, rules) in [
        (Immediate, &[RuleId::Ac1, RuleId::Ac3][..]),
        (Now, &[RuleId::Ac2, RuleId::Ac3, RuleId::Ac4]),
        (Keys, &[RuleId::Ac5, RuleId::Key1, RuleId::Key3]),
        (Restart, &[RuleId::Keep1]),
        (Steer, &[RuleId::Steer1, RuleId::Steer2]),
        (Cancel, &[RuleId::Cancel1, RuleId::Cancel2]),
    ] {
        let claims = with_their_needs([feature.into(), Profile::Queue.into()]);
        rules.iter().for_each(|&rule| assert!(covering(&suite, rule, claims) >= 2, "{feature}: {rule}"));
    }
}

#[test]
fn no_snapshot_outlives_its_scenario() {
    let snapshots = fs::read_dir(Path::new(ROOT).join("snapshots")).unwrap();
    let names = snapshots.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let told = names.filter_map(|name| name.strip_suffix(".snap").map(String::from));
    let ids = ids(&Suite::embedded());
    let orphans: Vec<_> = told.filter(|id| !ids.contains(id)).collect();
    assert!(orphans.is_empty(), "{orphans:?}");
}
