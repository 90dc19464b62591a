//! Which implementation runs on which machine, and what each declares.

use std::{collections::BTreeMap, io, sync::Arc};

use inbox_protocol::open::{Input, MachineId, Millis, NodeError, NodeFactory, Output, Params, Ready, Reply};

use crate::{
    EPOCH,
    host::{Host, Installed},
    live::LiveImplementation,
};

/// An implementation, and what it declares under the contract's default parameters.
#[derive(Clone)]
pub struct Implementation {
    source: Source,
    ready: Ready,
    core: inbox_protocol::Ready,
}

#[derive(Clone)]
enum Source {
    Factory(Arc<dyn NodeFactory>),
    Live(Arc<dyn LiveImplementation>),
}

impl Implementation {
    /// Starts one node only to read its `ready`.
    pub fn probe(factory: Arc<dyn NodeFactory>) -> Result<Self, NodeError> {
        let mut host = Installed::new(&*factory).map_err(NodeError::new)?;
        let init = Host::init(&"a".into(), Params::default(), Vec::new());
        let mut input = Input::new(init, EPOCH);
        input.monotonic_ms = Some(Millis::ZERO);
        let reply = host.exchange(&input)?;
        let ready = declaration(&reply).map_err(|problem| host.error(problem))?.clone();
        Ok(Self { source: Source::Factory(factory), core: ready.clone().into_core(), ready })
    }

    /// One that lives in real time.
    pub fn live(implementation: Arc<dyn LiveImplementation>) -> Self {
        let ready = implementation.ready().clone();
        Self { source: Source::Live(implementation), core: ready.clone().into_core(), ready }
    }

    /// What it declares.
    pub fn declaration(&self) -> &Ready {
        &self.ready
    }

    /// The same without its features.
    pub fn ready(&self) -> &inbox_protocol::Ready {
        &self.core
    }

    pub(crate) fn factory(&self) -> Option<&dyn NodeFactory> {
        if let Source::Factory(factory) = &self.source { Some(&**factory) } else { None }
    }

    pub(crate) fn install(&self) -> io::Result<Host> {
        match &self.source {
            Source::Factory(factory) => Installed::new(&**factory).map(Host::Installed),
            Source::Live(implementation) => Ok(Host::Live(implementation.begin_run())),
        }
    }
}

/// The `ready` in a reply to `init`, or what is wrong with it.
pub(crate) fn declaration(reply: &Reply) -> Result<&Ready, String> {
    match reply.outputs.first() {
        Some(Output::Ready(ready)) => {
            ready.validate().map_err(|error| format!("its `ready` cannot be used: {error}"))?;
            Ok(ready)
        }
        _ => Err("the first output in its reply to `init` is not `ready`".into()),
    }
}

/// The implementation on each machine.
#[derive(Clone)]
pub struct Cluster {
    usual: Implementation,
    others: BTreeMap<MachineId, Implementation>,
}

impl Cluster {
    /// Every machine runs `usual`.
    pub fn new(usual: Implementation) -> Self {
        Self { usual, others: BTreeMap::new() }
    }

    /// The machine of this name runs `implementation` instead.
    pub fn with(mut self, machine: MachineId, implementation: Implementation) -> Self {
        self.others.insert(machine, implementation);
        self
    }

    /// What `machine` runs.
    pub fn on(&self, machine: &MachineId) -> &Implementation {
        self.others.get(machine).unwrap_or(&self.usual)
    }

    /// What the usual implementation declares, and then each other one.
    pub fn declared(&self) -> Vec<Ready> {
        [&self.usual].into_iter().chain(self.others.values()).map(|it| it.ready.clone()).collect()
    }

    /// The same without their features.
    pub fn declarations(&self) -> Vec<inbox_protocol::Ready> {
        self.declared().into_iter().map(Ready::into_core).collect()
    }
}
