//! Pointers that C goes on holding after the call: in a slot, or with a destructor.

use finalint_rules::contract::{Param, Slot};

use super::call::CCall;
use crate::domain::{End, ObjId, Object, Origin, Ptr, RAW, Range, Reason, SlotName, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::Purpose;
use crate::flow::transfer::escaping::escape;
use crate::flow::transfer::{ownership, slots};
use crate::foreign::Knowledge;
use crate::ir::Target;

/// What becomes of a value that C keeps.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// It stays the caller's.
    Kept,
    Freed,
    Unknown,
}

pub(super) fn keep(
    interp: &mut Interpreter<'_>,
    state: &mut State,
    call: &CCall,
    index: usize,
    destructor: Option<Param>,
) {
    let value = &call.args[index];
    match destructor.map_or(Fate::Kept, |destructor| fate_under(interp, state, call, destructor)) {
        Fate::Kept => {}
        Fate::Freed => ownership::release(&mut interp.cx, state, value, End::Given, call.using(index, None)),
        Fate::Unknown => escape(&mut interp.cx, state, value, Reason::GivenWithDestructor),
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
