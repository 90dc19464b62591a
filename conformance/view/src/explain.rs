//! What there is to know about a rule besides its words. The text is in `notes/`, a file per profile and one
//! for the features.

use std::{collections::BTreeMap, sync::LazyLock};

use inbox_protocol::{Claim, Profile, RuleId};
use serde::Deserialize;

const WIDTH: usize = 100;

const FILES: [&str; 10] = [
    include_str!("../notes/every-node.yaml"),
    include_str!("../notes/queue.yaml"),
    include_str!("../notes/inbox.yaml"),
    include_str!("../notes/auth.yaml"),
    include_str!("../notes/wake.yaml"),
    include_str!("../notes/durable.yaml"),
    include_str!("../notes/carrier.yaml"),
    include_str!("../notes/idle_notice.yaml"),
    include_str!("../notes/user_turn.yaml"),
    include_str!("../notes/features.yaml"),
];

const NOTATION: &str = "`>` is an input and `<` its reply, with only the replies and fields that matter. \
    Unless a line says otherwise, the machine is a and the session is its idle s1. \
    mN is the message of request N.";

static NOTES: LazyLock<BTreeMap<RuleId, Note>> = LazyLock::new(|| {
    let read = |file| serde_saphyr::from_str::<BTreeMap<_, _>>(file).expect("a test reads every note");
    FILES.into_iter().flat_map(read).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Note {
    why: String,
    /// How a real system broke it.
    fault: Option<String>,
    edges: Vec<String>,
    /// The start of an exchange, and two ways to go on. A test has the oracle judge both.
    /// None of them can show what happens to a disk.
    #[serde(default)]
    before: String,
    #[serde(default)]
    right: String,
    #[serde(default)]
    wrong: String,
}

/// The rule, its reason, where it comes from, its edge cases, and a right and a wrong exchange.
pub fn explain(rule: impl Into<RuleId>) -> String {
    let rule = rule.into();
    let heading = format!("{rule} ({})", level_and_group(rule));
    let words = paragraph("  ", &rule.text().replace("**", ""));
    let Some(note) = NOTES.get(&rule) else { return format!("{heading}\n{words}") };
    let fault = note.fault.as_ref().map(|fault| format!(" Seen in a real system: {fault}"));
    let clause =
        rule.extension_clause().map(|words| format!(" Its clause \"{words}\" goes beyond both designs (†)."));
    let origin = origin(rule).to_owned() + &clause.unwrap_or_default() + &fault.unwrap_or_default();
    let sections = [
        (heading, words),
        ("Why".into(), paragraph("  ", &note.why)),
        ("Origin".into(), paragraph("  ", &origin)),
        ("Edge cases".into(), note.edges.iter().map(|edge| paragraph("  - ", edge)).collect()),
        ("Exchange".into(), paragraph("  ", NOTATION) + "\n" + &textwrap::indent(&note.before, "    ")),
        ("Right".into(), textwrap::indent(&note.right, "    ")),
        ("Wrong".into(), textwrap::indent(&note.wrong, "    ")),
    ];
    let shown = sections.len() - if note.right.is_empty() { 3 } else { 0 };
    sections.map(|(heading, body)| format!("{heading}\n{body}"))[..shown].join("\n")
}

pub(crate) fn reason(rule: RuleId) -> &'static str {
    NOTES.get(&rule).map_or("", |note| &note.why)
}

/// As in `SHOULD †, inbox`.
pub(crate) fn level_and_group(rule: RuleId) -> String {
    let mark = if rule.is_extension() { " †" } else { "" };
    let group = rule.claim().map_or("every node", Claim::as_str);
    format!("{}{mark}, {group}", rule.level().as_str().to_uppercase())
}

fn origin(rule: RuleId) -> &'static str {
    match rule.core().and_then(|rule| rule.profile()) {
        _ if rule.is_extension() => {
            "This contract. It goes beyond both designs that the contract joins, so reports count it apart (†)."
        }
        _ if rule == RuleId::Wire1 => "The adapter protocol.",
        None | Some(Profile::Auth) => {
            "The two designs that the contract joins: the proposal for deterministic inbox injection in \
             Claude Code, and the mail of the `supercode-harness` crate."
        }
        Some(Profile::Queue | Profile::Inbox) => {
            "The proposal for deterministic inbox injection in Claude Code."
        }
        Some(Profile::IdleNotice) => "The idle watcher of the `supercode-harness` crate.",
        Some(_) => "The mail carrier of the `supercode-harness` crate.",
    }
}

fn paragraph(lead: &str, text: &str) -> String {
    let indent = " ".repeat(lead.len());
    let options = textwrap::Options::new(WIDTH).initial_indent(lead).subsequent_indent(&indent);
    textwrap::fill(text, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}
