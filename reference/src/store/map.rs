//! A store in memory.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use inbox_protocol::Message;

use crate::{
    Key, Record, Store, StoreError, Write,
    record::{Entry, Serial},
};

/// A store in memory that never fails. Its clones share their records, so one can outlive a node.
#[derive(Clone, Debug, Default)]
pub struct MapStore(Arc<Mutex<Records>>);

/// A tree's nodes are half empty, so they hold only pointers, and a message's records have the smallest key.
#[derive(Debug, Default)]
struct Records {
    bodies: BTreeMap<Serial, Arc<Message>>,
    entries: BTreeMap<Serial, Box<Entry>>,
    others: BTreeMap<Key, Box<Record>>,
}

impl MapStore {
    fn records(&self) -> MutexGuard<'_, Records> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for MapStore {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        let records = self.records();
        let bodies = records.bodies.iter().map(|(serial, body)| Record::Body(*serial, body.clone()));
        let entries =
            records.entries.iter().map(|(serial, entry)| Record::Entry(*serial, Entry::clone(entry)));
        Ok(bodies.chain(entries).chain(records.others.values().map(|record| Record::clone(record))).collect())
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        let mut records = self.records();
        for write in writes {
            match write {
                Write::Put(Record::Body(serial, body)) => _ = records.bodies.insert(*serial, body.clone()),
                Write::Put(Record::Entry(serial, entry)) => put(&mut records.entries, *serial, entry),
                Write::Put(record) => put(&mut records.others, record.key(), record),
                Write::Delete(Key::Body(serial)) => _ = records.bodies.remove(serial),
                Write::Delete(Key::Entry(serial)) => _ = records.entries.remove(serial),
                Write::Delete(key) => _ = records.others.remove(key),
            }
        }
        Ok(())
    }
}

fn put<K: Ord, V: Clone>(map: &mut BTreeMap<K, Box<V>>, key: K, value: &V) {
    map.entry(key).and_modify(|kept| V::clone_from(kept, value)).or_insert_with(|| Box::new(value.clone()));
}
