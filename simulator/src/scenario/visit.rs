//! Every name in a step, for those who would change it.

use inbox_protocol::{Caller, SessionId, Text};

use super::{Await, Expr, File, Label, Send, SessionRef, Step};

/// A name in a step, or an expression that may hold some.
pub(crate) enum Name<'a> {
    Session(&'a mut SessionId),
    Caller(&'a mut Caller),
    Key(&'a mut Text),
    Label(&'a mut Label),
    Expr(&'a mut Expr),
}

type Visit<'v> = &'v mut dyn FnMut(Name);

fn sessions<'a>(all: impl IntoIterator<Item = &'a mut SessionRef>, visit: Visit) {
    all.into_iter().for_each(|at| visit(Name::Session(&mut at.session)));
}

fn callers<'a>(all: impl IntoIterator<Item = &'a mut Caller>, visit: Visit) {
    all.into_iter().for_each(|caller| visit(Name::Caller(caller)));
}

fn labels<const N: usize>(all: [&mut Option<Label>; N], visit: Visit) {
    all.into_iter().flatten().for_each(|label| visit(Name::Label(label)));
}

fn exprs<const N: usize>(all: [&mut Option<Expr>; N], visit: Visit) {
    all.into_iter().flatten().for_each(|expr| visit(Name::Expr(expr)));
}

impl Step {
    /// Machines are left out, and so is an `expect`, which a twisted scenario does not have.
    pub(crate) fn visit_names(&mut self, visit: Visit) {
        match self {
            Self::Send(send) => send.visit_names(visit),
            Self::File(file) => file.visit_names(visit),
            Self::Await(awaited) => awaited.visit_names(visit),
            Self::Read(at) | Self::Busy(at) | Self::Idle(at) | Self::End(at) => sessions([at], visit),
            Self::ToolCall(at) | Self::Turns(at) => sessions([at], visit),
            Self::Cancel(cancel) => {
                labels([&mut cancel.message], visit);
                callers(&mut cancel.caller, visit);
            }
            Self::Session(change) => {
                sessions([&mut change.name], visit);
                callers(change.allow.iter_mut().flatten().chain(&mut change.owner), visit);
            }
            Self::Door(door) => {
                sessions([&mut door.session], visit);
                exprs([&mut door.times, &mut door.turn], visit);
            }
            Self::Answer(answer) => sessions([&mut answer.session], visit),
            Self::Hub(hub) => exprs([&mut hub.times], visit),
            Self::Replay(replay) => labels([&mut replay.message], visit),
            Self::Network(it) => exprs([&mut it.latency, &mut it.jitter, &mut it.timeout], visit),
            Self::StepClock(step) => visit(Name::Expr(&mut step.by)),
            Self::Advance(advance) => exprs([&mut advance.by, &mut advance.to], visit),
            Self::Mark(mark) => visit(Name::Label(mark)),
            _ => {}
        }
    }
}

impl Send {
    fn visit_names(&mut self, visit: Visit) {
        labels([&mut self.label, &mut self.like], visit);
        sessions(&mut self.to, visit);
        self.notify.iter_mut().chain(&mut self.from).for_each(|id| visit(Name::Session(id)));
        let forced = self.set.iter_mut().flatten().filter(|(field, _)| *field == "from");
        for (_, value) in forced {
            if let Some(mut id) = value.as_str().filter(|id| !id.is_empty()).map(SessionId::from) {
                visit(Name::Session(&mut id));
                *value = id.as_str().into();
            }
        }
        callers(&mut self.caller, visit);
        self.key.iter_mut().for_each(|key| visit(Name::Key(key)));
        exprs([&mut self.text_bytes, &mut self.key_bytes, &mut self.count, &mut self.expires_in], visit);
    }
}

impl File {
    fn visit_names(&mut self, visit: Visit) {
        labels([&mut self.label, &mut self.in_reply_to], visit);
        sessions([&mut self.notify, &mut self.from, &mut self.bounce_to].into_iter().flatten(), visit);
        sessions([&mut self.to], visit);
        callers(&mut self.caller, visit);
        exprs([&mut self.text_bytes, &mut self.expires_in], visit);
    }
}

impl Await {
    fn visit_names(&mut self, visit: Visit) {
        labels(
            [&mut self.offer, &mut self.carry, &mut self.receipt, &mut self.filed, &mut self.reached],
            visit,
        );
        labels([&mut self.expired, &mut self.notice, &mut self.stale, &mut self.bounce], visit);
        labels([&mut self.label, &mut self.mark], visit);
        exprs([&mut self.nth, &mut self.within], visit);
    }
}
