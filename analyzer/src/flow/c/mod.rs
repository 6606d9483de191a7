//! Calls of C functions.

pub(super) mod body;
pub(super) mod call;
pub(super) mod clause;
mod condition;
pub(super) mod contract;
pub(super) mod effect;
mod keeping;
pub(super) mod unknown;
mod value;
