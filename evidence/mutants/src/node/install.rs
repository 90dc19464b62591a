//! Gives the node a disk: in memory, or a file in `data_dir`.

use std::{cell::RefCell, fs, io, mem, path::PathBuf, rc::Rc};

use inbox_protocol::open::{Input, InputKind, Installation, Node, NodeError, NodeFactory, OpenNode, Reply};

use super::{Design, Engine, disk::Disk};

impl NodeFactory for Design {
    fn install(&self) -> Box<dyn Installation> {
        let (design, disk) = (self.clone(), Rc::default());
        Box::new(move || {
            let process = Process { design: design.clone(), engine: None };
            Ok(Box::new(InMemory { process, disk: Rc::clone(&disk) }) as Box<dyn Node>)
        })
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}

struct Process {
    design: Design,
    engine: Option<Engine>,
}

impl Process {
    /// Lends `disk` to the engine for one input.
    fn handle(&mut self, input: &Input, disk: &mut Disk) -> Result<Reply, NodeError> {
        let engine = match (&input.kind, &mut self.engine) {
            (InputKind::Init(init), slot) => {
                slot.insert(Engine::start(&self.design, init, input.now_ms, mem::take(disk)))
            }
            (_, Some(engine)) => {
                engine.disk = mem::take(disk);
                engine
            }
            (_, None) => return Err(NodeError::new("the first input must be `init`")),
        };
        let reply = engine.handle(input);
        *disk = mem::take(&mut engine.disk);
        reply
    }
}

struct InMemory {
    process: Process,
    disk: Rc<RefCell<Disk>>,
}

impl OpenNode for InMemory {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        self.process.handle(input, &mut self.disk.borrow_mut())
    }
}

/// Rewrites one file before each reply. The file lasts for one run, and its name carries its version.
pub(crate) struct OnDisk {
    process: Process,
    disk: Disk,
    file: PathBuf,
}

impl OnDisk {
    pub fn new(design: Design) -> Self {
        Self { process: Process { design, engine: None }, disk: Disk::default(), file: PathBuf::new() }
    }

    fn load(&mut self) -> io::Result<()> {
        if self.file.try_exists()? {
            self.disk = serde_json::from_slice(&fs::read(&self.file)?)?;
        }
        Ok(())
    }

    /// Kills come between inputs, so the file is never left half written.
    fn save(&self) -> io::Result<()> {
        fs::write(&self.file, serde_json::to_vec(&self.disk)?)
    }
}

impl OpenNode for OnDisk {
    fn answer(&mut self, input: &Input) -> Result<Reply, NodeError> {
        if let InputKind::Init(init) = &input.kind {
            self.file = init.data_dir.join("disk-v1.json");
            self.load().map_err(NodeError::new)?;
        }
        let reply = self.process.handle(input, &mut self.disk)?;
        self.save().map_err(NodeError::new)?;
        Ok(reply)
    }
}
