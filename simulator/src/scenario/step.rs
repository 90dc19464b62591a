//! The verbs of a scenario.

use std::num::NonZero;

use inbox_protocol::open::{Caller, DiskFault, InputKind, MachineId, OfferOutcome, SessionState, TurnEnd};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{Await, Cancel, Expect, Expr, File, Label, Replay, Send, SessionRef, is_default};

/// One thing that the world does. A step that does not apply at its moment does nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Gives a node a request.
    Send(Box<Send>),
    /// Asks a node to withdraw a message.
    Cancel(Cancel),
    /// Takes a session's unread mail.
    Read(SessionRef),
    /// Asks a node for every message's state.
    Inspect(MachineId),
    /// Gives a node a tick that it did not ask for.
    Tick(MachineId),
    /// Starts a turn.
    Busy(SessionRef),
    /// Completes a turn, or resumes a session.
    Idle(SessionRef),
    /// Ends a session.
    End(SessionRef),
    /// Changes or creates a session.
    Session(SessionChange),
    /// A busy session finishes a tool call.
    ToolCall(SessionRef),
    /// Completes turn after turn, until the node starts no other.
    Turns(SessionRef),
    /// Replaces a door's behaviour.
    Door(Door),
    /// Answers a door's oldest held offer.
    Answer(Answer),
    /// Replaces what the hub does with carries.
    Hub(Hub),
    /// Lets go of all that the hub holds of carries for a machine.
    Release(MachineId),
    /// Delivers an old carry again.
    Replay(Replay),
    /// Carries in a message from a machine outside the run.
    File(Box<File>),
    /// Replaces the network's behaviour.
    Network(Network),
    /// Cuts a machine's link to the hub, both ways.
    Partition(MachineId),
    /// Cuts one direction of a link.
    Cut(Cut),
    /// Repairs a machine's link to the hub, both ways.
    Repair(MachineId),
    /// Kills a node.
    Kill(MachineId),
    /// Starts a node that was killed.
    Start(MachineId),
    /// Kills a node and starts it again.
    Restart(MachineId),
    /// Sets a trap that kills a node right after a later reply.
    Crash(Crash),
    /// Kills a node, takes back what it has not synced, and starts it again.
    CutPower(MachineId),
    /// Has a fault of the disk meet each file operation of a request.
    Strike(Strike),
    /// Takes down a machine and its node, or `hub`.
    PowerOff(MachineId),
    /// Brings back a machine and its node, or `hub`.
    PowerOn(MachineId),
    /// Steps a machine's clock.
    StepClock(StepClock),
    /// Lets time pass.
    Advance(Advance),
    /// Names the present.
    Mark(Label),
    /// The world does not settle after the next step.
    Rush,
    /// Ends every fault.
    Heal,
    /// Heals, and completes turns until no mail moves any more.
    Drain,
    /// Lets time pass until something happens to a message.
    Await(Box<Await>),
    /// Checks one thing.
    Expect(Box<Expect>),
}

/// A change to a session. What is left out stays as it is.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SessionChange {
    /// The session, which is created if it is new.
    pub name: SessionRef,
    /// What it is doing.
    pub state: Option<SessionState>,
    /// How its turn ends. Implies `state: idle`.
    pub turn_end: Option<TurnEnd>,
    /// Whether it has a draft.
    pub draft: Option<bool>,
    /// Whose it is.
    pub owner: Option<Caller>,
    /// Who else can send to it.
    pub allow: Option<Vec<Caller>>,
}

impl SessionChange {
    /// Changes nothing about the session, and creates it if it is new.
    pub fn of(name: SessionRef) -> Self {
        Self { name, state: None, turn_end: None, draft: None, owner: None, allow: None }
    }

    /// The state that it names, or that `turn_end` implies.
    pub(crate) fn new_state(&self) -> Option<SessionState> {
        self.state.or(self.turn_end.map(|_| SessionState::Idle))
    }
}

/// A door's behaviour.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Door {
    /// Its session.
    pub session: SessionRef,
    /// What it says to an offer.
    #[serde(default)]
    pub answer: DoorAnswer,
    /// How many offers get that answer. The default is all.
    pub times: Option<Expr>,
    /// A turn that an offer starts completes by itself after this long.
    pub turn: Option<Expr>,
    /// The `session` input after an answer waits for the session's next change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub silent: bool,
}

/// What a door does with an offer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DoorAnswer {
    /// Tells the truth: `ok`, if the session can take it.
    #[default]
    Ok,
    /// Finds that a turn has just begun.
    Busy,
    /// Finds a draft, if the offer is of a user turn.
    Draft,
    /// Does not take it.
    Failed,
    /// Cannot tell whether it went in.
    Unknown,
    /// Keeps it open until an `answer` step.
    Hold,
}

/// The answer to a held offer.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// The door's session.
    pub session: SessionRef,
    /// The default is the truth.
    pub outcome: Option<OfferOutcome>,
}

/// The hub's behaviour.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hub {
    /// The machine whose incoming carries this is about. The default is each machine.
    pub to: Option<MachineId>,
    /// What it does with them.
    pub does: HubAction,
    /// With how many. The default is all.
    pub times: Option<Expr>,
}

/// What the hub does with a carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HubAction {
    /// The usual.
    #[default]
    Relay,
    /// Answers `offline`.
    Offline,
    /// Answers `refused`, by `hub`.
    Refuse,
    /// Answers `unreachable` at once.
    Unreachable,
    /// Drops the carry.
    Lose,
    /// Drops the receiver's answer.
    LoseAnswer,
    /// Keeps the carry until a `release` step.
    Hold,
    /// Keeps the receiver's answer until a `release` step.
    HoldAnswer,
    /// Relays the carry twice.
    Duplicate,
}

/// The network's behaviour. What is left out is perfect.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Network {
    /// The least time that a hop takes.
    pub latency: Option<Expr>,
    /// How much longer it may take.
    pub jitter: Option<Expr>,
    /// The percentage of datagrams that are lost.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(max = 100))]
    pub loss: u8,
    /// The percentage of datagrams that arrive twice.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(range(max = 100))]
    pub duplicate: u8,
    /// When a carry without an answer is `unreachable`. The default is 30 s.
    pub timeout: Option<Expr>,
}

/// One direction of a link. One end is `hub`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Cut {
    /// The sending end.
    pub from: MachineId,
    /// The receiving end.
    pub to: MachineId,
}

/// A trap that kills a node right after a reply.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Crash {
    /// The node's machine. The default is the first.
    pub machine: Option<MachineId>,
    /// The type of the input. The default is any but `init`.
    pub after: Option<InputType>,
    /// How many such inputs pass first.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skip: u32,
    /// The world never acts on that reply.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lose_reply: bool,
    /// The node starts again at once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restart: bool,
}

/// Keyed requests to a busy session, each of which meets a fault of the disk at one file operation.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Strike {
    /// The session.
    pub to: SessionRef,
    /// The fault.
    pub with: DiskFault,
    /// Which of the operations that the fault applies to, counted from 1. The default is each in turn.
    pub at: Option<NonZero<u32>>,
}

/// The `type` of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[expect(missing_docs, reason = "each is the input of that name")]
pub enum InputType {
    Init,
    Session,
    ToolCall,
    Inject,
    OfferResult,
    CarryResult,
    File,
    Read,
    Inspect,
    Tick,
    Cancel,
}

impl From<&InputKind> for InputType {
    fn from(input: &InputKind) -> Self {
        match input {
            InputKind::Init(_) => Self::Init,
            InputKind::Session(_) => Self::Session,
            InputKind::ToolCall { .. } => Self::ToolCall,
            InputKind::Inject { .. } => Self::Inject,
            InputKind::OfferResult { .. } => Self::OfferResult,
            InputKind::CarryResult { .. } => Self::CarryResult,
            InputKind::File { .. } => Self::File,
            InputKind::Read { .. } => Self::Read,
            InputKind::Inspect { .. } => Self::Inspect,
            InputKind::Cancel { .. } => Self::Cancel,
            _ => Self::Tick,
        }
    }
}

impl From<&inbox_protocol::InputKind> for InputType {
    fn from(input: &inbox_protocol::InputKind) -> Self {
        let input = inbox_protocol::Input { kind: input.clone(), now_ms: Default::default() };
        Self::from(&inbox_protocol::open::Input::from(input).kind)
    }
}

/// A jump of one machine's clock.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StepClock {
    /// The machine. The default is the first.
    pub machine: Option<MachineId>,
    /// How far: back, if negative.
    pub by: Expr,
}

/// A stretch of time. It has either `by` or `to`.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Advance {
    /// Its length.
    pub by: Option<Expr>,
    /// Its end.
    pub to: Option<Expr>,
    /// It ends early once nodes have had this many inputs.
    pub max_inputs: Option<u64>,
}
