//! What can be done to one state without running any code.

pub(super) mod arithmetic;
pub(super) mod branch;
pub(super) mod cells;
pub(super) mod counts;
pub(super) mod duties;
pub(super) mod escaping;
pub(super) mod lists;
pub(super) mod loans;
pub(super) mod merge;
pub(super) mod ownership;
pub(super) mod pointers;
pub(super) mod slots;
pub(super) mod status;
pub(super) mod store;
pub(super) mod typing;
pub(crate) mod waymarks;
