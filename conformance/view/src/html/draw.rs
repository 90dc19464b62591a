//! Draws a diagram as rows of a CSS grid, in which text wraps and can be searched.

use std::{collections::BTreeSet, ops::Range};

use inbox_protocol::Millis;
use maud::{Markup, html};

use super::{
    Breach,
    diagram::{Band, Bands, Diagram},
    page::check_link,
};
use crate::{
    row::{Lane, Row, Shape, Tone},
    text::{counted, escape, word},
};

/// A longer time with nothing in it gets a row that says so.
const QUIET: Millis = Millis(60_000);

/// How many rows stay in view before a marked event, after it, and at the start of a run with none.
const BEFORE_MARK: usize = 20;
const AFTER_MARK: usize = 4;
const UNMARKED: usize = 200;

/// Fewer rows than this are not worth a click.
const MIN_COLLAPSED: usize = 8;

/// The most rows in a collapsed stretch. Pages with marks can have many diagrams, so they get fewer.
const MAX_COLLAPSED_MARKED: usize = 400;
const MAX_COLLAPSED_UNMARKED: usize = 5_000;

/// A breach, at the event where it showed.
struct Mark<'a> {
    id: String,
    breach: &'a Breach<'a>,
    event: usize,
    description: &'a str,
    /// How many rows come before it.
    place: usize,
}

struct Drawing<'a> {
    diagram: &'a Diagram,
    lanes: Vec<&'a Lane>,
    marks: Vec<Mark<'a>>,
}

pub(super) fn mark_id(run: usize, breach: usize) -> String {
    format!("event-{run}-{breach}")
}

/// `run` makes the ids of its marks unique on the page.
pub(super) fn draw(diagram: &Diagram, breaches: &[Breach], run: usize) -> Markup {
    let marks = breaches.iter().enumerate().filter_map(|(number, breach)| {
        let &(event, description) = breach.events.last()?;
        let place =
            diagram.rows.iter().rposition(|drawn| drawn.row.events[0] <= event).map_or(0, |index| index + 1);
        Some(Mark { id: mark_id(run, number), breach, event, description, place })
    });
    Drawing { diagram, lanes: left_to_right(diagram, breaches), marks: marks.collect() }.whole()
}

/// Callers, then each machine with its sessions, and the hub after the first. However many sessions there are,
/// those whose mail led to a breach get a lane.
fn left_to_right<'a>(diagram: &'a Diagram, breaches: &[Breach]) -> Vec<&'a Lane> {
    let first = diagram.lanes.iter().find_map(|lane| if let Lane::Node(it) = lane { Some(it) } else { None });
    let evidence = BTreeSet::from_iter(breaches.iter().flat_map(|breach| &breach.events).map(|it| it.0));
    let leading = diagram.rows.iter().filter(|drawn| evidence.contains(&drawn.row.events[0]));
    let concerned = leading.filter_map(|drawn| drawn.row.addressee.as_ref());
    let mut lanes = Vec::from_iter(BTreeSet::from_iter(diagram.lanes.iter().chain(concerned)));
    lanes.sort_by_key(|&lane| match lane {
        Lane::Caller(_) | Lane::World => (None, 0),
        Lane::Node(machine) => (Some(machine), 0),
        Lane::Session(machine, _) => (Some(machine), 1),
        Lane::Hub => (first, 2),
    });
    lanes
}

impl Drawing<'_> {
    fn whole(&self) -> Markup {
        html! {
            .diagram style={ "--lanes:" (self.lanes.len().max(1)) } {
                .row.heads { time {} .lanes { @for lane in &self.lanes { (head(lane)) } } }
                (self.marks_at(0))
                @for (rows, in_view) in self.stretches() {
                    @if in_view || rows.len() < MIN_COLLAPSED { (self.rows(rows)) } @else { (self.collapsed(rows)) }
                }
            }
        }
    }

    /// The rows, split by whether they are in view.
    fn stretches(&self) -> Vec<(Range<usize>, bool)> {
        let mut stretches: Vec<(Range<usize>, bool)> = Vec::new();
        for index in 0..self.diagram.rows.len() {
            let near = |mark: &Mark| index + BEFORE_MARK >= mark.place && index < mark.place + AFTER_MARK;
            let in_view = if self.marks.is_empty() { index < UNMARKED } else { self.marks.iter().any(near) };
            match stretches.last_mut() {
                Some((rows, same)) if *same == in_view => rows.end += 1,
                _ => stretches.push((index..index + 1, in_view)),
            }
        }
        stretches
    }

    fn collapsed(&self, rows: Range<usize>) -> Markup {
        let most = if self.marks.is_empty() { MAX_COLLAPSED_UNMARKED } else { MAX_COLLAPSED_MARKED };
        let at = |index: usize| self.diagram.rows[index].row.at;
        let steps = |rows: Range<usize>| {
            self.diagram.rows[rows].iter().map(|drawn| 1 + drawn.left_out).sum::<usize>()
        };
        html! {
            details {
                summary { (counted(steps(rows.clone()) as u64, "more step")) ", from " (at(rows.start)) " to " (at(rows.end - 1)) }
                @if rows.len() > most {
                    (self.rows(rows.start..rows.start + most / 2))
                    (left_out(steps(rows.start + most / 2..rows.end - most / 2)))
                    (self.rows(rows.end - most / 2..rows.end))
                } @else {
                    (self.rows(rows))
                }
            }
        }
    }

    fn rows(&self, rows: Range<usize>) -> Markup {
        html! { @for index in rows { (self.gap_before(index)) (self.row(index)) (self.marks_at(index + 1)) } }
    }

    fn gap_before(&self, index: usize) -> Markup {
        let rows = &self.diagram.rows;
        let Some(previous) = index.checked_sub(1).map(|previous| &rows[previous]) else { return html! {} };
        if rows[index].left_out > 0 {
            return left_out(rows[index].left_out);
        }
        let ended = previous.row.folded().map_or(previous.row.at + previous.row.took, |it| it.last());
        let gap = rows[index].row.at - ended;
        html! {
            @if gap >= QUIET {
                .row.quiet { time { "+" (gap) } .lanes { (self.bands(&previous.bands)) } }
            }
        }
    }

    fn row(&self, index: usize) -> Markup {
        let (row, bands) = (&self.diagram.rows[index].row, &self.diagram.rows[index].bands);
        let among_repeats =
            |mark: &Mark| mark.place == index + 1 && row.folded().is_some() && mark.event < row.events[1];
        let offends = self.marks.iter().any(|mark| row.events.contains(&mark.event) || among_repeats(mark));
        let mut evidence = self.marks.iter().flat_map(|mark| &mark.breach.events);
        let leads = evidence.any(|(event, _)| row.events.contains(event));
        let tone = match row.tone {
            Tone::Plain => "plain",
            Tone::Good => "good",
            Tone::Bad => "bad",
            Tone::Fault => "fault",
        };
        html! {
            .row.(tone).offends[offends].leads[leads] {
                time { (row.at) }
                .lanes {
                    (self.bands(bands))
                    (self.figure(row))
                    @if let Some(repeats) = row.folded() { span.folded style={ "--a:" (self.middle(&row.shape)) } { (repeats) } }
                }
            }
        }
    }

    fn figure(&self, row: &Row) -> Markup {
        match &row.shape {
            Shape::Note(Lane::World) => html! { span.wide.aside { (row.said()) } },
            Shape::Note(lane) => html! { span.note style={ "--a:" (self.column(lane)) } { (row.said()) } },
            Shape::Call { from, to } => html! {
                (self.arrow("call", from, to, &row.said()))
                @if let Some(reply) = row.reply() { (self.arrow("reply", to, from, &reply)) }
            },
            Shape::Answer { from, to } => {
                self.arrow("reply", to, from, &format!("{}: {}", row.said(), row.reply().unwrap_or_default()))
            }
        }
    }

    fn arrow(&self, kind: &str, from: &Lane, to: &Lane, label: &str) -> Markup {
        let (from, to) = (self.column(from), self.column(to));
        html! {
            .arrow.(kind).leftward[to < from] style={ "--a:" (from.min(to)) ";--n:" (from.abs_diff(to) + 1) } {
                span { (label) }
            }
        }
    }

    fn bands(&self, bands: &Bands) -> Markup {
        html! {
            @for (lane, band) in bands.iter() {
                @let class = match band {
                    Band::Busy => "busy",
                    Band::Ended => "ended",
                    Band::Cut(..) => "cut",
                    Band::Killed | Band::PoweredOff => "down",
                };
                i.band.(class) style={ "--a:" (self.column(lane)) } {}
            }
        }
    }

    fn marks_at(&self, place: usize) -> Markup {
        html! {
            @for mark in self.marks.iter().filter(|mark| mark.place == place) {
                .mark.(mark.breach.weight.parts().0) id=(mark.id) {
                    (check_link(mark.breach.check))
                    div {
                        p { "Expected: " (escape(mark.breach.expected)) }
                        p.seen { "Seen: " (escape(mark.breach.seen)) }
                        code { (escape(mark.description)) }
                    }
                }
            }
        }
    }

    /// The column, or half column, under the middle of a figure.
    fn middle(&self, shape: &Shape) -> f32 {
        let twice = match shape {
            Shape::Note(Lane::World) => self.lanes.len().saturating_sub(1),
            Shape::Note(lane) => 2 * self.column(lane),
            Shape::Call { from, to } | Shape::Answer { from, to } => self.column(from) + self.column(to),
        };
        twice as f32 / 2.0
    }

    /// A session that has no lane is drawn at its machine.
    fn column(&self, lane: &Lane) -> usize {
        self.lanes.iter().position(|&own| own == lane).unwrap_or_else(|| match lane {
            Lane::Session(machine, _) => self.column(&Lane::Node(machine.clone())),
            _ => 0,
        })
    }
}

fn head(lane: &Lane) -> Markup {
    let (kind, name) = match lane {
        Lane::Caller(caller) => ("caller", word(caller).into_owned()),
        Lane::Node(machine) => ("machine", word(machine).into_owned()),
        Lane::Session(machine, session) => ("session", format!("{}/{}", word(machine), word(session))),
        Lane::Hub | Lane::World => ("relay", "hub".to_owned()),
    };
    html! { .head.(kind) { small { (kind) } b { (escape(&name)) } } }
}

fn left_out(rows: usize) -> Markup {
    html! { p.omitted { (counted(rows as u64, "step")) " left out. " code { "--trace" } " writes them all." } }
}
