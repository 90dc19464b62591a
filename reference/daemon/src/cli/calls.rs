//! The commands that call a running daemon: one for each operation of the API.

use std::{
    error::Error,
    io::{self, Read},
    path::{self, PathBuf},
    process::ExitCode,
};

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use inbox_protocol::{Caller, CancelOutcome, Kind, Receipt, SessionState, TurnEnd};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{
    exit::{Exit, done_if, remark, write_out},
    follow::{self, Contact},
    print,
    remote::{Remote, Reply},
    rescue,
};
use crate::{
    SessionReport,
    api::path_of,
    bodies::{Health, InjectRequest, NewSession, Problem},
    config::MAX_TEXT_BYTES,
};

#[derive(Subcommand)]
pub(super) enum Call {
    /// Send a message to a session, and print its receipt
    #[command(
        after_help = "Exit status: 0 accepted; 1 rejected; 2 no receipt, so retry with the same --key."
    )]
    Inject {
        #[command(flatten)]
        request: InjectRequest,
        /// Send it as if you had typed it, once the session's composer is empty
        #[arg(long)]
        user_turn: bool,
        /// Go on as `wait` does. The receipt then goes to standard error, unless it is a rejection
        #[arg(long)]
        wait: bool,
    },
    /// Wait until the turn that took a message has ended, and print the agent's answer
    #[command(
        after_help = "Exit status: 0 the turn completed; 1 it failed, or the mail died; 2 --timeout passed."
    )]
    Wait(Sent),
    /// Withdraw a message
    #[command(after_help = "Exit status: 0 it never arrived and never will; 1 it did, or may have.")]
    Cancel(Sent),
    /// Withdraw an expired or unconfirmed message, and queue a copy under a new id
    Retry(Sent),
    /// Follow your messages and sessions, a line for each event
    Events {
        /// Start after the event with this id, or with 0 at the oldest that is kept [default: now]
        #[arg(long, value_name = "ID")]
        after: Option<u64>,
    },
    /// Add or remove a session, or report on one
    #[command(subcommand)]
    Session(SessionCall),
    /// List your sessions: what each is doing, since when, and what waits and why
    Sessions,
    /// Tell a message's state and, if it waits, why and until when
    Status(Sent),
    /// Print a session's unread mail, and mark it as read
    Read(Target),
    /// List a session's mail without marking it, lately read mail included
    Messages(Target),
    /// List your mail whose delivery was given up
    Expired,
    /// Tell whether the daemon can take mail
    Health,
    /// Print counts, in Prometheus's text format
    Metrics,
    /// Copy the running daemon's mail into a new data folder
    Backup {
        /// A folder that is new or empty
        folder: PathBuf,
    },
}

#[derive(Args)]
pub(super) struct Sent {
    /// The id in its receipt
    message_id: String,
}

#[derive(Subcommand)]
pub(super) enum SessionCall {
    /// Add a session of your own, and start its agent
    Add {
        #[command(flatten)]
        target: Target,
        /// The template of its door: an [agents.NAME] in the config file
        #[arg(long, value_name = "NAME")]
        agent: String,
        /// The folder that the agent works in [default: the template's]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
    },
    /// Stop a session's agent, withdraw its unread mail, and remove it
    Remove(Target),
    /// Report a session's state, as its hooks do. A new session is registered as yours
    Set {
        #[command(flatten)]
        target: Target,
        /// What it is doing
        #[arg(long, value_parser = word::<SessionState>(SessionState::ALL.iter().map(|it| it.as_str())))]
        state: SessionState,
        /// Whether a person has unsent text in its composer [default: as it was]
        #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
        draft: Option<bool>,
        /// Who else can send to it: USER@MACHINE or USER, with commas between; '' for nobody [default: as it was]
        #[arg(long, value_name = "CALLERS", value_delimiter = ',')]
        allow: Option<Vec<String>>,
        /// With idle: how the turn ended
        #[arg(long, value_name = "HOW", value_parser = word::<TurnEnd>(TurnEnd::ALL.iter().map(|it| it.as_str())))]
        turn_end: Option<TurnEnd>,
    },
}

/// A session, named with or without the flag that `inject` has for it.
#[derive(Args)]
#[group(required = true, multiple = false)]
pub(super) struct Target {
    /// The session
    id: Option<String>,
    /// The same, as a flag
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Target {
    fn id(self) -> String {
        self.id.or(self.session).unwrap_or_default()
    }
}

/// Reads one of the words that an enum has on the wire.
fn word<T>(words: impl Iterator<Item = &'static str>) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

pub(super) async fn run(call: Call, daemon: Remote) -> Exit {
    match call {
        Call::Inject { mut request, user_turn, wait } => {
            request.kind = user_turn.then_some(Kind::UserTurn);
            if request.text == "-" {
                request.text = standard_input()?;
            }
            let reply = daemon.call("POST", "/v1/inject", Some(json!(request))).await?;
            receive(&daemon, &reply, wait).await
        }
        Call::Wait(Sent { message_id }) => follow::wait(&daemon, &message_id, Contact::NotYet).await,
        Call::Cancel(Sent { message_id }) => {
            let reply = daemon.call("POST", &path_of(&["messages", &message_id, "cancel"]), None).await?;
            if reply.status != 200 {
                return daemon.refused(&reply);
            }
            Ok(done_if(daemon.show(&reply, print::cancellation)?.outcome == CancelOutcome::Cancelled))
        }
        Call::Retry(Sent { message_id }) => {
            let reply = daemon.call("POST", &path_of(&["messages", &message_id, "retry"]), None).await?;
            if reply.parse::<Problem>().is_ok() {
                daemon.refused(&reply)
            } else {
                receive(&daemon, &reply, false).await
            }
        }
        Call::Events { after } => follow::events(&daemon, after).await,
        Call::Session(call) => session(call, &daemon).await,
        Call::Sessions => daemon.ask("GET", &["sessions"], None, print::sessions).await,
        Call::Status(Sent { message_id }) => {
            daemon.ask("GET", &["messages", &message_id], None, print::status).await
        }
        Call::Read(target) => {
            daemon.ask("POST", &["sessions", &target.id(), "read"], None, print::mail).await
        }
        Call::Messages(target) => {
            daemon.ask("GET", &["sessions", &target.id(), "messages"], None, print::messages).await
        }
        Call::Expired => daemon.ask("GET", &["expired"], None, print::expired).await,
        Call::Health => {
            let health: Health =
                daemon.show(&daemon.call("GET", "/v1/health", None).await?, print::health)?;
            Ok(done_if(health.ok))
        }
        Call::Metrics => {
            write_out(daemon.call("GET", "/v1/metrics", None).await?.body)?;
            Ok(ExitCode::SUCCESS)
        }
        Call::Backup { folder } => rescue::backup(&daemon, &folder).await,
    }
}

/// Prints a receipt, or with `wait` what comes of its message.
async fn receive(daemon: &Remote, reply: &Reply, wait: bool) -> Exit {
    let receipt: Receipt = reply.parse()?;
    if let Some(id) = receipt.message_id.as_ref().filter(|_| wait) {
        remark(&print::receipt(&receipt));
        return follow::wait(daemon, id, Contact::Made).await;
    }
    daemon.show(reply, print::receipt)?;
    Ok(done_if(receipt.accepted))
}

async fn session(call: SessionCall, daemon: &Remote) -> Exit {
    match call {
        SessionCall::Add { target, agent, cwd } => {
            let session =
                NewSession { session_id: target.id(), agent, cwd: cwd.map(path::absolute).transpose()? };
            daemon.ask("POST", &["sessions"], Some(serde_json::to_value(session)?), print::added).await
        }
        SessionCall::Remove(target) => {
            daemon.ask("DELETE", &["sessions", &target.id()], None, print::removal).await
        }
        SessionCall::Set { target, state, draft, allow, turn_end } => {
            let callers = |names: Vec<String>| {
                names
                    .iter()
                    .map(|name| name.trim())
                    .filter(|name| !name.is_empty())
                    .map(Caller::from)
                    .collect()
            };
            let report = SessionReport { state, draft, allow: allow.map(callers), turn_end };
            daemon.ask("PUT", &["sessions", &target.id()], Some(json!(report)), print::session).await
        }
    }
}

/// The text as it is, with any last line break. It is cut where no daemon would take it, so that an
/// endless input gets its `too_large` at once.
fn standard_input() -> Result<String, Box<dyn Error>> {
    let mut bytes = Vec::new();
    io::stdin().take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Ok(String::from_utf8_lossy(&bytes).into_owned());
    }
    String::from_utf8(bytes)
        .map_err(|cause| format!("standard input is not UTF-8, so nothing was sent: {cause}").into())
}
