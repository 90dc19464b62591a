//! One event on one line, in the words of the wire, for someone who has to find it in their adapter.

use inbox_protocol::open::{Event, EventKind, Expiry, Input, InputKind, Message, Output, Receipt, Reply};

use crate::{
    phrase,
    text::{counted, escape, list, quoted, shorten, word},
};

/// [`describe_open`] for an event of the core.
pub fn describe(event: &inbox_protocol::Event) -> String {
    describe_open(&event.clone().into())
}

/// The event's time and machine, what its node was told and what it replied. Safe for a terminal.
pub fn describe_open(event: &Event) -> String {
    let what = match &event.kind {
        EventKind::Exchange { input: told, reply: said, lost, .. } => {
            format!("{} -> {}{}", input(told), reply(said, told), if *lost { " (reply lost)" } else { "" })
        }
        EventKind::Broken { input: told, .. } => format!("{} -> no valid reply", input(told)),
        EventKind::Kill { .. } => "node is killed".to_owned(),
        EventKind::ClockStep { from_ms, to_ms, .. } => phrase::clock_step(*from_ms, *to_ms),
        EventKind::Clock { .. } => "time has passed".to_owned(),
        EventKind::World(event) => phrase::world(event),
        other => format!("{other:?}"),
    };
    let machine = event.machine().map(|machine| format!(" on {}", word(machine))).unwrap_or_default();
    escape(&format!("{}{machine}: {}", event.at_ms, shorten(&what, 700))).into_owned()
}

fn input(input: &Input) -> String {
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
        InputKind::File { call, message } => format!("file #{call} {}", addressed(message)),
        InputKind::Read { call, session_id } => format!("read #{call} of {}", word(session_id)),
        InputKind::Inspect { call } => format!("inspect #{call}"),
        InputKind::Tick => "tick".to_owned(),
        other => format!("{other:?}"),
    }
}

fn reply(reply: &Reply, to: &Input) -> String {
    let outputs = list(reply.outputs.iter().map(output));
    match reply.next_tick_ms {
        Some(tick) => format!("{outputs}; next tick in {}", tick.since(to.now_ms)),
        None => outputs,
    }
}

fn output(output: &Output) -> String {
    match output {
        Output::Ready(ready) => {
            format!("ready [{}]", list(ready.profiles.iter().map(|profile| profile.to_string())))
        }
        Output::Receipt { call, receipt: given } => format!("receipt #{call} [{}]", receipt(given)),
        Output::Offer { call, session_id, messages } => {
            format!("offer #{call} [{}] to {}", list(messages.iter().map(message)), word(session_id))
        }
        Output::Carry { call, message } => format!("carry #{call} {}", addressed(message)),
        Output::FileResult { call, outcome, .. } => format!("file_result #{call} {outcome}"),
        Output::Expired { message_id, expiry: record, .. } => {
            format!("expired {} {}", word(message_id), expiry(record))
        }
        Output::Noticed { message_id, in_reply_to, notice, .. } => {
            format!("noticed {} ({notice}, in reply to {})", word(message_id), word(in_reply_to))
        }
        Output::Mail { call, messages } => format!("mail #{call} [{}]", list(messages.iter().map(message))),
        Output::State { call, messages } => {
            let rows = messages.iter().map(|held| {
                let record = held.expiry.map(|record| format!(" {}", expiry(&record))).unwrap_or_default();
                format!("{} {}{record}", word(&held.message_id), held.state)
            });
            format!("state #{call} [{}]", list(rows))
        }
        other => format!("{other:?}"),
    }
}

fn receipt(receipt: &Receipt) -> String {
    let flag = |name, value: Option<bool>| value.filter(|&set| set).map(|_| format!(" {name}"));
    let field = |name, value: Option<&str>| value.map(|value| format!(" {name}={}", word(value)));
    let parts = [
        flag("queued", receipt.queued),
        flag("downgraded", receipt.downgraded),
        field("reason", receipt.reason.as_ref().map(|it| it.as_str())),
        field("requested", receipt.delivery_requested.as_ref().map(|it| it.as_str())),
        field("effective", receipt.delivery_effective.as_ref().map(|it| it.as_str())),
        field("idempotency", receipt.idempotency_status.as_ref().map(|it| it.as_str())),
        field("id", receipt.message_id.as_deref()),
    ];
    let mut text = if receipt.accepted { "accepted" } else { "rejected" }.to_owned();
    text.extend(parts.into_iter().flatten());
    text
}

fn message(message: &Message) -> String {
    format!("{} {}", word(&message.message_id), quoted(&message.text))
}

fn addressed(it: &Message) -> String {
    format!("{} to {}/{}", message(it), word(&it.machine), word(&it.session_id))
}

fn expiry(expiry: &Expiry) -> String {
    format!("({}, {})", expiry.reason, counted(expiry.attempts, "attempt"))
}
