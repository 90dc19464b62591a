//! The manual's walk-through, as it is printed.

use std::{
    fs::{self, File},
    os::unix::{fs::PermissionsExt, process::CommandExt},
    path::Path,
    process::Command,
};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::rig::{INBOXD, Rig, repository};

/// Each worker's folder, its tasks in the order in which they must arrive, and the one that never may.
const WORKERS: [(&str, [&str; 3], &str); 2] = [
    ("api", ["Fix the login test.", "Upgrade the database driver.", "Report how far you got."], "Rename"),
    ("web", ["Fix the footer.", "Translate the site.", "Go on."], "preview up"),
];

fn blocks<'a>(manual: &'a str, language: &str) -> Vec<&'a str> {
    let section = manual.split("\n## ").find(|section| section.starts_with("A day's work")).unwrap();
    section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

/// `agent` stands where the manual says `opencode`, and `conversation` reads what its model has been given.
fn walk_through(agent: &str, conversation: fn(&Rig, &str) -> String) {
    let (rig, manual) = (Rig::new(""), fs::read_to_string(repository().join("docs/inboxd.md")).unwrap());
    ["api", "web", "bin"].iter().for_each(|folder| fs::create_dir(rig.path(folder)).unwrap());
    fs::write(rig.path("team.toml"), blocks(&manual, "toml")[0]).unwrap();
    fs::write(rig.path("bin/opencode"), format!("#!/bin/sh\nexec {agent}\n")).unwrap();
    fs::set_permissions(rig.path("bin/opencode"), PermissionsExt::from_mode(0o755)).unwrap();

    // The model makes the long tasks last until the kill.
    let [first, second, third] = blocks(&manual, "sh")[..] else { panic!("there are not three steps") };
    let begun = "until grep -qs Upgrade api/*.jsonl && grep -qs Translate web/*.jsonl; do sleep 0.1; done";
    let (kill, rest) = third.split_once('\n').unwrap();
    let script =
        format!("{first}touch api/hold web/hold\n{second}{begun}\n{kill}\nrm api/hold web/hold\n{rest}");
    let programs = Path::new(INBOXD).parent().unwrap().display();
    let mut shell = Command::new("timeout");
    shell.args(["600", "sh", "-c", &script]).current_dir(rig.path(".")).env_clear().process_group(0);
    shell.env("PATH", format!("{}:{programs}:{}", rig.path("bin").display(), std::env::var("PATH").unwrap()));
    shell.env("HOME", rig.path(".")).env("INBOXD_SOCKET", rig.path("socket"));
    let screen = File::create(rig.path("screen")).unwrap();
    let mut shell = shell.stdout(screen.try_clone().unwrap()).stderr(screen).spawn().unwrap();
    let status = shell.wait().unwrap();
    if !status.success() {
        _ = kill_process_group(Pid::from_child(&shell), Signal::TERM);
    }

    let screen = rig.text("screen");
    let shown = format!("{screen}\n{}", rig.text("agents.log"));
    assert!(status.success(), "{shown}");
    for words in ["\ncancelled\n", " is stale\n", "its deadline passed"] {
        assert!(screen.contains(words), "no {words:?} in {shown}");
    }
    assert_eq!(screen.matches("error: ").count(), 2, "{shown}");
    for (worker, tasks, never) in WORKERS {
        let answered = |task: &&str| {
            screen
                .split("heard: ")
                .skip(1)
                .any(|answer| answer.lines().take(2).any(|line| line.ends_with(task)))
        };
        assert_eq!(tasks.each_ref().map(answered), [true, false, true], "{shown}");
        let heard = conversation(&rig, worker);
        assert_eq!(tasks.map(|task| heard.matches(task).count()), [1; 3], "{heard}");
        assert!(tasks.map(|task| heard.find(task)).is_sorted() && !heard.contains(never), "{heard}");
    }
}

#[test]
fn with_the_stand_in() {
    let agent = format!("python3 '{}/tests/agent.py' resume", env!("CARGO_MANIFEST_DIR"));
    walk_through(&agent, |rig, worker| rig.text(&format!("{worker}/conversation-1.jsonl")));
}

#[test]
#[ignore = "needs `adapters/agents/install opencode`, and a build of inbox-conformance for its model"]
fn with_opencode() {
    let agent = format!("'{}/adapters/agents/acp' . opencode", repository().display());
    // Each call holds the whole conversation.
    walk_through(&agent, |rig, worker| {
        rig.text(&format!("{worker}/calls.jsonl")).lines().last().unwrap().into()
    });
}
