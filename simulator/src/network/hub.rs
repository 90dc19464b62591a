//! What the hub decides.

use std::collections::VecDeque;

use super::packet::{Answer, Fate, Packet};
use crate::{countdown::Countdown, scenario::HubAction};

/// Packets that a host is about to send, each with the host that it goes to.
pub(super) type Outbox = VecDeque<(usize, Packet)>;

pub(super) struct Hub {
    /// Whether each machine is connected, as the hub sees it.
    pub online: Vec<bool>,
    /// What it does with the carries for each machine, if not `usual`.
    special: Vec<Option<Countdown<HubAction>>>,
    usual: Countdown<HubAction>,
    held: Vec<Packet>,
}

impl Hub {
    pub fn new(machines: usize) -> Self {
        let (online, special) = (vec![false; machines], vec![None; machines]);
        Self { online, special, usual: Countdown::default(), held: Vec::new() }
    }

    pub fn behave(&mut self, towards: Option<usize>, action: Countdown<HubAction>) {
        match towards {
            Some(machine) => self.special[machine] = Some(action),
            None => {
                self.special.fill(None);
                self.usual = action;
            }
        }
    }

    pub fn receive(&mut self, packet: Packet, outbox: &mut Outbox) {
        match (packet.answer, packet.fate) {
            (None, _) => self.receive_carry(packet, outbox),
            (Some(_), Fate::Relay) => self.relay(packet, outbox),
            (Some(_), Fate::Hold) => self.held.push(packet),
            (Some(_), Fate::Lose) => {}
        }
    }

    fn receive_carry(&mut self, carry: Packet, outbox: &mut Outbox) {
        let special = carry.receiver.and_then(|machine| self.special[machine].as_mut());
        let onward = match special.unwrap_or(&mut self.usual).take() {
            HubAction::Relay => carry,
            HubAction::Offline => carry.answered(Answer::Offline),
            HubAction::Refuse => carry.answered(Answer::RefusedByHub),
            HubAction::Unreachable => carry.answered(Answer::Unreachable),
            HubAction::LoseAnswer => Packet { fate: Fate::Lose, ..carry },
            HubAction::HoldAnswer => Packet { fate: Fate::Hold, ..carry },
            HubAction::Lose => return,
            HubAction::Hold => return self.held.push(carry),
            HubAction::Duplicate => {
                self.relay(carry.clone(), outbox);
                carry
            }
        };
        self.relay(onward, outbox);
    }

    /// Sends an answer back, and a carry on if its receiver can be reached.
    pub fn relay(&self, packet: Packet, outbox: &mut Outbox) {
        let answer = match (packet.answer, packet.receiver) {
            (Some(_), _) => packet,
            (None, Some(receiver)) if self.online[receiver] => return outbox.push_back((receiver, packet)),
            (None, Some(_)) => packet.answered(Answer::Offline),
            (None, None) => packet.answered(Answer::RefusedByHub),
        };
        outbox.extend(answer.sender.map(|sender| (sender, answer)));
    }

    /// Lets go of what it holds of carries for one machine, or for all.
    pub fn release(&mut self, towards: Option<usize>, outbox: &mut Outbox) {
        let is_meant = |packet: &mut Packet| towards.is_none() || packet.receiver == towards;
        for packet in self.held.extract_if(.., is_meant).collect::<Vec<_>>() {
            self.relay(packet, outbox);
        }
    }

    pub fn lose_power(&mut self) {
        self.held.clear();
    }
}
