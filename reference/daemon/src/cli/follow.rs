//! The commands that stay connected. Once they have reached the daemon, they outlast its restarts.

use std::{
    io::{self, Write},
    process::ExitCode,
    time::Duration,
};

use http_body_util::BodyExt;
use hyper::body::Incoming;
use tokio::time::{sleep, timeout};

use super::{
    exit::{Exit, REFUSED, complain, remark},
    print,
    remote::{Remote, Reply},
};
use crate::{
    ClientError,
    api::path_of,
    bodies::{Event, MessageStatus, Outcome, word},
};

const RECONNECT_PAUSE: Duration = Duration::from_millis(250);
/// A wait that lasts longer says what stands in its message's way.
const QUIET_WAIT: &str = "?timeout_ms=2000";
const STORAGE_ERROR: u16 = 507;

/// Whether the daemon has been reached, and is now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contact {
    NotYet,
    Made,
    Lost,
}

impl Contact {
    /// Pauses before the next try, unless there never was a daemon.
    async fn lose(&mut self, cause: Option<ClientError>) -> Result<(), ClientError> {
        match (*self, cause) {
            (Self::NotYet, Some(cause @ ClientError::Connect { .. })) => return Err(cause),
            (Self::Lost, _) => {}
            _ => remark("The daemon is gone, or cannot use its store. Waiting until it is back."),
        }
        *self = Self::Lost;
        sleep(RECONNECT_PAUSE).await;
        Ok(())
    }
}

pub(super) async fn wait(daemon: &Remote, message_id: &str, mut contact: Contact) -> Exit {
    let path = path_of(&["messages", message_id, "wait"]);
    let waiting = async {
        let (mut query, mut told) = (QUIET_WAIT, None);
        loop {
            let path = format!("{path}{query}");
            match async { Reply::collect(daemon.send("GET", &path, None).await?).await }.await {
                Ok(reply) if reply.status == STORAGE_ERROR => contact.lose(None).await?,
                Ok(reply) if reply.status != 200 => return daemon.refused(&reply),
                Ok(reply) => {
                    let MessageStatus { outcome: Outcome::Pending, detail, .. } = reply.parse()? else {
                        return conclude(daemon, &reply);
                    };
                    if let Some(news) = detail.as_ref().filter(|_| detail != told) {
                        remark(&format!("Still waiting for {message_id}: {news}"));
                    }
                    (contact, query, told) = (Contact::Made, "", detail);
                }
                Err(cause) => contact.lose(Some(cause)).await?,
            }
        }
    };
    let limit = daemon.options.timeout.unwrap_or(Duration::MAX);
    let waited = humantime::format_duration(limit);
    let late =
        format!("no turn has ended on {message_id} within {waited}: `inboxd status` tells where it stands");
    timeout(limit, waiting).await.map_err(|_| late)?
}

fn conclude(daemon: &Remote, reply: &Reply) -> Exit {
    let answer = |status: &MessageStatus| {
        print::lines(status.turn.as_ref().and_then(|turn| turn.answer.as_deref()).unwrap_or_default(), "")
    };
    let MessageStatus { message, state, outcome, turn, detail, .. } = daemon.show(reply, answer)?;
    let (id, state) = (&message.message_id, word(state));
    complain(&match (outcome, turn) {
        (Outcome::Completed, _) => return Ok(ExitCode::SUCCESS),
        (_, Some(turn)) => format!("the turn on {id} did not complete: {}", print::turn(&turn)),
        (Outcome::Unknown, _) => {
            format!("{id} was {state} to {}, and no end of its turn is known", message.to())
        }
        _ => detail.iter().fold(format!("{id} is {state}"), |text, detail| format!("{text}: {detail}")),
    });
    Ok(REFUSED.into())
}

pub(super) async fn events(daemon: &Remote, mut after: Option<u64>) -> Exit {
    let mut contact = Contact::NotYet;
    let following = async {
        loop {
            let query = after.map(|id| format!("?after={id}")).unwrap_or_default();
            match daemon.send("GET", &format!("/v1/events{query}"), None).await {
                Ok(answer) if answer.status() == STORAGE_ERROR => contact.lose(None).await?,
                Ok(answer) if answer.status() != 200 => {
                    return daemon.refused(&Reply::collect(answer).await?);
                }
                Ok(answer) => {
                    contact = Contact::Made;
                    match print_events(answer.into_body(), &mut after, daemon.options.json).await {
                        Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => {
                            return Ok(ExitCode::SUCCESS);
                        }
                        printed => printed?,
                    }
                    contact.lose(None).await?;
                }
                Err(cause) => contact.lose(Some(cause)).await?,
            }
        }
    };
    timeout(daemon.options.timeout.unwrap_or(Duration::MAX), following).await.unwrap_or(Ok(ExitCode::SUCCESS))
}

/// Prints each whole event until the stream ends, and keeps the id of the last.
async fn print_events(mut stream: Incoming, last_id: &mut Option<u64>, json: bool) -> io::Result<()> {
    let mut unread = Vec::new();
    while let Some(Ok(frame)) = stream.frame().await {
        unread.extend(frame.into_data().unwrap_or_default());
        let whole = unread.windows(2).rposition(|pair| pair == b"\n\n").map_or(0, |at| at + 2);
        for line in String::from_utf8_lossy(unread.drain(..whole).as_slice()).lines() {
            if let Some(id) = line.strip_prefix("id: ") {
                *last_id = id.parse().ok();
            } else if let Some(data) = line.strip_prefix("data: ") {
                let text = if json {
                    format!("{data}\n")
                } else {
                    print::event(&serde_json::from_str::<Event>(data)?)
                };
                io::stdout().write_all(text.as_bytes())?;
            }
        }
    }
    Ok(())
}
