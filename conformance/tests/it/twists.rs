//! `run --thorough`, on a node that lets one session's backlog starve another.

use crate::user::User;

const ONE_MESSAGE: &str = "id: one\nsteps: [send: {as: m, to: s1}, await: {reached: m}]\n";
const STARVES: &str = "-- python3 toy.py starves";

#[test]
fn a_failure_names_its_twist_repeats_and_shrinks_to_a_plain_scenario() {
    let user = User::new();
    user.write("one.yaml", ONE_MESSAGE);
    user.run(&format!("run one.yaml {STARVES}")).exits(0);
    let report = user.run(&format!("run one.yaml --thorough --format json {STARVES}")).exits(1).json();
    let violation = &report["violations"][0];
    assert_eq!(
        [&violation["rule"], &violation["scenario"], &violation["twist"]],
        ["MSG-4", "one", "backlog-elsewhere-20"]
    );
    user.paste(&violation["repeat"]).exits(1).says("FAIL MSG-4 in one under the twist backlog-elsewhere-20");

    user.run(&format!("run one.yaml --twist backlog-elsewhere-20 --out found {STARVES}"))
        .exits(1)
        .says("twisted-msg-4.yaml");
    assert!(
        user.read("found/twisted-msg-4.yaml").contains("count: 10"),
        "{}",
        user.read("found/twisted-msg-4.yaml")
    );
    user.run(&format!("run found {STARVES}")).exits(1);
    user.run("run found -- python3 toy.py").exits(0);
    user.run(&format!("run one.yaml --twist backlog-elsewhere-20 --out hasty --shrink-time 1ms {STARVES}"))
        .exits(1)
        .says("as far as the budget allowed");
    user.run(&format!("run hasty {STARVES}")).exits(1);
    user.run("run one.yaml --twist backlog-elswhere-20").exits(2).says("backlog-elsewhere-20");
}

#[test]
fn a_baseline_holds_for_a_scenarios_twists_and_a_plain_run_does_not_mend_a_twists_entry() {
    let user = User::new();
    user.write("one.yaml", ONE_MESSAGE);
    user.write("known.yaml", "version: 1\nfailures: [{rule: MSG-4, scenario: one, reason: It starves.}]\n");
    user.run(&format!("run one.yaml --thorough --baseline known.yaml {STARVES}")).exits(0).says("KNOWN");

    user.run(&format!("run one.yaml --thorough --baseline new.yaml --update-baseline {STARVES}")).exits(0);
    assert!(user.read("new.yaml").contains("twist: backlog-elsewhere-20"));
    user.run(&format!("run one.yaml --baseline new.yaml {STARVES}")).exits(0);
}
