//! How much is spent on fixes. Past any of these, a finding has no fix.

/// Trials of rewritten text in one check of a package. `docs/cli.md` states this bound and the next.
pub(crate) const TRIALS: usize = 16;

/// Bytes of Rust that may be analysed afresh, for trials whose edits the session cannot take in.
pub(crate) const TRIAL_BYTES: usize = 8 << 20;

/// Expressions in a row that are followed to find a type, as from a variable to its value and on to that one's
/// receiver.
pub(crate) const TYPED_EXPRESSIONS: usize = 64;

/// Types within one another that are looked into, to tell what a drop does.
pub(crate) const DROPPED_TYPE_DEPTH: usize = 8;
