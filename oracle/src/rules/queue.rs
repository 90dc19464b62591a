//! QUEUE-1 to QUEUE-3: mail waits for the end of a turn, and keeps its order.

use inbox_protocol::{Profile, Rule, Session, SessionState, TurnEnd};

use crate::{
    breach::{Check, breach},
    machine::Machine,
    state::{LaneKey, MailboxRef, MessageRef, Presence},
};

impl Machine {
    /// QUEUE-1.
    pub(crate) fn check_door_free(&self, mailbox: MailboxRef) -> Check {
        let mailbox = &self.ledger[mailbox];
        let obstacle = match (mailbox.is_busy(), mailbox.open_offers) {
            (true, _) => "is busy",
            (false, 1..) => "has an open offer",
            (false, 0) => return Ok(()),
        };
        breach(Rule::Queue1, format!("no offer while {} {obstacle}", mailbox.address), "an offer")
    }

    /// Counts the replies in which the node had mail to hold back, and a reason to.
    pub(crate) fn count_restraint(&mut self, mailbox: MailboxRef) {
        let mailbox = &self.ledger[mailbox];
        let shut_out = mailbox.is_occupied()
            && mailbox.lanes.values().any(|lane| {
                lane.waiting.last().is_some_and(|&youngest| self.ledger[youngest].open_attempts == 0)
            });
        let drafting = mailbox.has_draft() && mailbox.head(&LaneKey::UserTurns).is_some();
        if shut_out {
            self.exercise(Rule::Queue1);
        }
        if drafting {
            self.exercise(Rule::Turn1);
        }
    }

    /// QUEUE-2: the messages of an attempt are the start of one lane.
    pub(crate) fn judge_order(&mut self, attempt: &[MessageRef]) {
        let mut attempt = attempt.iter().copied().filter(|&m| self.ledger[m].judged).peekable();
        let Some(&first) = attempt.peek().filter(|_| self.has(Profile::Queue)) else { return };
        let Some(lane) = self.ledger.mailbox_of(first).lanes.get(&self.ledger[first].lane) else { return };
        let contested = lane.waiting.len() > 1;
        let mut rest = lane.waiting.iter().copied().filter(|&m| self.ledger[m].judged);
        let mut passed_over = Vec::new();
        let out_of_place = attempt.find_map(|message| {
            let next = rest.find(|&next| {
                let skippable = next != message && self.ledger[next].presence == Presence::Possible;
                passed_over.extend(skippable.then_some(next));
                !skippable
            });
            (next != Some(message) || self.ledger[message].open_attempts > 0).then_some((message, next))
        });
        if contested {
            self.exercise(Rule::Queue2);
        }
        for copy in passed_over {
            self.ledger.set_presence(copy, Presence::Absent);
        }
        match out_of_place {
            Some((message, Some(ahead))) if ahead != message => self.overtook(message, ahead),
            Some((message, _)) => {
                self.judge(
                    message,
                    breach(Rule::Queue2, "no attempt while an open one holds it", "a second one"),
                );
            }
            None => {}
        }
    }

    pub(crate) fn overtook(&mut self, message: MessageRef, ahead: MessageRef) {
        let [id, ahead_id] = [message, ahead].map(|m| &self.ledger[m].message.message_id);
        let seen = format!("{id} goes first");
        let (blamed, check) = if self.lost_in_restart(ahead) && !self.lost_in_restart(message) {
            (
                ahead,
                breach(
                    Rule::Dur1,
                    format!("{ahead_id}, which waited when the node was killed, goes next"),
                    seen,
                ),
            )
        } else {
            (message, breach(Rule::Queue2, format!("{ahead_id}, which was filed earlier, goes next"), seen))
        };
        let other = if blamed == ahead { message } else { ahead };
        let filing = self.ledger[other].trail.first.clone();
        self.ledger[blamed].trail.push(&filing);
        self.judge(blamed, check);
        self.stop_judging(other);
    }

    /// QUEUE-3: notes whether the node may now be holding the session's mail.
    pub(crate) fn turn_ended(&mut self, mailbox: MailboxRef, session: &Session) {
        if session.state != SessionState::Idle || !self.has(Profile::Queue) {
            return;
        }
        let held = match session.turn_end {
            Some(TurnEnd::Aborted | TurnEnd::Error) if self.ledger[mailbox].waiting() > 0 => true,
            Some(TurnEnd::Completed) | None if self.ledger[mailbox].is_busy() => false,
            _ => return,
        };
        for key in [LaneKey::UserTurns, LaneKey::LocalMail] {
            let mut waiting = self.ledger[mailbox].lanes.get(&key).into_iter().flat_map(|lane| &lane.waiting);
            let first_held = waiting.find(|&&message| self.ledger[message].open_attempts == 0).copied();
            let lane = self.ledger[mailbox].lanes.entry(key).or_default();
            (lane.may_be_held, lane.first_held) = (held, first_held);
        }
        if held {
            self.exercise(Rule::Queue3);
        }
    }
}
