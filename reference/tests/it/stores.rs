//! The map store and the `redb` store agree.

use inbox_reference::{MapStore, Record, RedbStore, Store};
use proptest::prelude::*;

use crate::script::{Player, config, script};

fn sorted(mut store: impl Store) -> Vec<Record> {
    let mut records = store.load().unwrap();
    records.sort_by_key(Record::key);
    records
}

proptest! {
    #![proptest_config(config(32))]

    #[test]
    fn the_map_and_redb_stores_give_the_same_replies_and_records(script in script(), kill_every in 1..40usize) {
        let (map, folder) = (MapStore::default(), tempfile::tempdir().unwrap());
        let disk = || RedbStore::in_folder(folder.path());
        let (mut on_map, mut on_disk) = (Player::new(map.clone()), Player::new(disk()));
        for actions in script.chunks(kill_every) {
            for action in actions {
                prop_assert_eq!(on_disk.play(action), on_map.play(action));
            }
            prop_assert_eq!(on_disk.restart_on(disk()), on_map.restart());
        }
        drop(on_disk);
        prop_assert_eq!(sorted(disk()), sorted(map));
    }
}
