//! The text of each token, and the way back from what a model call brings.

use inbox_protocol::open::SessionId;

use super::history::{Arrival, Token};
use crate::model::Heard;

const MARKER: &str = "race-m";
const QUOTED_CHARS: usize = 200;

/// Most are short. Some have characters of several bytes, and a few are longer than a pipe's atomic write.
pub(super) fn text_of(Token(number): Token) -> String {
    let words = match number % 64 {
        63 => "a long note, déjà vu, ".repeat(200),
        kind if kind % 4 == 0 => "café 受信 ".to_owned(),
        _ => String::new(),
    };
    format!("{MARKER}{number}: {words}number {number}.")
}

/// No name is the start of another, since a driver may use it as its mark.
pub(super) fn session_name(race: u32, number: u64) -> SessionId {
    format!("s{number}-{race:06x}").into()
}

/// The tokens in what a call is the first to bring.
pub(super) fn arrivals(news: &[Heard]) -> Vec<Arrival> {
    let texts = news.iter().map(|(Heard::Sent(text) | Heard::Other(text))| text);
    texts.flat_map(|text| text.match_indices(MARKER).filter_map(|(at, _)| arrival(&text[at..]))).collect()
}

fn arrival(text: &str) -> Option<Arrival> {
    let message = Token(text[MARKER.len()..].split_once(':')?.0.parse().ok()?);
    let is_whole = text.starts_with(&text_of(message));
    Some(Arrival { message, altered: (!is_whole).then(|| text.chars().take(QUOTED_CHARS).collect()) })
}
