//! What has been sent in a run. It only puts names to texts: nothing is ever sent from here.

use std::collections::{HashMap, HashSet};

use inbox_protocol::{MachineId, MessageId, Receipt, SessionId, Text};

use crate::{model::Heard, wire::SendMessage};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Owed,
    /// It did not come after a turn that was cut short. The end of another may release it (QUEUE-3).
    HeldBack,
    /// It had its time, and did not come.
    Missed,
    /// It was refused, was a repeat of a key, or was withdrawn.
    NotOwed,
    Arrived,
}

pub(super) struct Mail {
    /// Its id in the trace.
    pub id: MessageId,
    /// The runtime's, if it gave one.
    pub own_id: Option<MessageId>,
    pub session: SessionId,
    pub text: Text,
    key: Option<String>,
    steer: bool,
    pub standing: Standing,
}

impl Mail {
    pub fn is_awaited(&self) -> bool {
        matches!(self.standing, Standing::Owed | Standing::HeldBack | Standing::Missed)
    }
}

/// What is known of a model call, besides its texts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Occasion {
    /// It follows a prompt.
    Prompt,
    /// It follows a tool answer.
    Step,
    /// It starts a turn in an idle session, right after the urgent send of this message.
    Urgent(usize),
    /// It starts a turn in an idle session.
    Turn,
    /// Another call is held.
    Intrusion,
}

pub(super) struct Mailbag {
    machine: MachineId,
    pub sent: Vec<Mail>,
    /// The trace's id for each of the runtime's.
    ids: HashMap<MessageId, MessageId>,
}

impl Mailbag {
    pub fn new(machine: MachineId) -> Self {
        Self { machine, sent: Vec::new(), ids: HashMap::new() }
    }

    /// The accepted message that a send's key stands for.
    pub fn first_with_key(&self, send: &SendMessage) -> Option<usize> {
        let is_first = |mail: &Mail| mail.key == send.idempotency_key && mail.session == send.session;
        self.sent.iter().position(|mail| mail.key.is_some() && is_first(mail))
    }

    /// Records a send, and gives its receipt the trace's id. Those are the same in every run, unlike a runtime's,
    /// and equal just where the runtime's are. If it gives none, a key's repeat is taken at its word.
    pub fn record(&mut self, send: &SendMessage, receipt: &mut Receipt) -> usize {
        let fresh = MessageId::from(format!("{}-{}", self.machine, self.sent.len() + 1));
        let (own_id, first) = (receipt.message_id.take(), self.first_with_key(send));
        let first_id = first.map(|first| &self.sent[first].id);
        receipt.message_id = receipt.accepted.then(|| match &own_id {
            Some(own_id) => self.ids.entry(own_id.clone()).or_insert_with(|| fresh.clone()).clone(),
            None => first_id.unwrap_or(&fresh).clone(),
        });
        let id = receipt.message_id.clone().filter(|id| Some(id) != first_id);
        self.sent.push(Mail {
            standing: if id.is_some() { Standing::Owed } else { Standing::NotOwed },
            key: id.as_ref().and(send.idempotency_key.clone()),
            id: id.unwrap_or(fresh),
            own_id,
            session: send.session.clone(),
            text: send.text.clone(),
            steer: send.steer == Some(true),
        });
        self.sent.len() - 1
    }

    /// Lanes may go in any order, so of equal texts in two nothing shows which has come.
    pub fn has_twin_in_other_lane(&self, sent: usize) -> bool {
        let mail = &self.sent[sent];
        let is_twin = |other: &Mail| {
            other.steer != mail.steer && other.session == mail.session && other.text == mail.text
        };
        mail.is_awaited() && self.sent.iter().any(|other| other.is_awaited() && is_twin(other))
    }

    /// How many steer messages the session has yet to get, and how many others.
    pub fn awaited(&self, session: &SessionId) -> (usize, usize) {
        let awaited = self.sent.iter().filter(|mail| mail.session == *session && mail.is_awaited());
        let steer = awaited.clone().filter(|mail| mail.steer).count();
        (steer, awaited.count() - steer)
    }

    /// Whether a text that has reached the session is on its way there again.
    pub fn awaits_text_again(&self, session: &SessionId) -> bool {
        let mut own = self.sent.iter().filter(|mail| mail.session == *session);
        let arrived = own.clone().filter(|mail| mail.standing == Standing::Arrived);
        let arrived = HashSet::<_>::from_iter(arrived.map(|mail| &mail.text));
        own.any(|mail| mail.is_awaited() && arrived.contains(&mail.text))
    }

    pub fn of<'a>(&'a mut self, session: &'a SessionId) -> impl Iterator<Item = &'a mut Mail> {
        self.sent.iter_mut().filter(move |mail| mail.session == *session)
    }

    /// The messages that a call is the first to bring, each with its text as it came.
    ///
    /// The most innocent reading wins, but no message is passed over: one that was repeated, misrouted, refused or
    /// altered is reported as such, for the oracle to judge.
    pub fn identify(
        &mut self,
        session: &SessionId,
        heard: &[Heard],
        texts: &[String],
        occasion: Occasion,
    ) -> Vec<(MessageId, Text)> {
        let mut found = Vec::from_iter(heard.iter().map(|piece| match piece {
            Heard::Sent(text) => self.take(session, occasion, |mail| mail.text.as_str() == text),
            Heard::Other(_) => None,
        }));
        let mut is_unexplained = heard.iter().all(|piece| matches!(piece, Heard::Other(_)))
            && matches!(occasion, Occasion::Turn | Occasion::Urgent(_));
        // Words that are no envelope are part of a message, unless none has to do with them.
        for (place, piece) in heard.iter().enumerate() {
            let Heard::Other(words) = piece else { continue };
            let Some(whole) = texts.iter().rfind(|text| text.contains(words)) else { continue };
            let beside = found.iter_mut().flatten().find(|(_, text)| whole.contains(text.as_str()));
            let awaited = |mail: &Mail| mail.is_awaited() && mail.session == *session;
            let is_alike = |mail: &Mail| awaited(mail) && resemble(&mail.text, words);
            if self.sent.iter().any(is_alike) {
                found[place] =
                    self.take(session, occasion, is_alike).map(|(id, _)| (id, whole.as_str().into()));
            } else if let Some((_, text)) = beside {
                *text = whole.as_str().into();
            } else if is_unexplained {
                found[place] =
                    self.take(session, occasion, awaited).map(|(id, _)| (id, whole.as_str().into()));
            }
            is_unexplained = false;
        }
        found.into_iter().flatten().collect()
    }

    /// Marks the likeliest of the messages that fit as arrived.
    fn take(
        &mut self,
        session: &SessionId,
        occasion: Occasion,
        fits: impl Fn(&Mail) -> bool,
    ) -> Option<(MessageId, Text)> {
        let fitting = self.sent.iter_mut().enumerate().filter(|(_, mail)| fits(mail));
        let (_, mail) = fitting.min_by_key(|(index, mail)| {
            let has_priority =
                occasion == Occasion::Urgent(*index) || (occasion == Occasion::Step && mail.steer);
            (mail.session != *session, !mail.is_awaited(), mail.standing == Standing::Arrived, !has_priority)
        })?;
        mail.standing = Standing::Arrived;
        Some((mail.id.clone(), mail.text.clone()))
    }
}

/// Whether `words` could be `text` after trimming, folding, cutting or escaping.
fn resemble(text: &str, words: &str) -> bool {
    let core =
        |text: &str| Vec::from_iter(text.bytes().filter(u8::is_ascii_alphanumeric).map(|it| it | 0x20));
    let (text, words) = (core(text), core(words));
    let start = text.iter().zip(&words).take_while(|(a, b)| a == b).count();
    let end = text.iter().rev().zip(words.iter().rev()).take_while(|(a, b)| a == b).count();
    !text.is_empty() && (text == words || start.max(end) >= 16)
}
