//! The parameters. One that a feature adds goes beside `core`, with a default, so that stored traces still read.

use std::ops::{Deref, DerefMut};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! around_core {
    ($($(#[$doc:meta])* $name:ident;)+) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub struct $name {
            /// Those of the profiles, which it also dereferences to.
            #[serde(flatten)]
            pub core: crate::$name,
        }

        impl From<crate::$name> for $name {
            fn from(core: crate::$name) -> Self {
                Self { core }
            }
        }

        impl Deref for $name {
            type Target = crate::$name;
            fn deref(&self) -> &Self::Target {
                &self.core
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut Self::Target {
                &mut self.core
            }
        }
    )+};
}

around_core! {
    /// A value for every parameter. The default is the contract's.
    Params;
    /// Values for some parameters.
    ParamOverrides;
}

impl Params {
    /// These values, with those of `overrides` in their place.
    #[must_use]
    pub fn with(self, overrides: &ParamOverrides) -> Self {
        Self { core: self.core.with(overrides) }
    }
}
