//! The requests that have no receipt yet, and what earlier ones have left behind.

use std::collections::{BTreeMap, HashMap};

use inbox_protocol::open::{Call, MessageId, OfferOutcome, Reason, Receipt, Text};

use super::{Content, KeyScope, MessageRef, Moment, Request, Stamp};
use crate::verdict::Evidence;

/// A request without a receipt.
pub(crate) struct OpenRequest {
    pub call: Call,
    pub request: Request,
    pub arrived: Moment,
    pub failing_on_arrival: Vec<Reason>,
    pub offer: Option<OwnOffer>,
    pub trail: Vec<Evidence>,
    /// False once it is part of a breach of a MUST.
    pub judged: bool,
}

/// The offer on which a request hangs.
pub(crate) struct OwnOffer {
    pub call: Call,
    pub message_id: MessageId,
    pub began: Stamp,
    pub answer: Option<OfferOutcome>,
}

/// The accepted request that a key stands for.
pub(crate) struct UsedKey {
    pub content: Content,
    pub receipt: Receipt,
    pub since: Moment,
    pub message: MessageRef,
    pub last_repeat: Option<Evidence>,
}

/// How the requests with one key were rejected.
pub(crate) struct Rejections {
    pub reasons: Vec<Reason>,
    /// Those reasons that broke REQ-2, and that a fresh judgement would therefore give again.
    pub out_of_order: Vec<Reason>,
    pub last: Evidence,
}

#[derive(Default)]
pub(crate) struct Requests {
    /// In the order of arrival.
    pub(super) open: Vec<OpenRequest>,
    /// The calls that were open at the last kill.
    pub(super) cut_off: Vec<Call>,
    pub(super) used: BTreeMap<KeyScope, UsedKey>,
    pub(super) rejected: BTreeMap<KeyScope, Rejections>,
    /// Without `receipts`: the rejections of `immediate` requests to busy sessions, by text.
    pub(super) turned_away: HashMap<Text, Evidence>,
    /// Without `receipts`: the repeats of a key with another text, by that text.
    pub(super) other_texts: HashMap<Text, Evidence>,
}

impl Requests {
    /// The undecided request whose message this is.
    pub fn offering(&self, id: &MessageId) -> Option<&OpenRequest> {
        self.open.iter().find(|open| open.offer.as_ref().is_some_and(|offer| offer.message_id == *id))
    }

    pub fn used_key(&self, request: &Request) -> Option<&UsedKey> {
        self.used.get(request.scope.as_ref()?)
    }

    pub fn used_keys(&self) -> impl Iterator<Item = (&KeyScope, &UsedKey)> {
        self.used.iter()
    }

    pub fn rejections(&self, request: &Request) -> Option<&Rejections> {
        self.rejected.get(request.scope.as_ref()?)
    }

    /// The repeat of a key that an unknown message with this text may stem from.
    pub fn repeat_with_text(&self, text: &Text) -> Option<&Evidence> {
        let mut with_text = self.used.values().filter(|key| key.content.text == *text);
        self.other_texts.get(text).or_else(|| with_text.find_map(|key| key.last_repeat.as_ref()))
    }

    pub fn turned_away_with_text(&self, text: &Text) -> Option<&Evidence> {
        self.turned_away.get(text)
    }

    fn earlier_with_key<'a>(&'a self, open: &'a OpenRequest) -> impl Iterator<Item = &'a OpenRequest> {
        let earlier = self.open.iter().take_while(|other| other.arrived.stamp < open.arrived.stamp);
        earlier.filter(|other| open.request.scope.is_some() && other.request.scope == open.request.scope)
    }

    /// The offer of the undecided request whose key this one repeats.
    pub fn undecided_before<'a>(&'a self, open: &'a OpenRequest) -> Option<&'a OwnOffer> {
        self.earlier_with_key(open).find_map(|earlier| earlier.offer.as_ref())
    }

    pub fn is_behind_repeat(&self, open: &OpenRequest) -> bool {
        self.earlier_with_key(open).any(|earlier| earlier.judged && earlier.failing_on_arrival.is_empty())
    }
}
