//! Tells whether findings in two runs are one fault. Ids and times differ between runs, and texts do not.

use std::hash::{DefaultHasher, Hash, Hasher};

use inbox_oracle::open::Finding;
use inbox_protocol::open::{EventKind, InputKind, MachineId, MessageId, Output};

/// The text of a message that is sent in place of a notice. A node's own notices count as having it.
pub(super) const IN_PLACE_OF_A_NOTICE: &str = "in place of a notice";

/// A message, known by a hash of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TextHash(u64);

impl TextHash {
    fn of(text: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        Self(hasher.finish())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Clue {
    pub(super) machine: MachineId,
    pub(super) follows_a_kill: bool,
    /// The words of what was seen, without names and numbers.
    symptom: Vec<String>,
    /// The message concerned.
    subject: Option<TextHash>,
    /// Every message in the events that led there.
    mail: Vec<TextHash>,
}

impl Clue {
    pub(crate) fn of(finding: &Finding, seen: &str) -> Self {
        let events = || finding.history.iter().chain([&finding.at]).map(|evidence| &evidence.event.kind);
        let mail = Vec::from_iter(events().flat_map(mail_in));
        let words = seen.split_whitespace().map(|word| word.trim_end_matches([',', ':', '.']));
        Self {
            machine: finding.machine.clone(),
            follows_a_kill: events().any(|event| matches!(event, EventKind::Kill { .. })),
            symptom: words.filter(|word| word.chars().all(char::is_alphabetic)).map(String::from).collect(),
            subject: mail.iter().find(|(id, _)| finding.message_id.as_ref() == Some(id)).map(|it| it.1),
            mail: mail.iter().map(|&(_, text)| text).collect(),
        }
    }

    /// The same message fails in the same way.
    pub(super) fn is_same_fault(&self, other: &Self) -> bool {
        self.subject.is_some() && self.subject == other.subject && self.symptom == other.symptom
    }

    /// The message of `other` had a part in this.
    pub(super) fn involves(&self, other: &Self) -> bool {
        other.subject.is_some_and(|subject| self.mail.contains(&subject))
    }

    pub(super) fn is_about_a_notice_made_here(&self) -> bool {
        self.subject == Some(TextHash::of(IN_PLACE_OF_A_NOTICE))
    }
}

/// The messages that an event files or attempts, filed ones first.
fn mail_in(event: &EventKind) -> Vec<(&MessageId, TextHash)> {
    let EventKind::Exchange { input, reply, .. } = event else { return Vec::new() };
    let (mut filed, mut attempted) = (Vec::new(), Vec::new());
    if let InputKind::File { message, .. } = &input.kind {
        filed.push((&message.message_id, TextHash::of(&message.text)));
    }
    for output in &reply.outputs {
        match (output, &input.kind) {
            (Output::Receipt { call, receipt }, InputKind::Inject { call: asked, request, .. })
                if call == asked =>
            {
                filed.extend(receipt.message_id.as_ref().zip(request["text"].as_str().map(TextHash::of)));
            }
            (Output::Noticed { message_id, .. }, _) => {
                filed.push((message_id, TextHash::of(IN_PLACE_OF_A_NOTICE)));
            }
            (Output::Offer { messages, .. }, _) => attempted.extend(messages),
            (Output::Carry { message, .. }, _) => attempted.push(message),
            _ => {}
        }
    }
    filed.extend(attempted.into_iter().map(|message| (&message.message_id, TextHash::of(&message.text))));
    filed
}
