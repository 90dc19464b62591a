//! The daemon's own loop on turmoil's clock and network, under seeded faults, judged by the oracle.

use std::{
    collections::BTreeSet,
    fs,
    future::pending,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, OnceLock},
    time::{Duration, UNIX_EPOCH},
};

use inbox_protocol::{
    Caller, FileOutcome, Kind, Message, MessageId, Millis, OfferOutcome, Params, RefusedBy, SessionId,
    SessionState, Timestamp, open::EventKind,
};
use inbox_reference::{MapStore, Record, Store, StoreError, Write, record::Phase};
use inboxd::{
    CarryAnswer, Daemon, DeclaredSession, Door, DoorKind, Handle, Hub, Recorder, SessionReport, Settings,
};
use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::time::{sleep, timeout};
use turmoil::{Sim, net::UdpSocket};

use crate::rig::{json_lines, judge};

const SEEDS: u64 = 16;
const MACHINES: [&str; 3] = ["a", "b", "c"];
const SESSIONS: [&str; 2] = ["s", "t"];
const PORT: u16 = 4222;
const FAULTS_FOR: Duration = Duration::from_secs(15);
const DRAIN_FOR: Duration = Duration::from_secs(15);

/// All that outlives a crash of a host.
struct World {
    random: ChaCha8Rng,
    calm: bool,
    down: BTreeSet<&'static str>,
    /// The machines whose next commit fails.
    failing: BTreeSet<&'static str>,
    clock_offsets: [i64; 3],
    reached: BTreeSet<MessageId>,
    reached_twice: bool,
}

/// One machine's door, hub connection and disk.
#[derive(Clone)]
struct Machine {
    index: usize,
    world: Arc<Mutex<World>>,
    store: MapStore,
    trace: PathBuf,
    daemon: Arc<OnceLock<Handle>>,
}

impl World {
    fn below(&mut self, limit: u64) -> u64 {
        self.random.next_u64() % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u64) as usize]
    }
}

impl Machine {
    fn name(&self) -> &'static str {
        MACHINES[self.index]
    }

    fn owner(&self) -> Caller {
        format!("me@{}", self.name()).into()
    }

    fn world(&self) -> MutexGuard<'_, World> {
        self.world.lock().unwrap()
    }

    async fn pause(&self, longest_ms: u64) {
        let pause = Duration::from_millis(self.world().below(longest_ms));
        sleep(pause).await;
    }

    fn now(&self) -> Timestamp {
        Timestamp(turmoil::since_epoch().unwrap().as_millis() as i64 + self.world().clock_offsets[self.index])
    }

    async fn run(mut self) -> turmoil::Result {
        self.daemon = Arc::default();
        let (records, clock) = (self.store.load()?, self.clone());
        let session = |id: &str| {
            let allow = Some(MACHINES.map(|machine| format!("me@{machine}").into()).to_vec());
            (id.into(), DeclaredSession { owner: self.owner(), allow, door: Some(DoorKind::Hooks) })
        };
        let settings = Settings {
            machine: self.name().into(),
            params: params(),
            sessions: SESSIONS.map(session).into(),
            clock: Box::new(move || clock.now()),
            recorder: Some(Recorder::open(&self.trace, &self.name().into(), &records, self.now())?),
        };
        let (door, hub) = (Arc::new(self.clone()), Arc::new(self.clone()));
        let (daemon, handle) = Daemon::new(settings, self.clone(), records, door, hub)?;
        _ = self.daemon.set(handle);
        for session in SESSIONS {
            tokio::spawn(self.clone().end_turn(session.into()));
        }
        tokio::spawn(self.clone().call());
        tokio::spawn(answer_datagrams(move |message| self.clone().file(message)));
        daemon.run(pending()).await;
        Ok(())
    }

    async fn call(self) {
        while !self.world().calm {
            let (request, read) = {
                let mut world = self.world();
                let machine = world.pick(&[self.name(), self.name(), "a", "b", "c"]);
                let typed = machine == self.name() && world.below(5) == 0;
                let request = json!({
                    "machine": machine,
                    "session_id": world.pick(&SESSIONS),
                    "text": "hello",
                    "delivery": world.pick(&["after_turn", "now", "immediate"]),
                    "kind": if typed { "user_turn" } else { "message" },
                    "idempotency_key": world.below(60).to_string(),
                    "notify_when_idle": world.below(5) == 0,
                    "notify_undelivered": world.below(5) == 0,
                    "expires_in_ms": world.pick(&[None, None, Some(300)]),
                    "from": "s",
                });
                (request, world.below(15) == 0)
            };
            let (daemon, owner) = (self.daemon.get().unwrap().clone(), self.owner());
            if read {
                _ = daemon.read(owner.clone(), "s".into()).await;
            }
            tokio::spawn(async move { daemon.inject(owner, request).await });
            self.pause(300).await;
        }
    }

    async fn end_turn(self, session_id: SessionId) {
        self.pause(200).await;
        let state = self.world().pick(&[SessionState::Idle, SessionState::Idle, SessionState::Ended]);
        let report = SessionReport { draft: Some(false), ..state.into() };
        _ = self.daemon.get().unwrap().report(self.owner(), session_id, report).await;
    }

    async fn file(self, message: Message) -> CarryAnswer {
        match self.daemon.get().unwrap().file(message).await {
            Ok((FileOutcome::Filed, _)) => CarryAnswer::Filed,
            Ok((FileOutcome::Refused, detail)) => CarryAnswer::Refused { by: RefusedBy::Machine, detail },
            Err(_) => CarryAnswer::Unreachable,
        }
    }
}

impl Door for Machine {
    /// The turn's end races the answer, as with a real command.
    async fn offer(&self, session_id: SessionId, messages: Vec<Message>) -> OfferOutcome {
        use OfferOutcome::{Busy, Draft, Failed, Ok, Unknown};
        let outcome = {
            let mut world = self.world();
            let refusal = if messages[0].kind == Kind::UserTurn { Draft } else { Busy };
            let outcome =
                if world.calm { Ok } else { world.pick(&[Ok, Ok, Failed, Failed, refusal, Unknown]) };
            if matches!(outcome, Ok | Unknown) {
                world.reached_twice |= !world.reached.insert(messages[0].message_id.clone());
            }
            outcome
        };
        if outcome != Failed {
            tokio::spawn(self.clone().end_turn(session_id));
        }
        self.pause(150).await;
        outcome
    }
}

impl Hub for Machine {
    async fn carry(&self, message: Message) -> CarryAnswer {
        ask("hub", &message).await
    }
}

impl Store for Machine {
    fn load(&mut self) -> Result<Vec<Record>, StoreError> {
        self.store.load()
    }

    /// Half of the commits that fail are stored all the same.
    fn commit(&mut self, writes: &[Write]) -> Result<(), StoreError> {
        let fails = self.world().failing.remove(self.name());
        if !fails || self.world().below(2) == 0 {
            self.store.commit(writes)?;
        }
        if fails { Err(StoreError::Disk("simulated".into())) } else { Ok(()) }
    }
}

fn params() -> Params {
    Params {
        first_retry_ms: Millis(50),
        last_retry_ms: Millis(400),
        wake_attempts: 3,
        local_wake_lifetime_ms: Millis(200),
        remote_wake_lifetime_ms: Millis(2_000),
        offline_ceiling_ms: Millis(1_500),
        idle_subscription_lifetime_ms: Millis(2_000),
        key_retention_ms: Millis(4_000),
        queue_capacity: 6,
        slack_ms: Millis(200),
        ..Params::default()
    }
}

async fn receive<T: DeserializeOwned>(socket: &UdpSocket) -> (T, std::net::SocketAddr) {
    let mut buffer = [0; 2048];
    let (length, sender) = socket.recv_from(&mut buffer).await.unwrap();
    (serde_json::from_slice(&buffer[..length]).unwrap(), sender)
}

async fn ask(host: &str, message: &Message) -> CarryAnswer {
    let socket = UdpSocket::bind(("0.0.0.0", 0)).await.unwrap();
    _ = socket.send_to(json!(message).to_string().as_bytes(), (host, PORT)).await;
    timeout(Duration::from_millis(500), receive(&socket))
        .await
        .map_or(CarryAnswer::Unreachable, |(answer, _)| answer)
}

async fn answer_datagrams<F: Future<Output = CarryAnswer> + Send + 'static>(take: impl Fn(Message) -> F) {
    let socket = Arc::new(UdpSocket::bind(("0.0.0.0", PORT)).await.unwrap());
    loop {
        let (message, sender) = receive(&socket).await;
        let (socket, answer) = (socket.clone(), take(message));
        tokio::spawn(async move { socket.send_to(json!(answer.await).to_string().as_bytes(), sender).await });
    }
}

async fn relay(world: Arc<Mutex<World>>, message: Message) -> CarryAnswer {
    let offline = world.lock().unwrap().down.contains(message.machine.as_str());
    if offline { CarryAnswer::Offline } else { ask(&message.machine, &message).await }
}

fn run_for(sim: &mut Sim, duration: Duration) {
    let end = sim.elapsed() + duration;
    while sim.elapsed() < end {
        sim.step().unwrap();
    }
}

fn strike(sim: &mut Sim, world: &Mutex<World>) {
    let mut state = world.lock().unwrap();
    let index = state.below(3) as usize;
    let (machine, fault) = (MACHINES[index], state.below(6));
    let was_down = state.down.remove(machine);
    match fault {
        _ if was_down => {}
        0 => _ = state.down.insert(machine),
        1 => state.clock_offsets[index] += state.pick(&[-700, -1, 150, 3_000]),
        2 => sim.partition(machine, "hub"),
        3 => sim.repair(machine, "hub"),
        _ => _ = state.failing.insert(machine),
    }
    drop(state);
    if was_down {
        sim.bounce(machine);
    } else if fault == 0 {
        sim.crash(machine);
    }
}

/// Plays a seed, and gives each machine's trace.
fn play(seed: u64, folder: &Path) -> [PathBuf; 3] {
    let world = Arc::new(Mutex::new(World {
        random: ChaCha8Rng::seed_from_u64(seed),
        calm: false,
        down: BTreeSet::new(),
        failing: BTreeSet::new(),
        clock_offsets: [0; 3],
        reached: BTreeSet::new(),
        reached_twice: false,
    }));
    let mut sim = turmoil::Builder::new()
        .rng_seed(seed)
        .epoch(UNIX_EPOCH + Duration::from_secs(1_700_000_000))
        .tick_duration(Duration::from_millis(5))
        .max_message_latency(Duration::from_millis(60))
        .simulation_duration(2 * (FAULTS_FOR + DRAIN_FOR))
        .build();
    let hubs_world = world.clone();
    sim.host("hub", move || {
        let world = hubs_world.clone();
        async move {
            answer_datagrams(|message| relay(world.clone(), message)).await;
            Ok(())
        }
    });
    let machines = [0, 1, 2].map(|index| {
        let (world, trace) = (world.clone(), folder.join(MACHINES[index]));
        let machine = Machine { index, world, store: MapStore::default(), trace, daemon: Arc::default() };
        let software = machine.clone();
        sim.host(machine.name(), move || software.clone().run());
        machine
    });
    while sim.elapsed() < FAULTS_FOR {
        let pause = 5 + world.lock().unwrap().below(700);
        run_for(&mut sim, Duration::from_millis(pause));
        strike(&mut sim, &world);
    }
    world.lock().unwrap().calm = true;
    for machine in MACHINES {
        sim.repair(machine, "hub");
        if world.lock().unwrap().down.remove(machine) {
            sim.bounce(machine);
        }
    }
    run_for(&mut sim, DRAIN_FOR);

    assert!(!world.lock().unwrap().reached_twice, "seed {seed}: a message reached its door twice");
    machines.map(|mut machine| {
        let waits =
            |record: &Record| matches!(record, Record::Entry(_, entry) if entry.phase == Phase::Waiting);
        assert!(
            !machine.store.load().unwrap().iter().any(waits),
            "seed {seed}: mail is stuck on {}",
            machine.name()
        );
        machine.trace
    })
}

#[test]
fn the_loop_keeps_the_contract_under_seeded_faults() {
    let (mut kills, mut clock_steps, mut outputs) = (0, 0, BTreeSet::new());
    for seed in 0..SEEDS {
        let folder = tempfile::tempdir().unwrap();
        let traces = play(seed, folder.path());
        for event in judge(&traces) {
            kills += usize::from(matches!(event.kind, EventKind::Kill { .. }));
            clock_steps += usize::from(matches!(event.kind, EventKind::ClockStep { .. }));
        }
        for line in json_lines(&fs::read_to_string(&traces[0]).unwrap()) {
            let said = line["reply"]["outputs"].as_array().into_iter().flatten();
            outputs.extend(said.map(|output| output["type"].as_str().unwrap().to_owned()));
        }
    }
    assert!(kills > 0 && clock_steps > 0);
    let all = ["carry", "expired", "file_result", "mail", "noticed", "offer", "ready", "receipt", "stale"];
    assert_eq!(Vec::from_iter(outputs), all);
}

#[test]
fn a_seed_gives_the_same_traces_each_time() {
    let traces = || {
        let folder = tempfile::tempdir().unwrap();
        play(1, folder.path()).map(|trace| fs::read(trace).unwrap())
    };
    assert!(traces() == traces());
}
