//! The mail that went to other machines and asked for a notice.
//!
//! The contract exempts notices from every check, so the daemon takes one only if it answers such mail.

use std::collections::{BTreeMap, BTreeSet};

use inbox_protocol::open::{Address, Importance, Message, MessageId, Params, Timestamp};
use inbox_reference::{Record, Write, maker_of, notice_text};
use serde::{Deserialize, Serialize};

use super::notes::Note;

/// The `caller` and `source` of the reference's notices.
const NOTICE_SENDER: &str = "idle_notice";

#[derive(Default)]
pub(super) struct SentMail {
    by_id: BTreeMap<MessageId, Sent>,
    /// Those with no notice left to come, by when they are forgotten.
    answered: BTreeSet<(Timestamp, MessageId)>,
    unlisted: Option<Unlisted>,
}

/// Mail can wait for any time, and a machine can be off for any time. So this stays until its notices are in,
/// and then for as long as the core would know a repeat of them.
#[derive(Serialize, Deserialize)]
struct Sent {
    to: Address,
    idle: Option<Owed>,
    bounce: Option<Owed>,
    until: Option<Timestamp>,
}

#[derive(Serialize, Deserialize)]
struct Owed {
    to: Address,
    has_come: bool,
}

/// The first release kept no such list. Its ids, a prefix and a serial, are taken on trust for a time.
#[derive(Serialize, Deserialize)]
struct Unlisted {
    prefix: String,
    last: u64,
    until: Timestamp,
}

impl SentMail {
    /// The list that is stored. Where there is none yet, `writes` begin it.
    pub fn new(
        records: &[Record],
        machine: &str,
        params: &Params,
        now: Timestamp,
        writes: &mut Vec<Write>,
    ) -> Self {
        let by_id: BTreeMap<MessageId, Sent> = Note::Sent("").all(records).unwrap_or_default();
        let answered = by_id.iter().filter_map(|(id, sent)| Some((sent.until?, id.clone()))).collect();
        let unlisted = Note::Unlisted.find(records).ok().flatten().unwrap_or_else(|| {
            let counter =
                records.iter().find_map(|it| if let Record::Counter(it) = it { Some(it) } else { None });
            let unlisted = Unlisted {
                prefix: counter.map(|it| format!("{machine}-{:x}-", it.born.0)).unwrap_or_default(),
                last: counter.map_or(0, |it| it.last.0),
                until: now + params.idle_subscription_lifetime_ms + params.filed_id_retention_ms,
            };
            writes.push(Note::Unlisted.put(&unlisted));
            unlisted
        });
        Self { by_id, answered, unlisted: Some(unlisted) }
    }

    /// Lists a message that is about to be carried.
    pub fn add(&mut self, message: &Message) -> Option<Write> {
        let owed = |to: Option<Address>| to.map(|to| Owed { to, has_come: false });
        let (id, idle, bounce) =
            (&message.message_id, owed(message.notify.clone()), owed(message.bounce_to()));
        if (idle.is_none() && bounce.is_none()) || self.by_id.contains_key(id) {
            return None;
        }
        let sent =
            self.by_id.entry(id.clone()).or_insert(Sent { to: message.to(), idle, bounce, until: None });
        Some(Note::Sent(id).put(sent))
    }

    /// The notice in this machine's own words, if it answers mail that went to the machine that made it.
    pub fn admit(
        &mut self,
        mut notice: Message,
        params: &Params,
        now: Timestamp,
        writes: &mut Vec<Write>,
    ) -> Option<Message> {
        while self.answered.first().is_some_and(|(until, _)| *until < now)
            && let Some((_, id)) = self.answered.pop_first()
        {
            self.by_id.remove(&id);
            writes.push(Note::Sent(&id).delete());
        }
        let (id, maker) = (notice.in_reply_to.clone()?, maker_of(&notice.message_id)?);
        let (said, undelivered) = (notice.notice?, notice.undelivered());
        let receiver = match self.by_id.get_mut(&id) {
            Some(sent) => {
                let owed = if undelivered.is_some() { &mut sent.bounce } else { &mut sent.idle };
                owed.as_mut().filter(|owed| owed.to == notice.to() && *sent.to.machine == *maker)?.has_come =
                    true;
                if sent.until.is_none() && sent.idle.iter().chain(&sent.bounce).all(|owed| owed.has_come) {
                    self.answered
                        .insert((*sent.until.insert(now + params.filed_id_retention_ms), id.clone()));
                }
                writes.push(Note::Sent(&id).put(sent));
                sent.to.clone()
            }
            None => {
                let unlisted = self.unlisted.as_ref().filter(|unlisted| now <= unlisted.until)?;
                let serial = id.strip_prefix(&unlisted.prefix)?.parse().ok()?;
                (1..=unlisted.last)
                    .contains(&serial)
                    .then(|| Address { machine: maker.into(), session_id: "?".into() })?
            }
        };
        notice.text = notice_text(&receiver, &id, said, undelivered).into();
        (notice.caller, notice.source) = (Some(NOTICE_SENDER.into()), Some(NOTICE_SENDER.into()));
        notice.importance = Some(Importance::Normal);
        notice.notify = None;
        notice.unknown.clear();
        notice.set_undelivered(undelivered);
        Some(notice)
    }
}
