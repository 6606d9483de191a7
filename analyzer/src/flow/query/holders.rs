//! What the functions of a type can do with a pointer in one of its fields.

use super::entry::general_start;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{At, End, ObjId, Ptr, Reason, State, Suspicion, Val};
use crate::flow::Outcomes;
use crate::flow::environment::Environment;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::{Opening, Purpose, Strategy};
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, store};
use crate::index::{AdtId, FnId};

/// One call of a function that takes the type.
struct Trial {
    /// What the field held.
    values: Vec<ObjId>,
    outcomes: Outcomes,
    is_consumed: bool,
}

impl Trial {
    /// With `is_freed`, what the field points at has been freed beforehand.
    fn run(env: &Environment<'_>, function: FnId, (adt, field): (AdtId, Sym), is_freed: bool) -> Option<Trial> {
        let program = env.program;
        let params = &program.signature(function).params;
        let index = params.iter().position(|param| program.adt_of(program.referent(param.1)) == Some(adt))?;
        let strategy = Strategy { opening: Opening::Rough { depth: 0 }, ..Strategy::joining(bounds::INSTANCE_STEPS) };
        let purpose = if program.is_drop(function) { Purpose::Finalising } else { Purpose::Ordinary };
        let mut interp = Interpreter::new(env, strategy, purpose);
        let (mut state, mut args) = general_start(env, function, None);
        let reference = args[index].as_ptr().filter(|ptr| ptr.is_reference());
        let holder = reference.unwrap_or_else(|| state.temporary(args[index].clone()));
        let cell = cells::field(&mut interp.cx, &mut state, holder, field).ok()?;
        let values = pointers_in(&mut interp, &mut state, cell);
        if reference.is_none() {
            args[index] = env.layout.read(&state, holder);
        }
        for &value in values.iter().filter(|_| is_freed) {
            state[value].end(End::Finalised, At::NOWHERE, None);
        }
        let outcomes = interp.call_definition(state, function, args, None);
        Some(Trial { values, outcomes, is_consumed: reference.is_none() && !program.adts[adt].is_copy })
    }
}

fn pointers_in(interp: &mut Interpreter<'_>, state: &mut State, cell: Ptr) -> Vec<ObjId> {
    let mut held = Vec::new();
    store::held(&mut interp.cx, state, cell, Writer::Raw, &mut held);
    let reference = interp.layout.read(state, cell).as_ptr().filter(|ptr| ptr.is_reference());
    held.into_iter().map(|held| held.1).chain(reference).map(|ptr| ptr.obj).collect()
}

/// Whether the function may free what is in the field, or uses the holder up and returns that.
pub(crate) fn releases_field(env: &Environment<'_>, function: FnId, field: (AdtId, Sym)) -> bool {
    let Some(Trial { values, outcomes, is_consumed }) = Trial::run(env, function, field, false) else { return false };
    let is_released = |state: &State, result: &Val, value: ObjId| {
        let is_gone = |reason| matches!(reason, Reason::UnknownFunction | Reason::AmbiguousDestructor);
        state[value].ended().is_some()
            || state[value].loss().is_some_and(|loss| is_consumed || is_gone(loss.reason))
            || (is_consumed && (state[value].is_excused() || result.any_object(&|obj| obj == value)))
    };
    outcomes.iter().any(|(state, result)| values.iter().any(|&value| is_released(state, result, value)))
}

/// Whether the function reads or writes through what is in the field, or returns a reference to that.
pub(crate) fn uses_field(env: &Environment<'_>, function: FnId, field: (AdtId, Sym)) -> bool {
    let Some(Trial { values, outcomes, .. }) = Trial::run(env, function, field, true) else { return false };
    let is_used = |state: &State, result: &Val, value: ObjId| {
        state[value].suspicion() == Some(Suspicion::Used)
            || state[value].loss().is_some_and(|loss| loss.reason == Reason::AlreadyReported)
            || result.as_ptr().is_some_and(|ptr| ptr.is_reference() && ptr.obj == value)
    };
    outcomes.iter().any(|(state, result)| values.iter().any(|&value| is_used(state, result, value)))
}
