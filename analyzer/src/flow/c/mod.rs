//! Calls of C functions.

pub(super) mod body;
pub(super) mod call;
pub(super) mod clause;
pub(super) mod contract;
pub(super) mod effect;
pub(super) mod unknown;
