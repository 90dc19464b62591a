//! The reference's receipt story in each scenario. `cargo insta review` shows a change as a diff.

use inbox_conformance::{Harness, RunStatus, Scenario, Suite, protocol::Feature};
use inbox_reference::InMemory;

fn reference() -> Harness {
    Harness::new(InMemory).unwrap().strict(true)
}

/// The story of a run that passed with no warning.
fn story(harness: &Harness, scenario: &Scenario) -> String {
    let (run, story) = harness.story(scenario);
    let violations: String = run.violations.iter().map(|violation| format!("{violation}\n")).collect();
    let reason = run.reason.unwrap_or_default();
    let is_clean = run.status == RunStatus::Passed && violations.is_empty();
    assert!(is_clean, "{}: {:?} {reason}\n{violations}\n{story}", scenario.id, run.status);
    story
}

#[test]
fn the_reference_passes_each_scenario_and_tells_its_story() {
    let harness = reference();
    // In process it has no disk to strike. `evidence/disk/measure` gives those scenarios to its binary.
    for scenario in
        Suite::embedded().scenarios().iter().filter(|it| !it.claims().contains(&Feature::Disk.into()))
    {
        insta::with_settings!({
            snapshot_path => "../../snapshots",
            prepend_module_to_snapshot => false,
            omit_expression => true,
            description => &scenario.about,
        }, {
            insta::assert_snapshot!(scenario.id.as_str(), story(&harness, scenario));
        });
    }
}

/// A snapshot can be accepted unread, and these figures are the contract's own.
#[test]
fn the_stories_show_the_contracts_figures() {
    let figures = [
        ("wake-expiry-local", "with 14 counted failures, at age 2,010 s"),
        ("wake-expiry-remote", "with 872 counted failures, at age 259,410 s"),
        ("offline-ceiling", "as offline, with 0 counted failures, at age 2,592,000 s"),
    ];
    for (id, figure) in figures {
        let story = story(&reference(), &Suite::embedded().filter(id).unwrap().scenarios()[0]);
        assert!(story.contains(figure), "{id} should say `{figure}`:\n{story}");
    }
}
