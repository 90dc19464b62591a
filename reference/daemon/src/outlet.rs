//! Standard output and standard error, written so that a reader who stops reading holds nobody up.

use std::{
    fs::File,
    io::{self, Write},
    os::fd::AsFd,
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
        mpsc,
    },
    thread,
    time::Duration,
};

use tokio::time::{sleep, timeout};

/// Lines are dropped while this much waits for the reader.
const MAX_QUEUED_BYTES: usize = 1 << 20;
/// How long a reader who has fallen behind is waited for.
const PATIENCE: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_millis(5);

pub(crate) static STDOUT: LazyLock<Outlet> = LazyLock::new(|| Outlet::new(io::stdout()));
pub(crate) static STDERR: LazyLock<Outlet> = LazyLock::new(|| Outlet::new(io::stderr()));

pub(crate) struct Outlet {
    sink: Sink,
    counts: Arc<Counts>,
}

enum Sink {
    /// A file has no reader to wait for, and a line that is written at once outlasts a kill.
    File(File),
    /// A pipe, socket or terminal is written by a thread of its own.
    Thread(mpsc::Sender<Vec<u8>>),
    Closed,
}

#[derive(Default)]
struct Counts {
    queued_bytes: AtomicUsize,
    /// Since the reader last caught up.
    dropped_lines: AtomicUsize,
}

impl Outlet {
    fn new(stream: impl AsFd) -> Self {
        let counts = Arc::<Counts>::default();
        let sink = match stream.as_fd().try_clone_to_owned().map(File::from) {
            Ok(file) if file.metadata().is_ok_and(|it| it.is_file()) => Sink::File(file),
            Ok(file) => {
                let ((sender, lines), counts) = (mpsc::channel(), counts.clone());
                thread::spawn(move || write_lines(&lines, file, &counts));
                Sink::Thread(sender)
            }
            Err(_) => Sink::Closed,
        };
        Self { sink, counts }
    }

    /// Writes a line, or drops it if the reader is too far behind.
    pub fn put(&self, line: &[u8]) {
        match &self.sink {
            Sink::File(file) => _ = (&*file).write_all(line),
            Sink::Thread(_) if self.is_full() => _ = self.counts.dropped_lines.fetch_add(1, SeqCst),
            Sink::Thread(sender) => {
                self.counts.queued_bytes.fetch_add(line.len(), SeqCst);
                _ = sender.send(line.to_vec());
            }
            Sink::Closed => {}
        }
    }

    /// The same, but a reader who is only slow sets the pace.
    pub async fn put_patiently(&self, line: &[u8]) {
        wait_while(|| self.is_full() && self.counts.dropped_lines.load(SeqCst) == 0).await;
        self.put(line);
    }

    /// Gives the reader a moment to take what is left.
    pub async fn drain(&self) {
        wait_while(|| self.counts.queued_bytes.load(SeqCst) > 0).await;
    }

    fn is_full(&self) -> bool {
        self.counts.queued_bytes.load(SeqCst) >= MAX_QUEUED_BYTES
    }
}

/// The log writes each line in one call.
impl Write for &Outlet {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.put(line);
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

async fn wait_while(holds: impl Fn() -> bool) {
    let waiting = async {
        while holds() {
            sleep(POLL).await;
        }
    };
    _ = timeout(PATIENCE, waiting).await;
}

/// Mail does not depend on anyone reading, so a failed write is no error.
fn write_lines(lines: &mpsc::Receiver<Vec<u8>>, mut file: File, counts: &Counts) {
    for line in lines {
        _ = file.write_all(&line);
        if counts.queued_bytes.fetch_sub(line.len(), SeqCst) == line.len()
            && let dropped @ 1.. = counts.dropped_lines.swap(0, SeqCst)
        {
            _ = file.write_all(format!("[{dropped} lines were dropped while nobody read them]\n").as_bytes());
        }
    }
}
