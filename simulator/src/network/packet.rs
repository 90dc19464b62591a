//! What a datagram holds: a fixed header and, in a carry, the message as JSON.

use inbox_protocol::{CarryOutcome, RefusedBy};

/// What the hub will do with the answer to a carry. It travels with both, so the hub keeps no table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Relay,
    Lose,
    Hold,
}

/// The answer to a carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Filed,
    RefusedByMachine,
    RefusedByHub,
    Offline,
    Unreachable,
}

const FATES: [Fate; 3] = [Fate::Relay, Fate::Lose, Fate::Hold];
const ANSWERS: [Answer; 5] =
    [Answer::Filed, Answer::RefusedByMachine, Answer::RefusedByHub, Answer::Offline, Answer::Unreachable];
const NONE: u8 = u8::MAX;

impl Answer {
    pub fn on_the_wire(self) -> (CarryOutcome, Option<RefusedBy>) {
        match self {
            Self::Filed => (CarryOutcome::Filed, None),
            Self::RefusedByMachine => (CarryOutcome::Refused, Some(RefusedBy::Machine)),
            Self::RefusedByHub => (CarryOutcome::Refused, Some(RefusedBy::Hub)),
            Self::Offline => (CarryOutcome::Offline, None),
            Self::Unreachable => (CarryOutcome::Unreachable, None),
        }
    }
}

/// A carry, or the answer to one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Packet {
    /// Tells the carries of a run apart.
    pub serial: u64,
    /// The machine that waits for the answer, if one does.
    pub sender: Option<usize>,
    /// The machine that the carry is for, if there is such a machine.
    pub receiver: Option<usize>,
    pub fate: Fate,
    /// None in a carry.
    pub answer: Option<Answer>,
    pub message: Vec<u8>,
}

impl Packet {
    pub fn carry(serial: u64, sender: Option<usize>, receiver: Option<usize>, message: Vec<u8>) -> Self {
        Self { serial, sender, receiver, fate: Fate::Relay, answer: None, message }
    }

    pub fn answered(self, answer: Answer) -> Self {
        Self { answer: Some(answer), message: Vec::new(), ..self }
    }

    /// Replaces `bytes` with this packet as a datagram.
    pub(super) fn encode(&self, bytes: &mut Vec<u8>) {
        let byte = |index: Option<usize>| index.map_or(NONE, |index| index as u8);
        let answer = self.answer.map_or(NONE, |answer| answer as u8);
        bytes.clear();
        bytes.extend(self.serial.to_le_bytes());
        bytes.extend([byte(self.sender), byte(self.receiver), self.fate as u8, answer]);
        bytes.extend(&self.message);
    }

    pub(super) fn decode(bytes: &[u8]) -> Option<Self> {
        let (serial, rest) = bytes.split_first_chunk()?;
        let (&[sender, receiver, fate, answer], message) = rest.split_first_chunk()?;
        let index = |byte: u8| (byte != NONE).then_some(usize::from(byte));
        Some(Self {
            serial: u64::from_le_bytes(*serial),
            sender: index(sender),
            receiver: index(receiver),
            fate: *FATES.get(usize::from(fate))?,
            answer: ANSWERS.get(usize::from(answer)).copied(),
            message: message.to_vec(),
        })
    }
}
