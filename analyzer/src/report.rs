//! What the analyzer returns.

use std::ops::Range;

use finalint_rules::Rule;
use finalint_rules::contract::Contract;

pub use crate::base::location::Location;

/// The result of checking a package.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The findings, in the order of their locations.
    pub findings: Vec<Finding>,
    /// What was not analysed in full, in the order of their locations.
    pub skipped: Vec<Skip>,
}

/// One fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Finding {
    /// The kind of fault.
    pub rule: Rule,
    /// Whether it rests on an assumption about a C function, or about code that was not read.
    pub confidence: Confidence,
    /// The code to change.
    pub location: Location,
    /// What goes wrong.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// The story of the fault, in the order in which it happens.
    pub trace: Vec<Step>,
    /// The path of the function or type around the location, such as `Packet::read`.
    pub item: String,
    /// What a `possible` finding assumes about a C function.
    pub assumption: Option<Assumption>,
    /// What a `possible` finding assumes about a macro or a statement that was not read, about the
    /// target of an `.into()`, or about an exit that it takes.
    pub unread: Option<Step>,
    /// A rewrite that cures the fault and keeps the program's meaning.
    pub fix: Option<Fix>,
    /// Where the fault shows, if that is not at `location`. Earlier releases reported it there, so a stored
    /// baseline or suppression may know it by one of these.
    pub aliases: Vec<Alias>,
}

/// Another place and rule by which a finding may be known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Alias {
    /// The kind of fault, as seen from that place.
    pub rule: Rule,
    /// The place.
    pub location: Location,
    /// The path of the function or type around it.
    pub item: String,
}

impl Finding {
    /// A certain finding with no help, trace or fix.
    pub fn new(rule: Rule, location: Location, message: String) -> Finding {
        Finding {
            rule,
            confidence: Confidence::Certain,
            location,
            message,
            help: String::new(),
            trace: Vec::new(),
            item: String::new(),
            assumption: None,
            unread: None,
            fix: None,
            aliases: Vec::new(),
        }
    }
}

/// How sure a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Confidence {
    /// The effect of a C function is assumed, or that of code that was not read.
    Possible,
    /// The effects of the C functions are known, and all the code on the way was read.
    Certain,
}

/// One step of a trace.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The part that it plays in the fault.
    pub kind: StepKind,
    /// Where it happens.
    pub location: Location,
    /// What happens.
    pub message: String,
}

impl Step {
    /// A step.
    pub fn new(kind: StepKind, location: Location, message: String) -> Step {
        Step { kind, location, message }
    }
}

/// The part that a step plays in a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum StepKind {
    /// The value is allocated, lent or received.
    Made,
    /// The value gets an owner, or its cell a finaliser.
    Finalised,
    /// The cell's address is taken.
    Addressed,
    /// A call that leads to the next step.
    Called,
    /// The cell is written.
    Overwritten,
    /// The value is freed or given away, by something other than a finaliser.
    Freed,
    /// A finaliser runs.
    FinaliserRuns,
    /// The value is used.
    Used,
    /// The path takes a branch, or leaves by `?`, `return`, `break` or `continue`.
    Branched,
    /// A pointer to the value is returned.
    Returned,
    /// No step of the path, but other code from which a guess about a C function on it was inferred.
    Inferred,
    /// The value's owner is given up, as by `into_raw` or `forget`.
    GivenUp,
    /// The last pointer to the value goes, and nothing has released it.
    Lost,
}

/// What a `possible` finding takes for granted about a C function. The texts are empty if the
/// finding rests only on [code that was not read](Finding::unread).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Assumption {
    /// The C symbol.
    pub symbol: String,
    /// The contract that would make the finding certain, as a table for `finalint.toml`.
    pub confirming: String,
    /// The contract that would clear the finding, in the same form.
    pub clearing: String,
}

impl Assumption {
    pub(crate) fn none() -> Assumption {
        Assumption { symbol: String::new(), confirming: String::new(), clearing: String::new() }
    }
}

/// A rewrite, to be applied whole or not at all.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// What it does, in the imperative.
    pub title: String,
    /// Edits of the finding's file, in order. They do not overlap.
    pub edits: Vec<Edit>,
}

/// A replacement of some bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edit {
    /// The bytes to replace.
    pub range: Range<usize>,
    /// Their replacement, with the file's own line ends.
    pub text: String,
}

/// A file or function that was not analysed in full.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skip {
    /// Where the trouble is. The range is empty and at 0 for a whole file.
    pub location: Location,
    /// The cause.
    pub reason: String,
    /// Whether the text cannot be read or does not parse. If not, the analysis has met a limit of its own.
    pub is_broken: bool,
}

/// What the analysis believes about a C function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Belief {
    /// The project's settings have a contract for it.
    Configured(Contract),
    /// The dependency of this name ships a contract for it.
    Shipped(String, Contract),
    /// Its body is in the project, or bundled in a dependency. The sentences say what the body does.
    Body(Location, Vec<String>),
    /// It has a built-in contract.
    BuiltIn(Contract),
    /// It is known only from the Rust code. The sentences say what is assumed, and why.
    Assumed(Option<Location>, Vec<String>),
}

/// A contract that fits how a package uses a C function. It is a guess, for a person to review.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Inference {
    /// The C symbol.
    pub symbol: String,
    /// What the function seems to do.
    pub contract: Contract,
    /// Why: sentences, each with the code that it speaks of.
    pub evidence: Vec<(Option<Location>, String)>,
}
