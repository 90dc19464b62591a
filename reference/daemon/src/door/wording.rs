//! Mail in the words that an agent reads.

use inbox_protocol::open::{Kind, Message};
use serde_json::json;

use crate::json_line;

/// The line that comes before a text, and says whose it is. It also keeps an agent from running a text that
/// starts with `/` as its owner's command. A user turn has none, since it goes in as typed.
pub(super) fn heading(message: &Message) -> Option<String> {
    let Message { message_id, kind, caller, source, importance, .. } = message;
    let mut about =
        json!({ "message_id": message_id, "caller": caller, "source": source, "importance": importance });
    if let Some(sender) = message.sender() {
        about["from"] = json!(sender);
    }
    (*kind != Kind::UserTurn).then(|| format!("Inbox {kind} {}", json_line(&about)))
}
