//! Requests that are wrong in exactly one way.

use inbox_protocol::{Feature, Profile};
use serde_json::{Map, Value, json};

use super::writer::Writer;
use crate::scenario::{Expr, Send};

#[derive(Clone)]
pub(super) enum Flaw {
    Wrong(&'static str, Value),
    Missing(&'static str),
    NoRequest(Value),
    LongKey { fill: &'static str },
    SubscriptionWithoutFrom,
}

impl Writer {
    /// Every flaw that the seed's claims allow, in a random order.
    pub fn flaws(&mut self) -> Vec<Flaw> {
        let wrong = [
            ("session_id", vec![json!(""), json!(1), Value::Null]),
            ("text", vec![json!(""), json!(7), Value::Null, json!(["hi"])]),
            ("delivery", vec![json!(""), json!("NOW"), json!("after-turn"), json!(1), Value::Null]),
            ("strict", vec![json!("true"), json!(1), json!(0)]),
            ("idempotency_key", vec![json!(""), json!(7)]),
            ("source", vec![json!(""), json!(7)]),
            ("importance", vec![json!("urgent"), json!("HIGH"), json!(""), json!(1)]),
            ("machine", vec![json!(""), json!(7)]),
            ("kind", vec![json!("notice"), json!("turn"), json!(0)]),
            ("notify_when_idle", vec![json!("true"), json!(0)]),
            ("from", vec![json!(""), json!(7)]),
        ];
        let of_features = [
            (Feature::Steer, "steer", vec![json!("true"), json!(1), json!(0)]),
            (
                Feature::Deadline,
                "expires_in_ms",
                vec![json!(0), json!(-1), json!(1.5), json!("1000"), json!(true), json!(1u64 << 53)],
            ),
            (Feature::Bounce, "notify_undelivered", vec![json!(true), json!("true"), json!(0)]),
        ];
        let of_features =
            of_features.into_iter().filter(|it| self.has(it.0)).map(|(_, field, values)| (field, values));
        let wrong = wrong
            .into_iter()
            .chain(of_features)
            .flat_map(|(field, values)| values.into_iter().map(|it| Flaw::Wrong(field, it)));
        let mut flaws: Vec<_> = wrong
            .chain(["session_id", "text", "delivery"].map(Flaw::Missing))
            .chain([Value::Null, json!([]), json!("text")].map(Flaw::NoRequest))
            .chain(["x", "\u{e9}"].map(|fill| Flaw::LongKey { fill }))
            .chain(self.has(Profile::IdleNotice).then_some(Flaw::SubscriptionWithoutFrom))
            .collect();
        self.dice.shuffle(&mut flaws);
        flaws
    }

    pub fn spoil(&mut self, send: &mut Send, flaw: Flaw) {
        match flaw {
            Flaw::Wrong(field, value) => send.set = Some(Map::from_iter([(field.into(), value)])),
            Flaw::Missing(field) => send.omit = Some(vec![field.into()]),
            Flaw::NoRequest(value) => send.raw = Some(value),
            Flaw::LongKey { fill } => {
                send.key = Some("k".into());
                send.key_bytes = Some(Expr::number(256));
                send.fill = Some(fill.into());
            }
            Flaw::SubscriptionWithoutFrom => {
                self.add_subscription(send);
                send.omit = Some(vec!["from".into()]);
            }
        }
    }
}
