//! `list` and `show`: what there is to run, and to break.

use std::{fmt::Write, process::ExitCode};

use anstyle::Style;
use clap::ValueEnum;
use inbox_protocol::{Claim, Feature, Level, RuleId};
use inbox_view::{escape, shorten};
use serde_json::{Value, json};

use super::{Outcome, print, run::Selection, terminal::print_data};
use crate::{Scenario, suggest::did_you_mean, suite};

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    #[command(flatten)]
    selection: Selection,
    /// The form of the list
    #[arg(long, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub(super) struct Show {
    /// The scenario's id
    id: String,
}

pub(super) fn run(args: Args) -> Outcome {
    let suite = args.selection.suite()?;
    let scenarios = suite.scenarios();
    let shown = |&rule: &RuleId| args.selection.is_everything() || covering(scenarios, rule).next().is_some();
    let rules: Vec<_> = RuleId::ALL.iter().copied().filter(shown).collect();
    match args.format {
        Format::Text => print(text(scenarios, &rules)?)?,
        Format::Json => print_data(format_args!("{:#}\n", as_json(scenarios, &rules)))?,
    }
    Ok(ExitCode::SUCCESS)
}

pub(super) fn show(Show { id }: Show) -> Outcome {
    let embedded: Vec<_> = suite::embedded().collect();
    let (_, text) = embedded.iter().find(|(scenario, _)| scenario.id == id).ok_or_else(|| {
        let hint = did_you_mean(&id, embedded.iter().map(|(scenario, _)| scenario.id.as_str()));
        format!("the embedded suite has no scenario `{id}`{hint}")
    })?;
    print_data(text)?;
    Ok(ExitCode::SUCCESS)
}

fn covering(scenarios: &[Scenario], rule: RuleId) -> impl Iterator<Item = &str> {
    scenarios
        .iter()
        .filter(move |scenario| scenario.covered().contains(&rule))
        .map(|scenario| scenario.id.as_str())
}

fn text(scenarios: &[Scenario], rules: &[RuleId]) -> Result<String, std::fmt::Error> {
    let mut out = format!("{BOLD}Scenarios ({}){BOLD:#}\n", scenarios.len());
    let width = scenarios.iter().map(|scenario| scenario.id.chars().count()).max().unwrap_or(0).min(40);
    for scenario in scenarios {
        let needs = words("needs", scenario.claims().into_iter().map(Claim::as_str));
        let covers = words("covers", scenario.covered().into_iter().map(RuleId::as_str));
        let (id, about) = (escape(&scenario.id), escape(scenario.about.trim()));
        writeln!(out, "  {id:<width$}  {about}{DIM}{needs}{covers}{DIM:#}")?;
    }
    writeln!(out, "\n{BOLD}Rules ({}){BOLD:#}", rules.len())?;
    for &rule in rules {
        let level = if rule.level() == Level::Must { "MUST" } else { "SHOULD" };
        let level = format!("{level}{}", if rule.is_extension() { " †" } else { "" });
        let group = rule.claim().map_or("every node", Claim::as_str);
        writeln!(out, "  {rule:<8} {level:<9} {group:<12} {}", shorten(rule.text(), 80))?;
    }
    writeln!(out, "\n{BOLD}Features ({}){BOLD:#}", Feature::ALL.len())?;
    for &feature in Feature::ALL {
        let brought = RuleId::ALL.iter().filter(|&&rule| features_bringing(rule).contains(&feature));
        let brought = Vec::from_iter(brought.map(|rule| rule.as_str())).join(", ");
        let needs = words("needs", feature.needs().iter().map(|profile| profile.as_str()));
        writeln!(out, "  {:<10} {brought}{DIM}{needs}{DIM:#}", feature.as_str())?;
    }
    writeln!(out, "\n`explain RULE` tells a rule in full, and `show ID` prints a scenario.")?;
    Ok(out)
}

/// The features that each make a node subject to `rule`.
fn features_bringing(rule: RuleId) -> Vec<Feature> {
    match rule.claim() {
        Some(Claim::Feature(feature)) => vec![feature],
        _ => rule.parts().into(),
    }
}

fn words<'a>(label: &str, words: impl Iterator<Item = &'a str>) -> String {
    let words = Vec::from_iter(words).join(", ");
    if words.is_empty() { words } else { format!(" [{label} {words}]") }
}

fn as_json(scenarios: &[Scenario], rules: &[RuleId]) -> Value {
    let scenario = |it: &Scenario| json!({ "id": it.id, "about": it.about, "needs": it.claims(), "covers": it.covered() });
    let rule = |&rule: &RuleId| {
        json!({
            "id": rule,
            "level": rule.level(),
            "profile": rule.core().and_then(|rule| rule.profile()),
            "features": features_bringing(rule),
            "extension": rule.is_extension(),
            "text": rule.text(),
            "scenarios": Vec::from_iter(covering(scenarios, rule)),
        })
    };
    json!({
        "version": 1,
        "scenarios": Vec::from_iter(scenarios.iter().map(scenario)),
        "rules": Vec::from_iter(rules.iter().map(rule)),
        "features": Vec::from_iter(Feature::ALL.iter().map(|it| json!({ "name": it, "needs": it.needs() }))),
    })
}
