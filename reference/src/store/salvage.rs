//! Reading what is sound in a damaged store.
//!
//! `redb` either refuses a whole file or serves flipped bytes, so this walks its trees (file format 3)
//! itself. A page's checksum is in its parent. A damaged branch is still followed, since each leaf that is
//! found is checked by itself.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    path::Path,
};

use xxhash_rust::xxh3::xxh3_128;

use super::journal::{self, Place};
use crate::{
    Key, Record, RedbStore, StoreError,
    record::{Entry, Phase, Serial},
};

const PAGE_BYTES: usize = 4096;
const PRIMARY_SLOT_AT: usize = 9;
const REGION_HEADER_PAGES_AT: usize = 16;
const REGION_DATA_PAGES_AT: usize = 20;
/// Where the two commit slots name the root of the tree of tables.
const TABLES_AT: [usize; 2] = [72, 200];
/// Where a table's definition says whether it has a root, and names it.
const HAS_ROOT_AT: usize = 9;
const ROOT_AT: usize = 10;
const BRANCH: u8 = 2;

/// What was found in a damaged store.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Salvage {
    /// The records whose checksums hold.
    pub records: Vec<Record>,
    /// The JSON of the records on damaged pages. Any of it may have been altered.
    pub remains: Vec<String>,
    /// How many pages are damaged or missing. A page can have held records of which nothing remains.
    pub damaged_pages: usize,
    /// The messages whose state is known, and whose text is not among `records`.
    pub lost_texts: Vec<Serial>,
    /// The messages of which only the text is sound. In `records` they are `unconfirmed`.
    pub lost_states: Vec<Serial>,
}

impl RedbStore {
    /// Reads what it can of the store in `folder`, and changes nothing there.
    pub fn salvage(folder: &Path) -> Result<Salvage, StoreError> {
        let file = fs::read(folder.join(Self::FILE_NAME)).map_err(redb::Error::from)?;
        let primary = usize::from(file.get(PRIMARY_SLOT_AT).is_some_and(|flags| flags & 1 == 1));
        let commits = [TABLES_AT[primary], TABLES_AT[1 - primary]];
        let found = commits.into_iter().find_map(|tables| read_commit(&file, tables));
        found.map(Salvage::paired).ok_or_else(|| StoreError::Damaged("no record can be found in it".into()))
    }
}

impl Salvage {
    /// The core takes a message only with both its text and its state.
    fn paired(mut self) -> Self {
        let keys: BTreeSet<_> = self.records.iter().map(Record::key).collect();
        for key in &keys {
            match *key {
                Key::Entry(serial) if !keys.contains(&Key::Body(serial)) => self.lost_texts.push(serial),
                Key::Body(serial) if !keys.contains(&Key::Entry(serial)) => self.lost_states.push(serial),
                _ => {}
            }
        }
        self.records.retain(
            |record| !matches!(record, Record::Entry(serial, _) if !keys.contains(&Key::Body(*serial))),
        );
        let unconfirmed = |serial: &Serial| Record::Entry(*serial, Entry::new(*serial, Phase::Unconfirmed));
        self.records.extend(self.lost_states.iter().map(unconfirmed));
        self
    }
}

fn read_commit(file: &[u8], tables_at: usize) -> Option<Salvage> {
    let mut tables = BTreeMap::new();
    let damaged_tables = walk(file, Link::at(file, tables_at, tables_at + 8)?, |name, table, _| {
        _ = tables.insert(name, table)
    });
    let (mut salvage, mut records, mut damaged_pages) = (Salvage::default(), BTreeMap::new(), 0);
    let mut take =
        |place: Option<Place>, json: &[u8], sound: bool| match serde_json::from_slice::<Record>(json) {
            Ok(record) if sound => _ = records.insert(journal::place(&record.key()), record),
            _ if json.is_empty() => _ = place.filter(|_| sound).map(|place| records.remove(&place)),
            _ => {
                // A message's earlier state could have it delivered again.
                let is_state = |place: &Place| matches!(records.get(place), Some(Record::Entry(..)));
                place.filter(is_state).map(|place| records.remove(&place));
                salvage.remains.push(String::from_utf8_lossy(json).into_owned());
            }
        };
    let root = |name: &[u8]| {
        let table = tables.get(name).filter(|table| table.get(HAS_ROOT_AT) != Some(&0))?;
        Link::at(table, ROOT_AT, ROOT_AT + 8)
    };
    if let Some(root) = root(b"records") {
        damaged_pages += walk(file, root, |_, json, sound| take(None, json, sound));
    }
    if let Some(root) = root(b"journal") {
        damaged_pages += walk(file, root, |_, row, sound| {
            journal::lines(row).for_each(|(place, json)| take(place, json, sound))
        });
    }
    salvage.records = records.into_values().collect();
    salvage.damaged_pages = damaged_pages + damaged_tables;
    Some(salvage).filter(|found| !found.records.is_empty() || !found.remains.is_empty())
}

/// A page's number, and the checksum that it should have.
#[derive(Clone, Copy)]
struct Link {
    page: u64,
    checksum: u128,
}

impl Link {
    fn at(bytes: &[u8], page: usize, checksum: usize) -> Option<Self> {
        let page = u64::from_le_bytes(array(bytes, page)?);
        Some(Self { page, checksum: u128::from_le_bytes(array(bytes, checksum)?) })
    }

    /// A number holds the page's size as a power of two, its region, and its place in that.
    fn follow(self, file: &[u8]) -> Option<&[u8]> {
        let (order, region) = (self.page >> 59, (self.page >> 20) as usize & 0xf_ffff);
        let (index, pages) = (self.page as usize & (0xf_ffff >> order), 1usize << order);
        let header = number(file, REGION_HEADER_PAGES_AT)?;
        let region_pages = header.checked_add(number(file, REGION_DATA_PAGES_AT)?)?;
        let first = region.checked_mul(region_pages)?.checked_add(1 + header + index * pages)?;
        let rest = file.get(first.checked_mul(PAGE_BYTES)?..)?;
        Some(&rest[..rest.len().min(pages.saturating_mul(PAGE_BYTES))])
    }

    fn holds(self, page: &[u8], used: Option<usize>) -> bool {
        used.and_then(|used| page.get(..used)).is_some_and(|bytes| xxh3_128(bytes) == self.checksum)
    }
}

/// Gives each key and value of a tree, and whether their page is sound. Counts the pages that are not.
fn walk<'a>(file: &'a [u8], root: Link, mut visit: impl FnMut(&'a [u8], &'a [u8], bool)) -> usize {
    let (mut ahead, mut seen, mut damaged) = (vec![root], HashSet::new(), 0);
    while let Some(link) = ahead.pop() {
        let page = link.follow(file).filter(|_| seen.insert(link.page)).unwrap_or_default();
        let count = array(page, 2).map_or(0, |count| usize::from(u16::from_le_bytes(count)));
        let sound = if page.first() == Some(&BRANCH) {
            // A head of 8 bytes; each child's checksum; each child's number; where each key ends.
            let (numbers, key_ends) = (8 + 16 * (count + 1), 8 + 24 * (count + 1));
            ahead.extend((0..=count).rev().filter_map(|at| Link::at(page, numbers + 8 * at, 8 + 16 * at)));
            link.holds(page, number(page, key_ends + 4 * count - 4))
        } else {
            // A head of 4 bytes; where each key ends, and then each value; the keys, and then the values.
            let end = |part: usize| number(page, 4 + 4 * part);
            let part = |at: usize| page.get(at.checked_sub(1).map_or(Some(4 + 8 * count), end)?..end(at)?);
            let sound = count > 0 && link.holds(page, end(2 * count - 1));
            for (key, value) in (0..count).filter_map(|at| part(at).zip(part(count + at))) {
                visit(key, value, sound);
            }
            sound
        };
        damaged += usize::from(!sound);
    }
    damaged
}

fn array<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn number(bytes: &[u8], at: usize) -> Option<usize> {
    array(bytes, at).map(|bytes| u32::from_le_bytes(bytes) as usize)
}
