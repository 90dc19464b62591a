//! A disk under `redb` that can fill up, fail a sync, or lose power with writes that are not synced.

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard},
};

use inbox_reference::RedbStore;
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use redb::{BackendError, StorageBackend};

const SECTOR: usize = 512;

#[derive(Clone, Debug, Default)]
pub struct Disk(Arc<Mutex<State>>);

#[derive(Debug, Default)]
pub struct State {
    /// Every write fails.
    pub full: bool,
    /// The next sync fails as on Linux: its writes can still be read, and no later sync makes up for them.
    pub fail_next_sync: bool,
    /// The power goes in place of a sync, after this many more.
    pub syncs_left: Option<u32>,
    pub powerless: bool,
    cached: Vec<u8>,
    synced: Vec<u8>,
    unsynced: Vec<(usize, Vec<u8>)>,
}

impl Disk {
    pub fn store(&self) -> RedbStore {
        let disk = self.clone();
        RedbStore::on_backend(move || Ok(disk.clone()))
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    /// Brings the power back. Of what was not synced, none, some or all sectors have reached the disk.
    pub fn power_on(&self, seed: u64) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut state = self.state();
        let mut image = state.synced.clone();
        if random.next_u32() % 2 == 0 {
            image.resize(state.cached.len(), 0);
        }
        let percent_kept = [0, 50, 90, 100][seed as usize % 4];
        for (offset, data) in &state.unsynced {
            for (index, sector) in data.chunks(SECTOR).enumerate() {
                if random.next_u32() % 100 < percent_kept {
                    put(&mut image, offset + index * SECTOR, sector);
                }
            }
        }
        *state = State { cached: image.clone(), synced: image, ..State::default() };
    }

    fn powered(&self) -> io::Result<MutexGuard<'_, State>> {
        Some(self.state()).filter(|state| !state.powerless).ok_or_else(|| io::Error::other("no power"))
    }

    fn writable(&self) -> io::Result<MutexGuard<'_, State>> {
        Some(self.powered()?).filter(|state| !state.full).ok_or(io::ErrorKind::StorageFull.into())
    }
}

fn put(image: &mut Vec<u8>, offset: usize, data: &[u8]) {
    image.resize(image.len().max(offset + data.len()), 0);
    image[offset..][..data.len()].copy_from_slice(data);
}

impl StorageBackend for Disk {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.powered()?.cached.len() as u64)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let state = self.powered()?;
        let bytes = state.cached.get(offset as usize..offset as usize + out.len());
        out.copy_from_slice(bytes.ok_or(io::Error::from(io::ErrorKind::UnexpectedEof))?);
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.writable()?.cached.resize(len as usize, 0);
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        let mut state = self.writable()?;
        put(&mut state.cached, offset as usize, data);
        state.unsynced.push((offset as usize, data.to_vec()));
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        let state = &mut *self.powered()?;
        state.powerless = state.syncs_left == Some(0);
        if state.powerless {
            return Err(io::Error::other("no power").into());
        }
        let dirty = std::mem::take(&mut state.unsynced);
        if std::mem::take(&mut state.fail_next_sync) {
            return Err(io::Error::other("the sync failed").into());
        }
        state.syncs_left = state.syncs_left.map(|left| left - 1);
        for (offset, data) in dirty {
            put(&mut state.synced, offset, &data);
        }
        state.synced.resize(state.cached.len(), 0);
        Ok(())
    }
}
