//! What a message must show before the core sees it. The hub vouches for the sending machine alone.

use inbox_protocol::{FileOutcome, Kind, Message, RefusedBy};
use inbox_reference::maker_of;
use tracing::warn;

use super::CarryAnswer;
use crate::Handle;

/// The fields of features. Any other that the protocol does not know is dropped.
const FEATURE_FIELDS: [&str; 5] = ["steer", "expires_in_ms", "bounce_to", "from", "undelivered"];

/// Files a message that the machine `from` has sent to this one.
pub(super) async fn file(daemon: &Handle, from: &str, here: &str, json: &[u8]) -> CarryAnswer {
    let Ok(mut message) = serde_json::from_slice::<Message>(json) else {
        return CarryAnswer::refused(RefusedBy::Hub, "that is not a message");
    };
    // A machine's own mail never crosses the hub.
    if from == here || !speaks_for_itself(from, &message) {
        warn!(from, "a machine sent mail in another's name");
        return CarryAnswer::refused(RefusedBy::Hub, "a machine can send only its own callers' mail");
    }
    message.unknown.retain(|name, _| FEATURE_FIELDS.contains(&name.as_str()));
    match daemon.file(message).await {
        Ok((FileOutcome::Filed, _)) => CarryAnswer::Filed,
        Ok((FileOutcome::Refused, detail)) => CarryAnswer::Refused { by: RefusedBy::Machine, detail },
        Err(_) => CarryAnswer::Unreachable,
    }
}

/// Whether every name in the message is of that machine.
fn speaks_for_itself(machine: &str, message: &Message) -> bool {
    let callers_machine = message.caller.as_ref().and_then(|caller| Some(caller.rsplit_once('@')?.1));
    let sessions = [message.notify.clone(), message.bounce_to(), message.sender()];
    callers_machine.map_or(message.kind == Kind::Notice, |named| named == machine)
        && maker_of(&message.message_id) == Some(machine)
        && sessions.iter().flatten().all(|session| *session.machine == *machine)
}
