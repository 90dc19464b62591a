//! `explain`. The tests of `inbox-view` hold its exchanges to the oracle.

use crate::user::User;

#[test]
fn a_rule_is_found_as_it_is_typed_or_pasted() {
    for typed in ["KEY-1", "key-1", "KEY-1†"] {
        let ran = User::new().run(&format!("explain {typed}")).exits(0).says("idempotency_conflict");
        assert!(ran.out.starts_with("KEY-1 (SHOULD †, inbox)\n"), "{}", ran.out);
    }
}

#[test]
fn a_misspelt_rule_gets_a_suggestion() {
    User::new().run("explain WAKE3").exits(2).says("did you mean `WAKE-3`?");
}
