//! What the analysis understood of a package, and what it did not.

use crate::{Belief, Location};

/// What the last check had to go by. Nothing in it depends on [`Settings::exhaustive`](crate::Settings::exhaustive).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Coverage {
    /// The package's types that have a `Drop`.
    pub types: Vec<DropType>,
    /// The calls that give a volatile a finaliser.
    pub volatiles: Vec<Location>,
    /// The C functions that the package's Rust calls or passes on, in the order of their symbols.
    pub functions: Vec<CalledFunction>,
    /// The code that was not read, apart from the [skips](crate::Report::skipped).
    pub unread: Vec<UnreadCode>,
}

/// A type that has a `Drop`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DropType {
    /// Its name, without its module.
    pub name: String,
    /// That name, where it is declared.
    pub location: Location,
    /// What the `Drop` releases its fields with, or else why the type is no owner.
    pub destructors: Result<Vec<Destructor>, Reason>,
}

/// A function with which a `Drop` releases a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Destructor {
    /// A C symbol, or a function of the standard library such as `Box::drop`.
    pub name: String,
    /// What says that it releases, if it is a C function.
    pub evidence: Option<Evidence>,
}

/// What is known about a C function. The first four make a finding `certain`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Evidence {
    /// A contract in the settings.
    Configured,
    /// A contract that a dependency ships.
    Shipped,
    /// Its C source.
    Body,
    /// A built-in contract.
    BuiltIn,
    /// How the package uses it.
    Inferred,
    /// Only its declaration and its name.
    Guessed,
}

impl Evidence {
    /// Whether a finding that rests on it is only `possible`.
    pub fn is_guess(self) -> bool {
        matches!(self, Evidence::Inferred | Evidence::Guessed)
    }
}

/// A C function that the package uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CalledFunction {
    /// The name that a contract for it must have.
    pub symbol: String,
    /// The strongest evidence that a call went by.
    pub evidence: Evidence,
    /// Whether that is a pattern, which leaves to guesses whatever it does not name.
    pub is_partial: bool,
    /// Whether a body was found, and was too much to follow for some or all of the calls.
    pub has_unfollowed_body: bool,
    /// Its body if that is the evidence, and otherwise its declaration, if one was read.
    pub source: Option<Location>,
    /// Where it is called, or passed on as a value.
    pub calls: Vec<Location>,
}

/// Why something was not understood.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Reason {
    /// A name that stays the same between releases, such as `unknown-c-function`.
    pub name: &'static str,
    /// The same for people, as a clause in lower case.
    pub message: String,
}

impl Reason {
    /// The name for an `include!` of a file that only a build can tell.
    pub const INCLUDE: &str = "include";
}

/// Code that was not read, and that is no skip.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnreadCode {
    /// Where it is asked for, which for an `include!` may be in a dependency. The range is empty and at 0 for a whole file.
    pub location: Location,
    /// What it is, and what follows.
    pub reason: Reason,
}

/// A place where a value that has to be released stops being tracked. No fault is reported about it from there on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loss {
    /// The operation in the package that loses it, or that calls the code which does.
    pub location: Location,
    /// Why.
    pub reason: Reason,
    /// The C function that it goes to.
    pub symbol: Option<String>,
    /// The functions that a check starts from, and whose analysis loses a value here.
    pub entry_points: Vec<Location>,
}

/// What the check went by for one C function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Account {
    /// The strongest belief first, each with the calls that went by it. There is always one, which has no calls if
    /// nothing calls the function.
    pub beliefs: Vec<(Belief, Vec<Location>)>,
    /// Sentences about what else bears on the name, each with the place that it speaks of.
    pub remarks: Vec<(Option<Location>, String)>,
}

/// A name that a contract may be meant for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// The name in C.
    pub name: String,
    /// What Rust declarations call it, where `#[link_name]` makes that differ.
    pub aliases: Vec<String>,
    /// Whether a contract for it has any use.
    pub demand: Demand,
    /// Each account of its parameters. They are looked for only if one of the contracts matches it.
    pub parameters: Vec<Parameters>,
}

/// How much call there is for a contract, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Demand {
    /// The function is declared, and nothing calls it.
    None,
    /// Code that the check did not follow may call it: C, a dependency, an unread macro, or a user of the package.
    Possible,
    /// The package calls it, or the check came to a call of it.
    Called,
}

/// The parameters of a C function, by one account.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Parameters {
    /// As a Rust declaration names them, and whether `...` follows.
    Declared(Vec<String>, bool),
    /// No declaration was read, and no call passes more arguments than this.
    Passed(usize),
    /// No declaration was read, and not every call can be seen.
    Unknown,
}
