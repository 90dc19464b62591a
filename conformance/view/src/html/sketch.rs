//! A diagram of a few chosen events that are not a trace's, such as those that prove a race.

use inbox_protocol::{MachineId, Millis, SessionId};

use super::diagram::{Bands, Diagram, DrawnRow};
use crate::row::{Lane, Row, Shape, Tone};

/// Where an event is drawn, between the callers, a node and its sessions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Stroke {
    /// A caller asks the node.
    Request,
    /// The node answers a caller.
    Reply,
    /// The node calls a session's model.
    ModelCall(SessionId),
    /// That model answers.
    ModelAnswer(SessionId),
    /// Something happens at the node.
    Note,
    /// Something is done to the node.
    Fault,
}

impl Diagram {
    /// Adds a row for the event at `index`, which comes after those already drawn. `when` is its exact time.
    pub fn sketch(
        &mut self,
        node: &MachineId,
        index: usize,
        at: Millis,
        stroke: Stroke,
        when: &str,
        what: &str,
    ) {
        let (callers, node_lane) = (Lane::Caller("callers".into()), Lane::Node(node.clone()));
        let session = |session: &SessionId| Lane::Session(node.clone(), session.clone());
        self.lanes.extend([callers.clone(), node_lane.clone()]);
        if let Stroke::ModelCall(id) | Stroke::ModelAnswer(id) = &stroke {
            self.lanes.insert(session(id));
        }
        let shape = match &stroke {
            Stroke::Request => Shape::Call { from: callers, to: node_lane },
            Stroke::Reply => Shape::Answer { from: callers, to: node_lane },
            Stroke::ModelCall(id) => Shape::Call { from: node_lane, to: session(id) },
            Stroke::ModelAnswer(id) => Shape::Answer { from: node_lane, to: session(id) },
            Stroke::Note | Stroke::Fault => Shape::Note(node_lane),
        };
        let (text, answer) = match shape {
            Shape::Answer { .. } => (when.to_owned(), Some(what.to_owned())),
            _ => (format!("{when}: {what}"), None),
        };
        let row = Row {
            order: index as u64,
            at,
            events: [index; 2],
            machine: Some(node.clone()),
            shape,
            addressee: None,
            text,
            answer,
            took: Millis::ZERO,
            tone: if matches!(stroke, Stroke::Fault) { Tone::Fault } else { Tone::Plain },
            schedule: None,
            late: None,
        };
        self.rows.push(DrawnRow { row, bands: Bands::default(), left_out: 0 });
    }
}
