//! Puts values in cells, and finds the pointers that a cell holds.

use super::escaping::escape;
use super::{cells, counts, duties, ownership};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{At, Lazy, ObjId, Origin, Point, Ptr, Reason, Site, State, Val};
use crate::flow::context::Context;
use crate::foreign::CUse;
use crate::index::{AdtId, Ty};
use crate::ir::{PointerKind, Written};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Writer {
    /// An assignment, which drops the owners that it replaces.
    Rust,
    /// `ptr::write` and the like, which do not.
    Raw,
    C(Option<CUse>),
}

/// The type's `Drop`, as the reason why its field is finalised.
pub(crate) fn drop_site(cx: &Context<'_>, adt: AdtId) -> At {
    let Some(drop) = cx.program.adts[adt].drop else { return At::NOWHERE };
    let written = Written { subject: cx.program.adts[adt].span, ..Written::at(cx.program.functions[drop].span) };
    cx.env.sites.intern(Site::Aside(Point { body: None, written, c: None }))
}

/// Puts the value in the cell, once what it held has been dealt with.
pub(crate) fn store(cx: &mut Context<'_>, state: &mut State, cell: Ptr, value: Val, c: Option<CUse>) {
    if state[cell.obj].origin() == Origin::Global {
        return escape(cx, state, &value, Reason::StoredInGlobal);
    }
    if !cell.is_whole() && !state[cell.obj].origin().is_cell() {
        counts::note_write(cx, state, cell);
    }
    if matches!(value, Val::Ptr(_) | Val::Agg(_)) {
        if is_owners_cell(cx, state, cell) {
            ownership::adopt(cx, state, &value, c);
            // That the cell has a finaliser may be only an assumption.
            if let Some(adt) = state[cell.obj].relations().received_in() {
                value.objects(&mut |obj| state[obj].relations_mut().set_received_in(adt));
            }
        } else if !state[cell.obj].origin().is_cell() {
            // After `(*node).data = p`, whoever has `node` may free `p`, so losing our own pointer to it is no leak.
            ownership::note_holder(cx, state, &value);
            let values = cx.layout.bare_values(&value);
            for ptr in values {
                let is_live = state[ptr.obj].is_live();
                state[ptr.obj].set_shared(is_live);
            }
        }
        match own_field(cx, state, cell) {
            Some(field) => duties::note_field(cx, state, &value, field),
            None if is_plain_local(cx, state, cell) || is_owners_cell(cx, state, cell) => {}
            None => duties::pass_bare(cx, state, &value),
        }
    }
    // A C struct that is held by value is tracked as one resource. After `destroy(&mut buffer); buffer.data = new`
    // it is neither wholly freed nor wholly live, so that stops. Test: `generated/struct_refilled_by_fields`.
    let has_ended = |obj: ObjId| state[obj].ended().is_some();
    if state[cell.obj].is_inline_value()
        && ((has_ended(cell.obj) && value.as_ptr().is_some_and(|ptr| state.is_address(ptr)))
            || cx.layout.read(state, cell).any_object(&has_ended))
    {
        cx.untrack(state, cell.obj, Reason::TakenApart);
    }
    cx.layout.write(state, cell, value);
}

/// Whether the cell is a variable, a volatile's, or a part of one that is no element and in no unread struct.
fn is_plain_local(cx: &Context<'_>, state: &State, cell: Ptr) -> bool {
    let is_declared = |outer: Ptr| matches!(cx.layout.read(state, outer), Val::Agg(agg) if agg.adt().is_some());
    state[cell.obj].origin().is_cell()
        && state.block(cell.obj) == cell.obj
        && cx.layout.parent(cell).is_none_or(|(outer, _)| is_declared(outer))
}

/// The Rust struct of the package's own that the cell is a field of, and the field's name.
fn own_field(cx: &Context<'_>, state: &State, cell: Ptr) -> Option<(AdtId, Sym)> {
    let (outer, name) = cx.layout.parent(cell)?;
    let adt = cx.layout.adt_of(state, &cx.layout.read(state, outer))?;
    (!cx.program.is_model(adt) && !cx.program.adts[adt].repr_c).then_some((adt, name))
}

/// Whether the cell is a volatile's with a finaliser, or a field that a `Drop` may free.
pub(crate) fn is_owners_cell(cx: &Context<'_>, state: &State, cell: Ptr) -> bool {
    let object = &state[cell.obj];
    ((object.origin() == Origin::Runtime || object.is_inline_value()) && object.is_owned())
        || object.is_exposed_cell()
        || cx.layout.enclosing_owners(state, cell).iter().any(|&(_, adt, field)| cx.may_finalise(adt, field))
}

/// The package's types that hold the value in a field which their `Drop` may free.
pub(crate) fn owner_types(cx: &Context<'_>, state: &State, value: ObjId) -> Vec<AdtId> {
    fn gather(cx: &Context<'_>, within: &Val, value: ObjId, found: &mut Vec<AdtId>) {
        let Val::Agg(agg) = within else { return };
        if cx.layout.is_inert(agg) {
            return;
        }
        for (name, field) in &agg.fields {
            let owner = agg.adt().filter(|&adt| !cx.program.is_model(adt) && cx.may_finalise(adt, *name));
            match field.as_object() == Some(value) {
                true => found.extend(owner.filter(|&adt| cx.program.adts[adt].drop.is_some())),
                false => gather(cx, field, value, found),
            }
        }
    }
    let mut found = Vec::new();
    state.objects().for_each(|(_, object)| gather(cx, object.content(), value, &mut found));
    found
}

/// The pointers and handles in a cell, each with its own cell.
pub(crate) fn held(cx: &mut Context<'_>, state: &mut State, cell: Ptr, writer: Writer, found: &mut Vec<(Ptr, Ptr)>) {
    let value = match cx.layout.read(state, cell) {
        Val::Lazy(lazy @ Lazy { live: true, .. }) if writer == Writer::Raw || !cx.program.has_glue(lazy.ty) => {
            match cx.program.ty(lazy.ty) {
                Ty::Adt(option, _) if option == cx.program.library().option => {
                    let some = cx.layout.lazy_variant(option, 0, lazy);
                    cx.layout.write(state, cell, some.clone());
                    some
                }
                _ if cell.is_whole() && state[cell.obj].is_inline_value() => return,
                _ => cells::materialise(cx, state, cell),
            }
        }
        value => value,
    };
    match value {
        Val::Ptr(ptr)
            if !ptr.is_reference()
                && ptr.is_whole()
                && found.len() < bounds::HELD_POINTERS
                && found.iter().all(|known| known.0 != cell) =>
        {
            found.push((cell, ptr));
            if ptr.kind == PointerKind::Opaque && state[ptr.obj].is_inline_value() {
                held(cx, state, Ptr::place(ptr.obj), writer, found);
            }
        }
        Val::Agg(agg)
            if (writer != Writer::Rust || !cx.layout.is_owner(&agg))
                && cx.layout.paths.fields(cell.path).len() < bounds::FIELD_DEPTH =>
        {
            for &(name, _) in &agg.fields {
                let field = cx.layout.child(cell, name);
                held(cx, state, field, writer, found);
            }
        }
        _ => {}
    }
}
