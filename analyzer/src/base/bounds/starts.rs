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

/// States that an owner is tried in when it is found inside an argument, or comes out of code that is not followed.
pub(crate) const OPENED_INSTANCES: usize = 8;

/// Types whose constructors are run to find the finalisers of another's volatiles, as a statement's are its
/// connection's. A volatile that comes from further away is taken to have no finaliser.
pub(crate) const CONSTRUCTOR_DEPTH: u8 = 2;

/// Owners that a borrowed view is tried as a part of. A fault that needs another is missed.
pub(crate) const LENDERS: usize = 4;

/// Methods of a type that are run to see if one uses a pointer in it. If none of these does, the pointer may outlive its
/// owner unreported.
pub(crate) const TRIED_USERS: usize = 16;
