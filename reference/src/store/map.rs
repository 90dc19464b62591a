//! A store in memory.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use crate::{Key, Record, Store, StoreError, Write};

/// A store in memory that never fails. Its clones share their records, so one can outlive a node.
#[derive(Clone, Debug, Default)]
pub struct MapStore(Arc<Mutex<BTreeMap<Key, Record>>>);

impl MapStore {
    fn records(&self) -> MutexGuard<'_, BTreeMap<Key, Record>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for MapStore {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        Ok(self.records().values().cloned().collect())
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        let mut records = self.records();
        for write in writes {
            match write {
                Write::Put(record) => records.insert(record.key(), record.clone()),
                Write::Delete(key) => records.remove(key),
            };
        }
        Ok(())
    }
}
