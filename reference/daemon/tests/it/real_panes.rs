//! The tmux door in front of real agents' terminal programs, in their sandbox and on the mock model.

use std::{fs, thread::sleep, time::Duration};

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{
    rig::{Rig, id_in, json_lines, repository, request, until},
    stand_in::set_file,
    terminal::{DOOR, Terminal},
};

fn in_a_pane(agent: &str) -> (Rig, Terminal) {
    let mut rig = Rig::new(&format!("[sessions.s]\n{DOOR}\npreset = '{agent}'"));
    fs::create_dir(rig.path("work")).unwrap();
    let launcher = repository().join("adapters/agents/terminal");
    let terminal = Terminal::new(&rig, &[launcher.to_str().unwrap(), "work", agent]);
    rig.start();
    rig.await_session("idle");
    (rig, terminal)
}

/// The model's latest input, which holds the whole conversation.
fn heard(rig: &Rig) -> String {
    json_lines(&rig.text("work/calls.jsonl")).last().map(|texts| texts.to_string()).unwrap_or_default()
}

fn type_draft(terminal: &Terminal, draft: &str) {
    terminal.press(&["-l", draft]);
    terminal.await_text(draft);
}

fn delete_draft(terminal: &Terminal, draft: &str) {
    terminal.press(&["-N", &draft.len().to_string(), "BSpace"]);
    until("the draft is gone", || !terminal.screen().contains(&draft[..3]));
}

fn shows_its_preset(agent: &str) {
    let (rig, terminal) = in_a_pane(agent);
    let is_refused = || rig.inject(request("s", "refused", "immediate"))["reason"] == "busy";
    let waits_for = |id: &str, reason: &str| {
        until(reason, || rig.status(id)["detail"].as_str().is_some_and(|detail| detail.contains(reason)));
    };

    // A turn, which a draft hides from no preset. Its text is every agent's sign of work.
    set_file(&rig, "work/hold", true);
    let signs = "alpha\n• Working (1s • esc to interrupt)\n── ⠇ Working ──\n· Thinking…\n@a \x1b[201~ \\";
    let first = rig.inject(request("s", signs, "now"));
    assert_eq!(first["reason"], "delivered");
    until("the model has it", || heard(&rig).contains("alpha"));
    let second = rig.send("s", &("a long line ".repeat(2_000) + "bravo"));
    type_draft(&terminal, "zzz draft");
    sleep(Duration::from_secs(3));
    assert!(is_refused() && rig.status(&id_in(&first))["turn"].is_null());
    set_file(&rig, "work/hold", false);
    assert_eq!(rig.run(&["wait", &id_in(&first)]).code, 0);

    // A draft, also with the cursor before it.
    waits_for(&second, "a draft");
    terminal.press(&["Home"]);
    sleep(Duration::from_secs(2));
    assert!(is_refused());
    terminal.press(&["End"]);
    delete_draft(&terminal, "zzz draft");
    assert_eq!(rig.run(&["wait", &second]).code, 0);

    // A dialog, and the mode in which the input is a shell's.
    let ways_in: [(&str, &[&str], &str); 2] = [("/model", &["Enter"], "Escape"), ("!", &[], "BSpace")];
    for (typed, keys, way_out) in ways_in {
        terminal.press(&["-l", typed]);
        sleep(Duration::from_secs(2));
        terminal.press(keys);
        sleep(Duration::from_secs(3));
        assert!(is_refused(), "after {typed}");
        terminal.press(&[way_out]);
        rig.await_session("idle");
    }
    assert_eq!(rig.run(&["wait", &rig.send("s", "charlie")]).code, 0);
    let heard = heard(&rig);
    let counts = ["alpha", "bravo", "charlie", "zzz", "refused"].map(|word| heard.matches(word).count());
    assert_eq!(counts, [1, 1, 1, 0, 0]);
    rig.judge();
}

#[test]
#[ignore = "needs `adapters/agents/install claude-code`"]
fn the_preset_for_claude_code() {
    shows_its_preset("claude-code");
}

#[test]
#[ignore = "needs `adapters/agents/install codex`"]
fn the_preset_for_codex() {
    shows_its_preset("codex");
}

#[test]
#[ignore = "needs `adapters/agents/install opencode`"]
fn the_preset_for_opencode() {
    shows_its_preset("opencode");
}

#[test]
#[ignore = "needs `adapters/agents/install pi`"]
fn the_preset_for_pi() {
    shows_its_preset("pi");
}

/// Drafts are typed at any moment, so one can fall into the window before a paste. It was then never on the screen.
#[test]
#[ignore = "needs `adapters/agents/install pi`, and takes minutes"]
fn two_hundred_messages_arrive_once_among_drafts_that_come_and_go() {
    let (rig, terminal) = in_a_pane("pi");
    let texts: Vec<_> = (0..200).map(|number| format!("<{number}>")).collect();
    let ids: Vec<_> = texts.iter().map(|text| rig.send("s", text)).collect();
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let mut dawdle = |most_ms| sleep(Duration::from_millis(random.next_u64() % most_ms));
    let is_in_input = |draft: &str| terminal.screen().contains(&format!("─\n{draft}\n─"));
    let (mut shown, mut swept) = (Vec::new(), 0);
    while rig.status(&ids[199])["state"] == "waiting" {
        dawdle(2_500);
        let draft = format!("zzz{}.", shown.len() + swept);
        terminal.press(&["-l", &draft]);
        until("the draft is somewhere", || is_in_input(&draft) || heard(&rig).contains(&draft));
        if !is_in_input(&draft) {
            swept += 1;
            continue;
        }
        dawdle(1_500);
        assert!(is_in_input(&draft), "{draft} was touched");
        terminal.press(&["C-u"]);
        until("the draft is gone", || !is_in_input(&draft));
        shown.push(draft);
    }
    rig.run(&["wait", &ids[199]]);
    let heard = heard(&rig);
    let delivered = ids.iter().filter(|id| rig.status(id)["state"] == "delivered").count();
    println!(
        "{delivered} delivered; {} drafts were on the screen, {swept} fell into the window",
        shown.len()
    );
    let places: Vec<_> = texts.iter().flat_map(|text| heard.match_indices(text)).map(|(at, _)| at).collect();
    assert!(texts.iter().all(|text| heard.contains(text)) && places.len() == 200 && places.is_sorted());
    assert!(shown.len() > 10 && !shown.iter().any(|draft| heard.contains(draft)));
    rig.judge();
}
