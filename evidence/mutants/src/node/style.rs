//! How the node words things: ids, call numbers, optional fields and the order of outputs.

use inbox_protocol::open::{
    Address, Call, DeliveryEffective, DeliveryRequested, Feature, IdempotencyStatus, Kind, Message,
    MessageId, Output, Profile, Reason, Receipt, Text,
};
use serde_json::{Map, json};

use super::{Engine, disk::Attempt};
use crate::{
    choices::{Choices, Naming},
    flaw::Flaw,
};

/// The fields that features add to a message.
const FIELDS: [(Feature, &str); 5] = [
    (Feature::Steer, "steer"),
    (Feature::Deadline, "expires_in_ms"),
    (Feature::Bounce, "bounce_to"),
    (Feature::Bounce, "undelivered"),
    (Feature::Sender, "from"),
];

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

    pub(super) fn without_foreign_fields(&self, mut message: Message) -> Message {
        if self.choices.drops_foreign_fields {
            message
                .unknown
                .retain(|name, _| FIELDS.iter().all(|&(of, field)| field != name || self.choices.has(of)));
        }
        message
    }

    pub(super) fn apply_style(&mut self) {
        if let Some((filing, id)) = self.last_filing.take().filter(|_| self.choices.attempts_before_filing) {
            put_attempt_first(&mut self.outputs[filing..], &id);
        }
        for output in &mut self.outputs {
            match output {
                Output::Receipt { call, receipt } if !self.choices.has(Feature::Receipts) => {
                    blur_receipt(&self.choices, *call, receipt);
                }
                Output::Offer { messages, .. } | Output::Mail { messages, .. } => {
                    messages.iter_mut().for_each(|message| word_message(&self.choices, message, false));
                }
                Output::Carry { message, .. } => word_message(&self.choices, message, true),
                _ => {}
            }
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

/// Without `receipts`, only `accepted` and `message_id` are read, so the rest may mislead.
fn blur_receipt(choices: &Choices, call: Call, receipt: &mut Receipt) {
    let even = call.0.is_multiple_of(2);
    if choices.rejects_repeats && receipt.idempotency_status == Some(IdempotencyStatus::SkippedDuplicate) {
        receipt.accepted = false;
        receipt.message_id.take_if(|_| even);
    }
    let bare =
        Receipt { accepted: receipt.accepted, message_id: receipt.message_id.clone(), ..Receipt::default() };
    if choices.odd_receipts {
        *receipt = Receipt {
            queued: Some(!bare.accepted),
            downgraded: Some(even),
            delivery_requested: Some(DeliveryRequested::Unknown),
            delivery_effective: Some(DeliveryEffective::Immediate),
            reason: Some(if bare.accepted { Reason::QueueFull } else { Reason::Delivered }),
            idempotency_status: Some(if even {
                IdempotencyStatus::SkippedDuplicate
            } else {
                IdempotencyStatus::Conflict
            }),
            ..bare
        };
    } else if choices.bare {
        *receipt = Receipt { reason: even.then_some(Reason::Delivered), ..bare };
    }
}

fn word_message(choices: &Choices, message: &mut Message, is_carried: bool) {
    if choices.bare && !choices.has(Profile::Inbox) {
        message.caller.take_if(|_| !is_carried);
        (message.source, message.importance) = (None, None);
    }
    if choices.hides_feature_fields && !is_carried {
        message.set_steer(false);
        message.set_expires_in_ms(None);
        message.set_bounce_to(None);
    }
    if choices.spells_out_defaults {
        for (feature, name) in FIELDS.into_iter().filter(|&(feature, _)| choices.has(feature)) {
            message.unknown.entry(name).or_insert(json!((feature == Feature::Steer).then_some(false)));
        }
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
