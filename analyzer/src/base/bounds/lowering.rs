//! How much of the source the lowering keeps.

/// Elements of an array that are followed. Those of a longer one escape, and the array is one unknown value.
pub(crate) const LONGEST_LIST: usize = 16;

/// Fields inside fields by which a closure's captures are told apart. A use of a deeper place counts as one of the
/// place at this depth, so the closure captures more than it does in Rust.
pub(crate) const CAPTURE_DEPTH: usize = 8;

/// What parsing a macro's expansion is charged against `MACRO_TOKENS` for each token, since parsing a token costs
/// several times what writing it did. When that budget is spent, the macro is reported as skipped.
pub(crate) const PARSE_COST_PER_TOKEN: usize = 4;

/// The same charge for each expansion, so that empty ones use up the budget too.
pub(crate) const PARSE_COST: usize = 32;

/// Calls of cleanups in one C function, which has one for each such variable at each way out of its scope. A function
/// that needs more is not understood, and gives way to the next evidence.
pub(crate) const CLEANUP_CALLS: usize = 4_096;

/// Calls between the C function that lowers a count and the one whose test of the result guards the free. A count
/// that is lowered further down is taken for an ordinary number.
pub(crate) const COUNT_HELPERS: usize = 3;

/// Places in one C function that lower a field, and tests of it there, that are examined. A count that only a later
/// one guards the free with is taken for an ordinary number.
pub(crate) const COUNT_TESTS: usize = 16;

/// Expressions that are looked at to find the type of one. Past it the type is unknown.
pub(crate) const INFERENCE_STEPS: usize = 64;

/// Nodes in which a variable's `let`, or a use that tells its type, is looked for. Past it the type is unknown.
pub(crate) const INFERENCE_NODES: usize = 2_000;
