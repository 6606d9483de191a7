//! How much of a text is read, and how hard broken text is tried.

/// Bytes of a string literal whose content is kept. Strings matter as names of symbols and files, and a longer
/// one reads as empty.
pub(crate) const STRING_BYTES: usize = 256;

/// Levels of `cfg_attr` inside `cfg_attr`. What lies deeper is ignored.
pub(crate) const CFG_ATTR_DEPTH: usize = 8;

/// Levels of `all`, `any` and `not` in a `cfg`. A deeper part is taken as one opaque option.
pub(crate) const CFG_DEPTH: usize = 16;

/// `const` parameters of one header that start a line with no indentation. One more is taken for the next item.
pub(crate) const OUTDENTED_PARAMETERS: usize = 16;

/// Lines of a broken item that are tried as the start of the next. Past them, the next item is lost with it.
pub(crate) const OUTDENTED_LINES: usize = 8;

/// Unclosed strings and comments that are looked for in one file. Any more swallow the code after them.
pub(crate) const UNCLOSED_LITERALS: usize = 4;

/// Strings before the first sign of damage that are tried as the unclosed one. An earlier one is not found.
pub(crate) const SUSPECT_STRINGS: usize = 8;

/// Tokens that the printer searches for the end of generic arguments, or for the bracket around a token. Past
/// them the code goes to the grammar as it is, which may take it for a syntax error.
pub(crate) const LOOKAHEAD: usize = 256;

/// Progress reports that tree-sitter may make on one statement, besides one for every four bytes. Past them the
/// statement is a syntax error of which nothing is read.
pub(crate) const STATEMENT_RECOVERY: usize = 200;

/// The same for a whole file, which then has no suppressions and no fixes.
pub(crate) const FILE_RECOVERY: usize = 1_000;

/// Parses that a thread remembers before it forgets them all, which costs only time.
pub(crate) const KEPT_PARSES: usize = 50_000;

/// Bytes of the longest text whose parse is remembered.
pub(crate) const KEPT_PARSE_BYTES: usize = 4_096;

/// Tokens in one C function after its macros are expanded. A longer body is no evidence.
pub(crate) const C_BODY_TOKENS: usize = 20_000;

/// C macros inside each other. A body with more is no evidence.
pub(crate) const C_MACRO_DEPTH: usize = 16;

/// The text of a bundled C function's parameters. With more, its definition is not found, and its calls are guessed.
pub(crate) const C_PARAMETER_BYTES: usize = 4096;
