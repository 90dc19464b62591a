//! Checks that a scenario's names refer to something, and that it lists the profiles and features that it uses.

use std::collections::{BTreeSet, HashMap};

use inbox_protocol::{
    Address, Claim, Claims, DeliveryEffective, DeliveryRequested, Feature, IdempotencyStatus, Importance,
    MachineId, Param, Params, Profile, Reason, SessionId, SessionState,
};

use super::{
    Expect, Expr, HUB, Label, Scenario, Send, SessionChange, SessionRef, Step, Subject,
    expr::Term,
    needs::{allow, with_their_needs},
    parse::{self, short_name},
};

pub(crate) const MAX_MACHINES: usize = 64;
const MAX_STEPS: usize = 1_000_000;

/// Why a scenario that parsed cannot run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{problem}")]
pub struct Invalid {
    /// The step at fault, counted from 0.
    pub step: Option<usize>,
    /// The top-level key under which the fault is.
    pub key: &'static str,
    /// The word at fault, if one is.
    pub word: Option<String>,
    /// What could stand in that word's place.
    pub candidates: Vec<String>,
    /// What is wrong.
    pub problem: String,
}

type Checked = Result<(), Invalid>;

fn require(holds: bool, problem: &str) -> Checked {
    if holds { Ok(()) } else { Err(invalid(problem)) }
}

fn invalid(problem: impl ToString) -> Invalid {
    Invalid { step: None, key: "steps", word: None, candidates: Vec::new(), problem: problem.to_string() }
}

fn unknown(what: &str, word: &str, candidates: impl IntoIterator<Item = impl ToString>) -> Invalid {
    let candidates: BTreeSet<_> = candidates.into_iter().map(|name| name.to_string()).collect();
    Invalid {
        word: Some(word.into()),
        candidates: candidates.into_iter().collect(),
        ..invalid(format!("unknown {what} `{word}`"))
    }
}

fn under(key: &'static str, checked: Checked) -> Checked {
    checked.map_err(|invalid| Invalid { key, ..invalid })
}

impl Scenario {
    /// Finds the first name that refers to nothing, profile or feature that is used but not listed, or step whose
    /// keys do not go together.
    pub fn validate(&self) -> Result<(), Invalid> {
        under("id", require(!self.id.trim().is_empty(), "`id` is empty"))?;
        require(self.steps.len() <= MAX_STEPS, &format!("a scenario has at most {MAX_STEPS} steps"))?;
        let mut names = Names::new(self)?;
        under("machines", names.machines())?;
        under("params", self.params.values().try_for_each(|value| names.constant(value)))?;
        under("params", self.proposed_params().validate().map_err(invalid))?;
        let mut sides = self.only_if.iter().flat_map(|comparison| [&comparison.left, &comparison.right]);
        under("only_if", sides.try_for_each(|side| names.constant(side)))?;
        for (machine, offset) in &self.clocks {
            under("clocks", names.machine(machine).and_then(|()| names.constant(offset)))?;
        }
        self.steps.iter().enumerate().try_for_each(|(index, step)| {
            names.step(step).map_err(|invalid| Invalid { step: Some(index), ..invalid })
        })
    }
}

/// The names that exist at some point of a scenario.
pub(super) struct Names<'a> {
    scenario: &'a Scenario,
    first: &'a MachineId,
    sessions: BTreeSet<Address>,
    /// Each message's label, with its request if a `send` made it.
    labels: HashMap<Label, Option<Send>>,
    marks: BTreeSet<Label>,
    /// What `needs` and `uses` list, and all that those need.
    listed: Claims,
    /// What the checked parts rely on.
    pub(super) used: BTreeSet<Claim>,
}

impl<'a> Names<'a> {
    pub(super) fn new(scenario: &'a Scenario) -> Result<Self, Invalid> {
        let first = scenario.machines.keys().next();
        let first = first.ok_or_else(|| Invalid { key: "machines", ..invalid("there is no machine") })?;
        let sessions = scenario.machines.iter().flat_map(|(machine, sessions)| {
            sessions.keys().map(|id| Address { machine: machine.clone(), session_id: id.clone() })
        });
        let (labels, marks, used) = Default::default();
        let listed = with_their_needs(scenario.claims().into_iter().chain(scenario.uses.iter().copied()));
        Ok(Self { scenario, first, sessions: sessions.collect(), labels, marks, listed, used })
    }

    pub(super) fn machines(&mut self) -> Checked {
        let machines = &self.scenario.machines;
        require(machines.len() <= MAX_MACHINES, &format!("a scenario has at most {MAX_MACHINES} machines"))?;
        require(!machines.contains_key(HUB), "no machine can be named `hub`")?;
        let is_named = |at: &Address| !at.session_id.is_empty();
        require(!machines.contains_key("") && self.sessions.iter().all(is_named), "a name is empty")?;
        let setups = machines.values().flat_map(|sessions| sessions.values()).flat_map(|setup| setup.needs());
        let needed = (machines.len() > 1).then_some(Profile::Carrier.into()).into_iter().chain(setups);
        // A run cannot do without its machines and sessions, so `uses` is not enough.
        self.rely_on(needed, with_their_needs(self.scenario.claims()))
    }

    /// Checks a step, and takes note of the names that it brings in.
    pub(super) fn step(&mut self, step: &Step) -> Checked {
        self.rely_on(step.needs(), self.listed)?;
        match step {
            Step::Send(send) => self.send(send),
            Step::Cancel(cancel) => {
                require(cancel.message.is_some() != cancel.id.is_some(), "`cancel` takes `message` or `id`")?;
                require(cancel.id.as_deref() != Some(""), "`id` is empty")?;
                self.labels(&cancel.message).and(self.machine(&cancel.on))
            }
            Step::Read(at) | Step::Busy(at) | Step::Idle(at) | Step::End(at) => self.session(at),
            Step::ToolCall(at) | Step::Turns(at) => self.session(at),
            Step::Inspect(on) | Step::Tick(on) | Step::Release(on) => self.machine(on),
            Step::Partition(on) | Step::Repair(on) => self.machine(on),
            Step::Kill(on) | Step::Start(on) | Step::Restart(on) => self.machine(on),
            Step::PowerOff(host) | Step::PowerOn(host) => self.host(host),
            Step::Session(change) => self.change(change),
            Step::Door(door) => self.session(&door.session).and(self.exprs([&door.times, &door.turn])),
            Step::Answer(answer) => self.session(&answer.session),
            Step::Hub(hub) => self.machine(&hub.to).and(self.exprs([&hub.times])),
            Step::Replay(replay) => {
                require(replay.message.is_some() != replay.to.is_some(), "`replay` takes `message` or `to`")?;
                require(replay.back == 0 || replay.to.is_some(), "`back` goes with `to`")?;
                self.labels(&replay.message).and(self.machine(&replay.to))
            }
            Step::File(file) => {
                self.machine(&file.to.machine)?;
                require(file.id.as_deref() != Some(""), "`id` is empty")?;
                self.labels(&file.in_reply_to).and(self.exprs([&file.text_bytes, &file.expires_in]))?;
                self.define(&file.label, None)
            }
            Step::Network(network) => {
                require(network.loss.max(network.duplicate) <= 100, "a percentage is at most 100")?;
                self.exprs([&network.latency, &network.jitter, &network.timeout])
            }
            Step::Cut(cut) => {
                self.host(&cut.from).and(self.host(&cut.to))?;
                require((cut.from.as_str() == HUB) != (cut.to.as_str() == HUB), "one end of a link is `hub`")
            }
            Step::CutPower(on) => self.machine(on),
            Step::Strike(strike) => self.session(&strike.to),
            Step::Crash(crash) => self.machine(&crash.machine),
            Step::StepClock(step) => self.machine(&step.machine).and(self.expr(&step.by)),
            Step::Advance(advance) => {
                require(advance.by.is_some() != advance.to.is_some(), "`advance` takes `by` or `to`")?;
                self.exprs([&advance.by, &advance.to])
            }
            Step::Mark(mark) => self.mark(mark),
            Step::Rush | Step::Heal | Step::Drain => Ok(()),
            Step::Await(awaited) => {
                self.labels([awaited.event().map_err(invalid)?.1])?;
                self.exprs([&awaited.nth, &awaited.within])?;
                self.define(&awaited.label, None)?;
                awaited.mark.iter().try_for_each(|mark| self.mark(mark))
            }
            Step::Expect(expect) => self.expect(expect),
        }
    }

    fn send(&mut self, send: &Send) -> Checked {
        let is_one_sender =
            send.from.as_ref().zip(send.notify.as_ref()).is_none_or(|(from, notify)| from == notify);
        require(is_one_sender, "`from` and `notify` name the same session: the request has one `from`")?;
        let mut send = send.clone();
        if let Some(like) = send.like.take() {
            self.labels([&like])?;
            let earlier = self.labels[&like].as_ref().ok_or_else(|| invalid("`like` must name a `send`"))?;
            send = send.over(earlier);
        }
        self.machine(&send.via)?;
        require(send.to.is_some() || send.raw.is_some(), "`send` needs `to`")?;
        require(send.fill.as_deref() != Some(""), "`fill` is empty")?;
        if let Some(Importance::Other(word)) = &send.importance {
            return Err(unknown("importance", word, Importance::WORDS));
        }
        self.exprs([&send.text_bytes, &send.key_bytes, &send.count, &send.expires_in])?;
        let has_sender = send.from.is_some() || send.notify.is_some();
        require(has_sender || send.bounce != Some(true), "`bounce` needs `from` or `notify`")?;
        let via = send.via.as_ref().unwrap_or(self.first);
        send.notify.iter().chain(&send.from).try_for_each(|name| self.sender(via, name))?;
        self.rely_on(send.needs(via, self.listed), self.listed)?;
        self.define(&send.label.clone(), Some(send))
    }

    /// It need not exist, but `a/s1` is a slip: the node would be blamed for not knowing that session.
    fn sender(&self, via: &MachineId, name: &SessionId) -> Checked {
        let has_machine = name.split_once('/').is_some_and(|(on, _)| self.scenario.machines.contains_key(on));
        let exists = self.sessions.contains(&Address { machine: via.clone(), session_id: name.clone() });
        require(
            exists || !has_machine,
            "`notify` and `from` take a session on `via`, without the machine's name",
        )
    }

    fn change(&mut self, change: &SessionChange) -> Checked {
        self.machine(&change.name.machine)?;
        let ends_idle = change.new_state() == Some(SessionState::Idle);
        require(ends_idle || change.turn_end.is_none(), "`turn_end` goes with `state: idle`")?;
        let is_new = self.sessions.insert(change.name.on(self.first));
        require(is_new || change.owner.is_none(), "only a new session takes `owner`: set it under `machines`")
    }

    fn expect(&self, expect: &Expect) -> Checked {
        match expect.subject().map_err(invalid)? {
            Subject::Receipt(label) => {
                self.labels([label])
                    .and(self.labels(&expect.same_as))
                    .and(self.labels(&expect.other_than))?;
                receipt_words(expect)
            }
            Subject::Message(label, _) => self.labels([label]).and(self.machine(&expect.on)),
            Subject::Session(at, reached) => self.session(at).and(self.labels(reached)),
            Subject::Cancel(label, _) => self.labels([label]),
            Subject::That(comparison) => self.expr(&comparison.left).and(self.expr(&comparison.right)),
        }
    }

    fn rely_on(&mut self, needed: impl IntoIterator<Item = Claim>, listed: Claims) -> Checked {
        for claim in needed {
            if !allow(listed, claim) {
                let or = if claim == Feature::Restart.into() { " or the profile `wake`" } else { "" };
                return Err(invalid(format!(
                    "this uses the {} `{claim}`{or}: add it to `needs`",
                    claim.kind()
                )));
            }
            self.used.insert(if listed.has(claim) { claim } else { Profile::Wake.into() });
        }
        Ok(())
    }

    fn machine<'m>(&self, machine: impl Into<Option<&'m MachineId>>) -> Checked {
        match machine.into() {
            Some(name) if !self.scenario.machines.contains_key(name) => {
                Err(unknown("machine", name, self.scenario.machines.keys()))
            }
            _ => Ok(()),
        }
    }

    fn host(&self, host: &MachineId) -> Checked {
        self.machine(Some(host).filter(|host| host.as_str() != HUB))
    }

    fn session(&self, session: &SessionRef) -> Checked {
        self.machine(&session.machine)?;
        let at = session.on(self.first);
        if self.sessions.contains(&at) {
            return Ok(());
        }
        let known = self.sessions.iter().map(|known| SessionRef {
            machine: Some(known.machine.clone()).filter(|on| session.machine.is_some() || on != self.first),
            session: known.session_id.clone(),
        });
        Err(unknown("session", &session.to_string(), known))
    }

    fn labels<'l>(&self, labels: impl IntoIterator<Item = &'l Label>) -> Checked {
        let missing = labels.into_iter().find(|label| !self.labels.contains_key(label));
        missing.map_or(Ok(()), |label| Err(unknown("label", label.as_str(), self.labels.keys())))
    }

    fn define(&mut self, label: &Option<Label>, send: Option<Send>) -> Checked {
        let Some(label) = label else { return Ok(()) };
        self.mark(label)?;
        self.labels.insert(label.clone(), send);
        Ok(())
    }

    /// A mark can be set again, but a label stays with its message.
    fn mark(&mut self, name: &Label) -> Checked {
        let problem = if self.labels.contains_key(name) {
            "is already the label of a message"
        } else if parse::expression(name.as_str()) != Ok(Term::Mark(name.clone())) {
            "cannot be a name: use letters, digits and `_`, no digit first, and not `now` or a parameter"
        } else {
            self.marks.insert(name.clone());
            return Ok(());
        };
        Err(Invalid { word: Some(name.to_string()), ..invalid(format!("`{name}` {problem}")) })
    }

    fn exprs<const N: usize>(&self, exprs: [&Option<Expr>; N]) -> Checked {
        exprs.into_iter().flatten().try_for_each(|expr| self.expr(expr))
    }

    fn expr(&self, expr: &Expr) -> Checked {
        expr.terms().into_iter().try_for_each(|term| match term {
            Term::Param(machine, _) | Term::Wait(machine, _) => self.machine(machine),
            Term::Timer(machine) => self.machine(machine),
            Term::Tally(_, label) => self.labels([label]),
            Term::Mark(mark) if !self.marks.contains(mark) => {
                let params = Param::ALL.iter().map(|&param| short_name(param));
                Err(unknown(
                    "mark or parameter",
                    mark.as_str(),
                    params.chain(self.marks.iter().map(Label::as_str)),
                ))
            }
            _ => Ok(()),
        })
    }

    fn constant(&self, expr: &Expr) -> Checked {
        self.expr(expr)?;
        require(expr.value(&Params::default()).is_some(), &format!("`{expr}` has no value before the run"))
    }
}

/// The wire types keep any word, so that the oracle can quote it. In a scenario it is a slip.
fn receipt_words(expect: &Expect) -> Checked {
    let (what, word, known) = match expect {
        Expect { reason: Some(Reason::Other(word)), .. } => ("reason", word, Reason::WORDS),
        Expect { delivery_requested: Some(DeliveryRequested::Other(word)), .. } => {
            ("mode", word, DeliveryRequested::WORDS)
        }
        Expect { delivery_effective: Some(DeliveryEffective::Other(word)), .. } => {
            ("mode", word, DeliveryEffective::WORDS)
        }
        Expect { idempotency_status: Some(IdempotencyStatus::Other(word)), .. } => {
            ("status", word, IdempotencyStatus::WORDS)
        }
        _ => return Ok(()),
    };
    Err(unknown(what, word, known))
}
