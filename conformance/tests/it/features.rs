//! What a report says of profiles, features and the acceptance criteria.

use serde_json::json;

use crate::user::{Ran, User};

fn run(user: &User, flags: &str, declares: &str) -> Ran {
    user.run(&format!("run {flags} -- python3 toy.py {declares}"))
}

fn line_of<'a>(ran: &'a Ran, start: &str) -> Vec<&'a str> {
    let line = ran.out.lines().find(|line| line.starts_with(start));
    line.unwrap_or_else(|| panic!("no `{start}` in:\n{}", ran.out)).split_whitespace().collect()
}

#[test]
fn a_feature_without_what_it_needs_is_no_verdict() {
    let ran = run(&User::new(), "two.yaml", "features=deadline").exits(2);
    assert!(
        ran.err.contains("cannot be judged: it declares the feature `deadline`, which needs `wake`"),
        "{}",
        ran.err
    );
}

#[test]
fn an_unknown_feature_is_ignored_with_a_note() {
    run(&User::new(), "two.yaml", "features=cancle,queue,telepathy")
        .exits(0)
        .says("`cancle`, which is ignored; did you mean `cancel`?")
        .says("`queue`, which is ignored; it is a profile")
        .says("`telepathy`, which is ignored\n");
}

#[test]
fn every_form_opens_with_the_criteria() {
    let user = User::new();
    let text = user.run("run --rule AC-1 --html page.html --summary summary.md").exits(0);
    assert!(text.out.starts_with("Acceptance criteria\nAC-1  holds "), "{}", text.out);
    assert!(user.read("summary.md").contains("| AC-1 | **holds** |"));
    assert!(user.read("page.html").contains("AC-1</a><b>holds</b>"));
    user.run("run --rule AC-1 --format junit").says(r#"name="criterion AC-1" value="holds""#);

    let report = run(&user, "two.yaml --format json", "").exits(0).json();
    assert_eq!(report["criteria"]["AC-5"], "not_claimed");
    assert_eq!(report["rules"]["CANCEL-1"]["status"], "not_declared");
    assert_eq!(user.run("run two.yaml --format json").json()["criteria"]["AC-5"], "not_exercised");
}

#[test]
fn a_shimmed_rule_is_counted_apart() {
    let ran = run(&User::new(), "two.yaml", "shimmed=MSG-1,MSG-2,MSG-3").exits(0);
    assert_eq!(line_of(&ran, "Scorecard")[4], "shimmed");
    assert_eq!(line_of(&ran, "every node")[2..5], ["2/4", "0/1", "3"]);
}

#[test]
fn rule_selects_the_scenarios_that_cover_it() {
    let user = User::new();
    let ids = |flags: &str| {
        let listed = user.run(&format!("list --format json {flags}")).exits(0).json();
        listed["scenarios"].as_array().unwrap().clone()
    };
    let covers = |it: &&serde_json::Value| {
        ["AC-1", "OFF-4"].iter().any(|rule| it["covers"].as_array().unwrap().contains(&json!(rule)))
    };
    assert_eq!(Vec::from_iter(ids("").iter().filter(covers).cloned()), ids("--rule ac-1 --rule OFF-4"));

    user.run("run --rule AC-9").exits(2).says("did you mean `AC-");
    user.run("run two.yaml --rule AC-1").exits(2).says("no scenario of the selection has AC-1");
}

#[test]
fn the_rules_of_features_are_listed_explained_and_known_to_baselines() {
    let user = User::new();
    user.run("list").exits(0).says("BOUNCE-2").says("Features (");
    user.run("explain ttl-1").exits(0).says("TTL-1 (MUST †, deadline)");
    user.write("known.yaml", "{version: 1, failures: [{rule: STEER-1, scenario: other, reason: Later.}]}");
    user.run("run two.yaml --baseline known.yaml").exits(0);
}

#[test]
fn smoke_is_a_sample_of_what_applies_and_says_so() {
    let user = User::new();
    let report = user.run("run --smoke --format json").exits(0).says("this is a sample").json();
    assert_eq!((report["runs"].as_array().unwrap().len(), &report["sample"]), (30, &json!(true)));
    let report = run(&user, "--smoke --format json", "trims").exits(1).json();
    assert!(report["runs"].as_array().unwrap().iter().all(|run| run.get("missing").is_none()), "{report}");
}
