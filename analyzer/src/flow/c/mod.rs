//! Calls of C functions.

pub(super) mod body;
pub(super) mod call;
mod callback;
pub(super) mod clause;
mod condition;
pub(super) mod contract;
mod custody;
pub(super) mod effect;
mod keeping;
pub(super) mod unknown;
mod value;
