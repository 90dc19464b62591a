//! `explain`: what a name in a report means.

use std::process::ExitCode;

use anstyle::Style;

use super::{Outcome, print};
use crate::Check;

const HEADING: Style = Style::new().bold();

#[derive(clap::Args)]
pub(super) struct Args {
    /// A rule's id, such as AC-1. `list` shows them all
    rule: String,
}

pub(super) fn run(args: Args) -> Outcome {
    let check: Check = args.rule.parse()?;
    let no_rule = |meaning| format!("{check} (no rule of the contract)\n  {meaning}\n");
    let text = match check.rule() {
        Some(rule) => inbox_view::explain(rule),
        None if check == Check::Expectation => {
            no_rule("An `expect` or `await` step was not met. `show ID` prints the scenario.")
        }
        None if check == Check::Covers => {
            no_rule("A rule in the scenario's `covers` list was never put to the test. It fails nothing.")
        }
        None => no_rule("The receipt story differs from the one in the `--snapshot` folder."),
    };
    let styled = text.split_inclusive('\n').map(|line| match line.starts_with(char::is_alphabetic) {
        true => format!("{HEADING}{}{HEADING:#}\n", line.trim_end()),
        false => line.to_owned(),
    });
    print(styled.collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}
