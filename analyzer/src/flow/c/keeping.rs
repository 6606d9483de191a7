//! Pointers that C goes on holding after the call: in a slot, or with a destructor.

use finalint_rules::contract::{Keeper, Param, Slot, When};

use super::call::CCall;
use super::{custody, value};
use crate::domain::{End, Need, ObjId, Object, Origin, Ptr, RAW, Range, Reason, SlotName, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::Purpose;
use crate::flow::transfer::escaping::escape;
use crate::flow::transfer::{duties, ownership, slots};
use crate::foreign::{Clause, Knowledge};
use crate::ir::Target;

/// What becomes of a value that C keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It stays the caller's.
    Kept,
    Freed,
    Unknown,
}

pub(super) fn keep(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize, clause: &Clause) {
    let value = &call.args[index];
    match clause.destructor.map_or(Fate::Kept, |destructor| fate_under(interp, state, call, destructor)) {
        Fate::Kept if clause.keeper.is_some() => {}
        Fate::Kept => custody::pass_to_c(&mut interp.cx, state, call, index),
        Fate::Freed => ownership::release(&mut interp.cx, state, value, End::Given, call.using(index, None)),
        Fate::Unknown => escape(&mut interp.cx, state, value, Reason::GivenWithDestructor),
    }
}

/// The call is over, and has given `result`. From now on the clause's keeper needs the argument.
pub(super) fn attach(
    cx: &mut Context<'_>,
    state: &mut State,
    call: &CCall,
    index: usize,
    clause: &Clause,
    result: &Val,
) {
    let keeper = match clause.keeper {
        Some(Keeper::Argument(param)) => match call.argument(cx.program, param).as_ptr() {
            Some(cell) if !cell.is_whole() || state[cell.obj].origin().is_cell() => {
                value::held_at(cx, state, call, param)
            }
            keeper => keeper.map(Val::Ptr),
        },
        _ => Some(result.clone()),
    };
    let Some(keeper) = keeper.as_ref().and_then(Val::as_object) else { return };
    if cx.semantics().is_evidence || clause.when.parts().contains(&When::Sometimes) {
        return custody::pass_to_c(cx, state, call, index);
    }
    let given = (call.function.symbol, index);
    let is_replaced = |need: &mut Need| need.given == given;
    for old in state[keeper].relations_mut().needs_mut().extract_if(.., is_replaced).collect::<Vec<_>>() {
        duties::pass(cx, state, old.value, None);
    }
    // A `Drop` that calls a setter does so to take its callbacks away.
    let value = call.args[index].as_ptr().filter(|_| !cx.is_finalising()).map(|ptr| state.block(ptr.obj));
    if let Some(value) =
        value.filter(|&it| it != keeper && state[it].ended().is_none() && state[it].origin() != Origin::Literal)
    {
        state[value].keep_in_c(None, cx.here(call.using(index, None)));
        state[keeper].relations_mut().needs_mut().push(Need { given, value });
    }
}

/// Finds what the destructor does by calling it on a new block, in a copy of the state. A number in its place is
/// null, or a sentinel such as `SQLITE_TRANSIENT`. Test: `contracts/kept_with_destructor`.
pub(super) fn fate_under(interp: &mut Interpreter<'_>, state: &State, call: &CCall, destructor: Param) -> Fate {
    let target = match call.argument(interp.program, destructor) {
        Val::Int(_) => return Fate::Kept,
        Val::Function(target) => target,
        Val::Named(symbol) if !matches!(interp.cx.c_function(symbol).knowledge, Knowledge::Nothing) => {
            Target::Symbol(symbol)
        }
        _ => return Fate::Unknown,
    };
    let mut trial = state.clone();
    let block = trial.push(Object::new(Origin::Fresh, Val::UNKNOWN).in_range(Range::NONZERO));
    let faults = std::mem::take(&mut interp.cx.frame.faults);
    let outcomes =
        interp.for_purpose(Purpose::Probing, |this| this.call_target(trial, target, vec![Ptr::place(block).with(RAW)]));
    interp.cx.frame.faults = faults;
    let is_freed = |state: &State| state[block].ended().is_some() && state[block].guessed_end().is_none();
    if !outcomes.is_empty() && outcomes.iter().all(|outcome| is_freed(&outcome.0)) {
        Fate::Freed
    } else {
        Fate::Unknown
    }
}

pub(super) fn store(cx: &mut Context<'_>, state: &mut State, call: &CCall, index: usize, slot: Slot) {
    let value = call.args[index].clone();
    match find(cx, state, call, slot) {
        Some((holder, name)) => slots::store(cx, state, holder, name, value, call.using(index, None)),
        None => escape(cx, state, &value, Reason::UnknownElement),
    }
}

pub(super) fn load(cx: &mut Context<'_>, state: &mut State, call: &CCall, slot: Slot) -> Option<Val> {
    let (holder, name) = find(cx, state, call, slot)?;
    slots::load(state, holder, &name)
}

/// The object that has the slot, and which one it is. With a key that is not a constant it may be any, so all that
/// the object keeps is forgotten.
fn find(cx: &mut Context<'_>, state: &mut State, call: &CCall, slot: Slot) -> Option<(ObjId, SlotName)> {
    let holder = call.argument(cx.program, slot.of).as_object()?;
    let key = match slot.key.map_or(Val::Int(0), |key| call.argument(cx.program, key)) {
        Val::Ptr(text) if state[text.obj].origin() == Origin::Literal => state[text.obj].content().clone(),
        key => key,
    };
    if !matches!(key, Val::Int(_) | Val::Named(_)) {
        slots::forget(cx, state, holder, Reason::UnknownElement);
        return None;
    }
    Some((holder, SlotName { name: cx.program.symbols.intern(slot.name.as_str()), key }))
}
