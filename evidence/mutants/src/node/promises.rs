//! What the harness promises a node that has only parts of `inbox`. A node may rely on it.

use inbox_protocol::open::{Feature, Input, InputKind, NodeError, Profile};
use serde_json::Value;

use super::{Engine, request::Request};

impl Engine {
    /// Fails on an input that the harness may not send to this node.
    pub(super) fn check_promises(&mut self, input: &Input) -> Result<(), NodeError> {
        if input.monotonic_ms.is_none() || input.monotonic_ms < self.disk.monotonic {
            return Err(NodeError::new("`monotonic_ms` is absent, or went back"));
        }
        self.disk.monotonic = input.monotonic_ms;
        let needed = match &input.kind {
            InputKind::Inject { request, .. } if !self.choices.has(Profile::Inbox) => self.needs_of(request),
            _ => Vec::new(),
        };
        match needed.into_iter().find(|&feature| !self.choices.has(feature)) {
            Some(feature) => Err(NodeError::new(format!("it did not declare `{feature}`"))),
            None => Ok(()),
        }
    }

    fn needs_of(&self, raw: &Value) -> Vec<Feature> {
        let passes_checks = Request::parse(raw, &self.machine, &self.choices).is_ok_and(|request| {
            request.text.len() as u64 <= self.params.max_text_bytes
                && (request.to.machine != self.machine || self.sessions.contains_key(&request.to.session_id))
        });
        let uses = [
            (Feature::Immediate, raw["delivery"] == "immediate" || raw["strict"] == true),
            (Feature::Now, raw["delivery"] == "now" || raw["strict"] == true),
            (Feature::Keys, !raw["idempotency_key"].is_null()),
            (Feature::Checks, !passes_checks),
        ];
        uses.into_iter().filter_map(|(feature, used)| used.then_some(feature)).collect()
    }
}
