//! WIRE-1 and MSG-1 to MSG-4.

use inbox_protocol::open::{
    InputKind, Kind, OfferOutcome, Output, Param, Profile, Reason, Receipt, Rule::*, SessionState, TurnEnd,
};

use super::{Mutant, breaks, helpers::*};
use crate::{choices::Timing, flaw::Flaw, node::Engine};

pub fn all() -> Vec<Mutant> {
    [wire(), wrong_place(), twice(), text(), undelivered()].into_iter().flatten().collect()
}

fn wire() -> Vec<Mutant> {
    vec![
        breaks(Wire1, "dies-of-text-beyond-the-basic-plane").dies_of(|_, input| {
            field(input, "text").as_str().is_some_and(|text| text.chars().any(|c| c.len_utf16() > 1))
        }),
        breaks(Wire1, "dies-of-a-request-that-is-no-object")
            .dies_of(|_, input| matches!(input, InputKind::Inject { request, .. } if !request.is_object())),
        breaks(Wire1, "dies-when-the-clock-falls-behind-a-failure")
            .dies_of(|node, _| node.disk.waiting().any(|(_, stored)| stored.first_failure > Some(node.now))),
        breaks(Wire1, "does-not-answer-an-empty-read").in_reply(|_, _, reply| {
            reply.outputs.retain(|out| !matches!(out, Output::Mail { messages, .. } if messages.is_empty()));
        }),
        breaks(Wire1, "announces-a-notice-with-an-empty-id").in_reply(|_, _, reply| {
            for output in &mut reply.outputs {
                if let Output::Noticed { message_id, .. } = output {
                    *message_id = "".into();
                }
            }
        }),
        breaks(Wire1, "reuses-call-numbers").before(|node, _| {
            if node.disk.open.is_empty() {
                node.calls_made = 0;
            }
        }),
        breaks(Wire1, "spins-while-a-draft-blocks").in_reply(|node, _, reply| {
            if node.disk.waiting().any(|(_, it)| node.draft_blocks(&it.message.session_id, it.message.kind)) {
                reply.next_tick_ms = Some(node.now);
            }
        }),
    ]
}

fn wrong_place() -> Vec<Mutant> {
    vec![
        breaks(Msg1, "says-delivered-without-an-offer").seen_in_the_field().after(|node, _| {
            if let Some(&Output::Offer { call, .. }) = node.outputs.last() {
                node.outputs.pop();
                node.offer_answered(call, OfferOutcome::Ok);
            }
        }),
        breaks(Msg1, "says-delivered-though-the-door-failed").or(Door1).before(|node, input| {
            let undecided = node.answered_by(input).is_some_and(|attempt| attempt.undecided().is_some());
            if let InputKind::OfferResult { outcome: outcome @ OfferOutcome::Failed, .. } = input
                && undecided
            {
                *outcome = OfferOutcome::Ok;
            }
        }),
        breaks(Msg1, "delivers-rejected-mail").flaw(Flaw::FilesRejectedMail),
        breaks(Msg1, "restart-gives-all-mail-to-the-first-session").at_start(|node| {
            let Some(first) = node.sessions.keys().next().cloned() else { return };
            let local = node.waiting_where(|stored| stored.message.machine == node.machine);
            node.edit(local, |stored| stored.message.session_id = first.clone());
        }),
        breaks(Msg1, "gives-remote-mail-to-a-local-namesake").after(|node, _| {
            let (here, sessions) = (node.machine.clone(), node.sessions.clone());
            node.edit(node.just_filed(), |stored| {
                if sessions.contains_key(&stored.message.session_id) {
                    stored.message.machine = here.clone();
                }
            });
        }),
    ]
}

fn twice() -> Vec<Mutant> {
    vec![
        breaks(Msg2, "marks-only-the-head-of-a-batch-delivered")
            .batching()
            .flaw(Flaw::DeliversOnlyHeadOfBatch),
        breaks(Msg2, "read-leaves-the-wake-of-mail-that-has-failed").instead(|node, input| {
            let failed: Vec<_> = node
                .disk
                .waiting()
                .filter(|(_, it)| it.failures > 0)
                .map(|(at, it)| (at, it.clone()))
                .collect();
            node.take_in(input);
            if matches!(input, InputKind::Read { .. }) {
                node.disk.mailbox.extend(failed);
            }
        }),
        breaks(Msg2, "queues-a-message-that-it-delivered-at-once").instead(|node, input| {
            let undecided = node.answered_by(input).and_then(|attempt| attempt.undecided());
            let copy = undecided.map(|undecided| undecided.message.clone());
            node.take_in(input);
            if let Some(message) = copy.filter(|_| door_said(input) == Some(OfferOutcome::Ok)) {
                node.file(message);
            }
        }),
        breaks(Msg2, "bare-node-repeats-the-last-of-a-backlog").declaring(&[]).instead(|node, input| {
            let backlog = node.waiting_where(|stored| stored.filed_at < node.now);
            let last = backlog.first().filter(|_| backlog.len() == 1);
            let copy = last.map(|place| node.disk.mailbox[place].message.clone());
            node.take_in(input);
            if let Some(message) = copy.filter(|_| door_said(input).is_some()) {
                node.file(message);
            }
        }),
    ]
}

fn text() -> Vec<Mutant> {
    vec![
        breaks(Msg3, "trims-text").before(|_, input| edit_field(input, "text", |text| text.trim().into())),
        breaks(Msg3, "turns-crlf-into-lf")
            .before(|_, input| edit_field(input, "text", |text| text.replace("\r\n", "\n"))),
        breaks(Msg3, "composes-accents")
            .before(|_, input| edit_field(input, "text", |text| text.replace("e\u{301}", "é"))),
        breaks(Msg3, "strips-a-byte-order-mark")
            .before(|_, input| edit_field(input, "text", |text| text.trim_start_matches('\u{feff}').into())),
        breaks(Msg3, "cuts-text-at-4-kib")
            .before(|_, input| edit_field(input, "text", |text| cut(text, 4_096))),
        breaks(Msg3, "cuts-a-byte-off-text-at-the-limit").before(|node, input| {
            let limit = node.params.max_text_bytes as usize;
            edit_field(
                input,
                "text",
                |text| if text.len() == limit { cut(text, limit - 1) } else { text.into() },
            );
        }),
        breaks(Msg3, "bare-node-drops-nul-from-text")
            .declaring(&[])
            .before(|_, input| edit_field(input, "text", |text| text.replace('\0', ""))),
        breaks(Msg3, "restart-reads-text-as-latin-1").at_start(|node| {
            for stored in node.disk.mailbox.values_mut() {
                stored.message.text = stored.message.text.bytes().map(char::from).collect::<String>().into();
            }
        }),
        breaks(Msg3, "arrival-cuts-text-at-1-kib").before(|_, input| {
            if let InputKind::File { message, .. } = input {
                message.text = cut(&message.text, 1_024).into();
            }
        }),
        breaks(Msg3, "read-flattens-line-breaks").after(|node, _| {
            for message in mail(&mut node.outputs).flatten() {
                message.text = message.text.replace('\n', " ").into();
            }
        }),
    ]
}

fn undelivered() -> Vec<Mutant> {
    vec![
        breaks(Msg4, "does-nothing").or(Ac6).in_reply(|_, _, reply| {
            reply.outputs.retain(|output| matches!(output, Output::Ready(_)));
            reply.next_tick_ms = None;
        }),
        breaks(Msg4, "says-yes-to-everything").instead(|node, input| match *input {
            InputKind::Inject { call, .. } => {
                let (to, asked) = (node.local(&"nobody".into()), node.request_in(input));
                let message_id = Some(node.new_message(&to, "".into()).message_id);
                let fields = asked.map(|request| request.receipt(Reason::Queued, None));
                let receipt = Receipt { accepted: true, message_id, ..fields.unwrap_or_default() };
                node.outputs.push(Output::Receipt { call, receipt });
            }
            _ => {
                node.take_in(input);
                node.disk.mailbox.clear();
            }
        }),
        breaks(Msg4, "starts-no-turn-for-mail-taken-in-a-turn").seen_in_the_field().after(|node, input| {
            match session_in(input) {
                Some(session) => node.edit(node.queued_for(&session.session_id), |stored| stored.held = true),
                None if node.just_filed().is_some() => node.disk.waiting_mut().for_each(|it| it.held = false),
                None => {}
            }
        }),
        breaks(Msg4, "aborted-turn-drops-mail")
            .seen_in_the_field()
            .after(|node, input| drop_mail_after(TurnEnd::Aborted, node, input)),
        breaks(Msg4, "queue-node-drops-mail-after-an-error")
            .declaring(&[Profile::Queue])
            .after(|node, input| drop_mail_after(TurnEnd::Error, node, input)),
        breaks(Msg4, "bare-node-drops-the-fourth-waiting-message").declaring(&[]).after(|node, _| {
            if node.disk.waiting().count() > 3 {
                node.lose(node.just_filed());
            }
        }),
        breaks(Msg4, "bare-node-merges-equal-texts").declaring(&[]).after(|node, _| {
            let Some(new) = node.just_filed().map(|place| &node.disk.mailbox[&place].message) else { return };
            if node.waiting_where(|it| it.is_for(&new.to()) && it.message.text == new.text).len() > 1 {
                node.lose(node.just_filed());
            }
        }),
        breaks(Msg4, "is-a-millisecond-past-its-slack")
            .late_by(Timing::LastMoment, 500)
            .skewing(Param::Slack, 1),
        breaks(Msg4, "start-does-not-offer-what-waits").or(Dur1).after(|node, input| match input {
            InputKind::Init(_) => {
                node.disk.waiting_mut().for_each(|stored| stored.held = stored.failures == 0)
            }
            InputKind::Tick => {}
            _ => node.disk.waiting_mut().for_each(|stored| stored.held = false),
        }),
        breaks(Msg4, "wake-node-loses-fresh-mail-in-a-restart")
            .declaring(&[Profile::Queue, Profile::Wake])
            .at_start(|node| node.lose(node.waiting_where(|stored| stored.failures == 0))),
        breaks(Msg4, "ended-session-drops-user-turns").or(Turn2).or(Wake1).after(|node, input| {
            if let Some(session) = session_in(input).filter(|session| session.state == SessionState::Ended) {
                let mut places = node.queued_for(&session.session_id);
                places.retain(|place| node.disk.mailbox[place].message.kind == Kind::UserTurn);
                node.lose(places);
            }
        }),
    ]
}

fn drop_mail_after(end: TurnEnd, node: &mut Engine, input: &InputKind) {
    if let Some(session) = session_in(input).filter(|session| session.turn_end == Some(end)) {
        node.lose(node.queued_for(&session.session_id));
    }
}
