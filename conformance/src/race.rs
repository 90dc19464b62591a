//! Turns the judgement of a race into a run of a report.

use std::collections::BTreeMap;

use inbox_driver::{
    DriverError,
    race::{
        Finding, Judgement,
        history::{Entry, Event, Header},
    },
};
use inbox_protocol::{Feature, MachineId, Millis};
use inbox_view::html::{Diagram, Stroke};

use crate::{
    EventLine, NodeInfo, Report, Run, RunStatus, Verdict, Violation,
    tally::{Policy, Tally},
};

/// The run's name, by which a baseline knows it.
pub(crate) const RUN: &str = "race";
const MACHINE: &str = "runtime";

/// A race that has been judged.
pub(crate) struct JudgedRace {
    pub header: Header,
    pub judgement: Judgement,
    /// Why it was cut short.
    pub failure: Option<String>,
    /// A command that shows its findings again.
    pub repeat: Option<String>,
}

impl JudgedRace {
    pub(crate) fn report(&self, policy: &Policy) -> Result<Report, DriverError> {
        let mut ready = self.header.driver.ready()?;
        // Lock-step, whose declaration that is, cuts no power.
        ready
            .features
            .extend(self.header.driver.features.iter().find(|it| *it == Feature::Disk.as_str()).cloned());
        let mut tally = Tally::new(policy, vec![NodeInfo::new(None, &ready)]);
        let _ = tally.add(&mut self.run());
        let mut report = tally.finish(false);
        // A race that did not show this time is not thereby mended.
        if !std::mem::take(&mut report.mended).is_empty() && report.failed == 0 {
            report.verdict = Verdict::Pass;
        }
        report.notes.extend(self.notes());
        Ok(report)
    }

    fn run(&self) -> Run {
        let mut shortest = BTreeMap::<_, &Finding>::new();
        for finding in &self.judgement.findings {
            let kept = shortest.entry(finding.rule).or_insert(finding);
            if finding.proof.len() < kept.proof.len() {
                *kept = finding;
            }
        }
        let mut findings = Vec::from_iter(shortest.into_values());
        findings.sort_by_key(|finding| finding.proof.last().map(|entry| entry.place));

        let mut run = Run::new(RUN, Default::default(), &Default::default(), |_| None);
        run.violations = findings.iter().map(|finding| self.violation(finding)).collect();
        self.judgement.exercised.iter().for_each(|(rule, times)| run.coverage.count(*rule, *times));
        run.diagram = (!findings.is_empty()).then(|| diagram(&findings));
        if let Some(failure) = &self.failure {
            run.set_aside(RunStatus::Undecided, failure.lines().next().unwrap_or_default());
        } else if self.judgement.arrived == 0 {
            run.set_aside(RunStatus::Undecided, "no message arrived, so nothing was put to the test");
        }
        run
    }

    fn violation(&self, finding: &Finding) -> Violation {
        let driver = &self.header.driver;
        let line = |entry: &Entry| {
            let elsewhere = entry.session.as_ref().filter(|session| **session != finding.session);
            let elsewhere = elsewhere.map(|session| format!(", in {session}")).unwrap_or_default();
            let text = format!("{:>12}  {}{elsewhere}", since_the_first(finding, entry), entry.event);
            EventLine { index: entry.place.0, text, left_out: None }
        };
        let mut violation = Violation::new(finding.rule.into(), RUN, &finding.expected, &finding.seen);
        violation.machine = Some(MACHINE.into());
        violation.node = Some(format!("{} {}", driver.name, driver.version));
        violation.message_id =
            finding.message_id.as_ref().map(|id| inbox_view::shorten(id, 200).as_ref().into());
        violation.events = finding.proof.iter().map(line).collect();
        violation.repeat = self.repeat.clone();
        violation
    }

    fn notes(&self) -> impl Iterator<Item = String> {
        let Judgement { sends, kills, power_cuts, arrived, unknown, breaches, .. } = &self.judgement;
        let cuts = if *power_cuts > 0 { format!(" ({power_cuts} with a power cut)") } else { String::new() };
        let totals = format!(
            "seed {}: {sends} sends and {kills} kills{cuts}; {arrived} messages arrived, and the fate of {unknown} \
             is unknown",
            self.header.seed
        );
        let breaches = Vec::from_iter(breaches.iter().map(|(rule, count)| format!("{count} of {rule}")));
        let breaches = (!breaches.is_empty()).then(|| format!("breaches: {}", breaches.join(", ")));
        let quiet = self.header.quiet_ms.map(|quiet| {
            format!("the driver has no `at_rest`, so {} of silence was taken for rest", Millis(quiet))
        });
        let impatient = self.judgement.gives_calls_up.then(|| {
            "the runtime hung up on a held model call, so its steps were not judged: give its model \
             client a longer time-out"
                .to_owned()
        });
        [
            Some(totals),
            breaches,
            quiet,
            impatient,
            self.judgement.power_stayed_on.clone(),
            self.failure.clone(),
        ]
        .into_iter()
        .flatten()
    }
}

fn since_the_first(finding: &Finding, entry: &Entry) -> String {
    let micros = entry.at_us.saturating_sub(finding.proof.first().map_or(0, |first| first.at_us));
    format!("+{}.{:03} ms", micros / 1000, micros % 1000)
}

fn diagram(findings: &[&Finding]) -> Diagram {
    let entries =
        findings.iter().flat_map(|finding| finding.proof.iter().map(move |it| (it.place, (finding, it))));
    let (mut diagram, node) = (Diagram::default(), MachineId::from(MACHINE));
    for (finding, entry) in BTreeMap::from_iter(entries).into_values() {
        let session = entry.session.clone().unwrap_or_else(|| finding.session.clone());
        let stroke = match entry.event {
            Event::Receipt { .. } | Event::CancelResult { .. } | Event::Rest { .. } => Stroke::Reply,
            Event::ModelCall { .. } => Stroke::ModelCall(session),
            Event::Answer { .. } => Stroke::ModelAnswer(session),
            Event::Kill { .. } | Event::Dead { .. } => Stroke::Fault,
            Event::Silence { .. } | Event::HungUp { .. } => Stroke::Note,
            _ => Stroke::Request,
        };
        let (at, when) = (Millis(entry.at_us / 1000), since_the_first(finding, entry));
        diagram.sketch(&node, entry.place.0, at, stroke, &when, &entry.event.to_string());
    }
    diagram
}
