//! Sessions, keys, callers and messages with names that a careless node takes for one another.

use inbox_protocol::SessionState;
use indexmap::IndexSet;

use super::draft::{Draft, request_for, send};
use crate::scenario::{DEFAULT_OWNER, Name, Step};

/// A scenario with more names of one kind keeps those past this.
const MOST_NAMES: usize = 60;

pub(super) fn prefixes(draft: &mut Draft) -> Option<()> {
    rename(draft, |n| format!("s1{}", "0".repeat(n)))
}

pub(super) fn cases(draft: &mut Draft) -> Option<()> {
    let in_case = |n: usize, (place, letter): (usize, char)| {
        if n >> place & 1 == 1 { letter.to_ascii_uppercase() } else { letter }
    };
    rename(draft, |n| "session".chars().enumerate().map(|letter| in_case(n, letter)).collect())
}

/// Neighbours differ by their normal form, their case, or a character outside the basic plane.
pub(super) fn foreign(draft: &mut Draft) -> Option<()> {
    const ENDINGS: [&str; 6] = ["\u{439}", "\u{438}\u{306}", "\u{419}", "\u{438}", "\u{1f600}", "\u{1f601}"];
    rename(draft, |n| "\u{4f1a}".repeat(1 + n / ENDINGS.len()) + ENDINGS[n % ENDINGS.len()])
}

/// Names that mean something to a path, a pattern, a number parser or an object's prototype.
pub(super) fn odd(draft: &mut Draft) -> Option<()> {
    const FAMILIES: [[&str; 6]; 5] = [
        ["a_b", "a/b", "a:b", "a b", "a.b", "a%2Fb"],
        ["7", "0", "007", "7.0", "00", "7e0"],
        ["null", "__proto__", "constructor", "undefined", "None", "toString"],
        ["abc", "a%", "a_c", "a*", "a.c", "a?c"],
        ["x", " x", "x ", "./x", "x'", "x\""],
    ];
    let family = FAMILIES[draft.variety % FAMILIES.len()];
    rename(draft, |n| {
        family.get(n).map_or_else(|| format!("{}{n}", family[n % family.len()]), |&name| name.into())
    })
}

/// They differ only in the middle.
pub(super) fn long(draft: &mut Draft) -> Option<()> {
    rename(draft, |n| format!("{}{n:02}{}", "0123456789".repeat(13), "-end".repeat(10)))
}

/// Gives each kind of name from `family`, and each machine two more sessions that look like its own.
fn rename(draft: &mut Draft, family: impl Fn(usize) -> String) -> Option<()> {
    let [mut sessions, mut keys, mut callers] = [(); 3].map(|()| IndexSet::<String>::new());
    // The first name is for a bystander, so that the others stand between two.
    sessions.insert(String::new());
    let new = |known: &mut IndexSet<String>, old: &str| match known.insert_full(old.into()).0 {
        n @ ..MOST_NAMES => family(n),
        _ => old.into(),
    };
    let mut visit = |name: Name| match name {
        Name::Session(id) => *id = new(&mut sessions, id).into(),
        Name::Key(key) if !key.is_empty() && !key.contains("{n}") => *key = new(&mut keys, key).into(),
        Name::Caller(caller) if caller.as_str() != DEFAULT_OWNER => {
            *caller = new(&mut callers, caller).into()
        }
        _ => {}
    };
    for machine in draft.scenario.machines.values_mut() {
        for (mut id, mut setup) in std::mem::take(machine) {
            visit(Name::Session(&mut id));
            setup.allow.iter_mut().chain(&mut setup.owner).for_each(|caller| visit(Name::Caller(caller)));
            machine.insert(id, setup);
        }
    }
    draft.scenario.steps.iter_mut().for_each(|step| step.visit_names(&mut visit));
    rename_arrivals(draft, &family);
    let last = sessions.len().min(MOST_NAMES);
    for machine in draft.machines() {
        draft.add_session(&machine, &family(0), SessionState::Idle);
        draft.add_session(&machine, &family(last), SessionState::Idle);
        let busy = draft.add_session(&machine, &family(last + 1), SessionState::Busy);
        draft.insert(0, [send(request_for(&busy))]);
    }
    Some(())
}

/// The ids of mail from outside that the story leaves open. Their prefix keeps them apart from a node's own.
fn rename_arrivals(draft: &mut Draft, family: impl Fn(usize) -> String) {
    let open = draft.scenario.steps.iter_mut().filter_map(|step| match step {
        Step::File(file) if file.id.is_none() => Some(&mut file.id),
        _ => None,
    });
    for (n, id) in open.take(MOST_NAMES).enumerate() {
        *id = Some(format!("elsewhere-{}", family(n)).into());
    }
}
