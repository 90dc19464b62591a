//! Runs the crate's watch loop, one pass at a time.
//!
//! A pass blocks in each call to a door or the hub, so it has a thread of its own. The adapter
//! replies only while that thread is blocked or done, which keeps the exchange in lock-step.

use std::io;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::{fs, thread};

use anyhow::{Result, anyhow};
use supercode_harness::HarnessHomes;
use supercode_harness::mail_watch::{IdleWatcher, MailCarrier, deliver_waiting_user_turns};

use crate::stand_in::{Knock, SOCKET};

/// Where a pass has got to.
pub enum Progress {
    /// It is blocked until the stream gets an answer and is closed.
    Knocked(Knock, UnixStream),
    /// It is over.
    Done,
}

/// Starts passes and follows them.
pub struct Passes {
    sender: Sender<Result<Progress>>,
    progress: Receiver<Result<Progress>>,
}

impl Passes {
    /// Begins to listen for the stand-ins.
    pub fn new() -> Result<Self> {
        // A killed adapter leaves its socket behind.
        fs::remove_file(SOCKET).ok();
        let listener = UnixListener::bind(SOCKET)?;
        let (sender, progress) = channel();
        let knocks = sender.clone();
        thread::spawn(move || while knocks.send(accept(&listener)).is_ok() {});
        Ok(Self { sender, progress })
    }

    /// Starts a pass. The last one must be done.
    pub fn start(&self) {
        let sender = self.sender.clone();
        thread::spawn(move || {
            let ended = std::panic::catch_unwind(pass).unwrap_or_else(|_| Err(anyhow!("the pass panicked")));
            sender.send(ended.map(|()| Progress::Done)).ok();
        });
    }

    /// Waits until the pass blocks or ends.
    pub fn wait(&self) -> Result<Progress> {
        self.progress.recv()?
    }
}

fn accept(listener: &UnixListener) -> Result<Progress> {
    let (stream, _) = listener.accept()?;
    Ok(Progress::Knocked(serde_json::from_str(&io::read_to_string(&stream)?)?, stream))
}

fn pass() -> Result<()> {
    let homes = HarnessHomes::default();
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        // A watcher keeps only a list of processes, for a real second. A new one keeps real time out of the run.
        IdleWatcher::new().tick(&homes).await;
        deliver_waiting_user_turns(&homes).await;
        MailCarrier::new().tick(&homes).await;
    });
    Ok(())
}
