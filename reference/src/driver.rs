//! Joins the core to a store.

use inbox_protocol::open::{Input, InputKind, Installation, Node, NodeError, NodeFactory, Reply};

use crate::{Core, MapStore, Store, StoreError};

/// The reference node on a store. It commits each input's writes before it replies (DUR-1).
///
/// After a failed commit the core is ahead of the store, so the driver drops it, as a kill would. The
/// next `init` reopens the store, and rebuilds the core from that.
pub struct Driver<S> {
    store: S,
    core: Option<Core>,
}

/// Why a [`Driver`] gave no reply.
#[derive(Debug, thiserror::Error)]
pub enum DriverError {
    /// There has been no `init`, or none since a commit failed.
    #[error("the node is not running: its first input must be `init`")]
    NotStarted,
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl<S: Store> Driver<S> {
    /// A node that waits for its `init`.
    pub fn new(store: S) -> Self {
        Self { store, core: None }
    }

    /// The core, while the node is running.
    pub fn core(&self) -> Option<&Core> {
        self.core.as_ref()
    }

    /// [`Driver::step_open`] in the core's types. A node that is started this way has no features.
    pub fn step(&mut self, input: &inbox_protocol::Input) -> Result<inbox_protocol::Reply, DriverError> {
        self.take(&input.clone().into(), false).map(Reply::into_core)
    }

    /// Takes one input. An input that writes nothing costs no commit.
    pub fn step_open(&mut self, input: &Input) -> Result<Reply, DriverError> {
        self.take(input, true)
    }

    fn take(&mut self, input: &Input, has_features: bool) -> Result<Reply, DriverError> {
        let step = if let InputKind::Init(init) = &input.kind {
            self.core = None;
            let (core, step) = Core::start_with(init, input.now_ms, self.store.load()?, has_features);
            self.core = Some(core);
            step
        } else {
            self.core.as_mut().ok_or(DriverError::NotStarted)?.handle_open(input)
        };
        if !step.writes.is_empty() {
            self.store.commit(&step.writes).inspect_err(|_| self.core = None)?;
        }
        Ok(step.reply)
    }
}

impl<S: Store> Node for Driver<S> {
    fn handle(&mut self, input: &inbox_protocol::Input) -> Result<inbox_protocol::Reply, NodeError> {
        self.step(input).map_err(NodeError::new)
    }

    fn handle_open(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.step_open(input).map_err(NodeError::new)
    }
}

/// The reference in process. Each machine gets a [`MapStore`] that outlives its kills.
#[derive(Clone, Copy, Debug, Default)]
pub struct InMemory;

impl NodeFactory for InMemory {
    fn install(&self) -> Box<dyn Installation> {
        let store = MapStore::default();
        Box::new(move || Ok(Box::new(Driver::new(store.clone())) as Box<dyn Node>))
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}
