//! Follows `docs/tutorial.md` in an empty folder, in each language.

use std::{env, fs, path::Path, process::Command};

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Stands for any text at the end of a line, or for any lines.
const GAP: char = '…';

fn tutorial() -> String {
    fs::read_to_string(Path::new(REPOSITORY).join("docs/tutorial.md")).unwrap()
}

fn follow(tutorial: &str) {
    let folder = tempfile::tempdir().unwrap();
    let (mut sessions, mut edits) = (0, 0);
    for block in tutorial.split("```").skip(1).step_by(2) {
        match block.split_once('\n').unwrap() {
            ("console", session) => {
                type_in(session, folder.path());
                sessions += 1;
            }
            ("diff", diff) => edits += usize::from(edit(diff, folder.path())),
            _ => {}
        }
    }
    assert!(sessions > 0 && edits > 0, "{sessions} sessions and {edits} edits");
}

/// Runs the lines that start with `$`, and looks for the others, in order, in what they print.
fn type_in(session: &str, folder: &Path) {
    let commands: Vec<&str> = session.lines().filter_map(|line| line.strip_prefix("$ ")).collect();
    let tool = Path::new(env!("CARGO_BIN_EXE_inbox-conformance")).parent().unwrap().to_owned();
    // `.ci/setup.d/node` puts a Node that runs TypeScript there.
    let tools = Path::new(REPOSITORY).join("target/tools/bin");
    let path = env::var_os("PATH").unwrap();
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{}", commands.join("\n"))])
        .env("PATH", env::join_paths([tool, tools].into_iter().chain(env::split_paths(&path))).unwrap())
        .env("NO_COLOR", "1")
        .env("XDG_CACHE_HOME", folder.join("cache"))
        .current_dir(folder)
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success(), "{commands:?} failed:\n{printed}");

    let mut lines = printed.lines();
    for shown in session.lines().filter(|line| !line.starts_with("$ ")) {
        let found = match shown.strip_suffix(GAP) {
            Some(start) => start.trim().is_empty() || lines.any(|line| line.starts_with(start)),
            None => lines.any(|line| line == shown),
        };
        assert!(found, "{commands:?} did not print\n{shown}\nin its place in\n{printed}");
    }
}

/// Replaces one line. False if the diff is for the other language's file.
fn edit(diff: &str, folder: &Path) -> bool {
    let [file, old, new] = diff.lines().collect::<Vec<_>>()[..] else {
        panic!("not a change of one line: {diff}")
    };
    let file = folder.join(file.strip_prefix("--- ").unwrap());
    let Ok(text) = fs::read_to_string(&file) else { return false };
    let (old, new) = (old.strip_prefix('-').unwrap(), new.strip_prefix('+').unwrap());
    assert_eq!(text.matches(old).count(), 1, "{old}");
    fs::write(file, text.replace(old, new)).unwrap();
    true
}

#[test]
fn it_works_in_python() {
    follow(&tutorial());
}

#[test]
#[ignore = "needs Node 22.18 or later"]
fn it_works_in_typescript() {
    let replacements = [
        ("--lang python", "--lang typescript"),
        ("python3", "node"),
        ("3.9 or later", "22.18 or later (or `npx tsx` in its place)"),
        (".py", ".mts"),
    ];
    let tutorial = tutorial();
    let translate = |line: &str| {
        if line.starts_with("--- ") {
            return line.to_owned();
        }
        replacements
            .iter()
            .fold(line.to_owned(), |line, (python, typescript)| line.replace(python, typescript))
    };
    follow(&tutorial.lines().map(translate).collect::<Vec<_>>().join("\n"));
}
