//! The rules of `wake`, but for DOOR-1, which `inbox` meets on its way to a receipt.

mod expiry;
mod read;
mod retry;

use crate::{
    findings::Findings,
    model::{Fact, Model},
};

pub(super) fn observe(fact: &Fact, model: &Model, findings: &mut Findings) {
    retry::observe(fact, model, findings);
    expiry::observe(fact, model, findings);
    read::observe(fact, model, findings);
}
