use inbox_protocol::open::{
    Address, Call, Claims, Event, Feature, Input, InputKind, Message, Millis, Node, NodeError, Params,
    Profile, Ready, Reply, Rule, RuleId, Timestamp,
};
use serde_json::{from_value, json, to_value};

fn ready(profiles: &[&str], features: &[&str]) -> Ready {
    from_value(
        json!({"protocol": 1, "name": "n", "version": "v", "profiles": profiles, "features": features}),
    )
    .unwrap()
}

#[test]
fn a_core_event_is_the_same_line_as_an_open_one() {
    let init = json!({"type": "init", "protocol": 1, "machine": "a", "data_dir": "d",
        "params": Params::default(), "sessions": [], "now_ms": 1});
    let outputs = json!([
        {"type": "ready", "protocol": 1, "name": "n", "version": "v", "profiles": ["queue"],
            "params": {"slack_ms": 5}, "shimmed": ["MSG-3"]},
        {"type": "noticed", "message_id": "n", "in_reply_to": "m", "notice": "idle"},
    ]);
    let line = json!({"at_ms": 0, "event": "exchange", "machine": "a", "input": init, "reply": {"outputs": outputs}});
    let core: inbox_protocol::Event = from_value(line.clone()).unwrap();
    let open: Event = from_value(line.clone()).unwrap();
    assert_eq!(to_value(&open).unwrap().to_string(), line.to_string());
    assert_eq!(Event::from(core.clone()), open);
    assert_eq!(open.into_core(), core);
}

#[test]
fn a_node_of_the_core_takes_a_cancel_as_a_tick() {
    struct Core(Vec<inbox_protocol::InputKind>);
    impl Node for Core {
        fn handle(&mut self, input: &inbox_protocol::Input) -> Result<inbox_protocol::Reply, NodeError> {
            self.0.push(input.kind.clone());
            Ok(Default::default())
        }
    }
    let mut node = Core(Vec::new());
    let cancel = InputKind::Cancel { call: Call(1), caller: "c".into(), message_id: "m".into() };
    assert_eq!(node.handle_open(&Input::new(cancel, Timestamp(0))), Ok(Reply::default()));
    assert_eq!(node.0, [inbox_protocol::InputKind::Tick]);
}

#[test]
fn inbox_implies_its_parts_and_they_do_not_imply_it() {
    assert!(ready(&["queue", "inbox"], &[]).has(Feature::Keys));
    let parts = ready(&["queue"], &["immediate", "now", "keys", "checks", "receipts"]).claims();
    assert!(!parts.has(Profile::Inbox));
    assert!(RuleId::Ac5.applies_to(parts) && !RuleId::Req3.applies_to(parts));
    assert!(RuleId::Msg1.applies_to(Claims::default()) && !RuleId::Ac4.applies_to(Claims::default()));
}

#[test]
fn a_feature_needs_its_base_and_an_unknown_one_is_kept() {
    let error = ready(&["queue"], &["deadline"]).validate().unwrap_err();
    assert_eq!(error.to_string(), "it declares the feature `deadline`, which needs `wake`");
    let misspelt = ready(&[], &["cancel", "stear"]);
    assert_eq!(misspelt.validate(), Ok(()));
    assert_eq!(Vec::from_iter(misspelt.unknown_features()), ["stear"]);
}

#[test]
fn a_rule_of_the_core_keeps_its_id() {
    for &rule in Rule::ALL {
        let id = RuleId::from(rule);
        assert_eq!((to_value(id).unwrap(), id.core()), (to_value(rule).unwrap(), Some(rule)));
    }
    assert_eq!(from_value::<RuleId>(json!("TTL-2")).unwrap(), RuleId::Ttl2);
    assert_eq!(RuleId::Ttl2.core(), None);
}

#[test]
fn a_features_field_of_a_wrong_type_reads_as_absent() {
    let mut message: Message = from_value(json!({"message_id": "m", "machine": "a", "session_id": "s",
        "kind": "message", "text": "t", "steer": "yes", "expires_in_ms": 7.0, "from": ["a", "s"]}))
    .unwrap();
    assert_eq!((message.steer(), message.expires_in_ms(), message.sender()), (false, Some(Millis(7)), None));
    let sender = Address { machine: "b".into(), session_id: "t".into() };
    message.set_sender(Some(sender.clone()));
    assert_eq!(message.sender(), Some(sender));
}
