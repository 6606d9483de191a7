//! The limits past which input is refused. `docs/limits.md` states them for users.

use std::fmt;

/// Brackets inside brackets, in one function; and items inside items.
pub(crate) const NESTING: usize = 256;
/// Levels of one function's syntax tree, which a long chain of calls or `else if` also makes.
pub(crate) const TREE_DEPTH: usize = 4_096;
/// Macro invocations inside each other.
pub(crate) const MACRO_DEPTH: usize = 1_024;
/// Tokens that one invocation written in the source expands to, with all that it invokes.
pub(crate) const MACRO_TOKENS: usize = 2_000_000;
/// Meanings that one name has under different `cfg`s.
pub(crate) const SIDES: usize = 32;
/// Sides of `cfg`s among the types of one function's parameters.
pub(crate) const TYPE_SIDES: usize = 64;
/// States that reach one point of a function.
pub(crate) const STATES: usize = 1_024;
/// Work for one body in one state of its arguments, without its callees. A step is an operation on one
/// state, weighted by the state's size.
pub(crate) const STEPS: u64 = 5_000_000;
/// Work for one entry point, with each summary that it needs counted once.
pub(crate) const QUERY_STEPS: u64 = 10_000_000;
/// Calls inside calls.
pub(crate) const CALL_DEPTH: usize = 12_000;

/// Why a function or item was not analysed in full.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Refusal {
    Syntax,
    Nesting,
    Macro,
    UnreadMacro,
    Sides,
    TypeSides,
    States,
    Steps,
    CallDepth,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Syntax => write!(f, "syntax error: the code is analysed as far as it parses"),
            Refusal::Nesting => {
                write!(f, "nesting limit: more than {NESTING} levels of brackets or {TREE_DEPTH} of syntax")
            }
            Refusal::Macro => {
                write!(f, "macro expansion limit: more than {MACRO_DEPTH} levels or {MACRO_TOKENS} tokens")
            }
            Refusal::UnreadMacro => write!(f, "unexpanded macro: the `unsafe` code in its arguments is not analysed"),
            Refusal::Sides => write!(f, "configuration limit: a name has more than {SIDES} meanings"),
            Refusal::TypeSides => write!(f, "configuration limit: the parameters' types have over {TYPE_SIDES} sides"),
            Refusal::States => write!(f, "state limit: too many paths to tell apart"),
            Refusal::Steps => {
                write!(f, "step limit: more than {STEPS} steps of analysis, or {QUERY_STEPS} with callees")
            }
            Refusal::CallDepth => write!(f, "call depth limit: more than {CALL_DEPTH} calls deep"),
        }
    }
}

/// Runs one level of a recursion whose depth the input decides.
pub(crate) fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 8 << 20, level)
}
