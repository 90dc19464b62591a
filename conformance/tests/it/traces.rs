//! `check`.

use serde_json::Value;

use crate::user::User;

const ACROSS: &str = "\
id: across
needs: [carrier]
machines: {a: {}, b: {s1: idle}}
steps:
  - send: {as: m, via: a, to: b/s1, text: hello}
  - await: {reached: m}
";

/// Has `both.jsonl`, and the same run as `a.jsonl` and `b.jsonl`.
fn user_with_traces() -> User {
    let user = User::new();
    user.write("across.yaml", ACROSS);
    user.run("run across.yaml --trace both.jsonl").exits(0);
    for machine in ["a", "b"] {
        let both = user.read("both.jsonl");
        let is_kept = |line: Value| line["machine"] == machine || line["format"].is_string();
        let lines = both.split_inclusive('\n').filter(|line| is_kept(serde_json::from_str(line).unwrap()));
        user.write(&format!("{machine}.jsonl"), lines.collect::<String>());
    }
    user
}

#[test]
fn a_trace_is_judged_like_its_run() {
    let user = User::new();
    let run = user.run("run two.yaml --trace t.jsonl --format json -- python3 toy.py trims").exits(1).json();
    let check = user.run("check t.jsonl --format json --html page.html").exits(1).json();
    assert_eq!(check["rules"], run["rules"]);
    assert_eq!(check["nodes"], run["nodes"]);
    assert_eq!(check["violations"][0]["events"], run["violations"][0]["events"]);
    assert!(user.read("page.html").contains(r#"class="diagram""#));
}

#[test]
fn machines_are_joined_by_message_id() {
    let user = user_with_traces();
    user.run("check a.jsonl b.jsonl").exits(0);
    user.write("b.jsonl", user.read("b.jsonl").replace("hello", "jello"));
    user.run("check a.jsonl b.jsonl --each").exits(0).says("2 passed");
    user.run("check b.jsonl a.jsonl").exits(1).says("FAIL MSG-3").says("on machine b");
    user.run("check both.jsonl a.jsonl").exits(2).says("machine `a` is also in both.jsonl");
}

#[test]
fn a_trace_is_read_as_it_was_saved_or_cut_off() {
    let user = user_with_traces();
    let both = user.read("both.jsonl");
    user.write("t.jsonl", format!("\u{feff}{both}\n").replace('\n', "\r\n"));
    user.run("check t.jsonl").exits(0);
    user.write("t.jsonl", &both[..both.len() - 9]);
    user.run("check t.jsonl").exits(0).says("t.jsonl ends within a line");
    user.write("t.jsonl", user.read("a.jsonl") + &user.read("b.jsonl"));
    user.run("check t.jsonl").exits(0);
}

#[test]
fn what_cannot_be_judged_gets_its_line_and_no_verdict() {
    let user = user_with_traces();
    let trace = user.read("a.jsonl");
    let [header, init, rest] = Vec::from_iter(trace.splitn(3, '\n'))[..] else { panic!("{trace}") };
    for (content, message) in [
        (String::new(), "t.jsonl:1:1: a trace is UTF-8 JSON lines"),
        (format!("{init}\n{rest}"), "begins with the line {\"format\":\"inbox-trace\""),
        (header.to_owned(), "nothing to judge"),
        (header.replace(":1", ":9"), "has version 9"),
        (format!("{header}\n{rest}"), "t.jsonl:3:1: machine `a` has had no `init`"),
        (format!("{header}\n{init}\n{{oops\n{rest}"), "t.jsonl:3:2: not an event"),
    ] {
        user.write("t.jsonl", content);
        user.run("check t.jsonl").exits(2).says(message);
    }
}
