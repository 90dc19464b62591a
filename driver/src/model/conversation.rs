//! Counts what has reached a session, from calls that each repeat the whole conversation.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    hash::Hash,
    ops::Range,
    sync::Arc,
};

use memchr::memmem;
use regex_lite::Regex;

/// The most occurrences of each thing that any one call has held.
#[derive(Clone, Debug)]
pub struct Occurrences<T>(HashMap<T, usize>);

impl<T> Default for Occurrences<T> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<T: Clone + Eq + Hash> Occurrences<T> {
    /// The occurrences in `call` that no earlier call had, in order. Of equal ones, the later are new.
    pub fn news<'a>(&mut self, call: impl IntoIterator<Item = &'a T>) -> Vec<T>
    where
        T: 'a,
    {
        let (mut counts, mut news) = (HashMap::<&T, usize>::new(), Vec::new());
        for item in call {
            let count = counts.entry(item).or_default();
            *count += 1;
            if self.0.get(item).is_none_or(|most| *count > *most) {
                self.0.insert(item.clone(), *count);
                news.push(item.clone());
            }
        }
        news
    }
}

/// Patterns for text that a runtime itself adds to the user's words.
#[derive(Clone, Debug, Default)]
pub struct Envelopes(Arc<[Regex]>);

impl Envelopes {
    /// The error quotes the pattern that is no regular expression.
    pub fn new(patterns: &[String]) -> Result<Self, String> {
        let compile = |pattern: &String| {
            Regex::new(pattern).map_err(|error| format!("the envelope `{pattern}` cannot be used: {error}"))
        };
        patterns.iter().map(compile).collect::<Result<_, _>>().map(Self)
    }

    /// Where they are in `text`, by their start.
    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let found = self.0.iter().flat_map(|pattern| pattern.find_iter(text)).map(|it| it.range());
        let mut found = Vec::from_iter(found.filter(|range| !range.is_empty()));
        found.sort_by_key(|range| range.start);
        found
    }
}

/// A piece of a user's text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Heard {
    /// A text that was [expected](Conversation::expect).
    Sent(String),
    /// Words that are no such text and no envelope, without the white space around them.
    Other(String),
}

/// What one session's model calls have held.
#[derive(Clone, Debug, Default)]
pub struct Conversation {
    envelopes: Envelopes,
    expected: HashSet<String>,
    /// The texts of the last call, in pieces. A text that is expected later must not change how they read.
    last: Vec<(String, Vec<Heard>)>,
    occurrences: Occurrences<Heard>,
    /// How many expected texts have come.
    reached: usize,
    has_dropped: bool,
}

impl Conversation {
    /// A conversation that has had no call.
    pub fn new(envelopes: Envelopes) -> Self {
        Self { envelopes, ..Self::default() }
    }

    /// Makes `text` one that is recognised from now on.
    pub fn expect(&mut self, text: impl Into<String>) {
        self.expected.insert(text.into());
    }

    /// What a call with these user `texts` is the first to bring, in order.
    pub fn hear(&mut self, texts: &[String]) -> Vec<Heard> {
        let repeated = self.last.iter().zip(texts).take_while(|((last, _), text)| last == *text).count();
        self.last.truncate(repeated);
        for text in &texts[repeated..] {
            self.last.push((text.clone(), self.pieces(text)));
        }
        let pieces = self.last.iter().flat_map(|(_, pieces)| pieces);
        let news = self.occurrences.news(pieces.clone());
        let is_sent = |piece: &&Heard| matches!(piece, Heard::Sent(_));
        self.reached += news.iter().filter(is_sent).count();
        self.has_dropped |= pieces.filter(is_sent).count() < self.reached;
        news
    }

    /// Whether a call has lacked an expected text that an earlier one held.
    pub fn has_dropped(&self) -> bool {
        self.has_dropped
    }

    fn pieces(&self, text: &str) -> Vec<Heard> {
        if self.expected.contains(text) {
            return vec![Heard::Sent(text.to_owned())];
        }
        let envelopes = self.envelopes.find(text);
        let (mut pieces, mut at) = (Vec::new(), 0);
        for sent in self.find_expected(text, &envelopes) {
            if sent.start >= at {
                pieces.extend(other_words(text, at..sent.start, &envelopes));
                at = sent.end;
                pieces.push(Heard::Sent(text[sent].to_owned()));
            }
        }
        pieces.extend(other_words(text, at..text.len(), &envelopes));
        pieces
    }

    /// Runtimes join texts in many ways, so this finds them anywhere: from the left, and the longest first. An
    /// envelope hides a text that it encloses, and takes nothing from a text that happens to look like it.
    fn find_expected(&self, text: &str, envelopes: &[Range<usize>]) -> Vec<Range<usize>> {
        let is_enclosed = |sent: &Range<usize>| {
            envelopes.iter().any(|it| it.start <= sent.start && sent.end <= it.end && it != sent)
        };
        // White space is everywhere, so it is a text only where it has lines or an envelope to itself.
        let stands_alone = |sent: &Range<usize>| {
            let is_break = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b'\n');
            (is_break(text.as_bytes()[..sent.start].last())
                || envelopes.iter().any(|it| it.end == sent.start))
                && (is_break(text.as_bytes().get(sent.end))
                    || envelopes.iter().any(|it| it.start == sent.end))
        };
        let mut found = Vec::new();
        for sent in self.expected.iter().filter(|sent| !sent.is_empty()) {
            let is_blank = sent.trim().is_empty();
            let places = memmem::find_iter(text.as_bytes(), sent).map(|start| start..start + sent.len());
            found.extend(places.filter(|place| !is_enclosed(place) && (!is_blank || stands_alone(place))));
        }
        found.sort_by_key(|place| (place.start, Reverse(place.end)));
        found
    }
}

/// What `gap` holds between the envelopes.
fn other_words(text: &str, gap: Range<usize>, envelopes: &[Range<usize>]) -> Vec<Heard> {
    let (mut parts, mut at) = (Vec::new(), gap.start);
    for envelope in envelopes.iter().filter(|it| it.start < gap.end && gap.start < it.end) {
        parts.push(&text[at..envelope.start.max(at)]);
        at = envelope.end.clamp(at, gap.end);
    }
    parts.push(&text[at..gap.end]);
    parts
        .into_iter()
        .map(str::trim)
        .filter(|words| !words.is_empty())
        .map(|words| Heard::Other(words.into()))
        .collect()
}
