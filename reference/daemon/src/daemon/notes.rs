//! What the daemon keeps in the store beside the core's records, in the same commits.

use std::{collections::BTreeMap, slice};

use inbox_protocol::MachineId;
use inbox_reference::{Key, Record, StoreError, Write};
use serde::{
    Serialize,
    de::{DeserializeOwned, IgnoredAny},
};
use serde_json::{Value, json};

/// The name of a note.
pub(super) enum Note<'a> {
    /// The machine whose mail this is.
    Machine,
    /// The number of the last commit.
    Commit,
    /// The end of the trace, as of the last commit.
    Trace,
    Session(&'a str),
    /// The conversation of a session's agent.
    Conversation(&'a str),
    /// A message that was read for an agent.
    Backlog(&'a str),
    /// What is known of a message that was written to an agent.
    Prompted(&'a str),
    /// What has come of a message.
    Fate(&'a str),
    /// A message for another machine that asked for a notice.
    Sent(&'a str),
    /// The ids from before those were listed.
    Unlisted,
    /// The events of one commit, by the id of the first.
    Events(&'a str),
    /// The store is a copy, and has not been used yet.
    Copy,
}

impl Note<'_> {
    fn name(&self) -> String {
        match self {
            Self::Machine => "machine".into(),
            Self::Commit => "commit".into(),
            Self::Trace => "trace".into(),
            Self::Session(id) => format!("session/{id}"),
            Self::Conversation(id) => format!("conversation/{id}"),
            Self::Backlog(id) => format!("backlog/{id}"),
            Self::Prompted(id) => format!("prompted/{id}"),
            Self::Fate(id) => format!("fate/{id}"),
            Self::Sent(id) => format!("sent/{id}"),
            Self::Unlisted => "unlisted".into(),
            Self::Events(id) => format!("change/{id}"),
            Self::Copy => "copy".into(),
        }
    }

    pub fn put(&self, value: &impl Serialize) -> Write {
        Write::Put(Record::Note(self.name(), json!(value)))
    }

    pub fn delete(&self) -> Write {
        Write::Delete(Key::Note(self.name()))
    }

    pub fn is_in(&self, records: &[Record]) -> bool {
        matches!(self.find::<IgnoredAny>(records), Ok(Some(_)))
    }

    /// The last value that `writes` give it.
    pub fn written<T: DeserializeOwned>(&self, writes: &[Write]) -> Option<T> {
        writes.iter().rev().find_map(|write| match write {
            Write::Put(record) => self.find(slice::from_ref(record)).ok()?,
            Write::Delete(_) => None,
        })
    }

    /// Every note whose name begins as this one's, by the rest of its name.
    pub fn all<K, T>(&self, records: &[Record]) -> Result<BTreeMap<K, T>, StoreError>
    where
        K: Ord + for<'a> From<&'a str>,
        T: DeserializeOwned,
    {
        let prefix = self.name();
        let found = notes(records).filter_map(|note| Some((note.0.strip_prefix(&prefix)?, note)));
        found.map(|(id, note)| Ok((id.into(), decode(note)?))).collect()
    }

    pub fn find<T: DeserializeOwned>(&self, records: &[Record]) -> Result<Option<T>, StoreError> {
        let wanted = self.name();
        notes(records).find(|(name, _)| *name == wanted).map(decode).transpose()
    }
}

/// The machine that a store belongs to, unless it is new.
pub(crate) fn stored_machine(records: &[Record]) -> Result<Option<MachineId>, StoreError> {
    Note::Machine.find(records)
}

fn notes(records: &[Record]) -> impl Iterator<Item = (&str, &Value)> {
    records.iter().filter_map(|record| match record {
        Record::Note(name, value) => Some((name.as_str(), value)),
        _ => None,
    })
}

fn decode<T: DeserializeOwned>((name, value): (&str, &Value)) -> Result<T, StoreError> {
    T::deserialize(value).map_err(|cause| StoreError::Damaged(format!("a bad note {name:?}: {cause}")))
}
