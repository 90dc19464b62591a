//! How the node words things: ids, call numbers, optional fields and the order of outputs.

use inbox_protocol::{Address, Call, Kind, Message, MessageId, Output, Profile, Reason, Receipt, Text};
use serde_json::{Map, json};

use super::{Engine, disk::Attempt};
use crate::{choices::Naming, flaw::Flaw};

impl Engine {
    /// A message with a new id, and none of the optional fields.
    pub fn new_message(&mut self, to: &Address, text: Text) -> Message {
        let mut unknown = Map::new();
        if self.choices.chatty {
            unknown.insert("route".into(), json!({"hops": [self.machine], "type": null}));
        }
        Message {
            message_id: self.new_id(),
            machine: to.machine.clone(),
            session_id: to.session_id.clone(),
            kind: Kind::Message,
            caller: None,
            text,
            source: None,
            importance: None,
            notify: None,
            in_reply_to: None,
            notice: None,
            unknown,
        }
    }

    fn new_id(&mut self) -> MessageId {
        self.disk.ids_made += 1;
        let (machine, n) = (&self.machine, self.disk.ids_made);
        MessageId::from(match self.choices.naming {
            _ if self.flawed(Flaw::IdsOmitTheMachine) => format!("m-{n}"),
            Naming::Plain => format!("{machine}-{n}"),
            Naming::Lookalike => format!("{machine}/{}{}", n / 4, ["x", "X", "x ", "X "][n as usize % 4]),
            Naming::Hostile => format!("<b>\"\\\n\0\u{1b}[31m\u{202e}📨{}{}@{machine}", "é".repeat(200), !n),
        })
    }

    pub(super) fn open_call(&mut self, attempt: Attempt) -> Call {
        let call = Call(match self.choices.naming {
            Naming::Plain => self.calls_made,
            Naming::Lookalike => Call::MAX.0 - self.calls_made,
            // An odd factor permutes the numbers below a power of two.
            Naming::Hostile => self.calls_made.wrapping_mul(0x9e37_79b9_7f4a_7c15) & Call::MAX.0,
        });
        self.calls_made += 1;
        self.disk.open.push((call, attempt));
        call
    }

    pub(super) fn apply_style(&mut self) {
        if let Some((filing, id)) = self.last_filing.take().filter(|_| self.choices.attempts_before_filing) {
            put_attempt_first(&mut self.outputs[filing..], &id);
        }
        if self.choices.bare && !self.choices.has(Profile::Inbox) {
            self.outputs.iter_mut().for_each(strip);
        }
        if self.choices.chatty {
            self.outputs.iter_mut().for_each(|output| add_detail(output, format!("as of {}", self.now)));
        }
    }
}

/// Moves the first output, which files `id`, behind that message's first attempt.
fn put_attempt_first(outputs: &mut [Output], id: &MessageId) {
    // Only a carry that comes after a notice may leave out the subscription that it settles.
    let settled = if let Some(Output::Noticed { in_reply_to, .. }) = outputs.first() {
        Some(in_reply_to)
    } else {
        None
    };
    let mut attempts = outputs.iter().skip(1).map_while(|output| match output {
        Output::Offer { messages, .. } => Some(messages.as_slice()),
        Output::Carry { message, .. } if Some(&message.message_id) != settled => {
            Some(std::slice::from_ref(message))
        }
        _ => None,
    });
    if let Some(index) = attempts.position(|messages| messages.iter().any(|m| m.message_id == *id)) {
        outputs[..index + 2].rotate_left(1);
    }
}

fn strip(output: &mut Output) {
    match output {
        Output::Receipt { receipt, call } => {
            let message_id = receipt.message_id.take();
            // Nothing else in it is read, so it may mislead.
            let reason = (call.0 % 2 == 0).then_some(Reason::Delivered);
            *receipt = Receipt { accepted: receipt.accepted, message_id, reason, ..Receipt::default() };
        }
        Output::Offer { messages, .. } | Output::Mail { messages, .. } => {
            messages.iter_mut().for_each(|m| (m.caller, m.source, m.importance) = (None, None, None));
        }
        Output::Carry { message, .. } => (message.source, message.importance) = (None, None),
        _ => {}
    }
}

fn add_detail(output: &mut Output, text: String) {
    if let Output::Receipt { receipt: Receipt { detail, .. }, .. }
    | Output::FileResult { detail, .. }
    | Output::Expired { detail, .. } = output
    {
        *detail = Some(text);
    }
}
