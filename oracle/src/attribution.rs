//! Names a breach that several rules could explain. It mirrors "How a report names a breach" in the contract.

use inbox_protocol::open::{Address, Claim, EventKind, Feature, MessageState, Profile, RuleId};

use self::Symptom::*;
use crate::{
    breach::Breach,
    model::{Fullness, LaneKey, Mailbox, MessageRef, Model, Origin, Tracked, Trail, Uncounted, Withdrawn},
};

/// What a check has seen of a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Symptom {
    /// An attempt that was due has not come.
    NotAttempted,
    /// A retry, a probe or the flush after pacing came early or late.
    OffSchedule,
    /// Later mail went first.
    Overtaken,
    /// `read` leaves it out.
    NotRead,
    /// `inspect` leaves it out.
    NotListed,
    /// `inspect` gives it another state.
    WrongState,
    /// Its expiry record counts failures that it never had.
    Overcounted,
    /// A repeat of its key was mishandled.
    KeyLost,
    /// Another message was given its id.
    IdReused,
    /// A check on it has failed under this rule.
    Broke(RuleId),
}

/// A row of the table.
pub(crate) struct Cause {
    symptoms: &'static [Symptom],
    fits: fn(&Case) -> bool,
    pub rule: RuleId,
    /// For a finding that has to say why the rule applies.
    pub why: &'static str,
}

const fn row(
    symptoms: &'static [Symptom],
    fits: fn(&Case) -> bool,
    rule: RuleId,
    why: &'static str,
) -> Cause {
    Cause { symptoms, fits, rule, why }
}

/// What KEEP-1 promises across a restart, by the rules that promise it otherwise.
const KEPT: &[Symptom] =
    &[Broke(RuleId::Msg2), Broke(RuleId::Queue2), Broke(RuleId::Cancel1), Broke(RuleId::Cancel2)];
const MISSING: &[Symptom] = &[NotAttempted, NotRead, NotListed];

/// The first row that has the symptom and fits names the breach. With none, the check's own rule stands.
#[rustfmt::skip]
const TABLE: &[Cause] = &[
    // A notice or user turn that is off schedule by its first retry is not being treated like other mail.
    // A later slip is a fault of the schedule itself.
    row(&[OffSchedule], |it| it.is_bounce() && it.tracked.attempts <= 1, RuleId::Bounce2, ""),
    row(&[OffSchedule], |it| it.is_own_notice() && it.tracked.attempts <= 1, RuleId::Idle4, ""),
    row(&[OffSchedule], |it| it.is_user_turn() && it.tracked.attempts <= 1, RuleId::Turn2, ""),

    row(&[NotListed, WrongState], |it| it.tracked.state == MessageState::Expired, RuleId::Wake4, ""),
    row(&[NotListed, WrongState], |it| it.tracked.state == MessageState::Unconfirmed, RuleId::Dur2, ""),

    row(&[NotAttempted], |it| it.tracked.running_wait().is_some(), RuleId::Wake2, ""),
    row(&[NotAttempted], |it| it.model.is_flushed(it.message), RuleId::Off3, "its machine is no longer paced"),

    // No sign of it since a kill or a withdrawal, which then best explains its loss.
    row(MISSING, |it| it.lost_by(Profile::Durable), RuleId::Dur1, "it was waiting when the node was killed"),
    row(MISSING, |it| it.lost_by(Feature::Restart), RuleId::Keep1, "it was waiting when the node was killed"),
    row(&[Overtaken], |it| it.lost_by(Profile::Durable), RuleId::Dur1, "waited when the node was killed"),
    row(&[Overtaken], |it| it.lost_by(Feature::Restart), RuleId::Keep1, "waited when the node was killed"),
    row(MISSING, |it| it.disturbed_by(Withdrawn::is_cancel), RuleId::Cancel2, "withdrawn mail holds up no other"),
    row(MISSING, |it| it.disturbed_by(Withdrawn::is_stale), RuleId::Ttl2, "stale mail holds up no other"),
    row(&[Overtaken], |it| it.disturbed_by(Withdrawn::is_cancel), RuleId::Cancel2, "was not the one withdrawn"),
    row(&[Overtaken], |it| it.disturbed_by(Withdrawn::is_stale), RuleId::Ttl2, "was not the one that went stale"),

    row(&[NotAttempted], |it| it.backs_off_after(Uncounted::Door), RuleId::Wake1, NO_WAIT),
    row(&[NotAttempted], |it| it.backs_off_after(Uncounted::Offline), RuleId::Off1, NO_WAIT),
    row(&[NotAttempted], |it| it.backs_off_after(Uncounted::Kill), RuleId::Dur1, NO_WAIT),
    row(&[Overcounted], |it| it.last_had(Uncounted::Door), RuleId::Wake1, ""),
    row(&[Overcounted], |it| it.last_had(Uncounted::Kill), RuleId::Dur1, ""),
    row(&[Overcounted], |it| it.model.waited_offline(it.message), RuleId::Off1, ""),

    // Where it came from and where it goes.
    row(MISSING, |it| it.is_bounce(), RuleId::Bounce2, "a bounce is ordinary mail"),
    row(MISSING, |it| it.follows_a_bounce(), RuleId::Bounce2, "bounces and other notices are counted apart"),
    row(&[Broke(RuleId::Idle4)], |it| it.is_bounce(), RuleId::Bounce2, ""),
    row(&[NotAttempted], |it| it.is_own_notice(), RuleId::Idle4, "a notice is ordinary mail"),
    row(&[NotAttempted, NotListed], |it| !it.mailbox.local, RuleId::Carry1, "nothing is ahead of it in its lane"),
    row(&[NotAttempted], |it| it.tracked.lane == LaneKey::Steer, RuleId::Steer2, "steer mail is due like other mail when the session is not busy"),
    row(&[NotAttempted], |it| it.is_user_turn(), RuleId::Turn2, "the session is not busy and its composer is empty"),
    row(&[NotAttempted], |it| it.mailbox.holds_a_user_turn_back(), RuleId::Turn1, "a user turn that waits for the composer holds up no other mail"),
    row(&[NotAttempted, NotListed], |it| it.is_fresh_arrival(), RuleId::Carry2, "it was answered `filed`, and the session is not busy"),
    row(&[NotAttempted], |it| it.mailbox.has_ended(), RuleId::Wake1, "mail for an ended session is offered as for an idle one"),

    // With `wake`, every rule holds across a restart under its own name.
    row(KEPT, |it| it.only_restarts() && it.lost_by(Feature::Restart), RuleId::Keep1, ""),
    row(&[KeyLost, IdReused], |it| it.only_restarts() && it.tracked.filed.stamp < it.model.started, RuleId::Keep1, ""),
    row(&[KeyLost], |it| it.tracked.is_withdrawn(Withdrawn::is_cancel), RuleId::Cancel2, ""),
    row(&[KeyLost], |it| it.tracked.is_withdrawn(Withdrawn::is_stale), RuleId::Ttl2, ""),
    // Without receipts, a second arrival is all that shows a repeat's second message.
    row(&[Broke(RuleId::Msg2)], |it| it.tracked.repeated && !it.model.has(Feature::Receipts), RuleId::Ac5, ""),
];

const NO_WAIT: &str = "the answer to its last attempt was no counted failure, and starts no wait";

/// What best explains the symptom, if anything is more specific than the check's own rule.
pub(crate) fn cause(symptom: Symptom, model: &Model, message: MessageRef) -> Option<&'static Cause> {
    let case =
        Case { model, message, tracked: &model.ledger[message], mailbox: model.ledger.mailbox_of(message) };
    TABLE.iter().find(|row| row.symptoms.contains(&symptom) && (row.fits)(&case))
}

/// `breach`, under the rule that best explains the symptom.
pub(crate) fn named(symptom: Symptom, model: &Model, message: MessageRef, breach: Breach) -> Breach {
    Breach { rule: cause(symptom, model, message).map_or(breach.rule, |cause| cause.rule), ..breach }
}

/// Why the node seems to have lost the message `ahead`, if that explains why `message` went first.
pub(crate) fn of_overtaking(model: &Model, message: MessageRef, ahead: MessageRef) -> Option<&'static Cause> {
    // If both have waited since a kill, it is their order that was lost.
    let both_waited = model.is_unseen_since_start(message);
    cause(Overtaken, model, ahead)
        .filter(|cause| !(both_waited && matches!(cause.rule, RuleId::Dur1 | RuleId::Keep1)))
}

/// The rule against calling a queue full that only withdrawn mail would fill.
pub(crate) fn place_not_freed(model: &Model, to: &Address) -> Option<RuleId> {
    let mailbox = model.ledger.find_mailbox(to)?;
    let would_be_full = (mailbox.waiting() + mailbox.withdrawn) as u64 >= model.params.queue_capacity;
    let last = mailbox.last_withdrawal.filter(|_| would_be_full && model.fullness(to) == Fullness::Room)?;
    Some(if last.how.is_stale() { RuleId::Ttl2 } else { RuleId::Cancel2 })
}

/// Applies to every breach about a message. If its last change was in a reply that nobody read, and the node
/// has shown no sign of it since, then that change was not stored.
pub(crate) fn deeper_cause(model: &Model, message: MessageRef, trail: &Trail, breach: Breach) -> Breach {
    let last = trail.last();
    let unstored = last.index < model.current.index
        && matches!(last.event.kind, EventKind::Exchange { lost: true, .. })
        && model.has(Profile::Durable)
        && model.is_unseen_since_start(message);
    if unstored && breach.is_must() && breach.rule != RuleId::Dur2 {
        return Breach { rule: RuleId::Dur1, ..breach };
    }
    named(Broke(breach.rule), model, message, breach)
}

/// The message that has the symptom.
struct Case<'a> {
    model: &'a Model,
    message: MessageRef,
    tracked: &'a Tracked,
    mailbox: &'a Mailbox,
}

impl Case<'_> {
    fn is_own_notice(&self) -> bool {
        self.tracked.origin == Origin::Notice
    }

    fn is_bounce(&self) -> bool {
        self.model.is_bounce(&self.tracked.message)
    }

    fn follows_a_bounce(&self) -> bool {
        let about = self.tracked.message.in_reply_to.as_ref();
        self.is_fresh_arrival()
            && about.is_some_and(|about| self.model.notices.filed_about(about, true).is_some())
    }

    fn is_user_turn(&self) -> bool {
        self.tracked.lane == LaneKey::UserTurns && self.model.has(Profile::UserTurn)
    }

    fn is_fresh_arrival(&self) -> bool {
        self.tracked.origin == Origin::CarriedIn && self.tracked.last_attempt.is_none()
    }

    fn lost_by(&self, promise: impl Into<Claim>) -> bool {
        self.model.has(promise) && self.model.is_unseen_since_start(self.message)
    }

    /// Whether other mail of its session was withdrawn in that way, with no start since, and no sign of this or of
    /// an attempt.
    fn disturbed_by(&self, way: fn(Withdrawn) -> bool) -> bool {
        let last_sign = self.tracked.last_shown.min(self.mailbox.last_attempt).max(self.model.started);
        self.mailbox.last_withdrawal.is_some_and(|last| way(last.how) && last.at.stamp > last_sign)
    }

    fn only_restarts(&self) -> bool {
        self.model.has(Feature::Restart) && !self.model.has(Profile::Wake)
    }

    fn last_had(&self, answer: Uncounted) -> bool {
        self.tracked.uncounted.is_some_and(|(last, _)| last == answer)
    }

    /// Whether the node's timer suggests a retry wait after an answer that starts none.
    fn backs_off_after(&self, answer: Uncounted) -> bool {
        self.tracked.uncounted.is_some_and(|(last, at)| {
            let within_a_wait = |timer| timer <= at.time + self.model.params.last_retry_ms;
            last == answer
                && at.stamp > self.tracked.last_moved()
                && self.model.timer.is_some_and(within_a_wait)
        })
    }
}
