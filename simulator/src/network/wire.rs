//! The software of the turmoil hosts, and what it shares with the world.

use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    io,
    net::{IpAddr, Ipv4Addr},
    rc::Rc,
};

use inbox_protocol::Millis;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use tokio::sync::Notify;
use turmoil::net::UdpSocket;

use super::{Conditions, Packet, Report, hub::Hub};

const PORT: u16 = 9;

/// Packets that a host will send in the next step, each with the host that it goes to.
pub(super) type Outbox = VecDeque<(usize, Packet)>;

/// Addresses are fixed, so that no datagram costs a look-up.
pub(super) fn address(host: usize) -> IpAddr {
    Ipv4Addr::new(10, 0, 0, host as u8 + 1).into()
}

pub(super) struct Wire {
    pub now: Millis,
    pub conditions: Conditions,
    pub hub: Hub,
    /// Each machine's, and last the hub's.
    pub outboxes: Vec<Outbox>,
    pub powered: Vec<bool>,
    /// When the datagrams that wait on the links arrive.
    pub arrivals: BinaryHeap<Reverse<Millis>>,
    /// Whether another step would move something, apart from those.
    pub unsettled: bool,
    pub reports: VecDeque<Report>,
    pub datagrams: u64,
    /// Turmoil's own generator is not portable.
    dice: ChaCha8Rng,
    outgoing: Vec<u8>,
    /// As long as the longest datagram so far, since a short buffer truncates silently.
    incoming: Vec<u8>,
}

impl Wire {
    pub fn new(machines: usize, seed: u64) -> Self {
        Self {
            now: Millis::ZERO,
            conditions: Conditions::default(),
            hub: Hub::new(machines),
            outboxes: vec![Outbox::new(); machines + 1],
            powered: vec![true; machines + 1],
            arrivals: BinaryHeap::new(),
            unsettled: false,
            reports: VecDeque::new(),
            datagrams: 0,
            dice: ChaCha8Rng::seed_from_u64(seed),
            outgoing: Vec::new(),
            incoming: Vec::new(),
        }
    }

    fn receive(&mut self, host: usize, socket: &UdpSocket) {
        while let Ok((length, _)) = socket.try_recv_from(&mut self.incoming) {
            let Some(packet) = Packet::decode(&self.incoming[..length]) else { continue };
            if self.is_hub(host) {
                self.hub.receive(packet, &mut self.outboxes[host]);
            } else {
                self.reports.push_back(Report::Arrived { machine: host, packet });
            }
        }
    }

    fn transmit(&mut self, from: usize, socket: &UdpSocket) -> io::Result<()> {
        while let Some((to, packet)) = self.outboxes[from].pop_front() {
            if self.chance(self.conditions.loss) {
                self.reports.push_back(Report::Lost { from, to });
                continue;
            }
            for _ in 0..1 + u8::from(self.chance(self.conditions.duplicate)) {
                let due = self.now + self.delay();
                if !self.conditions.is_instant() {
                    self.arrivals.push(Reverse(due));
                } else if !self.powered[to] {
                    // Turmoil would keep it for as long as the outage lasts, only to drop it then.
                    continue;
                }
                packet.encode(due, &mut self.outgoing);
                self.incoming.resize(self.incoming.len().max(self.outgoing.len()), 0);
                socket.try_send_to(&self.outgoing, (address(to), PORT))?;
                self.datagrams += 1;
                // The hub has its turn last in a step, so only its own datagrams need another.
                self.unsettled |= self.is_hub(from) && self.conditions.is_instant();
            }
        }
        Ok(())
    }

    fn is_hub(&self, host: usize) -> bool {
        host + 1 == self.outboxes.len()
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

/// The one task of a host. The world rings `bell` when it has put something in the host's outbox.
pub(super) async fn serve(host: usize, wire: Rc<RefCell<Wire>>, bell: Rc<Notify>) -> turmoil::Result {
    let socket = UdpSocket::bind((Ipv4Addr::UNSPECIFIED, PORT)).await?;
    loop {
        tokio::select! {
            biased;
            () = bell.notified() => {}
            readable = socket.readable() => readable?,
        }
        let mut wire = wire.borrow_mut();
        wire.receive(host, &socket);
        wire.transmit(host, &socket)?;
    }
}
