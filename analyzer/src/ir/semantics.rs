//! The ways in which the same operation means different things in Rust and in C. The interpreter asks
//! for these, and never for the language.

use super::Source;

#[derive(Clone, Copy)]
pub(crate) struct Semantics {
    /// A load can move, a store drops what it replaces, a literal is a reference, and a type can
    /// define an operator.
    pub(crate) has_ownership: bool,
    /// Values carry their declared types, so a value of no known type is not taken for a pointer.
    pub(crate) is_typed: bool,
    /// The body is read only to learn what a foreign function does. Its allocations never fail, and
    /// the names in it may be macros or `static` functions of its own file.
    pub(crate) is_evidence: bool,
}

impl Semantics {
    pub(crate) const RUST: Semantics = Semantics { has_ownership: true, is_typed: true, is_evidence: false };
    const C: Semantics = Semantics { has_ownership: false, is_typed: false, is_evidence: true };

    pub(crate) fn of(source: Source) -> Semantics {
        match source {
            Source::Function(_) | Source::Closure(_) => Semantics::RUST,
            Source::C(_) => Semantics::C,
        }
    }
}
