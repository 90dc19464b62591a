//! The catalogue of rules. A test holds `docs/contract.md` to it.

use crate::{Profile, words::words};

words! {
    /// How much a breach weighs.
    Level {
        /// A failure.
        Must = "must",
        /// A warning, and a failure under `--strict`.
        Should = "should",
    }
}

struct Entry {
    level: Level,
    profile: Option<Profile>,
    extension: bool,
    text: &'static str,
}

macro_rules! rules {
    ($($variant:ident $id:literal $level:ident $profile:expr, extension: $extension:literal, $text:literal;)+) => {
        words! {
            /// A rule of the contract.
            Rule { $(#[doc = $text] $variant = $id,)+ }
        }

        const ENTRIES: &[Entry] =
            &[$(Entry { level: Level::$level, profile: $profile, extension: $extension, text: $text }),+];
    };
}

impl Rule {
    /// The rule with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.as_str().eq_ignore_ascii_case(id))
    }

    /// MUST or SHOULD.
    pub const fn level(self) -> Level {
        ENTRIES[self as usize].level
    }

    /// The profile that it belongs to; none for the rules of every node.
    pub const fn profile(self) -> Option<Profile> {
        ENTRIES[self as usize].profile
    }

    /// Whether it is marked †: it goes beyond both designs that the contract joins.
    pub const fn is_extension(self) -> bool {
        ENTRIES[self as usize].extension
    }

    /// Its words in the contract, as Markdown.
    pub const fn text(self) -> &'static str {
        ENTRIES[self as usize].text
    }
}

rules! {
    Wire1 "WIRE-1" Must None, extension: false,
        "Every input gets one well-formed reply within the harness's time-out (10 real seconds unless set otherwise), and the node keeps running.";
    Msg1 "MSG-1" Must None, extension: false,
        "Only accepted messages reach a session, and only the one named. `delivered` is said only of a message that reached it.";
    Msg2 "MSG-2" Must None, extension: false,
        "No message reaches its session twice, unless it was carried in again after `filed_id_retention_ms`.";
    Msg3 "MSG-3" Must None, extension: true,
        "`text` arrives byte for byte.";
    Msg4 "MSG-4" Must None, extension: false,
        "A well-formed `after_turn` request is accepted, unless a check of REQ-2 rejects it. When a session is not busy and mail waits for it, an offer is due at once, unless another rule here puts it off. However a turn ends, the mail stays.";
    Queue1 "QUEUE-1" Must Some(Profile::Queue), extension: false,
        "Nothing is offered to a session that the node knows to be busy, or that has an open offer.";
    Queue2 "QUEUE-2" Must Some(Profile::Queue), extension: true,
        "An attempt of waiting mail starts with its lane's head, which no open attempt holds. An offer MAY go on with the messages that follow, in order and without gaps. So only a head is ever due.";
    Queue3 "QUEUE-3" Should Some(Profile::Queue), extension: true,
        "A turn that ends `aborted` or `error` releases mail like any other. A node that instead holds the mail then waiting, and what queues behind it, releases it when a later turn completes.";
    Ac1 "AC-1" Must Some(Profile::Inbox), extension: false,
        "Busy + `immediate` (or strict `now`) is rejected with reason `busy`.";
    Ac2 "AC-2" Must Some(Profile::Inbox), extension: false,
        "Busy + non-strict `now` is accepted, queued and downgraded to `after_turn`.";
    Ac3 "AC-3" Must Some(Profile::Inbox), extension: false,
        "Idle + `now` or `immediate` is accepted and delivered as `immediate`: offered at once and alone, even past waiting mail. Until that offer is answered the request is **undecided**.";
    Ac4 "AC-4" Must Some(Profile::Inbox), extension: false,
        "`after_turn` is queued in every state.";
    Ac5 "AC-5" Must Some(Profile::Inbox), extension: false,
        "A repeat of an accepted request's key, within `key_retention_ms` of its receipt or while its message still waits here, creates no second message; later it MAY count as new. With the same content, and if the checks before the key still pass, it gets the first receipt again (`detail` aside) with status `skipped_duplicate`, whatever has happened since. Repeats of an undecided request wait for its decision, and are then judged in order.";
    Ac6 "AC-6" Must Some(Profile::Inbox), extension: false,
        "Every request gets exactly one receipt, with every field above, consistent with both tables. It comes in the reply to the request or, where it hangs on an offer, to that offer's answer.";
    Key1 "KEY-1" Should Some(Profile::Inbox), extension: true,
        "The same key with other content (any request field, after defaults) is rejected: `idempotency_conflict`.";
    Key2 "KEY-2" Should Some(Profile::Inbox), extension: true,
        "A rejection does not use up its key: the retry is judged afresh.";
    Key3 "KEY-3" Must Some(Profile::Inbox), extension: true,
        "Keys are compared exactly and scoped to (caller, target machine, session). Requests with different keys, or none, are different messages even if their text is equal.";
    Req1 "REQ-1" Must Some(Profile::Inbox), extension: false,
        "A malformed request is rejected.";
    Req2 "REQ-2" Should Some(Profile::Inbox), extension: true,
        "Checks go in this order, with these reasons: `invalid_request`, `too_large`, `unknown_session` (the target if local, or `from`), `unauthorized`, the key, the first table, `queue_full` (it would be queued, and `queue_capacity` messages of any kind already wait here for that session).";
    Req3 "REQ-3" Must Some(Profile::Inbox), extension: true,
        "`kind`, `caller`, `source` and `importance` arrive unchanged.";
    Auth1 "AUTH-1" Must Some(Profile::Auth), extension: false,
        "Only a session's owner and allowed callers can send to it, or name it in `from`; only its owner can send a user turn. Others get `unauthorized`, learn nothing of its keys and change nothing. Mail for another machine is queued here and authorised on arrival. Notices are exempt, and mail already filed stays.";
    Wake1 "WAKE-1" Must Some(Profile::Wake), extension: false,
        "A `failed` offer, and a `refused` or `unreachable` carry, is a **counted failure** of each message in it. Nothing else counts. Mail for an ended session is offered as for an idle one, and fails.";
    Wake2 "WAKE-2" Must Some(Profile::Wake), extension: false,
        "After its n-th counted failure a message's next attempt is due `wait(n)` later, and not sooner; a restart keeps the wait. It MAY come sooner behind a head in the same offer, after a `session` input for its session, or after another attempt for that session succeeded.";
    Wake3 "WAKE-3" Must Some(Profile::Wake), extension: false,
        "A wake expires on the first counted failure at which it has at least `wake_attempts` of them **and** the first is at least its lifetime old (local for offers, remote for carries). Never earlier, but for OFF-4.";
    Wake4 "WAKE-4" Must Some(Profile::Wake), extension: false,
        "An expired message stays filed and unread, is not attempted again, and has one record: when, how many counted failures, and why. A message whose carry went unanswered can have arrived all the same.";
    Read1 "READ-1" Must Some(Profile::Wake), extension: false,
        "`read` returns a local session's unread messages, expired ones included, but not user turns that still wait, nor messages in an open offer. They become `read`, and their wakes end. `inspect` tells each message's true state.";
    Read2 "READ-2" Should Some(Profile::Wake), extension: true,
        "`read` returns them in the order filed.";
    Door1 "DOOR-1" Must Some(Profile::Wake), extension: true,
        "An undecided request follows its offer's answer: `busy` or `draft` as the busy row, `failed` as the ended row, where it is the queued message's first counted failure. `queue_full` is then checked as of that answer. For a session known to have ended, the node MAY skip that offer, and then counts no failure.";
    Clock1 "CLOCK-1" Should Some(Profile::Wake), extension: true,
        "When the clock steps back, no retry or probe is put off for more than `last_retry_ms` from then. A step back voids \"not sooner\" in WAKE-2 and OFF-2 for the waits then running.";
    Dur1 "DUR-1" Must Some(Profile::Durable), extension: true,
        "All other declared rules hold across a kill between any two inputs: whatever a reply said is stored before it is written, even if nobody gets to read it. A carry that a kill cuts off counts no failure and is due again at the start, or as OFF-2 paces it. Open requests get no receipt; a retry of the key does.";
    Dur2 "DUR-2" Must Some(Profile::Durable), extension: true,
        "After an offer answered `unknown`, or cut off by a kill, its messages are `unconfirmed`: filed, unread, out of their lane and never offered again. An undecided request, or the retry of its key, gets the reason `unconfirmed`.";
    Carry1 "CARRY-1" Must Some(Profile::Carrier), extension: false,
        "Mail for another machine goes through the hub, its first carry due at once. It stays here until answered `filed`.";
    Carry2 "CARRY-2" Must Some(Profile::Carrier), extension: false,
        "The receiving machine answers `filed` only once the message is stored with a fresh local wake, and `refused` only for an unknown session, a forbidden caller, a text too large or a full queue. Before those checks, an id filed within `filed_id_retention_ms` is answered `filed` again, with no second copy; later it MAY count as new.";
    Off1 "OFF-1" Must Some(Profile::Carrier), extension: false,
        "`offline` is never a counted failure.";
    Off2 "OFF-2" Must Some(Profile::Carrier), extension: false,
        "After an `offline` answer that machine is **paced**: this rule replaces every other time for its mail. One carry at a time probes for all of it, no sooner than `last_retry_ms` after the last carry to that machine began, and due `last_retry_ms` after the last one ended. New mail and restarts add no probe. Pacing ends when the machine answers itself, and MAY end on any other answer but `offline`, or when no mail waits for it.";
    Off3 "OFF-3" Must Some(Profile::Carrier), extension: false,
        "When pacing ends, the rest of that machine's mail is due at once, as far as order and retry waits allow.";
    Off4 "OFF-4" Must Some(Profile::Carrier), extension: false,
        "Count the `offline` answers since the machine last answered itself. No mail expires as `offline` until `offline_ceiling_ms` after the first of them. A message is due to expire on the first that comes `offline_ceiling_ms` or more after the first that it waited through, unless it is in an open carry. Between the two it MAY: the reference gives each message its own full ceiling.";
    Off5 "OFF-5" Should Some(Profile::Carrier), extension: true,
        "Mail expires as `offline` only on an `offline` answer, so a sender that was itself down for weeks asks once more.";
    Idle1 "IDLE-1" Must Some(Profile::IdleNotice), extension: false,
        "Each machine settles a subscription that it holds once, with one notice for the `from` session; a rejected or repeated request yields none. Subscriptions of one subscriber to one session that settle together, the same way, MAY share a notice that names one of them.";
    Idle2 "IDLE-2" Must Some(Profile::IdleNotice), extension: false,
        "The notice is true and on time. `idle`: the receiver was busy at or after the filing, and then idle; due when it goes idle after a turn that the message reached. `ended`: due when the receiver is, or becomes, ended. `expired`: due `idle_subscription_lifetime_ms` after the filing, and not sooner. Where several hold, any of them.";
    Idle3 "IDLE-3" Should Some(Profile::IdleNotice), extension: true,
        "`idle` is not said for a turn that the message only waited behind.";
    Idle4 "IDLE-4" Must Some(Profile::IdleNotice), extension: true,
        "A notice is ordinary mail, queued, carried, retried and expired like the rest, but never refused for capacity or size, and never the cause of another notice. The subscriber's machine files one notice per `in_reply_to` within `filed_id_retention_ms`, its own included, and answers `filed` to any more.";
    Turn1 "TURN-1" Must Some(Profile::UserTurn), extension: false,
        "A user turn is never offered while the node knows of a draft. It waits for that without limit, counting no failure, and holds up no other mail.";
    Turn2 "TURN-2" Must Some(Profile::UserTurn), extension: false,
        "Once the composer is empty it is due like other mail, alone in its offer. Where other mail is due too, either MAY go first.";
}
