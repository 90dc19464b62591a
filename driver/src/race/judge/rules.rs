//! The table of findings. Each message gets at most one, so that one fault has one name.

use inbox_protocol::open::{MessageId, RuleId};

use super::facts::{Facts, Kill, Message, Origin, Rest};
use crate::{
    race::history::{Place, Token},
    wire::Delivery,
};

#[derive(Default)]
pub(super) struct Verdict {
    pub breaches: Vec<Breach>,
    /// A rule, once for each time that it could have been broken.
    pub exercised: Vec<RuleId>,
    pub arrived: u64,
    pub unknown: u64,
}

pub(super) struct Breach {
    pub rule: RuleId,
    pub message_id: Option<MessageId>,
    pub expected: String,
    pub seen: String,
    pub proof: Vec<Place>,
}

impl Breach {
    fn new(rule: RuleId, expected: impl ToString, seen: impl ToString) -> Self {
        Self {
            rule,
            message_id: None,
            expected: expected.to_string(),
            seen: seen.to_string(),
            proof: Vec::new(),
        }
    }

    fn shown_by(mut self, places: impl IntoIterator<Item = Place>) -> Self {
        self.proof.extend(places);
        self
    }
}

pub(super) fn judge(facts: &Facts, key_retention_us: u64) -> Verdict {
    let mut verdict = Verdict::default();
    verdict.breaches.extend(facts.two_turns.map(|places| {
        Breach::new(RuleId::Queue1, "one turn at a time", "a second model call while the first is held")
            .shown_by(places)
            .shown_by(sends_brought_by(facts, &places[..2]))
    }));
    for (&token, message) in &facts.messages {
        let mut case = Case { facts, token, message, key_retention_us, exercised: &mut verdict.exercised };
        let breach = case.breach();
        let (is_mail, has_arrived) = (message.mode().is_some(), message.arrived().is_some());
        let is_settled = breach.is_some() || message.is_refused() || message.cancelled().is_some();
        verdict.arrived += u64::from(is_mail && has_arrived);
        verdict.unknown += u64::from(is_mail && !has_arrived && !is_settled && !message.went_astray);
        verdict.breaches.extend(breach.map(|breach| {
            let message_id = message.acceptances().find_map(|(_, receipt)| receipt.message_id.clone());
            Breach { message_id, ..breach }.shown_by(message.sent()).shown_by(message.accepted())
        }));
    }
    verdict
}

/// The send of the first text that each of `calls` brings.
fn sends_brought_by<'a>(facts: &'a Facts, calls: &'a [Place]) -> impl Iterator<Item = Place> + 'a {
    let leads =
        |message: &&Message| message.arrivals.iter().any(|it| it.position == 0 && calls.contains(&it.call));
    facts.messages.values().filter(leads).filter_map(Message::sent)
}

/// One message before the judge.
struct Case<'a> {
    facts: &'a Facts,
    token: Token,
    message: &'a Message,
    key_retention_us: u64,
    exercised: &'a mut Vec<RuleId>,
}

/// A way of being late, and the place at which that showed.
type Lateness = Option<(Place, Breach)>;

impl Case<'_> {
    fn breach(&mut self) -> Option<Breach> {
        if self.message.went_astray && self.message.arrivals.is_empty() {
            return None;
        }
        let wrong = [self.unasked_for(), self.repeated(), self.altered(), self.cancelled(), self.in_a_step()];
        // What held a message up first is the cause of whatever passed it later.
        let late = [self.left_at_rest(), self.left_by_a_step(), self.kept_waiting(), self.overtaken()];
        let first_lateness = late.into_iter().flatten().min_by_key(|(showed, _)| *showed);
        let held_back = self.held_back();
        let must = wrong.into_iter().flatten().next().or(first_lateness.map(|(_, breach)| breach));
        must.map(|breach| self.charged_to_a_power_cut(breach)).or(held_back)
    }

    /// A write that is taken back shows as lost mail, a forgotten key, a withdrawal undone or a second arrival.
    /// That is one fault, under DISK-1, unless the message also met a plain kill.
    fn charged_to_a_power_cut(&self, breach: Breach) -> Breach {
        let message = self.message;
        let since = if breach.rule == RuleId::Msg2 { message.arrived() } else { message.sent() };
        let (Some(since), Some(&shown)) = (since, breach.proof.iter().max()) else { return breach };
        let kills = Vec::from_iter(self.kills_between(since, shown).filter(|kill| kill.dead <= shown));
        let was_on_the_disk =
            breach.rule == RuleId::Keep1 && message.arrived().is_some() && message.sends.len() == 1;
        let is_misplaced = matches!(breach.rule, RuleId::Msg1 | RuleId::Queue1);
        let met_only_a_loss = kills.iter().all(|it| it.power_cut) && kills.iter().any(|it| it.lost_writes);
        if was_on_the_disk || is_misplaced || !met_only_a_loss {
            return breach;
        }
        Breach { rule: RuleId::Disk1, seen: format!("after a power cut, {}", breach.seen), ..breach }
            .shown_by(kills.iter().flat_map(|kill| [kill.began, kill.dead]))
    }

    fn exercises(&mut self, rule: RuleId, could_break: bool) {
        self.exercised.extend(could_break.then_some(rule));
    }

    /// Two turns at once leave no sense in "the turn" or "a step".
    fn has_one_turn_until(&self, place: Place) -> bool {
        self.facts.two_turns.is_none_or(|[_, second, _]| place < second)
    }

    fn kills_between(&self, from: Place, to: Place) -> impl Iterator<Item = &Kill> {
        self.facts.kills.iter().filter(move |kill| from < kill.dead && kill.began < to)
    }

    /// What the session's turn last did before `place`, and did first after it.
    fn turn_around(&self, place: Place) -> impl Iterator<Item = Place> + use<> {
        let events = &self.facts.turn_events;
        let (before, after) = events.split_at(events.partition_point(|event| *event < place));
        before.last().copied().into_iter().chain(after.first().copied())
    }

    fn unasked_for(&mut self) -> Option<Breach> {
        let Self { token, message, .. } = *self;
        self.exercises(RuleId::Msg1, message.arrived().is_some() || message.is_refused());
        let arrived = message.arrived()?;
        let breach = match message.origin {
            Origin::Elsewhere(_) => Breach::new(
                RuleId::Msg1,
                "only this session's own mail",
                format!("{token}, which was not sent to it"),
            ),
            _ if message.is_refused() => {
                Breach::new(RuleId::Msg1, format!("{token} never arrives, as it was refused"), "it arrives")
                    .shown_by(message.sends.iter().filter_map(|send| Some(send.receipt.as_ref()?.place)))
            }
            _ => return None,
        };
        Some(breach.shown_by([arrived]))
    }

    fn repeated(&mut self) -> Option<Breach> {
        let Self { token, message, .. } = *self;
        let is_repeat = message.sends.len() > 1;
        let answers = message.sends.iter().filter_map(|send| send.receipt.as_ref());
        let last_us = answers.map(|it| it.at_us).chain(message.sends.iter().map(|it| it.at_us)).max();
        if is_repeat && last_us?.saturating_sub(message.sends[0].at_us) > self.key_retention_us {
            return None;
        }
        self.exercises(RuleId::Ac5, is_repeat && message.accepted().is_some());
        self.exercises(RuleId::Msg2, !is_repeat && message.arrived().is_some());

        let mut named =
            message.acceptances().filter_map(|(send, it)| Some((send, it, it.message_id.as_ref()?)));
        if let Some((send, receipt, id)) = named.next()
            && let Some((other_send, other_receipt, other_id)) = named.find(|(_, _, other)| *other != id)
        {
            let breach = Breach::new(
                RuleId::Ac5,
                format!("one id for the key of {token}"),
                format!("{id} and {other_id}"),
            );
            let kills =
                self.kills_between(send.place, other_receipt.place).flat_map(|it| [it.began, it.dead]);
            return Some(
                breach
                    .shown_by([send.place, receipt.place, other_send.place, other_receipt.place])
                    .shown_by(kills),
            );
        }
        let [first, second, ..] = &message.arrivals[..] else { return None };
        let rule = if is_repeat { RuleId::Ac5 } else { RuleId::Msg2 };
        let repeat =
            message.sends.get(1).map(|send| [Some(send.place), send.receipt.as_ref().map(|it| it.place)]);
        Some(
            Breach::new(rule, format!("{token} arrives once"), "it arrives twice")
                .shown_by([first.call, second.call])
                .shown_by(repeat.into_iter().flatten().flatten())
                .shown_by(
                    self.kills_between(message.sent()?, second.call).flat_map(|it| [it.began, it.dead]),
                ),
        )
    }

    fn altered(&mut self) -> Option<Breach> {
        self.exercises(RuleId::Msg3, self.message.arrived().is_some());
        let (arrival, text) = self.message.arrivals.iter().find_map(|it| Some((it, it.altered.as_ref()?)))?;
        let expected = format!("the text of {}, byte for byte", self.token);
        Some(Breach::new(RuleId::Msg3, expected, format!("{text:?}")).shown_by([arrival.call]))
    }

    fn cancelled(&mut self) -> Option<Breach> {
        let cancel @ [_, answer] = self.message.cancelled()?;
        let arrived = self.message.arrived();
        self.exercises(
            RuleId::Cancel2,
            arrived.is_some() || self.facts.rests.iter().any(|it| it.asked > answer),
        );
        let (arrived, expected) = (arrived?, format!("{} never arrives, as it was cancelled", self.token));
        Some(
            Breach::new(RuleId::Cancel2, expected, "it arrives")
                .shown_by(cancel)
                .shown_by([arrived])
                .shown_by(self.turn_around(arrived).take(1))
                .shown_by(self.kills_between(answer, arrived).flat_map(|it| [it.began, it.dead])),
        )
    }

    fn in_a_step(&mut self) -> Option<Breach> {
        let message = self.message;
        let mode = message.mode()?;
        self.exercises(RuleId::Queue1, message.sends.iter().any(|send| send.met_a_turn));
        let arrival =
            message.arrivals.first().filter(|it| !mode.steer && self.has_one_turn_until(it.call))?;
        let expected = format!("{} waits for the end of the turn", self.token);
        Some(
            Breach::new(RuleId::Queue1, expected, "it comes in a step")
                .shown_by([arrival.after_tool?, arrival.call]),
        )
    }

    /// The rule that keeps the message owed until `rest`. Only kills that it waited through count.
    fn owed_under(&self, rest: &Rest) -> Option<(RuleId, Vec<Kill>)> {
        let until = self.message.arrived().map_or(rest.answered, |arrived| arrived.min(rest.answered));
        let kills = self.kills_between(self.message.sent()?, until).filter(|kill| kill.dead < until);
        let kills = Vec::from_iter(kills.copied());
        let rule = match &kills[..] {
            [] if self.message.is_steer() => RuleId::Steer2,
            [] => RuleId::Msg4,
            _ => RuleId::Keep1,
        };
        Some((rule, kills))
    }

    fn left_at_rest(&mut self) -> Lateness {
        let Self { token, message, facts, .. } = *self;
        let is_binding =
            |rest: &&Rest| rest.may_hold.is_none() && message.is_bound(rest.asked, rest.answered);
        let rest = facts.rests.iter().find(is_binding)?;
        let (rule, kills) = self.owed_under(rest)?;
        let only_cuts = !kills.is_empty() && kills.iter().all(|kill| kill.power_cut);
        self.exercises(rule, true);
        self.exercises(RuleId::Disk1, only_cuts);
        if !message.waits(rest.asked, rest.answered) {
            return None;
        }
        let silence = rest.silence_ms.map(|ms| format!("no model call comes in {ms} ms of real time"));
        let rest_in_words = silence.unwrap_or_else(|| "the session is at rest without it".into());
        let fate = if message.arrived().is_some() {
            "only a later turn brings it"
        } else {
            "no later call brings it"
        };
        let breach = Breach::new(
            rule,
            format!("{token} arrives, as it was accepted"),
            format!("{rest_in_words}, and {fate}"),
        )
        .shown_by(self.turn_around(message.sent()?).filter(|place| *place < rest.asked && kills.is_empty()))
        .shown_by(kills.iter().flat_map(|kill| [kill.after, Some(kill.began), Some(kill.dead)]).flatten())
        .shown_by(self.turn_around(rest.asked).take(1))
        .shown_by([rest.asked, rest.answered])
        .shown_by(message.arrived());
        Some((rest.answered, breach))
    }

    /// Mail that never arrives is lost, not late, so this and the next two look only at mail that does.
    fn left_by_a_step(&mut self) -> Lateness {
        let Self { token, message, facts, .. } = *self;
        let arrived = message.arrived().filter(|_| message.is_steer())?;
        let due = facts.steps.iter().filter(|step| {
            !step.may_hold
                && step.call <= arrived
                && message.is_bound(step.tool, step.call)
                && self.has_one_turn_until(step.call)
        });
        let due = Vec::from_iter(due);
        self.exercises(RuleId::Steer1, !due.is_empty());
        let step = due.into_iter().find(|step| !step.brings_steer_mail)?;
        let expected = format!("steer mail in the step, as {token} was accepted before the tool answer");
        let breach = Breach::new(RuleId::Steer1, expected, "the step brings none");
        Some((step.call, breach.shown_by([step.tool, step.call, arrived])))
    }

    fn kept_waiting(&mut self) -> Lateness {
        let Self { token, message, facts, .. } = *self;
        message.mode().filter(|mode| mode.is_immediate())?;
        let answered =
            message.sends.iter().filter_map(|send| send.receipt.as_ref()).map(|it| it.place).min()?;
        self.exercises(
            RuleId::Ac1,
            facts.turn_ends.iter().any(|end| end.call < answered && answered < end.place),
        );
        let (accepted, arrived) = (message.accepted()?, message.arrived()?);
        let end = facts.turn_ends.iter().find(|end| accepted < end.place && end.place < arrived)?;
        if self.kills_between(message.sent()?, arrived).next().is_some()
            || !self.has_one_turn_until(end.place)
        {
            return None;
        }
        let expected = format!("{token} goes in at once, or is refused");
        let breach = Breach::new(RuleId::Ac1, expected, "it is accepted, and waits for the end of a turn");
        Some((end.place, breach.shown_by([end.call, end.place, arrived])))
    }

    fn overtaken(&mut self) -> Lateness {
        let Self { token, message, facts, .. } = *self;
        let lane = message.mode().filter(|mode| !mode.is_immediate())?.steer;
        let own = message.arrivals.first().filter(|it| self.has_one_turn_until(it.call))?;
        let behind = facts.messages.iter().filter_map(|(other_token, other)| {
            other.mode().filter(|mode| mode.delivery == Delivery::AfterTurn && mode.steer == lane)?;
            let (sent, arrival) = (other.sent()?, other.arrivals.first()?);
            (sent < own.call && message.is_bound(sent, arrival.call)).then_some((other_token, sent, arrival))
        });
        let first = behind.min_by_key(|(_, _, arrival)| (arrival.call, arrival.position));
        self.exercises(RuleId::Queue2, first.is_some());
        let (other, sent, arrival) =
            first.filter(|(_, _, it)| (it.call, it.position) < (own.call, own.position))?;
        let expected = format!("{token} before {other}, which was sent after the receipt of {token}");
        let breach = Breach::new(RuleId::Queue2, expected, format!("{other} arrives first"))
            .shown_by([sent, arrival.call, own.call])
            .shown_by(self.turn_around(arrival.call).take(1));
        Some((arrival.call, breach))
    }

    fn held_back(&mut self) -> Option<Breach> {
        let Self { token, message, facts, .. } = *self;
        let waited_through = |place: &Place| message.waits(*place, *place);
        let was_at_risk = facts.setbacks.iter().any(waited_through);
        self.exercises(RuleId::Queue3, was_at_risk && message.arrived().is_some());
        let rest = facts.rests.iter().find(|rest| message.waits(rest.asked, rest.answered))?;
        let expected = format!("{token} is released, however the turn ends");
        Some(
            Breach::new(RuleId::Queue3, expected, "it is held back until a later turn")
                .shown_by([rest.may_hold?, rest.asked, rest.answered])
                .shown_by(message.arrived()),
        )
    }
}
