//! A tmux server of a test's own, in its daemon's folder.

use std::{path::PathBuf, process::Command};

use crate::rig::{Rig, until};

/// The keys of a `tmux` door into the session `work` of a [`Terminal`].
pub const DOOR: &str = "tmux = 'work'\ntmux_socket = 'tmux'";

pub struct Terminal(PathBuf);

impl Terminal {
    /// Starts the server with the session `work`, which runs `program`.
    pub fn new(rig: &Rig, program: &[&str]) -> Self {
        let terminal = Self(rig.path(""));
        terminal.open("work", program);
        terminal
    }

    pub fn open(&self, session: &str, program: &[&str]) {
        self.run(&[&["new-session", "-d", "-s", session, "-x", "100", "-y", "30"], program].concat());
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.command().args(arguments).output().expect("these tests need tmux");
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Presses keys, by their names in tmux.
    pub fn press(&self, keys: &[&str]) {
        self.run(&[&["send-keys", "-t", "=work:"], keys].concat());
    }

    pub fn screen(&self) -> String {
        self.run(&["capture-pane", "-p", "-t", "=work:"])
    }

    #[track_caller]
    pub fn await_text(&self, text: &str) {
        until(&format!("the pane shows {text:?}"), || self.screen().contains(text));
    }

    fn command(&self) -> Command {
        let mut command = Command::new("tmux");
        command.args(["-u", "-f", "/dev/null", "-S"]).arg(self.0.join("tmux")).current_dir(&self.0);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", &self.0);
        command
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            _ = self.command().args(["capture-pane", "-p", "-t", "=work:"]).status();
        }
        _ = self.command().arg("kill-server").output();
    }
}
