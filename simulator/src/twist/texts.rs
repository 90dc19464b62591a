//! Texts of other sizes and characters.

use inbox_protocol::Param;

use super::draft::Draft;
use crate::scenario::{Send, expr};

/// What trimming, normalising, escaping or splitting lines would change.
pub(crate) const ODD_TEXT: &[&str] = &[
    " ",
    "\n",
    "\r\n",
    "\t",
    "\0",
    "\u{1b}[31m",
    "\u{85}",
    "\u{2028}",
    "\u{feff}",
    "\u{200d}",
    "e\u{301}",
    "\u{e9}",
    "\u{fb01}",
    "\u{1f600}",
    "\u{5d0}\u{202e}",
    "\\n",
    "\"'",
    "<&>",
    "%s$1",
];

/// Each text has every odd piece, and begins and ends with another.
pub(super) fn odd(draft: &mut Draft) -> Option<()> {
    let (all, variety) = (ODD_TEXT.concat(), draft.variety);
    rewrite(draft, all.len() + 40, |n, send| {
        let [first, last] = [n, 2 * n + 1].map(|nth| ODD_TEXT[(variety + nth) % ODD_TEXT.len()]);
        send.text = Some(format!("{first}M{all}[{n}]{last}").into());
    })
}

/// Past the sizes of common buffers, with characters that straddle their ends.
pub(super) fn long(draft: &mut Draft) -> Option<()> {
    const SIZES: [u64; 5] = [70_000, 300, 17_000, 4_200, 140_000];
    const FILLS: [&str; 3] = ["\u{20ac}", "x", "\u{1f600}\n"];
    let variety = draft.variety;
    rewrite(draft, 300, |n, send| {
        send.text_bytes = Some(expr(format!("min(max_text_bytes, {})", SIZES[(variety + n) % SIZES.len()])));
        send.fill.get_or_insert(FILLS[n % FILLS.len()].into());
    })
}

pub(super) fn equal(draft: &mut Draft) -> Option<()> {
    rewrite(draft, 6, |_, send| send.text = Some("[same]".into()))
}

/// They differ only in the middle.
pub(super) fn equal_lengths(draft: &mut Draft) -> Option<()> {
    let side = "all work and no play ".repeat(15);
    rewrite(draft, 2 * side.len() + 8, |n, send| send.text = Some(format!("{side}[{n:06}]{side}").into()))
}

/// Changes each single request whose text the scenario leaves open, if texts of `bytes` are allowed.
fn rewrite(draft: &mut Draft, bytes: usize, change: impl Fn(usize, &mut Send)) -> Option<()> {
    (draft.limit(Param::MaxTextBytes) >= bytes).then_some(())?;
    let open = draft
        .requests()
        .filter(|send| send.text.is_none() && send.text_bytes.is_none() && send.count.is_none());
    let mut changed = None;
    for (n, send) in open.enumerate() {
        change(n, send);
        changed = Some(());
    }
    changed
}
