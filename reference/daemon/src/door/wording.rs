//! Mail in the words that an agent reads.

use inbox_protocol::open::{Address, Kind, Message};
use serde_json::json;

use crate::json_line;

/// Whether a door sees what an agent answers, and so can keep it for the sender.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Answers {
    Kept,
    Unseen,
}

/// The words before a text, which say whose it is and how to answer it. They also keep an agent from running a
/// text that starts with `/` as its owner's command. A user turn has none, since it goes in as typed.
pub(super) fn heading(message: &Message, answers: Answers, max_hops: u32) -> Option<String> {
    let Message { message_id, kind, caller, source, importance, .. } = message;
    let mut about =
        json!({ "message_id": message_id, "caller": caller, "source": source, "importance": importance });
    let sender = message.sender().filter(|_| *kind == Kind::Message);
    let in_turn = (*kind == Kind::Message && answers == Answers::Kept)
        .then(|| "The sender can read what you answer in this turn.".to_owned());
    let ways: Vec<_> =
        in_turn.into_iter().chain(sender.as_ref().map(|it| by_mail(message, it, max_hops))).collect();
    if let Some(sender) = sender {
        about["from"] = json!(sender);
    }
    if !ways.is_empty() {
        about["reply"] = ways.join(" ").into();
    }
    (*kind != Kind::UserTurn).then(|| format!("Inbox {kind} {}", json_line(&about).trim_end()))
}

fn by_mail(message: &Message, sender: &Address, max_hops: u32) -> String {
    let machine = (sender.machine != message.machine).then(|| format!("--machine={}", sender.machine));
    let flags = [format!("--session={}", sender.session_id), format!("--from={}", message.session_id)];
    let quoted = |flag: String| match flag.split_once('=') {
        Some((name, value)) => format!("{name}={}", shlex::try_quote(value).unwrap_or_default()),
        None => flag,
    };
    let flags: Vec<_> = machine.into_iter().chain(flags).map(quoted).collect();
    format!(
        "To mail the sender, use the inbox tool send, or run: inboxd inject {} --delivery=after_turn --max-hops={max_hops} TEXT",
        flags.join(" ")
    )
}
