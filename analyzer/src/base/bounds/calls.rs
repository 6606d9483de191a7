//! How far calls are followed.

/// Times that one body may be on the stack. A deeper call is unseen code.
pub(crate) const RECURSION: u32 = 2;

/// The same if the call is given an owner that the path has made, as when a list drops its nodes.
pub(crate) const RECURSION_WITH_OWNERS: u32 = 6;

/// Work for one call of a C body. If it needs more, that call is answered from weaker evidence.
pub(crate) const C_STEPS: u64 = 100_000;

/// Faults in one summary. More are reported as the state limit.
pub(crate) const FAULTS: usize = 512;

/// Skips that one summary takes over from its callees. Later ones are not listed.
pub(crate) const GAPS: usize = 8;
