//! One check for each profile and feature. A check sees each fact and the model, and can change neither.

mod auth;
mod bounce;
mod cancel;
mod carrier;
mod deadline;
mod durable;
mod every_node;
mod idle_notice;
mod inbox;
mod queue;
mod restraint;
mod sender;
mod steer;
mod user_turn;
mod wake;
mod wire;
mod withdrawn;

use inbox_protocol::open::Feature;

pub(crate) use self::{every_node::compare_text, inbox::compare_fields, wire::shared_id};
use crate::{
    findings::Findings,
    model::{Fact, Model},
};

#[derive(Default)]
pub(crate) struct Checks {
    wire: wire::Wire,
    cancel: cancel::Cancel,
    steer: steer::Steer,
    carrier: carrier::Carrier,
    every_node: every_node::EveryNode,
    idle_notice: idle_notice::IdleNotice,
    inbox: inbox::Inbox,
    queue: queue::Queue,
    user_turn: user_turn::UserTurn,
    durable: durable::Durable,
}

impl Checks {
    /// The first check to find a breach of a MUST names it. So features go first: for the messages that they
    /// cover, their rules win.
    pub fn observe(&mut self, fact: &Fact, model: &Model, findings: &mut Findings) {
        self.wire.observe(fact, model, findings);
        if model.has(Feature::Cancel) {
            self.cancel.observe(fact, model, findings);
        }
        if model.has(Feature::Deadline) {
            deadline::observe(fact, model, findings);
        }
        if model.has(Feature::Steer) {
            self.steer.observe(fact, model, findings);
        }
        if model.has(Feature::Bounce) {
            bounce::observe(fact, model, findings);
        }
        self.carrier.observe(fact, model, findings);
        self.every_node.observe(fact, model, findings);
        self.idle_notice.observe(fact, model, findings);
        self.inbox.observe(fact, model, findings);
        if model.has(Feature::Sender) {
            sender::observe(fact, model, findings);
        }
        auth::observe(fact, model, findings);
        self.queue.observe(fact, model, findings);
        self.user_turn.observe(fact, model, findings);
        wake::observe(fact, model, findings);
        self.durable.observe(fact, model, findings);
    }
}
