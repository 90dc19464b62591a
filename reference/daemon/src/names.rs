//! The names of callers and sessions.

use inbox_protocol::{Caller, MachineId};

const MAX_SESSION_ID_BYTES: usize = 255;

/// The caller who is the user `uid` on `machine`. A user without a name goes by number.
pub(crate) fn caller_of(uid: u32, machine: &MachineId) -> Caller {
    let name = uzers::get_user_by_uid(uid).and_then(|user| user.name().to_str().map(String::from));
    format!("{}@{machine}", name.unwrap_or_else(|| uid.to_string())).into()
}

/// The caller whom a person means by `name`: without a machine, a user of this one.
pub(crate) fn named_caller(name: &Caller, here: &MachineId) -> Caller {
    if name.contains('@') { name.clone() } else { format!("{name}@{here}").into() }
}

pub(crate) fn check_session_id(id: &str) -> Result<(), String> {
    if (1..=MAX_SESSION_ID_BYTES).contains(&id.len()) {
        Ok(())
    } else {
        Err(format!("a session id has 1 to {MAX_SESSION_ID_BYTES} bytes"))
    }
}
