//! What every generated scenario has in common. `cargo xtask mutants` measures what they find.

use std::{collections::BTreeSet, iter::successors};

use inbox_protocol::{Param, ParamOverrides, Profile, Ready};
use inbox_simulator::{
    generate,
    scenario::{Scenario, Step},
};
use proptest::{collection::vec, option, prelude::*, sample::subsequence, test_runner::RngSeed};

fn declaration() -> impl Strategy<Value = Ready> {
    let value = prop_oneof![1..4u64, 1..100_000u64, Just((1 << 53) - 1)];
    let values = vec(option::weighted(0.2, value), Param::ALL.len());
    (subsequence(Profile::ALL, 0..=Profile::ALL.len()), values).prop_map(|(chosen, values)| {
        let with_needs = chosen.into_iter().flat_map(|first| successors(Some(first), |it| it.needs()));
        let mut params = ParamOverrides::default();
        for (&param, value) in Param::ALL.iter().zip(values) {
            if let Some(value) = value {
                params.set(param, if param == Param::Slack { value % 10_001 } else { value });
            }
        }
        let mut ready = Ready::new("node", "1", &with_needs.collect::<Vec<_>>());
        ready.params = Some(params);
        ready
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_seed_suits_any_nodes_and_survives_being_written(seed: u64, nodes in vec(declaration(), 1..3)) {
        let scenario = generate(seed, &nodes);
        prop_assert_eq!(scenario.validate(), Ok(()));
        prop_assert!(nodes.iter().all(|node| scenario.missing_profile(node).is_none()));
        prop_assert_eq!(scenario.steps.last(), Some(&Step::Drain));
        let written = serde_json::to_string(&scenario).unwrap();
        prop_assert_eq!(serde_json::from_str::<Scenario>(&written).unwrap(), scenario);
    }
}

#[test]
fn seeds_differ_in_cluster_size_and_some_keep_the_contracts_parameters() {
    let node = [Ready::new("node", "1", Profile::ALL)];
    let scenarios: Vec<_> = (0..200).map(|seed| generate(seed, &node)).collect();
    assert!(scenarios.iter().all(|scenario| scenario.validate().is_ok()));
    let sizes: BTreeSet<_> = scenarios.iter().map(|scenario| scenario.machines.len()).collect();
    assert_eq!(sizes, [1, 2, 3].into());
    let with_defaults = scenarios.iter().filter(|scenario| scenario.params.is_empty()).count();
    assert!((1..50).contains(&with_defaults), "{with_defaults}");
}

#[test]
fn a_mixed_cluster_always_has_machines_to_mix() {
    let nodes = ["one", "other"].map(|name| Ready::new(name, "1", Profile::ALL));
    assert!((0..50).all(|seed| generate(seed, &nodes).machines.len() > 1));
}
