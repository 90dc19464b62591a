//! Measures the rows, and lays them out as Markdown.

use std::{
    env::consts,
    fs,
    io::{self, Write},
    thread,
};

use crate::{
    Fallible, in_workspace,
    rows::{LIMITS, MANY_SEEDS, Measure, ROWS, Row, SEEDS, Target},
    sample::Sample,
    work::Work,
};

const PAGE: &str = "docs/performance.md";
const MARKERS: [&str; 2] = ["<!-- cargo xtask bench --write -->\n", "<!-- end -->"];

/// Prints each line as soon as it is known, and keeps it.
#[derive(Default)]
struct Sheet(String);

impl Sheet {
    fn line(&mut self, line: impl AsRef<str>) -> io::Result<()> {
        self.0.extend([line.as_ref(), "\n"]);
        writeln!(io::stdout(), "{}", line.as_ref())
    }
}

pub fn measure(only: &str, rounds: usize, write: bool) -> Fallible {
    let rows: Vec<_> = ROWS.iter().filter(|row| row.work.0.contains(only)).collect();
    let limits: Vec<_> = LIMITS.iter().filter(|(name, ..)| name.contains(only)).collect();
    if rows.is_empty() && limits.is_empty() {
        return Err(format!("no row's work is described with `{only}`").into());
    }
    let (mut sheet, mut rates) = (Sheet::default(), None);
    sheet.line(format!("Measured on {}.", hardware()?))?;
    sheet.line("\n| Work | Baseline | Measure | Of the work | Of the baseline | Ratio | Target |")?;
    sheet.line("| --- | --- | --- | ---: | ---: | ---: | --- |")?;
    for row in rows {
        let (work, baseline) = compare(row, if row.work.1 == MANY_SEEDS { 1 } else { rounds })?;
        row.measures.iter().try_for_each(|&measure| sheet.line(cells(row, measure, work, baseline)))?;
        if row.baseline.1 == Work::SeedsInIdleSteps(SEEDS) {
            rates = Some([SEEDS, baseline.inputs].map(|count| number(count as f64 / work.cpu)));
        }
    }
    if let Some([seeds, inputs]) = rates {
        sheet.line(format!(
            "\nOne job plays and judges {seeds} seeds, or {inputs} node inputs, in a second."
        ))?;
    }
    if !limits.is_empty() {
        sheet.line("\n| Work | Measure | Figure | Target |\n| --- | --- | ---: | --- |")?;
    }
    for &(name, work, measure, most) in limits {
        let samples = (0..rounds).map(|_| Sample::apart(work)).collect::<Fallible<Vec<_>>>()?;
        let (what, [figure], show) = figures(measure, [Sample::median(&samples)]);
        let target = most.map(|most| format!("at most {}: {}", show(most), verdict(figure <= most)));
        sheet.line(format!("| {name} | {what} | {} | {} |", show(figure), target.unwrap_or_default()))?;
    }
    if write { write_page(&sheet.0) } else { Ok(()) }
}

/// The two sides take turns, so that a change in the machine's load meets both.
fn compare(row: &Row, rounds: usize) -> Fallible<(Sample, Sample)> {
    let round = |_| Ok((Sample::apart(row.work.1)?, Sample::apart(row.baseline.1)?));
    let (work, baseline): (Vec<_>, Vec<_>) = (0..rounds).map(round).collect::<Fallible<_>>()?;
    Ok((Sample::median(&work), Sample::median(&baseline)))
}

/// The measure's name, its figure in each sample, and how to show one.
fn figures<const N: usize>(
    measure: Measure,
    samples: [Sample; N],
) -> (&'static str, [f64; N], fn(f64) -> String) {
    match measure {
        Measure::Cpu => ("CPU time", samples.map(|it| it.cpu), duration),
        Measure::Wall => ("wall time", samples.map(|it| it.wall), duration),
        Measure::Memory => {
            ("peak memory", samples.map(|it| it.peak), |bytes| format!("{} MB", number(bytes / 1e6)))
        }
    }
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "**missed**" }
}

fn cells(row: &Row, measure: Measure, work: Sample, baseline: Sample) -> String {
    let (name, [work, baseline], show) = figures(measure, [work, baseline]);
    let (ratio, bound, is_met) = match row.target {
        Target::AtMost(most) => {
            (number(work / baseline) + "×", format!("at most {most}"), work / baseline <= most)
        }
        Target::AsFastAs(least) => {
            let bound = format!("at least {}", if least < 1e3 { least.to_string() } else { number(least) });
            (number(baseline / work) + "× as fast", bound, baseline / work >= least)
        }
    };
    let (verdict, [work, baseline]) = (verdict(is_met), [work, baseline].map(show));
    format!(
        "| {} | {} | {name} | {work} | {baseline} | {ratio} | {bound}: {verdict} |",
        row.work.0, row.baseline.0
    )
}

fn duration(seconds: f64) -> String {
    let units = [(3600.0, "h"), (1.0, "s"), (1e-3, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-6, "µs"));
    format!("{} {unit}", number(seconds / size))
}

/// To three figures, with commas between thousands.
fn number(value: f64) -> String {
    let magnitude = value.max(1.0).log10().floor() as i32;
    let unit = 10f64.powi(magnitude - 2);
    let mut text = format!("{:.*}", (2 - magnitude).max(0) as usize, (value / unit).round() * unit);
    if magnitude > 2 {
        (1..text.len() - 2).rev().step_by(3).for_each(|comma| text.insert(comma, ','));
    }
    text
}

fn hardware() -> Fallible<String> {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = info.lines().find_map(|line| line.strip_prefix("model name")?.split_once(':'));
    let model = model.map_or(consts::ARCH, |(_, model)| model.trim());
    Ok(format!("{} cores of {model}, under {}", thread::available_parallelism()?, consts::OS))
}

fn write_page(figures: &str) -> Fallible {
    let ([begin, end], path) = (MARKERS, in_workspace(PAGE));
    let page = fs::read_to_string(&path)?;
    let parts = page.split_once(begin).and_then(|(before, rest)| Some((before, rest.split_once(end)?.1)));
    let (before, after) = parts.ok_or_else(|| format!("{PAGE} has lost the markers around its figures"))?;
    Ok(fs::write(path, [before, begin, figures, end, after].concat())?)
}
