//! Names for messages that are the same in every run, whatever ids the node makes up.

use std::collections::HashMap;

use inbox_protocol::{MessageId, Millis};

use crate::phrase;

#[derive(Default)]
pub(super) struct Names {
    known: HashMap<MessageId, Known>,
    /// How many messages have asked for each name.
    uses: HashMap<String, u64>,
    invented: u64,
}

pub(super) struct Known {
    pub name: String,
    /// When it was first heard of.
    pub since: Millis,
}

impl Names {
    /// A name for something that has no label.
    pub fn invent(&mut self) -> String {
        self.invented += 1;
        format!("msg{}", self.invented)
    }

    pub fn knows(&self, id: &MessageId) -> bool {
        self.known.contains_key(id)
    }

    /// Calls `id` by `name` unless it has one already. A second message of one name is `name#2`.
    pub fn suggest(&mut self, id: &MessageId, name: &str, now: Millis) {
        if !self.knows(id) {
            let uses = self.uses.entry(name.to_owned()).and_modify(|uses| *uses += 1).or_insert(1);
            let name = if *uses == 1 { name.to_owned() } else { format!("{name}#{uses}") };
            self.known.insert(id.clone(), Known { name, since: now });
        }
    }

    pub fn suggest_notice(&mut self, id: &MessageId, in_reply_to: &MessageId, bounces: bool, now: Millis) {
        let name = phrase::notice_name(&self.of(in_reply_to, now).name, bounces);
        self.suggest(id, &name, now);
    }

    pub fn of(&mut self, id: &MessageId, now: Millis) -> &Known {
        if !self.knows(id) {
            let name = self.invent();
            self.suggest(id, &name, now);
        }
        &self.known[id]
    }
}
