//! An implementation on one machine: its folder, and its node while one runs.

use std::{
    any::Any,
    io,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
};

use inbox_protocol::open::{
    Init, Input, InputKind, Installation, MachineId, MessageId, Node, NodeError, NodeFactory, Params, Reply,
    Session, SessionId, SessionState,
};

use crate::{
    Ending,
    disk::{Disk, OutOfReach},
    live::LiveNode,
    process::TempFolder,
};

/// The `data_dir` in every trace. The real one differs from run to run.
const RECORDED_DATA_DIR: &str = "data";

pub(crate) enum Host {
    Installed(Installed),
    Live(Box<dyn LiveNode>),
}

impl Host {
    /// An `init` as the trace records it.
    pub fn init(machine: &MachineId, params: Params, sessions: Vec<Session>) -> InputKind {
        let (machine, data_dir) = (machine.clone(), RECORDED_DATA_DIR.into());
        InputKind::Init(Box::new(Init::new(machine, data_dir, params, sessions)))
    }

    pub fn is_running(&self) -> bool {
        match self {
            Self::Installed(installed) => installed.node.is_some(),
            Self::Live(node) => node.is_running(),
        }
    }

    /// The node's reply or its fault, unless it ends the run.
    pub fn exchange(&mut self, input: &Input) -> Result<Result<Reply, NodeError>, Ending> {
        match self {
            Self::Installed(installed) => Ok(installed.exchange(input)),
            Self::Live(node) => node.answer(input).map(Ok),
        }
    }

    /// See [`LiveNode::approach`].
    pub fn approach(&mut self, session: &SessionId, state: SessionState) -> Result<bool, Ending> {
        match self {
            Self::Live(node) if node.is_running() => node.approach(session, state),
            _ => Ok(false),
        }
    }

    /// Its disk, if that is watched.
    pub fn disk(&self) -> Option<&Disk> {
        if let Self::Installed(installed) = self { installed.disk.as_deref() } else { None }
    }

    /// Puts the nodes that it starts from now on under watch, so that their disk can be struck.
    pub fn watch_disk(&mut self, factory: Option<&dyn NodeFactory>) -> Result<(), OutOfReach> {
        let (Self::Installed(installed), Some(factory)) = (self, factory) else {
            return Err(OutOfReach::no_process());
        };
        let disk = Arc::new(Disk::new(installed.folder.as_ref().ok_or_else(OutOfReach::no_process)?.path())?);
        let watcher = disk.clone();
        let processes = factory.install_as_processes(Arc::new(move |command| watcher.watch(command)));
        (installed.installation, installed.disk) =
            (processes.ok_or_else(OutOfReach::no_process)?, Some(disk));
        Ok(())
    }

    pub fn kill(&mut self) {
        match self {
            Self::Installed(installed) => installed.kill(),
            Self::Live(node) => node.kill(),
        }
    }

    pub fn error(&mut self, problem: impl ToString) -> NodeError {
        match self {
            Self::Installed(installed) => installed.error(problem),
            Self::Live(_) => NodeError::new(problem),
        }
    }

    pub fn waits_in_vain(&self) -> Vec<(MessageId, String)> {
        match self {
            Self::Installed(_) => Vec::new(),
            Self::Live(node) => node.waits_in_vain(),
        }
    }
}

/// Fields drop in this order, so the node is gone before its folder is.
pub(crate) struct Installed {
    node: Option<Box<dyn Node>>,
    installation: Box<dyn Installation>,
    disk: Option<Arc<Disk>>,
    folder: Option<TempFolder>,
}

impl Installed {
    pub fn new(factory: &dyn NodeFactory) -> io::Result<Self> {
        let folder = factory.uses_data_dir().then(TempFolder::new).transpose()?;
        Ok(Self { node: None, installation: factory.install(), disk: None, folder })
    }

    /// Gives the node an input, and starts it first if it is down. A panic is a missing reply.
    pub fn exchange(&mut self, input: &Input) -> Result<Reply, NodeError> {
        catch_unwind(AssertUnwindSafe(|| match &mut self.node {
            Some(node) => node.handle_open(input),
            None => {
                // The disk remembers a failure, and the next strike is skipped for it.
                let _ = self.disk.as_deref().map(Disk::outlive_kill);
                let input = with_folder(input, self.folder.as_ref().map(TempFolder::path));
                self.node.insert(self.installation.start()?).handle_open(&input)
            }
        }))
        .unwrap_or_else(|panic| Err(NodeError::new(format!("it panicked: {}", panic_message(&*panic)))))
    }

    fn kill(&mut self) {
        // A killed process runs no destructor, so one that panics is no fault of the node's.
        let _ = catch_unwind(AssertUnwindSafe(|| self.node = None));
    }

    /// An error that quotes the end of the node's log.
    pub fn error(&mut self, problem: impl ToString) -> NodeError {
        NodeError { stderr: self.node.as_mut().and_then(|node| node.log_tail()), ..NodeError::new(problem) }
    }
}

impl Drop for Installed {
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
