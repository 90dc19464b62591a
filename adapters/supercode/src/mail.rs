//! Translates between the protocol's messages and the crate's mailboxes.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Value, json};
use supercode_harness::mail_file::{self, Filing};
use supercode_harness::mail_route::Caller;
use supercode_harness::mail_watch::IDLE_SUBSCRIPTION_LIFETIME;
use supercode_harness::mailbox::{
    Envelope, IdleSubscription, MailAddress, MailKind, MailState, Mailbox, ReplyVia, WakeExpiry,
    all_mailboxes, local_machine_name, mail_root, mailboxes_with_wake_requests, subscribed_mailboxes,
};

use crate::names;
use crate::wire::{Kind, Message, Request, Subscriber};

/// The crate's `OFFLINE_CEILING`, which 0.5.144 lacks.
pub const OFFLINE_CEILING_MS: u64 = 30 * 24 * 3_600_000;

/// The words by which the text of each of the crate's notices tells which it is.
const NOTICES: [(&str, &str); 3] = [("idle", "is idle now"), ("ended", "has ended"), ("expired", "expired")];

/// The mailbox of `address` on this machine.
pub fn mailbox(address: &MailAddress) -> Result<Mailbox> {
    Ok(Mailbox::open(&mail_root(), address)?)
}

/// Files a request's message, and returns its id.
pub fn send(caller: &str, request: &Request) -> Result<String> {
    let to = names::address(request.machine.as_deref(), &request.session_id)?;
    let subscriber = request.from.as_deref().filter(|_| request.notify_when_idle == Some(true));
    let from = subscriber.map_or_else(operator, |session_id| names::address(None, session_id))?;
    // The crate hashes a key into the id. With no key the id, and so the order of mail, would be random.
    let key = next_serial()?.to_string();
    let text = names::encode_text(&request.text);
    if request.kind == Some(Kind::UserTurn) {
        let id = mail_file::message_id_for(&from, Some(&key))?;
        let turn = Envelope::new(from, caller, MailKind::User, ReplyVia::None, &text)?;
        store(&to, &Envelope { id: id.clone(), ..turn })?;
        return Ok(id);
    }
    let caller = Caller { address: from, name: caller.to_owned() };
    let filing = Filing { subject: None, key: Some(key), wake: true };
    let id = mail_file::file(&caller, &to, &text, &filing)?.message_id;
    subscribe(&to, &id, &caller.address)?;
    Ok(id)
}

/// Files a message that was carried here. The crate leaves this to a daemon, so CARRY-2 is shimmed.
pub fn take_in(to: &MailAddress, message: &Message) -> Result<()> {
    let id = names::encode_id(&message.message_id);
    if mailbox(to)?.find(&id)?.is_some() {
        return Ok(());
    }
    let subscriber = |notify: &Subscriber| names::address(Some(&notify.machine), &notify.session_id);
    let from = message.notify.as_ref().map_or_else(operator, subscriber)?;
    let (kind, reply_via) = match message.kind {
        Kind::Message => (MailKind::Peer, ReplyVia::Command),
        Kind::UserTurn => (MailKind::User, ReplyVia::None),
        Kind::Notice => (MailKind::Notice, ReplyVia::None),
    };
    let envelope = Envelope {
        id,
        in_reply_to: message.in_reply_to.as_deref().map(names::encode_id),
        // Another implementation words its notices otherwise.
        subject: message.notice.clone(),
        ..Envelope::new(from, &message.caller, kind, reply_via, names::encode_text(&message.text))?
    };
    store(to, &envelope)
}

/// Takes a session's unread mail as the crate's `read_messages` tool does.
pub fn read(address: &MailAddress) -> Result<Vec<Message>> {
    let mailbox = mailbox(address)?;
    let claimed = mailbox.claim_unread("read_messages", Some(&address.to_string()))?;
    claimed.iter().try_for_each(|stored| mailbox.acknowledge(stored))?;
    claimed.iter().map(|stored| message(address, &stored.envelope)).collect()
}

/// The state of each unread message, for `inspect`.
pub fn states() -> Result<Vec<Value>> {
    let mut states = Vec::new();
    for mailbox in all_mailboxes(&mail_root()) {
        let expired = mailbox.expired();
        for stored in mailbox.list()?.iter().filter(|stored| stored.state == MailState::Unread) {
            let id = &stored.envelope.id;
            let expiry = expired.iter().find(|expiry| expiry.id == *id).map(expiry);
            let state = if expiry.is_some() { "expired" } else { "waiting" };
            states.push(json!({"message_id": names::decode_id(id)?, "state": state, "expiry": expiry}));
        }
    }
    Ok(states)
}

/// The protocol's form of an expiry record.
pub fn expiry(record: &WakeExpiry) -> Value {
    let reason = if record.reason.contains("has been offline for") { "offline" } else { "failed" };
    json!({"at_ms": record.expired_at_ms, "attempts": record.attempts, "reason": reason})
}

/// The first time at which a pass can find something to do, by the times that the crate has stored.
pub fn next_due_ms() -> Result<Option<u64>> {
    let mut times = Vec::new();
    for mailbox in mailboxes_with_wake_requests(&mail_root()) {
        match paced_until_ms(&mailbox.address().machine) {
            Some(until_ms) => times.push(until_ms),
            None => times.extend(mailbox.pending_wakes()?.iter().map(|id| mailbox.wake_state(id).next_at_ms)),
        }
    }
    // A subscription expires once it is older than its lifetime.
    let outlived_ms = u64::try_from(IDLE_SUBSCRIPTION_LIFETIME.as_millis())? + 1;
    for mailbox in subscribed_mailboxes(&mail_root()) {
        times.extend(mailbox.subscriptions()?.iter().map(|held| held.created_at_ms + outlived_ms));
    }
    Ok(times.into_iter().min())
}

/// The protocol's form of an envelope for `to`.
pub fn message(to: &MailAddress, envelope: &Envelope) -> Result<Message> {
    let kind = match envelope.kind {
        MailKind::User => Kind::UserTurn,
        MailKind::Notice => Kind::Notice,
        _ => Kind::Message,
    };
    let from = &envelope.from;
    let notify = if kind != Kind::Notice && is_subscriber(from) {
        Some(Subscriber {
            machine: names::decode(&from.machine)?,
            session_id: names::decode(&from.session_id)?,
        })
    } else {
        None
    };
    let worded =
        || NOTICES.iter().find(|(_, words)| envelope.body.contains(words)).map(|(notice, _)| *notice);
    let notice = envelope.subject.as_deref().or_else(worded).filter(|_| kind == Kind::Notice);
    Ok(Message {
        message_id: names::decode_id(&envelope.id)?,
        machine: names::decode(&to.machine)?,
        session_id: names::decode(&to.session_id)?,
        kind,
        caller: envelope.from_name.clone(),
        text: names::decode_text(&envelope.body),
        notify,
        in_reply_to: envelope.in_reply_to.as_deref().map(names::decode_id).transpose()?,
        notice: notice.map(str::to_owned),
    })
}

/// The text inside what the crate types into a pane for anything but a user turn.
pub fn unwrap_text(typed: &str) -> Result<String> {
    let inside = typed.split_once(">\n").and_then(|(_, rest)| rest.split_once("\n</cross-session-message>"));
    let (escaped, _) = inside.with_context(|| format!("no envelope around {typed:?}"))?;
    Ok(escaped.replace("&lt;", "<").replace("&amp;", "&"))
}

/// Whether this machine's idle watcher made the envelope. Notices that are carried in come from an operator.
pub fn is_own_notice(envelope: &Envelope) -> bool {
    envelope.kind == MailKind::Notice && envelope.from.harness == names::SESSION_HARNESS
}

fn store(to: &MailAddress, envelope: &Envelope) -> Result<()> {
    let mailbox = mailbox(to)?;
    mailbox.deliver(envelope)?;
    // On its own machine a user turn needs no wake: `deliver_waiting_user_turns` looks for it.
    if envelope.kind != MailKind::User || to.machine != local_machine_name() {
        mailbox.request_wake(&envelope.id)?;
    }
    subscribe(to, &envelope.id, &envelope.from)
}

/// As in the crate's `mail_route::deliver`, the sender is the subscriber, and only the receiver's machine holds it.
fn subscribe(to: &MailAddress, id: &str, from: &MailAddress) -> Result<()> {
    if is_subscriber(from) && to.machine == local_machine_name() {
        mailbox(to)?.subscribe_idle(&IdleSubscription::new(id, from.clone()))?;
    }
    Ok(())
}

/// Mail is sent from a session if it asks for a notice, and otherwise from [`operator`].
fn is_subscriber(from: &MailAddress) -> bool {
    from.harness == names::SESSION_HARNESS
}

fn operator() -> Result<MailAddress> {
    Ok(MailAddress::new(local_machine_name(), "operator", "caller")?)
}

fn next_serial() -> Result<u64> {
    const FILE: &str = "serial.txt";
    let serial = fs::read_to_string(FILE).map_or(Ok(0), |last| last.parse::<u64>())? + 1;
    fs::write(FILE, serial.to_string())?;
    Ok(serial)
}

/// When a paced machine is next probed, or given up on.
///
/// This reads the file behind `mailbox::machine_wait`, a function that 0.5.144 lacks.
fn paced_until_ms(machine: &str) -> Option<u64> {
    let wait = fs::read(mail_root().join(format!("machines/{machine}.json"))).ok()?;
    let wait: Value = serde_json::from_slice(&wait).ok()?;
    Some(wait["next_probe_ms"].as_u64()?.min(wait["offline_since_ms"].as_u64()? + OFFLINE_CEILING_MS))
}
