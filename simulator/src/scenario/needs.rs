//! Which profiles and features a step relies on: what `adapter.md` and `features.md` let the harness do.

use std::iter::successors;

use inbox_protocol::{
    Claim, Claims,
    Feature::{self, Bounce, Cancel, Checks, Deadline, Immediate, Keys, Now, Restart, Sender, Steer},
    Kind, MachineId, OfferOutcome,
    Profile::{Auth, Carrier, Durable, IdleNotice, Inbox, Queue, UserTurn, Wake},
    SessionState, TurnEnd,
};
use serde_json::Value;

use super::{Delivery, DoorAnswer, File, HUB, Send, SessionSetup, Step};

/// `claims`, and all that they need.
pub(crate) fn with_their_needs(claims: impl IntoIterator<Item = Claim>) -> Claims {
    claims.into_iter().flat_map(|first| successors(Some(first), |it| it.needs())).collect()
}

/// Whether `claims` let the harness do what `wanted` stands for. `wake` allows all that `restart` does.
pub(crate) fn allow(claims: Claims, wanted: Claim) -> bool {
    claims.has(wanted) || (wanted == Restart.into() && claims.has(Wake))
}

pub(crate) fn allow_all(claims: Claims, wanted: &[Claim]) -> bool {
    wanted.iter().all(|&wanted| allow(claims, wanted))
}

/// A list of claims, each of which may have a condition.
macro_rules! claims {
    ($($claim:path $(where $condition:expr)?),* $(,)?) => {
        [$((true $(&& $condition)?).then_some(Claim::from($claim))),*].into_iter().flatten().collect::<Vec<Claim>>()
    };
}

impl Step {
    /// What it relies on. A `send` is left to [`Send::needs`], since `like` adds to it.
    pub(crate) fn needs(&self) -> Vec<Claim> {
        match self {
            Self::Send(_) | Self::Tick(_) | Self::Busy(_) | Self::Idle(_) | Self::Turns(_) => vec![],
            Self::Advance(_) | Self::Mark(_) | Self::Rush | Self::Heal | Self::Drain => vec![],
            Self::ToolCall(_) => claims![Queue],
            Self::PowerOff(host) | Self::PowerOn(host) if host.as_str() == HUB => claims![Carrier],
            Self::Read(_) | Self::Inspect(_) | Self::End(_) | Self::StepClock(_) => claims![Wake],
            Self::Kill(_) | Self::Start(_) | Self::Restart(_) => claims![Restart],
            Self::PowerOff(_) | Self::PowerOn(_) => claims![Wake],
            Self::CutPower(_) => claims![Feature::Disk],
            Self::Strike(_) => claims![Feature::Disk, Keys],
            Self::Crash(crash) => claims![Durable where crash.lose_reply, Restart],
            Self::Hub(_) | Self::Release(_) | Self::Replay(_) | Self::Network(_) => claims![Carrier],
            Self::Partition(_) | Self::Cut(_) | Self::Repair(_) => claims![Carrier],
            Self::Session(change) => claims![
                Wake where change.state == Some(SessionState::Ended),
                Queue where change.turn_end.is_some_and(|end| end != TurnEnd::Completed),
                UserTurn where change.draft == Some(true),
                Auth where change.owner.is_some() || change.allow.is_some(),
            ],
            Self::Door(door) => match door.answer {
                DoorAnswer::Ok => vec![],
                DoorAnswer::Failed | DoorAnswer::Hold => claims![Wake],
                DoorAnswer::Busy => claims![Wake, Queue],
                DoorAnswer::Draft => claims![UserTurn, Queue],
                DoorAnswer::Unknown => claims![Durable],
            },
            Self::Answer(answer) => match answer.outcome {
                None | Some(OfferOutcome::Ok | OfferOutcome::Failed) => claims![Wake],
                Some(OfferOutcome::Busy) => claims![Wake, Queue],
                Some(OfferOutcome::Draft) => claims![UserTurn, Queue],
                Some(OfferOutcome::Unknown) => claims![Durable],
            },
            Self::File(file) => file.needs(),
            Self::Await(awaited) => claims![
                Carrier where awaited.carry.is_some() || awaited.filed.is_some(),
                Wake where awaited.expired.is_some(),
                IdleNotice where awaited.notice.is_some(),
                Deadline where awaited.stale.is_some(),
                Bounce where awaited.bounce.is_some(),
            ],
            Self::Cancel(cancel) => claims![Cancel, Auth where cancel.caller.is_some()],
            Self::Expect(expect) => claims![Cancel where expect.cancel.is_some()],
        }
    }
}

impl File {
    fn needs(&self) -> Vec<Claim> {
        claims![
            Carrier,
            UserTurn where self.kind() == Kind::UserTurn,
            IdleNotice where self.kind() == Kind::Notice || self.notify.is_some(),
            Auth where self.caller.is_some() && self.kind() != Kind::Notice,
            Steer where self.steer,
            Deadline where self.expires_in.is_some(),
            Sender where self.from.is_some(),
            Bounce where self.bounce_to.is_some() || self.undelivered.is_some(),
        ]
    }
}

impl Send {
    /// What it relies on, for a node with `claims`. With `inbox`, `set` and `omit` may do anything.
    pub(crate) fn needs(&self, via: &MachineId, claims: Claims) -> Vec<Claim> {
        let forced = |field: &str| self.raw.as_ref().map_or(self.set.as_ref(), Value::as_object)?.get(field);
        let machine = forced("machine").and_then(Value::as_str).filter(|name| !name.is_empty());
        let machine = machine.or(self.to.as_ref().and_then(|to| to.machine.as_deref()));
        let is_turn = forced("kind").is_some_and(|kind| kind == Kind::UserTurn.as_str());
        let is_bare_from = self.from.is_some() && self.notify.is_none() && self.bounce != Some(true);
        let mut needs = claims![
            Inbox where self.raw.is_some() || is_bare_from,
            Inbox where self.kind == Some(Kind::Notice) || self.source.as_deref() == Some(""),
            Now where self.delivery == Some(Delivery::Now),
            Immediate where self.delivery == Some(Delivery::Immediate) || self.is_strict_now(),
            Keys where self.has_key(),
            Auth where self.caller.is_some(),
            Carrier where machine.is_some_and(|machine| machine != via.as_str()),
            UserTurn where self.kind == Some(Kind::UserTurn) || is_turn,
            IdleNotice where self.notify.is_some() || forced("notify_when_idle") == Some(&Value::Bool(true)),
            Steer where self.steer.is_some(),
            Deadline where self.expires_in.is_some(),
            Bounce where self.bounce.is_some(),
        ];
        let set = self.set.iter().flatten().flat_map(|(field, value)| forcing(field, value));
        let omitted = self.omit.iter().flatten().flat_map(|field| forcing(field, &Value::Null));
        let forcing: Vec<_> = set.chain(omitted).collect();
        needs.extend(if claims.has(Inbox) && !allow_all(claims, &forcing) {
            claims![Inbox]
        } else {
            forcing
        });
        needs
    }

    /// Takes off the options that a node with `claims` does not have, and says whether there were any.
    pub(crate) fn fit_to(&mut self, claims: Claims) -> bool {
        fn clear<T>(option: &mut Option<T>, is_allowed: bool) -> bool {
            option.take_if(|_| !is_allowed).is_some()
        }
        let has = |feature: Feature| claims.has(feature);
        let asked = self.delivery;
        if self.is_strict_now() && !has(Now) {
            self.delivery = Some(Delivery::Immediate);
        }
        if self.delivery == Some(Delivery::Immediate) && !has(Immediate) {
            self.delivery = Some(Delivery::Now);
        }
        if self.delivery == Some(Delivery::Now) && !has(Now) {
            self.delivery = None;
        }
        let was_strict_now = self.is_strict_now();
        let mut is_altered = self.delivery != asked;
        is_altered |=
            clear(&mut self.strict, has(Now) && has(Immediate)) && (was_strict_now || self.has_key());
        is_altered |= clear(&mut self.key, has(Keys)) | clear(&mut self.key_bytes, has(Keys));
        is_altered |= clear(&mut self.steer, has(Steer)) | clear(&mut self.expires_in, has(Deadline));
        is_altered |= clear(&mut self.bounce, has(Bounce)) | clear(&mut self.notify, claims.has(IdleNotice));
        let needs_from = self.notify.is_some() || self.bounce == Some(true);
        is_altered |= clear(&mut self.from, needs_from || claims.has(Inbox));
        // A node that does not know these fields cannot be asked to compare them.
        let is_judged_alike = claims.has(Inbox) || !self.has_key();
        is_altered | clear(&mut self.source, is_judged_alike) | clear(&mut self.importance, is_judged_alike)
    }

    fn is_strict_now(&self) -> bool {
        self.delivery == Some(Delivery::Now) && self.strict == Some(true)
    }
}

/// What it takes to give a field of a request any value, or none.
fn forcing(field: &str, value: &Value) -> Vec<Claim> {
    let is_given = !value.is_null();
    match field {
        "session_id" | "text" => claims![Checks],
        "delivery" => claims![Checks, Now where value == "now", Immediate where value == "immediate"],
        "strict" => claims![Now, Immediate, Checks where is_given],
        "idempotency_key" => claims![Keys, Checks where is_given],
        "steer" => claims![Steer, Checks where is_given],
        "expires_in_ms" => claims![Deadline, Checks where is_given],
        "notify_undelivered" => claims![Bounce, Checks where is_given],
        _ => claims![Inbox],
    }
}

impl SessionSetup {
    pub(super) fn needs(&self) -> Vec<Claim> {
        claims![
            Wake where self.state == SessionState::Ended,
            UserTurn where self.draft,
            Auth where self.owner.is_some() || !self.allow.is_empty(),
        ]
    }
}
