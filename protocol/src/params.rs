//! The contract's parameters.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Millis, id::whole_number, words::words};

const SECOND: u64 = 1_000;
const MINUTE: u64 = 60 * SECOND;
const HOUR: u64 = 60 * MINUTE;
const DAY: u64 = 24 * HOUR;
const MAX_SLACK: u64 = 10 * SECOND;

macro_rules! params {
    ($($(#[$doc:meta])* $variant:ident $word:literal $field:ident: $type:ty = $default:expr,)+) => {
        words! {
            /// The name of a parameter.
            Param { $($(#[$doc])* $variant = $word,)+ }
        }

        /// A value for every parameter. The default is the contract's.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        pub struct Params { $($(#[$doc])* pub $field: $type,)+ }

        /// Values for some parameters.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        pub struct ParamOverrides {$(
            $(#[$doc])*
            #[serde(default, deserialize_with = "optional_whole", skip_serializing_if = "Option::is_none")]
            pub $field: Option<u64>,
        )+}

        impl Default for Params {
            fn default() -> Self {
                Self { $($field: Number::of($default),)+ }
            }
        }

        impl Params {
            /// The value of `param`.
            pub fn get(&self, param: Param) -> u64 {
                match param { $(Param::$variant => self.$field.number(),)+ }
            }

            /// Changes the value of `param`.
            pub fn set(&mut self, param: Param, value: u64) {
                match param { $(Param::$variant => self.$field = Number::of(value),)+ }
            }
        }

        impl ParamOverrides {
            /// The value given for `param`, if any.
            pub fn get(&self, param: Param) -> Option<u64> {
                match param { $(Param::$variant => self.$field,)+ }
            }

            /// Gives a value for `param`.
            pub fn set(&mut self, param: Param, value: u64) {
                match param { $(Param::$variant => self.$field = Some(value),)+ }
            }
        }
    };
}

params! {
    /// The wait after a first counted failure. It doubles with each further one.
    FirstRetry "first_retry_ms" first_retry_ms: Millis = 2 * SECOND,
    /// The longest wait between attempts, and the gap between probes of an offline machine.
    LastRetry "last_retry_ms" last_retry_ms: Millis = 300 * SECOND,
    /// The counted failures that a wake needs before it can expire.
    WakeAttempts "wake_attempts" wake_attempts: u64 = 8,
    /// How old the first failed offer must be before a wake can expire.
    LocalWakeLifetime "local_wake_lifetime_ms" local_wake_lifetime_ms: Millis = 30 * MINUTE,
    /// How old the first failed carry must be before a wake can expire.
    RemoteWakeLifetime "remote_wake_lifetime_ms" remote_wake_lifetime_ms: Millis = 3 * DAY,
    /// How long mail waits for an offline machine.
    OfflineCeiling "offline_ceiling_ms" offline_ceiling_ms: Millis = 30 * DAY,
    /// How long a subscription waits for its receiver to go idle.
    IdleSubscriptionLifetime "idle_subscription_lifetime_ms" idle_subscription_lifetime_ms: Millis = DAY,
    /// How long an idempotency key is remembered after its receipt.
    KeyRetention "key_retention_ms" key_retention_ms: Millis = DAY,
    /// How long the id of a message that was carried in is remembered.
    FiledIdRetention "filed_id_retention_ms" filed_id_retention_ms: Millis = 35 * DAY,
    /// How many messages can wait on one machine for one session.
    QueueCapacity "queue_capacity" queue_capacity: u64 = 1_000,
    /// The largest text, in UTF-8 bytes.
    MaxTextBytes "max_text_bytes" max_text_bytes: u64 = 1 << 20,
    /// How late the node may be for any deadline.
    Slack "slack_ms" slack_ms: Millis = 0,
}

/// A parameter outside the range that the contract allows.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParamError {
    /// A parameter other than `slack_ms` is zero.
    #[error("{0} is 0, and must be at least 1")]
    Zero(Param),
    /// `slack_ms` is over its limit.
    #[error("slack_ms is {0}, and must be at most {MAX_SLACK}")]
    TooMuchSlack(u64),
}

impl Params {
    /// These values, with those of `overrides` in their place.
    pub fn with(mut self, overrides: &ParamOverrides) -> Self {
        for &param in Param::ALL {
            if let Some(value) = overrides.get(param) {
                self.set(param, value);
            }
        }
        self
    }

    /// The values that differ from the contract's defaults.
    pub fn changed(&self) -> impl Iterator<Item = (Param, u64)> {
        let defaults = Self::default();
        Param::ALL.iter().map(|&p| (p, self.get(p))).filter(move |&(p, value)| value != defaults.get(p))
    }

    /// Checks that every value is in its range.
    pub fn validate(&self) -> Result<(), ParamError> {
        Param::ALL.iter().try_for_each(|&param| match (param, self.get(param)) {
            (Param::Slack, slack) if slack > MAX_SLACK => Err(ParamError::TooMuchSlack(slack)),
            (_, 0) if param != Param::Slack => Err(ParamError::Zero(param)),
            _ => Ok(()),
        })
    }
}

/// Lets one table hold both counts and durations.
trait Number {
    fn of(number: u64) -> Self;
    fn number(&self) -> u64;
}

impl Number for u64 {
    fn of(number: u64) -> Self {
        number
    }
    fn number(&self) -> u64 {
        *self
    }
}

impl Number for Millis {
    fn of(number: u64) -> Self {
        Self(number)
    }
    fn number(&self) -> u64 {
        self.0
    }
}

fn optional_whole<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
    #[derive(Deserialize)]
    struct Whole(#[serde(deserialize_with = "whole_number")] u64);
    Ok(Option::<Whole>::deserialize(deserializer)?.map(|whole| whole.0))
}
