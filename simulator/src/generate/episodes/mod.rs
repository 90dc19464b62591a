//! Short stories that each lead a node to one edge of the contract.

mod cancel;
mod carrier;
mod features;
mod inbox;
mod notices;
mod sessions;
mod states;
mod wake;

pub(super) use cancel::cancel_something;
use inbox_protocol::{
    Feature::{Bounce, Cancel, Checks, Deadline, Immediate, Keys, Now, Restart, Steer},
    Profile::{Auth, Carrier, Durable, IdleNotice, UserTurn, Wake},
};

use super::writer::Move;

pub(super) const ALL: &[Move] = &[
    Move::new(3, &[], sessions::mail_behind_a_turn),
    Move::new(8, &[], sessions::events_around_waiting_mail),
    Move::new(2, &[], sessions::anything_at_all),
    Move::new(2, &[], sessions::text_at_the_limit),
    Move::new(1, &[], sessions::turns_that_end_by_themselves),
    Move::new(6, &[UserTurn], sessions::turn_behind_a_draft),
    Move::new(4, &[], inbox::modes_in_any_state).with_any(&[Now, Immediate]),
    Move::new(5, &[], inbox::repeated_key).with_any(&[Keys]),
    Move::new(3, &[], inbox::keys_that_look_alike).with_any(&[Keys]),
    Move::new(3, &[], inbox::rejection_and_retry).with_any(&[Keys]),
    Move::new(3, &[], inbox::malformed_requests).with_any(&[Checks]),
    Move::new(3, &[], inbox::order_of_checks).with_any(&[Checks]),
    Move::new(3, &[], inbox::odd_but_well_formed).with_any(&[Keys]),
    Move::new(3, &[], inbox::full_queue).with_any(&[Checks]),
    Move::new(7, &[Auth], inbox::other_callers),
    Move::new(7, &[Wake], wake::failing_door),
    Move::new(16, &[Wake], wake::open_offer),
    Move::new(3, &[Wake], wake::door_that_puts_off),
    Move::new(3, &[Wake], wake::reading),
    Move::new(4, &[Durable], wake::kill_and_retry),
    Move::new(14, &[Carrier], carrier::offline_machine),
    Move::new(4, &[Carrier], carrier::pacing_of_several_lanes),
    Move::new(2, &[Carrier], carrier::late_answer),
    Move::new(3, &[Carrier], carrier::second_outage),
    Move::new(8, &[Carrier], carrier::failing_carries),
    Move::new(4, &[Carrier], carrier::open_carry),
    Move::new(5, &[Carrier], carrier::carried_in_again),
    Move::new(3, &[Carrier], carrier::mail_from_outside),
    Move::new(2, &[Carrier], carrier::bad_network),
    Move::new(10, &[IdleNotice], notices::subscription),
    Move::new(3, &[IdleNotice, Carrier], notices::subscription_that_stays_behind),
    Move::new(6, &[IdleNotice, Carrier], notices::notices_from_outside),
    Move::new(5, &[], features::mail_across_a_restart).with_any(&[Restart]),
    Move::new(14, &[], features::steering).with_any(&[Steer]),
    Move::new(10, &[Wake], features::troubled_steering).with_any(&[Steer]),
    Move::new(20, &[], cancel::cancel_in_any_state).with_any(&[Cancel]),
    Move::new(6, &[], cancel::cancel_among_others).with_any(&[Cancel]),
    Move::new(24, &[], features::deadline_in_any_state).with_any(&[Deadline]),
    Move::new(6, &[Carrier], features::deadline_on_its_way).with_any(&[Deadline]),
    Move::new(22, &[], features::bouncing).with_any(&[Bounce]),
    Move::new(7, &[Carrier], features::bounces_from_outside).with_any(&[Bounce]),
];
