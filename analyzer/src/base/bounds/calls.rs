//! How far calls are followed.

/// Times that one body may be on the stack. A deeper call is unseen code.
pub(crate) const RECURSION: u32 = 2;

/// The same if the call is given an owner that the path has made, as when a list drops its nodes.
pub(crate) const RECURSION_WITH_OWNERS: u32 = 6;

/// Work for one call of a C body. If it needs more, that call is answered from weaker evidence.
pub(crate) const C_STEPS: u64 = 100_000;

/// The C functions that a call of a dependency's bundled body may lead to. With more, the call is guessed.
pub(crate) const BUNDLED_FUNCTIONS: usize = 24;

/// C that defines this many functions with a built-in contract is taken for a copy of their library, and the
/// contracts outrank its bodies. With fewer, they are taken for functions of the project's own that share a name.
pub(crate) const PACK_FUNCTIONS_OF_A_COPY: usize = 12;

/// Objects and registers in the states of cached summaries. Past it the less useful ones are freed before the next entry
/// point, which costs time and changes no result.
pub(crate) const CACHED_STATE_SIZE: usize = 400_000;

/// Faults in one summary. More are reported as the state limit.
pub(crate) const FAULTS: usize = 512;

/// Skips that one summary takes over from its callees. Later ones are not listed.
pub(crate) const GAPS: usize = 8;

/// Work for one call of a Rust function that concerns nothing that is tracked. If it needs more it is skipped, and
/// a finding that may rest on its result is only `possible`.
pub(crate) const UNCONCERNED_STEPS: u64 = 20_000;

/// Ways in which such a call may end. Each multiplies its caller's paths, so with more it is skipped too.
pub(crate) const UNCONCERNED_OUTCOMES: usize = 3;

/// Types inside a result's type that are searched for an owner. A deeper one does not keep a costly call from
/// being skipped, and is then not tracked.
pub(crate) const OWNER_TYPE_DEPTH: usize = 4;

/// The same for a raw pointer.
pub(crate) const POINTER_TYPE_DEPTH: usize = 2;

/// Callbacks of one C call that its data is followed into. With more, any of them may free it.
pub(crate) const CALLBACKS: usize = 8;

/// Pointers in the structs and arrays behind one argument of a C call. A further one is not checked for dangling, and
/// is taken to be left alone.
pub(crate) const NESTED_POINTERS: usize = 64;
