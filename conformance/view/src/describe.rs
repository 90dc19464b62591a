//! One event on one line, in the words of the wire, for someone who has to find it in their adapter.

use inbox_protocol::open::{
    Event, EventKind, Expiry, Input, InputKind, Message, MessageId, Output, Receipt, Reply,
};

use crate::{
    phrase,
    text::{counted, escape, list, quoted, shorten, word},
};

/// The fields that features add to a message.
const FEATURE_FIELDS: [&str; 5] = ["steer", "expires_in_ms", "bounce_to", "undelivered", "from"];

/// [`describe_open`] for an event of the core.
pub fn describe(event: &inbox_protocol::Event) -> String {
    describe_open(&event.clone().into())
}

/// The event's time and machine, what its node was told and what it replied. Safe for a terminal.
pub fn describe_open(event: &Event) -> String {
    Describer { id: &|id| word(id).into_owned() }.event(event)
}

pub(crate) struct Describer<'a> {
    /// How a message's id is shown.
    pub id: &'a dyn Fn(&MessageId) -> String,
}

impl Describer<'_> {
    pub fn event(&self, event: &Event) -> String {
        let what = match &event.kind {
            EventKind::Exchange { input, reply, lost, .. } => {
                let lost = if *lost { " (reply lost)" } else { "" };
                format!("{} -> {}{lost}", self.input(input), self.reply(reply, input))
            }
            EventKind::Broken { input, .. } => format!("{} -> no valid reply", self.input(input)),
            EventKind::Kill { .. } => "node is killed".to_owned(),
            EventKind::Strike { detail, .. } => format!("node meets {detail}"),
            EventKind::ClockStep { from_ms, to_ms, .. } => phrase::clock_step(*from_ms, *to_ms),
            EventKind::Clock { .. } => "time has passed".to_owned(),
            EventKind::World(event) => phrase::world(event),
            other => format!("{other:?}"),
        };
        let machine = event.machine().map(|machine| format!(" on {}", word(machine))).unwrap_or_default();
        escape(&format!("{}{machine}: {}", event.at_ms, shorten(&what, 700))).into_owned()
    }

    fn input(&self, input: &Input) -> String {
        match &input.kind {
            InputKind::Init(init) => format!("init with {}", phrase::sessions(&init.sessions)),
            InputKind::Session(session) => format!("session {}", phrase::session(session)),
            InputKind::ToolCall { session_id } => format!("tool_call in {}", word(session_id)),
            InputKind::Inject { call, caller, request } => {
                format!("inject #{call} from {} {}", word(caller), phrase::request(request, |_| false))
            }
            InputKind::OfferResult { call, outcome } => format!("offer_result #{call} {outcome}"),
            InputKind::CarryResult { call, outcome, by } => {
                format!("carry_result #{call} {}", phrase::carry_outcome(*outcome, *by))
            }
            InputKind::File { call, message } => format!("file #{call} {}", self.addressed(message)),
            InputKind::Read { call, session_id } => format!("read #{call} of {}", word(session_id)),
            InputKind::ReadOne { call, message_id, .. } => {
                format!("read_one #{call} of {}", (self.id)(message_id))
            }
            InputKind::Inspect { call } => format!("inspect #{call}"),
            InputKind::Cancel { call, caller, message_id } => {
                format!("cancel #{call} from {} of {}", word(caller), (self.id)(message_id))
            }
            InputKind::Tick => "tick".to_owned(),
            other => format!("{other:?}"),
        }
    }

    fn reply(&self, reply: &Reply, to: &Input) -> String {
        let outputs = list(reply.outputs.iter().map(|output| self.output(output)));
        match reply.next_tick_ms {
            Some(tick) => format!("{outputs}; next tick in {}", tick.since(to.now_ms)),
            None => outputs,
        }
    }

    fn output(&self, output: &Output) -> String {
        let id = self.id;
        match output {
            Output::Ready(ready) => {
                let profiles = ready.profiles.iter().map(ToString::to_string);
                let features = ready.features.iter().map(|feature| word(feature).into_owned());
                format!("ready [{}]", list(profiles.chain(features)))
            }
            Output::Receipt { call, receipt } => format!("receipt #{call} [{}]", self.receipt(receipt)),
            Output::Offer { call, session_id, messages } => {
                format!("offer #{call} [{}] to {}", self.messages(messages), word(session_id))
            }
            Output::Carry { call, message } => format!("carry #{call} {}", self.addressed(message)),
            Output::FileResult { call, outcome, .. } => format!("file_result #{call} {outcome}"),
            Output::Expired { message_id, expiry: record, .. } => {
                format!("expired {} {}", id(message_id), expiry(record))
            }
            Output::Noticed { message_id, in_reply_to, notice, undelivered } => {
                let why = undelivered.map(|why| format!(", undelivered={why}")).unwrap_or_default();
                format!("noticed {} ({notice}{why}, in reply to {})", id(message_id), id(in_reply_to))
            }
            Output::Mail { call, messages } => format!("mail #{call} [{}]", self.messages(messages)),
            Output::State { call, messages } => {
                let rows = messages.iter().map(|held| {
                    let record =
                        held.expiry.map(|record| format!(" {}", expiry(&record))).unwrap_or_default();
                    format!("{} {}{record}", id(&held.message_id), held.state)
                });
                format!("state #{call} [{}]", list(rows))
            }
            Output::CancelResult { call, outcome } => format!("cancel_result #{call} {outcome}"),
            Output::Stale { message_id, .. } => format!("stale {}", id(message_id)),
            other => format!("{other:?}"),
        }
    }

    fn receipt(&self, receipt: &Receipt) -> String {
        let flag = |name, value: Option<bool>| value.filter(|&set| set).map(|_| format!(" {name}"));
        let field = |name, value: Option<&str>| value.map(|value| format!(" {name}={}", word(value)));
        let parts = [
            flag("queued", receipt.queued),
            flag("downgraded", receipt.downgraded),
            field("reason", receipt.reason.as_ref().map(|it| it.as_str())),
            field("requested", receipt.delivery_requested.as_ref().map(|it| it.as_str())),
            field("effective", receipt.delivery_effective.as_ref().map(|it| it.as_str())),
            field("idempotency", receipt.idempotency_status.as_ref().map(|it| it.as_str())),
            receipt.message_id.as_ref().map(|id| format!(" id={}", (self.id)(id))),
        ];
        let mut text = if receipt.accepted { "accepted" } else { "rejected" }.to_owned();
        text.extend(parts.into_iter().flatten());
        text
    }

    fn messages(&self, messages: &[Message]) -> String {
        list(messages.iter().map(|message| self.message(message)))
    }

    fn message(&self, message: &Message) -> String {
        let mut text = format!("{} {}", (self.id)(&message.message_id), quoted(&message.text));
        for name in FEATURE_FIELDS {
            text.extend(message.unknown.get(name).map(|field| format!(" {name}={}", phrase::value(field))));
        }
        text
    }

    fn addressed(&self, it: &Message) -> String {
        format!("{} to {}/{}", self.message(it), word(&it.machine), word(&it.session_id))
    }
}

fn expiry(expiry: &Expiry) -> String {
    format!("({}, {})", expiry.reason, counted(expiry.attempts, "attempt"))
}
