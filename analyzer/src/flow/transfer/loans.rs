//! Values that one C object lends, until it is freed or changed.
//!
//! A callee that frees the lender cannot see the caller's loans. So a loan points at an object that stands for its
//! *term*, which the lender knows too. Freeing the lender ends the term, and the loan finds that out when it is next
//! used. Tests: `tests/cases/contracts/loan_*`.

use crate::base::symbol::Sym;
use crate::domain::{At, End, ObjId, Origin, Reason, State, Until, Val};
use crate::flow::context::Context;
use crate::foreign::CUse;

pub(crate) fn lend(state: &mut State, lender: ObjId, loan: ObjId, until: Until) {
    let relations = state[lender].relations();
    // What a loan lends in its turn goes when that loan does.
    let inherited = relations.term().filter(|_| until == Until::Freed);
    let known = relations.terms().iter().find(|term| term.0 == until).map(|term| term.1);
    let term = inherited.or(known).unwrap_or_else(|| {
        let term = state.add(Origin::Lent, Val::UNKNOWN);
        state[lender].relations_mut().terms_mut().push((until, term));
        term
    });
    state[loan].relations_mut().set_term(Some(term));
}

/// The lender has been freed. One that C has taken stays valid for now, and so do its loans.
pub(crate) fn end_all(state: &mut State, lender: ObjId) {
    let object = &state[lender];
    let Some((end, at)) = object.ended().zip(object.ending_site()) else { return };
    let guessed = object.guessed_end();
    for term in take_terms(state, lender, |_| end != End::Given) {
        end_term(state, lender, term, end, at, guessed);
    }
}

pub(crate) fn change(cx: &Context<'_>, state: &mut State, lender: ObjId, c: Option<CUse>) {
    for term in take_terms(state, lender, |until| until == Until::Changed) {
        end_term(state, lender, term, End::FreedByHand, cx.here(c), None);
    }
}

/// Any of the lender's loans may now be the caller's own. So may the lender itself, if C had it, as a node that is
/// unlinked from its tree. Test: `contracts/given_and_detached`.
pub(crate) fn detach(cx: &mut Context<'_>, state: &mut State, lender: ObjId) {
    if state[lender].ended() == Some(End::Given) || state[lender].origin() == Origin::Lent {
        cx.untrack(state, lender, Reason::Detached);
    }
    let inherited = state[lender].relations().term();
    for term in take_terms(state, lender, |_| true).into_iter().chain(inherited) {
        if state[term].ended().is_none() {
            cx.untrack(state, term, Reason::Detached);
        }
    }
}

/// Stops tracking the value if it is a loan that its lender may have given away.
pub(crate) fn forget_if_detached(state: &mut State, loan: ObjId) {
    if let Some(term) = state[loan].relations().term().filter(|&term| state[term].origin() == Origin::Untracked) {
        let at = state[term].loss().map_or(At::NOWHERE, |loss| loss.at);
        state[loan].untrack(Reason::Detached, || at);
    }
}

/// Ends the value if it is a loan whose term is over, and says whether it did. A reference of one's own outlasts the
/// term, and an unknown function may have taken one.
pub(crate) fn settle(state: &mut State, loan: ObjId) -> bool {
    let object = &state[loan];
    let Some(term) = object.relations().term().map(|term| &state[term]) else { return false };
    let is_plain = object.origin() == Origin::Lent && object.extra_refs() == 0 && !object.is_excused();
    let is_in_use = is_plain && object.ended().is_none() && object.range().can_be_resource() && !object.is_owned();
    let Some((end, at)) = term.ended().zip(term.ending_site()).filter(|_| is_in_use) else { return false };
    let (owner, guessed) = (term.owner(), term.guessed_end());
    state[loan].set_owner(owner);
    state[loan].end(end, at, guessed);
    true
}

fn take_terms(state: &mut State, lender: ObjId, is_wanted: impl Fn(Until) -> bool) -> Vec<ObjId> {
    if state[lender].relations().terms().is_empty() {
        return Vec::new();
    }
    state[lender].relations_mut().terms_mut().extract_if(.., |term| is_wanted(term.0)).map(|term| term.1).collect()
}

fn end_term(state: &mut State, lender: ObjId, term: ObjId, end: End, at: At, guessed: Option<Sym>) {
    let owner = state[lender].owner();
    state[term].set_owner(owner);
    state[term].end(end, at, guessed);
}
