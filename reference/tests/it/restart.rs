//! A restart changes nothing that the contract fixes.

use inbox_protocol::open::Output;
use inbox_reference::MapStore;
use proptest::prelude::*;
use serde_json::json;

use crate::script::{Player, config, script};

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn a_restart_with_no_call_open_changes_no_reply(script in script()) {
        let (mut steady, mut restarted) = (Player::new(MapStore::default()), Player::new(MapStore::default()));
        for action in &script {
            let reply = steady.play(action);
            prop_assert_eq!(&restarted.play(action), &reply);
            if restarted.open.is_empty() {
                let start = restarted.restart();
                prop_assert!(matches!(start.outputs[..], [Output::Ready(_)]), "{start:?}");
                prop_assert_eq!(start.next_tick_ms, reply.next_tick_ms);
            }
        }
        prop_assert_eq!(restarted.inspect(), steady.inspect());
    }

    /// DUR-1 and DUR-2.
    #[test]
    fn a_kill_at_any_point_changes_only_the_mail_in_open_offers(script in script(), kill_every in 1..12usize) {
        let mut player = Player::new(MapStore::default());
        for actions in script.chunks(kill_every) {
            actions.iter().for_each(|action| _ = player.play(action));
            let mut expected = player.inspect();
            for attempt in &player.open {
                if let Output::Offer { messages, .. } = attempt {
                    let id = json!(messages[0].message_id);
                    expected.retain(|row| row["message_id"] != id);
                    expected.push(json!({ "message_id": id, "state": "unconfirmed" }));
                }
            }
            // A request that the kill has filed can settle a subscription, and an attempt that it ends can
            // leave its message stale.
            for output in player.restart().outputs {
                match output {
                    Output::Noticed { message_id, .. } => {
                        expected.push(json!({ "message_id": message_id, "state": "waiting" }));
                    }
                    Output::Stale { message_id, .. } => expected.retain(|row| row["message_id"] != *message_id),
                    _ => {}
                }
            }
            let mut found = player.inspect();
            for rows in [&mut expected, &mut found] {
                rows.sort_by_key(|row| row["message_id"].to_string());
            }
            prop_assert_eq!(found, expected);
        }
    }
}
