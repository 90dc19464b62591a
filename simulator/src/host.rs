//! An implementation on one machine: its folder, and its node while one runs.

use std::{
    any::Any,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
};

use inbox_protocol::open::{
    Init, Input, InputKind, Installation, MachineId, Node, NodeError, NodeFactory, Params, Reply, Session,
};

use crate::process::TempFolder;

/// The `data_dir` in every trace. The real one differs from run to run.
const RECORDED_DATA_DIR: &str = "data";

/// Fields drop in this order, so the node is gone before its folder is.
pub(crate) struct Host {
    node: Option<Box<dyn Node>>,
    installation: Box<dyn Installation>,
    folder: Option<TempFolder>,
}

impl Host {
    pub fn install(factory: &dyn NodeFactory) -> io::Result<Self> {
        let folder = factory.uses_data_dir().then(TempFolder::new).transpose()?;
        Ok(Self { node: None, installation: factory.install(), folder })
    }

    /// An `init` as the trace records it.
    pub fn init(&self, machine: &MachineId, params: Params, sessions: Vec<Session>) -> InputKind {
        let (machine, data_dir) = (machine.clone(), RECORDED_DATA_DIR.into());
        InputKind::Init(Box::new(Init::new(machine, data_dir, params, sessions)))
    }

    pub fn is_running(&self) -> bool {
        self.node.is_some()
    }

    /// Gives the node an input, and starts it first if it is down. A panic is a missing reply.
    pub fn exchange(&mut self, input: &Input) -> Result<Reply, NodeError> {
        catch_unwind(AssertUnwindSafe(|| match &mut self.node {
            Some(node) => node.handle_open(input),
            None => {
                let input = with_folder(input, self.folder.as_ref().map(TempFolder::path));
                self.node.insert(self.installation.start()?).handle_open(&input)
            }
        }))
        .unwrap_or_else(|panic| Err(NodeError::new(format!("it panicked: {}", panic_message(&*panic)))))
    }

    pub fn kill(&mut self) {
        // A killed process runs no destructor, so one that panics is no fault of the node's.
        let _ = catch_unwind(AssertUnwindSafe(|| self.node = None));
    }

    /// An error that quotes the end of the node's log.
    pub fn error(&mut self, problem: impl ToString) -> NodeError {
        NodeError { stderr: self.node.as_mut().and_then(|node| node.log_tail()), ..NodeError::new(problem) }
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = catch_unwind(AssertUnwindSafe(|| self.node.take().map(Node::retire)));
    }
}

fn with_folder(input: &Input, folder: Option<&Path>) -> Input {
    let mut input = input.clone();
    if let (InputKind::Init(init), Some(folder)) = (&mut input.kind, folder) {
        init.data_dir = folder.into();
    }
    input
}

fn panic_message(panic: &(dyn Any + Send)) -> &str {
    let owned = panic.downcast_ref::<String>().map(String::as_str);
    owned.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
}
