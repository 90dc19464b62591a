use inbox_protocol::{Claim, Level, Param, Params, RuleId};

fn page(name: &str) -> String {
    std::fs::read_to_string(format!("{}/../docs/{name}.md", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn the_catalogue_is_the_contracts_rules_word_for_word() {
    let pages = page("contract") + &page("features");
    let mut claim = None;
    let mut documented = Vec::new();
    for line in pages.lines() {
        if line.starts_with("##") {
            claim = line.split('`').nth(1);
        } else if line.contains(" | MUST") || line.contains(" | SHOULD") {
            documented.push((claim, line.to_owned()));
        }
    }
    let row = |rule: &RuleId| {
        let level = if rule.level() == Level::Must { "MUST" } else { "SHOULD" };
        let dagger = if rule.is_extension() { " †" } else { "" };
        (rule.claim().map(Claim::as_str), format!("| {rule} | {level}{dagger} | {} |", rule.text()))
    };
    assert_eq!(documented, RuleId::ALL.iter().map(row).collect::<Vec<_>>());
}

#[test]
fn a_clause_that_goes_beyond_both_designs_is_marked() {
    for rule in RuleId::ALL {
        let marked = rule.extension_clause().map(|clause| format!("{clause} †"));
        assert!(marked.map_or(!rule.text().contains('†'), |it| rule.text().contains(&it)), "{rule}");
    }
}

#[test]
fn the_defaults_are_the_contracts() {
    let contract = page("contract");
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
