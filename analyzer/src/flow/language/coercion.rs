//! Deref coercion: a `&Box<T>` or a `&&T` where a `&T` is declared.

use crate::base::bounds;
use crate::domain::{Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, Ty, TyId};

/// What a reference is declared to refer to.
#[derive(Clone, Copy)]
pub(crate) enum Referent {
    Adt(AdtId),
    Tuple,
}

/// The reference and its target type, if the value needs a deref coercion to become a `ty`: a `&Box<Buf>` that is
/// passed as a `&Buf` does, and a `&Buf` does not.
pub(crate) fn pending_coercion(cx: &Context<'_>, state: &State, value: &Val, ty: TyId) -> Option<(Ptr, Referent)> {
    let reference = value.as_ptr().filter(|ptr| ptr.is_reference())?;
    let Ty::Reference { to, .. } = cx.program.ty(ty) else { return None };
    let wanted = match cx.program.ty(to) {
        // A `&CString` that is passed as a `&CStr` is left as it is. A `CStr` has no fields to move or assign, and
        // a method call goes through `Deref` by itself.
        Ty::Adt(adt, _) if adt == cx.program.library().c_str => return None,
        Ty::Adt(adt, _) => Referent::Adt(adt),
        Ty::List(_) => Referent::Adt(cx.program.library().list),
        Ty::Tuple(_) => Referent::Tuple,
        _ => return None,
    };
    leads_on(cx, state, reference, wanted).then_some((reference, wanted))
}

/// Whether the cell holds a reference or a smart pointer, and not yet what is wanted.
fn leads_on(cx: &Context<'_>, state: &State, cell: Ptr, wanted: Referent) -> bool {
    let value = cx.layout.read(state, cell);
    let adts = &cx.program.adts;
    // Names are compared and not ids, since `unix::Handle` and `windows::Handle` may be one type under two `cfg`s.
    let is_wanted = |adt: AdtId| matches!(wanted, Referent::Adt(wanted) if adts[wanted].name == adts[adt].name);
    match cx.layout.adt_of(state, &value) {
        Some(adt) => !is_wanted(adt) && cx.program.deref_of(adt).is_some(),
        None => value.as_ptr().is_some_and(Ptr::is_reference),
    }
}

pub(crate) fn deref_to(interp: &mut Interpreter<'_>, state: State, reference: Ptr, wanted: Referent) -> Outcomes {
    deref_within(interp, state, reference, wanted, bounds::INDIRECTIONS)
}

fn deref_within(interp: &mut Interpreter<'_>, state: State, reference: Ptr, wanted: Referent, hops: usize) -> Outcomes {
    if !leads_on(&interp.cx, &state, reference, wanted) {
        return one(state, Val::Ptr(reference));
    }
    interp.through_deref(state, reference, hops, |this, state, target| {
        deref_within(this, state, Ptr { kind: reference.kind, ..target }, wanted, hops - 1)
    })
}

/// Dereferences `second` to the type that `first` refers to. In `mem::swap(&mut value, &mut guard)` both are
/// declared `&mut T`, so only `value` says what the guard coerces to. Test: `language/swap_through_guard`.
pub(crate) fn coerce_like(interp: &mut Interpreter<'_>, state: State, second: Ptr, first: Ptr) -> Outcomes {
    match interp.layout.adt_of(&state, &interp.layout.read(&state, first)) {
        Some(adt) => deref_to(interp, state, second, Referent::Adt(adt)),
        None => one(state, Val::Ptr(second)),
    }
}
