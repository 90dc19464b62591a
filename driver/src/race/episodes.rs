//! The plan: short episodes that each aim a few calls at one moment, and then fall silent until the session rests.
//! The silence matters most, since later mail heals a lost wake-up.

use std::time::Instant;

use inbox_protocol::open::Feature;
use inbox_simulator::Dice;

use super::{
    history::{Mode, Move},
    player::{Halt, Letter, Played, Player, pause},
};
use crate::wire::Delivery;

/// Every model call repeats the conversation, so a session is kept short.
const EPISODES_PER_SESSION: u64 = 30;
/// More calls than any mail of one episode can explain.
const ENDLESS_CALLS: usize = 10_000;

/// What is fixed for a whole race.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub seed: u64,
    pub callers: u64,
    pub can_abort: bool,
    pub cuts_power: bool,
}

/// What the model does at the moment that is aimed at.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Answer(Move),
    Abort,
}

/// Plays one session from its `open` to its drain.
pub(super) struct Episodes<'a> {
    player: Player<'a>,
    plan: Plan,
    dice: Dice,
    /// The keyed messages of this episode, which a caller would send again after a kill.
    keyed: Vec<Letter>,
    /// Whether this episode's kill cut the power, if it made one.
    killed: Option<bool>,
}

type Episode<'a> = fn(&mut Episodes<'a>) -> Played;

impl<'a> Episodes<'a> {
    pub(super) fn play(player: Player<'a>, plan: Plan, number: u64) -> Played {
        let mut this = Self { player, plan, dice: Dice::new(plan.seed), keyed: Vec::new(), killed: None };
        let opened = this.player.open();
        this.survive(opened)?;
        for episode in 0..EPISODES_PER_SESSION {
            // Dice of its own, so that what timing does to one episode changes no other.
            let place = number * EPISODES_PER_SESSION + episode;
            this.dice = Dice::new(plan.seed ^ place.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            this.keyed.clear();
            let played = this.episode(episode > 0).and_then(|()| this.settle());
            this.survive(played)?;
            if this.player.runtime.stage.lock().is_ending {
                break;
            }
        }
        let drained = this.drain();
        this.survive(drained)
    }

    /// After a kill, opens the session again and drains it.
    fn survive(&mut self, mut played: Played) -> Played {
        while let Err(Halt::Killed) = played {
            played = self.recover();
        }
        played
    }

    fn recover(&mut self) -> Played {
        self.player.open()?;
        // The second kill is of the same kind, so that a loss has one cause.
        if let Some(power_cut) = self.killed.take().filter(|_| self.dice.percent(10)) {
            pause(self.dice.between(0, 3000) as i64);
            return self.player.kill(power_cut);
        }
        if self.dice.percent(70) {
            self.keyed.truncate(self.plan.callers as usize);
            self.player.send(&self.keyed)?;
        }
        self.drain()?;
        self.player.session(&mut *self.player.state()?).is_recovering = false;
        Ok(())
    }

    /// A session's first episode makes no kill, so that even a slow runtime is also judged without one.
    fn episode(&mut self, may_kill: bool) -> Played {
        if may_kill && let Some(power_cut) = self.claim_kill()? {
            self.killed = Some(power_cut);
            self.before_a_kill(power_cut)?;
            return self.player.kill(power_cut);
        }
        let with = |feature, weight| if self.has(feature) { weight } else { 0 };
        let episodes: [(u64, Episode); 5] = [
            (40, Self::at_the_end_of_a_turn),
            (15, Self::at_an_idle_session),
            (with(Feature::Keys, 12), Self::one_key_together),
            (8 + with(Feature::Steer, 12), Self::at_a_step),
            (8, Self::storm),
        ];
        self.dice.weighted(&episodes)(self)
    }

    /// Takes on the next kill if it is due, and every session has been drained since the last.
    fn claim_kill(&self) -> Played<Option<bool>> {
        let mut state = self.player.state()?;
        let is_calm = state.sessions.values().all(|session| !session.is_recovering);
        let claimed = state.next_kill.take_if(|due| is_calm && *due <= Instant::now());
        Ok(claimed.map(|_| self.plan.cuts_power && state.kills % 2 == 1))
    }

    fn at_the_end_of_a_turn(&mut self) -> Played {
        if !self.start_turn()? || (self.dice.percent(15) && !self.step()?) {
            return Ok(());
        }
        // A lost wake-up needs an empty queue, and a race with the queue's drain needs mail in it.
        let waiting = if self.dice.percent(50) { self.queue_some()? } else { Vec::new() };
        let aborts = if self.plan.can_abort { 6 } else { 0 };
        let (end, fail) = (Moment::Answer(Move::End), Moment::Answer(Move::Fail));
        let moment = self.dice.weighted(&[(88, end), (6, fail), (aborts, Moment::Abort)]);
        self.aim_something(moment, &waiting, 15)?;
        // Only a completed turn makes mail due that a runtime may hold back.
        if moment == end { Ok(()) } else { self.drain() }
    }

    fn at_an_idle_session(&mut self) -> Played {
        let (count, mode) = (self.several(), self.urgent_mode());
        let modes = match self.dice.between(0, 9) {
            0..5 => vec![mode; count],
            5..8 => vec![Mode::of(Delivery::AfterTurn); count],
            _ => Vec::from_iter((0..count).map(|_| self.any_mode(15))),
        };
        let letters = Vec::from_iter(modes.into_iter().map(|mode| self.letter(mode)));
        self.together(&letters)?;
        // A second turn shows only while the first is held.
        self.player.await_answers()?;
        pause(self.dice.between(0, 2000) as i64);
        Ok(())
    }

    fn one_key_together(&mut self) -> Played {
        if self.dice.percent(50) && !self.start_turn()? {
            return Ok(());
        }
        let mode = Mode { keyed: true, ..self.any_mode(15) };
        let letters = vec![self.letter(mode); self.several()];
        self.together(&letters)
    }

    fn at_a_step(&mut self) -> Played {
        if !self.start_turn()? {
            return Ok(());
        }
        for _ in 0..self.dice.between(1, 3) {
            if self.dice.percent(50) {
                // The tool answer comes right on the receipt.
                let mode = self.waiting_mode(75);
                self.queue(mode)?;
                self.player.answer(Move::Tool)?;
            } else {
                let waiting = if self.dice.percent(40) { self.queue_some()? } else { Vec::new() };
                self.aim_something(Moment::Answer(Move::Tool), &waiting, 60)?;
            }
            if !self.player.await_turn_or_rest()? {
                break;
            }
        }
        Ok(())
    }

    /// All callers send, with no aim, while turns come and go.
    fn storm(&mut self) -> Played {
        for _ in 0..self.dice.between(2, 6) {
            let count = self.several();
            let letters = Vec::from_iter((0..count).map(|_| self.any_letter(20)));
            self.together(&letters)?;
            let answer = self.dice.weighted(&[(3, Move::End), (1, Move::Tool)]);
            self.player.answer(answer)?;
            self.player.await_answers()?;
        }
        Ok(())
    }

    /// Leads up to a kill, which follows as soon as this returns.
    fn before_a_kill(&mut self, power_cut: bool) -> Played {
        let kind = self.dice.between(0, 99);
        if kind >= 90 {
            // While a message goes into an idle session.
            let letter = self.any_letter(15);
            self.player.send(&[letter])?;
            return self.pause_after();
        }
        if !self.start_turn()? {
            return Ok(());
        }
        let waiting = if kind >= 55 || self.dice.percent(30) { self.queue_some()? } else { Vec::new() };
        match kind {
            // Right on an answer, while a call is held: nothing is going in, so all of it is owed.
            0..55 => {
                self.player.await_answers()?;
                self.player.session(&mut *self.player.state()?).kill_on_answer = Some(power_cut);
                match waiting.last().filter(|_| self.has(Feature::Cancel) && self.dice.percent(50)) {
                    Some(letter) => self.player.cancel(letter.token)?,
                    None => {
                        let mode = self.waiting_mode(15);
                        let letter = self.letter(mode);
                        self.player.send(&[letter])?;
                    }
                }
                self.player.await_answers()
            }
            // Between a send and its receipt. Its key is tried again.
            55..65 => {
                let mode = Mode { keyed: self.has(Feature::Keys), ..self.waiting_mode(15) };
                let letter = self.letter(mode);
                self.player.send(&[letter])?;
                self.pause_after()
            }
            // While mail leaves the queue, or as soon as it has arrived.
            _ => {
                let answer = self.dice.weighted(&[(4, Move::End), (1, Move::Tool)]);
                self.player.answer(answer)?;
                if kind < 80 { self.pause_after() } else { self.player.await_turn_or_rest().map(drop) }
            }
        }
    }

    /// Makes the session busy, by a prompt or by mail. False if no turn came of it.
    fn start_turn(&mut self) -> Played<bool> {
        if self.dice.percent(50) {
            self.player.prompt()?;
        } else {
            let letter = self.any_letter(15);
            self.player.send(&[letter])?;
        }
        let has_started = self.player.await_turn_or_rest()?;
        self.player.await_answers()?;
        Ok(has_started)
    }

    fn step(&mut self) -> Played<bool> {
        self.player.answer(Move::Tool)?;
        self.player.await_turn_or_rest()
    }

    /// Sends a message, and waits for its receipt.
    fn queue(&mut self, mode: Mode) -> Played<Letter> {
        let letter = self.letter(mode);
        self.player.send(&[letter])?;
        self.player.await_answers().map(|()| letter)
    }

    fn queue_some(&mut self) -> Played<Vec<Letter>> {
        let modes =
            Vec::from_iter((0..self.dice.weighted(&[(3, 1), (1, 2), (1, 3)])).map(|_| self.waiting_mode(20)));
        modes.into_iter().map(|mode| self.queue(mode)).collect()
    }

    /// Sends in one write, or a moment apart.
    fn together(&mut self, letters: &[Letter]) -> Played {
        if self.dice.percent(65) {
            return self.player.send(letters);
        }
        letters.iter().try_for_each(|letter| {
            pause(self.dice.between(0, 1000) as i64);
            self.player.send(&[*letter])
        })
    }

    /// Aims a send, several, a cancel or a repeated key at `moment`. `steer` is a percentage of the sends.
    fn aim_something(&mut self, moment: Moment, waiting: &[Letter], steer: u64) -> Played {
        let target = (!waiting.is_empty()).then(|| self.dice.pick(waiting));
        if let Some(Letter { token, .. }) =
            target.filter(|_| self.has(Feature::Cancel) && self.dice.percent(40))
        {
            return self.aim(moment, |player| player.cancel(token));
        }
        let letters = match target.filter(|letter| letter.mode.keyed && self.dice.percent(50)) {
            Some(letter) => vec![letter],
            None if self.dice.percent(75) => vec![self.any_letter(steer)],
            None => Vec::from_iter((0..self.several()).map(|_| self.any_letter(steer))),
        };
        self.aim(moment, |player| player.send(&letters))?;
        // Now and then the caller goes on as soon as it has its receipt.
        match self.dice.between(0, 9) {
            0 => {
                self.player.await_answers().and_then(|()| self.queue(Mode::of(Delivery::AfterTurn)).map(drop))
            }
            1 if self.has(Feature::Cancel) => {
                self.player.await_answers().and_then(|()| self.player.cancel(letters[0].token))
            }
            _ => Ok(()),
        }
    }

    fn aim(&mut self, moment: Moment, shoot: impl FnOnce(&Player) -> Played) -> Played {
        let (offset, player) = (self.offset()?, &self.player);
        let release = || match moment {
            Moment::Answer(answer) => player.answer(answer),
            Moment::Abort => player.abort(),
        };
        if offset < 0 {
            shoot(player)?;
            pause(-offset);
            release()
        } else {
            release()?;
            pause(offset);
            shoot(player)
        }
    }

    /// Microseconds from a moment: mostly from 1 ms before to 2 ms after, and else as far as this runtime is slow.
    fn offset(&mut self) -> Played<i64> {
        let state = self.player.state()?;
        let measured = (state.round_trip.as_micros() as i64, state.reaction.as_micros() as i64);
        drop(state);
        let (before, after) = self.dice.weighted(&[(55, (1000, 2000)), (15, (200, 500)), (30, measured)]);
        Ok(-before + (before + after) * self.dice.between(0, 1000) as i64 / 1000)
    }

    fn pause_after(&mut self) -> Played {
        self.offset().map(|offset| pause(offset.abs()))
    }

    /// Plays short turns until the session is at rest.
    fn settle(&mut self) -> Played {
        for _ in 0..ENDLESS_CALLS {
            if !self.player.await_turn_or_rest()? {
                return Ok(());
            }
            self.player.await_answers()?;
            let answer = self.dice.weighted(&[(7, Move::End), (1, Move::Tool)]);
            self.player.answer(answer)?;
        }
        let problem =
            format!("the session {} calls the model again however often its turn is ended", self.player.id);
        Err(self.player.runtime.error(problem).into())
    }

    fn drain(&mut self) -> Played {
        self.settle()?;
        self.player.prompt()?;
        self.settle()
    }

    fn has(&self, feature: Feature) -> bool {
        self.player.runtime.has(feature)
    }

    /// How many callers act together.
    fn several(&mut self) -> usize {
        let most = if self.dice.percent(50) { self.plan.callers.min(3) } else { self.plan.callers };
        self.dice.between(most.min(2), most) as usize
    }

    fn letter(&mut self, mode: Mode) -> Letter {
        let letter = self.player.letter(mode);
        self.keyed.extend(mode.keyed.then_some(letter));
        letter
    }

    fn any_letter(&mut self, steer: u64) -> Letter {
        let mode = self.any_mode(steer);
        self.letter(mode)
    }

    fn any_mode(&mut self, steer: u64) -> Mode {
        if self.dice.percent(20) { self.urgent_mode() } else { self.waiting_mode(steer) }
    }

    /// A mode in which mail waits for a busy session.
    fn waiting_mode(&mut self, steer: u64) -> Mode {
        let is_now = self.dice.percent(12) && self.has(Feature::Now);
        Mode {
            steer: self.dice.percent(steer) && self.has(Feature::Steer),
            keyed: self.dice.percent(20) && self.has(Feature::Keys),
            ..Mode::of(if is_now { Delivery::Now } else { Delivery::AfterTurn })
        }
    }

    /// The most pressing mode that the runtime has.
    fn urgent_mode(&mut self) -> Mode {
        let (immediate, now) = (self.has(Feature::Immediate), self.has(Feature::Now));
        let mode = match self.dice.between(0, 9) {
            0 if immediate && now => Mode { strict: true, ..Mode::of(Delivery::Now) },
            kind if now && (kind < 3 || !immediate) => Mode::of(Delivery::Now),
            _ if immediate => Mode::of(Delivery::Immediate),
            _ => Mode::of(Delivery::AfterTurn),
        };
        Mode { keyed: self.dice.percent(10) && self.has(Feature::Keys), ..mode }
    }
}
