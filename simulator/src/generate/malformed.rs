//! Requests that are wrong in exactly one way.

use inbox_protocol::Profile;
use serde_json::{Map, Value, json};

use super::writer::Writer;
use crate::scenario::{Expr, Send};

impl Writer {
    pub fn spoil(&mut self, send: &mut Send) {
        let notice = self.given(Profile::IdleNotice, 1);
        match self.dice.weighted(&[(12, 0), (2, 1), (1, 2), (2, 3), (notice, 4)]) {
            0 => send.set = Some(self.wrong_field()),
            1 => send.omit = Some(vec![self.dice.pick(&["session_id", "text", "delivery"]).into()]),
            2 => {
                send.raw = Some(self.dice.pick(&[Value::Null, json!([]), json!("text"), json!(7), json!({})]))
            }
            3 => {
                send.key = Some("k".into());
                send.key_bytes = Some(Expr::number(256));
                send.fill = Some(self.dice.pick(&["x", "\u{e9}"]).into());
            }
            _ => {
                self.add_subscription(send);
                send.omit = Some(vec!["from".into()]);
            }
        }
    }

    fn wrong_field(&mut self) -> Map<String, Value> {
        let (field, wrong) = self.dice.pick(&[
            ("session_id", json!(["", 1, null])),
            ("text", json!(["", "", 7, null, ["hi"]])),
            ("delivery", json!(["", "NOW", "soon", "after-turn", 1, null])),
            ("strict", json!(["true", 1, 0, ""])),
            ("idempotency_key", json!(["", "", 7, false])),
            ("source", json!(["", 7])),
            ("importance", json!(["urgent", "HIGH", "", 1])),
            ("machine", json!(["", 7])),
            ("kind", json!(["notice", "turn", "", 0])),
            ("notify_when_idle", json!(["true", 0, 1])),
            ("from", json!(["", 7])),
        ]);
        let value = self.dice.pick(wrong.as_array().expect("each row lists its values"));
        Map::from_iter([(field.into(), value)])
    }
}
