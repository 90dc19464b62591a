//! The protocol allows any string as a name and the crate does not, so names cross in hexadecimal.

use anyhow::Result;
use supercode_harness::mailbox::{MailAddress, local_machine_name};

/// The kind of agent that every session is played as.
pub const SESSION_HARNESS: &str = "codex";

/// Marks a message id that another implementation chose.
const FOREIGN: &str = "x-";

const ESCAPE: &str = "\u{e000}";
const ESCAPED_ESCAPE: &str = "\u{e000}1";
const ESCAPED_NUL: &str = "\u{e000}0";

/// A machine's or session's name as the crate sees it.
pub fn encode(name: &str) -> String {
    hex::encode(name)
}

/// The reverse of [`encode`].
pub fn decode(name: &str) -> Result<String> {
    Ok(String::from_utf8(hex::decode(name)?)?)
}

/// The address of a session on `machine`, or on this one.
pub fn address(machine: Option<&str>, session_id: &str) -> Result<MailAddress> {
    Ok(MailAddress::new(
        machine.map_or_else(local_machine_name, encode),
        SESSION_HARNESS,
        encode(session_id),
    )?)
}

/// A message id as the crate sees it. Its own ids stay as they are.
pub fn encode_id(id: &str) -> String {
    match id.strip_prefix("m-") {
        Some(digits) if hex::decode(digits).is_ok() => id.to_owned(),
        _ => format!("{FOREIGN}{}", encode(id)),
    }
}

/// The reverse of [`encode_id`].
pub fn decode_id(id: &str) -> Result<String> {
    id.strip_prefix(FOREIGN).map_or_else(|| Ok(id.to_owned()), decode)
}

/// A text as the crate sees it. It passes texts as arguments, which cannot hold NUL, so MSG-3 is shimmed.
pub fn encode_text(text: &str) -> String {
    text.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', ESCAPED_NUL)
}

/// The reverse of [`encode_text`].
pub fn decode_text(text: &str) -> String {
    text.replace(ESCAPED_NUL, "\0").replace(ESCAPED_ESCAPE, ESCAPE)
}
