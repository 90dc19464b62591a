//! Faults of the hub, the network, the power and the clocks.

use inbox_protocol::open::{EventKind, Host, InputKind, MachineId, Millis, Timestamp, WorldEvent};

use super::{
    Flow, Halt, World, applies, carries::DEFAULT_TIMEOUT, doors::how_often, if_applicable, network_failed,
    skip, time::HORIZON,
};
use crate::{
    EPOCH,
    countdown::Countdown,
    network::Conditions,
    pairs::Occasion,
    scenario::{Cut, HUB, Hub, HubAction, Network, StepClock},
};

impl World<'_> {
    /// The network's number for a machine or the hub.
    pub(super) fn host(&self, name: &MachineId) -> Flow<usize> {
        if name.as_str() == HUB { Ok(self.network.hub()) } else { self.machine(name) }
    }

    pub(super) fn host_name(&self, host: usize) -> &str {
        self.machines.get_index(host).map_or("the hub", |(id, _)| id)
    }

    fn traced(&self, host: usize) -> Host {
        self.machines.get_index(host).map_or(Host::Hub, |(id, _)| Host::Machine(id.clone()))
    }

    pub(super) fn set_hub(&mut self, hub: &Hub) -> Flow {
        let machine = self.machine(&hub.to)?;
        let times = self.optional(machine, &hub.times)?;
        self.network.set_hub(hub.to.as_ref().map(|_| machine), Countdown::new(hub.does, times));
        let does = match hub.does {
            HubAction::Relay => "relays",
            HubAction::Offline => "says offline to",
            HubAction::Refuse => "refuses",
            HubAction::Unreachable => "says unreachable to",
            HubAction::Lose => "loses",
            HubAction::LoseAnswer => "loses the answers to",
            HubAction::Hold => "holds",
            HubAction::HoldAnswer => "holds the answers to",
            HubAction::Duplicate => "duplicates",
        };
        let towards = hub.to.as_ref().map(|to| format!(" for {to}")).unwrap_or_default();
        self.note(format!("the hub {does} carries{towards}{}", how_often(times)))
    }

    pub(super) fn release(&mut self, machine: usize) -> Flow {
        self.network.release(Some(machine));
        self.note(format!("the hub lets go of what it holds for {}", self.host_name(machine)))
    }

    pub(super) fn set_network(&mut self, network: &Network) -> Flow {
        let &Network { loss, duplicate, .. } = network;
        let latency = Millis(self.optional(0, &network.latency)?.unwrap_or_default());
        let jitter = Millis(self.optional(0, &network.jitter)?.unwrap_or_default());
        let timeout = self.optional(0, &network.timeout)?.map_or(DEFAULT_TIMEOUT, Millis);
        self.network.set_conditions(Conditions { latency, jitter, loss, duplicate });
        self.post.timeout = timeout;
        self.note(format!(
            "network: latency {latency}, jitter {jitter}, loss {loss}%, duplication {duplicate}%, time-out {timeout}"
        ))
    }

    pub(super) fn cut(&mut self, cut: &Cut) -> Flow {
        if cut.to.as_str() == HUB {
            self.set_link(self.machine(&cut.from)?, [Some(true), None])
        } else {
            self.set_link(self.machine(&cut.to)?, [None, Some(true)])
        }
    }

    /// Cuts, repairs or leaves the link to the hub, and the link from it.
    pub(super) fn set_link(&mut self, machine: usize, cuts: [Option<bool>; 2]) -> Flow {
        let hub = self.network.hub();
        for (way, (from, to)) in [(machine, hub), (hub, machine)].into_iter().enumerate() {
            let Some(cut) = cuts[way].filter(|&cut| cut != self.machines[machine].cuts[way]) else {
                continue;
            };
            self.machines[machine].cuts[way] = cut;
            self.network.set_cut(from, to, cut);
            let (from, to) = (self.traced(from), self.traced(to));
            self.record(if cut {
                WorldEvent::Partition { from, to }
            } else {
                WorldEvent::Repair { from, to }
            })?;
        }
        self.network.set_online(machine, self.machines[machine].is_online());
        Ok(())
    }

    pub(super) fn power_off(&mut self, host: usize) -> Flow {
        let is_hub = host == self.network.hub();
        applies(self.network.is_powered(host) && (is_hub || self.may_kill(host)))?;
        self.network.power_off(host);
        self.record(WorldEvent::PowerOff { host: self.traced(host) })?;
        if is_hub { Ok(()) } else { self.kill(host) }
    }

    pub(super) fn power_on(&mut self, host: usize) -> Flow {
        if !self.network.is_powered(host) {
            self.network.power_on(host, self.now).map_err(network_failed)?;
            self.record(WorldEvent::PowerOn { host: self.traced(host) })?;
        }
        if host == self.network.hub() { Ok(()) } else { self.start(host) }
    }

    pub(super) fn step_clock(&mut self, step: &StepClock) -> Flow {
        let index = self.machine(&step.machine)?;
        let by = step.by.value(&self.scope(index)).ok_or(Halt::Inapplicable)?;
        let machine = &mut self.machines[index];
        let from_ms = machine.clock.read(self.now);
        machine.clock.step(self.now, by);
        let (machine, to_ms) = (machine.id.clone(), machine.clock.read(self.now));
        check_reading(to_ms)?;
        self.ledger.meet_all(if by < 0 { Occasion::ClockBack } else { Occasion::ClockForward }, index);
        self.emit(EventKind::ClockStep { machine, from_ms, to_ms })?;
        if_applicable(self.give(index, InputKind::Tick))
    }
}

/// No node has to cope with a time before 1970, or with one that its JSON parser may round.
pub(super) fn check_reading(reading: Timestamp) -> Flow {
    if (Timestamp(0)..=EPOCH + HORIZON).contains(&reading) {
        Ok(())
    } else {
        skip("with the node's parameters, a clock would read before 1970 or over 1,000 years ahead")
    }
}
