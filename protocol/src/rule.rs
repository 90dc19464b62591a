//! The catalogue of rules. A test holds `docs/contract.md` to it.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Claim, Claims, Feature, Profile, words::words};

words! {
    /// How much a breach weighs.
    Level {
        /// A failure.
        Must = "must",
        /// A warning, and a failure under `--strict`.
        Should = "should",
    }
}

/// A rule of a profile or of a feature. Its constants are named as the variants of [`Rule`] are, and there
/// can be more of them in a later version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RuleId(u8);

struct Entry {
    level: Level,
    claim: Option<Claim>,
    extension: bool,
    text: &'static str,
}

macro_rules! rules {
    (
        $($variant:ident $id:literal $level:ident $($profile:ident)?, extension: $extension:literal, $text:literal;)+
        @features
        $($name:ident $feature_id:literal $feature_level:ident $feature:ident, $feature_text:literal;)+
    ) => {
        words! {
            /// A rule of the contract's core. [`RuleId`] also has those of the features.
            Rule { $(#[doc = $text] $variant = $id,)+ }
        }

        /// Numbers the rules.
        enum Index { $($variant,)+ $($name,)+ }

        #[expect(non_upper_case_globals, reason = "they stand in for the variants of `Rule`")]
        impl RuleId {
            $(#[doc = $text] pub const $variant: Self = Self(Index::$variant as u8);)+
            $(#[doc = $feature_text] pub const $name: Self = Self(Index::$name as u8);)+

            /// Every rule, in the contract's order.
            pub const ALL: &[Self] = &[$(Self::$variant,)+ $(Self::$name,)+];
        }

        const IDS: &[&str] = &[$($id,)+ $($feature_id,)+];

        const ENTRIES: &[Entry] = &[
            $(Entry { level: Level::$level, claim: rules!(@claim $($profile)?), extension: $extension, text: $text },)+
            $(Entry {
                level: Level::$feature_level,
                claim: Some(Claim::Feature(Feature::$feature)),
                extension: true,
                text: $feature_text,
            },)+
        ];
    };
    (@claim) => { None };
    (@claim $profile:ident) => { Some(Claim::Profile(Profile::$profile)) };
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
        match ENTRIES[self as usize].claim {
            Some(Claim::Profile(profile)) => Some(profile),
            _ => None,
        }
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

impl RuleId {
    /// The rule with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.as_str().eq_ignore_ascii_case(id))
    }

    /// Its place in [`ALL`](Self::ALL), which can differ between versions.
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    /// Its id, such as `AC-1`.
    pub const fn as_str(self) -> &'static str {
        IDS[self.index()]
    }

    /// MUST or SHOULD.
    pub const fn level(self) -> Level {
        ENTRIES[self.index()].level
    }

    /// Whether it is marked †: it goes beyond both designs that the contract joins.
    pub const fn is_extension(self) -> bool {
        ENTRIES[self.index()].extension
    }

    /// The clause that is marked † in a rule that as a whole is not.
    pub const fn extension_clause(self) -> Option<&'static str> {
        match self {
            Self::Off4 => Some("since the machine last answered itself"),
            _ => None,
        }
    }

    /// Its words in the contract, as Markdown.
    pub const fn text(self) -> &'static str {
        ENTRIES[self.index()].text
    }

    /// The same rule in the core, unless it is a feature's.
    pub fn core(self) -> Option<Rule> {
        Rule::ALL.get(self.index()).copied()
    }

    /// The profile or feature that it belongs to; none for the rules of every node.
    pub const fn claim(self) -> Option<Claim> {
        ENTRIES[self.index()].claim
    }

    /// For a rule of `inbox`, the features that each bring it without that profile.
    pub const fn parts(self) -> &'static [Feature] {
        match self {
            Self::Ac1 => &[Feature::Immediate],
            Self::Ac2 => &[Feature::Now],
            Self::Ac3 => &[Feature::Immediate, Feature::Now],
            Self::Ac4 => Feature::ALL,
            Self::Ac5 | Self::Key1 | Self::Key2 | Self::Key3 => &[Feature::Keys],
            Self::Ac6 => &[Feature::Receipts],
            Self::Req1 | Self::Req2 => &[Feature::Checks],
            _ => &[],
        }
    }

    /// Whether a node with these claims is judged by it.
    pub fn applies_to(self, claims: Claims) -> bool {
        self.claim().is_none_or(|claim| claims.has(claim)) || self.parts().iter().any(|&it| claims.has(it))
    }
}

impl From<Rule> for RuleId {
    fn from(rule: Rule) -> Self {
        Self(rule as u8)
    }
}

impl PartialEq<Rule> for RuleId {
    fn eq(&self, rule: &Rule) -> bool {
        *self == Self::from(*rule)
    }
}

impl fmt::Display for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for RuleId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for RuleId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for RuleId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        let rule = Self::ALL.iter().find(|rule| rule.as_str() == id);
        rule.copied().ok_or_else(|| D::Error::unknown_variant(&id, IDS))
    }
}

impl JsonSchema for RuleId {
    fn schema_name() -> Cow<'static, str> {
        "RuleId".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"description": "A rule of the contract.", "type": "string", "enum": IDS})
    }
}

rules! {
    Wire1 "WIRE-1" Must, extension: false,
        "Every input gets one well-formed reply within the harness's time-out (10 real seconds unless set otherwise), and the node keeps running.";
    Msg1 "MSG-1" Must, extension: false,
        "Only an accepted message reaches a session, and only the session that it names. `delivered` is said only of a message that reached its session.";
    Msg2 "MSG-2" Must, extension: false,
        "No message reaches its session twice, unless it was carried in again after `filed_id_retention_ms`.";
    Msg3 "MSG-3" Must, extension: true,
        "`text` arrives byte for byte.";
    Msg4 "MSG-4" Must, extension: false,
        "A well-formed `after_turn` request is accepted, unless a check of REQ-2 rejects it. When a session is not busy and mail waits for it, an offer is due at once, unless another rule here puts it off. However a turn ends, the mail stays.";
    Queue1 "QUEUE-1" Must Queue, extension: false,
        "Nothing is offered to a session that the node knows to be busy, or that has an open offer.";
    Queue2 "QUEUE-2" Must Queue, extension: true,
        "Waiting mail goes in order. An attempt starts with the head of a lane, and only when that head is in no open attempt. An offer MAY also hold the messages behind the head, in order and without gaps. So only a head is ever due.";
    Queue3 "QUEUE-3" Should Queue, extension: true,
        "A turn that ends `aborted` or `error` releases waiting mail, as a completed turn does. A node that instead holds that mail, and what queues behind it, must still release it when a later turn completes.";
    Ac1 "AC-1" Must Inbox, extension: false,
        "An `immediate` or strict `now` request for a busy session is rejected, with the reason `busy`.";
    Ac2 "AC-2" Must Inbox, extension: false,
        "A `now` request that is not strict, for a busy session, is accepted, queued and downgraded to `after_turn`.";
    Ac3 "AC-3" Must Inbox, extension: false,
        "A `now` or `immediate` request for an idle session is accepted and delivered as `immediate`: it is offered at once and alone, even past waiting mail. Until that offer is answered, the request is **undecided**.";
    Ac4 "AC-4" Must Inbox, extension: false,
        "An `after_turn` request is queued, whatever the state of its session.";
    Ac5 "AC-5" Must Inbox, extension: false,
        "An accepted request holds its key for `key_retention_ms` from its receipt, and for as long as its message waits here. A repeat of a held key makes no second message; a later one MAY count as new. If the repeat has the same content, and passes the checks that come before the key in REQ-2, it gets the first receipt again (`detail` aside) with the status `skipped_duplicate`, whatever has happened since. Repeats of an undecided request wait for its decision, and are then judged in order.";
    Ac6 "AC-6" Must Inbox, extension: false,
        "Every request gets exactly one receipt, which has every field and agrees with the session table and the reason table. It comes in the reply to the request or, if it depends on an offer, in the reply to that offer's answer.";
    Key1 "KEY-1" Should Inbox, extension: true,
        "A request that repeats a held key with other content (any request field, after defaults) is rejected: `idempotency_conflict`.";
    Key2 "KEY-2" Should Inbox, extension: true,
        "A rejection does not use up its key: the retry is judged afresh.";
    Key3 "KEY-3" Must Inbox, extension: true,
        "Keys are compared exactly, and each caller has its own for each target machine and session. Requests with different keys, or none, are different messages even if their text is equal.";
    Req1 "REQ-1" Must Inbox, extension: false,
        "A malformed request is rejected.";
    Req2 "REQ-2" Should Inbox, extension: true,
        "A request is checked in this order, and the first check that it fails gives the reason: `invalid_request` (it is malformed); `too_large`; `unknown_session` (the target if it is local, or `from`); `unauthorized`; the key (AC-5, KEY-1); the session table; `queue_full` (it would be queued, and `queue_capacity` messages of any kind already wait here for that session).";
    Req3 "REQ-3" Must Inbox, extension: true,
        "`kind`, `caller`, `source` and `importance` arrive unchanged.";
    Auth1 "AUTH-1" Must Auth, extension: false,
        "Only a session's owner and allowed callers can send to it, or name it in `from`. Only its owner can send it a user turn. Others get `unauthorized`, learn nothing of its keys and change nothing. Mail for another machine is queued here, and authorised when it arrives there. Notices need no authorisation, and mail that is already filed stays when its caller loses the right to send.";
    Wake1 "WAKE-1" Must Wake, extension: false,
        "An offer answered `failed`, and a carry answered `refused` or `unreachable`, is a **counted failure** of each message in it. Nothing else counts. Mail for an ended session is offered as for an idle one, and that offer fails.";
    Wake2 "WAKE-2" Must Wake, extension: false,
        "After a message's n-th counted failure, its next attempt is due `wait(n)` later, and not sooner. A restart keeps the wait. The attempt MAY come sooner in three cases: the message goes behind a head in the same offer; a `session` input has come for its session; or another attempt for that session has succeeded.";
    Wake3 "WAKE-3" Must Wake, extension: false,
        "A wake expires on the first counted failure at which both of these hold: the message has at least `wake_attempts` counted failures, and the first of them is at least a lifetime old. The lifetime is `local_wake_lifetime_ms` for offers and `remote_wake_lifetime_ms` for carries. A wake never expires earlier, except under OFF-4.";
    Wake4 "WAKE-4" Must Wake, extension: false,
        "An expired message stays filed and unread, and is not attempted again. It has one record: when it expired, after how many counted failures, and why. If one of its carries went unanswered, it can have arrived all the same.";
    Read1 "READ-1" Must Wake, extension: false,
        "`read` returns a local session's unread messages, expired ones included. It leaves out user turns that still wait, and messages in an open offer. What it returns becomes `read`, and is not offered again. `inspect` tells each message's true state.";
    Read2 "READ-2" Should Wake, extension: true,
        "`read` returns its messages in the order filed.";
    Door1 "DOOR-1" Must Wake, extension: true,
        "The door's answer decides an undecided request. After `busy` or `draft`, the session table's row for a busy session applies. After `failed`, its row for an ended session applies, and a message that is then queued has its first counted failure. `queue_full` is checked at the time of that answer. If the node knows that the session has ended, it MAY skip the offer, and then counts no failure.";
    Clock1 "CLOCK-1" Should Wake, extension: true,
        "After the clock steps back, each retry and probe is due within `last_retry_ms` of the new reading. The waits that were running at the step lose their \"not sooner\" (WAKE-2, OFF-2).";
    Dur1 "DUR-1" Must Durable, extension: true,
        "All other declared rules hold across a kill between any two inputs. Whatever a reply says is stored before the reply is written, and binds the node even if nobody gets to read it. A carry that a kill cuts off counts no failure, and is due again at the start, or as OFF-2 paces it. A request that is open at the kill gets no receipt; a retry of its key does.";
    Dur2 "DUR-2" Must Durable, extension: true,
        "An offer that is answered `unknown`, or cut off by a kill, may have gone in. Its messages become `unconfirmed`: they stay filed and unread, leave their lane, and are never offered again. If the offer was for an undecided request, that request, or the retry of its key, gets the reason `unconfirmed`.";
    Carry1 "CARRY-1" Must Carrier, extension: false,
        "Mail for another machine goes through the hub, and its first carry is due at once. It stays here until a carry is answered `filed`.";
    Carry2 "CARRY-2" Must Carrier, extension: false,
        "The receiving machine answers `filed` only once it has stored the message, with a fresh local wake. It answers `refused` only for an unknown session, a forbidden caller, a text too large or a full queue. Before those checks it looks at the id: one that it filed within `filed_id_retention_ms` is answered `filed` again, with no second copy. Later, that id MAY count as new.";
    Off1 "OFF-1" Must Carrier, extension: false,
        "`offline` is never a counted failure.";
    Off2 "OFF-2" Must Carrier, extension: false,
        "After an `offline` answer, the receiving machine is **paced**, and this rule alone times the carries of its mail. One carry at a time, the **probe**, stands for all that mail. A probe comes no sooner than `last_retry_ms` after the last carry to that machine began, and is due `last_retry_ms` after the last one ended. New mail and restarts add no probe. Pacing ends when the machine answers itself. It MAY also end on any other answer but `offline`, or when no mail waits for the machine.";
    Off3 "OFF-3" Must Carrier, extension: false,
        "When pacing ends, the rest of that machine's mail is due at once, as far as order and retry waits allow.";
    Off4 "OFF-4" Must Carrier, extension: false,
        "Mail for a machine that stays offline expires. Only the `offline` answers since the machine last answered itself † count. Earliest: no mail expires as `offline` until `offline_ceiling_ms` after the first of those answers. Latest: a message's own time starts at the first of those answers that came while it waited. It is due to expire on the first `offline` answer that comes `offline_ceiling_ms` or more after that, unless it is then in an open carry. Between the earliest and the latest, it MAY expire.";
    Off5 "OFF-5" Should Carrier, extension: true,
        "Mail expires as `offline` only on an `offline` answer, so a sender that was itself down for weeks asks once more.";
    Idle1 "IDLE-1" Must IdleNotice, extension: false,
        "Each machine settles each subscription that it holds once, with one notice for the `from` session. A rejected or repeated request makes no subscription. If several subscriptions of one subscriber to one session settle together and in the same way, they MAY share one notice, which names one of them.";
    Idle2 "IDLE-2" Must IdleNotice, extension: false,
        "A notice is true and on time. `idle` is true once the receiver has been busy, at or after the filing, and then idle; it is due when the receiver goes idle after a turn that the message reached. `ended` is due when the receiver is, or becomes, ended. `expired` is due `idle_subscription_lifetime_ms` after the filing, and not sooner. Where several are true, any of them will do.";
    Idle3 "IDLE-3" Should IdleNotice, extension: true,
        "`idle` is not said for a turn that the message only waited behind.";
    Idle4 "IDLE-4" Must IdleNotice, extension: true,
        "A notice is ordinary mail: it is queued, carried, retried and expired like the rest. But it is never refused for capacity or size, and never causes another notice. The subscriber's machine files one notice for each `in_reply_to` within `filed_id_retention_ms`, counting those that it makes itself. It answers `filed` to any more, and drops them.";
    Turn1 "TURN-1" Must UserTurn, extension: false,
        "A user turn is never offered while the node knows of a draft. It waits for the draft to go, without limit. Meanwhile it counts no failure, and holds up no other mail.";
    Turn2 "TURN-2" Must UserTurn, extension: false,
        "Once the composer is empty, a user turn is due like other mail, and is alone in its offer. Where other mail is due too, either MAY go first.";

    @features
    Keep1 "KEEP-1" Must Restart,
        "Across a restart that finds no call open, accepted mail that has not reached its session still does, once and in order. Keys, cancellations and the uniqueness of ids hold too. Waiting mail is due at the start; a node that holds it until a later turn completes breaks QUEUE-3 alone.";
    Steer1 "STEER-1" Must Steer,
        "In the reply to a `tool_call`, whatever `slack_ms` is, the node offers the session's oldest waiting steer message, unless the session has an open offer. If that message is in a retry wait it is not due, and MAY come as WAKE-2 allows. Later steer messages MAY go with it, in order and without gaps. No other mail goes into a running turn, and steer mail goes in at no other moment.";
    Steer2 "STEER-2" Must Steer,
        "A local session's steer mail is a lane of its own. When the session is not busy, steer mail is due like other mail, so none is lost when a turn ends first, in any way. Where other mail is due too, either MAY go first. One offer MAY hold both, interleaved in any way, each lane from its head and without gaps; but never a user turn.";
    Cancel1 "CANCEL-1" Must Cancel,
        "A `cancel` gets the outcome that the cancel table gives.";
    Cancel2 "CANCEL-2" Must Cancel,
        "A withdrawn message is never attempted or read again on this machine, and `inspect` leaves it out. It frees its place, and the mail behind it is due as far as its own wait and pacing allow. Its key holds as for any accepted request. No other message is touched. If this machine holds a subscription for it, that ends without a notice; another machine's notice can still arrive.";
    Ttl1 "TTL-1" Must Deadline,
        "Once the machine's clock has reached a message's deadline, no attempt of it begins and no `read` returns it. Until then it is ordinary mail.";
    Ttl2 "TTL-2" Must Deadline,
        "A message that is still unread and not carried at its deadline is due to go **stale**, be it waiting, expired or unconfirmed. The node says `stale` once, with the `message_id` and, as `at_ms`, the clock when it says so. For a message in an open attempt, `stale` is due when that attempt ends without getting it through, and takes the place of any expiry. From then on the message is as if withdrawn under CANCEL-2, whatever the clock does.";
    Bounce1 "BOUNCE-1" Must Bounce,
        "A message with `bounce_to` bounces the first time that it expires, becomes `unconfirmed` under DUR-2, goes stale, or is withdrawn by anyone but its own caller. The machine where that happens is due to make one bounce, unless one for that message is already filed there, and it makes no other. A bounce is a notice with `notice: \"expired\"` and `undelivered`: `failed`, `offline`, `unconfirmed`, `stale` or `cancelled`. Where two fit at once, either will do. Its `noticed` has `undelivered` too, and no other notice has that field.";
    Bounce2 "BOUNCE-2" Must Bounce,
        "A bounce is never shared, and settles no subscription. IDLE-4 holds for it, with bounces and other notices counted apart: the sender's machine files one of each for each `in_reply_to`.";
    From1 "FROM-1" Must Sender,
        "A message whose request had `from` has `from: {machine, session_id}` wherever it is offered, carried or read, so that its receiver can answer. No other message has it, but a notice MAY.";
    Disk1 "DISK-1" Must Disk,
        "DUR-1 holds across a power cut between two inputs: a kill, after which each file holds what it held at its last sync.";
    Disk2 "DISK-2" Must Disk,
        "The node survives a kill or a power cut at any file operation of an `inject` of keyed `after_turn` mail for a busy local session, even if the write at that point is cut short. It starts again, and has all its earlier mail. A repeat of the request is `new` or `skipped_duplicate`, and there is one message.";
    Disk3 "DISK-3" Must Disk,
        "The node survives a full disk, which fails the writes and syncs of such an `inject` from any one on. It rejects the request with `storage_error`; or exits, and is started again; or accepts the request, and keeps it across a later power cut. No earlier mail is lost, and once there is room, a repeat of the request leaves one message.";
}
