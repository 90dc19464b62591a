use std::sync::Arc;

use inbox_oracle::{Judgement, Oracle};
use inbox_protocol::Event;
use proptest::{prelude::*, test_runner::RngSeed};

use crate::arbitrary::trace;

pub fn judge(events: impl IntoIterator<Item = Event>) -> Judgement {
    let mut oracle = Oracle::default();
    for event in events {
        oracle.observe(&Arc::new(event));
    }
    oracle.finish()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_trace_is_judged_and_every_finding_points_into_it(events in trace()) {
        let judgement = judge(events.clone());
        for finding in &judgement.findings {
            for evidence in finding.history.iter().chain([&finding.at]) {
                prop_assert_eq!(&*evidence.event, &events[evidence.index]);
            }
        }
        prop_assert_eq!(judgement, judge(events));
    }

    #[test]
    fn how_machines_interleave_changes_no_count(mut events in trace()) {
        let interleaved = judge(events.clone()).coverage;
        events.sort_by_key(|event| event.machine().cloned());
        prop_assert_eq!(interleaved, judge(events).coverage);
    }

    #[test]
    fn inputs_and_replies_survive_the_wire(events in trace()) {
        for event in events {
            let line = serde_json::to_string(&event).unwrap();
            prop_assert!(!line.contains('\n'));
            prop_assert_eq!(serde_json::from_str::<Event>(&line).unwrap(), event);
        }
    }
}
