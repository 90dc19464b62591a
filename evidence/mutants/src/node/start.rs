//! The start of a process, and what it makes of the calls that a kill cut off.

use std::mem;

use inbox_protocol::open::{
    Feature, Init, MessageState, Output, ParamOverrides, Profile, Ready, Reason, Timestamp,
};

use super::{
    Design, Engine,
    disk::{Attempt, Disk},
    schedule::Timer,
};

impl Engine {
    pub(super) fn start(design: &Design, init: &Init, now: Timestamp, disk: Disk) -> Self {
        let choices = design.choices.clone();
        let mut ready = Ready::new(&design.name, env!("CARGO_PKG_VERSION"), &choices.profiles)
            .with_features(&choices.features);
        if choices.lists_unknown_feature {
            ready.features.push("telepathy".into());
        }
        ready.params = Some(choices.params).filter(|own| *own != ParamOverrides::default());
        // It survives only the kills that its claims oblige it to.
        let restarts = choices.has(Profile::Wake) || choices.has(Feature::Restart);
        let survives = choices.has(Profile::Durable) || restarts && disk.open.is_empty();
        let mut engine = Self {
            flaws: design.flaws.clone(),
            hooks: design.hooks,
            machine: init.machine.clone(),
            params: ready.params_over(init.params),
            now,
            sessions: init.sessions.iter().map(|s| (s.session_id.clone(), s.clone())).collect(),
            disk: if survives { disk } else { Disk::default() },
            repeats: Vec::new(),
            outputs: vec![Output::Ready(Box::new(ready))],
            last_filing: None,
            calls_made: 0,
            timer: Timer::new(now),
            choices,
        };
        if let Some(hook) = engine.hooks.at_start {
            hook(&mut engine);
        }
        if let Some((param, by)) = engine.hooks.skew {
            let skewed = engine.params.get(param).saturating_add_signed(by);
            engine.params.set(param, skewed);
        }
        engine
    }

    pub(super) fn recover(&mut self) {
        while let Some(attempt) = self.disk.open.first().map(|open| open.0).and_then(|c| self.disk.close(c)) {
            self.cut_off(attempt);
        }
        // How a turn ended while the node was down is not known, so nothing stays held.
        self.disk.waiting_mut().for_each(|stored| stored.held = false);
        let sessions = mem::take(&mut self.sessions);
        sessions.values().for_each(|session| self.watch(&session.session_id, session.state));
        self.sessions = sessions;
    }

    fn cut_off(&mut self, attempt: Attempt) {
        let places = match attempt {
            // DUR-1: no failure is counted, and for OFF-2 it ends now.
            Attempt::Carry { to, place, .. } => {
                self.disk.mailbox.entry(place).and_modify(|stored| stored.may_have_arrived = true);
                self.disk.peers.entry(to.machine).or_default().last_ended = Some(self.now);
                return;
            }
            Attempt::Offer { places, .. } => places,
            Attempt::Undecided(undecided) => {
                let at_start = (self.disk.take_place(), self.now);
                let (place, at) =
                    if self.choices.backdates_cut_requests { undecided.arrival } else { at_start };
                let id = undecided.message.message_id.clone();
                let receipt = undecided.asked.request.receipt(Reason::Unconfirmed, Some(id));
                self.use_key(&undecided.asked, &receipt, at, Some(place));
                self.file_at(undecided.message, place, at);
                vec![place]
            }
        };
        for place in places {
            self.end_wake(place, MessageState::Unconfirmed, self.choices.counts_cut_offer_as_turn); // DUR-2
        }
    }
}
