//! Turns a `send` step into requests.

use inbox_protocol::open::{Address, Feature, InputKind, MAX_EXPIRES_IN_MS, Millis, Text, WorldEvent};
use serde_json::{Map, Value, json};

use super::{Flow, Halt, World, applies, if_applicable, skip};
use crate::scenario::{DEFAULT_OWNER, Delivery, Label, Send, allow_all};

const MAX_COUNT: u64 = 100_000;
const MAX_TEXT_BYTES: u64 = 16 << 20;
const MAX_RUN_TEXT_BYTES: u64 = 1 << 30;
const MAX_KEY_BYTES: usize = 255;
const PADDING: &str = "x";

impl World<'_> {
    pub(super) fn send(&mut self, step: &Send) -> Flow {
        if step.like.as_ref().is_some_and(|like| self.altered.contains(like)) {
            self.altered.extend(step.label.clone());
        }
        let mut send = match &step.like {
            Some(like) => step.clone().over(self.sends.get(like).ok_or(Halt::Inapplicable)?),
            None => step.clone(),
        };
        let via = self.machine(&send.via)?;
        let to = send.to.as_ref().map(|to| to.on(&self.machines[via].id));
        let (label, claims) = (step.label.as_ref(), self.machines[via].claims);
        let is_altered = send.fit_to(claims);
        // Otherwise `needs` has seen to it.
        let is_allowed = self.scenario.uses.is_empty() || {
            let caller = send.caller.clone().filter(|caller| caller.as_str() != DEFAULT_OWNER);
            allow_all(claims, &Send { caller, ..send.clone() }.needs(&self.machines[via].id, claims))
        };
        self.altered.extend(label.filter(|_| is_altered || !is_allowed).cloned());
        applies(is_allowed)?;
        if send.caller.is_none() {
            send.caller = to.as_ref().map(|to| self.owner(to));
        }
        let count = self.optional(via, &send.count)?.unwrap_or(1);
        if count > MAX_COUNT {
            return skip(format!("with the node's parameters, it would send {count} messages in one step"));
        }
        let text_bytes = self.optional(via, &send.text_bytes)?;
        let text_bytes = text_bytes.unwrap_or(send.text.as_deref().map_or(0, str::len) as u64);
        let key_bytes = self.optional(via, &send.key_bytes)?.unwrap_or(0);
        self.count_text(count.saturating_mul(text_bytes.saturating_add(key_bytes)))?;
        for number in 1..count {
            let one = self.one_of(send.clone(), number, None);
            if_applicable(self.request(via, &one, to.as_ref(), None))?;
            self.settle_unless_rushing()?;
        }
        let last = self.one_of(send, count, label);
        let sent = applies(count > 0).and_then(|()| self.request(via, &last, to.as_ref(), label));
        if let Some(label) = label {
            self.sends.insert(label.clone(), last);
        }
        sent
    }

    /// The oracle keeps every text until the run ends.
    pub(super) fn count_text(&mut self, bytes: u64) -> Flow {
        self.text_bytes = self.text_bytes.saturating_add(bytes);
        if self.text_bytes > MAX_RUN_TEXT_BYTES {
            return skip("with the node's parameters, it would send over 1 GiB of text");
        }
        Ok(())
    }

    /// The request with this number among those of its step, with its text and key settled.
    fn one_of(&mut self, mut send: Send, number: u64, label: Option<&Label>) -> Send {
        self.mail += 1;
        if send.count.is_some() {
            for text in send.text.iter_mut().chain(&mut send.key) {
                *text = text.replace("{n}", &number.to_string()).into();
            }
        }
        send.text.get_or_insert_with(|| self.default_text(label));
        send
    }

    fn request(&mut self, via: usize, send: &Send, to: Option<&Address>, label: Option<&Label>) -> Flow {
        applies(self.machines[via].is_running())?;
        let request = match (&send.raw, to) {
            (Some(raw), _) => raw.clone(),
            (None, Some(to)) => self.compose(via, send, to)?,
            (None, None) => return Err(Halt::Inapplicable),
        };
        let (call, machine) = (self.machines[via].next_call(), self.machines[via].id.clone());
        if let Some(label) = label {
            self.marks.insert(label.clone(), self.now);
            self.record(WorldEvent::Label { machine, call, label: label.to_string() })?;
        }
        let caller = send.caller.clone().unwrap_or_else(|| DEFAULT_OWNER.into());
        self.exchange(via, InputKind::Inject { call, caller, request }, label)?;
        self.answer_doors(via)
    }

    fn compose(&self, via: usize, send: &Send, to: &Address) -> Flow<Value> {
        let (machine, fill) = (&self.machines[via], send.fill.as_deref());
        let text = send.text.as_deref().unwrap_or_default();
        let text = sized(text, self.optional(via, &send.text_bytes)?, fill)?;
        let key = match (send.key.as_deref(), self.optional(via, &send.key_bytes)?) {
            (None, None) => None,
            (key, bytes) => Some(sized(key.unwrap_or_default(), bytes, fill)?),
        };
        let expires_in = self.optional(via, &send.expires_in)?.map(Millis);
        let is_well_formed = key.as_ref().is_none_or(|key| (1..=MAX_KEY_BYTES).contains(&key.len()))
            && expires_in.is_none_or(is_valid_deadline);
        applies(
            machine.has(Feature::Checks) || (is_well_formed && self.is_within_limits(via, send, to, &text)),
        )?;
        let fields = [
            ("session_id", json!(to.session_id)),
            ("text", text.into()),
            ("delivery", json!(send.delivery.unwrap_or(Delivery::AfterTurn))),
            ("strict", json!(send.strict)),
            ("idempotency_key", key.into()),
            ("source", json!(send.source)),
            ("importance", json!(send.importance)),
            ("machine", json!(Some(&to.machine).filter(|&there| *there != machine.id))),
            ("kind", json!(send.kind)),
            ("notify_when_idle", json!(send.notify.as_ref().map(|_| true))),
            ("from", json!(send.notify.as_ref().or(send.from.as_ref()))),
            ("notify_undelivered", json!(send.bounce)),
            ("steer", json!(send.steer)),
            ("expires_in_ms", json!(expires_in)),
        ];
        let given = fields.into_iter().filter(|(_, value)| !value.is_null());
        let mut request: Map<_, _> = given.map(|(name, value)| (name.into(), value)).collect();
        request.extend(send.set.clone().unwrap_or_default());
        for name in send.omit.iter().flatten() {
            request.shift_remove(name);
        }
        Ok(request.into())
    }

    /// Whether no check of REQ-2 rejects the request. A node without `checks` gets no other.
    fn is_within_limits(&self, via: usize, send: &Send, to: &Address, text: &str) -> bool {
        let machine = &self.machines[via];
        let waiting = self.ledger.mailbox(via, to.clone()).map_or(0, |mailbox| mailbox.waiting);
        let local = Some(&to.session_id).filter(|_| to.machine == machine.id);
        (1..=machine.params.max_text_bytes).contains(&(text.len() as u64))
            && waiting + self.ledger.postponed_requests(via) < machine.params.queue_capacity
            && local
                .into_iter()
                .chain(&send.notify)
                .chain(&send.from)
                .all(|session| machine.sessions.contains_key(session))
    }

    /// The brackets keep one text from being part of another, for adapters that search a model's input.
    pub(super) fn default_text(&self, label: Option<&Label>) -> Text {
        let text = label.map_or_else(|| format!("[#{}]", self.mail), |label| format!("[{label}]"));
        let limit = self.machines.values().map(|machine| machine.params.max_text_bytes).min();
        tail(&text, limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX)).into()
    }
}

pub(super) fn is_valid_deadline(expires_in: Millis) -> bool {
    (Millis(1)..=MAX_EXPIRES_IN_MS).contains(&expires_in)
}

fn tail(text: &str, most_bytes: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most_bytes))..]
}

/// `text`, padded or cut at its front to exactly `bytes`.
pub(super) fn sized(text: &str, bytes: Option<u64>, fill: Option<&str>) -> Flow<String> {
    let bytes = match bytes {
        None => return Ok(text.into()),
        Some(bytes @ ..=MAX_TEXT_BYTES) => bytes as usize,
        Some(bytes) => return skip(format!("with the node's parameters, a text would have {bytes} bytes")),
    };
    let kept = tail(text, bytes);
    let (room, fill) = (bytes - kept.len(), fill.filter(|fill| !fill.is_empty()).unwrap_or(PADDING));
    Ok(PADDING.repeat(room % fill.len()) + &fill.repeat(room / fill.len()) + kept)
}
