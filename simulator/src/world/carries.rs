//! The machines' ends of a carry.

use std::collections::BTreeMap;

use inbox_protocol::open::{
    Call, EventKind, FileOutcome, Importance, InputKind, Kind, Message, MessageId, Millis, Notice, Output,
    WorldEvent,
};
use indexmap::IndexMap;

use super::{
    Flow, Halt, World, applies,
    requests::{is_valid_deadline, sized},
    time::{Appointment, Slot},
};
use crate::{
    ledger::Named,
    network::{Answer, Packet, Report},
    scenario::{File, Replay},
};

pub(super) const DEFAULT_TIMEOUT: Millis = Millis(30_000);

/// What the world keeps of carries.
pub(super) struct Post {
    pub timeout: Millis,
    /// The time-out of each open carry, by its serial.
    open: BTreeMap<u64, Millis>,
    /// The first carry of each message that was sent to each machine, in order.
    sent: BTreeMap<usize, IndexMap<MessageId, Vec<u8>>>,
}

pub(super) struct OpenCarry {
    machine: usize,
    call: Call,
    serial: u64,
}

/// Stands in a carry that nobody waits for. No appointment has this number.
const NO_SERIAL: u64 = 0;

impl Default for Post {
    fn default() -> Self {
        Self { timeout: DEFAULT_TIMEOUT, open: BTreeMap::new(), sent: BTreeMap::new() }
    }
}

impl Post {
    fn packet(&mut self, serial: u64, from: Option<usize>, to: Option<usize>, message: &Message) -> Packet {
        // A message is made of strings and JSON values, which always serialise.
        let json = serde_json::to_vec(message).unwrap_or_default();
        if let Some(sent) = to.map(|to| self.sent.entry(to).or_default())
            && !sent.contains_key(&message.message_id)
        {
            sent.insert(message.message_id.clone(), json.clone());
        }
        Packet::carry(serial, from, to, json)
    }

    /// When the last of the open carries times out.
    pub fn last_time_out(&self) -> Option<Millis> {
        self.open.values().max().copied()
    }
}

impl World<'_> {
    pub(super) fn begin_carry(&mut self, machine: usize, call: Call, message: &Message) {
        let serial = self.appointments + 1;
        let time_out = Appointment::TimeOut(OpenCarry { machine, call, serial });
        let (at, _): Slot = self.schedule(self.post.timeout, time_out);
        self.post.open.insert(serial, at);
        let receiver = self.machines.get_index_of(&message.machine);
        self.network.send(machine, self.post.packet(serial, Some(machine), receiver, message));
    }

    pub(super) fn take_report(&mut self, report: Report) -> Flow {
        match report {
            Report::Lost { from, to } => self.note(format!(
                "a datagram from {} to {} is lost",
                self.host_name(from),
                self.host_name(to)
            )),
            Report::Arrived { packet: Packet { answer: Some(answer), serial, .. }, .. } => {
                let time_out = self.post.open.get(&serial).and_then(|&at| self.agenda.remove(&(at, serial)));
                match time_out {
                    Some(Appointment::TimeOut(carry)) => self.end_carry(carry, answer),
                    _ => Ok(()),
                }
            }
            Report::Arrived { machine, packet } => self.carry_in(machine, packet),
        }
    }

    pub(super) fn time_out(&mut self, carry: OpenCarry) -> Flow {
        self.end_carry(carry, Answer::Unreachable)
    }

    fn end_carry(&mut self, carry: OpenCarry, answer: Answer) -> Flow {
        self.post.open.remove(&carry.serial);
        let (outcome, by) = answer.on_the_wire();
        self.give(carry.machine, InputKind::CarryResult { call: carry.call, outcome, by })
    }

    /// The carries travel on, but nobody waits for their answers.
    pub(super) fn cut_off_carries(&mut self, machine: usize) {
        self.agenda.retain(|_, appointment| match appointment {
            Appointment::TimeOut(carry) if carry.machine == machine => {
                self.post.open.remove(&carry.serial).is_none()
            }
            _ => true,
        });
    }

    fn carry_in(&mut self, index: usize, packet: Packet) -> Flow {
        let machine = &mut self.machines[index];
        let message = serde_json::from_slice::<Box<Message>>(&packet.message);
        let (true, Ok(message)) = (machine.is_running(), message) else { return Ok(()) };
        if self.ledger.forbids_carrying_in(&message.message_id, &machine.place(index, self.now)) {
            self.network.send(index, packet.answered(Answer::Filed));
            return Ok(());
        }
        let (call, id) = (machine.next_call(), machine.id.clone());
        let record = self.ledger.find(&message.message_id).map(|known| &self.ledger[known]);
        let from_outside = record.filter(|record| record.carries.count == 0 && record.filed.is_none());
        if let Some(label) = from_outside.and_then(|record| record.label.as_ref()) {
            self.record(WorldEvent::Label { machine: id, call, label: label.to_string() })?;
        }
        let event = self.exchange(index, InputKind::File { call, message }, None)?;
        if let EventKind::Exchange { reply, lost: false, .. } = &event.kind
            && let Some(answer) = reply.outputs.iter().find_map(file_answer)
        {
            self.network.send(index, packet.answered(answer));
        }
        self.answer_doors(index)
    }

    pub(super) fn replay(&mut self, replay: &Replay) -> Flow {
        let found = match &replay.message {
            Some(label) => self.ledger.message(label).and_then(|message| {
                let id = self.ledger.id(message);
                self.post.sent.iter().find_map(|(&to, sent)| Some((to, sent.get(id)?)))
            }),
            None => {
                let to = self.machine(&replay.to)?;
                self.post.sent.get(&to).and_then(|sent| Some((to, sent.values().nth_back(replay.back)?)))
            }
        };
        let (to, json) = found.ok_or(Halt::Inapplicable)?;
        self.network.introduce(Packet::carry(NO_SERIAL, None, Some(to), json.clone()));
        self.note(format!("the hub replays an old carry to {}", self.host_name(to)))
    }

    pub(super) fn file(&mut self, file: &File) -> Flow {
        let machine = self.machine(&file.to.machine)?;
        let (first, kind) = (&self.machines[0].id.clone(), file.kind());
        let to = file.to.on(first);
        self.mail += 1;
        let in_reply_to = match &file.in_reply_to {
            Some(label) => {
                Some(self.ledger.id(self.ledger.message(label).ok_or(Halt::Inapplicable)?).clone())
            }
            None => (kind == Kind::Notice).then(|| format!("before-outside-{}", self.mail).into()),
        };
        let text = file.text.clone().unwrap_or_else(|| self.default_text(file.label.as_ref()));
        let text = sized(&text, self.optional(machine, &file.text_bytes)?, None)?;
        // No node accepts an empty text, so none would carry one.
        applies(!text.is_empty())?;
        self.count_text(text.len() as u64)?;
        let expires_in = self.optional(machine, &file.expires_in)?.map(Millis);
        applies(expires_in.is_none_or(is_valid_deadline))?;
        let says = if file.undelivered.is_some() { Notice::Expired } else { Notice::Idle };
        let mut message = Message {
            message_id: file.id.clone().unwrap_or_else(|| format!("outside-{}", self.mail).into()),
            kind,
            caller: Some(file.caller.clone().unwrap_or_else(|| self.owner(&to))),
            text: text.into(),
            source: Some("external_inbox".into()),
            importance: Some(Importance::Normal),
            notify: file.notify.as_ref().map(|subscriber| subscriber.on(first)),
            in_reply_to,
            notice: (kind == Kind::Notice).then_some(file.notice.unwrap_or(says)),
            unknown: Default::default(),
            machine: to.machine,
            session_id: to.session_id,
        };
        message.set_undelivered(file.undelivered);
        message.set_sender(file.from.as_ref().map(|sender| sender.on(first)));
        message.set_bounce_to(file.bounce_to.as_ref().map(|sender| sender.on(first)));
        message.set_steer(file.steer);
        message.set_expires_in_ms(expires_in);
        if let Some(label) = &file.label {
            let message = Some(self.ledger.enter(&message.message_id));
            self.ledger.name(label, Named { machine, travels: false, message, receipt: None });
            self.marks.insert(label.clone(), self.now);
        }
        self.network.introduce(self.post.packet(NO_SERIAL, None, Some(machine), &message));
        Ok(())
    }
}

fn file_answer(output: &Output) -> Option<Answer> {
    match output {
        Output::FileResult { outcome: FileOutcome::Filed, .. } => Some(Answer::Filed),
        Output::FileResult { outcome: FileOutcome::Refused, .. } => Some(Answer::RefusedByMachine),
        _ => None,
    }
}
