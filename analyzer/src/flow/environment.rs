//! What the interpreter needs from outside. It all outlives any one query.

use rustc_hash::FxHashSet;

use super::event::Observer;
use super::reads::Reads;
use super::strategy::Opening;
use super::summaries::Summaries;
use super::transfer::counts::Count;
use crate::base::symbol::Sym;
use crate::domain::{Instance, Layout, Lazy, Sites};
use crate::foreign::{Destructors, Evidence, Inferred};
use crate::index::{AdtId, FnId, Program};
use crate::lower::Lowered;

#[derive(Clone, Copy)]
pub(crate) struct Environment<'a> {
    pub(crate) program: &'a Program,
    pub(crate) layout: Layout<'a>,
    pub(crate) sites: &'a Sites,
    pub(crate) bodies: &'a Lowered,
    pub(crate) evidence: Evidence<'a>,
    pub(crate) owners: &'a OwnerFacts,
    pub(crate) summaries: &'a Summaries,
    pub(crate) reads: &'a Reads,
    pub(crate) instances: &'a dyn Reachable,
    pub(crate) observer: &'a dyn Observer,
}

/// Whoever knows the states that the package can leave a value in, and what it can do with one.
pub(crate) trait Reachable {
    /// Whether only a constructor can tell how the type is finalised: it has a volatile or a stored destructor in it.
    fn needs_constructor(&self, env: &Environment<'_>, adt: AdtId) -> bool;

    /// The states of the value, found by running code with this `opening`.
    fn of(&self, env: &Environment<'_>, value: Lazy, opening: Opening) -> Vec<Instance>;

    /// Whether something other than its holder's `Drop` may release what is in the field.
    fn is_released_by_hand(&self, env: &Environment<'_>, field: (AdtId, Sym)) -> bool;

    /// A method by which safe code can use what is in the field.
    fn user_of(&self, env: &Environment<'_>, field: (AdtId, Sym)) -> Option<FnId>;
}

/// What the `Drop`s of the program have shown, before any entry point is run.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct OwnerFacts {
    pub(crate) destructors: Destructors,
    /// The fields whose pointers their type's `Drop` leaves alone.
    pub(crate) unfinalised: FxHashSet<(AdtId, Sym)>,
    /// The types whose `Drop` may call a function that is stored in the value, in the order of their ids.
    pub(crate) with_stored_destructor: Vec<AdtId>,
    /// The types whose `Drop` frees a pointer or not according to something else, such as a flag.
    pub(crate) with_flag: FxHashSet<AdtId>,
    /// The C structs that some `Drop` frees as plain blocks, with no destructor that could count references.
    pub(crate) freed_as_blocks: FxHashSet<AdtId>,
    /// What the package's other code shows of the unknown C functions.
    pub(crate) inferred: Inferred,
    /// The numbers that some `Drop` lowers, to free their block when none is left.
    pub(crate) counts: Vec<Count>,
}
