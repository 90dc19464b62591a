//! `simulate`.

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::user::User;

#[test]
fn a_seed_gives_the_same_bytes_in_two_processes() {
    let user = User::new();
    let mut digests = std::collections::BTreeSet::new();
    for seed in [1, 2, 3, 4, u64::MAX] {
        let run = |file| user.run(&format!("simulate --seed {seed} --trace {file}")).exits(0);
        let (first, second) = (run("first.jsonl"), run("second.jsonl"));
        assert_eq!(first.out, second.out);
        assert!(user.read("first.jsonl") == user.read("second.jsonl"));
        let digest: String =
            Sha256::digest(user.read("first.jsonl")).iter().map(|b| format!("{b:02x}")).collect();
        assert!(first.out.ends_with(&format!("digest: {digest}\n")), "{}", first.out);
        assert!(digests.insert(digest));
    }
}

#[test]
fn shards_add_up_to_the_whole_with_any_jobs() {
    let user = User::new();
    let report = |flags| user.run(&format!("simulate --seeds 5..25 --format json {flags}")).exits(0).json();
    let whole = report("--jobs 1");
    assert_eq!(whole["passed"], 20);
    assert_eq!(whole, report("--jobs 5"));
    let shards = ["--shard 1/3", "--shard 2/3", "--shard 3/3"].map(report);
    let exercised = |report: &Value| report["rules"]["WIRE-1"]["exercised"].as_u64().unwrap();
    assert_eq!(shards.iter().map(exercised).sum::<u64>(), exercised(&whole));
}

#[test]
fn a_time_limit_ends_an_open_range() {
    let user = User::new();
    user.run("simulate --seeds 100.. --for 200ms").exits(0).says("the time was up before seed");
    user.run("simulate --seeds 100..").exits(2).says("needs --for");
}

#[test]
fn bad_usage_says_what_is_wanted() {
    let user = User::new();
    for (args, message) in [
        ("simulate", "--seed"),
        ("simulate --seeds 5..5", "leaves out B"),
        ("simulate --seeds 0..9 --shard 0/2", "K from 1"),
        ("simulate --seeds 0..9 --trace t.jsonl", "single run"),
        ("simulate --for '18446744073709551615s 500ms 500ms'", "too long"),
        ("simulate --seed 1 --reply-timeout 18446744073709551615s999999999ns1ns", "too long"),
        ("simulate --seed 1 --reply-timeout 0s", "longer than zero"),
        ("simulate --seed 1 --node b", "a machine, `=` and a command"),
    ] {
        user.run(args).exits(2).says(message);
    }
}

#[test]
fn a_failing_seed_repeats_and_so_does_its_shrunk_file() {
    let user = User::new();
    let args = "simulate --seeds 0..50 --fail-fast --out found --format json -- python3 toy.py repeats";
    let report = user.run(args).exits(1).json();
    assert_eq!(report["failed"], 1);
    user.paste(&report["violations"][0]["repeat"]).exits(1).says("FAIL MSG-2");

    let shrunk = &report["shrunk"][0];
    assert!(shrunk["steps"].as_u64().unwrap() <= 3, "{}", user.read(shrunk["file"].as_str().unwrap()));
    user.paste(&shrunk["repeat"]).exits(1).says("FAIL MSG-2");
    user.run("run found -- python3 toy.py").exits(0);
}
