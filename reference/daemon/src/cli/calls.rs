//! The commands that call a running daemon: one for each operation of the API.

use std::{
    error::Error,
    io::{self, Read},
    path::PathBuf,
    process::ExitCode,
    time::Duration,
};

use clap::{
    Args, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use inbox_protocol::{Caller, Kind, Receipt, SessionState, TurnEnd};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{Outcome, REFUSED, complain, print, write_out};
use crate::{
    Client, SessionReport,
    api::{InjectRequest, Problem},
    config::MAX_TEXT_BYTES,
};

#[derive(Args)]
pub(super) struct Options {
    /// Print the daemon's answer as JSON
    #[arg(long, global = true, help_heading = "Common options")]
    json: bool,
    /// How long to wait for the daemon's answer
    #[arg(long, global = true, help_heading = "Common options", value_name = "DURATION", default_value = "2m", value_parser = humantime::parse_duration)]
    timeout: Duration,
}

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
    },
    /// Report on a session
    #[command(subcommand)]
    Session(SessionCall),
    /// List your sessions
    Sessions,
    /// Tell a message's state and, if it waits, why and until when
    Status {
        /// The id in its receipt
        message_id: String,
    },
    /// Print a session's unread mail, and mark it as read
    Read(Target),
    /// List a session's mail without marking it, lately read mail included
    Messages(Target),
    /// List your mail whose delivery was given up
    Expired,
}

#[derive(Subcommand)]
pub(super) enum SessionCall {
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

pub(super) async fn run(call: Call, options: Options, socket: PathBuf) -> Outcome {
    let daemon = Daemon { socket, options };
    match call {
        Call::Inject { mut request, user_turn } => {
            request.kind = user_turn.then_some(Kind::UserTurn);
            if request.text == "-" {
                request.text = standard_input()?;
            }
            let (_, answer) = daemon.call("POST", &["inject"], Some(json!(request))).await?;
            let receipt: Receipt = daemon.show(&answer, print::receipt)?;
            Ok(if receipt.accepted { ExitCode::SUCCESS } else { REFUSED.into() })
        }
        Call::Session(SessionCall::Set { target, state, draft, allow, turn_end }) => {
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
        Call::Sessions => daemon.ask("GET", &["sessions"], None, print::sessions).await,
        Call::Status { message_id } => {
            daemon.ask("GET", &["messages", &message_id], None, print::status).await
        }
        Call::Read(target) => {
            daemon.ask("POST", &["sessions", &target.id(), "read"], None, print::mail).await
        }
        Call::Messages(target) => {
            daemon.ask("GET", &["sessions", &target.id(), "messages"], None, print::messages).await
        }
        Call::Expired => daemon.ask("GET", &["expired"], None, print::expired).await,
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

struct Daemon {
    socket: PathBuf,
    options: Options,
}

impl Daemon {
    async fn call(
        &self,
        method: &str,
        path: &[&str],
        body: Option<Value>,
    ) -> Result<(u16, Value), Box<dyn Error>> {
        let call = async { Client::connect(&self.socket).await?.call(method, path, body.as_ref()).await };
        let limit = humantime::format_duration(self.options.timeout);
        let late = |_| format!("the daemon gave no answer within {limit}, and may or may not have done it");
        Ok(timeout(self.options.timeout, call).await.map_err(late)??)
    }

    async fn ask<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &[&str],
        body: Option<Value>,
        for_people: fn(&T) -> String,
    ) -> Outcome {
        let (status, answer) = self.call(method, path, body).await?;
        if status == 200 {
            return self.show(&answer, for_people).map(|_| ExitCode::SUCCESS);
        }
        let problem: Problem = self.show(&answer, |_| String::new())?;
        complain(&problem.detail);
        Ok(REFUSED.into())
    }

    fn show<T: DeserializeOwned>(
        &self,
        answer: &Value,
        for_people: fn(&T) -> String,
    ) -> Result<T, Box<dyn Error>> {
        let typed = T::deserialize(answer).map_err(crate::ClientError::Answer)?;
        write_out(if self.options.json { format!("{answer}\n") } else { for_people(&typed) })?;
        Ok(typed)
    }
}
