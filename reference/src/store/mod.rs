//! Where records are kept.

mod disk;
mod journal;
mod map;
mod medium;
mod salvage;

pub use self::{disk::RedbStore, map::MapStore, salvage::Salvage};
use crate::{Record, Write};

/// Keeps records across a restart.
pub trait Store {
    /// Every record, in any order. After a failed commit, this reopens the store.
    fn load(&mut self) -> Result<Vec<Record>, StoreError>;

    /// Applies `writes` in order, all or none, and returns once they would survive a loss of power.
    /// After an error, only [`load`](Self::load) can tell which it was.
    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError>;
}

/// Why a store cannot be read or written.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Another process has it open.
    #[error("the store is in use by another process")]
    InUse,
    /// A later version wrote it.
    #[error("the store has format {found}, and this version reads up to format {known}: use a newer version")]
    Newer {
        /// The store's format.
        found: u64,
        /// The latest that this version reads.
        known: u64,
    },
    /// It is not as it was written, or is no store at all.
    #[error("the store failed its integrity check: {0}")]
    Damaged(String),
    /// The disk failed, or is full.
    #[error("the store's disk failed: {0}")]
    Disk(String),
}
