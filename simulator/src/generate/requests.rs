//! Well-formed requests, and repeats of them.

use inbox_protocol::{Claim, Claims, Feature, Importance, Kind, MAX_EXPIRES_IN_MS, Param, Profile, Text};
use serde_json::{Map, Value, json};

use super::{
    dice::Dice,
    writer::{Writer, expr, nudged},
};
use crate::{
    scenario::{Delivery, Expr, Label, Send, Step},
    twist::ODD_TEXT,
};

const FILLS: &[&str] = &["x", "\u{e9}", "\u{20ac}", "\u{1f600}"];
const DEADLINES: &[&str] = &[
    "first_retry / 2 + 2ms",
    "wait(1)",
    "wait(1) + wait(2)",
    "last_retry",
    "2 * last_retry",
    "local_wake_lifetime",
    "local_wake_lifetime + wake_attempts * last_retry",
    "offline_ceiling",
    "key_retention",
];
/// Sizes above this are slow to send, and so are tried less often.
const CHEAP_TEXT_BYTES: u64 = 100_000;

/// The percentage of a seed's requests that have each option.
pub(super) struct RequestMix {
    urgent: u64,
    keyed: u64,
    other_caller: u64,
    notify: u64,
    named_sender: u64,
    user_turn: u64,
    odd_text: u64,
    long_text: u64,
    described: u64,
    steer: u64,
    deadline: u64,
    bounce: u64,
}

impl RequestMix {
    pub fn choose(dice: &mut Dice, claims: Claims) -> Self {
        // Each option needs one of the claims beside it, if there are any.
        let mut rate = |needs: &[Claim], rates: &[u64]| {
            if needs.is_empty() || needs.iter().any(|&need| claims.has(need)) { dice.pick(rates) } else { 0 }
        };
        let named_sender = if claims.has(Feature::Sender) { [20, 50, 80] } else { [0, 0, 30] };
        Self {
            urgent: rate(&[Feature::Now.into(), Feature::Immediate.into()], &[0, 25, 50]),
            keyed: rate(&[Feature::Keys.into()], &[0, 40, 90]),
            other_caller: rate(&[Profile::Auth.into()], &[0, 15, 35]),
            notify: rate(&[Profile::IdleNotice.into()], &[5, 25, 60]),
            named_sender: rate(&[Profile::Inbox.into()], &named_sender),
            user_turn: rate(&[Profile::UserTurn.into()], &[10, 30, 55]),
            odd_text: rate(&[], &[0, 20, 70]),
            long_text: rate(&[], &[0, 0, 25]),
            described: rate(&[Profile::Inbox.into()], &[0, 20, 70]),
            steer: rate(&[Feature::Steer.into()], &[10, 30, 60]),
            deadline: rate(&[Feature::Deadline.into()], &[5, 20, 50]),
            bounce: rate(&[Feature::Bounce.into()], &[10, 35, 70]),
        }
    }
}

impl Writer {
    /// An `after_turn` message from the owner along the route. Only its text and description vary.
    pub fn plain_request(&mut self) -> Send {
        let label = self.label("m");
        let mut send = Send { via: self.via(), to: Some(self.target()), ..Send::default() };
        if self.dice.percent(self.mix.odd_text) {
            let [before, within, after] = [(); 3].map(|()| self.dice.pick(ODD_TEXT));
            // A runtime that owns its sessions is searched for the text, so there it must be distinctive.
            let is_bare = self.has(Profile::Wake) && self.dice.percent(20);
            let bare = self.dice.pick(&[" ", "\n", "0", "null", before]);
            send.text =
                Some(if is_bare { bare.into() } else { format!("{before}M{within}{label}{after}").into() });
        }
        if self.values(Param::MaxTextBytes).any(|limit| limit < 24) {
            send.text_bytes = Some(expr("min(max_text_bytes, 24)"));
        } else if self.dice.percent(self.mix.long_text) {
            let bytes = self.dice.pick(&[300, 1_100, 4_200, 9_000, 70_000]);
            self.pad_text(&mut send, expr(format!("min(max_text_bytes, {bytes})")));
        }
        if self.dice.percent(self.mix.described) {
            send.importance = Some(self.dice.pick(&[Importance::High, Importance::High, Importance::Low]));
            send.source = self.dice.percent(60).then(|| self.dice.pick(&["ci", "Pager \u{e9} "]).into());
        }
        Send { label: Some(label), ..send }
    }

    /// A request along the route, drawn from the seed's mix.
    pub fn request(&mut self) -> Send {
        let mut send = self.plain_request();
        if self.dice.percent(self.mix.urgent) {
            self.choose_mode(&mut send);
        }
        if self.dice.percent(self.mix.keyed) {
            self.add_key(&mut send);
        }
        if self.dice.percent(self.mix.other_caller) {
            send.caller = Some(self.other_caller());
        }
        if self.dice.percent(self.mix.notify) {
            self.add_subscription(&mut send);
        }
        if self.dice.percent(self.mix.named_sender) {
            self.add_from(&mut send);
        }
        if self.dice.percent(self.mix.user_turn) {
            send.kind = Some(Kind::UserTurn);
        }
        if self.has(Feature::Steer) && self.dice.percent(self.mix.steer) {
            send.steer = Some(self.dice.percent(90));
        }
        if self.has(Feature::Deadline) && self.dice.percent(self.mix.deadline) {
            self.add_deadline(&mut send);
        }
        if self.has(Feature::Bounce) && self.dice.percent(self.mix.bounce) {
            self.add_bounce(&mut send);
        }
        send
    }

    pub fn add_deadline(&mut self, send: &mut Send) {
        send.expires_in = Some(self.any_deadline());
    }

    /// Mostly one that falls on an attempt, or just beside it.
    pub fn any_deadline(&mut self) -> Expr {
        if self.dice.percent(8) {
            return Expr::number(self.dice.pick(&[1, 1 << 31, 1 << 32, MAX_EXPIRES_IN_MS.0 as i64]));
        }
        let span = self.dice.pick(DEADLINES);
        nudged(self.bounded(span), self.dice.edge(), "ms")
    }

    pub fn add_bounce(&mut self, send: &mut Send) {
        send.bounce = Some(true);
        if send.notify.is_none() {
            send.from = Some(self.session_on(&self.route.via.clone()).session_id);
        }
    }

    /// A request that will wait if it cannot be delivered.
    pub fn patient_request(&mut self) -> Send {
        let send = self.request();
        Send { delivery: send.delivery.and(Some(Delivery::Now)), strict: None, ..send }
    }

    pub fn choose_mode(&mut self, send: &mut Send) {
        use Delivery::{AfterTurn, Immediate, Now};
        let (delivery, strict) = self.dice.weighted(&[
            (5, (Now, None)),
            (3, (Immediate, None)),
            (3, (Now, Some(true))),
            (1, (Immediate, Some(false))),
            (1, (AfterTurn, Some(true))),
        ]);
        (send.delivery, send.strict) = (Some(delivery), strict);
    }

    pub fn add_key(&mut self, send: &mut Send) {
        let own = send.label.as_ref().map(|label| format!("key-{label}").into());
        send.key = if self.dice.percent(25) { Some(self.dice.pick(&self.cast.key_twins)) } else { own };
    }

    /// Names a sender without asking for a notice. It is checked all the same.
    pub fn add_from(&mut self, send: &mut Send) {
        let from = self.session_on(&self.route.via.clone()).session_id;
        send.set = Some(Map::from_iter([("from".into(), json!(from))]));
    }

    pub fn add_subscription(&mut self, send: &mut Send) {
        let subscriber =
            if self.route.is_remote() || self.dice.percent(85) { None } else { Some(self.route.to.clone()) };
        let via = self.route.via.clone();
        send.from = None;
        send.notify = Some(subscriber.unwrap_or_else(|| self.session_on(&via)).session_id);
    }

    pub fn other_caller(&mut self) -> inbox_protocol::Caller {
        if self.dice.percent(60) { self.cast.colleague.clone() } else { self.cast.stranger.clone() }
    }

    pub fn pad_text(&mut self, send: &mut Send, bytes: Expr) {
        send.text_bytes = Some(bytes);
        send.fill = Some(self.dice.pick(FILLS).into());
    }

    /// The size limit or a byte either side, or a few kilobytes where that limit is dear.
    pub fn text_limit(&mut self) -> Expr {
        let is_dear = self.values(Param::MaxTextBytes).any(|limit| limit > CHEAP_TEXT_BYTES);
        let is_absurd = self.values(Param::MaxTextBytes).any(|limit| limit > 8 << 20);
        if is_absurd || (is_dear && self.dice.percent(85)) {
            return expr("min(max_text_bytes, 5000)");
        }
        nudged("max_text_bytes", self.dice.pick(&[-1, 0, 0, 1, 1]), "")
    }

    pub fn send(&mut self, send: Send) -> Label {
        let label = send.label.clone().expect("every generated request has a label");
        self.sent.push((label.clone(), send.key.is_some() || send.like.is_some()));
        self.deadlines.extend(send.expires_in.clone().map(|span| (label.clone(), span)));
        self.push(Step::Send(Box::new(send)));
        label
    }

    /// Sends one request that will wait if it must.
    pub fn post(&mut self) -> Label {
        let send = self.patient_request();
        self.send(send)
    }

    pub fn same_as(&mut self, earlier: &Label) -> Send {
        Send { label: Some(self.label("m")), like: Some(earlier.clone()), ..Send::default() }
    }

    /// Sends `earlier` again: as it was, spelled otherwise, or changed in one way.
    pub fn repeat(&mut self, earlier: &Label) {
        let mut send = self.same_as(earlier);
        if self.has_part_of_inbox() {
            match self.dice.between(0, 9) {
                0 => send.set = Some(self.spelled_out_default()),
                1 | 2 => self.change_content(&mut send, earlier),
                3 => self.change_scope(&mut send),
                _ => {}
            }
        }
        self.send(send);
    }

    pub fn spelled_out_default(&mut self) -> Map<String, Value> {
        let of_features = [
            (Feature::Steer, "steer", json!(false)),
            (Feature::Steer, "steer", Value::Null),
            (Feature::Deadline, "expires_in_ms", Value::Null),
            (Feature::Bounce, "notify_undelivered", json!(false)),
        ];
        let of_features: Vec<_> = of_features.into_iter().filter(|it| self.has(it.0)).collect();
        if !of_features.is_empty() && self.dice.percent(35) {
            let (_, field, value) = self.dice.pick(&of_features);
            return Map::from_iter([(field.into(), value)]);
        }
        let (field, value) = self.dice.pick(&[
            ("strict", json!(false)),
            ("source", json!("external_inbox")),
            ("importance", json!("normal")),
            ("kind", json!("message")),
            ("notify_when_idle", json!(false)),
            ("machine", json!(self.route.to.machine)),
            ("strict", Value::Null),
            ("source", Value::Null),
            ("importance", Value::Null),
            ("kind", Value::Null),
            ("from", Value::Null),
            ("machine", Value::Null),
            ("idempotency_key", Value::Null),
            ("caller", json!(self.cast.stranger)),
            ("later_field", json!({"any": [1]})),
        ]);
        Map::from_iter([(field.into(), value)])
    }

    pub fn change_content(&mut self, send: &mut Send, earlier: &Label) {
        let (turn, notice) = (self.given(Profile::UserTurn, 1), self.given(Profile::IdleNotice, 1));
        let near_miss = self.dice.pick(&["[{}] ", "[{}}", "({}]", "other"]).replace("{}", earlier.as_str());
        let [steer, deadline, bounce] =
            [Feature::Steer, Feature::Deadline, Feature::Bounce].map(|it| self.given(it, 3));
        let changes = [
            (3, 0),
            (2, 1),
            (1, 2),
            (1, 3),
            (1, 4),
            (turn, 5),
            (notice, 6),
            (steer, 7),
            (deadline, 8),
            (bounce, 9),
        ];
        match self.dice.weighted(&changes) {
            0 => send.text = Some(Text::from(near_miss)),
            1 => {
                send.delivery =
                    Some(self.dice.pick(&[Delivery::AfterTurn, Delivery::Now, Delivery::Immediate]))
            }
            2 => send.strict = Some(true),
            3 => send.source = Some("elsewhere".into()),
            4 => send.importance = Some(self.dice.pick(&[Importance::Low, Importance::High])),
            5 => send.kind = Some(Kind::UserTurn),
            6 => self.add_subscription(send),
            7 => send.steer = Some(self.dice.percent(60)),
            8 => self.add_deadline(send),
            _ if self.dice.percent(50) => send.bounce = Some(false),
            _ => self.add_bounce(send),
        }
    }

    pub fn change_scope(&mut self, send: &mut Send) {
        match self.dice.weighted(&[
            (3, 0),
            (self.given(Profile::Carrier, 1), 1),
            (self.given(Profile::Auth, 3), 2),
        ]) {
            0 => {
                let machine = self.any_machine();
                let other = self.session_on(&machine);
                send.to = Some(self.name(&other));
            }
            1 => send.via = Some(self.any_machine()),
            _ => send.caller = Some(self.other_caller()),
        }
    }
}
