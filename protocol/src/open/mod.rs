//! The whole vocabulary, features included, in types that can grow.
//!
//! Each type defined here has the name, variants and fields of one in the core, and more. A later version can
//! add a variant to an enum or a field to a struct, so a `match` needs a `_` arm and a struct is made with its
//! `new`. The fields of a variant stay as they are. All else is re-exported, so one import serves.
//!
//! `From` turns a core value into an open one. `into_core` goes back, and drops what only features have.

mod convert;
mod input;
mod output;
mod params;
mod trace;

pub use self::{
    input::{Init, Input, InputKind},
    output::{Output, Ready, ReadyError, Reply},
    params::{ParamOverrides, Params},
    trace::{Event, EventKind},
};
#[doc(no_inline)]
pub use crate::*;
