//! Running it as a service: health, metrics, backups and the systemd unit.

use std::io::{BufRead, BufReader};

use crate::rig::{INBOXD, Rig, id_in, request, with};

#[test]
fn health_and_metrics_tell_how_things_stand() {
    let mut rig = Rig::started("[sessions.s]\ncommand = ['true']");
    for delivery in ["now", "now", "immediate"] {
        rig.inject(request("s", "hi", delivery));
    }
    let metrics = rig.run(&["metrics"]).out;
    for line in [
        "# TYPE inboxd_receipts_total counter",
        "inboxd_receipts_total{reason=\"busy\"} 1",
        "inboxd_offers_total{outcome=\"ok\"} 1",
        "inboxd_messages{state=\"waiting\"} 1",
        "inboxd_messages{state=\"expired\"} 0",
        "inboxd_sessions{state=\"busy\"} 1",
        "inboxd_store_up 1",
    ] {
        assert!(metrics.lines().any(|it| it == line), "no {line} in\n{metrics}");
    }
    assert!(rig.run(&["health"]).out.starts_with("health    ok\nmachine   a\n"));
    rig.stop();
    assert_eq!(rig.run(&["health"]).code, 2);
}

#[test]
fn a_backup_of_a_running_daemon_is_restored_with_its_mail_and_keys_and_reuses_no_id() {
    let mut rig = Rig::started("");
    rig.set("s", "busy");
    let keyed = with(request("s", "saved \0 \u{2028}", "after_turn"), "idempotency_key", "k");
    let saved = id_in(&rig.inject(keyed.clone()));
    assert!(rig.run(&["backup", "copy"]).out.starts_with("Messages saved: 1."));
    let again = rig.run(&["backup", "copy"]);
    assert!(again.code == 2 && again.err.contains("not empty"), "{}", again.err);
    let later = rig.send("s", "later");
    rig.stop();
    assert_eq!(rig.run(&["backup", "failed"]).code, 2);
    assert!(!rig.path("failed").exists(), "a backup that failed looks like one");

    rig.start_as(rig.command(&["serve", "--data", "copy"]), &rig.path("socket"));
    assert_eq!(id_in(&rig.inject(keyed)), saved);
    assert_ne!(rig.send("s", "new"), later);
    assert_eq!(rig.read("s"), ["saved \0 \u{2028}", "new"]);
    // The original gave the third event's id to `later`.
    let mut events = BufReader::new(rig.raw_stream("/v1/events?after=3", "")).lines().map(Result::unwrap);
    assert!(events.find(|line| line.starts_with("data:")).unwrap().contains(r#""type":"gap""#));
}

#[test]
fn the_unit_runs_this_program_with_the_callers_path() {
    let unit = Rig::new("")
        .command(&["systemd-unit", "--socket=/a b"])
        .env("PATH", "/my \"bin\":/100%")
        .output()
        .unwrap();
    let unit = String::from_utf8(unit.stdout).unwrap();
    let program = std::fs::canonicalize(INBOXD).unwrap();
    assert!(unit.contains(&format!("\nExecStart=\"{}\" serve\n", program.display())), "{unit}");
    assert!(
        unit.contains("\nEnvironment=\"PATH=/my \\\"bin\\\":/100%%\" \"INBOXD_SOCKET=/a b\"\n"),
        "{unit}"
    );
}
