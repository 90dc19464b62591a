use std::collections::BTreeSet;

use inbox_mutants::{Lawful, Mutant};
use inbox_protocol::{Level, Rule};

#[test]
fn every_rule_has_a_mutant_that_no_other_rule_may_name() {
    let mutants = Mutant::all();
    let lacks = |rule: &&Rule| !mutants.iter().any(|it| it.rule == **rule && it.alternatives.is_empty());
    assert_eq!(Vec::from_iter(Rule::ALL.iter().filter(lacks)), Vec::<&Rule>::new());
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
    let shoulds = Rule::ALL.iter().copied().filter(|rule| rule.level() == Level::Should);
    assert_eq!(Lawful::named("warns-all").unwrap().warnings, Vec::from_iter(shoulds));
}
