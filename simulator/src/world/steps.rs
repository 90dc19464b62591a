//! Sends each verb to its handler.

use inbox_protocol::open::{Claim, InputKind, SessionState};

use super::{Flow, World, applies, if_applicable, sessions::SessionIndex};
use crate::scenario::{Step, allow_all};

impl World<'_> {
    pub(super) fn perform(&mut self, step: &Step) -> Flow {
        applies(self.scenario.uses.is_empty() || self.is_allowed(step))?;
        match step {
            Step::Send(send) => self.send(send),
            Step::Cancel(cancel) => self.cancel(cancel),
            Step::Read(session) => self.read(self.session_at(session)?),
            Step::Inspect(machine) => self.inspect(self.machine(machine)?),
            Step::Tick(machine) => self.give(self.machine(machine)?, InputKind::Tick),

            Step::Busy(session) => self.set_state(self.session_at(session)?, SessionState::Busy, None),
            Step::Idle(session) => self.set_state(self.session_at(session)?, SessionState::Idle, None),
            Step::End(session) => self.set_state(self.session_at(session)?, SessionState::Ended, None),
            Step::Session(change) => self.change_session(change),
            Step::ToolCall(session) => self.tool_call(self.session_at(session)?),
            Step::Turns(session) => self.turns(self.session_at(session)?),

            Step::Door(door) => self.set_door(door),
            Step::Answer(answer) => self.answer_held(self.session_at(&answer.session)?, answer.outcome),

            Step::Hub(hub) => self.set_hub(hub),
            Step::Release(machine) => self.release(self.machine(machine)?),
            Step::Replay(replay) => self.replay(replay),
            Step::File(file) => self.file(file),
            Step::Network(network) => self.set_network(network),
            Step::Partition(machine) => self.set_link(self.machine(machine)?, [Some(true); 2]),
            Step::Repair(machine) => self.set_link(self.machine(machine)?, [Some(false); 2]),
            Step::Cut(cut) => self.cut(cut),

            Step::Kill(machine) => self.kill(self.machine(machine)?),
            Step::Start(machine) => self.start(self.machine(machine)?),
            Step::Restart(machine) => {
                if_applicable(self.kill(self.machine(machine)?))?;
                self.start(self.machine(machine)?)
            }
            Step::Crash(crash) => {
                let machine = self.machine(&crash.machine)?;
                self.machines[machine].trap = Some(crash.clone());
                Ok(())
            }
            Step::CutPower(machine) => self.cut_power(self.machine(machine)?),
            Step::Strike(strike) => self.strike(strike),
            Step::PowerOff(host) => self.power_off(self.host(host)?),
            Step::PowerOn(host) => self.power_on(self.host(host)?),
            Step::StepClock(step) => self.step_clock(step),

            Step::Advance(advance) => self.advance(advance),
            Step::Mark(mark) => {
                self.marks.insert(mark.clone(), self.now);
                Ok(())
            }
            Step::Rush => Ok(()),
            Step::Heal => self.heal(),
            Step::Drain => self.drain(),
            Step::Await(awaited) => self.await_event(awaited),
            Step::Expect(expect) => self.expect(expect),
        }
    }

    /// Whether every node has what `step` relies on. Any node may be handed a message with the fields of a
    /// feature that it lacks, and a `cancel` concerns one machine alone.
    fn is_allowed(&mut self, step: &Step) -> bool {
        let mut needs = step.needs();
        if matches!(step, Step::File(_) | Step::Cancel(_)) {
            needs.retain(|claim| matches!(claim, Claim::Profile(_)));
        }
        let is_allowed = self.machines.values().all(|machine| allow_all(machine.claims, &needs));
        match step {
            Step::File(file) if !is_allowed => self.altered.extend(file.label.clone()),
            Step::Await(awaited) if !is_allowed => self.altered.extend(awaited.label.clone()),
            _ => {}
        }
        is_allowed
    }

    pub(super) fn read(&mut self, at: SessionIndex) -> Flow {
        applies(self.machines[at.machine].is_running())?;
        let (call, session_id) = (self.machines[at.machine].next_call(), self[at].session.session_id.clone());
        self.give(at.machine, InputKind::Read { call, session_id })
    }

    pub(super) fn inspect(&mut self, machine: usize) -> Flow {
        applies(self.machines[machine].is_running())?;
        let call = self.machines[machine].next_call();
        self.give(machine, InputKind::Inspect { call })
    }
}
