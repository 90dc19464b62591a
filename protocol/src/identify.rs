//! Matches an offer to its request. An undecided request has no receipt yet, so no id links the two.

use crate::Message;

/// A request that has neither a receipt nor an offer.
#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a, K> {
    request: K,
    text: Option<&'a str>,
    is_for_session: bool,
    is_repeat: bool,
}

impl<'a, K> Candidate<'a, K> {
    /// `request` is the asker's own name for it. One that has no `text` fits any.
    pub fn new(request: K, text: Option<&'a str>, is_for_session: bool) -> Self {
        Self { request, text, is_for_session, is_repeat: false }
    }

    /// Says whether it repeats the key of an undecided request, and so ought to wait.
    pub fn repeat(self, is_repeat: bool) -> Self {
        Self { is_repeat, ..self }
    }
}

/// The request that an offered message most likely stems from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identified<K> {
    /// The request.
    pub request: K,
    /// Whether the message has its text.
    pub same_text: bool,
    /// Whether the offer is for its session.
    pub same_session: bool,
}

/// The best fit among `candidates`, oldest first: by text, then by session, and a repeat last. A faulty
/// node may have changed the text or the session. With both changed, nothing fits.
pub fn identify<'a, K>(
    offered: &Message,
    candidates: impl IntoIterator<Item = Candidate<'a, K>>,
) -> Option<Identified<K>> {
    let other_text = |candidate: &Candidate<K>| candidate.text.is_some_and(|text| text != &*offered.text);
    let best = candidates.into_iter().min_by_key(|it| (other_text(it), !it.is_for_session, it.is_repeat))?;
    let (same_text, same_session) = (!other_text(&best), best.is_for_session);
    (same_text || same_session).then_some(Identified { request: best.request, same_text, same_session })
}
