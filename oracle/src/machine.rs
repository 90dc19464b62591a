//! Joins one machine's model to its checks.

use inbox_protocol::open::MachineId;

use crate::{
    checks::Checks,
    coverage::Coverage,
    deadlines::Deadlines,
    findings::Findings,
    model::{Doubts, Fact, Model, Observer},
    verdict::{Evidence, Finding},
};

pub(crate) struct Machine {
    model: Model,
    judge: Judge,
}

#[derive(Default)]
struct Judge {
    checks: Checks,
    deadlines: Deadlines,
    findings: Findings,
}

impl Observer for Judge {
    fn observe(&mut self, fact: &Fact, model: &Model) -> Option<Doubts> {
        self.checks.observe(fact, model, &mut self.findings);
        self.deadlines.observe(fact, model, &mut self.findings);
        self.findings.take_doubts()
    }
}

impl Machine {
    pub fn new(id: MachineId, first: Evidence) -> Self {
        Self { model: Model::new(id, first), judge: Judge::default() }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Adds what the event has earned to `coverage`, and returns what it broke.
    pub fn observe(&mut self, event: Evidence, coverage: &mut Coverage) -> Vec<Finding> {
        self.model.follow(event, &mut self.judge);
        self.judge.findings.end_event(&self.model, coverage)
    }
}
