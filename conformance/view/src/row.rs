//! One step of a narration: a row of a timeline or a diagram.

use inbox_protocol::{Caller, Host, MachineId, Millis, SessionId};

use crate::{
    fold::Schedule,
    text::{escape, shorten, word},
};

/// Who acts or is acted on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Lane {
    Caller(Caller),
    Node(MachineId),
    Session(MachineId, SessionId),
    Hub,
    /// No one in particular.
    World,
}

impl Lane {
    /// Where a link is shown: at its machine, not at the hub.
    pub fn of_link(from: &Host, to: &Host) -> Self {
        Self::from(from).min(to.into())
    }
}

impl From<&Host> for Lane {
    fn from(host: &Host) -> Self {
        match host {
            Host::Hub => Self::Hub,
            Host::Machine(machine) => Self::Node(machine.clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape {
    /// Something happens in one lane.
    Note(Lane),
    /// A call, with its answer if that came before anything else of note.
    Call { from: Lane, to: Lane },
    /// The answer to a call from `from` to `to` that has been told already.
    Answer { from: Lane, to: Lane },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tone {
    Plain,
    Good,
    Bad,
    /// The world's doing.
    Fault,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    /// Rows are told in the order in which they began.
    pub order: u64,
    pub at: Millis,
    /// The places in the trace of its first event and its last.
    pub events: [usize; 2],
    pub machine: Option<MachineId>,
    pub shape: Shape,
    /// The session that its mail is for, if that is not in its shape.
    pub addressee: Option<Lane>,
    pub text: String,
    pub answer: Option<String>,
    /// How long the answer took.
    pub took: Millis,
    pub tone: Tone,
    /// Present on a row that folds with its like, such as a failed attempt.
    pub schedule: Option<Schedule>,
    /// On a call that is joined with its answer: the row that the answer would be on its own.
    pub late: Option<Box<Row>>,
}

impl Row {
    pub fn toned(self, tone: Tone) -> Self {
        Self { tone, ..self }
    }

    pub fn answered(self, answer: impl ToString, tone: Tone) -> Self {
        Self { answer: Some(answer.to_string()), tone, ..self }
    }

    /// Lets it fold. `noun` is what its repeats are counted in.
    pub fn routine(self, noun: &'static str) -> Self {
        Self { schedule: Some(Schedule::new(noun, self.at)), ..self }
    }

    /// Takes its answer off, as a row of its own.
    pub fn split(&mut self) -> Option<Self> {
        let late = self.late.take()?;
        let late = Self { answer: self.answer.take(), tone: self.tone, ..*late };
        (self.events[1], self.took, self.tone) = (self.events[0], Millis::ZERO, Tone::Plain);
        Some(late)
    }

    /// Its schedule, if it stands for more than one.
    pub fn folded(&self) -> Option<&Schedule> {
        self.schedule.as_ref().filter(|schedule| schedule.count() > 1)
    }

    /// What happened, safe to display.
    pub fn said(&self) -> String {
        escape(&shorten(&self.text, 500)).into_owned()
    }

    /// The answer, safe to display.
    pub fn reply(&self) -> Option<String> {
        let answer = escape(self.answer.as_ref()?);
        let slow = self.took > Millis::ZERO && self.folded().is_none();
        Some(if slow { format!("{answer} after {}", self.took) } else { answer.into_owned() })
    }

    /// What happened and its answer, safe to display.
    pub fn sentence(&self) -> String {
        self.reply().map_or_else(|| self.said(), |reply| format!("{} -> {reply}", self.said()))
    }

    /// Its machine, or `*` for the world. Safe to display.
    pub fn place(&self) -> String {
        escape(&word(self.machine.as_deref().unwrap_or("*"))).into_owned()
    }
}
