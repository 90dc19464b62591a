//! The forms of a report, and the terminal.

use std::io;

use serde_json::json;

use crate::user::{Ran, TWO_MESSAGES, User};

#[test]
fn a_failure_reads_as_expected() {
    let user = User::new();
    user.write("more.yaml", TWO_MESSAGES.replace("two", "more"));
    let out = user.run("run two.yaml more.yaml -- python3 toy.py trims").exits(1).out;
    let out = out.replace(env!("CARGO_BIN_EXE_inbox-conformance"), "inbox-conformance");
    let is_process_id = |word: &str| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_digit());
    let words = out.split_inclusive(|c: char| !c.is_ascii_digit());
    let stable =
        words.map(|word| if word.strip_suffix('-').is_some_and(is_process_id) { "PID-" } else { word });
    insta::assert_snapshot!(stable.collect::<String>());
}

#[test]
fn the_json_report_has_its_promised_fields() {
    let user = User::new();
    let report = user.run("run two.yaml --format json -- python3 toy.py trims").exits(1).json();
    let counts = ["verdict", "passed", "failed", "skipped"].map(|key| &report[key]);
    assert_eq!(json!(counts), json!(["fail", 0, 1, 0]));
    let violation = &report["violations"][0];
    assert_eq!(
        json!(["rule", "level", "scenario"].map(|key| &violation[key])),
        json!(["MSG-3", "must", "two"])
    );
    assert!(violation["message"].as_str().unwrap().contains("padded"));
    let statuses = ["MSG-3", "MSG-1", "OFF-4"].map(|rule| &report["rules"][rule]["status"]);
    assert_eq!(json!(statuses), json!(["failed", "passed", "not_declared"]));
    user.paste(&violation["repeat"]).exits(1).says("FAIL MSG-3");

    let untested = &user.run("run two.yaml --format json").exits(0).json()["rules"]["OFF-4"];
    assert_eq!((&untested["status"], &untested["exercised"]), (&json!("not_exercised"), &json!(0)));
}

#[test]
fn text_from_a_node_or_a_scenario_stays_text() {
    let user = User::new();
    user.write("odd.yaml", TWO_MESSAGES.replace("id: two", r#"id: "<b>]]>\e[2J\uFFFF $(touch x)""#));
    let run =
        |flags: &str| user.run(&format!("run odd.yaml {flags} -- python3 toy.py odd-name exits")).exits(1);

    let text = run("--verbose --html page.html --summary summary.md").says("\\u{1b}[31m");
    user.write("junit.xml", run("--format junit").out);
    for output in
        [text.out, text.err, user.read("page.html"), user.read("summary.md"), user.read("junit.xml")]
    {
        assert!(!output.contains('\x1b'), "{output}");
    }
    assert!(user.read("page.html").contains("&lt;b&gt;`x`"));
    for line in user.read("summary.md").lines().filter(|line| line.contains("<b>")) {
        assert!(line.starts_with("    ") || line.ends_with('`'), "not in code: {line}");
    }
    let failures =
        "import xml.etree.ElementTree as e; print(len(e.parse('junit.xml').findall('.//failure')))";
    assert_eq!(user.paste(&json!(format!("python3 -c \"{failures}\""))).exits(0).out, "1\n");
}

#[test]
fn junit_is_red_without_a_verdict() {
    User::new().run("run --format junit -- ./absent").exits(2).says("errors=\"1\"").says("cannot start");
}

#[test]
fn a_summary_is_appended_and_a_page_has_the_diagram() {
    let user = User::new();
    user.write("summary.md", "earlier\n");
    user.run("run two.yaml --summary summary.md --html new/page.html").exits(0);
    assert!(user.read("summary.md").starts_with("earlier\n## Inbox conformance: PASS"));
    assert!(user.read("new/page.html").contains(r#"class="diagram""#));
}

#[test]
fn verbose_shows_each_line_of_any_node() {
    for adapter in ["", "-- python3 toy.py"] {
        let ran = User::new().run(&format!("run two.yaml --verbose --format json {adapter}")).exits(0);
        let count = |start| ran.err.lines().filter(|line| line.starts_with(start)).count();
        assert!(count("a > {") > 5 && count("a > {") == count("a < {"), "{}", ran.err);
        assert_eq!(ran.json()["verdict"], "pass");
    }
}

#[test]
fn colour_follows_the_environment() {
    let user = User::new();
    let is_coloured = |variables: &[&str]| {
        let output = user.command("run two.yaml").envs(variables.iter().map(|name| (name, "1"))).output();
        output.unwrap().stdout.contains(&0x1b)
    };
    assert!(!is_coloured(&[]));
    assert!(is_coloured(&["CLICOLOR_FORCE"]));
    assert!(!is_coloured(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let user = User::new();
    for (args, status) in [
        ("list", 0),
        ("completions zsh", 0),
        ("simulate --seed 1", 0),
        ("run two.yaml -- python3 toy.py trims", 1),
    ] {
        let (_, writer) = io::pipe().unwrap();
        let ran = Ran::from(user.command(args).stdout(writer).output().unwrap());
        assert_eq!(ran.exits(status).err, "");
    }
}

#[test]
fn a_starved_session_is_shown_with_the_backlog_that_starves_it() {
    let user = User::new();
    let steps = "[{send: {to: s1, count: 9}}, {send: {to: s2}}, {advance: {by: 1s}}]";
    user.write("x.yaml", format!("{{id: x, machines: {{a: {{s1: busy, s2: idle}}}}, steps: {steps}}}"));
    user.run("run x.yaml --html page.html -- python3 toy.py starves")
        .exits(1)
        .says("… 9 other messages for s1");
    assert!(user.read("page.html").contains("<b>a/s2</b>"));
}

#[test]
fn long_ids_give_way_to_labels_in_events_and_in_a_baseline() {
    let user = User::new();
    let run = |flags: &str| user.run(&format!("run two.yaml {flags} -- python3 toy.py uuids repeats"));
    let violation = &run("--format json").exits(1).json()["violations"][0];
    let (id, events) = (violation["message_id"].as_str().unwrap(), violation["events"].to_string());
    assert!(id.len() == 36 && events.contains("[accepted id=<m>]") && !events.contains(&id[..8]), "{events}");

    let written = ["first.yaml", "second.yaml"].map(|file| {
        run(&format!("--baseline {file} --update-baseline")).exits(0);
        user.read(file)
    });
    assert_eq!(written[0], written[1]);
}

#[test]
fn a_path_that_cannot_be_written_is_refused_before_any_run() {
    let user = User::new();
    for (flags, cause) in [
        ("run --html two.yaml/page.html", "`two.yaml` is a file"),
        ("run --summary two.yaml/deep/summary.md", "`two.yaml` is a file"),
        ("run --html tmp", "this is a folder"),
        ("run --baseline two.yaml/known.yaml --update-baseline", "`two.yaml` is a file"),
        ("run --snapshot two.yaml", "`two.yaml` is a file"),
        ("simulate --seed 1 --trace two.yaml/trace.jsonl", "`two.yaml` is a file"),
        ("simulate --seeds 0..9 --out two.yaml", "`two.yaml` is a file"),
    ] {
        let ran = user.run(&format!("{flags} -- touch started")).exits(2).says(cause);
        assert!(ran.err.lines().count() == 1 && !user.path("started").exists(), "{flags}: {}", ran.err);
    }
}

#[test]
fn what_failed_last_time_goes_first_and_the_report_stays_the_same() {
    let user = User::new();
    user.write("fine.yaml", "{id: fine, steps: [{send: {to: s1}}]}");
    user.write("more.yaml", "{id: more, steps: [{send: {to: s1, text: ' x '}}]}");
    let run = |flag| {
        user.run(&format!("run fine.yaml more.yaml {flag} --format json -- python3 toy.py trims")).exits(1)
    };
    let [first, second] = ["--verbose"; 2].map(run);
    assert!(
        first.err.find("== fine") < first.err.find("== more")
            && second.err.find("== more") < second.err.find("== fine"),
        "{}",
        second.err
    );
    assert_eq!(first.json()["runs"], second.json()["runs"]);
    assert_eq!(run("--fail-fast").says("failed last time").json()["passed"], 0);
}
