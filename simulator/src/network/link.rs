//! One direction of the link between a machine and the hub, as two turmoil hosts that talk UDP.
//!
//! The cost of a turmoil step grows with the square of its hosts, so each direction is a simulation of
//! its own. The sender has its turn first, and so a datagram crosses in one step.

use std::{
    cell::RefCell,
    net::{IpAddr, Ipv4Addr},
    rc::Rc,
    time::{Duration, UNIX_EPOCH},
};

use tokio::sync::Notify;
use turmoil::{Sim, net::UdpSocket};

use super::packet::Packet;

const SENDER: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 1));
const RECEIVER: IpAddr = IpAddr::V4(Ipv4Addr::new(10, 0, 0, 2));
const PORT: u16 = 9;

#[derive(Default)]
pub(super) struct Link {
    /// Started by the first datagram.
    sim: Option<Sim<'static>>,
    ends: Rc<Ends>,
    is_cut: bool,
    /// How often it has been cut. A datagram that was on its way at a cut is lost.
    cuts: u64,
}

/// What the two hosts share with the world.
#[derive(Default)]
struct Ends {
    /// Rung when there is something to send.
    bell: Notify,
    to_send: RefCell<Vec<Packet>>,
    /// As long as the longest datagram so far, since a short buffer truncates silently.
    buffer: RefCell<Vec<u8>>,
    received: RefCell<Vec<Packet>>,
}

impl Link {
    pub fn set_cut(&mut self, is_cut: bool) {
        self.is_cut = is_cut;
        self.cuts += u64::from(is_cut);
        match &mut self.sim {
            Some(sim) if is_cut => sim.partition_oneway(SENDER, RECEIVER),
            Some(sim) => sim.repair_oneway(SENDER, RECEIVER),
            None => {}
        }
    }

    /// The same value for as long as the link stays whole, and none while it is cut.
    pub fn unbroken_spell(&self) -> Option<u64> {
        (!self.is_cut).then_some(self.cuts)
    }

    /// The packet goes with the next [`Self::cross`].
    pub fn load(&mut self, packet: Packet) {
        self.ends.to_send.borrow_mut().push(packet);
    }

    pub fn cross(&mut self) -> turmoil::Result {
        if self.ends.to_send.borrow().is_empty() {
            return Ok(());
        }
        let sim = match &mut self.sim {
            Some(sim) => sim,
            None => self.sim.insert(start(&self.ends, self.is_cut)?),
        };
        self.ends.bell.notify_one();
        sim.step().map(drop)
    }

    /// Takes what has crossed.
    pub fn received(&mut self) -> Vec<Packet> {
        self.ends.received.take()
    }
}

fn start(ends: &Rc<Ends>, is_cut: bool) -> turmoil::Result<Sim<'static>> {
    let mut sim = turmoil::Builder::new()
        .epoch(UNIX_EPOCH)
        .rng_seed(0)
        .min_message_latency(Duration::ZERO)
        .max_message_latency(Duration::ZERO)
        // A burst over the capacity would be dropped silently.
        .udp_capacity(i32::MAX as usize >> 3)
        .build();
    let (sending, receiving) = (Rc::clone(ends), Rc::clone(ends));
    sim.host(SENDER, move || send(Rc::clone(&sending)));
    sim.host(RECEIVER, move || receive(Rc::clone(&receiving)));
    if is_cut {
        sim.partition_oneway(SENDER, RECEIVER);
    }
    // The hosts bind their sockets.
    sim.step()?;
    Ok(sim)
}

async fn send(ends: Rc<Ends>) -> turmoil::Result {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, PORT)).await?;
    let mut datagram = Vec::new();
    loop {
        ends.bell.notified().await;
        let mut buffer = ends.buffer.borrow_mut();
        for packet in ends.to_send.borrow_mut().drain(..) {
            packet.encode(&mut datagram);
            if buffer.len() < datagram.len() {
                buffer.resize(datagram.len(), 0);
            }
            socket.try_send_to(&datagram, (RECEIVER, PORT))?;
        }
    }
}

async fn receive(ends: Rc<Ends>) -> turmoil::Result {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, PORT)).await?;
    loop {
        socket.readable().await?;
        let mut buffer = ends.buffer.borrow_mut();
        while let Ok((length, _)) = socket.try_recv_from(&mut buffer) {
            ends.received.borrow_mut().extend(Packet::decode(&buffer[..length]));
        }
    }
}
