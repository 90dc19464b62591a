//! NATS as the hub. A carry is a request to `inbox.v1.TO.FROM`, so that the server's permissions can hold
//! each machine to its own name.

use std::time::Duration;

use async_nats::{Client, ConnectOptions, Event, RequestErrorKind, ServerAddr, connection::State};
use futures_util::StreamExt;
use inbox_protocol::{FileOutcome, Kind, MachineId, Message, RefusedBy};
use inbox_reference::maker_of;
use serde_json::json;
use tracing::{error, info, warn};

use super::{
    CarryAnswer, Hub,
    parts::{Assembly, Progress, split},
};
use crate::{
    Handle,
    config::{NatsConfig, is_machine_name},
};

const SUBJECT_PREFIX: &str = "inbox.v1";
const DEFAULT_TIMEOUT_MS: u64 = 10_000;
/// With two pings allowed to go unanswered, a dead connection is noticed within a minute.
const PING_INTERVAL: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub(crate) struct Nats {
    client: Client,
    machine: MachineId,
    max_message_bytes: usize,
}

impl Nats {
    /// Returns at once, and keeps trying to connect for as long as it lives.
    pub async fn connect(
        config: &NatsConfig,
        machine: &MachineId,
        max_message_bytes: usize,
    ) -> Result<Self, String> {
        let server: ServerAddr =
            config.url.parse().map_err(|cause| format!("cannot use the NATS url: {cause}"))?;
        let timeout = Duration::from_millis(config.timeout_ms.unwrap_or(DEFAULT_TIMEOUT_MS));
        let options = secured(config, &server)
            .await?
            .name(format!("inboxd {machine}"))
            .custom_inbox_prefix(reply_prefix(machine))
            .request_timeout(Some(timeout))
            .ping_interval(PING_INTERVAL)
            .retry_on_initial_connect()
            .event_callback(async |event| match event {
                Event::Connected => info!("connected to the hub"),
                event => warn!(%event, "hub"),
            });
        let client = options.connect(server).await.map_err(|cause| format!("cannot use the hub: {cause}"))?;
        Ok(Self { client, machine: machine.clone(), max_message_bytes })
    }

    /// Files what is carried in. An answer that is empty asks for the next part.
    pub async fn receive(self, daemon: Handle) {
        let mut requests = match self.client.subscribe(format!("{SUBJECT_PREFIX}.{}.*", self.machine)).await {
            Ok(requests) => requests,
            Err(cause) => return error!(%cause, "cannot listen on the hub"),
        };
        let mut assembly = Assembly::new(self.max_message_bytes);
        while let Some(request) = requests.next().await {
            let from = request.subject.rsplit('.').next().unwrap_or_default().to_owned();
            // An answer is published in this machine's name, so it goes to the asker and nowhere else.
            let prefix = format!("{}.", reply_prefix(&from));
            let Some(reply) = request.reply.filter(|reply| reply.starts_with(&prefix)) else { continue };
            let progress = assembly.add(&from, request.headers.as_ref(), &request.payload);
            let (client, daemon) = (self.client.clone(), daemon.clone());
            tokio::spawn(async move {
                let answer = match progress {
                    Progress::Unfinished => None,
                    Progress::Whole(json) => Some(file(&daemon, &from, &json).await),
                    Progress::TooLarge => Some(refused(RefusedBy::Machine, "the message is too large")),
                    Progress::Dropped => Some(CarryAnswer::Unreachable),
                };
                let payload = answer.map(|answer| json!(answer).to_string()).unwrap_or_default();
                _ = client.publish(reply, payload.into()).await;
            });
        }
    }

    async fn send(&self, message: &Message) -> CarryAnswer {
        if !is_machine_name(&message.machine) {
            return refused(RefusedBy::Hub, "no machine can have that name");
        }
        if self.client.connection_state() != State::Connected {
            return CarryAnswer::Unreachable;
        }
        let subject = format!("{SUBJECT_PREFIX}.{}.{}", message.machine, self.machine);
        let (whole, transfer) = (json!(message).to_string(), self.client.new_inbox());
        for (headers, part) in split(whole.into(), &transfer, self.client.max_payload()) {
            match self.client.request_with_headers(subject.clone(), headers, part).await {
                Ok(answer) if answer.payload.is_empty() => {}
                Ok(answer) => {
                    return serde_json::from_slice(&answer.payload).unwrap_or(CarryAnswer::Unreachable);
                }
                Err(error) => match error.kind() {
                    RequestErrorKind::NoResponders => return CarryAnswer::Offline,
                    RequestErrorKind::MaxPayloadExceeded => return refused(RefusedBy::Hub, error),
                    _ => break,
                },
            }
        }
        CarryAnswer::Unreachable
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

/// The options for credentials and TLS.
async fn secured(config: &NatsConfig, server: &ServerAddr) -> Result<ConnectOptions, String> {
    let mut options = ConnectOptions::new();
    let login = config.user.as_deref().zip(config.password.as_deref());
    if let Some((user, password)) = login.or(server.username().zip(server.password())) {
        options = options.user_and_password(user.into(), password.into());
    }
    if let Some(token) = &config.token {
        options = options.token(token.clone());
    }
    if let Some(seed) = &config.nkey_seed {
        options = options.nkey(seed.clone());
    }
    if let Some(path) = &config.credentials_file {
        let read = options.credentials_file(path).await;
        options = read.map_err(|cause| format!("cannot use the credentials {}: {cause}", path.display()))?;
    }
    if let Some(path) = &config.ca_file {
        options = options.add_root_certificates(path.clone()).require_tls(true);
    }
    if let Some((certificate, key)) = config.cert_file.clone().zip(config.key_file.clone()) {
        options = options.add_client_certificate(certificate, key).require_tls(true);
    }
    Ok(options)
}

fn reply_prefix(machine: &str) -> String {
    format!("_INBOX.{machine}")
}

async fn file(daemon: &Handle, from: &str, json: &[u8]) -> CarryAnswer {
    let Ok(mut message) = serde_json::from_slice::<Message>(json) else {
        return refused(RefusedBy::Hub, "that is not a message");
    };
    if !speaks_for_itself(from, &message) {
        warn!(from, "a machine sent mail in another's name");
        return refused(RefusedBy::Hub, "a machine can send only its own callers' mail");
    }
    message.unknown.clear();
    match daemon.file(message).await {
        Ok((FileOutcome::Filed, _)) => CarryAnswer::Filed,
        Ok((FileOutcome::Refused, detail)) => CarryAnswer::Refused { by: RefusedBy::Machine, detail },
        Err(_) => CarryAnswer::Unreachable,
    }
}

/// The server vouches for the subject alone, so every name in the message must be of the subject's machine.
fn speaks_for_itself(machine: &str, message: &Message) -> bool {
    let callers_machine = message.caller.as_ref().and_then(|caller| Some(caller.rsplit_once('@')?.1));
    callers_machine.map_or(message.kind == Kind::Notice, |named| named == machine)
        && maker_of(&message.message_id) == Some(machine)
        && message.notify.as_ref().is_none_or(|subscriber| *subscriber.machine == *machine)
}

fn refused(by: RefusedBy, detail: impl ToString) -> CarryAnswer {
    CarryAnswer::Refused { by, detail: Some(detail.to_string()) }
}
