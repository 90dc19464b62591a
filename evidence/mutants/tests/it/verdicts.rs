use std::collections::BTreeSet;

use inbox_conformance::{Adapter, Check, Harness, Report, Suite, Verdict};
use inbox_mutants::{Lawful, Mutant};
use inbox_protocol::Rule;

fn named(report: &Report) -> BTreeSet<Check> {
    report.violations.iter().map(|violation| violation.rule).collect()
}

fn specimen(arguments: &[&str]) -> Harness {
    Harness::new(Adapter::new(env!("CARGO_BIN_EXE_inbox-specimen"), arguments)).unwrap()
}

#[test]
fn a_node_that_breaks_one_rule_is_charged_with_just_that() {
    use Rule::*;
    let suite = Suite::embedded();
    for rule in [Ac1, Ac2, Ac3, Ac4, Ac5, Ac6, Wake3, Off4] {
        let mutant = Mutant::all().into_iter().find(|mutant| mutant.is_pure && mutant.rule == rule).unwrap();
        let report = Harness::new(mutant.factory()).unwrap().run_suite(&suite);
        assert_eq!(report.verdict, Verdict::Fail);
        assert_eq!(named(&report), BTreeSet::from([Check::Rule(rule)]), "{report}");
    }
}

#[test]
fn doing_nothing_fails_and_so_does_saying_yes() {
    for name in ["does-nothing", "says-yes-to-everything"] {
        let harness = Harness::new(Mutant::named(name).unwrap().factory()).unwrap().fail_fast(true);
        assert_eq!(harness.run_suite(&Suite::embedded()).verdict, Verdict::Fail, "{name}");
        assert_eq!(harness.run_seeds(0..5).verdict, Verdict::Fail, "{name}");
    }
}

#[test]
fn broken_shoulds_are_warnings_unless_strict() {
    let (node, suite) = (Lawful::named("warns-all").unwrap(), Suite::embedded());
    let harness = Harness::new(node.factory()).unwrap();
    let report = harness.run_suite(&suite);
    assert_eq!(report.verdict, Verdict::Pass, "{report}");
    assert_eq!(named(&report), node.warnings.iter().map(|rule| rule.as_str().parse().unwrap()).collect());
    assert_eq!(harness.strict(true).fail_fast(true).run_suite(&suite).verdict, Verdict::Fail);
}

#[test]
fn lawful_nodes_pass_in_corners_that_few_seeds_reach() {
    let suite = Suite::load(&[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/corners")]).unwrap();
    for name in ["inverted", "warns-all", "featured-70"] {
        Harness::new(Lawful::named(name).unwrap().factory()).unwrap().run_suite(&suite).assert_conforms();
    }
}

#[test]
fn nulls_and_unknown_fields_on_the_wire_are_no_fault() {
    specimen(&["eccentric", "--noisy"]).strict(true).run_seeds(0..20).assert_conforms();
}

#[test]
fn a_fault_across_a_restart_is_caught_over_a_pipe() {
    let report =
        specimen(&["restart-ends-the-waits"]).run_suite(&Suite::embedded().filter("restart-*").unwrap());
    assert_eq!(named(&report), BTreeSet::from([Check::Rule(Rule::Wake2)]), "{report}");
}
