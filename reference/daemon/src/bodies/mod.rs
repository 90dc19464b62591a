//! The JSON bodies of the API. Their comments are the descriptions in the OpenAPI document.

mod event;
mod mail;
mod request;
mod service;
mod session;

use serde::Serialize;
use serde_json::json;

pub(crate) use self::{event::*, mail::*, request::*, service::*, session::*};
pub use self::{
    mail::{Turn, TurnOutcome},
    session::SessionReport,
};

/// The word that a plain enum has on the wire.
pub(crate) fn word(value: impl Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}
