//! The oracle judges the exchanges that `explain` prints.

use std::sync::Arc;

use inbox_oracle::open::{Judgement, Oracle};
use inbox_protocol::{Feature, Rule, RuleId};
use inbox_view::explain;

use crate::transcript;

/// The exchange as it is printed, with one of its two endings.
fn judge(rule: RuleId, ending: &str) -> Judgement {
    let text = explain(rule);
    let mut section = "";
    let lines = text.lines().filter_map(|line| {
        if line.starts_with(char::is_alphabetic) {
            section = line;
        }
        line.strip_prefix("    ").filter(|_| section == "Exchange" || section == ending)
    });
    let mut oracle = Oracle::default();
    transcript::events(lines).into_iter().for_each(|event| oracle.observe(&Arc::new(event)));
    oracle.finish()
}

/// An exchange cannot show what happens to a disk.
fn rules() -> impl Iterator<Item = RuleId> {
    RuleId::ALL.iter().copied().filter(|rule| rule.claim() != Some(Feature::Disk.into()))
}

fn account(judgement: &Judgement) -> Vec<String> {
    judgement.findings.iter().map(|it| format!("{}: {}; {}", it.rule, it.expected, it.seen)).collect()
}

#[test]
fn each_right_exchange_puts_its_rule_to_the_test_and_breaks_none() {
    let amiss = rules().filter_map(|rule| {
        let judgement = judge(rule, "Right");
        let exercised = judgement.coverage.of(rule);
        (exercised == 0 || !judgement.findings.is_empty()).then(|| (rule, exercised, account(&judgement)))
    });
    assert_eq!(amiss.collect::<Vec<_>>(), []);
}

#[test]
fn each_wrong_exchange_breaks_its_rule_and_no_other() {
    let amiss = rules().filter_map(|rule| {
        let judgement = judge(rule, "Wrong");
        let named = judgement.findings.iter().map(|finding| finding.rule).eq([rule]);
        (!named).then(|| (rule, account(&judgement)))
    });
    assert_eq!(amiss.collect::<Vec<_>>(), []);
}

#[test]
fn an_explanation_reads_as_a_page() {
    insta::assert_snapshot!(explain(Rule::Off2));
}
