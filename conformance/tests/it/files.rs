//! Scenario files as people write them, and the choice of what to run.

use std::{fs, path::Path};

use crate::user::{TWO_MESSAGES, User};

#[test]
fn every_way_to_save_a_file_gives_the_same_run() {
    let user = User::new();
    let clean = "id: x\nmachines: {a: {'no': busy, '007': idle}}\nsteps:\n  - send: {to: 'no', text: 你好}\n  \
                 - advance: {by: 90s}\n  - send: {to: '007', text: 你好}\n";
    let digest = |name: &str, text: &str| {
        user.write(name, text);
        user.run(&format!("run {name} --format json")).exits(0).json()["digest"].as_str().unwrap().to_owned()
    };
    let expected = digest("clean.yaml", clean);
    for text in [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        format!("# Mine\n---\n{clean}...\n"),
        clean.replace('\'', ""),
        clean.replace("90s", "1m30s"),
        clean.replace("90s}", "90 seconds} # or so"),
        clean.replace("steps:\n", &format!("steps:\n{}", "  # - heal\n".repeat(100))),
        clean.replacen("你好", "&hi 您", 1).replace("你好", "*hi").replace('您', "你好"),
    ] {
        assert_eq!(digest("saved.yml", &text), expected, "{text}");
    }
}

#[test]
fn a_slip_gets_its_place_and_a_suggestion() {
    let user = User::new();
    for (right, wrong, message) in [
        ("steps:", "stpes:", "x.yaml:3:1: unknown key `stpes`; did you mean `steps`?"),
        ("turns:", "truns:", "x.yaml:6:5: unknown word `truns`; did you mean `turns`?"),
        ("text:", "txet:", "x.yaml:4:27: unknown key `txet`; did you mean `text`?"),
        ("busy", "bsuy", "x.yaml:2:16: unknown word `bsuy`; did you mean `busy`?"),
        ("[m, n]", "[m, nn]", "x.yaml:7:40: unknown label `nn`; did you mean `n`?"),
        ("turns: s1", "turns: s2", "x.yaml:6:12: unknown session `s2`; did you mean `s1`?"),
        ("id: two", "id: two\ncovers: [MGS-2]", "x.yaml:2:10: unknown word `MGS-2`; did you mean `MSG-2`?"),
        ("id: two", "id: two\nclocks: {m: 1h}", "x.yaml:2:10: unknown machine `m`"),
        ("id: two", "id: two\nnovel: 1\nversion: 2", "x.yaml:3:10: the file has version 2"),
        ("- turns", "  turns", "x.yaml:6:5: a step has one verb"),
        ("id: two", "id:\u{a0}two", "the line has a no-break space"),
        ("turns: s1", "kill: a", "x.yaml:6:5: this uses the feature `restart` or the profile `wake`"),
    ] {
        user.write("x.yaml", TWO_MESSAGES.replace(right, wrong));
        user.run("run x.yaml").exits(2).says(message);
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    let user = User::new();
    let with_raw = |raw: &str| format!("id: x\nneeds: [inbox]\nsteps:\n  - send:\n      raw: {raw}\n");
    let levels = (1..12).map(|n| format!("&a{n} [{}]", format!("*a{},", n - 1).repeat(9)));
    let bomb = format!("[&a0 x, {}]", Vec::from_iter(levels).join(", "));
    for (content, message) in [
        (with_raw(&bomb).into_bytes(), "limit of 1000000 values"),
        (with_raw(&("[".repeat(100) + &"]".repeat(100))).into_bytes(), "limit of 64 levels"),
        (vec![b'#'; 17 << 20], "limit of 16 MiB"),
        (b"\xff\xfei\0d\0".to_vec(), "save the file as UTF-8"),
    ] {
        user.write("x.yaml", content);
        user.run("run x.yaml").exits(2).says(message);
    }
}

#[test]
fn a_folder_gives_each_scenario_once() {
    let user = User::new();
    user.write("mine/two.yaml", TWO_MESSAGES);
    user.write("mine/deep/three.YML", TWO_MESSAGES.replace("two", "three"));
    user.write("mine/.hidden/x.yaml", "not a scenario");
    user.write("mine/notes.txt", "nor this");
    user.run("run mine mine/two.yaml").exits(0).says("2 passed");
    user.run("run mine two.yaml").exits(2).says("the id `two` is already that of mine/two.yaml");
    user.run("run tmp").exits(2).says("no *.yaml");
}

#[test]
fn running_nothing_is_no_pass() {
    let user = User::new();
    user.run("run --filter offline-celing").exits(2).says("did you mean `offline-ceiling`?");
    assert_eq!(user.run("run --filter none-such --format json").exits(2).json()["verdict"], "none");
    user.run("run --filter offline-ceiling -- python3 toy.py").exits(2).says("every run was skipped");
    user.run("run two.yaml --max-events 3").exits(2).says("1 undecided");
    user.run("run two.yaml --shard 2/2").exits(2).says("nothing ran");
    user.run("run two.yaml --node 'z=python3 toy.py'").exits(2).says("no run had a machine `z`");
    user.run("run python3 toy.py").exits(2).says("goes after `--`");
    user.run("run toy.py").exits(2).says("goes after `--`");
    user.run("run two.yaml --").exits(2).says("no adapter's command follows");
}

#[test]
fn a_scenario_is_held_to_its_own_expectations() {
    let user = User::new();
    user.write("x.yaml", TWO_MESSAGES.replace("[m, n]", "[n, m]"));
    user.run("run x.yaml").exits(1).says("FAIL expectation in two").says("4 was not met: expect:");
}

#[test]
fn an_unearned_covers_is_a_warning_and_never_more() {
    let user = User::new();
    user.write("x.yaml", format!("covers: [OFF-4]\n{TWO_MESSAGES}"));
    user.run("run x.yaml --strict").exits(0).says("WARN covers in two").says("OFF-4");
    user.write("known.yaml", "{version: 1, failures: [{rule: covers, scenario: two, reason: Later.}]}");
    user.run("run x.yaml --baseline known.yaml").exits(0);
    user.run("run two.yaml --baseline known.yaml").exits(0);
}

#[test]
fn what_is_listed_can_be_shown_and_run() {
    let user = User::new();
    user.run("list").exits(0).says("wake-expiry-local").says("TURN-2");
    let listed = user.run("list --filter 'wake-expiry-l*' --format json").exits(0).json();
    user.write("copy.yaml", user.run(&format!("show {}", listed["scenarios"][0]["id"])).exits(0).out);
    user.run("run copy.yaml").exits(0).says("1 passed");
}

#[test]
fn the_schemas_are_current() {
    let user = User::new();
    user.run("schemas fresh").exits(0);
    let read_all = |folder: &Path| {
        let files = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap());
        std::collections::BTreeMap::from_iter(
            files.map(|file| (file.file_name(), fs::read(file.path()).unwrap())),
        )
    };
    let committed = Path::new(env!("CARGO_MANIFEST_DIR")).join("../schemas");
    assert!(read_all(&user.path("fresh")) == read_all(&committed), "run `cargo xtask codegen`");
}
