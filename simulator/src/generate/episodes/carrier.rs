//! Mail between machines.

use inbox_protocol::{
    Kind,
    Profile::{Auth, Durable, IdleNotice, UserTurn},
    SessionState,
};

use crate::{
    generate::writer::{Writer, expr},
    scenario::{File, HubAction, Label, Network, Replay, Send, SessionRef, Step},
};

pub(super) fn offline_machine(w: &mut Writer) {
    w.go_remote();
    let (via, peer) = (w.route.via.clone(), w.route.to.machine.clone());
    if w.dice.percent(20) {
        w.upset_hub();
        w.post();
    }
    if w.dice.percent(20) {
        let latency = Some(expr("last_retry / 8 + 1ms"));
        w.push(Step::Network(Network {
            latency,
            timeout: Some(expr("2 * last_retry + 9ms")),
            ..Network::default()
        }));
    }
    w.take_target_offline();
    let first = w.post();
    for _ in 0..w.dice.between(1, 5) {
        match w.dice.between(0, 9) {
            0..=3 => {
                let span = w.dice.pick(&["last_retry / 3", "last_retry / 2", "last_retry - 1ms"]);
                w.wait(span);
                if w.dice.percent(60) {
                    w.route.to = w.session_on(&peer);
                }
                w.post();
            }
            4 | 6 => {
                let does = w.dice.pick(&[HubAction::Unreachable, HubAction::Refuse, HubAction::Hold]);
                w.set_hub(does, Some(1));
                w.next_deadline(&via);
            }
            5 => w.step_clock(),
            _ => w.next_deadline(&via),
        }
        w.gap();
    }
    match w.dice.between(0, 9) {
        0..=3 => {
            w.wait("offline_ceiling + 2 * last_retry");
            w.after_expiry(&first);
        }
        4 => w.sleep_through(&via, "offline_ceiling + 1ms"),
        5 => {
            w.push(Step::Kill(via.clone()));
            w.wait("offline_ceiling + last_retry");
        }
        _ => {}
    }
    w.push(Step::Heal);
    if w.dice.percent(30) {
        w.post();
    }
    w.wait("last_retry");
}

/// Mail in several lanes, some of it in a retry wait, meets the start and the end of pacing.
pub(super) fn pacing_of_several_lanes(w: &mut Writer) {
    w.go_remote();
    let route = w.route.clone();
    let elsewhere: Vec<_> = w.cast.sessions.iter().filter(|at| at.machine != route.via).cloned().collect();
    let is_refused = w.dice.percent(40);
    for to in elsewhere.iter().rev().take(3).chain([&route.to]) {
        w.route.to = to.clone();
        w.set_hub(HubAction::Offline, None);
        let mut send = w.patient_request();
        if w.dice.percent(25) {
            send.to = Some(SessionRef { session: "nobody".into(), ..w.target() });
        }
        w.send(send);
        w.wait("last_retry / 8");
    }
    if w.dice.percent(40) {
        // One probe stays open for longer than the gap between two.
        w.push(Step::Network(Network { timeout: Some(expr("3 * last_retry")), ..Network::default() }));
        w.set_hub(HubAction::Hold, Some(1));
        w.wait("2 * last_retry + 1ms");
        w.push(Step::Release(route.to.machine.clone()));
    }
    if is_refused {
        w.set_hub(HubAction::Refuse, Some(2));
        w.wait("last_retry");
    }
    w.gap();
    w.set_hub(HubAction::Relay, None);
    w.wait("last_retry + 1ms");
    w.gap();
}

/// A carry from before the pacing is answered during it, while other mail has a retry wait running.
pub(super) fn late_answer(w: &mut Writer) {
    w.go_remote();
    let peer = w.route.to.machine.clone();
    let mut answers = [HubAction::Hold, HubAction::Refuse, HubAction::Offline];
    if w.dice.percent(30) {
        w.dice.shuffle(&mut answers);
    }
    let lanes = [
        w.target(),
        SessionRef { session: "nobody".into(), ..w.target() },
        SessionRef { session: "none".into(), ..w.target() },
    ];
    for (does, to) in answers.into_iter().zip(lanes) {
        w.set_hub(does, Some(1));
        let send = Send { to: Some(to), ..w.plain_request() };
        w.send(send);
    }
    w.gap();
    w.push(Step::Release(peer));
    w.wait("first_retry + 1ms");
}

/// The ceiling counts from the first `offline` answer since the machine last answered itself.
pub(super) fn second_outage(w: &mut Writer) {
    w.go_remote();
    w.take_target_offline();
    let mut send = w.patient_request();
    if w.dice.percent(50) {
        // The machine refuses this one, so it waits through both outages.
        send.to = Some(SessionRef { session: "nobody".into(), ..w.target() });
    }
    w.send(send);
    let span = w.dice.pick(&["last_retry / 2", "offline_ceiling / 2", "offline_ceiling - last_retry"]);
    w.wait(span);
    w.push(Step::Heal);
    w.next_deadline(&w.route.via.clone());
    w.take_target_offline();
    w.gap();
    w.post();
    w.wait("offline_ceiling + 2 * last_retry");
}

pub(super) fn failing_carries(w: &mut Writer) {
    w.go_remote();
    let mut send = w.patient_request();
    match w.dice.between(0, 5) {
        0 => send.to = Some(SessionRef { session: "nobody".into(), ..w.target() }),
        1 if w.has(Auth) => send.caller = Some(w.cast.stranger.clone()),
        2 => {
            w.push(Step::Network(Network { timeout: Some(expr("first_retry")), ..Network::default() }));
            let does = w.dice.pick(&[HubAction::Lose, HubAction::LoseAnswer]);
            w.set_hub(does, None);
        }
        _ => {
            let does = w.dice.pick(&[HubAction::Refuse, HubAction::Unreachable]);
            w.set_hub(does, None);
        }
    }
    let first = w.send(send);
    for _ in 0..w.dice.between(1, 4) {
        if w.dice.percent(35) {
            w.post();
        }
        w.gap();
        w.next_deadline(&w.route.via.clone());
    }
    if w.dice.percent(75) {
        w.wait("remote_wake_lifetime + wake_attempts * last_retry");
        w.after_expiry(&first);
    }
    if w.dice.percent(50) {
        w.set_hub(HubAction::Relay, None);
        w.wait("last_retry");
    }
}

pub(super) fn open_carry(w: &mut Writer) {
    w.go_remote();
    let does = w.dice.pick(&[HubAction::Hold, HubAction::HoldAnswer]);
    let times = w.dice.percent(60).then_some(1);
    w.set_hub(does, times);
    w.post();
    for _ in 0..w.dice.between(1, 3) {
        match w.dice.between(0, 5) {
            0 => drop(w.post()),
            1 if w.has(Durable) => w.push(Step::Restart(w.route.via.clone())),
            2 => w.wait("30s + first_retry"),
            _ => w.interfere(),
        }
    }
    w.push(Step::Release(w.route.to.machine.clone()));
    w.gap();
}

pub(super) fn carried_in_again(w: &mut Writer) {
    w.go_remote();
    w.make_any_state();
    let message = w.post();
    let peer = w.route.to.machine.clone();
    for _ in 0..w.dice.between(2, 3) {
        w.gap();
        match w.dice.between(0, 7) {
            0 => w.make(SessionState::Idle),
            1 => w.push(Step::Read(w.target())),
            2 => w.push(Step::Restart(peer.clone())),
            3 | 4 => {
                w.make(SessionState::Idle);
                w.wait_for_limit(&message, &peer, "filed_id_retention");
            }
            5 => w.fill_queue(0),
            6 if w.has(Auth) => w.change_allowed(),
            _ => {}
        }
        w.push(Step::Replay(Replay { message: Some(message.clone()), ..Replay::default() }));
    }
    w.make(SessionState::Idle);
}

pub(super) fn mail_from_outside(w: &mut Writer) {
    w.make_any_state();
    if w.dice.percent(30) {
        w.go_local();
        w.fill_queue(-1);
    }
    for _ in 0..w.dice.between(2, 4) {
        let mut file = w.outside_message();
        file.kind = (w.has(UserTurn) && w.dice.percent(30)).then_some(Kind::UserTurn);
        file.caller = (w.has(Auth) && w.dice.percent(50)).then(|| w.other_caller());
        match w.dice.between(0, 6) {
            0 | 1 => file.text_bytes = Some(w.text_limit()),
            2 => file.to.session = "nobody".into(),
            3 if w.has(IdleNotice) => {
                let subscriber = w.dice.pick(&w.cast.sessions);
                file.notify = Some(w.name(&subscriber));
            }
            _ => {}
        }
        w.add_features_to(&mut file);
        w.file(file);
        w.gap();
    }
}

pub(super) fn bad_network(w: &mut Writer) {
    w.go_remote();
    w.change_network();
    for _ in 0..w.dice.between(2, 5) {
        w.post();
        w.gap();
        if w.dice.percent(50) {
            w.wait("first_retry");
        }
    }
    w.wait("3 * last_retry");
}

impl Writer {
    pub(super) fn take_target_offline(&mut self) {
        let peer = self.route.to.machine.clone();
        let step =
            self.dice.pick(&[Step::PowerOff, Step::PowerOff, Step::Partition, Step::Partition, Step::Kill]);
        self.push(step(peer));
    }

    /// A message for the target, from a machine outside the run.
    pub(super) fn outside_message(&mut self) -> File {
        File { label: Some(self.label("f")), ..File::to(self.target()) }
    }

    pub(super) fn file(&mut self, file: File) -> Option<Label> {
        let label = file.label.clone();
        self.push(Step::File(Box::new(file)));
        label
    }
}
