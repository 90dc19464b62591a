use std::collections::BTreeSet;

use inbox_mutants::{Lawful, Mutant, Origin};
use inbox_protocol::open::{Feature, Level, RuleId};

/// The rules that a node in memory can break.
fn rules() -> impl Iterator<Item = RuleId> {
    RuleId::ALL.iter().copied().filter(|rule| rule.claim() != Some(Feature::Disk.into()))
}

#[test]
fn every_rule_has_a_mutant_that_no_other_rule_may_name() {
    let mutants = Mutant::all();
    let lacks = |rule: &RuleId| !mutants.iter().any(|it| it.rule == *rule && it.alternatives.is_empty());
    assert_eq!(Vec::from_iter(rules().filter(lacks)), Vec::<RuleId>::new());
}

#[test]
fn every_rule_of_a_feature_has_subtle_mutants_alone_and_where_it_meets_another() {
    let mutants = Mutant::all();
    for rule in rules().filter(|rule| rule.core().is_none()) {
        let subtle = mutants.iter().filter(|it| it.rule == rule && it.origin == Origin::Contract);
        let (meeting, alone): (Vec<_>, Vec<_>) = subtle.partition(|it| it.meets.is_some());
        assert!(alone.len() >= 2 && meeting.len() >= 2, "{rule}: {} and {}", alone.len(), meeting.len());
    }
}

#[test]
fn no_two_nodes_share_a_name() {
    let (mutants, lawful) = (Mutant::all(), Lawful::all());
    let mut seen = BTreeSet::new();
    for name in mutants.iter().map(Mutant::name).chain(lawful.iter().map(Lawful::name)) {
        assert!(seen.insert(name), "two nodes are named {name}");
    }
}

#[test]
fn one_lawful_node_breaks_every_should() {
    let shoulds = rules().filter(|rule| rule.level() == Level::Should);
    assert_eq!(Lawful::named("warns-all").unwrap().warnings, Vec::from_iter(shoulds));
}
