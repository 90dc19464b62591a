//! Judges a history, and nothing else: the same history always gets the same judgement.
//!
//! Each session is judged apart, once it is closed. [`facts`] reads its entries, and [`rules`] has the table of
//! findings. A message whose fate the history leaves open is counted as unknown, and is no finding.

mod facts;
mod rules;

use std::collections::{BTreeMap, HashMap};

use facts::Facts;
use inbox_protocol::open::{MessageId, Params, RuleId, SessionId};
use rules::Verdict;

use super::history::{Entry, Event, Header, Place, Token};

/// More would only repeat the fault.
const FINDINGS_PER_RULE: usize = 3;

/// One breach of one rule. Its texts can quote a runtime, so escape them for display.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// The rule.
    pub rule: RuleId,
    /// The session.
    pub session: SessionId,
    /// The runtime's id for the message concerned.
    pub message_id: Option<MessageId>,
    /// What the rule asked for here.
    pub expected: String,
    /// What the runtime did.
    pub seen: String,
    /// The few entries that prove it, oldest first.
    pub proof: Vec<Entry>,
}

/// The word on a history.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Judgement {
    /// The first few breaches of each rule.
    pub findings: Vec<Finding>,
    /// How often each rule was broken.
    pub breaches: BTreeMap<RuleId, u64>,
    /// How often each rule could have been broken.
    pub exercised: BTreeMap<RuleId, u64>,
    /// How many sends there were.
    pub sends: u64,
    /// How many kills, power cuts included.
    pub kills: u64,
    /// How many power cuts.
    pub power_cuts: u64,
    /// Why a power cut could not be made.
    pub power_stayed_on: Option<String>,
    /// How many messages arrived.
    pub arrived: u64,
    /// How many did not, and may or may not have been owed: a kill met them, or the history ends too soon.
    pub unknown: u64,
    /// Whether the runtime hung up on a held call. Then no call of the race counts as a step.
    pub gives_calls_up: bool,
}

/// Takes a history an entry at a time, in memory that does not grow with its length.
pub struct Judge {
    key_retention_us: u64,
    open: BTreeMap<SessionId, Vec<Entry>>,
    /// The first send of each message of an open session.
    sends: HashMap<Token, Entry>,
    judgement: Judgement,
    /// What the closed sessions come to if the runtime turns out to hang up on held calls. None once it has.
    wary: Option<Judgement>,
    is_cutting_power: bool,
    failure: Option<String>,
}

impl Judge {
    /// A judge of the history that `header` begins.
    pub fn new(header: &Header) -> Self {
        let overrides = header.driver.params.as_ref();
        let retention =
            overrides.and_then(|it| it.key_retention_ms).unwrap_or(Params::default().key_retention_ms.0);
        Self {
            key_retention_us: retention.saturating_mul(1000),
            open: BTreeMap::new(),
            sends: HashMap::new(),
            judgement: Judgement::default(),
            wary: Some(Judgement::default()),
            is_cutting_power: false,
            failure: None,
        }
    }

    /// Takes the next entry.
    pub fn observe(&mut self, entry: Entry) {
        let Some(session) = entry.session.clone() else {
            match &entry.event {
                Event::Kill { power_cut } => {
                    self.judgement.kills += 1;
                    self.is_cutting_power = *power_cut;
                }
                Event::Dead { power_stayed_on: None, .. } => {
                    self.judgement.power_cuts += u64::from(self.is_cutting_power)
                }
                Event::Dead { power_stayed_on, .. } => {
                    self.judgement.power_stayed_on.clone_from(power_stayed_on)
                }
                Event::Failure { problem } => self.failure = Some(problem.clone()),
                _ => {}
            }
            return self.open.values_mut().for_each(|entries| entries.push(entry.clone()));
        };
        match &entry.event {
            Event::Close => return self.close(&session),
            Event::HungUp { .. } => self.doubt_the_answers(),
            Event::Send { message, .. } | Event::Prompt { message } => {
                self.judgement.sends += u64::from(matches!(entry.event, Event::Send { .. }));
                self.sends.entry(*message).or_insert_with(|| entry.clone());
            }
            // Mail that went astray concerns two sessions, and each is shown the other's side of it.
            Event::ModelCall { brings } => {
                let sends = brings.iter().filter_map(|arrival| self.sends.get(&arrival.message));
                for send in sends.filter(|send| send.session != entry.session) {
                    self.open.entry(session.clone()).or_default().push(send.clone());
                    let home = send.session.as_ref().and_then(|home| self.open.get_mut(home));
                    home.into_iter().for_each(|entries| entries.push(entry.clone()));
                }
            }
            _ => {}
        }
        self.open.entry(session).or_default().push(entry);
    }

    /// The word on the sessions that are closed.
    pub fn so_far(&self) -> &Judgement {
        &self.judgement
    }

    /// What the driver did that cut the race short.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }

    /// Whether a session has begun and has not been closed.
    pub fn has_open_sessions(&self) -> bool {
        !self.open.is_empty()
    }

    /// Ends the history.
    pub fn finish(mut self) -> Judgement {
        while let Some(session) = self.open.keys().next().cloned() {
            self.close(&session);
        }
        self.judgement
    }

    fn close(&mut self, session: &SessionId) {
        let entries = self.open.remove(session).unwrap_or_default();
        self.sends.retain(|_, send| send.session.as_ref() != Some(session));
        let verdict = |gives_calls_up| {
            rules::judge(&Facts::of(session, &entries, gives_calls_up), self.key_retention_us)
        };
        self.judgement.add(session, &entries, verdict(self.judgement.gives_calls_up));
        if let Some(wary) = &mut self.wary {
            wary.add(session, &entries, verdict(true));
        }
    }

    /// A model client that times out may have missed any answer, in the sessions that are closed too.
    fn doubt_the_answers(&mut self) {
        if let Some(Judgement { findings, breaches, exercised, arrived, unknown, .. }) = self.wary.take() {
            let totals = std::mem::take(&mut self.judgement);
            self.judgement =
                Judgement { findings, breaches, exercised, arrived, unknown, gives_calls_up: true, ..totals };
        }
    }
}

impl Judgement {
    fn add(&mut self, session: &SessionId, entries: &[Entry], verdict: Verdict) {
        verdict.exercised.into_iter().for_each(|rule| *self.exercised.entry(rule).or_default() += 1);
        self.arrived += verdict.arrived;
        self.unknown += verdict.unknown;
        for breach in verdict.breaches {
            let count = self.breaches.entry(breach.rule).or_default();
            *count += 1;
            if *count <= FINDINGS_PER_RULE as u64 {
                let shown = entries.iter().filter(|entry| breach.proof.contains(&entry.place));
                let proof = BTreeMap::from_iter(shown.map(|entry| (entry.place, entry.clone())));
                self.findings.push(Finding {
                    rule: breach.rule,
                    session: session.clone(),
                    message_id: breach.message_id,
                    expected: breach.expected,
                    seen: breach.seen,
                    proof: proof.into_values().collect(),
                });
            }
        }
    }
}

/// Whether rest in `session`, right after `entries`, would leave mail behind that no earlier rest did.
pub(super) fn is_mail_owed(session: &SessionId, entries: &[Entry]) -> bool {
    let breaches = |entries: &[Entry]| {
        let verdict = rules::judge(&Facts::of(session, entries, false), u64::MAX);
        Vec::from_iter(verdict.breaches.into_iter().map(|breach| breach.rule))
    };
    let event = Event::Silence { waited_ms: 0 };
    let rest = Entry { place: Place(usize::MAX), at_us: 0, session: Some(session.clone()), event };
    breaches(entries) != breaches(&[entries, &[rest]].concat())
}
