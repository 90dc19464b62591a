//! A daemon in a temporary folder of its own, and the means to talk to it and judge it.

use std::{
    fs::{self, File},
    io::Write,
    os::unix::net::UnixStream,
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use inbox_oracle::open::Oracle;
use inbox_protocol::open::{Event, Message};
use inbox_reference::Store;
use inboxd::{Client, ServeOptions};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{runtime::Runtime, sync::oneshot};

pub const INBOXD: &str = env!("CARGO_BIN_EXE_inboxd");
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

/// A door that appends each offer to `door.jsonl`, and whose turn is over before it answers.
pub const QUICK_DOOR: &str = r#"command = ["sh", "-c", '''
IFS= read -r offer || exit 1
printf '%s\n' "$offer" >> door.jsonl
[ -e silent ] || "$INBOXD" session set "$INBOXD_SESSION" --state idle > /dev/null 2>&1
exit 0''']"#;

/// Retries that expire within a test's time.
pub const QUICK_EXPIRY: &str =
    "[params]\nfirst_retry_ms = 10\nlast_retry_ms = 20\nwake_attempts = 3\nlocal_wake_lifetime_ms = 1\n";

pub struct Rig {
    // Before the folder, so that it ends first.
    daemon: Option<Process>,
    folder: TempDir,
}

/// A process that a test started, and that ends with the test.
pub struct Process(pub Child);

/// A daemon on a thread of the test's process, where it can be given any store.
pub struct InProcess(oneshot::Sender<()>, JoinHandle<()>);

/// How a command ended.
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Rig {
    /// A folder with this config, and no daemon yet.
    pub fn new(config: &str) -> Self {
        let rig = Self { daemon: None, folder: tempfile::tempdir().unwrap() };
        fs::write(rig.path("config.toml"), config).unwrap();
        rig
    }

    /// A running daemon for machine `a`.
    pub fn started(config: &str) -> Self {
        let mut rig = Self::new(&format!("machine = 'a'\n{config}"));
        rig.start();
        rig
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    /// `inboxd` in this folder, which is also its home, with nothing of the tester's environment but `PATH`.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(INBOXD);
        command.args(arguments).current_dir(self.folder.path()).env_clear().stdin(Stdio::null());
        command.env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", self.folder.path());
        command.env("INBOXD_SOCKET", self.path("socket")).env("INBOXD", INBOXD);
        command
    }

    pub fn serve_command(&self) -> Command {
        self.command(&["serve", "--data", "data", "--config", "config.toml", "--trace", "trace.jsonl"])
    }

    pub fn start(&mut self) {
        self.start_as(self.serve_command(), &self.path("socket"));
    }

    pub fn start_as(&mut self, mut command: Command, socket: &Path) {
        let append = |name| File::options().create(true).append(true).open(self.path(name)).unwrap();
        let mut daemon = Process(command.stdout(append("output")).stderr(append("log")).spawn().unwrap());
        until("the daemon listens", || {
            assert!(daemon.0.try_wait().unwrap().is_none(), "the daemon ended:\n{}", self.text("log"));
            call(socket, "GET", "sessions", None).is_some()
        });
        self.daemon = Some(daemon);
    }

    pub fn start_on(&self, store: impl Store + Send + 'static) -> InProcess {
        let options = ServeOptions {
            data: self.path("data"),
            socket: self.path("socket"),
            config: Some(self.path("config.toml")),
            trace: Some(self.path("trace.jsonl")),
            ..Default::default()
        };
        let (stop, stopped) = oneshot::channel();
        let serve =
            move || runtime().block_on(inboxd::serve(options, store, async { _ = stopped.await })).unwrap();
        let thread = thread::spawn(serve);
        until("the daemon listens", || {
            assert!(!thread.is_finished(), "the daemon ended");
            UnixStream::connect(self.path("socket")).is_ok()
        });
        InProcess(stop, thread)
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.daemon.as_ref().unwrap().0), signal).unwrap();
    }

    /// A number that Linux keeps of the daemon's process.
    #[cfg(target_os = "linux")]
    pub fn statistic(&self, file: &str, name: &str) -> u64 {
        let table =
            fs::read_to_string(format!("/proc/{}/{file}", self.daemon.as_ref().unwrap().0.id())).unwrap();
        let row = table.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')).unwrap();
        row.split_whitespace().next().unwrap().parse().unwrap()
    }

    /// Sends SIGTERM, and waits for a clean end.
    pub fn stop(&mut self) {
        self.signal(Signal::TERM);
        assert!(self.ended().success(), "{}", self.text("log"));
    }

    pub fn ended(&mut self) -> ExitStatus {
        self.daemon.take().unwrap().0.wait().unwrap()
    }

    /// `kill -9`.
    pub fn kill(&mut self) {
        self.daemon = None;
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        ran(self.command(arguments), b"")
    }

    pub fn call(&self, method: &str, path: &str, body: Option<Value>) -> (u16, Value) {
        call(&self.path("socket"), method, path, body)
            .unwrap_or_else(|| panic!("no answer:\n{}", self.text("log")))
    }

    pub fn get(&self, path: &str) -> Value {
        let (status, answer) = self.call("GET", path, None);
        assert_eq!(status, 200, "{answer}");
        answer
    }

    /// Begins a `GET`, in the version of HTTP whose bodies have no framing.
    pub fn raw_stream(&self, path: &str, headers: &str) -> UnixStream {
        let mut stream = UnixStream::connect(self.path("socket")).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\n{headers}\r\n").unwrap();
        stream
    }

    /// The body of its answer.
    pub fn raw_get(&self, path: &str, headers: &str) -> String {
        let answer = std::io::read_to_string(self.raw_stream(path, headers)).unwrap();
        answer.split_once("\r\n\r\n").unwrap().1.into()
    }

    /// Starts a command, which writes to the files `NAME.out` and `NAME.err`.
    pub fn spawn(&self, name: &str, arguments: &[&str]) -> Process {
        let file = |ending| File::create(self.path(&format!("{name}.{ending}"))).unwrap();
        Process(self.command(arguments).stdout(file("out")).stderr(file("err")).spawn().unwrap())
    }

    pub fn set(&self, session: &str, state: &str) {
        let (status, answer) =
            self.call("PUT", &format!("sessions/{session}"), Some(json!({ "state": state })));
        assert_eq!(status, 200, "{answer}");
    }

    pub fn inject(&self, request: Value) -> Value {
        self.call("POST", "inject", Some(request)).1
    }

    /// Queues a message, and gives its id.
    pub fn send(&self, session: &str, text: &str) -> String {
        id_in(&self.inject(request(session, text, "after_turn")))
    }

    pub fn read(&self, session: &str) -> Vec<String> {
        texts(&self.call("POST", &format!("sessions/{session}/read"), None).1)
    }

    pub fn status(&self, id: &str) -> Value {
        self.get(&format!("messages/{id}"))
    }

    pub fn await_state(&self, id: &str, state: &str) {
        until(&format!("{id} is {state}"), || self.status(id)["state"] == state);
    }

    /// Waits until the first session is in `state`.
    pub fn await_session(&self, state: &str) {
        until(&format!("the session is {state}"), || self.get("sessions")["sessions"][0]["state"] == state);
    }

    /// What [`QUICK_DOOR`] has taken, in order.
    pub fn at_door(&self) -> Vec<Message> {
        let offers = json_lines(&self.text("door.jsonl"));
        offers
            .into_iter()
            .map(|offer| serde_json::from_value(offer["messages"][0].clone()).unwrap())
            .collect()
    }

    /// The events of its trace, of which the oracle must have no complaint.
    pub fn judge(&self) -> Vec<Event> {
        judge(&[self.path("trace.jsonl")])
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

impl InProcess {
    pub fn stop(self) {
        drop(self.0);
        self.1.join().unwrap();
    }
}

pub fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap()
}

/// One call on a connection of its own. `None` if it gets no answer.
pub fn call(socket: &Path, method: &str, path: &str, body: Option<Value>) -> Option<(u16, Value)> {
    let segments: Vec<_> = path.split('/').collect();
    runtime()
        .block_on(async { Client::connect(socket).await?.call(method, &segments, body.as_ref()).await })
        .ok()
}

pub fn ran(mut command: Command, input: &[u8]) -> Ran {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn request(session: &str, text: &str, delivery: &str) -> Value {
    json!({ "session_id": session, "text": text, "delivery": delivery })
}

pub fn with(mut request: Value, field: &str, value: impl Into<Value>) -> Value {
    request[field] = value.into();
    request
}

pub fn id_in(receipt: &Value) -> String {
    receipt["message_id"].as_str().unwrap_or_else(|| panic!("rejected: {receipt}")).into()
}

pub fn texts(answer: &Value) -> Vec<String> {
    let messages = answer["messages"].as_array().unwrap_or_else(|| panic!("no messages: {answer}"));
    messages.iter().map(|message| message["text"].as_str().unwrap().into()).collect()
}

/// The lines that are written to their end.
pub fn json_lines(text: &str) -> Vec<Value> {
    let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    whole.map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The user who runs the tests, as the daemon names them.
pub fn user() -> String {
    let uid = uzers::get_effective_uid();
    uzers::get_user_by_uid(uid).map_or(uid.to_string(), |user| user.name().to_string_lossy().into())
}

pub fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(10));
    }
}

/// Judges the traces of one run, as `inbox-conformance check --strict` does, and gives their events.
pub fn judge(traces: &[PathBuf]) -> Vec<Event> {
    let mut events: Vec<Event> = Vec::new();
    for trace in traces {
        let lines = json_lines(&fs::read_to_string(trace).unwrap()).into_iter().skip(1);
        events.extend(lines.map(|line| serde_json::from_value::<Event>(line).unwrap()));
    }
    let mut oracle = Oracle::default();
    events.iter().for_each(|event| oracle.observe(&Arc::new(event.clone())));
    if let Some(finding) = oracle.finish().findings.first() {
        let kept = tempfile::Builder::new().prefix("inboxd-traces").tempdir().unwrap().keep();
        for (index, trace) in traces.iter().enumerate() {
            fs::copy(trace, kept.join(format!("{index}.jsonl"))).unwrap();
        }
        panic!("{} is broken; run `inbox-conformance check {}/*`", finding.rule, kept.display());
    }
    events
}
