//! The machines and the hub as turmoil hosts that talk UDP.
//!
//! Turmoil steps by a fixed tick and cannot skip idle time, so its clock is not the world's. A link is
//! either instant, or so slow that a datagram waits on it until the world's clock reaches the time
//! written in it. Turmoil steps only when a datagram has to move.
//!
//! Hosts are numbered: the machines in the scenario's order, and then the hub.

mod hub;
mod packet;
mod wire;

use std::{
    cell::RefCell,
    cmp::Reverse,
    rc::Rc,
    time::{Duration, UNIX_EPOCH},
};

use inbox_protocol::Millis;
pub(crate) use packet::{Answer, Packet};
use tokio::sync::Notify;
use turmoil::{Protocol, Sim};
use wire::{Outbox, Wire, address};

use crate::{countdown::Countdown, scenario::HubAction};

/// More than the steps of any run add up to.
const NEVER: Duration = Duration::from_secs(365 * 86_400);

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

pub(crate) struct Network {
    sim: Sim<'static>,
    wire: Rc<RefCell<Wire>>,
    bells: Vec<Rc<Notify>>,
}

impl Network {
    pub fn new(machines: usize, seed: u64) -> turmoil::Result<Self> {
        let mut sim = turmoil::Builder::new()
            .epoch(UNIX_EPOCH)
            .rng_seed(0)
            .min_message_latency(Duration::ZERO)
            .max_message_latency(Duration::ZERO)
            // A burst over the capacity would be dropped silently.
            .udp_capacity(i32::MAX as usize >> 3)
            .build();
        let wire = Rc::new(RefCell::new(Wire::new(machines, seed)));
        let bells: Vec<Rc<Notify>> = (0..=machines).map(|_| Rc::default()).collect();
        for (host, bell) in bells.iter().enumerate() {
            let (wire, bell) = (Rc::clone(&wire), Rc::clone(bell));
            sim.host(address(host), move || wire::serve(host, Rc::clone(&wire), Rc::clone(&bell)));
        }
        // The hosts bind their sockets.
        sim.step()?;
        Ok(Self { sim, wire, bells })
    }

    pub fn hub(&self) -> usize {
        self.bells.len() - 1
    }

    pub fn datagrams(&self) -> u64 {
        self.wire.borrow().datagrams
    }

    pub fn conditions(&self) -> Conditions {
        self.wire.borrow().conditions
    }

    pub fn set_conditions(&mut self, conditions: Conditions) {
        self.wire.borrow_mut().conditions = conditions;
        let latency = if conditions.is_instant() { Duration::ZERO } else { NEVER };
        for machine in 0..self.hub() {
            self.sim.set_link_latency(address(machine), address(self.hub()), latency);
        }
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

    fn post(&mut self, host: usize, fill: impl FnOnce(&mut hub::Hub, &mut Outbox)) {
        let wire = &mut *self.wire.borrow_mut();
        if wire.powered[host] {
            fill(&mut wire.hub, &mut wire.outboxes[host]);
        }
        if !wire.outboxes[host].is_empty() {
            wire.unsettled = true;
            self.bells[host].notify_one();
        }
    }

    pub fn set_hub(&mut self, towards: Option<usize>, action: Countdown<HubAction>) {
        self.wire.borrow_mut().hub.behave(towards, action);
    }

    pub fn set_online(&mut self, machine: usize, online: bool) {
        self.wire.borrow_mut().hub.online[machine] = online;
    }

    pub fn set_cut(&mut self, from: usize, to: usize, cut: bool) {
        if cut {
            self.sim.partition_oneway(address(from), address(to));
        } else {
            self.sim.repair_oneway(address(from), address(to));
        }
    }

    pub fn is_powered(&self, host: usize) -> bool {
        self.wire.borrow().powered[host]
    }

    pub fn power_off(&mut self, host: usize) {
        self.sim.crash(address(host));
        let mut wire = self.wire.borrow_mut();
        wire.powered[host] = false;
        wire.outboxes[host].clear();
        if host == self.hub() {
            wire.hub.lose_power();
        }
    }

    pub fn power_on(&mut self, host: usize, now: Millis) -> turmoil::Result {
        self.sim.bounce(address(host));
        self.wire.borrow_mut().powered[host] = true;
        // What reaches a host before it has bound its socket is dropped.
        self.step(now)
    }

    /// When the next datagram that waits on a link arrives.
    pub fn next_arrival(&self) -> Option<Millis> {
        self.wire.borrow().arrivals.peek().map(|due| due.0)
    }

    /// Moves datagrams until there is something to report, or none is due.
    pub fn poll(&mut self, now: Millis) -> turmoil::Result<Option<Report>> {
        loop {
            let report = self.wire.borrow_mut().reports.pop_front();
            if report.is_some() || !(self.release_due(now) || self.wire.borrow().unsettled) {
                return Ok(report);
            }
            self.step(now)?;
        }
    }

    fn step(&mut self, now: Millis) -> turmoil::Result {
        let mut wire = self.wire.borrow_mut();
        (wire.now, wire.unsettled) = (now, false);
        drop(wire);
        self.sim.step().map(drop)
    }

    fn release_due(&mut self, now: Millis) -> bool {
        let arrivals = &mut self.wire.borrow_mut().arrivals;
        let waiting = arrivals.len();
        while arrivals.peek().is_some_and(|&Reverse(due)| due <= now) {
            arrivals.pop();
        }
        if arrivals.len() == waiting {
            return false;
        }
        self.sim.links(|links| {
            for sent in links.flatten() {
                if matches!(sent.protocol(), Protocol::Udp(datagram) if Packet::due(&datagram.0) <= Some(now))
                {
                    sent.deliver();
                }
            }
        });
        true
    }
}
