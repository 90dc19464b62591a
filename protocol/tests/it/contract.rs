use inbox_protocol::{Level, Param, Params, Rule};

fn contract() -> String {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/contract.md")).unwrap()
}

#[test]
fn the_catalogue_is_the_contracts_rules_word_for_word() {
    let contract = contract();
    let mut profile = None;
    let mut documented = Vec::new();
    for line in contract.lines() {
        if let Some(heading) = line.strip_prefix("### ") {
            profile = heading.split('`').nth(1);
        } else if line.contains(" | MUST") || line.contains(" | SHOULD") {
            documented.push((profile, line.to_owned()));
        }
    }
    let row = |rule: &Rule| {
        let level = if rule.level() == Level::Must { "MUST" } else { "SHOULD" };
        let dagger = if rule.is_extension() { " †" } else { "" };
        (
            rule.profile().map(|profile| profile.as_str()),
            format!("| {rule} | {level}{dagger} | {} |", rule.text()),
        )
    };
    assert_eq!(documented, Rule::ALL.iter().map(row).collect::<Vec<_>>());
}

#[test]
fn the_defaults_are_the_contracts() {
    let contract = contract();
    for &param in Param::ALL {
        let (_, rest) = contract.split_once(&format!("| `{param}` | ")).unwrap();
        let cell = rest.split(" |").next().unwrap().replace(',', "");
        let (number, unit) = cell.split_once(' ').unwrap_or((&cell, ""));
        let scale = match unit {
            "s" => 1_000,
            "min" => 60_000,
            "h" => 3_600_000,
            "d" => 86_400_000,
            _ => 1,
        };
        assert_eq!(Params::default().get(param), number.parse::<u64>().unwrap() * scale, "{param}");
    }
}
