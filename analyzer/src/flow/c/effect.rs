//! The things that a C function can do to a cell or a value.

use finalint_rules::conventions::Peculiarity;

use super::call::CCall;
use crate::base::bounds;
use crate::domain::{End, Lazy, ObjId, Origin, Ptr, RAW, Range, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::overwrite;
use crate::flow::transfer::escaping::{escape, escape_cell, escape_elements};
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, ownership, slots, store, typing};
use crate::foreign::{CUse, Parts};
use crate::index::{Ty, TyId};
use crate::ir::{AggKind, PointerKind};

/// Passes an argument that the contract only `reads`. That speaks of ownership alone: `read_into(file, &mut count)`
/// still writes `count`, so the numbers behind a mutable pointer become unknown.
pub(crate) fn only_read(cx: &mut Context<'_>, state: &mut State, call: &CCall, index: usize) {
    let Some(address) = call.args[index].as_ptr() else { return };
    let c = call.using(index, None);
    ownership::touch(cx, state, address.obj, c);
    if address.is_symbolic() {
        return;
    }
    let cell = innermost_cell(cx, state, address);
    if let Some(value) =
        cx.layout.read(state, cell).as_ptr().filter(|_| state[cell.obj].origin().is_cell() || !cell.is_whole())
    {
        ownership::touch(cx, state, value.obj, c);
    }
    let holds_pointer = call.takes_pointer_cell(cx.program, index)
        || store::is_owners_cell(cx, state, cell) && cx.layout.read(state, cell) == Val::Int(0);
    if !address.is_read_only() && !holds_pointer {
        forget_numbers(cx, state, cell, 0);
    }
}

fn forget_numbers(cx: &mut Context<'_>, state: &mut State, cell: Ptr, depth: usize) {
    match cx.layout.read(state, cell) {
        Val::Int(_) | Val::Test(..) => cx.layout.write(state, cell, Val::UNKNOWN),
        Val::Ptr(number) if number.is_symbolic() && depth < bounds::WRITTEN_NUMBER_DEPTH => match &state[number.obj] {
            object if object.is_inline_value() && matches!(object.content(), Val::Agg(_)) => {
                forget_numbers(cx, state, Ptr::place(number.obj), depth + 1)
            }
            object
                if !object.is_owned()
                    && (number.kind == PointerKind::Number || object.origin() == Origin::Untracked) =>
            {
                cx.layout.write(state, cell, Val::UNKNOWN);
            }
            _ => {}
        },
        Val::Agg(agg) if !cx.layout.is_owner(&agg) && depth < bounds::WRITTEN_NUMBER_DEPTH => {
            for &(name, _) in &agg.fields {
                let field = cx.layout.child(cell, name);
                let is_pointer = cx
                    .layout
                    .declared_ty(state, field)
                    .is_some_and(|ty| matches!(cx.program.ty(ty), Ty::Pointer { .. }));
                if !is_pointer {
                    forget_numbers(cx, state, field, depth + 1);
                }
            }
        }
        _ => {}
    }
}

/// Frees a block, and with it the named fields. What else it points at is no longer tracked.
pub(crate) fn free(cx: &mut Context<'_>, state: &mut State, value: Ptr, end: End, parts: &Parts, c: Option<CUse>) {
    let object = &state[value.obj];
    let is_last = value.is_whole()
        && (object.is_live() || object.is_inline_value() && object.origin() == Origin::Untracked)
        && object.extra_refs() == 0;
    if is_last && !matches!(object.content(), Val::Lazy(_)) {
        free_fields(cx, state, Ptr::place(value.obj), end, parts, c);
        if parts.contents {
            free_filling(cx, state, value.obj, end, c);
        }
        if c.is_some_and(|c| cx.c_function(c.symbol).peculiarity == Some(Peculiarity::FreesShallowly)) {
            keep_owned_fields(cx, state, Ptr::place(value.obj));
        }
        escape_elements(cx, state, value.obj, Reason::FreedWithContainer);
    } else if is_last && object.is_inline_value() {
        // Nothing has looked at this struct's fields yet, so they would count as live, and filling them after
        // `destroy(&mut buffer)` would seem to leak. Test: `generated/unread_struct_refilled`.
        escape_cell(cx, state, Ptr::place(value.obj), Reason::FreedWithContainer);
    }
    if is_last {
        slots::forget(cx, state, value.obj, Reason::FreedWithContainer);
    }
    ownership::release(cx, state, &Val::Ptr(value), end, c);
}

/// Frees the struct that a C function has put in the block, as `av_new_packet(packet, n)` does. One that has been
/// emptied already is left alone. Test: `contracts/struct_on_the_heap`.
fn free_filling(cx: &mut Context<'_>, state: &mut State, block: ObjId, end: End, c: Option<CUse>) {
    let filling = state[block].content().clone();
    if filling.as_object().is_some_and(|filling| state[filling].is_inline_value() && state[filling].is_live()) {
        ownership::release(cx, state, &filling, end, c);
    }
}

/// Detaches the fields that have an owner elsewhere, so that they stay tracked when the block goes. A plain
/// `free(cursor)` does not free `cursor->db`, so a second owner of that `db` is still a fault.
/// Test: `key_value_library/parent_of_a_freed_cursor`.
fn keep_owned_fields(cx: &mut Context<'_>, state: &mut State, block: Ptr) {
    let boxed = cx.layout.read(state, block).as_object().filter(|&obj| state[obj].is_inline_value());
    let block = boxed.map_or(block, Ptr::place);
    let Val::Agg(agg) = cx.layout.read(state, block) else { return };
    for (name, value) in &agg.fields {
        if value.as_object().is_some_and(|obj| state[obj].is_live() && state[obj].has_second_holder()) {
            let field = cx.layout.child(block, *name);
            cx.layout.write(state, field, Val::UNKNOWN);
        }
    }
}

fn free_fields(cx: &mut Context<'_>, state: &mut State, within: Ptr, end: End, parts: &Parts, c: Option<CUse>) {
    for &name in &parts.fields {
        if let Ok(field) = cells::field(cx, state, within, name) {
            let value = cx.layout.read(state, field);
            ownership::release(cx, state, &value, end, c);
        }
    }
}

/// Frees the pointer in a cell, or what the struct there holds.
pub(crate) fn free_content(cx: &mut Context<'_>, state: &mut State, cell: Ptr, parts: &Parts, c: Option<CUse>) {
    let end = if cx.layout.is_copy(state, cell) { End::Stale } else { End::FreedByHand };
    match cells::materialise(cx, state, cell) {
        Val::Ptr(value) if value.kind != PointerKind::Opaque || !is_option(cx, state, value) => {
            free(cx, state, value, end, parts, c)
        }
        Val::Agg(agg) if agg.shape != AggKind::List && agg.adt().is_none_or(|adt| !cx.program.is_model(adt)) => {
            free_fields(cx, state, cell, end, parts, c);
            escape(cx, state, &Val::Agg(agg), Reason::FreedWithContainer);
        }
        _ => {
            let mut held = Vec::new();
            store::held(cx, state, cell, Writer::Raw, &mut held);
            held.into_iter().for_each(|(_, value)| free(cx, state, value, end, parts, c));
        }
    }
}

fn is_option(cx: &Context<'_>, state: &State, boxed: Ptr) -> bool {
    cx.layout.adt_of(state, &Val::Ptr(boxed)) == Some(cx.program.library().option)
}

/// C stores `new` in the cell, whatever it held.
pub(crate) fn fill(
    interp: &mut Interpreter<'_>,
    state: &mut State,
    cell: Ptr,
    new: Val,
    is_pointer: bool,
    c: Option<CUse>,
) {
    overwrite::displace(interp, state, cell, &new, Writer::C(c));
    let new = fit(&mut interp.cx, state, cell, new, is_pointer);
    store::store(&mut interp.cx, state, cell, new, c);
}

/// Gives a value that C stores the type of its cell. C only writes bits: in an `Option<NonNull<T>>` they are a
/// `Some`, in a `c_int` a number, and in a struct that is held by value, that struct.
pub(crate) fn fit(cx: &mut Context<'_>, state: &mut State, cell: Ptr, new: Val, is_pointer: bool) -> Val {
    let old = cx.layout.read(state, cell);
    let declared = cx.layout.declared_ty(state, cell).filter(|&ty| ty != TyId::UNKNOWN);
    let adt = cx.layout.adt_of(state, &old).or_else(|| cx.program.adt_of(declared?));
    let library = cx.program.library();
    match (new.as_ptr(), adt) {
        (Some(ptr), Some(adt)) if adt == library.option => {
            state[ptr.obj].set_range(Range::NONZERO);
            cx.layout.as_option(ptr)
        }
        (None, Some(adt)) if adt == library.option => {
            typing::coerce(cx, state, new, cx.program.intern_ty(Ty::Adt(adt, Default::default())))
        }
        (Some(ptr), _) if ptr.kind == PointerKind::Opaque => {
            let kind = match (old.as_ptr(), declared.map(|ty| cx.program.ty(ty))) {
                (_, Some(Ty::Number)) => PointerKind::Number,
                (_, Some(Ty::Pointer { .. })) => RAW,
                _ if is_pointer || (state[cell.obj].is_exposed_cell() && !state[cell.obj].is_finalised_in_place()) => {
                    RAW
                }
                (Some(old), _) if !old.is_reference() => old.kind,
                _ => PointerKind::Opaque,
            };
            let object = &mut state[ptr.obj];
            object.set_inline_value(kind == PointerKind::Opaque);
            let ty = adt
                .filter(|_| object.is_inline_value())
                .map_or(TyId::UNKNOWN, |adt| cx.program.intern_ty(Ty::Adt(adt, Default::default())));
            object.set_content(Lazy::of(ty, ty != TyId::UNKNOWN && object.origin() == Origin::Fresh));
            ptr.with(kind)
        }
        _ => new,
    }
}

/// Looks through wrappers that have the layout of their one field.
pub(crate) fn innermost_cell(cx: &mut Context<'_>, state: &mut State, mut cell: Ptr) -> Ptr {
    loop {
        let is_wrapper = |adt| {
            let declared = &cx.program.adts[adt];
            matches!(cx.program.variants(adt), [only] if only.fields.len() == 1)
                && (!declared.repr_c || declared.drop.is_some())
                && adt != cx.program.library().c_str
        };
        let value = cx.layout.read(state, cell);
        let is_wrapped = !matches!(value, Val::Ptr(_)) && cx.layout.adt_of(state, &value).is_some_and(is_wrapper);
        match is_wrapped.then(|| cells::materialise(cx, state, cell)) {
            Some(Val::Agg(agg))
                if agg.fields.len() == 1 && cx.layout.paths.fields(cell.path).len() < bounds::FIELD_DEPTH =>
            {
                cell = cx.layout.child(cell, agg.fields[0].0)
            }
            _ => return cell,
        }
    }
}
