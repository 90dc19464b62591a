//! The `tmux` commands that look at a pane and paste into it. No text is ever an argument of one.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Stdio,
    time::{Duration, SystemTime, UNIX_EPOCH},
};

use inbox_protocol::open::SessionId;
use tokio::{io::AsyncWriteExt, process::Command, time::timeout};

use super::screen::Screen;

/// What must not change between a look and a paste. The last field is the second of the last key that a person
/// pressed, or 0 if their keys go elsewhere.
const STAMP: &str = "#{pane_id} #{cursor_x} #{cursor_y} #{history_size} #{pane_pid} #{pane_dead} \
    #{pane_in_mode} #{pane_input_off} #{alternate_on} \
    #{?#{&&:#{session_attached},#{&&:#{window_active},#{pane_active}}},#{session_activity},0}";
/// tmux counts whole seconds, so this is at least one.
const QUIET_SECONDS: u64 = 2;
const COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) struct Tmux {
    socket: Option<PathBuf>,
    target: String,
    /// The same at every start, so that no kill leaves one more behind.
    buffer: String,
}

/// A pane at one moment.
pub(super) struct Look {
    pub screen: Screen,
    pub is_full_screen: bool,
    /// Why it takes no input, whatever its screen shows.
    pub hindrance: Option<&'static str>,
    pane: String,
    stamp: String,
}

impl Tmux {
    pub fn new(target: &str, socket: Option<PathBuf>, daemon: &Path, session_id: &SessionId) -> Self {
        let mut hasher = DefaultHasher::new();
        (daemon, session_id).hash(&mut hasher);
        Self { socket, target: exact(target), buffer: format!("inboxd-{:x}", hasher.finish()) }
    }

    pub async fn look(&self) -> Result<Look, String> {
        // Of the two, only `capture-pane` fails if there is no such pane.
        let (target, status) = (&self.target, format!("{STAMP}\n#{{pane_title}}"));
        let words =
            ["capture-pane", "-pe", "-t", target, ";", "display-message", "-p", "-t", target, &status];
        let output = self.run(&words, "").await?;
        Look::read(&output).unwrap_or_else(|| Err("what tmux says of it cannot be read".into()))
    }

    /// Hands tmux the text for the next paste.
    pub async fn load(&self, text: &str) -> Result<(), String> {
        self.run(&["load-buffer", "-b", &self.buffer, "-"], text).await.map(drop)
    }

    pub async fn unload(&self) {
        _ = self.run(&["delete-buffer", "-b", &self.buffer], "").await;
    }

    /// Pastes what was loaded and presses Enter, unless the pane has changed since `look`. Says whether it did.
    pub async fn submit(&self, look: &Look) -> Result<bool, String> {
        let paste = format!("paste-buffer -d -p -r -b {} -t '{}' ; ", self.buffer, look.pane);
        self.enter_after(&paste, look).await
    }

    pub async fn press_enter(&self, look: &Look) -> Result<bool, String> {
        self.enter_after("", look).await
    }

    /// The server does all of this in one step, so no key, and no kill of the daemon, falls inside it. Enter is
    /// pasted too, since `synchronize-panes` would send a key to other panes.
    async fn enter_after(&self, first: &str, Look { pane, stamp, .. }: &Look) -> Result<bool, String> {
        let buffer = &self.buffer;
        let commands = format!(
            r#"{first}set-buffer -b {buffer} "\n" ; paste-buffer -d -b {buffer} -t '{pane}' ; display-message -p done"#
        );
        let is_unchanged = format!("#{{==:{STAMP},{stamp}}}");
        Ok(self.run(&["if-shell", "-F", "-t", pane, &is_unchanged, &commands], "").await? == "done\n")
    }

    async fn run(&self, words: &[&str], input: &str) -> Result<String, String> {
        let mut command = Command::new("tmux");
        if let Some(socket) = &self.socket {
            command.arg("-S").arg(socket);
        }
        // Without `-u`, tmux prints `_` for what is not ASCII unless the daemon's locale is UTF-8.
        command.arg("-u").args(words).kill_on_drop(true).process_group(0);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let exchange = async {
            let mut child = command.spawn()?;
            if let Some(mut stdin) = child.stdin.take() {
                // If tmux takes none of it, its own complaint says why.
                _ = stdin.write_all(input.as_bytes()).await;
            }
            child.wait_with_output().await
        };
        match timeout(COMMAND_TIMEOUT, exchange).await {
            Ok(Ok(output)) if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
            Ok(Ok(output)) => Err(String::from_utf8_lossy(&output.stderr).trim().into()),
            Ok(Err(cause)) => Err(format!("cannot run tmux: {cause}")),
            Err(_) => Err(format!("tmux did not answer within {COMMAND_TIMEOUT:?}")),
        }
    }
}

impl Look {
    fn read(output: &str) -> Option<Result<Self, String>> {
        let (rest, title) = output.strip_suffix('\n')?.rsplit_once('\n')?;
        let (rows, stamp) = rest.rsplit_once('\n')?;
        let (pane, numbers) = stamp.split_once(' ')?;
        let numbers: Vec<usize> = numbers.split(' ').map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let [x, y, _, _, dead, in_mode, input_off, alternate, last_key] = numbers.try_into().ok()?;
        if dead > 0 {
            return Some(Err("its program has ended".into()));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let hindrances = [
            (in_mode > 0, "the pane is in copy mode"),
            (input_off > 0, "the pane's input is turned off"),
            (now.abs_diff(last_key as u64) < QUIET_SECONDS, "someone is typing in the pane"),
        ];
        Some(Ok(Self {
            screen: Screen::new(title, rows, x, y),
            is_full_screen: alternate > 0,
            hindrance: hindrances.into_iter().find_map(|(holds, why)| holds.then_some(why)),
            pane: pane.into(),
            stamp: stamp.into(),
        }))
    }
}

/// tmux takes a name for any that begins with it, so mail for `work` could go to `work-2` once `work` is gone.
fn exact(target: &str) -> String {
    let exact = |name: &str| {
        let is_a_name = name.starts_with(|first| !"=%@${".contains(first));
        format!("{}{name}", if is_a_name { "=" } else { "" })
    };
    match target.split_once(':') {
        Some((session, window)) if window.starts_with('.') => format!("{}:{window}", exact(session)),
        Some((session, window)) => format!("{}:{}", exact(session), exact(window)),
        None if target.starts_with(['%', '@']) => target.into(),
        // A session's name has no dot, so what follows one is a pane.
        None => {
            let (session, pane) = target.split_at(target.find('.').unwrap_or(target.len()));
            format!("{}:{pane}", exact(session))
        }
    }
}
