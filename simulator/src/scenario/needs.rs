//! Which profiles a step relies on: the table "What each profile lets the harness do" of `adapter.md`.

use std::iter::successors;

use inbox_protocol::{
    Kind, MachineId, OfferOutcome,
    Profile::{self, Auth, Carrier, Durable, IdleNotice, Inbox, Queue, UserTurn, Wake},
    SessionState, TurnEnd,
};
use serde_json::Value;

use super::{Delivery, DoorAnswer, HUB, Send, SessionSetup, Step};

/// Whether `wanted` is among `profiles`, or one of them needs it.
pub(super) fn implies<'a>(profiles: impl IntoIterator<Item = &'a Profile>, wanted: Profile) -> bool {
    profiles.into_iter().flat_map(|&first| successors(Some(first), |it| it.needs())).any(|it| it == wanted)
}

/// The profiles whose flag is set.
fn those(flags: impl IntoIterator<Item = (bool, Profile)>) -> Vec<Profile> {
    flags.into_iter().filter_map(|(needed, profile)| needed.then_some(profile)).collect()
}

impl Step {
    /// The profiles that it relies on. A `send` is left to [`Send::needs`], since `like` adds to it.
    pub(super) fn needs(&self) -> Vec<Profile> {
        match self {
            Self::Send(_) | Self::Tick(_) | Self::Busy(_) | Self::Idle(_) | Self::Turns(_) => vec![],
            Self::Advance(_) | Self::Mark(_) | Self::Rush | Self::Heal | Self::Drain => vec![],
            Self::ToolCall(_) => vec![Queue],
            Self::PowerOff(host) | Self::PowerOn(host) if host.as_str() == HUB => vec![Carrier],
            Self::Read(_) | Self::Inspect(_) | Self::End(_) | Self::StepClock(_) => vec![Wake],
            Self::Kill(_) | Self::Start(_) | Self::Restart(_) => vec![Wake],
            Self::PowerOff(_) | Self::PowerOn(_) => vec![Wake],
            Self::Crash(crash) => vec![if crash.lose_reply { Durable } else { Wake }],
            Self::Hub(_) | Self::Release(_) | Self::Replay(_) | Self::Network(_) => vec![Carrier],
            Self::Partition(_) | Self::Cut(_) | Self::Repair(_) => vec![Carrier],
            Self::Session(change) => those([
                (change.state == Some(SessionState::Ended), Wake),
                (change.turn_end.is_some_and(|end| end != TurnEnd::Completed), Queue),
                (change.draft == Some(true), UserTurn),
                (change.owner.is_some() || change.allow.is_some(), Auth),
            ]),
            Self::Door(door) => match door.answer {
                DoorAnswer::Ok => vec![],
                DoorAnswer::Failed | DoorAnswer::Hold => vec![Wake],
                DoorAnswer::Busy => vec![Wake, Queue],
                DoorAnswer::Draft => vec![UserTurn, Queue],
                DoorAnswer::Unknown => vec![Durable],
            },
            Self::Answer(answer) => match answer.outcome {
                None | Some(OfferOutcome::Ok | OfferOutcome::Failed) => vec![Wake],
                Some(OfferOutcome::Busy) => vec![Wake, Queue],
                Some(OfferOutcome::Draft) => vec![UserTurn, Queue],
                Some(OfferOutcome::Unknown) => vec![Durable],
            },
            Self::File(file) => those([
                (true, Carrier),
                (file.kind() == Kind::UserTurn, UserTurn),
                (file.kind() == Kind::Notice || file.notify.is_some(), IdleNotice),
                (file.caller.is_some() && file.kind() != Kind::Notice, Auth),
            ]),
            Self::Await(awaited) => those([
                (awaited.carry.is_some() || awaited.filed.is_some(), Carrier),
                (awaited.expired.is_some(), Wake),
                (awaited.notice.is_some(), IdleNotice),
            ]),
            Self::Expect(expect) => those([(expect.reads_inbox_fields(), Inbox)]),
        }
    }
}

impl Send {
    pub(super) fn needs(&self, via: &MachineId) -> Vec<Profile> {
        let forced = |field: &str| self.raw.as_ref().map_or(self.set.as_ref(), Value::as_object)?.get(field);
        let machine = forced("machine").and_then(Value::as_str).filter(|name| !name.is_empty());
        let machine = machine.or(self.to.as_ref().and_then(|to| to.machine.as_deref()));
        let is_plain = self.delivery.is_none_or(|delivery| delivery == Delivery::AfterTurn)
            && (self.key.is_none() && self.key_bytes.is_none())
            && (self.set.is_none() && self.omit.is_none() && self.raw.is_none())
            && self.kind != Some(Kind::Notice)
            && self.source.as_deref() != Some("");
        let is_turn = forced("kind").is_some_and(|kind| kind == Kind::UserTurn.as_str());
        those([
            (!is_plain, Inbox),
            (self.caller.is_some(), Auth),
            (machine.is_some_and(|machine| machine != via.as_str()), Carrier),
            (self.kind == Some(Kind::UserTurn) || is_turn, UserTurn),
            (self.notify.is_some() || forced("notify_when_idle") == Some(&Value::Bool(true)), IdleNotice),
        ])
    }
}

impl SessionSetup {
    pub(super) fn needs(&self) -> Vec<Profile> {
        those([
            (self.state == SessionState::Ended, Wake),
            (self.draft, UserTurn),
            (self.owner.is_some() || !self.allow.is_empty(), Auth),
        ])
    }
}
