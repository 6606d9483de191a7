//! What the interpreter needs from outside. It all outlives any one query.

use rustc_hash::FxHashSet;

use super::event::Observer;
use super::summaries::Summaries;
use crate::base::symbol::Sym;
use crate::domain::{Layout, Sites};
use crate::foreign::{Destructors, Evidence};
use crate::index::{AdtId, Program};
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
    pub(crate) observer: &'a dyn Observer,
}

/// What the `Drop`s of the program have shown, before any entry point is run.
#[derive(Default, PartialEq)]
pub(crate) struct OwnerFacts {
    pub(crate) destructors: Destructors,
    /// The fields whose pointers their type's `Drop` leaves alone.
    pub(crate) unfinalised: FxHashSet<(AdtId, Sym)>,
}
