//! The life of a value: it gets owners, is used, and ends.

use super::Engine;
use super::fault::{FaultKind, Unowned};
use crate::base::bounds;
use crate::domain::{At, End, History, Lazy, ObjId, Origin, Owner, OwnerKind, Ptr, Reason, State, Suspicion, Val};
use crate::foreign::CUse;
use crate::index::AdtId;
use crate::ir::Source;

impl Engine<'_> {
    /// The value is put where a finaliser will find it.
    pub(super) fn adopt(&mut self, state: &mut State, value: &Val, c: Option<CUse>) {
        for ptr in self.layout.bare_values(value) {
            let (object, is_interior) = (&state[ptr.obj], state.block(ptr.obj) != ptr.obj);
            // A volatile's cell has an owner when it has a finaliser, not when an entry points at it.
            let is_cell = object.origin().is_cell()
                && (object.is_owned() || self.running_type() == Some(self.program.library().entry));
            // A finaliser that wraps a dead value in order to free it is not where things went wrong.
            let is_late = object.ended().is_some() && object.is_owned() && self.is_finalising();
            if is_cell || is_late || (object.origin() == Origin::Untracked && !is_interior) {
                continue;
            }
            // In `unknown(p); Owner(p)`, the unknown function may have taken a reference for the new owner.
            if object.is_excused() && (object.is_owned() || object.origin() == Origin::Lent) && object.ended().is_none()
            {
                self.untrack(state, ptr.obj, Reason::UnknownFunction);
            } else {
                state[ptr.obj].adopt(Owner { kind: self.owner_kind(), at: self.here(c) });
            }
        }
    }

    /// What kind of owner the running code makes.
    fn owner_kind(&self) -> OwnerKind {
        let (program, library) = (self.program, self.program.library());
        let is_std = |adt| {
            program.is_model(adt) && adt != library.vol && adt != library.entry && program.adts[adt].drop.is_some()
        };
        if self.running_type().is_some_and(is_std) { OwnerKind::Std } else { OwnerKind::Other }
    }

    /// The owners in the value have been copied, so that what they own has two.
    pub(super) fn adopt_again(&mut self, state: &mut State, value: &Val) {
        let Val::Agg(agg) = value else { return };
        for (_, field) in &agg.fields {
            if self.layout.is_owner(agg) {
                self.note_holder(state, field);
            }
            self.adopt_again(state, field);
        }
    }

    /// A value that has an owner is put where a second finaliser may find it. If one does, this is why.
    pub(super) fn note_holder(&mut self, state: &mut State, value: &Val) {
        let values = self.layout.bare_values(value);
        for ptr in values {
            if state[ptr.obj].is_live() && state[ptr.obj].is_owned() {
                state[ptr.obj].hold_also(self.here(None));
            }
        }
    }

    /// The type that the running function belongs to.
    fn running_type(&self) -> Option<AdtId> {
        let Source::Function(id) = self.memory.bodies.source(self.frame.body?) else { return None };
        self.program.self_adt(id)
    }

    /// The value is read or written through.
    pub(super) fn touch(&mut self, state: &mut State, obj: ObjId, c: Option<CUse>) {
        let obj = state.block(obj);
        let object = &state[obj];
        let Some(end) = object.ended().filter(|&end| end != End::Given && object.suspicion().is_none()) else { return };
        // A `Drop` that calls two unknown functions may free with either.
        if object.guessed_end().is_some() && self.is_finalising() {
            return;
        }
        state[obj].history_mut().used = self.here(c);
        // If a second release follows, that is the deeper fault. It may when there is a second owner,
        // and when this is a destructor that looks at the value before it frees it.
        let may_be_released = state[obj].has_two_owners() || self.is_finalising() || self.semantics().is_evidence;
        if end == End::Finalised && !may_be_released {
            self.fault(state, FaultKind::UsedAfterEnd, obj);
            state[obj].revive();
            self.untrack(state, obj, Reason::AlreadyReported);
        } else if end == End::Finalised || state[obj].is_owned() {
            state[obj].suspect(Suspicion::Used);
        }
    }

    pub(super) fn retain(&mut self, state: &mut State, obj: ObjId) {
        match state[obj].extra_refs() {
            count @ 0..bounds::EXTRA_REFS => state[obj].set_extra_refs(count + 1),
            _ => self.untrack(state, obj, Reason::CountNotFollowed),
        }
    }

    /// A reference count that is not known is taken to be that of the references in sight.
    pub(super) fn settle_count(&mut self, state: &mut State, obj: ObjId, count: Ptr, is_named: bool) {
        match self.layout.read(state, count) {
            _ if !state[obj].is_live() => {}
            Val::Int(_) => {}
            // It may have been raised unnoticed.
            value if !is_named && !matches!(value, Val::Lazy(Lazy { live: true, .. })) => {
                self.untrack(state, obj, Reason::CountNotFollowed)
            }
            _ => {
                self.layout.write(state, count, Val::Int(1 + i64::from(state[obj].extra_refs())));
                state[obj].set_extra_refs(0);
            }
        }
    }

    /// The value is freed or given away. In a finaliser, that is what finalises it.
    pub(super) fn release(&mut self, state: &mut State, value: &Val, end: End, c: Option<CUse>) {
        let Some(ptr) = value.as_ptr() else { return };
        let end = if self.is_finalising() && end != End::Given { End::Finalised } else { end };
        let (obj, block) = (ptr.obj, state.block(ptr.obj));
        let object = &mut state[obj];
        if !object.range().can_be_resource() {
            return;
        } else if let Some(left) = object.extra_refs().checked_sub(1) {
            return object.set_extra_refs(left);
        }
        let unowned = match object.origin() {
            Origin::Runtime if object.ended().is_none() => Some(Unowned::Runtime),
            Origin::Literal => Some(Unowned::Literal),
            Origin::Variable | Origin::Temporary => Some(Unowned::Variable),
            Origin::Lent => Some(Unowned::Lent),
            _ if block != obj => Some(Unowned::Interior),
            // The address of a first field is that of the whole.
            _ if !ptr.is_whole() => return self.untrack(state, obj, Reason::TakenApart),
            Origin::Global | Origin::Untracked => return,
            _ => None,
        };
        match (unowned, object.ended()) {
            (Some(why), _) if end == End::Finalised => self.finalise_unowned(state, obj, why, c),
            (Some(_), _) => self.untrack(state, block, Reason::FreedAsUnowned),
            (None, Some(first)) => self.release_again(state, obj, first, end, c),
            (None, None) => {
                let site = self.here(c);
                if let (Some(Suspicion::Copied { temporary }), End::Finalised) = (state[obj].suspicion(), end) {
                    state[obj].history_mut().finaliser = site;
                    self.fault(state, FaultKind::CopyPassed { temporary }, obj);
                }
                let object = &mut state[obj];
                object.end(end, site, c.filter(|c| c.assumed.is_some()).map(|c| c.symbol));
                object.clear_suspicion();
                *object.history_mut() = History { written: At::NOWHERE, finaliser: At::NOWHERE, ..object.history() };
            }
        }
    }

    fn finalise_unowned(&mut self, state: &mut State, obj: ObjId, why: Unowned, c: Option<CUse>) {
        let block = state.block(obj);
        let site = self.here(c);
        if let Some(Suspicion::Displaced { by_c, field, .. }) = state[block].suspicion() {
            state[block].history_mut().finaliser = site;
            self.fault(state, FaultKind::Overwritten { by_c, advanced: true, field }, block);
        } else if state[block].origin() != Origin::Untracked && state[block].origin() != Origin::Global {
            let made = state[block].history().made;
            let history = state[obj].history_mut();
            (history.made, history.finaliser) = (history.made.or(made), site);
            self.fault(state, FaultKind::Unowned(why), obj);
        }
        self.untrack(state, block, Reason::AlreadyReported);
    }

    fn release_again(&mut self, state: &mut State, obj: ObjId, first: End, second: End, c: Option<CUse>) {
        let object = &state[obj];
        // Of two different functions, one of them only assumed to free, perhaps just one does.
        let assumed = c.filter(|c| c.assumed.is_some()).map(|c| c.symbol);
        // And a finaliser that calls one again is trying again after a failure.
        let is_retry = first == End::Finalised && second == first && !object.has_second_holder();
        let is_doubtful =
            object.guessed_end().is_some() && assumed.is_some() && (object.guessed_end() != assumed || is_retry);
        if !is_doubtful && (first == End::Finalised || second == End::Finalised) {
            let site = self.here(c);
            let history = state[obj].history_mut();
            (history.finaliser, history.used) =
                if second == End::Finalised { (site, At::NOWHERE) } else { (At::NOWHERE, site) };
            let is_lent = first == second && state[obj].relations().is_kept_by_c();
            self.fault(
                state,
                if is_lent { FaultKind::Unowned(Unowned::Lent) } else { FaultKind::ReleasedAgain(first) },
                obj,
            );
        } else if !is_doubtful {
            // A finaliser may yet run on it, and the first release is then the cause.
            return;
        }
        self.untrack(state, obj, if is_doubtful { Reason::AmbiguousDestructor } else { Reason::AlreadyReported });
    }

    /// Nothing reaches the object any more, so what it was suspected of is settled.
    pub(super) fn bury(&mut self, state: &State, obj: ObjId) {
        let object = &state[obj];
        match object.suspicion() {
            Some(Suspicion::Displaced { by_c, field, .. }) if object.is_live() && !object.is_shared() => {
                self.fault(state, FaultKind::Overwritten { by_c, advanced: false, field }, obj);
            }
            Some(Suspicion::Used) => self.fault(state, FaultKind::UsedAfterEnd, obj),
            Some(Suspicion::Copied { .. }) if object.is_live() => self.fault(state, FaultKind::WrittenBack, obj),
            Some(Suspicion::LastSeen(call)) => self.memory.owners.learn(call),
            _ => {}
        }
    }
}
