//! Starting: the core is rebuilt from its records.

use std::collections::BTreeMap;

use inbox_protocol::open::{Call, Feature, Init, Output, Profile, Ready, Reason, Timestamp};

use super::{Core, OpenStep, Step, ledger::Held};
use crate::record::{Phase, Record};

/// The features that the reference declares, besides those that `inbox` implies.
pub const FEATURES: &[Feature] =
    &[Feature::Restart, Feature::Steer, Feature::Cancel, Feature::Deadline, Feature::Bounce, Feature::Sender];

impl Core {
    /// [`Core::start_open`] in the core's types. They cannot show a feature, so this node has none.
    pub fn start(init: &inbox_protocol::Init, now: Timestamp, records: Vec<Record>) -> (Self, Step) {
        let (core, step) = Self::start_with(&init.clone().into(), now, records, false);
        (core, step.into_core())
    }

    /// Answers `init`, given all the records that earlier steps stored, in any order.
    pub fn start_open(init: &Init, now: Timestamp, records: Vec<Record>) -> (Self, OpenStep) {
        Self::start_with(init, now, records, true)
    }

    pub(crate) fn start_with(
        init: &Init,
        now: Timestamp,
        records: Vec<Record>,
        has_features: bool,
    ) -> (Self, OpenStep) {
        let ready = Ready::new(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_VERSION"), Profile::ALL)
            .with_features(if has_features { FEATURES } else { &[] });
        let mut core = Self {
            machine: init.machine.clone(),
            params: init.params,
            has_features,
            now,
            counter: None,
            messages: Default::default(),
            by_id: Default::default(),
            by_key: Default::default(),
            finished: Default::default(),
            seen: Default::default(),
            seen_order: Default::default(),
            mailboxes: Default::default(),
            peers: Default::default(),
            agenda: Default::default(),
            deadlines: Default::default(),
            backoffs: Default::default(),
            probe_waits: Default::default(),
            last_call: Call(0),
            offers: Default::default(),
            carries: Default::default(),
            outputs: vec![Output::Ready(Box::new(ready))],
            writes: Vec::new(),
        };
        core.restore(records);
        core.prune();
        core.void_waits_from_the_future();
        core.give_up_cut_off_offers();
        for session in &init.sessions {
            core.learn_session(session);
        }
        core.do_what_is_due();
        let step = core.finish_step();
        (core, step)
    }

    fn restore(&mut self, records: Vec<Record>) {
        let (mut bodies, mut entries) = (BTreeMap::new(), Vec::new());
        for record in records {
            match record {
                Record::Body(serial, message) => _ = bodies.insert(serial, message),
                Record::Entry(serial, entry) => entries.push((serial, entry)),
                Record::Counter(counter) => self.counter = Some(counter),
                Record::Seen(seen, at) => {
                    self.seen.insert(seen.clone());
                    self.seen_order.insert((at, seen));
                }
                Record::Pace(machine, pace) => self.hold_pace(&machine, Some(pace)),
                Record::Cohort(machine, cohort) => _ = self.peer(&machine).cohorts.insert(cohort),
                Record::Note(..) => {}
            }
        }
        for (serial, entry) in entries {
            if let Some(message) = bodies.remove(&serial) {
                self.hold(serial, Held { message, entry });
            }
        }
    }

    /// DUR-2: the text of an offer that a kill cut off may have gone in.
    fn give_up_cut_off_offers(&mut self) {
        let phases = self.messages.iter().map(|(serial, held)| (*serial, held.entry.phase));
        let cut_off: Vec<_> =
            phases.filter(|(_, phase)| matches!(phase, Phase::Undecided | Phase::Offered)).collect();
        for (serial, phase) in cut_off {
            if phase == Phase::Undecided {
                self.file_undecided(serial, Reason::Unconfirmed);
            }
            self.give_up(serial);
        }
    }
}
