//! The life of a value: it gets owners, is used, and ends.

use super::Engine;
use super::fault::{FaultKind, Unowned};
use super::site::{At, CUse, Mark};
use super::state::{End, Origin, Relation, State, Suspicion};
use super::value::{Lazy, ObjId, Ptr, Val};
use crate::base::bounds;

impl Engine<'_> {
    /// The pointers and handles that are in the value itself, and not in an owner inside it.
    pub(super) fn bare_values(&self, value: &Val, found: &mut Vec<Ptr>) {
        match value {
            Val::Ptr(ptr) if !ptr.is_reference() => found.push(*ptr),
            Val::Agg(agg) if !self.is_owner(agg) => {
                agg.fields.iter().for_each(|field| self.bare_values(&field.1, found))
            }
            _ => {}
        }
    }

    /// The value is put where a finaliser will find it.
    pub(super) fn adopt(&mut self, state: &mut State, value: &Val, c: Option<CUse>) {
        let mut values = Vec::new();
        self.bare_values(value, &mut values);
        for ptr in values {
            let is_interior = state.block(ptr.obj) != ptr.obj;
            let object = &mut state.heap[ptr.obj];
            // On a volatile's cell the same mark says that the cell has a finaliser.
            let is_cell = object.origin.is_cell() && (object.marks[Mark::Owned].is_set() || self.is_in_runtime());
            // A finaliser that wraps a dead value in order to free it is not where things went wrong.
            let is_late = object.ended.is_some() && object.marks[Mark::Owned].is_set() && self.is_finalising();
            if is_cell || is_late || (object.origin == Origin::Untracked && !is_interior) {
                continue;
            }
            // The unknown function may have taken a reference for this owner.
            if object.marks[Mark::Seen].is_set()
                && (object.marks[Mark::Owned].is_set() || object.origin == Origin::Lent)
                && object.ended.is_none()
            {
                object.untrack();
                continue;
            }
            object.suspicion.take_if(|suspicion| matches!(suspicion, Suspicion::Displaced { .. }));
            object.is_shared = false;
            (object.marks[Mark::Seen], object.marks[Mark::Held]) = (At::NOWHERE, At::NOWHERE);
            object.marks[Mark::OwnedBefore] = object.marks[Mark::Owned];
            object.marks[Mark::Owned] = self.here(c);
        }
    }

    /// The owners in the value have been copied, so that what they own has two.
    pub(super) fn adopt_again(&mut self, state: &mut State, value: &Val) {
        let Val::Agg(agg) = value else { return };
        for (_, field) in &agg.fields {
            if self.is_owner(agg) {
                self.note_holder(state, field);
            }
            self.adopt_again(state, field);
        }
    }

    /// A value that has an owner is put where a second finaliser may find it. If one does, this is why.
    pub(super) fn note_holder(&mut self, state: &mut State, value: &Val) {
        let mut values = Vec::new();
        self.bare_values(value, &mut values);
        for ptr in values {
            if state.heap[ptr.obj].is_live() && state.heap[ptr.obj].marks[Mark::Owned].is_set() {
                state.heap[ptr.obj].marks[Mark::Held] = self.here(None);
            }
        }
    }

    /// Whether the running code is the one that makes a volatile's entry.
    fn is_in_runtime(&self) -> bool {
        let source = self.frame.body.map(|body| self.memory.bodies.source(body));
        matches!(source, Some(crate::ir::Source::Function(id)) if self.program.self_adt(id) == Some(self.program.library().entry))
    }

    /// The value is read or written through.
    pub(super) fn touch(&mut self, state: &mut State, obj: ObjId, c: Option<CUse>) {
        let obj = state.block(obj);
        let object = &state.heap[obj];
        let Some(end) = object.ended.filter(|&end| end != End::Given && object.suspicion.is_none()) else { return };
        // A `Drop` that calls two unknown functions may free with either.
        if object.assumed_end.is_some() && self.is_finalising() {
            return;
        }
        state.heap[obj].marks[Mark::Used] = self.here(c);
        // If a second release follows, that is the deeper fault. It may when there is a second owner,
        // and when this is a destructor that looks at the value before it frees it.
        let may_be_released =
            state.heap[obj].marks[Mark::OwnedBefore].is_set() || self.is_finalising() || self.semantics().is_evidence;
        if end == End::Finalised && !may_be_released {
            self.fault(state, FaultKind::UsedAfterEnd, obj);
            state.heap[obj].ended = None;
            state.heap[obj].untrack();
        } else if end == End::Finalised || state.heap[obj].marks[Mark::Owned].is_set() {
            state.heap[obj].suspicion = Some(Suspicion::Used);
        }
    }

    pub(super) fn retain(&mut self, state: &mut State, obj: ObjId) {
        let object = &mut state.heap[obj];
        match object.spare {
            0..bounds::EXTRA_REFS => object.spare += 1,
            _ => object.untrack(),
        }
    }

    /// A reference count that is not known is taken to be that of the references in sight.
    pub(super) fn settle_count(&mut self, state: &mut State, obj: ObjId, count: Ptr, is_named: bool) {
        match self.read(state, count) {
            _ if !state.heap[obj].is_live() => {}
            Val::Int(_) => {}
            // It may have been raised unnoticed.
            value if !is_named && !matches!(value, Val::Lazy(Lazy { live: true, .. })) => state.heap[obj].untrack(),
            _ => {
                let spare = std::mem::take(&mut state.heap[obj].spare);
                self.write(state, count, Val::Int(1 + i64::from(spare)));
            }
        }
    }

    /// The value is freed or given away. In a finaliser, that is what finalises it.
    pub(super) fn release(&mut self, state: &mut State, value: &Val, end: End, c: Option<CUse>) {
        let Some(ptr) = value.as_ptr() else { return };
        let end = if self.is_finalising() && end != End::Given { End::Finalised } else { end };
        let (obj, block) = (ptr.obj, state.block(ptr.obj));
        let object = &mut state.heap[obj];
        if !object.range.can_be_resource() {
            return;
        } else if let Some(spare) = object.spare.checked_sub(1) {
            object.spare = spare;
            return;
        }
        let unowned = match object.origin {
            Origin::Runtime if object.ended.is_none() => Some(Unowned::Runtime),
            Origin::Literal => Some(Unowned::Literal),
            Origin::Variable | Origin::Temporary => Some(Unowned::Variable),
            Origin::Lent => Some(Unowned::Lent),
            _ if block != obj => Some(Unowned::Interior),
            // The address of a first field is that of the whole.
            _ if !ptr.is_whole() => return object.untrack(),
            Origin::Global | Origin::Untracked => return,
            _ => None,
        };
        match (unowned, object.ended) {
            (Some(why), _) if end == End::Finalised => self.finalise_unowned(state, obj, why, c),
            (Some(_), _) => state.heap[block].untrack(),
            (None, Some(first)) => self.release_again(state, obj, first, end, c),
            (None, None) => {
                let site = self.here(c);
                if let (Some(Suspicion::Copied { temporary }), End::Finalised) = (state.heap[obj].suspicion, end) {
                    state.heap[obj].marks[Mark::Finaliser] = site;
                    self.fault(state, FaultKind::CopyPassed { temporary }, obj);
                }
                let object = &mut state.heap[obj];
                (object.ended, object.suspicion) = (Some(end), None);
                object.assumed_end = c.filter(|c| c.assumed.is_some()).map(|c| c.symbol);
                (object.marks[Mark::Ended], object.marks[Mark::Written], object.marks[Mark::Finaliser]) =
                    (site, At::NOWHERE, At::NOWHERE);
            }
        }
    }

    fn finalise_unowned(&mut self, state: &mut State, obj: ObjId, why: Unowned, c: Option<CUse>) {
        let block = state.block(obj);
        let site = self.here(c);
        if let Some(Suspicion::Displaced { by_c, field, .. }) = state.heap[block].suspicion {
            state.heap[block].marks[Mark::Finaliser] = site;
            self.fault(state, FaultKind::Overwritten { by_c, advanced: true, field }, block);
        } else if state.heap[block].origin != Origin::Untracked && state.heap[block].origin != Origin::Global {
            let made = state.heap[block].marks[Mark::Made];
            let marks = &mut state.heap[obj].marks;
            (marks[Mark::Made], marks[Mark::Finaliser]) = (marks[Mark::Made].or(made), site);
            self.fault(state, FaultKind::Unowned(why), obj);
        }
        state.heap[block].untrack();
    }

    fn release_again(&mut self, state: &mut State, obj: ObjId, first: End, second: End, c: Option<CUse>) {
        let object = &state.heap[obj];
        // Of two different functions, one of them only assumed to free, perhaps just one does.
        let assumed = c.filter(|c| c.assumed.is_some()).map(|c| c.symbol);
        // And a finaliser that calls one again is trying again after a failure.
        let is_retry = first == End::Finalised
            && second == first
            && [Mark::OwnedBefore, Mark::Held].iter().all(|&mark| !object.marks[mark].is_set());
        let is_doubtful =
            object.assumed_end.is_some() && assumed.is_some() && (object.assumed_end != assumed || is_retry);
        if !is_doubtful && (first == End::Finalised || second == End::Finalised) {
            let site = self.here(c);
            let marks = &mut state.heap[obj].marks;
            (marks[Mark::Finaliser], marks[Mark::Used]) =
                if second == End::Finalised { (site, At::NOWHERE) } else { (At::NOWHERE, site) };
            let is_lent = first == second && state.heap[obj].linked(Relation::KeptByC, &Val::Nothing).is_some();
            self.fault(
                state,
                if is_lent { FaultKind::Unowned(Unowned::Lent) } else { FaultKind::ReleasedAgain(first) },
                obj,
            );
        } else if !is_doubtful {
            // A finaliser may yet run on it, and the first release is then the cause.
            return;
        }
        state.heap[obj].untrack();
    }

    /// Nothing reaches the object any more, so what it was suspected of is settled.
    pub(super) fn bury(&mut self, state: &State, obj: ObjId) {
        let object = &state.heap[obj];
        match object.suspicion {
            Some(Suspicion::Displaced { by_c, field, .. }) if object.is_live() && !object.is_shared => {
                self.fault(state, FaultKind::Overwritten { by_c, advanced: false, field }, obj);
            }
            Some(Suspicion::Used) => self.fault(state, FaultKind::UsedAfterEnd, obj),
            Some(Suspicion::Copied { .. }) if object.is_live() => self.fault(state, FaultKind::WrittenBack, obj),
            Some(Suspicion::LastSeen(call)) => self.memory.owners.learn(call),
            _ => {}
        }
    }
}
