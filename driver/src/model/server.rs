//! Listens, and turns requests into calls.

use std::{
    collections::VecDeque,
    fs,
    io::{self, BufReader, Read},
    net::{Ipv4Addr, Shutdown, SocketAddr, TcpListener, TcpStream},
    os::unix::net::{UnixListener, UnixStream},
    path::{Path, PathBuf},
    process,
    sync::{
        Arc, Condvar, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    thread,
    time::{Duration, SystemTime},
};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::{
    Answer, Call, MAX_REQUEST_BYTES,
    format::{Asked, Format, Head, Writer, error_body},
    http::{Connection, Refusal, Request, Response, Socket, Status, Unread, read_request},
};
use crate::link::lock;

const SESSIONS: &str = "/sessions/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
/// How many answers a `previous_response_id` can reach back.
const STORED_ANSWERS: usize = 1024;

/// A model server on loopback. It stops listening when it is dropped.
pub struct Model {
    url: String,
    address: SocketAddr,
    sockets: Mutex<Vec<PathBuf>>,
    shared: Arc<Shared>,
}

struct Shared {
    on_call: Box<dyn Fn(Call) + Send + Sync>,
    has_stopped: AtomicBool,
    /// Whether the runtime's turns are known to come with tools.
    turns_have_tools: AtomicBool,
    /// Keeps ids apart from those that a runtime has stored from another model.
    id_prefix: String,
    calls: AtomicU64,
    clients: Mutex<usize>,
    client_left: Condvar,
    stored: Mutex<VecDeque<(String, Arc<[String]>)>>,
    complaint: Mutex<Option<String>>,
}

impl Model {
    /// Listens on a free port. `on_call` gets each call of a turn, on the thread of its connection.
    pub fn start(on_call: impl Fn(Call) + Send + Sync + 'static) -> io::Result<Self> {
        Self::start_on(0, on_call)
    }

    /// Like [`start`](Self::start), on `port`.
    pub fn start_on(port: u16, on_call: impl Fn(Call) + Send + Sync + 'static) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        let address = listener.local_addr()?;
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis();
        let shared = Arc::new(Shared {
            on_call: Box::new(on_call),
            has_stopped: AtomicBool::new(false),
            turns_have_tools: AtomicBool::new(false),
            id_prefix: format!("{now:x}{:x}x", process::id()),
            calls: AtomicU64::new(0),
            clients: Mutex::default(),
            client_left: Condvar::new(),
            stored: Mutex::default(),
            complaint: Mutex::default(),
        });
        shared.clone().listen(move || Ok(Socket::Tcp(listener.accept()?.0)))?;
        Ok(Self { url: format!("http://{address}"), address, sockets: Mutex::default(), shared })
    }

    /// Also listens on a new Unix socket, to which a runtime without a network can forward the model's port.
    pub fn serve_socket(&self, path: &Path) -> io::Result<()> {
        let listener = UnixListener::bind(path)?;
        lock(&self.sockets).push(path.to_owned());
        self.shared.clone().listen(move || Ok(Socket::Unix(listener.accept()?.0)))
    }

    /// Its URL, without a trailing slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// A URL whose calls [name](Call::session) `session`.
    pub fn url_for(&self, session: &str) -> String {
        format!("{}{SESSIONS}{}", self.url, utf8_percent_encode(session, ESCAPED))
    }

    /// Declares that the runtime's turns come with tools, which the model otherwise learns from the first that
    /// does. A call without tools is then on the side, like one for a title, and the model answers it itself.
    pub fn expect_tools(&self) {
        self.shared.turns_have_tools.store(true, Ordering::Relaxed);
    }

    /// Waits until every client has hung up, or `patience` is over. After a kill, every call that the dead process
    /// wrote has then been handed over.
    pub fn await_hang_ups(&self, patience: Duration) {
        // Clients are accepted in order, so once this one has been let go, all earlier ones are counted.
        let _ = TcpStream::connect(self.address).and_then(|mut last| {
            last.set_read_timeout(Some(patience))?;
            last.shutdown(Shutdown::Write)?;
            last.read(&mut [0])
        });
        let clients = lock(&self.shared.clients);
        drop(self.shared.client_left.wait_timeout_while(clients, patience, |clients| *clients > 0));
    }

    /// The last request that it refused, and why.
    pub fn complaint(&self) -> Option<String> {
        lock(&self.shared.complaint).clone()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        self.shared.has_stopped.store(true, Ordering::Release);
        // Each listener waits for a client before it looks at the flag again.
        let _ = TcpStream::connect(self.address);
        for path in lock(&self.sockets).iter() {
            let _ = UnixStream::connect(path);
            let _ = fs::remove_file(path);
        }
    }
}

impl Shared {
    fn listen(self: Arc<Self>, accept: impl Fn() -> io::Result<Socket> + Send + 'static) -> io::Result<()> {
        let listen = move || {
            loop {
                let connection = accept().and_then(Connection::new);
                if self.has_stopped.load(Ordering::Acquire) {
                    return;
                }
                let client = Client::of(&self);
                let spawn = |connection| thread::Builder::new().spawn(move || client.serve(&connection));
                if let Err(error) = connection.and_then(spawn) {
                    *lock(&self.complaint) = Some(format!("a connection could not be taken: {error}"));
                    // Out of descriptors or threads, most likely, which trying again at once will not mend.
                    thread::sleep(Duration::from_millis(10));
                }
            }
        };
        thread::Builder::new().name("model".into()).spawn(listen).map(drop)
    }

    fn serve(&self, connection: &Arc<Connection>) {
        let mut reader = BufReader::new(&**connection);
        loop {
            match read_request(&mut reader, connection) {
                Ok(_) if self.has_stopped.load(Ordering::Acquire) => return connection.shut(Shutdown::Both),
                Ok((request, response)) => self.take(request, response),
                Err(Unread::HungUp) => return connection.note_hang_up(),
                Err(Unread::Refused(refusal)) => {
                    self.refuse("a request", refusal, Response::last(connection));
                    // Closing with bytes unread would reset the connection before the client saw the answer.
                    let _ = io::copy(&mut reader.take(4 * MAX_REQUEST_BYTES as u64), &mut io::sink());
                    return;
                }
            }
        }
    }

    fn take(&self, request: Request, response: Response) {
        let (format, asked) = match self.read(&request) {
            Ok(read) => read,
            Err(refusal) => {
                return self.refuse(&format!("{} {}", request.method, request.path), refusal, response);
            }
        };
        let id = format!("{}{}", self.id_prefix, self.calls.fetch_add(1, Ordering::Relaxed));
        let texts = Arc::<[String]>::from(asked.texts);
        if asked.may_be_followed {
            let mut stored = lock(&self.stored);
            stored.truncate(STORED_ANSWERS - 1);
            stored.push_front((id.clone(), texts.clone()));
        }
        let session = request.path.strip_prefix(SESSIONS).and_then(|rest| rest.split('/').next());
        let call = Call {
            session: session.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()),
            writer: Writer::new(format, Head { id, model: asked.model, wants_usage: asked.wants_usage }),
            is_streamed: asked.is_streamed,
            request,
            response,
            texts,
        };
        let turns_have_tools = self.turns_have_tools.fetch_or(asked.offers_tools, Ordering::Relaxed);
        if turns_have_tools && !asked.offers_tools && !call.is_plain() {
            call.answer(&Answer::End);
        } else {
            (self.on_call)(call);
        }
    }

    fn read(&self, request: &Request) -> Result<(Format, Asked), Refusal> {
        let format =
            Format::at(&request.path).filter(|_| request.method == "POST").ok_or_else(|| Refusal {
                status: Status::NOT_FOUND,
                cause: "the model serves POST to /chat/completions, /responses, /messages and /turn".into(),
            })?;
        let mut asked = Asked::read(format, &request.body).map_err(Refusal::bad_request)?;
        if let Some(earlier) = &asked.follows {
            let stored = lock(&self.stored);
            let found = stored.iter().find(|(id, _)| earlier.strip_prefix("resp_") == Some(id));
            let (_, texts) =
                found.ok_or_else(|| Refusal::bad_request("`previous_response_id` is not stored"))?;
            asked.texts.splice(0..0, texts.iter().cloned());
        }
        Ok((format, asked))
    }

    fn refuse(&self, what: &str, Refusal { status, cause }: Refusal, response: Response) {
        *lock(&self.complaint) = Some(format!("{what} was refused: {cause}"));
        response.json(status, &error_body(&cause));
    }
}

/// Counts one connection for as long as it is read.
struct Client(Arc<Shared>);

impl Client {
    fn of(shared: &Arc<Shared>) -> Self {
        *lock(&shared.clients) += 1;
        Self(shared.clone())
    }

    fn serve(self, connection: &Arc<Connection>) {
        self.0.serve(connection);
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        *lock(&self.0.clients) -= 1;
        self.0.client_left.notify_all();
    }
}
