//! NATS as the hub. A carry is a request to `inbox.v1.TO.FROM`, and its answer goes to
//! `_INBOX.FROM.from.TO.RANDOM`, so that the server's permissions can hold each machine to its own name.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use async_nats::{
    Client, Event, HeaderMap, Request, RequestError, RequestErrorKind, ServerError, connection::State,
};
use futures_util::StreamExt;
use hyper::body::Bytes;
use inbox_protocol::{MachineId, Message, RefusedBy};
use serde_json::json;
use tokio::{
    sync::{Semaphore, broadcast},
    time::{Instant, sleep},
};
use tracing::{error, info, warn};

use super::{
    CarryAnswer, Hub, arrival, inquiry, login,
    parts::{Assembly, Progress, part_bytes, split},
};
use crate::{
    Handle,
    config::{NatsConfig, is_machine_name},
};

const SUBJECT_PREFIX: &str = "inbox.v1";
const DEFAULT_TIMEOUT_MS: u64 = 10_000;
/// With two pings allowed to go unanswered, a dead connection is noticed within a minute.
const PING_INTERVAL: Duration = Duration::from_secs(15);
/// The most that all carries together have under way, so that on a slow link each part is still in time.
const WINDOW_BYTES: usize = 64 << 10;
/// The pause before a subscription that the server denied is tried again. It doubles up to the last.
const FIRST_RESUBSCRIBE: Duration = Duration::from_millis(500);
const LAST_RESUBSCRIBE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Nats {
    client: Client,
    machine: MachineId,
    max_message_bytes: usize,
    window: Arc<Semaphore>,
    /// The server's complaints. They are all that tells of a denied subscription or publication.
    complaints: broadcast::Sender<String>,
}

impl Nats {
    /// Returns at once, and keeps trying to connect for as long as it lives.
    pub async fn connect(
        config: &NatsConfig,
        machine: &MachineId,
        max_message_bytes: usize,
    ) -> Result<Self, String> {
        let server = login::server(config)?;
        let timeout = Duration::from_millis(config.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        let complaints = broadcast::Sender::new(64);
        let heard = complaints.clone();
        let options = login::options(config, &server)
            .await?
            .name(format!("inboxd {machine}"))
            .custom_inbox_prefix(format!("_INBOX.{machine}"))
            .request_timeout(Some(timeout))
            .ping_interval(PING_INTERVAL)
            .retry_on_initial_connect()
            .event_callback(move |event| {
                match &event {
                    Event::Connected => info!("connected to the hub"),
                    event => warn!(%event, "hub"),
                }
                if let Event::ServerError(ServerError::Other(complaint)) = event {
                    _ = heard.send(complaint);
                }
                async {}
            });
        let client = options.connect(server).await.map_err(|cause| format!("cannot use the hub: {cause}"))?;
        let window = Arc::new(Semaphore::new(WINDOW_BYTES));
        Ok(Self { client, machine: machine.clone(), max_message_bytes, window, complaints })
    }

    pub fn is_connected(&self) -> bool {
        self.client.connection_state() == State::Connected
    }

    /// Files what is carried in, and subscribes again whenever the server denies it that.
    pub async fn receive(self, daemon: Handle) {
        let subject = format!("{SUBJECT_PREFIX}.{}.*", self.machine);
        let (mut assembly, mut pause) = (Assembly::new(self.max_message_bytes), FIRST_RESUBSCRIBE);
        loop {
            let (began, denied) = (Instant::now(), self.denial("Subscription", &subject));
            let mut requests = match self.client.subscribe(subject.clone()).await {
                Ok(requests) => requests,
                Err(cause) => return error!(%cause, "cannot listen on the hub"),
            };
            let answering = async {
                while let Some(request) = requests.next().await {
                    self.answer(request, &mut assembly, &daemon);
                }
            };
            tokio::select! {
                () = answering => return,
                _ = denied => {}
            }
            if began.elapsed() > LAST_RESUBSCRIBE {
                pause = FIRST_RESUBSCRIBE;
            }
            sleep(pause).await;
            pause = LAST_RESUBSCRIBE.min(pause * 2);
        }
    }

    /// An answer that is empty asks for the next part.
    fn answer(&self, request: async_nats::Message, assembly: &mut Assembly, daemon: &Handle) {
        let from = request.subject.rsplit('.').next().unwrap_or_default().to_owned();
        // An answer is published in this machine's name, so it goes to the asker and nowhere else.
        let prefix = format!("_INBOX.{from}.");
        let Some(reply) = request.reply.filter(|reply| reply.starts_with(&prefix)) else { return };
        let (client, here, daemon) = (self.client.clone(), self.machine.clone(), daemon.clone());
        if let Some(question) = request.headers.as_ref().and_then(inquiry::Question::of) {
            tokio::spawn(async move {
                let part = question.answer(&daemon, &from, part_bytes(client.max_payload())).await;
                _ = client.publish(reply, part.into()).await;
            });
            return;
        }
        let progress = assembly.add(&from, request.headers.as_ref(), &request.payload);
        tokio::spawn(async move {
            let answer = match progress {
                Progress::Unfinished => None,
                Progress::Whole(json) => Some(arrival::file(&daemon, &from, &here, &json).await),
                Progress::TooLarge => {
                    Some(CarryAnswer::refused(RefusedBy::Machine, "the message is too large"))
                }
                Progress::Dropped => Some(CarryAnswer::Unreachable),
            };
            let payload = answer.map(|answer| json!(answer).to_string()).unwrap_or_default();
            _ = client.publish(reply, payload.into()).await;
        });
    }

    async fn send(&self, message: &Message) -> CarryAnswer {
        let to = &message.machine;
        if !is_machine_name(to) {
            return CarryAnswer::refused(RefusedBy::Hub, "no machine can have that name");
        }
        if let Err(absent) = self.call_out(to).await {
            return absent;
        }
        let (whole, transfer) = (json!(message).to_string(), self.client.new_inbox());
        for (headers, part) in split(whole.into(), &transfer, self.client.max_payload()) {
            let _room = self.window.acquire_many(part.len() as u32).await;
            match self.request(to, headers, part).await {
                Ok(answer) if answer.is_empty() => {}
                Ok(answer) => return serde_json::from_slice(&answer).unwrap_or(CarryAnswer::Unreachable),
                Err(error) => match error.kind() {
                    RequestErrorKind::NoResponders => return CarryAnswer::Offline,
                    RequestErrorKind::MaxPayloadExceeded => {
                        return CarryAnswer::refused(RefusedBy::Hub, error);
                    }
                    _ => break,
                },
            }
        }
        CarryAnswer::Unreachable
    }

    /// Asks whether a machine is there, by a request with nothing in it. The server says "no responders"
    /// only if nobody at all listens, and a watcher does. So silence means offline too, provided that this
    /// machine can then reach itself, on the same connection.
    async fn call_out(&self, to: &str) -> Result<(), CarryAnswer> {
        if !self.is_connected() {
            return Err(CarryAnswer::Unreachable);
        }
        let connections = || self.client.statistics().connects.load(Ordering::Relaxed);
        let (connection, denied) = (connections(), self.denial("Publish", &self.subject(to)));
        let call = |to| self.request(to, HeaderMap::new(), Bytes::new());
        let answer = tokio::select! {
            answer = call(to) => answer,
            complaint = denied => return Err(CarryAnswer::refused(RefusedBy::Hub, complaint)),
        };
        match answer.map_err(|error| error.kind()) {
            Ok(_) => Ok(()),
            Err(RequestErrorKind::NoResponders) => Err(CarryAnswer::Offline),
            Err(RequestErrorKind::TimedOut)
                if call(&self.machine).await.is_ok() && connections() == connection =>
            {
                Err(CarryAnswer::Offline)
            }
            Err(_) => Err(CarryAnswer::Unreachable),
        }
    }

    pub(super) async fn request(
        &self,
        to: &str,
        headers: HeaderMap,
        part: Bytes,
    ) -> Result<Bytes, RequestError> {
        // Nobody can guess it, so nobody else can answer, whatever the server would let them publish.
        let random = self.client.new_inbox();
        let reply =
            format!("_INBOX.{}.from.{to}.{}", self.machine, random.rsplit('.').next().unwrap_or_default());
        let request = Request::new().inbox(reply).headers(headers).payload(part);
        Ok(self.client.send_request(self.subject(to), request).await?.payload)
    }

    fn subject(&self, to: &str) -> String {
        format!("{SUBJECT_PREFIX}.{to}.{}", self.machine)
    }

    /// Waits for the server to deny this machine an operation on a subject, from now on.
    fn denial(&self, operation: &str, subject: &str) -> impl Future<Output = String> + use<> {
        let mut complaints = self.complaints.subscribe();
        let wanted = format!("{operation} to \"{subject}\"").to_lowercase();
        async move {
            loop {
                match complaints.recv().await {
                    Ok(complaint) if complaint.to_lowercase().contains(&wanted) => return complaint,
                    Ok(_) | Err(broadcast::error::RecvError::Lagged(_)) => {}
                    Err(broadcast::error::RecvError::Closed) => std::future::pending().await,
                }
            }
        }
    }
}

impl Hub for Nats {
    async fn carry(&self, message: Message) -> CarryAnswer {
        let answer = self.send(&message).await;
        if let CarryAnswer::Refused { by, detail } = &answer {
            warn!(message_id = ?message.message_id, %by, detail = detail.as_deref(), "a carry was refused");
        }
        answer
    }
}
