//! What a C call shows about who has to release its arguments, and whether they are still there to be used.

use super::call::CCall;
use super::effect;
use crate::base::bounds;
use crate::base::symbol::sym;
use crate::domain::{End, ObjId, Origin, OwnerKind, Ptr, State, Val};
use crate::flow::context::Context;
use crate::flow::event::Event;
use crate::flow::transfer::{duties, ownership};
use crate::foreign::Guess;
use crate::index::{Ty, TyId};
use crate::ir::PointerKind;

/// The pointers that C can get to from an argument, in structs and arrays and behind their pointers.
pub(super) fn nested(cx: &Context<'_>, state: &State, arg: &Val) -> Vec<Ptr> {
    fn gather(value: &Val, found: &mut Vec<Ptr>) {
        match value {
            Val::Ptr(ptr) if !found.contains(ptr) && found.len() < bounds::NESTED_POINTERS => found.push(*ptr),
            Val::Agg(agg) => agg.fields.iter().for_each(|field| gather(&field.1, found)),
            _ => {}
        }
    }
    // The address of an element stands for its array.
    let content = |ptr: Ptr| match cx.layout.parent(ptr).map(|parent| cx.layout.read(state, parent.0)) {
        Some(list) if cx.layout.adt_of(state, &list) == Some(cx.program.library().list) => list,
        _ => cx.layout.read(state, ptr),
    };
    let (mut found, mut next) = (Vec::new(), 0);
    gather(&arg.as_ptr().map_or_else(|| arg.clone(), content), &mut found);
    while let Some(&ptr) = found.get(next) {
        if state[ptr.obj].ended().is_none() {
            gather(&content(ptr), &mut found);
        }
        next += 1;
    }
    found
}

/// Notes the use of each variable whose scope has ended, and of each string, `Box` or `Vec` that has been dropped while
/// a struct or an array still points at it.
pub(super) fn check_arguments(cx: &mut Context<'_>, state: &mut State, call: &CCall) {
    if cx.semantics().is_evidence {
        return;
    }
    for (index, arg) in call.args.iter().enumerate() {
        // A destructor may well get a struct whose pointers dangle, and so may a callback's data have some.
        let is_read = !cx.is_finalising()
            && !call.function.is_named_to_release()
            && arg.as_ptr().is_none_or(|ptr| cx.layout.is_plain_data(state, ptr));
        let inner = if is_read { nested(cx, state, arg) } else { Vec::new() };
        for ptr in arg.as_ptr().iter().chain(&inner).filter(|ptr| matches!(ptr.kind, PointerKind::Raw { .. })) {
            let (block, c) = (state.block(ptr.obj), call.using(index, None));
            // A struct's pointer to one of the package's own values is the data for its callbacks, and it may have none.
            let is_payload = inner.contains(ptr) && is_rusts_own(cx, state, block);
            if state[block].is_expired() && !is_payload {
                state[block].history_mut().used = cx.here(c);
                cx.emit(state, Event::UsedAfterScope, block);
                state[block].unexpire();
            } else if inner.contains(ptr) && is_dropped_by_std(state, block) {
                ownership::touch_as(cx, state, block, c, Event::ReachedAfterEnd);
            }
        }
    }
}

fn is_rusts_own(cx: &Context<'_>, state: &State, cell: ObjId) -> bool {
    let is_own = |adt| !cx.program.is_model(adt) && !cx.program.adts[adt].repr_c;
    *state[cell].content() == Val::Nothing || cx.layout.adt_of(state, state[cell].content()).is_some_and(is_own)
}

fn is_dropped_by_std(state: &State, block: ObjId) -> bool {
    state[block].ended() == Some(End::Finalised) && state[block].owner().is_some_and(|it| it.kind == OwnerKind::Std)
}

/// The value that C gets as the argument: the pointer itself, or the C struct that it is the address of.
fn subject(cx: &mut Context<'_>, state: &mut State, arg: &Val) -> Option<ObjId> {
    let ptr = arg.as_ptr()?;
    if ptr.is_whole() && !matches!(state[ptr.obj].origin(), Origin::Variable | Origin::Temporary | Origin::Runtime) {
        return Some(state.block(ptr.obj));
    }
    let cell = effect::innermost_cell(cx, state, ptr);
    let inline = cx.layout.read(state, cell).as_object().filter(|&obj| state[obj].is_inline_value());
    inline.or(Some(state.block(ptr.obj)))
}

/// The call does not take the argument, by its contract or only `presumably`. A contract does not speak of the
/// pointers inside it, which C may keep.
pub(super) fn leave_with_caller(cx: &mut Context<'_>, state: &mut State, call: &CCall, index: usize, presumably: bool) {
    let subject = subject(cx, state, &call.args[index]);
    // If this caller goes on to forget the value's owner, that says more than what other callers do.
    let is_owned = subject.is_some_and(|value| state[value].is_owned());
    if presumably && !call.only_reads(cx.program, index) && (is_owned || !has_one_meaning(cx, call, index)) {
        return pass_to_c(cx, state, call, index);
    }
    pass_nested(cx, state, call, index, subject);
    let Some(value) = subject else { return };
    // In `let fd = lib_fileno(self.raw); forget(self)`, nobody expects the call to take its first argument.
    let is_offered = index > 0 || state[value].owner().is_some_and(|owner| owner.kind == OwnerKind::Std);
    let c = call.using(index, presumably.then_some(Guess::Reads));
    state[value].show(is_offered, presumably, || cx.here(c));
}

/// The call may take the argument.
pub(super) fn pass_to_c(cx: &mut Context<'_>, state: &mut State, call: &CCall, index: usize) {
    let subject = subject(cx, state, &call.args[index]);
    pass_nested(cx, state, call, index, subject);
    if let Some(value) = subject {
        duties::pass(cx, state, value, call.using(index, None));
    }
}

fn pass_nested(cx: &Context<'_>, state: &mut State, call: &CCall, index: usize, subject: Option<ObjId>) {
    for ptr in nested(cx, state, &call.args[index]).into_iter().filter(|ptr| Some(ptr.obj) != subject) {
        duties::pass(cx, state, ptr.obj, call.using(index, None));
    }
}

/// For a function with no contract. It leaves alone what it gets as a `*const T`, and what the package lends to it
/// elsewhere.
pub(super) fn guess(cx: &mut Context<'_>, state: &mut State, call: &CCall, index: usize) {
    let is_borrowed = call.only_reads(cx.program, index)
        || cx.env.owners.inferred.borrowers.contains_key(&(call.function.symbol, index));
    match is_borrowed && !call.function.is_named_to_keep() && !call.has_callback(cx.program) {
        true => leave_with_caller(cx, state, call, index, true),
        false => pass_to_c(cx, state, call, index),
    }
}

/// Whether one call tells what another does with the argument. A `void *` or a variadic one, as in `lib_ctrl(handle, command,
/// data)`, may mean something else each time.
pub(super) fn has_one_meaning(cx: &Context<'_>, call: &CCall, index: usize) -> bool {
    let is_variadic = call.declaration.is_some() && call.declared_param(cx.program, index).is_none();
    let is_untyped =
        call.declared_pointee(cx.program, index).is_some_and(|it| cx.program.ty(it.1) == Ty::External(sym::C_VOID));
    index == 0 || !(is_variadic || is_untyped)
}

/// Whether the call has some way to tell of failure other than its result, such as the address of a status.
pub(super) fn has_out_parameter(state: &State, call: &CCall) -> bool {
    let is_variable = |ptr: &Ptr| matches!(state[ptr.obj].origin(), Origin::Variable | Origin::Temporary);
    call.args.iter().filter_map(Val::as_ptr).filter(is_variable).any(|ptr| !ptr.is_read_only() && !ptr.is_symbolic())
}

/// Whether the call only asks for numbers about a value that has no owner yet, as `lib_key_size(key, &mut size)` does.
/// Such a function has a status for the sake of a bad handle, so it is taken not to fail on one that was just made.
/// Test: `lifecycle/getter_of_new_handle_cannot_fail`.
pub(super) fn is_getter(cx: &Context<'_>, state: &State, call: &CCall) -> bool {
    let is_for_number = |index: usize| {
        let cell = call.args[index].as_ptr().filter(|cell| state[cell.obj].origin() == Origin::Variable);
        let is_number = |cell| match call.declared_pointee(cx.program, index) {
            Some((mutable, to)) => mutable && to == TyId::NUMBER,
            None => matches!(cx.layout.read(state, cell), Val::Int(_)),
        };
        cell.is_some_and(|cell| cell.is_whole() && is_number(cell))
    };
    call.args.first().and_then(Val::as_object).is_some_and(|value| state[value].is_loose())
        && call.declared_result(cx.program) != TyId::BOOL
        && call.args.len() > 1
        && (1..call.args.len()).all(is_for_number)
}
