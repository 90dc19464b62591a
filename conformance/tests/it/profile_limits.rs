//! "What each profile lets the harness do" of `docs/adapter.md`, held against the suite and the seeds for every
//! set of profiles. A world that goes further makes false alarms.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::ControlFlow,
    sync::Arc,
};

use inbox_conformance::{
    Suite,
    protocol::{
        Call, EventKind, Input, InputKind, Installation, Kind, Node, NodeError, NodeFactory, OfferOutcome,
        Output,
        Profile::{self, Auth, Carrier, Durable, IdleNotice, Inbox, Queue, UserTurn, Wake},
        Reply, Session, SessionState, TurnEnd,
    },
};
use inbox_reference::InMemory;
use inbox_simulator::{Budget, Cluster, Implementation};

const SEEDS: u64 = 12;
/// The long scenarios repeat themselves well before this.
const BUDGET: Budget = Budget { events: 1_500 };

/// The reference, declaring only these profiles.
struct Modest<N>(Vec<Profile>, N);

impl NodeFactory for Modest<InMemory> {
    fn install(&self) -> Box<dyn Installation> {
        let (profiles, mut reference) = (self.0.clone(), self.1.install());
        Box::new(move || Ok(Box::new(Modest(profiles.clone(), reference.start()?)) as Box<dyn Node>))
    }

    fn uses_data_dir(&self) -> bool {
        false
    }
}

impl Node for Modest<Box<dyn Node>> {
    fn handle(&mut self, input: &Input) -> Result<Reply, NodeError> {
        let mut reply = self.1.handle(input)?;
        if let Some(Output::Ready(ready)) = reply.outputs.first_mut() {
            ready.profiles.clone_from(&self.0);
        }
        Ok(reply)
    }
}

/// Each condition on an event, with the profile that allows it.
type Uses = Vec<(bool, Profile)>;

fn session_uses(session: &Session) -> Uses {
    vec![
        (session.state == SessionState::Ended, Wake),
        (session.turn_end.is_some_and(|end| end != TurnEnd::Completed), Queue),
        (session.draft, UserTurn),
        (&*session.owner != "ops" || !session.allow.is_empty(), Auth),
    ]
}

fn exchange_uses(input: &InputKind, reply: &Reply) -> Uses {
    match input {
        InputKind::Init(init) => init.sessions.iter().flat_map(session_uses).collect(),
        InputKind::Session(session) => session_uses(session),
        InputKind::ToolCall { .. } => vec![(true, Queue)],
        InputKind::Inject { caller, request, .. } => {
            let is_accepted =
                |output: &Output| matches!(output, Output::Receipt { receipt, .. } if receipt.accepted);
            let is_accepted = reply.outputs.iter().any(is_accepted);
            vec![
                (!is_accepted || request["delivery"] != "after_turn", Inbox),
                (!request["idempotency_key"].is_null(), Inbox),
                (&**caller != "ops", Auth),
                (request["kind"] == "user_turn", UserTurn),
                (request["notify_when_idle"] == true, IdleNotice),
                (reply.outputs.iter().any(|output| matches!(output, Output::Carry { .. })), Carrier),
            ]
        }
        &InputKind::OfferResult { outcome, .. } => vec![
            (outcome != OfferOutcome::Ok, Wake),
            (matches!(outcome, OfferOutcome::Busy | OfferOutcome::Draft), Queue),
            (outcome == OfferOutcome::Draft, UserTurn),
            (outcome == OfferOutcome::Unknown, Durable),
        ],
        InputKind::CarryResult { .. } => vec![(true, Carrier)],
        InputKind::File { message, .. } => vec![
            (true, Carrier),
            (message.kind == Kind::UserTurn, UserTurn),
            (message.kind == Kind::Notice || message.notify.is_some(), IdleNotice),
        ],
        InputKind::Read { .. } | InputKind::Inspect { .. } => vec![(true, Wake)],
        InputKind::Tick => Vec::new(),
    }
}

/// `open` holds the attempts that the machine's node has open.
fn uses(event: &EventKind, open: &mut BTreeSet<Call>) -> Uses {
    match event {
        EventKind::Exchange { input, reply, lost, .. } => {
            let mut uses = exchange_uses(&input.kind, reply);
            uses.push((*lost, Durable));
            assert!(!(*lost && matches!(input.kind, InputKind::Read { .. })), "a reply with `mail` was lost");
            match &input.kind {
                InputKind::OfferResult { call, .. } | InputKind::CarryResult { call, .. } => {
                    assert!(open.remove(call), "call {call} is not open");
                }
                _ => uses.push((!open.is_empty(), Wake)),
            }
            open.extend(reply.outputs.iter().filter_map(|output| match output {
                Output::Offer { call, .. } | Output::Carry { call, .. } => Some(*call),
                _ => None,
            }));
            uses
        }
        EventKind::Kill { .. } => vec![(true, Wake), (!std::mem::take(open).is_empty(), Durable)],
        EventKind::ClockStep { .. } => vec![(true, Wake)],
        _ => Vec::new(),
    }
}

fn every_set_of_profiles() -> impl Iterator<Item = Vec<Profile>> {
    let of_bits = |bits: u32| Profile::ALL.iter().copied().filter(move |&it| bits >> it as u32 & 1 == 1);
    let is_closed = |set: &Vec<Profile>| set.iter().filter_map(|it| it.needs()).all(|it| set.contains(&it));
    (0..1 << Profile::ALL.len()).map(move |bits| of_bits(bits).collect()).filter(is_closed)
}

#[test]
fn the_world_uses_every_declared_profile_and_no_other() {
    let suite = Suite::embedded();
    for profiles in every_set_of_profiles() {
        let cluster =
            Cluster::new(Implementation::probe(Arc::new(Modest(profiles.clone(), InMemory))).unwrap());
        let seeds =
            Vec::from_iter((0..SEEDS).map(|seed| inbox_simulator::generate(seed, &cluster.declarations())));
        let mut used = BTreeSet::new();
        for scenario in suite.scenarios().iter().chain(&seeds) {
            let mut open = BTreeMap::new();
            inbox_simulator::run(scenario, &cluster, BUDGET, &mut |event| {
                let open = open.entry(event.machine().cloned()).or_default();
                for (_, profile) in uses(&event.kind, open).into_iter().filter(|it| it.0) {
                    assert!(
                        profiles.contains(&profile),
                        "{} needs {profile}: {profiles:?} {event:?}",
                        scenario.id
                    );
                    used.insert(profile);
                }
                ControlFlow::Continue(())
            });
        }
        assert_eq!(Vec::from_iter(used), profiles);
    }
}
