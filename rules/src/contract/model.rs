//! What a contract can say.

use schemars::JsonSchema;
use serde::Deserialize;

/// What one C function does. A parameter that has no clause is only read.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Contract {
    /// The effects on parameters. A parameter may have several, under different conditions.
    pub params: Vec<Clause>,
    /// What the result is, when it is a pointer or a handle.
    pub returns: Option<Value>,
    /// Which results mean success. Required when a clause depends on success or failure.
    pub success: Option<Success>,
    /// The manual page or header that this was checked against.
    pub source: Option<String>,
    /// Whether this came from a pattern. A pattern speaks only of the parameters and result that
    /// it names: the rest stay unknown.
    pub partial: bool,
}

/// One effect on one parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clause {
    /// The parameter.
    pub param: Param,
    /// What happens to it.
    pub effect: Effect,
    /// When that happens.
    pub when: When,
    /// What `overwrites` stores. The default is [`Value::New`].
    pub with: Value,
    /// For an effect that releases a struct, the pointer fields that are freed with it.
    pub fields: Vec<String>,
    /// Limits the clause to a parameter whose type, under its pointers, has this name.
    pub type_name: Option<String>,
}

/// A parameter's position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Param {
    /// Counted from 0 here, and from 1 in TOML.
    Index(usize),
    /// The last argument of the call.
    Last,
}

/// What a C function does with a parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Effect {
    /// Uses the argument and what it points at, and changes no ownership.
    Reads,
    /// Stores into the cell or initialises the struct at this address, ignoring what it held.
    Overwrites,
    /// Moves the pointer in the cell at this address along its block.
    Advances,
    /// Frees or reallocates what the cell or struct at this address holds, and stores a new value.
    Replaces,
    /// Frees what the cell or struct at this address holds and leaves it empty, so that a second
    /// call is harmless.
    Clears,
    /// Frees what the cell or struct at this address holds and leaves it dangling.
    Destroys,
    /// Frees the argument, or drops one reference to it.
    Frees,
    /// Consumes the argument, and the result takes its place, as with `realloc`.
    Reallocates,
    /// Adds a reference to the argument, which allows one more owner.
    Retains,
    /// Takes ownership of the argument: it stays valid for now, and C frees it later.
    Takes,
}

/// When an effect happens.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum When {
    /// On every call.
    Always,
    /// On some calls, and the result does not tell which.
    Sometimes,
    /// When the result means success.
    Success,
    /// When the result means failure.
    Failure,
    /// When another argument passes a test.
    Argument {
        /// The argument to test.
        param: Param,
        /// The test.
        test: Test,
    },
}

impl When {
    /// Whether this means nothing without the contract's [`Success`].
    pub(super) fn needs_success(&self) -> bool {
        matches!(self, Self::Success | Self::Failure)
    }
}

/// A test on a constant argument. A null pointer equals 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Test {
    /// It has one of these bits.
    Has(Constant),
    /// It has none of these bits.
    Lacks(Constant),
    /// It is this value.
    Equals(Constant),
    /// It is any other value.
    Differs(Constant),
}

/// An integer in a test.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Constant {
    /// A number.
    Number(i64),
    /// A C constant, by name.
    Name(String),
}

/// A value that C returns or stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Value {
    /// The caller's to release: a new allocation, handle or reference.
    New,
    /// Not the caller's to release.
    Lent,
    /// Null.
    Null,
    /// The same pointer as an argument.
    Argument(Param),
    /// A pointer into the block that an argument points at.
    Into(Param),
    /// Something whose ownership depends on more than a contract can say.
    Unknown,
}

/// The results that mean success.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Success {
    /// 0. Anything else is failure.
    Zero,
    /// Anything but 0, false or null.
    Nonzero,
    /// 0 or more.
    Nonnegative,
    /// 1 or more.
    Positive,
}
