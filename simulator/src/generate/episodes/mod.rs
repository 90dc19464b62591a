//! Short stories that each lead a node to one edge of the contract.

mod carrier;
mod inbox;
mod notices;
mod sessions;
mod wake;

use inbox_protocol::Profile::{Auth, Carrier, Durable, IdleNotice, Inbox, UserTurn, Wake};

use super::writer::Move;

pub(super) const ALL: &[Move] = &[
    Move::new(3, &[], sessions::mail_behind_a_turn),
    Move::new(8, &[], sessions::events_around_waiting_mail),
    Move::new(2, &[], sessions::anything_at_all),
    Move::new(2, &[], sessions::text_at_the_limit),
    Move::new(1, &[], sessions::turns_that_end_by_themselves),
    Move::new(6, &[UserTurn], sessions::turn_behind_a_draft),
    Move::new(4, &[Inbox], inbox::modes_in_any_state),
    Move::new(5, &[Inbox], inbox::repeated_key),
    Move::new(3, &[Inbox], inbox::keys_that_look_alike),
    Move::new(3, &[Inbox], inbox::rejection_and_retry),
    Move::new(3, &[Inbox], inbox::malformed_requests),
    Move::new(3, &[Inbox], inbox::order_of_checks),
    Move::new(3, &[Inbox], inbox::odd_but_well_formed),
    Move::new(3, &[Inbox], inbox::full_queue),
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
];
