//! How many states an entry point starts from.

/// States of one type that entry points start from. A fault that needs another is missed.
pub(crate) const INSTANCES: usize = 24;

/// Constructors that are run to find those states.
pub(crate) const CONSTRUCTORS: usize = 32;

/// Work for one such call of a constructor or a method. One that needs more adds no state.
pub(crate) const INSTANCE_STEPS: u64 = 50_000;

/// Work for all such calls of one type.
pub(crate) const ALL_INSTANCE_STEPS: u64 = 400_000;

/// Combinations of those states among one function's arguments. Further arguments are in any state.
pub(crate) const STARTS: usize = 96;
