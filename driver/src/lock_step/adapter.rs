//! A driver behind the adapter protocol.

use inbox_protocol::open::{Feature, Input, InputKind, NodeError, OpenNode, Reply};

use super::{node::Node, runtime::Runtime, trial};
use crate::{DriverCommand, DriverError};

/// A node that starts a driver at `init`, for whatever takes an adapter and no driver.
///
/// The adapter protocol has no way to skip a run or to give no verdict, so a driver's failure is this node's. It
/// does not declare `restart`, since a kill of its process group would not reach the driver's.
pub struct AsAdapter {
    driver: DriverCommand,
    node: Option<Node>,
}

impl AsAdapter {
    /// Nothing starts until the first input.
    pub fn new(driver: DriverCommand) -> Self {
        Self { driver, node: None }
    }

    fn take(&mut self, input: &InputKind) -> Result<Reply, DriverError> {
        if let InputKind::Init(init) = input {
            let (runtime, _) = trial::play(Runtime::start(&self.driver, Some(&init.data_dir))?)?;
            let mut ready = runtime.started.ready()?;
            ready.features.retain(|name| name != Feature::Restart.as_str());
            self.node = Some(Node::new(runtime, ready));
        }
        let node = self.node.as_mut().ok_or_else(|| DriverError::new("the first input must be `init`"))?;
        Ok(node.answer(input)?)
    }
}

impl OpenNode for AsAdapter {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.take(&input.kind).map_err(|DriverError { problem, line, stderr }| NodeError {
            problem,
            line,
            stderr,
        })
    }
}
