//! The questions that can be put to the interpreter. Each makes one of its own.

pub(super) mod c_function;
pub(super) mod entry;
pub(super) mod instances;
pub(super) mod loans;
pub(super) mod study;
