//! Reading a request's body, within limits of size and time.

use http_body_util::{BodyExt, LengthLimitError, Limited};
use hyper::body::{Body, Incoming};
use serde::de::DeserializeOwned;
use tokio::time::timeout;

use super::CLIENT_TIMEOUT;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum BadBody {
    TooLarge(String),
    Invalid(String),
}

pub(super) async fn read_json<T: DeserializeOwned>(mut body: Incoming, limit: usize) -> Result<T, BadBody> {
    if body.size_hint().lower() <= limit as u64 {
        match timeout(CLIENT_TIMEOUT, Limited::new(&mut body, limit).collect()).await {
            Ok(Ok(whole)) => return parse(&whole.to_bytes()),
            Ok(Err(cause)) if cause.is::<LengthLimitError>() => {}
            Ok(Err(cause)) => return Err(BadBody::Invalid(format!("the body broke off: {cause}"))),
            Err(_) => {
                return Err(BadBody::Invalid(format!("the body took over {CLIENT_TIMEOUT:?} to arrive")));
            }
        }
    }
    // Many clients read no answer until they have written all, so the rest is taken and thrown away.
    tokio::spawn(timeout(CLIENT_TIMEOUT, async move { while let Some(Ok(_)) = body.frame().await {} }));
    Err(BadBody::TooLarge(format!("the body is over {limit} bytes")))
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, BadBody> {
    serde_json::from_slice(json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json)).map_err(|cause| {
        BadBody::Invalid(if cause.is_data() {
            cause.to_string()
        } else {
            format!("the body is not JSON in UTF-8: {cause}")
        })
    })
}
