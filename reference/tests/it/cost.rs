//! What an input writes does not grow with the mail that is held.

use std::{cell::Cell, rc::Rc};

use inbox_protocol::open::Params;
use inbox_reference::{MapStore, Record, Store, StoreError, Write};
use proptest::prelude::*;
use serde_json::json;

use crate::script::{Action, Player, config, script};

const HELD: usize = 1_000;

/// Notes the size of its largest commit.
struct Measured(MapStore, Rc<Cell<usize>>);

impl Store for Measured {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        self.0.load()
    }

    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        self.1.set(self.1.get().max(writes.len()));
        self.0.commit(writes)
    }
}

proptest! {
    #![proptest_config(config(16))]

    #[test]
    fn no_commit_is_near_the_size_of_the_mail_that_waits(script in script()) {
        let largest = Rc::new(Cell::new(0));
        let mut params = Params::default();
        params.queue_capacity = u64::MAX;
        let mut player = Player::with_params(Measured(MapStore::default(), largest.clone()), params);
        for machine in ["a", "b"].iter().cycle().take(HELD) {
            let request = json!({ "machine": machine, "session_id": "s", "text": "held", "delivery": "after_turn" });
            player.play(&Action::Inject(request));
        }
        // A `read` has to write each message that it returns.
        script.iter().filter(|action| !matches!(action, Action::Read(_))).for_each(|action| _ = player.play(action));
        prop_assert!(largest.get() < HELD / 10, "{} writes", largest.get());
    }
}
