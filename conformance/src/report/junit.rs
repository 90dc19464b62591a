//! The report as JUnit XML.

use inbox_view::escape;
use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestSuite};

use super::{Report, RunSummary, Verdict};
use crate::{RunStatus, Violation};

const NAME: &str = "inbox-conformance";

impl Report {
    /// A test case for each run in [`Report::runs`], and one for all seeds that passed. It has a
    /// failure or an error whenever the verdict is not a pass.
    pub fn junit(&self) -> String {
        let mut suite = TestSuite::new(NAME);
        for (rule, _, word) in self.criteria() {
            suite.add_property(Property::new(format!("criterion {rule}"), word.label()));
        }
        for (label, text) in self.remarks() {
            suite.add_property(Property::new(label, &*escape(&text)));
        }
        for (rule, result) in self.all_rules.iter().filter(|(_, result)| result.exercised > 0) {
            let outcome = format!("{}, exercised {} times", result.status.label(), result.exercised);
            suite.add_property(Property::new(rule.as_str(), outcome));
        }
        let is_unlisted = |it: &&Violation| self.runs.iter().all(|run| run.scenario != it.scenario);
        let unlisted: String = self.violations.iter().filter(is_unlisted).map(ToString::to_string).collect();
        if !unlisted.is_empty() {
            suite.set_system_out(unlisted.as_str());
        }
        suite.add_test_cases(self.runs.iter().map(|run| self.test_case(run)));

        let listed = self.runs.iter().filter(|run| run.status == RunStatus::Passed).count() as u64;
        if self.passed > listed {
            suite.add_test_case(case(
                &format!("seeds that passed: {}", self.passed - listed),
                TestCaseStatus::success(),
            ));
        }
        for entry in &self.mended {
            let name = format!("baseline: {}", entry.title());
            suite.add_test_case(case(&name, problem(NonSuccessKind::Failure, &entry.now_passes())));
        }
        if self.verdict != Verdict::Pass && suite.failures + suite.errors == 0 {
            let headlines = Vec::from_iter(self.notes.iter().filter_map(|note| note.lines().next()));
            let mut status = problem(NonSuccessKind::Error, &headlines.join("; "));
            status.set_description(Vec::from_iter(self.note_lines().map(escape)).join("\n"));
            suite.add_test_case(case("verdict", status));
        }
        let mut report = quick_junit::Report::new(NAME);
        report.add_test_suite(suite);
        report.to_string().expect("XML can be written to memory")
    }

    fn test_case(&self, run: &RunSummary) -> TestCase {
        let violations = || self.violations.iter().filter(|violation| violation.scenario == run.scenario);
        let account: String = violations().map(ToString::to_string).collect();
        let reason = run.reason.as_deref().unwrap_or_default();
        let status = match run.status {
            RunStatus::Passed => TestCaseStatus::success(),
            RunStatus::Undecided => problem(NonSuccessKind::Error, reason),
            RunStatus::Skipped => skipped(reason),
            RunStatus::Known => skipped(&format!(
                "known to fail: {}",
                violations().find_map(|v| v.known.as_deref()).unwrap_or(reason)
            )),
            RunStatus::Failed => {
                let rules = Vec::from_iter(run.broke.iter().map(|check| check.as_str())).join(", ");
                let first = violations().find(|violation| violation.fails(self.strict));
                let message =
                    first.map_or_else(|| rules.clone(), |first| format!("{}: {}", first.rule, first.message));
                let mut status = problem(NonSuccessKind::Failure, &message);
                status.set_type(rules).set_description(account.as_str());
                status
            }
        };
        let mut case = case(&run.scenario, status);
        if run.status != RunStatus::Failed && !account.is_empty() {
            case.set_system_out(account);
        }
        case
    }
}

fn case(name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(&*escape(name), status);
    case.set_classname(NAME);
    case
}

fn problem(kind: NonSuccessKind, message: &str) -> TestCaseStatus {
    with_message(TestCaseStatus::non_success(kind), message)
}

fn skipped(message: &str) -> TestCaseStatus {
    with_message(TestCaseStatus::skipped(), message)
}

fn with_message(mut status: TestCaseStatus, message: &str) -> TestCaseStatus {
    status.set_message(&*escape(message));
    status
}
