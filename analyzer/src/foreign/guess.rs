//! Guesses a contract for a C function that has neither one nor a body.

use finalint_rules::conventions::{Role, Suggestion, role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::contract::{CUse, Clause, Effect, Guess};
use super::evidence::CFunction;
use crate::base::symbol::Sym;
use crate::index::Program;

/// What a call passes in one place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Argument {
    /// A pointer or a handle.
    Value,
    /// The address of a cell that is `const`.
    ReadOnlyCell,
    /// The address of a cell for a pointer or a handle. `has_size_beside` is the shape of
    /// `getline(&mut self.line, &mut size, file)`, where `size` is a copy of another field of `self`.
    HandleCell { has_size_beside: bool },
    /// The address of a struct that is held by value.
    Struct,
    /// The address of an element of an array.
    Element,
    /// No pointer at all, or the address of a whole Rust owner, as in `visit(callback, &mut closure)`. That is
    /// probably a callback's context, and no out-parameter. Test: `hidden_library/owner_as_context`.
    Other,
}

/// An argument that a finaliser may be passing in order to have it freed.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    pub(crate) index: usize,
    /// `destroy(&mut self.raw)`, and not `destroy(self.raw)`.
    pub(crate) is_by_address: bool,
    pub(crate) is_number: bool,
}

/// The unknown functions that the package's `Drop`s pass a field to last.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Destructors {
    uses: FxHashMap<Sym, CUse>,
    /// Those that get more than one of the owner's pointers, as in `remove(self.parent, self.raw)`.
    ambiguous: FxHashSet<Sym>,
    /// Pairs of functions that a `Drop` passes one value to, in this order.
    sequences: FxHashSet<(Sym, Sym)>,
    /// Those that a `Drop` calls on a value which another type owns.
    on_borrowed: FxHashSet<Sym>,
    /// Those that a `Drop` calls on a value after a function that is named to free it.
    after_release: FxHashSet<Sym>,
    /// Those that are not named to free, and get a C type that another `Drop` gives to a function which is.
    outranked: FxHashSet<Sym>,
    /// Whether some `Drop` asks C for the object that its own was made from.
    is_parent_fetched: bool,
}

impl Destructors {
    /// Where two `Drop`s disagree, the later parameter is taken, whichever was studied first.
    pub(crate) fn add(&mut self, call: CUse) {
        let known = self.uses.entry(call.symbol).or_insert(call);
        *known = std::cmp::max_by_key(*known, call, |call| (call.param, call.guess));
    }

    pub(crate) fn add_ambiguous(&mut self, symbol: Sym) {
        self.ambiguous.insert(symbol);
    }

    pub(crate) fn add_sequence(&mut self, earlier: Sym, later: Sym) {
        self.sequences.insert((earlier, later));
    }

    pub(crate) fn add_on_borrowed(&mut self, symbol: Sym) {
        self.on_borrowed.insert(symbol);
    }

    pub(crate) fn note_parent_fetched(&mut self) {
        self.is_parent_fetched = true;
    }

    pub(crate) fn is_parent_fetched(&self) -> bool {
        self.is_parent_fetched
    }

    pub(crate) fn add_after_release(&mut self, symbol: Sym) {
        self.after_release.insert(symbol);
    }

    /// Takes each `Drop`'s last call, with the name of the C type that it gets. A `Drop` that calls `stream_destroy`
    /// names the destructor of a `Stream`, so another's `stream_end_read` is none. Test: `inference/guard_of_a_stream`.
    pub(crate) fn rank(&mut self, last_calls: &[(CFunction, Sym)]) {
        let is_named = |ty: Sym| last_calls.iter().any(|other| other.1 == ty && other.0.is_named_to_release());
        let others = last_calls.iter().filter(|(function, ty)| !function.is_named_to_release() && is_named(*ty));
        self.outranked.extend(others.map(|other| other.0.symbol));
    }

    /// Whether some `Drop` goes on using a value after this function has had it, as in
    /// `close(p); if self.owned { destroy(p) }`. Then it frees nothing, even on a path where it comes last. Calls
    /// that follow each other both ways are in a loop. Test: `advice/close_before_the_release`.
    fn is_outlived(&self, symbol: Sym) -> bool {
        !self.ambiguous.contains(&symbol)
            && self
                .sequences
                .iter()
                .any(|&(earlier, later)| earlier == symbol && !self.sequences.contains(&(later, earlier)))
    }

    pub(crate) fn extend(&mut self, more: Destructors) {
        more.uses.into_values().for_each(|call| self.add(call));
        self.ambiguous.extend(more.ambiguous);
        self.sequences.extend(more.sequences);
        self.on_borrowed.extend(more.on_borrowed);
        self.after_release.extend(more.after_release);
        self.is_parent_fetched |= more.is_parent_fetched;
    }

    pub(crate) fn get(&self, symbol: Sym) -> Option<CUse> {
        self.uses.get(&symbol).copied().filter(|_| {
            !self.is_outlived(symbol) && !self.after_release.contains(&symbol) && !self.outranked.contains(&symbol)
        })
    }
}

impl Candidate {
    /// The use of the function, should it turn out to be the destructor.
    pub(crate) fn as_destructor(self, symbol: Sym) -> CUse {
        CUse {
            symbol,
            param: Some(self.index),
            guess: Some(if self.is_by_address { Guess::Clears } else { Guess::Frees }),
        }
    }
}

impl CFunction {
    pub(crate) fn may_be_destructor(&self) -> bool {
        !matches!(self.name, Some(Suggestion::Service | Suggestion::Keeping))
    }

    pub(crate) fn is_named_to_release(&self) -> bool {
        self.name == Some(Suggestion::Release)
    }

    pub(crate) fn is_named_to_keep(&self) -> bool {
        matches!(self.name, Some(Suggestion::Release | Suggestion::Keeping))
    }

    pub(crate) fn is_named_to_lend(&self, program: &Program) -> bool {
        role(&program.symbols.text(self.symbol)) == Some(Role::Gets)
    }

    /// Whether `candidate`, one of `all`, may be what the call frees. A number is taken for a flag or a size,
    /// unless the name says that something is freed and there are only numbers, as in `close_port(self.port)`.
    pub(crate) fn may_destroy(&self, candidate: Candidate, mut all: impl Iterator<Item = Candidate>) -> bool {
        !candidate.is_number || (self.name == Some(Suggestion::Release) && all.all(|other| other.is_number))
    }

    /// Which argument the call frees.
    pub(crate) fn destroyed(&self, destructors: &Destructors, candidates: &[Candidate]) -> Option<usize> {
        match (destructors.get(self.symbol), candidates) {
            (Some(learned), _) => learned.param,
            _ if destructors.is_outlived(self.symbol) || destructors.on_borrowed.contains(&self.symbol) => None,
            // Only `Drop`s are studied, so nothing was learned of a call such as `lib_free(p)` in a closure that
            // serves as a finaliser. Its name and its single candidate have to do.
            (None, [only]) if self.name == Some(Suggestion::Release) => Some(only.index),
            (None, _) => None,
        }
    }

    /// The clause for the argument that `destroyed` chose. In `remove(self.parent, self.raw)` that choice is a weak
    /// guess. It is good enough for a probe, which only asks whether a cell is finalised. Anywhere else the clause
    /// is `MayFree`, so that no double free is reported on it.
    pub(crate) fn destroying(
        &self,
        destructors: &Destructors,
        index: usize,
        is_by_address: bool,
        is_probe: bool,
    ) -> Clause {
        let clears = destructors.get(self.symbol).is_none_or(|learned| learned.guess == Some(Guess::Clears));
        let effect = match is_by_address && clears {
            _ if destructors.ambiguous.contains(&self.symbol) && !is_probe => Effect::MayFree,
            true => Effect::Clears,
            false => Effect::Frees,
        };
        Clause::guessed(index, effect)
    }

    /// The clause for any other argument.
    pub(crate) fn using(&self, destructors: &Destructors, index: usize, argument: Argument) -> Clause {
        let may_keep = self.name == Some(Suggestion::Keeping)
            || (self.is_named_to_release() && !destructors.is_outlived(self.symbol));
        let effect = match argument {
            Argument::Value | Argument::ReadOnlyCell => Effect::Borrows { may_keep },
            // A function that is told the buffer's size will use the buffer.
            Argument::HandleCell { has_size_beside } => Effect::Fills { may_keep: may_keep || has_size_beside },
            Argument::Struct => Effect::ChangesFields { may_keep },
            // An array of pointers is far more often read than filled, so no overwrite is assumed.
            Argument::Element => Effect::ChangesArray,
            Argument::Other => Effect::Escapes,
        };
        Clause::guessed(index, effect)
    }
}
