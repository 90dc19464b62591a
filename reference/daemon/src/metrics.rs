//! Counts, in Prometheus's text format. Labels are fixed words, so they tell nothing of anyone's mail.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Metric {
    Receipts,
    Offers,
    Carries,
    Turns,
    Commits,
    Messages,
    Sessions,
    StoreUp,
    HubConnected,
}

impl Metric {
    /// Its name, its label's name, and what it is.
    fn describe(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Receipts => ("receipts_total", "reason", "Requests answered."),
            Self::Offers => ("offers_total", "outcome", "Offers that a door answered."),
            Self::Carries => ("carries_total", "outcome", "Carries to other machines that ended."),
            Self::Turns => ("turns_ended_total", "end", "Messages whose turn ended."),
            Self::Commits => ("commits_total", "outcome", "Commits to the store."),
            Self::Messages => ("messages", "state", "Messages held."),
            Self::Sessions => ("sessions", "state", "Sessions."),
            Self::StoreUp => ("store_up", "", "1 unless the last commit failed."),
            Self::HubConnected => ("hub_connected", "", "1 while connected to the hub."),
        }
    }
}

type Values = BTreeMap<Metric, BTreeMap<String, u64>>;

/// Its clones share their values.
#[derive(Clone, Default)]
pub(crate) struct Metrics(Arc<Mutex<Values>>);

impl Metrics {
    pub fn count(&self, metric: Metric, label: &str) {
        *self.values().entry(metric).or_default().entry(label.into()).or_default() += 1;
    }

    pub fn set(&self, metric: Metric, label: &str, value: usize) {
        self.values().entry(metric).or_default().insert(label.into(), value as u64);
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        for (metric, values) in &*self.values() {
            let (name, label, help) = metric.describe();
            let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
            text += &format!("# HELP inboxd_{name} {help}\n# TYPE inboxd_{name} {kind}\n");
            for (word, value) in values {
                let labels = if label.is_empty() { String::new() } else { format!("{{{label}=\"{word}\"}}") };
                text += &format!("inboxd_{name}{labels} {value}\n");
            }
        }
        text
    }

    fn values(&self) -> MutexGuard<'_, Values> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
