//! Nothing that was accepted is lost or doubled, whatever happens to the process or its disk.

use std::{
    collections::BTreeSet,
    fs,
    os::unix::fs::MetadataExt,
    path::PathBuf,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread::{self, JoinHandle},
    time::Duration,
};

use inbox_protocol::open::{Event, EventKind};
use serde_json::json;

use crate::{
    disk::Disk,
    rig::{INBOXD, QUICK_DOOR, Rig, call, id_in, request, until, with},
};

const CRASHES: u64 = 50;
const SESSIONS: [&str; 2] = ["s", "t"];
const CLIENTS: usize = 4;

/// Clients that send keyed messages, and retry each until it is accepted.
struct Clients {
    /// Each message's id, by its text, which is also its key.
    accepted: Arc<Mutex<Vec<(String, String)>>>,
    stop: Arc<AtomicBool>,
    threads: Vec<JoinHandle<()>>,
}

fn rig_with_doors() -> Rig {
    let session = |id| format!("[sessions.{id}]\n{QUICK_DOOR}\nenv = {{ INBOXD = '{INBOXD}' }}\n");
    Rig::new(&format!("machine = 'a'\n{}", SESSIONS.map(session).concat()))
}

impl Clients {
    fn start(socket: PathBuf) -> Self {
        let (accepted, stop) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicBool::new(false)));
        let client = |client: usize| {
            let (socket, accepted, stop) = (socket.clone(), accepted.clone(), stop.clone());
            thread::spawn(move || {
                for number in (0..).take_while(|_| !stop.load(Ordering::Relaxed)) {
                    let text = format!("{client}/{number}");
                    let delivery = ["after_turn", "now"][number % 2];
                    let keyed =
                        with(request(SESSIONS[client % 2], &text, delivery), "idempotency_key", &*text);
                    until("a message is accepted", || {
                        let answer = call(&socket, "POST", "inject", Some(keyed.clone()));
                        let receipt = answer.filter(|(status, _)| *status == 200);
                        receipt
                            .map(|(_, receipt)| {
                                accepted.lock().unwrap().push((text.clone(), id_in(&receipt)))
                            })
                            .is_some()
                    });
                    thread::sleep(Duration::from_millis(15));
                }
            })
        };
        Self { threads: (0..CLIENTS).map(client).collect(), accepted, stop }
    }

    /// Plays the hooks, whose reports were lost while the daemon was down, and lets some mail in.
    fn resume(&self, rig: &Rig) {
        SESSIONS.iter().for_each(|session| rig.set(session, "idle"));
        let count = || self.accepted.lock().unwrap().len();
        let before = count();
        until("more is accepted", || count() > before);
    }

    fn audit(self, rig: &Rig) {
        self.stop.store(true, Ordering::Relaxed);
        self.threads.into_iter().for_each(|thread| thread.join().unwrap());
        // With its door's hook silenced, each session stays busy after its next offer, and all comes to rest.
        fs::write(rig.path("silent"), "").unwrap();
        let listed = || SESSIONS.map(|id| rig.get(&format!("sessions/{id}/messages"))["messages"].take());
        let held = || listed().iter().flat_map(|list| list.as_array().unwrap().clone()).collect::<Vec<_>>();
        until("no offer is open", || held().iter().all(|message| message["wait_reason"] != "attempt"));
        let (held, at_door) = (held(), rig.at_door());
        let readable: BTreeSet<_> = SESSIONS.iter().flat_map(|session| rig.read(session)).collect();

        let accepted = self.accepted.lock().unwrap();
        assert_eq!(held.len(), accepted.len(), "one message for each key");
        for (text, id) in accepted.iter() {
            let message = held.iter().find(|message| message["message_id"] == **id).expect("it is held");
            let reached = at_door.iter().filter(|message| *message.text == **text).count();
            let fate = (message["state"].as_str().unwrap(), reached, readable.contains(text));
            assert!(
                matches!(fate, ("delivered", 1, false) | ("waiting", 0, true) | ("unconfirmed", 0 | 1, true)),
                "{id} is {fate:?}"
            );
        }
        for state in ["delivered", "unconfirmed"] {
            assert!(held.iter().any(|message| message["state"] == state), "no message ended up {state}");
        }
        rig.judge();
    }
}

fn kills(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event.kind, EventKind::Kill { .. })).count()
}

#[test]
fn fifty_kills_lose_and_double_nothing() {
    let mut rig = rig_with_doors();
    rig.start();
    let clients = Clients::start(rig.path("socket"));
    for round in 0..CRASHES {
        clients.resume(&rig);
        thread::sleep(Duration::from_millis(round * 7 % 40));
        rig.kill();
        rig.start();
    }
    clients.audit(&rig);
}

#[test]
fn fifty_losses_of_power_that_drop_and_tear_writes_lose_and_double_nothing() {
    let (rig, disk) = (rig_with_doors(), Disk::default());
    let mut daemon = rig.start_on(disk.store());
    let clients = Clients::start(rig.path("socket"));
    for round in 0..CRASHES {
        clients.resume(&rig);
        disk.state().syncs_left = Some(round as u32 * 7 % 11);
        until("the power is gone", || disk.state().powerless);
        daemon.stop();
        disk.power_on(round);
        daemon = rig.start_on(disk.store());
    }
    clients.audit(&rig);
    daemon.stop();
}

#[test]
fn a_full_disk_gives_storage_error_loses_nothing_and_recovers() {
    let (rig, disk) = (Rig::new(""), Disk::default());
    let daemon = rig.start_on(disk.store());
    rig.set("s", "busy");
    rig.send("s", "before");
    disk.state().full = true;
    let keyed = with(request("s", "retried", "now"), "idempotency_key", "k");
    for _ in 0..3 {
        let (status, receipt) = rig.call("POST", "inject", Some(keyed.clone()));
        assert_eq!(
            (status, &receipt["accepted"], &receipt["reason"]),
            (507, &json!(false), &json!("storage_error"))
        );
        assert_eq!(
            (&receipt["delivery_requested"], &receipt["idempotency_status"]),
            (&json!("now"), &json!("new"))
        );
    }
    assert_eq!(rig.call("POST", "sessions/s/read", None).0, 507);
    assert_eq!((rig.call("GET", "health", None).0, rig.run(&["health"]).code), (503, 1));
    assert_eq!(rig.call("PUT", "sessions/s", Some(json!({ "state": "ended" }))).0, 507);
    disk.state().full = false;
    let receipt = rig.inject(keyed);
    // The session's last report counts, though it could not be stored when it came.
    assert_eq!(
        (&receipt["reason"], &receipt["idempotency_status"]),
        (&json!("downgraded_unavailable"), &json!("new"))
    );
    assert_eq!(rig.read("s"), ["before", "retried"]);
    assert_eq!(kills(&rig.judge()), 1);
    daemon.stop();
}

#[test]
fn a_commit_that_fails_and_is_there_all_the_same_is_not_denied() {
    let (rig, disk) = (Rig::new(""), Disk::default());
    let daemon = rig.start_on(disk.store());
    rig.set("s", "busy");
    disk.state().fail_next_sync = true;
    rig.send("s", "stored");
    assert_eq!(rig.read("s"), ["stored"]);
    assert_eq!(kills(&rig.judge()), 1);
    daemon.stop();
}

#[test]
fn what_is_accepted_after_a_failed_sync_outlasts_a_loss_of_power() {
    let (rig, disk) = (Rig::new(""), Disk::default());
    let daemon = rig.start_on(disk.store());
    rig.set("s", "busy");
    // A sync that only makes the file longer can be the one to fail, and then the message is rejected.
    let texts = (0..6).map(|number| format!("{number} ").repeat(10_000));
    let mut sent: Vec<_> = texts
        .filter(|text| {
            disk.state().fail_next_sync = true;
            rig.inject(request("s", text, "after_turn"))["accepted"] == true
        })
        .collect();
    assert!(!sent.is_empty());
    sent.push("after".into());
    rig.send("s", "after");
    disk.state().powerless = true;
    daemon.stop();
    disk.power_on(0);
    let daemon = rig.start_on(disk.store());
    assert!(rig.read("s") == sent);
    daemon.stop();
}

#[test]
fn a_sync_that_failed_in_the_last_run_moves_the_store_to_a_new_file() {
    let mut rig = Rig::started("[sessions.s]");
    rig.send("s", "kept");
    rig.kill();
    // Held open, so that its number is not given out again.
    let old = fs::File::open(rig.path("data/inbox.redb")).unwrap();
    fs::write(rig.path("data/inbox.sync-failed"), "").unwrap();
    rig.start();
    assert_ne!(fs::metadata(rig.path("data/inbox.redb")).unwrap().ino(), old.metadata().unwrap().ino());
    assert!(!rig.path("data/inbox.sync-failed").exists());
    assert_eq!(rig.read("s"), ["kept"]);
}
