//! Keyed 200-byte messages to busy sessions on kept-alive connections, beside bare `redb` commits.
//!
//! `cargo bench -p inboxd`. The clients share this process, and so the machine, with the daemon.

use std::{
    error::Error,
    fs::{self, File},
    io,
    path::Path,
    sync::Mutex,
    thread,
    time::{Duration, Instant},
};

use inbox_reference::RedbStore;
use inboxd::{Client, ServeOptions, serve};
use redb::{BackendError, Builder, StorageBackend, TableDefinition, backends::FileBackend};
use serde_json::json;
use tempfile::TempDir;
use tokio::{runtime::Runtime, sync::oneshot, task::JoinSet};

// The program's own.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

type Result<T, E = Box<dyn Error + Send + Sync>> = std::result::Result<T, E>;

const TEXT_BYTES: usize = 200;
const ROUNDS: usize = 5;
const ROUND: Duration = Duration::from_secs(2);
const CLIENTS: [usize; 2] = [1, 64];
/// Each kind of sync, with the multiple of the bare rate that each number of clients is to reach.
const SYNCS: [(&str, Duration, [Option<f64>; 2]); 2] = [
    ("2 ms", Duration::from_millis(2), [Some(0.7), Some(10.0)]),
    ("unpadded", Duration::ZERO, [Some(0.6), None]),
];

/// A file whose every sync takes at least `sync`.
#[derive(Debug)]
struct Padded {
    file: FileBackend,
    sync: Duration,
}

impl Padded {
    fn open(path: &Path, sync: Duration) -> io::Result<Self> {
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        Ok(Self { file: FileBackend::new(file), sync })
    }
}

impl StorageBackend for Padded {
    fn len(&self) -> Result<u64, BackendError> {
        self.file.len()
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        self.file.read(offset, out)
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.file.set_len(len)
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.file.write(offset, data)
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        let began = Instant::now();
        self.file.sync_data()?;
        thread::sleep(self.sync.saturating_sub(began.elapsed()));
        Ok(())
    }
}

fn main() -> Result<()> {
    let logs = folder()?;
    // The daemon logs each receipt, as it does by default.
    tracing_subscriber::fmt().with_writer(Mutex::new(File::create(logs.path().join("log"))?)).init();
    println!("Messages a second: the median of {ROUNDS} rounds of {ROUND:?}, each on a new store.\n");
    println!("{:<10}{:>8}{:>11}{:>9}{:>8}  target", "sync", "clients", "bare redb", "inboxd", "ratio");
    for (name, sync, targets) in SYNCS {
        let (mut bare, mut daemon) = (Vec::new(), CLIENTS.map(|_| Vec::new()));
        for _ in 0..ROUNDS {
            bare.push(bare_rate(sync)?);
            for (rates, clients) in daemon.iter_mut().zip(CLIENTS) {
                rates.push(daemon_rate(sync, clients)?);
            }
        }
        let bare = median(bare);
        for ((rates, clients), target) in daemon.into_iter().zip(CLIENTS).zip(targets) {
            let rate = median(rates);
            let judge =
                |target| format!("  {target}: {}", if rate / bare >= target { "met" } else { "MISSED" });
            let verdict = target.map(judge).unwrap_or_default();
            println!("{name:<10}{clients:>8}{bare:>11.0}{rate:>9.0}{:>8.2}{verdict}", rate / bare);
        }
    }
    Ok(())
}

/// Under `target`, since the system's temporary folder is often in memory.
fn folder() -> io::Result<TempDir> {
    tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))
}

fn median(mut rates: Vec<f64>) -> f64 {
    rates.sort_by(f64::total_cmp);
    rates[rates.len() / 2]
}

/// One row of a message's size in each commit.
fn bare_rate(sync: Duration) -> Result<f64> {
    let folder = folder()?;
    let database = Builder::new().create_with_backend(Padded::open(&folder.path().join("bare"), sync)?)?;
    let (began, mut commits) = (Instant::now(), 0);
    while began.elapsed() < ROUND {
        let transaction = database.begin_write()?;
        transaction
            .open_table(TableDefinition::<u32, &[u8]>::new("rows"))?
            .insert(commits, &[0; TEXT_BYTES][..])?;
        transaction.commit()?;
        commits += 1;
    }
    Ok(f64::from(commits) / began.elapsed().as_secs_f64())
}

fn daemon_rate(sync: Duration, clients: usize) -> Result<f64> {
    // A socket's path has to be short.
    let (data, run) = (folder()?, tempfile::tempdir()?);
    let (socket, config) = (run.path().join("socket"), run.path().join("config.toml"));
    fs::write(&config, "[params]\nqueue_capacity = 1_000_000")?;
    let file = data.path().join(RedbStore::FILE_NAME);
    let store = RedbStore::on_backend(move || Padded::open(&file, sync));
    let options = ServeOptions {
        data: data.path().into(),
        socket: socket.clone(),
        config: Some(config),
        ..Default::default()
    };
    let (stop, stopped) = oneshot::channel::<()>();
    let daemon = thread::spawn(move || -> Result<()> {
        Ok(runtime()?.block_on(serve(options, store, async { _ = stopped.await }))?)
    });
    while std::os::unix::net::UnixStream::connect(&socket).is_err() && !daemon.is_finished() {
        thread::sleep(Duration::from_millis(5));
    }
    let rate = runtime()?.block_on(load(&socket, clients));
    drop(stop);
    daemon.join().map_err(|_| "the daemon panicked")??;
    rate
}

/// Each client has a busy session, and waits for each receipt before it sends the next message.
async fn load(socket: &Path, clients: usize) -> Result<f64> {
    let mut connections = Vec::new();
    for session in (0..clients).map(|number| format!("session-{number}")) {
        let mut client = Client::connect(socket).await?;
        client.call("PUT", &["sessions", &session], Some(&json!({ "state": "busy" }))).await?;
        connections.push((client, session));
    }
    let began = Instant::now();
    let send = move |(mut client, session): (Client, String)| async move {
        let mut request =
            json!({ "session_id": session, "text": "x".repeat(TEXT_BYTES), "delivery": "after_turn" });
        let mut accepted = 0;
        while began.elapsed() < ROUND {
            request["idempotency_key"] = format!("key-{accepted}").into();
            let (_, receipt) = client.call("POST", &["inject"], Some(&request)).await?;
            if receipt["reason"] != "queued" || receipt["idempotency_status"] != "new" {
                return Err(format!("a message was not queued: {receipt}").into());
            }
            accepted += 1;
        }
        Result::<u32>::Ok(accepted)
    };
    let counts = connections.into_iter().map(send).collect::<JoinSet<_>>().join_all().await;
    Ok(f64::from(counts.into_iter().sum::<Result<u32>>()?) / began.elapsed().as_secs_f64())
}

fn runtime() -> io::Result<Runtime> {
    tokio::runtime::Builder::new_current_thread().enable_all().build()
}
