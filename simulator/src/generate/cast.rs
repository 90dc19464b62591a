//! A seed's machines, sessions, callers and keys. Names come in pairs that a careless node takes for one.

use inbox_protocol::{Address, Caller, MachineId, Profile, SessionState, Text};

use super::dice::Dice;
use crate::scenario::{DEFAULT_OWNER, Expr, Machines, Scenario, SessionSetup};

const MACHINES: [&str; 4] = ["a", "b", "c", "d"];
const HOUR: i64 = 3_600_000;

const SESSION_TWINS: &[[&str; 2]] =
    &[["s", "S"], ["s1", "s10"], ["7", "007"], ["caf\u{e9}", "cafe\u{301}"], ["s", "../s"], ["s", "s "]];
pub(super) const KEY_TWINS: &[[&str; 2]] = &[
    ["k", "K"],
    ["k", "k "],
    ["k", " k"],
    ["k", "k2"],
    ["1", "01"],
    ["\u{e9}", "e\u{301}"],
    ["\u{e9}", "\u{e8}"],
    ["a/b", "a_b"],
];
const STRANGERS: &[&str] = &["eve", "eve", "Ops", "ops2", "op", "bo"];

pub(super) struct Cast {
    pub machines: Vec<MachineId>,
    pub sessions: Vec<Address>,
    pub key_twins: [Text; 2],
    /// Owns some sessions, and is allowed on some.
    pub colleague: Caller,
    /// Has no rights at the start.
    pub stranger: Caller,
}

/// Picks the cast, and writes its machines and clocks into `scenario`.
pub(super) fn choose(dice: &mut Dice, scenario: &mut Scenario, is_mixed: bool) -> Cast {
    let has = |profile| scenario.needs.contains(&profile);
    let count = match (has(Profile::Carrier), is_mixed) {
        (false, _) => 1,
        (true, false) => dice.weighted(&[(6, 2), (4, 3)]),
        (true, true) => dice.pick(&[2, 3, 4]),
    };
    let (names, key_twins) = twins(dice);
    let colleague = Caller::from("bob");
    let mut machines = Machines::new();
    for machine in &MACHINES[..count] {
        let sessions = names.iter().take(dice.weighted(&[(1, 1), (5, 2)])).map(|name| {
            let ended = u64::from(has(Profile::Wake));
            let state = dice.weighted(&[
                (8, SessionState::Idle),
                (3, SessionState::Busy),
                (ended, SessionState::Ended),
            ]);
            let mut setup = SessionSetup::from(state);
            setup.draft = has(Profile::UserTurn) && dice.percent(20);
            if has(Profile::Auth) && dice.percent(15) {
                setup.owner = Some(colleague.clone());
                setup.allow.extend(dice.percent(50).then(|| DEFAULT_OWNER.into()));
            } else if has(Profile::Auth) && dice.percent(75) {
                setup.allow.push(colleague.clone());
            }
            (name.as_str().into(), setup)
        });
        machines.insert((*machine).into(), sessions.collect());
    }
    for machine in machines.keys() {
        if dice.percent(40) {
            let offset = dice.pick(&[1, 1_500, HOUR, 3 * HOUR, 40 * 24 * HOUR]) * dice.pick(&[-1, 1]);
            scenario.clocks.insert(machine.clone(), Expr::duration(offset));
        }
    }
    let sessions = machines.iter().flat_map(|(machine, sessions)| {
        sessions.keys().map(|id| Address { machine: machine.clone(), session_id: id.clone() })
    });
    let cast = Cast {
        sessions: sessions.collect(),
        machines: machines.keys().cloned().collect(),
        key_twins: key_twins.map(Text::from),
        colleague,
        stranger: dice.pick(STRANGERS).into(),
    };
    scenario.machines = machines;
    cast
}

/// Two session names, which every machine uses, and two keys.
fn twins(dice: &mut Dice) -> ([String; 2], [String; 2]) {
    if dice.percent(12) {
        // Either session joined to its key gives the same string.
        let joint = dice.pick(&["", ":", ":", "/", "|"]);
        return (["s".into(), format!("s{joint}1")], [format!("1{joint}k"), "k".into()]);
    }
    let sessions = if dice.percent(15) { dice.pick(SESSION_TWINS) } else { ["s1", "s2"] };
    (sessions.map(String::from), dice.pick(KEY_TWINS).map(String::from))
}
