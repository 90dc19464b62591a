//! The HTML page as text. `tests/browser` opens it.

use inbox_protocol::Rule;
use inbox_view::html::{Breach, Diagram, Page, ProfileScore, Recorder, RunAccount, Status};
use serde_json::json;

use crate::trace::{HOSTILE, Trace};

/// A page on one run that broke OFF-4 at the event `marked`, with `text` wherever text can go.
fn page(trace: &Trace, marked: usize, text: &str) -> String {
    let mut recorder = Recorder::default();
    trace.events.iter().for_each(|event| recorder.observe_open(event));
    let diagram: Diagram = recorder.finish();
    let failed = Status::Bad("failed");
    let breach = Breach {
        weight: failed,
        check: "OFF-4",
        expected: text,
        seen: text,
        events: vec![(marked, text)],
        details: vec![("stderr", text.into())],
    };
    let score = ProfileScore {
        name: "carrier",
        plain: "0/1".into(),
        extensions: "-".into(),
        skipped: 0,
        rules: vec![(Rule::Off4, failed, 1)],
    };
    let page = Page {
        verdict: failed,
        counts: "1 failed".into(),
        scorecard: vec![score],
        remarks: vec![("node", text.into())],
        runs: vec![RunAccount { name: text, diagram: Some(&diagram), breaches: vec![breach] }],
    };
    page.render()
}

#[test]
fn thirty_days_of_probes_are_a_few_rows() {
    let trace = Trace::month_offline();
    let page = page(&trace, trace.events.len() - 1, "too early");
    assert_eq!(page.matches("<time>").count(), 8);
    assert_eq!(page.matches("8,641 attempts").count(), 2);
}

#[test]
fn a_mark_follows_its_event_in_a_run_too_long_to_show() {
    let mut trace = Trace::started();
    let mut marked = 0;
    for number in 0..3_000 {
        trace.queue(&format!("m{number}"), &format!("a-{number}"));
        if number == 1_500 {
            marked = trace.events.len() - 1;
        }
    }
    let page = page(&trace, marked, "wrong");
    let place = |text| page.find(text).unwrap();
    assert!((place("sends m1500 ")..place("sends m1501 ")).contains(&place("id=\"event-0-0\"")));
    assert_eq!(page.matches("steps left out").count(), 2);
    assert!(page.len() < 500_000, "{} bytes", page.len());
}

#[test]
fn a_mark_is_drawn_at_its_event_however_late_that_comes() {
    let mut trace = Trace::started();
    (0..35_000).for_each(|number| trace.queue(&format!("m{number}"), &format!("a-{number}")));
    let page = page(&trace, trace.events.len() - 1, "wrong");
    let place = |text| page.find(text).unwrap();
    assert!(place("sends m34999 ") < place("id=\"event-0-0\""));
}

#[test]
fn text_from_a_node_stays_text() {
    let mut trace = Trace::default();
    trace.start(HOSTILE);
    trace.queue(HOSTILE, HOSTILE);
    let page = page(&trace, 1, HOSTILE);
    assert!(page.contains("&lt;img src=x&gt;"));
    assert!(!page.contains("<img") && !page.contains(['\u{1b}', '\u{202e}']));
}

#[test]
fn a_session_that_never_gets_its_mail_has_a_lane_however_many_others_do() {
    for others in [0, 40] {
        let mut trace = Trace::started();
        for number in 0..others {
            let session = json!({"type": "session", "session_id": format!("busy{number}"), "state": "busy",
                "draft": false, "owner": "ops", "allow": []});
            trace.exchange("a", session, json!([]));
        }
        trace.queue("m", "a-1");
        assert!(page(&trace, trace.events.len() - 1, "no offer").contains("<b>a/s1</b>"), "{others}");
    }
}
