//! A scenario's own expectations.

use inbox_protocol::{
    CancelOutcome, DeliveryEffective, DeliveryRequested, ExpiryReason, IdempotencyStatus, MachineId, Notice,
    Reason, Rule, RuleId, Undelivered,
};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_with::skip_serializing_none;

use super::{Comparison, Expr, Label, SessionRef, is_default};

/// A file has one key, `rule`, for the two fields.
macro_rules! with_one_rule_key {
    ($($step:ident),+) => {$(
        impl $step {
            /// The rule that a miss breaks, be it a profile's or a feature's.
            pub fn rule_id(&self) -> Option<RuleId> {
                self.rule.map(RuleId::from).or(self.feature_rule)
            }
        }

        impl Serialize for $step {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Self::serialize(&Self { feature_rule: self.rule_id(), ..self.clone() }, serializer)
            }
        }

        impl<'de> Deserialize<'de> for $step {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let mut step = Self::deserialize(deserializer)?;
                step.rule = step.feature_rule.take_if(|rule| rule.core().is_some()).and_then(RuleId::core);
                Ok(step)
            }
        }
    )+};
}

with_one_rule_key!(Await, Expect);

/// Something that must happen to a message. It names exactly one event.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Await")]
pub struct Await {
    /// An offer of this message.
    pub offer: Option<Label>,
    /// A carry of this message.
    pub carry: Option<Label>,
    /// This request's receipt.
    pub receipt: Option<Label>,
    /// The receiving machine answers `filed` to this message.
    pub filed: Option<Label>,
    /// This message reaches its session.
    pub reached: Option<Label>,
    /// This message's wake expires.
    pub expired: Option<Label>,
    /// A notice is made in reply to this message.
    pub notice: Option<Label>,
    /// This message goes stale.
    pub stale: Option<Label>,
    /// A bounce is made of this message.
    pub bounce: Option<Label>,
    /// With `offer` or `carry`: its answer.
    pub outcome: Option<AttemptOutcome>,
    /// With `offer` or `carry`: which one, counted from the start of the run.
    pub nth: Option<Expr>,
    /// With `expired`: why.
    pub reason: Option<ExpiryReason>,
    /// With `notice`: what it says.
    pub says: Option<Notice>,
    /// With `bounce`: the cause that it gives.
    pub undelivered: Option<Undelivered>,
    /// With `notice` or `bounce`: a label for it.
    #[serde(rename = "as")]
    pub label: Option<Label>,
    /// A name for the time at which it happened.
    pub mark: Option<Label>,
    /// How long to wait, before slack.
    pub within: Option<Expr>,
    /// The run goes on if it does not happen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub optional: bool,
    /// The rule that a miss breaks, if it is a profile's.
    #[serde(skip)]
    pub rule: Option<Rule>,
    /// The rule that a miss breaks.
    #[serde(rename = "rule")]
    pub feature_rule: Option<RuleId>,
}

/// The answer to an offer or a carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the outcome of that name")]
pub enum AttemptOutcome {
    Ok,
    Busy,
    Draft,
    Failed,
    Unknown,
    Filed,
    Refused,
    Offline,
    Unreachable,
}

impl AttemptOutcome {
    fn answers(self) -> Awaited {
        match self {
            Self::Ok | Self::Busy | Self::Draft | Self::Failed | Self::Unknown => Awaited::Offer,
            Self::Filed | Self::Refused | Self::Offline | Self::Unreachable => Awaited::Carry,
        }
    }
}

/// The event that an `await` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Awaited {
    Offer,
    Carry,
    Receipt,
    Filed,
    Reached,
    Expired,
    Notice,
    Stale,
    Bounce,
}

impl Await {
    /// Its event and message, or what is wrong with its keys.
    pub(crate) fn event(&self) -> Result<(Awaited, &Label), &'static str> {
        let events = [
            (Awaited::Offer, &self.offer),
            (Awaited::Carry, &self.carry),
            (Awaited::Receipt, &self.receipt),
            (Awaited::Filed, &self.filed),
            (Awaited::Reached, &self.reached),
            (Awaited::Expired, &self.expired),
            (Awaited::Notice, &self.notice),
            (Awaited::Stale, &self.stale),
            (Awaited::Bounce, &self.bounce),
        ];
        let (event, label) = only(events.map(|(event, label)| Some((event, label.as_ref()?)))).ok_or(
            "`await` takes one of offer, carry, receipt, filed, reached, expired, notice, stale and bounce",
        )?;
        if self.outcome.is_some_and(|outcome| outcome.answers() != event) {
            Err("that `outcome` is no answer to what is awaited")
        } else if self.nth.is_some() && !matches!(event, Awaited::Offer | Awaited::Carry) {
            Err("`nth` goes with `offer` or `carry`")
        } else if self.reason.is_some() && event != Awaited::Expired {
            Err("`reason` goes with `expired`")
        } else if self.says.is_some() && event != Awaited::Notice {
            Err("`says` goes with `notice`")
        } else if self.undelivered.is_some() && event != Awaited::Bounce {
            Err("`undelivered` goes with `bounce`")
        } else if self.label.is_some() && !matches!(event, Awaited::Notice | Awaited::Bounce) {
            Err("`as` goes with `notice` or `bounce`")
        } else {
            Ok((event, label))
        }
    }
}

/// Something that must be so. It has exactly one of `receipt`, `message`, `session`, `cancel` and `that`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(remote = "Self", deny_unknown_fields)]
#[schemars(rename = "Expect")]
pub struct Expect {
    /// The request whose receipt this is about.
    pub receipt: Option<Label>,
    /// With `receipt`: none has come yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: bool,
    /// With `receipt`: its field.
    pub accepted: Option<bool>,
    /// With `receipt`: its field.
    pub queued: Option<bool>,
    /// With `receipt`: its field.
    pub downgraded: Option<bool>,
    /// With `receipt`: its field.
    pub delivery_requested: Option<DeliveryRequested>,
    /// With `receipt`: its field.
    pub delivery_effective: Option<DeliveryEffective>,
    /// With `receipt`: its field.
    pub reason: Option<Reason>,
    /// With `receipt`: its field.
    pub idempotency_status: Option<IdempotencyStatus>,
    /// With `receipt`: it names this message.
    pub same_as: Option<Label>,
    /// With `receipt`: it does not name this message.
    pub other_than: Option<Label>,
    /// The message whose state this is about.
    pub message: Option<Label>,
    /// With `message`: where it stands.
    pub state: Option<Standing>,
    /// With `message`: the machine. The default is the one that took it.
    pub on: Option<MachineId>,
    /// The session that this is about.
    pub session: Option<SessionRef>,
    /// With `session`: every labelled message that has reached it, in order.
    pub reached: Option<Vec<Label>>,
    /// The message whose last `cancel` this is about.
    pub cancel: Option<Label>,
    /// With `cancel`: its answer. `unknown_message` will do for `too_late`.
    pub outcome: Option<CancelOutcome>,
    /// A comparison that holds.
    pub that: Option<Comparison>,
    /// The rule that a miss breaks, if it is a profile's.
    #[serde(skip)]
    pub rule: Option<Rule>,
    /// The rule that a miss breaks.
    #[serde(rename = "rule")]
    pub feature_rule: Option<RuleId>,
}

/// Where a message stands on one machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    /// It is not filed there.
    Absent,
    /// It has a wake.
    Waiting,
    /// An offer of it was answered `ok`.
    Delivered,
    /// A `read` returned it.
    Read,
    /// A carry of it was answered `filed`.
    Carried,
    /// Its wake expired.
    Expired,
    /// An offer of it was answered `unknown`, or cut off by a kill.
    Unconfirmed,
    /// Its deadline passed, and the node has said so.
    Stale,
    /// A `cancel` took it back.
    Withdrawn,
}

/// What an `expect` is about.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    Receipt(&'a Label),
    Message(&'a Label, Standing),
    Session(&'a SessionRef, &'a [Label]),
    Cancel(&'a Label, CancelOutcome),
    That(&'a Comparison),
}

impl Expect {
    /// Its subject, or what is wrong with its keys.
    pub(crate) fn subject(&self) -> Result<Subject<'_>, &'static str> {
        let reads_receipt = self.accepted.is_some()
            || self.same_as.is_some()
            || self.other_than.is_some()
            || self.reads_more_fields();
        if (reads_receipt || self.pending) && self.receipt.is_none() {
            return Err("a receipt's fields go with `receipt`");
        }
        if reads_receipt && self.pending {
            return Err("a receipt that is `pending` has no fields to check");
        }
        if self.message.is_some() != self.state.is_some() || self.on.is_some() && self.message.is_none() {
            return Err("`message` and `state` go together, and `on` with them");
        }
        if self.session.is_some() != self.reached.is_some() {
            return Err("`session` and `reached` go together");
        }
        if self.cancel.is_some() != self.outcome.is_some() {
            return Err("`cancel` and `outcome` go together");
        }
        only([
            self.receipt.as_ref().map(Subject::Receipt),
            self.message.as_ref().zip(self.state).map(|(label, state)| Subject::Message(label, state)),
            self.session.as_ref().zip(self.reached.as_ref()).map(|(at, all)| Subject::Session(at, all)),
            self.cancel.as_ref().zip(self.outcome).map(|(label, outcome)| Subject::Cancel(label, outcome)),
            self.that.as_ref().map(Subject::That),
        ])
        .ok_or("`expect` takes one of receipt, message, session, cancel and that")
    }

    /// Whether it looks at a field that receipts only have under `receipts`.
    fn reads_more_fields(&self) -> bool {
        self.queued.is_some()
            || self.downgraded.is_some()
            || self.delivery_requested.is_some()
            || self.delivery_effective.is_some()
            || self.reason.is_some()
            || self.idempotency_status.is_some()
    }
}

fn only<T>(options: impl IntoIterator<Item = Option<T>>) -> Option<T> {
    let mut given = options.into_iter().flatten();
    given.next().filter(|_| given.next().is_none())
}
