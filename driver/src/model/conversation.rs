//! Counts what has reached a session, from calls that each repeat the whole conversation.

use std::{
    cmp::Reverse,
    collections::{HashMap, HashSet},
    hash::Hash,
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

    /// What is left of `text` between the envelopes.
    fn open<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let mut cuts = Vec::from_iter(self.0.iter().flat_map(|pattern| pattern.find_iter(text)));
        cuts.retain(|cut| !cut.is_empty());
        cuts.sort_by_key(|cut| cut.start());
        let (mut parts, mut at) = (Vec::new(), 0);
        for cut in cuts {
            parts.push(&text[at..cut.start().max(at)]);
            at = at.max(cut.end());
        }
        parts.push(&text[at..]);
        parts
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
        self.occurrences.news(self.last.iter().flat_map(|(_, pieces)| pieces))
    }

    fn pieces(&self, text: &str) -> Vec<Heard> {
        if self.expected.contains(text) {
            return vec![Heard::Sent(text.to_owned())];
        }
        self.envelopes.open(text).into_iter().flat_map(|part| self.split(part)).collect()
    }

    /// Runtimes join texts in many ways, so this takes the longest expected text at each place, from the left.
    fn split(&self, part: &str) -> Vec<Heard> {
        let mut found = Vec::new();
        for sent in self.expected.iter().filter(|sent| !sent.is_empty()) {
            // White space is everywhere, so it is a text only where it has lines to itself.
            let is_blank = sent.trim().is_empty();
            let is_edge = |byte: Option<&u8>| byte.is_none_or(|byte| *byte == b'\n');
            let stands_alone = |at: usize| {
                is_edge(part.as_bytes()[..at].last()) && is_edge(part.as_bytes().get(at + sent.len()))
            };
            let starts = memmem::find_iter(part.as_bytes(), sent).filter(|&at| !is_blank || stands_alone(at));
            found.extend(starts.map(|start| (start, sent)));
        }
        found.sort_by_key(|(start, sent)| (*start, Reverse(sent.len())));
        let other =
            |words: &str| Some(words.trim()).filter(|it| !it.is_empty()).map(|it| Heard::Other(it.into()));
        let (mut pieces, mut at) = (Vec::new(), 0);
        for (start, sent) in found {
            if start >= at {
                pieces.extend(other(&part[at..start]));
                pieces.push(Heard::Sent(sent.clone()));
                at = start + sent.len();
            }
        }
        pieces.extend(other(&part[at..]));
        pieces
    }
}
