use inbox_protocol::{
    Call, Input, InputKind, Millis, Output, Params, Profile, Ready, ReadyError, Reason, Reply, Timestamp,
    open,
};
use serde_json::{Value, from_str, from_value, json, to_value};

fn output(value: Value) -> Output {
    from_value(value).unwrap()
}

#[test]
fn the_protocols_example_reads_and_writes_unchanged() {
    let text = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/adapter.md")).unwrap();
    let mut lines = 0;
    for (direction, line) in text.lines().filter_map(|line| line.split_at_checked(2)) {
        let again = match direction {
            "> " => to_value(from_str::<open::Input>(line).unwrap()),
            "< " => to_value(from_str::<open::Reply>(line).unwrap()),
            _ => continue,
        };
        assert_eq!(again.unwrap(), from_str::<Value>(line).unwrap());
        lines += 1;
    }
    assert_eq!(lines, 6);
}

#[test]
fn an_input_of_unknown_type_is_a_tick() {
    let input: Input = from_value(json!({"type": "later_addition", "now_ms": 5, "more": []})).unwrap();
    assert_eq!(input, Input { kind: InputKind::Tick, now_ms: Timestamp(5) });
}

#[test]
fn null_is_absent_and_unknown_fields_are_ignored() {
    let ready = json!({"type": "ready", "protocol": 1, "name": "n", "version": "v", "profiles": [],
        "params": {"slack_ms": null, "later_ms": 3}, "shimmed": null, "more": 1});
    let reply: Reply = from_value(json!({"outputs": [ready], "next_tick_ms": null, "more": {}})).unwrap();
    let [Output::Ready(ready)] = &reply.outputs[..] else { panic!("{reply:?}") };
    assert_eq!(ready.params_over(Params::default()), Params::default());
    assert_eq!(reply.next_tick_ms, None);
}

#[test]
fn a_message_keeps_its_unknown_fields() {
    let carry = json!({"type": "carry", "call": 1, "message": {"message_id": "m", "machine": "b",
        "session_id": "s", "kind": "message", "text": "t", "trace": {"hop": 1}}});
    assert_eq!(to_value(output(carry.clone())).unwrap(), carry);
}

#[test]
fn a_wrong_receipt_is_left_for_the_oracle_to_name() {
    let wrong =
        json!({"type": "receipt", "call": 1, "receipt": {"accepted": true, "queued": 3, "reason": "sent"}});
    let Output::Receipt { receipt, .. } = output(wrong) else { panic!() };
    assert_eq!((receipt.queued, receipt.reason), (None, Some(Reason::Other("sent".into()))));
}

#[test]
fn numbers_are_read_by_value() {
    assert_eq!(from_str::<Call>("7.0").unwrap(), Call(7));
    assert_eq!(from_str::<Call>("9007199254740991").unwrap(), Call::MAX);
    for bad in ["7.5", "-1", "9007199254740992", "\"7\""] {
        assert!(from_str::<Call>(bad).is_err(), "{bad}");
    }
    assert_eq!(from_str::<Timestamp>("1.7e12").unwrap(), Timestamp(1_700_000_000_000));
    assert_eq!(from_str::<Timestamp>("10.25").unwrap(), Timestamp(11));
    assert_eq!(from_str::<Timestamp>("18446744073709551615").unwrap(), Timestamp(i64::MAX));
}

#[test]
fn a_profile_needs_its_base() {
    let ready = Ready::new("n", "v", &[Profile::Carrier]);
    assert_eq!(ready.validate(), Err(ReadyError::MissingProfile(Profile::Carrier, Profile::Wake)));
}

#[test]
fn durations_print_exactly() {
    let shown = [0, 1_999, 2_010_000, 2_592_000_000].map(|ms| Millis(ms).to_string());
    assert_eq!(shown, ["0s", "1s999ms", "33m30s", "30d"]);
}
