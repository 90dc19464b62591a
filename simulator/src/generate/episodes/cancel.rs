//! Taking mail back.

use inbox_protocol::{
    Feature::Keys,
    MachineId,
    Profile::{Auth, Durable, Wake},
    SessionState,
};

use crate::{
    generate::writer::Writer,
    scenario::{Cancel, Crash, DEFAULT_OWNER, InputType, Label, Step},
};

pub(super) fn cancel_in_any_state(w: &mut Writer) {
    let mut send = w.patient_request();
    if w.has(Keys) && w.dice.percent(50) {
        w.add_key(&mut send);
    }
    if w.has(Auth) && w.dice.percent(40) {
        w.trust_the_colleague();
        send.caller = Some(w.cast.colleague.clone());
    }
    let state = w.any_state();
    let placed = w.put_in(state, send);
    if w.dice.percent(50) {
        w.post();
    }
    w.gap();
    if w.has(Durable) && w.dice.percent(15) {
        let (machine, after) = (Some(placed.holder.clone()), Some(InputType::Cancel));
        w.push(Step::Crash(Crash { machine, after, skip: 0, lose_reply: true, restart: true }));
    }
    w.cancel(&placed.label, &placed.holder);
    let cancelled = w.mark();
    w.follow_up(&placed);
    if w.dice.percent(40) {
        w.wait_for_limit(&cancelled, &placed.holder, "key_retention");
    }
    w.cancel(&placed.label, &placed.holder);
}

/// Some of a queue's mail is withdrawn, which makes room and moves nothing else.
pub(super) fn cancel_among_others(w: &mut Writer) {
    w.make(SessionState::Busy);
    let sent: Vec<_> = (0..w.dice.between(2, 5)).map(|_| w.post()).collect();
    if w.has(Wake) && w.dice.percent(30) {
        w.upset_door();
    }
    for _ in 0..w.dice.between(1, 3) {
        if w.dice.percent(25) {
            w.push(Step::Rush);
            w.end_turn();
        }
        let (message, holder) = (w.dice.pick(&sent), w.route.to.machine.clone());
        w.cancel(&message, &holder);
        w.gap();
        if w.dice.percent(40) {
            w.post();
        }
    }
    w.push(Step::Turns(w.target()));
}

pub(in crate::generate) fn cancel_something(w: &mut Writer) {
    let recent: Vec<_> = w.sent.iter().rev().take(3).map(|(label, _)| label.clone()).collect();
    let holder = w.either_end();
    if recent.is_empty() || w.dice.percent(8) {
        let id = Some(w.dice.pick(&["nothing", "0", "%", "*"]).into());
        w.push(Step::Cancel(Cancel { id, on: Some(holder), ..Cancel::default() }));
    } else {
        let message = w.dice.pick(&recent);
        w.cancel(&message, &holder);
    }
}

impl Writer {
    /// Mostly by the message's own caller.
    pub(super) fn cancel(&mut self, message: &Label, on: &MachineId) {
        let caller = (self.has(Auth) && self.dice.percent(45))
            .then(|| if self.dice.percent(60) { DEFAULT_OWNER.into() } else { self.other_caller() });
        let on = (self.cast.machines.len() > 1).then(|| on.clone());
        self.push(Step::Cancel(Cancel { message: Some(message.clone()), id: None, on, caller }));
    }
}
