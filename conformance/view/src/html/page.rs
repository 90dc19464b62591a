//! Lays out the page around the diagrams.

use inbox_protocol::RuleId;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{
    Breach, GroupScore, Page, RunAccount, Scorecard, Status,
    draw::{draw, mark_id},
};
use crate::{
    explain::{level_and_group, reason},
    text::{escape, grouped},
};

/// Should escaping ever fail, the browser still runs nothing and fetches nothing.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

impl Page<'_> {
    /// The whole document.
    pub fn render(&self) -> String {
        self.render_with(&self.scorecard.as_slice().into())
    }

    /// The whole document, with `scorecard` in place of its own.
    pub fn render_with(&self, scorecard: &Scorecard) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "Inbox conformance: " (self.verdict.parts().1) }
                    style { (PreEscaped(include_str!("style.css"))) }
                }
                body {
                    header { h1 { "Inbox conformance" } (badge(self.verdict)) p { (self.counts) } }
                    (criteria(scorecard))
                    dl.remarks { @for (label, text) in &self.remarks { dt { (label) } dd { (escape(text)) } } }
                    (table(scorecard))
                    @if self.runs.len() > 1 { (self.contents()) }
                    @for (number, run) in self.runs.iter().enumerate() { (account(number, run)) }
                    (self.rules())
                }
            }
        };
        page.into_string()
    }

    fn contents(&self) -> Markup {
        html! {
            h2 { "Runs" }
            ul.contents {
                @for (number, run) in self.runs.iter().enumerate() {
                    li {
                        a href={ "#run-" (number) } { (escape(run.name)) }
                        @if let Some(first) = run.breaches.first() { " " span.chip.(first.weight.parts().0) { (first.check) } }
                    }
                }
            }
        }
    }

    fn rules(&self) -> Markup {
        let broken_in = |rule: RuleId| {
            let breaks =
                move |run: &RunAccount| run.breaches.iter().any(|breach| breach.check == rule.as_str());
            self.runs.iter().enumerate().filter(move |(_, run)| breaks(run))
        };
        html! {
            h2 { "Rules" }
            @for &rule in RuleId::ALL {
                article.rule id=(rule) {
                    h3 { (rule) small { (level_and_group(rule)) } }
                    div {
                        p { (prose(rule.text())) }
                        p.why { (prose(reason(rule))) }
                        @for (number, run) in broken_in(rule) {
                            a.chip.bad href={ "#run-" (number) } { (escape(run.name)) } " "
                        }
                    }
                }
            }
        }
    }
}

fn criteria(scorecard: &Scorecard) -> Markup {
    html! {
        ul.criteria {
            @for &(rule, asks, status) in &scorecard.criteria {
                @let (class, words) = status.parts();
                li.(class) { a href={ "#" (rule) } { (rule) } b { (words) } span { (prose(asks)) } }
            }
        }
    }
}

fn table(scorecard: &Scorecard) -> Markup {
    html! {
        table.scorecard {
            tr { th { "profile or feature" } @for column in &scorecard.columns { th { (column) } } th {} }
            @for group in &scorecard.groups { (score(group)) }
        }
        p.legend { (scorecard.legend.join(" ")) }
    }
}

fn score(group: &GroupScore) -> Markup {
    let declared = !group.rules.is_empty();
    let mut rules = group.rules.clone();
    rules.sort_by_key(|&(_, status, _)| status);
    html! {
        tr.undeclared[!declared] {
            th { (group.name) }
            @for figure in &group.figures { td { (figure) } }
            td {
                @if !declared { "not declared" }
                @for alike in rules.chunk_by(|a, b| a.1 == b.1) {
                    @let (class, words) = alike[0].1.parts();
                    span.outcome { (words) }
                    @for &(rule, _, exercised) in alike {
                        a.chip.(class) href={ "#" (rule) } {
                            (rule) @if rule.is_extension() { "†" }
                            @if exercised > 0 { small { (grouped(exercised)) } }
                        }
                    }
                }
            }
        }
    }
}

fn account(number: usize, run: &RunAccount) -> Markup {
    html! {
        section id={ "run-" (number) } {
            h2 { (escape(run.name)) }
            @for (index, it) in run.breaches.iter().enumerate() {
                (breach(it, run.breaches[..index].last(), run.diagram.map(|_| mark_id(number, index))))
            }
            @if let Some(diagram) = run.diagram {
                (draw(diagram, &run.breaches, number))
                p.legend {
                    i.busy {} "in a turn" i.ended {} "ended" i.down {} "killed or without power" i.cut {} "link cut"
                    @if !run.breaches.is_empty() { i.leads {} "led to the marked event" }
                }
            }
        }
    }
}

/// What was said of the `previous` one is not said again.
fn breach(breach: &Breach, previous: Option<&Breach>, mark: Option<String>) -> Markup {
    let rule = RuleId::from_id(breach.check).filter(|_| previous.is_none_or(|it| it.check != breach.check));
    let details =
        breach.details.iter().filter(|detail| previous.is_none_or(|it| !it.details.contains(detail)));
    html! {
        .breach.(breach.weight.parts().0) {
            h3 {
                (badge(breach.weight)) (check_link(breach.check))
                @if let (Some(mark), [_, ..]) = (&mark, breach.events.as_slice()) {
                    a.jump href={ "#" (mark) } { "Go to the event" }
                }
            }
            dl {
                @if let Some(rule) = rule { dt { "rule" } dd { (prose(rule.text())) } }
                dt { "expected" } dd { (escape(breach.expected)) }
                dt { "seen" } dd { (escape(breach.seen)) }
                @if mark.is_none() && !breach.events.is_empty() {
                    dt { "events" } dd { (lines(breach.events.iter().map(|&(_, text)| text))) }
                }
                @for (label, text) in details { dt { (label) } dd { (lines(text.lines())) } }
            }
        }
    }
}

fn lines<'a>(lines: impl Iterator<Item = &'a str>) -> Markup {
    html! { pre { (lines.map(escape).collect::<Vec<_>>().join("\n")) } }
}

fn badge(status: Status) -> Markup {
    let (class, words) = status.parts();
    html! { span.badge.(class) { (words) } }
}

pub(super) fn check_link(check: &str) -> Markup {
    html! {
        @if RuleId::from_id(check).is_some() { a.check href={ "#" (check) } { (check) } } @else { b.check { (check) } }
    }
}

/// The contract's own sentences, whose only markup is code and bold.
fn prose(text: &str) -> Markup {
    html! {
        @for (index, piece) in text.split('`').enumerate() {
            @if index % 2 == 1 { code { (piece) } } @else { (piece.replace("**", "")) }
        }
    }
}
