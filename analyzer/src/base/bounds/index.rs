//! How far declarations are followed, and how much is kept of them.

/// Times that one crate may declare one file. `#[path]` lets it do so again and again, and files that do so
/// multiply. A later declaration is a module that was not read.
pub(crate) const DECLARATIONS_OF_A_FILE: usize = 16;

/// Levels of `concat!` in the name of an included file. With more, the file counts as not read.
pub(crate) const CONCAT_DEPTH: usize = 8;

/// Syntax errors that are named among the items of one module or block. A file that is not Rust would have
/// thousands. Later ones are not listed.
pub(crate) const ERRORS_IN_A_LIST: usize = 16;

/// Times that a macro may use up its budget. Each is costly, so a later invocation is refused at once, even
/// one that would have fitted.
pub(crate) const MACRO_OVERRUNS: u8 = 3;

/// Imports that lead to imports. A name at the end of a longer chain is not found.
pub(crate) const IMPORT_DEPTH: usize = 512;

/// Types inside types. A deeper one is unknown.
pub(crate) const TYPE_DEPTH: usize = 24;

/// Parts of a type whose parameters are filled in. Later ones are unknown.
pub(crate) const TYPE_PARTS: usize = 64;

/// Fields inside fields that are searched for types that differ by configuration. Below that, a type has only
/// its first side.
pub(crate) const CONFIGURED_FIELD_DEPTH: usize = 4;

/// Distinct names and literals in a cache of indexes. Past that it starts empty, which costs only time.
pub(crate) const CACHED_NAMES: usize = 1 << 22;

/// The same for the files, expansions and indexes that it has numbered, so that no counter overflows.
pub(crate) const CACHED_NUMBERS: u32 = 1 << 30;

/// Structs inside structs that are searched for a reason to follow a static. One with a deeper owner is unknown.
pub(crate) const STATIC_TYPE_DEPTH: usize = 3;

/// Statics in one file that can be given a pointer. More are a table of loaded symbols, each of which may or may not
/// be set. None of them is then followed, unless it holds an owner or a function pointer.
pub(crate) const STATIC_POINTERS: usize = 16;

/// Supertraits that are followed in search of a `'static` bound. A trait with more above it is taken to have one.
pub(crate) const SUPERTRAITS: usize = 4;
