//! The links between the machines and the hub, and the datagrams on them.
//!
//! Turmoil steps by a fixed tick, cannot skip idle time, and scans a link's waiting datagrams at each
//! send. So a datagram waits out its latency here, on the world's clock, and crosses turmoil when it is due.
//!
//! Hosts are numbered: the machines in the scenario's order, and then the hub.

mod hub;
mod link;
mod packet;

use std::collections::{BTreeMap, VecDeque};

use hub::{Hub, Outbox};
use inbox_protocol::Millis;
use link::Link;
pub(crate) use packet::{Answer, Packet};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};

use crate::{countdown::Countdown, scenario::HubAction};

/// How the network treats each datagram. The default is perfect.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Conditions {
    pub latency: Millis,
    pub jitter: Millis,
    /// In percent.
    pub loss: u8,
    /// In percent.
    pub duplicate: u8,
}

impl Conditions {
    fn is_instant(&self) -> bool {
        self.latency + self.jitter == Millis::ZERO
    }
}

/// What the network has to tell the world.
pub(crate) enum Report {
    Arrived { machine: usize, packet: Packet },
    Lost { from: usize, to: usize },
}

/// A datagram that is waiting out its latency.
struct InFlight {
    from: usize,
    to: usize,
    /// The link's [`Link::unbroken_spell`] when it was sent.
    spell: u64,
    packet: Packet,
}

pub(crate) struct Network {
    conditions: Conditions,
    hub: Hub,
    to_hub: Vec<Link>,
    from_hub: Vec<Link>,
    /// Each machine's, and last the hub's.
    outboxes: Vec<Outbox>,
    powered: Vec<bool>,
    /// By when each arrives, and its number among the run's datagrams.
    in_flight: BTreeMap<(Millis, u64), InFlight>,
    /// Whether another round would move something, apart from those.
    unsettled: bool,
    reports: VecDeque<Report>,
    datagrams: u64,
    /// Turmoil's own generator is not portable.
    dice: ChaCha8Rng,
}

impl Network {
    pub fn new(machines: usize, seed: u64) -> Self {
        let links = || (0..machines).map(|_| Link::default()).collect();
        Self {
            conditions: Conditions::default(),
            hub: Hub::new(machines),
            to_hub: links(),
            from_hub: links(),
            outboxes: vec![Outbox::new(); machines + 1],
            powered: vec![true; machines + 1],
            in_flight: BTreeMap::new(),
            unsettled: false,
            reports: VecDeque::new(),
            datagrams: 0,
            dice: ChaCha8Rng::seed_from_u64(seed),
        }
    }

    pub fn hub(&self) -> usize {
        self.to_hub.len()
    }

    pub fn datagrams(&self) -> u64 {
        self.datagrams
    }

    pub fn conditions(&self) -> Conditions {
        self.conditions
    }

    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.conditions = conditions;
    }

    /// Sends a packet from a machine to the hub.
    pub fn send(&mut self, machine: usize, packet: Packet) {
        let hub = self.hub();
        self.post(machine, |_, outbox| outbox.push_back((hub, packet)));
    }

    /// Has the hub relay a carry that no machine in the run has just sent.
    pub fn introduce(&mut self, carry: Packet) {
        self.post(self.hub(), |hub, outbox| hub.relay(carry, outbox));
    }

    pub fn release(&mut self, towards: Option<usize>) {
        self.post(self.hub(), |hub, outbox| hub.release(towards, outbox));
    }

    fn post(&mut self, host: usize, fill: impl FnOnce(&mut Hub, &mut Outbox)) {
        if self.powered[host] {
            fill(&mut self.hub, &mut self.outboxes[host]);
        }
        self.unsettled |= !self.outboxes[host].is_empty();
    }

    pub fn set_hub(&mut self, towards: Option<usize>, action: Countdown<HubAction>) {
        self.hub.behave(towards, action);
    }

    pub fn set_online(&mut self, machine: usize, online: bool) {
        self.hub.online[machine] = online;
    }

    pub fn set_cut(&mut self, from: usize, to: usize, cut: bool) {
        self.link(from, to).set_cut(cut);
    }

    fn link(&mut self, from: usize, to: usize) -> &mut Link {
        if to == self.hub() { &mut self.to_hub[from] } else { &mut self.from_hub[to] }
    }

    pub fn is_powered(&self, host: usize) -> bool {
        self.powered[host]
    }

    pub fn power_off(&mut self, host: usize) {
        self.powered[host] = false;
        self.outboxes[host].clear();
        if host == self.hub() {
            self.hub.lose_power();
        }
    }

    /// What is being sent to the host at this moment comes too soon for it.
    pub fn power_on(&mut self, host: usize, now: Millis) -> turmoil::Result {
        self.round(now)?;
        self.powered[host] = true;
        Ok(())
    }

    /// When the next datagram that is in flight arrives.
    pub fn next_arrival(&self) -> Option<Millis> {
        self.in_flight.first_key_value().map(|(&(due, _), _)| due)
    }

    /// Moves datagrams until there is something to report, or none is due.
    pub fn poll(&mut self, now: Millis) -> turmoil::Result<Option<Report>> {
        loop {
            let report = self.reports.pop_front();
            if report.is_some() || !(self.load_due(now) || self.unsettled) {
                return Ok(report);
            }
            self.round(now)?;
        }
    }

    /// Says whether any datagram was due.
    fn load_due(&mut self, now: Millis) -> bool {
        let mut was_due = false;
        while let Some(first) = self.in_flight.first_entry().filter(|first| first.key().0 <= now) {
            let InFlight { from, to, spell, packet } = first.remove();
            let link = self.link(from, to);
            if link.unbroken_spell() == Some(spell) {
                link.load(packet);
            }
            was_due = true;
        }
        was_due
    }

    /// Each host in turn receives and then sends. The hub is last, so only what it sends needs another round.
    fn round(&mut self, now: Millis) -> turmoil::Result {
        let hub = self.hub();
        self.unsettled = false;
        for machine in 0..hub {
            self.from_hub[machine].cross()?;
            let arrived = self.from_hub[machine].received();
            if self.powered[machine] {
                self.reports.extend(arrived.into_iter().map(|packet| Report::Arrived { machine, packet }));
                self.transmit(machine, now);
            }
        }
        for link in &mut self.to_hub {
            link.cross()?;
            for packet in link.received().into_iter().filter(|_| self.powered[hub]) {
                self.hub.receive(packet, &mut self.outboxes[hub]);
            }
        }
        self.transmit(hub, now);
        self.from_hub.iter_mut().try_for_each(Link::cross)
    }

    fn transmit(&mut self, from: usize, now: Millis) {
        while let Some((to, packet)) = self.outboxes[from].pop_front() {
            if self.chance(self.conditions.loss) {
                self.reports.push_back(Report::Lost { from, to });
                continue;
            }
            if self.chance(self.conditions.duplicate) {
                self.launch(from, to, packet.clone(), now);
            }
            self.launch(from, to, packet, now);
        }
    }

    fn launch(&mut self, from: usize, to: usize, packet: Packet, now: Millis) {
        self.datagrams += 1;
        if !self.conditions.is_instant() {
            let due = now + self.delay();
            if let Some(spell) = self.link(from, to).unbroken_spell() {
                self.in_flight.insert((due, self.datagrams), InFlight { from, to, spell, packet });
            }
        } else if self.powered[to] {
            self.link(from, to).load(packet);
            self.unsettled |= from == self.hub();
        }
    }

    fn chance(&mut self, percent: u8) -> bool {
        percent > 0 && self.dice.next_u32() % 100 < u32::from(percent)
    }

    fn delay(&mut self) -> Millis {
        match self.conditions.jitter.0 {
            0 => self.conditions.latency,
            jitter => self.conditions.latency + Millis(self.dice.next_u64() % jitter.saturating_add(1)),
        }
    }
}
