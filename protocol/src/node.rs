//! The interface between the harness and an implementation, in process or behind a pipe.

use std::{process::Command, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Input, Reply, open};

/// One running process of an implementation. Its first input is `init`, and dropping it kills it.
pub trait Node {
    /// Takes one input, and replies once the node has settled.
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError>;

    /// The same in the types that cover features, which is what the harness calls. By default it calls
    /// [`handle`](Self::handle). A node with features implements [`OpenNode`] in place of this trait.
    fn handle_open(&mut self, input: &open::Input) -> Result<open::Reply, NodeError> {
        self.handle(&input.clone().into_core()).map(Into::into)
    }

    /// The end of what the node has logged, which findings under WIRE-1 quote.
    fn log_tail(&mut self) -> Option<String> {
        None
    }

    /// Ends a node that was still running at the end of its run. By default this drops it, as a kill does.
    fn retire(self: Box<Self>) {}
}

/// A [`Node`] that is written in the [`open`] types, and so can have features.
pub trait OpenNode {
    /// Takes one input, and replies once the node has settled.
    fn answer(&mut self, input: &open::Input) -> Result<open::Reply, NodeError>;

    /// As [`Node::log_tail`].
    fn log_tail(&mut self) -> Option<String> {
        None
    }

    /// As [`Node::retire`].
    fn retire(self: Box<Self>) {}
}

impl<N: OpenNode> Node for N {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.answer(&input.clone().into()).map(open::Reply::into_core)
    }

    fn handle_open(&mut self, input: &open::Input) -> Result<open::Reply, NodeError> {
        self.answer(input)
    }

    fn log_tail(&mut self) -> Option<String> {
        OpenNode::log_tail(self)
    }

    fn retire(self: Box<Self>) {
        OpenNode::retire(self);
    }
}

/// An implementation as installed on one machine for one run. It outlives the nodes that it starts,
/// so it is the place for an in-memory disk.
pub trait Installation {
    /// Starts a node, at the start of the run or after a kill.
    fn start(&mut self) -> Result<Box<dyn Node>, NodeError>;
}

/// Changes the command of a node's process before it is started.
pub type Prepare = Arc<dyn Fn(&mut Command) + Send + Sync>;

/// An implementation. Runs on several threads share it.
///
/// Any cloneable `Fn() -> impl Node` is one, whose nodes keep what must last in `data_dir`.
pub trait NodeFactory: Send + Sync {
    /// Installs it on a machine with an empty disk.
    fn install(&self) -> Box<dyn Installation>;

    /// The same, where each node is a new process whose command `prepare` has had. That is how the harness gets at
    /// a node's disk. By default nodes are no processes, and the scenarios that strike a disk are skipped.
    fn install_as_processes(&self, _prepare: Prepare) -> Option<Box<dyn Installation>> {
        None
    }

    /// Whether its nodes touch `data_dir`. If not, the harness saves itself making the folder.
    fn uses_data_dir(&self) -> bool {
        true
    }
}

impl<F: Fn() -> N + Clone + Send + Sync + 'static, N: Node + 'static> NodeFactory for F {
    fn install(&self) -> Box<dyn Installation> {
        let make = self.clone();
        Box::new(move || Ok(Box::new(make()) as Box<dyn Node>))
    }
}

impl<F: FnMut() -> Result<Box<dyn Node>, NodeError>> Installation for F {
    fn start(&mut self) -> Result<Box<dyn Node>, NodeError> {
        self()
    }
}

/// Why a node gave no well-formed reply.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema, thiserror::Error)]
#[error("{problem}")]
pub struct NodeError {
    /// What went wrong and, where it is known, how to mend it.
    pub problem: String,
    /// The start of the line that the node wrote, if it wrote one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<String>,
    /// The end of its standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
}

impl NodeError {
    /// An error with nothing to quote.
    pub fn new(problem: impl ToString) -> Self {
        Self { problem: problem.to_string(), line: None, stderr: None }
    }
}
