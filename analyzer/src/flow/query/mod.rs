//! The questions that can be put to the interpreter. Each makes one of its own.

pub(super) mod c_function;
pub(super) mod entry;
mod exposure;
mod handover;
pub(super) mod holders;
pub(super) mod instances;
pub(super) mod loans;
mod outliving;
pub(super) mod study;
