//! What every scenario file has in common.

use std::{collections::BTreeSet, fs, iter::successors, path::Path};

use inbox_conformance::{
    Scenario, Suite,
    protocol::{Profile, Rule},
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SCHEMA: &str = "../../schemas/scenario.schema.json";

fn ids(suite: &Suite) -> BTreeSet<String> {
    suite.scenarios().iter().map(|scenario| scenario.id.clone()).collect()
}

fn implied_by(profile: Profile) -> impl Iterator<Item = Profile> {
    successors(profile.needs(), |profile| profile.needs())
}

fn has(scenario: &Scenario, profile: Profile) -> bool {
    scenario.needs.iter().any(|&listed| listed == profile || implied_by(listed).any(|it| it == profile))
}

#[test]
fn every_file_on_disk_is_embedded() {
    let left_out = &ids(&Suite::load(&[ROOT]).unwrap()) - &ids(&Suite::embedded());
    assert!(left_out.is_empty(), "list the folder of {left_out:?} in src/lib.rs");
}

#[test]
fn a_file_is_named_for_its_id_in_the_folder_of_its_first_profile_and_points_at_the_schema() {
    for scenario in Suite::embedded().scenarios() {
        let folder = Path::new(ROOT).join(scenario.needs.first().map_or("core", |profile| profile.as_str()));
        let path = folder.join(format!("{}.yaml", scenario.id));
        let text = fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let modeline = format!("# yaml-language-server: $schema={SCHEMA}");
        assert_eq!(text.lines().next(), Some(modeline.as_str()), "{}", scenario.id);
        assert!(folder.join(SCHEMA).is_file(), "the schema has moved");
    }
}

#[test]
fn a_scenario_says_what_it_shows_and_covers_only_rules_that_bind_its_nodes() {
    for scenario in Suite::embedded().scenarios() {
        assert!(!scenario.about.is_empty() && !scenario.covers.is_empty(), "{}", scenario.id);
        for rule in &scenario.covers {
            assert!(rule.profile().is_none_or(|profile| has(scenario, profile)), "{}: {rule}", scenario.id);
        }
    }
}

/// So a node is tried on every rule of a profile, whichever other profiles it lacks.
#[test]
fn every_rule_is_covered_by_a_scenario_that_needs_nothing_more() {
    let suite = Suite::embedded();
    for &rule in Rule::ALL {
        let binds = |listed: &Profile| {
            rule.profile().is_some_and(|own| own == *listed || implied_by(own).any(|it| it == *listed))
                // Without `inbox`, no request is ever undecided.
                || (rule == Rule::Door1 && *listed == Profile::Inbox)
        };
        let fits = |scenario: &Scenario| scenario.covers.contains(&rule) && scenario.needs.iter().all(binds);
        assert!(suite.scenarios().iter().any(fits), "{rule}");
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
