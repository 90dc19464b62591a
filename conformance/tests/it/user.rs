//! Someone with the tool and an empty folder.

use std::{
    fs,
    path::PathBuf,
    process::{Command, Output},
};

use serde_json::Value;
use tempfile::TempDir;

const TOOL: &str = env!("CARGO_BIN_EXE_inbox-conformance");

/// Two messages wait for a turn to end. The first has spaces at its ends.
pub const TWO_MESSAGES: &str = "\
id: two
machines: {a: {s1: busy}}
steps:
  - send: {as: m, to: s1, text: ' padded '}
  - send: {as: n, to: s1}
  - turns: s1
  - expect: {session: s1, reached: [m, n]}
";

pub struct User {
    folder: TempDir,
}

/// What a command did.
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl User {
    /// The folder has `two.yaml`, and `toy.py`, an adapter that takes faults as arguments.
    pub fn new() -> Self {
        let user = Self { folder: TempDir::new().unwrap() };
        user.write("toy.py", include_str!("../adapter.py"));
        user.write("two.yaml", TWO_MESSAGES);
        fs::create_dir(user.path("tmp")).unwrap();
        user
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The tool, with `args` split as a shell would.
    pub fn command(&self, args: &str) -> Command {
        let mut command = self.program(TOOL);
        command.args(shlex::split(args).unwrap());
        command
    }

    pub fn run(&self, args: &str) -> Ran {
        self.command(args).output().unwrap().into()
    }

    /// Pastes a line of a report into a shell.
    pub fn paste(&self, line: &Value) -> Ran {
        self.program("sh").args(["-c", line.as_str().unwrap()]).output().unwrap().into()
    }

    pub fn temporary_files(&self) -> usize {
        fs::read_dir(self.path("tmp")).unwrap().count()
    }

    fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env("TMPDIR", self.path("tmp"));
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command.env_remove("CLICOLOR_FORCE").env_remove("NO_COLOR");
        command
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.out, self.err);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.out.contains(text) || self.err.contains(text),
            "no `{text}` in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
