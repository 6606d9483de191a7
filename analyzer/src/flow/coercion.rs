//! Deref coercion: a `&Box<T>` or a `&&T` where a `&T` is declared.

use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::domain::{Ptr, State, Val};
use crate::index::{AdtId, Ty, TyId};

/// What a reference is declared to refer to.
#[derive(Clone, Copy)]
pub(super) enum Referent {
    Adt(AdtId),
    Tuple,
}

impl Engine<'_> {
    /// What the value has to be dereferenced to in order to have the type, if it does not have it yet.
    pub(super) fn pending_coercion(&self, state: &State, value: &Val, ty: TyId) -> Option<(Ptr, Referent)> {
        let reference = value.as_ptr().filter(|ptr| ptr.is_reference())?;
        let Ty::Reference { to, .. } = self.program.ty(ty) else { return None };
        let wanted = match self.program.ty(to) {
            // Text has no fields to move or assign, and its methods are found through `Deref` anyway.
            Ty::Adt(adt, _) if adt == self.program.library().c_str => return None,
            Ty::Adt(adt, _) => Referent::Adt(adt),
            Ty::List(_) => Referent::Adt(self.program.library().list),
            Ty::Tuple(_) => Referent::Tuple,
            _ => return None,
        };
        self.leads_on(state, reference, wanted).then_some((reference, wanted))
    }

    /// Whether the cell holds a reference or a smart pointer, and not yet what is wanted.
    fn leads_on(&self, state: &State, cell: Ptr, wanted: Referent) -> bool {
        let value = self.layout.read(state, cell);
        let adts = &self.program.adts;
        // Each side of a `cfg` can have its own type of one name.
        let is_wanted = |adt: AdtId| matches!(wanted, Referent::Adt(wanted) if adts[wanted].name == adts[adt].name);
        match self.layout.adt_of(state, &value) {
            Some(adt) => !is_wanted(adt) && self.program.deref_of(adt).is_some(),
            None => value.as_ptr().is_some_and(Ptr::is_reference),
        }
    }

    pub(super) fn deref_to(&mut self, state: State, reference: Ptr, wanted: Referent) -> Outcomes {
        self.deref_within(state, reference, wanted, bounds::INDIRECTIONS)
    }

    fn deref_within(&mut self, state: State, reference: Ptr, wanted: Referent, hops: usize) -> Outcomes {
        if !self.leads_on(&state, reference, wanted) {
            return one(state, Val::Ptr(reference));
        }
        self.through_deref(state, reference, hops, |this, state, target| {
            this.deref_within(state, Ptr { kind: reference.kind, ..target }, wanted, hops - 1)
        })
    }

    /// The second of two `&mut T`, such as `&mut guard` in `mem::swap(&mut value, &mut guard)`.
    pub(super) fn coerce_like(&mut self, state: State, second: Ptr, first: Ptr) -> Outcomes {
        match self.layout.adt_of(&state, &self.layout.read(&state, first)) {
            Some(adt) => self.deref_to(state, second, Referent::Adt(adt)),
            None => one(state, Val::Ptr(second)),
        }
    }
}
