use inbox_protocol::open::*;
#[derive(Clone, Copy, PartialEq, Debug)]
pub(crate) enum TurnOutcome {
    Completed,
    Aborted,
    Error,
    Died,
}
impl std::fmt::Display for TurnOutcome {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}
#[allow(dead_code)]
pub(crate) struct Turn {
    pub end: TurnOutcome,
    pub detail: Option<String>,
    pub answer: Option<String>,
}
impl super::Handle {
    pub(crate) async fn turn_ended(&self, _: SessionId, _: Vec<MessageId>, _: Turn) {}
    pub(crate) async fn door_remark(&self, _: SessionId, _: Option<String>) {}
    pub(crate) async fn step(&self, _: SessionId) {}
}
