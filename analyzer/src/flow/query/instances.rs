//! Finds values of a type by running the functions that make or change one.

use super::entry::Start;
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::limits::QUERY_STEPS;
use crate::domain::{Instance, Owner, Reach, Reason, State, Val, result_reg};
use crate::flow::environment::Environment;
use crate::flow::event::Fault;
use crate::flow::interpreter::Interpreter;
use crate::flow::language::default;
use crate::flow::overwrite;
use crate::flow::strategy::{Opening, Purpose, Strategy};
use crate::flow::summaries::Summaries;
use crate::flow::transfer::store;
use crate::flow::transfer::store::Writer;
use crate::index::{AdtId, FnId};

/// The value that `#[derive(Default)]` makes.
pub(crate) fn default_instance(env: &Environment<'_>, adt: AdtId, opening: Opening) -> Instance {
    let made = default::derived(&mut searching(env, QUERY_STEPS, opening), State::default(), adt).into_iter().next();
    let (state, value) = made.unwrap_or_else(|| (State::default(), env.layout.unknown_of(adt)));
    Instance::of(env.layout, env.sites, &state, value)
}

/// Where a call has left a value.
#[derive(Clone, Copy)]
pub(crate) enum Left {
    InResult,
    InReceiver,
}

/// The values of the type that exist after a call of the function, and the steps that the call took.
pub(crate) fn instances_after(
    env: &Environment<'_>,
    adt: AdtId,
    function: FnId,
    (state, args): Start,
    opening: Opening,
) -> (Vec<(Instance, Left)>, u64) {
    let mut interp = searching(env, bounds::INSTANCE_STEPS, opening);
    let is_method = env.program.self_adt(function) == Some(adt) && env.program.signature(function).receiver.is_some();
    let receiver = args.first().filter(|arg| is_method && arg.as_ptr().is_some()).cloned();
    let mut found = Vec::new();
    for (state, result) in interp.call_definition(state, function, args, None) {
        let owned = env.layout.has_glue(&result).then_some(&result);
        for (direct, root, left) in
            [(&result, owned, Left::InResult), (&Val::Nothing, receiver.as_ref(), Left::InReceiver)]
        {
            let mut values = direct.parts_of_type(adt);
            for &obj in Reach::from(&state, root).objects() {
                values.extend(state[obj].content().parts_of_type(adt));
            }
            found.extend(values.into_iter().map(|value| (Instance::of(env.layout, env.sites, &state, value), left)));
        }
    }
    (found, interp.cx.meter.spent(env.summaries).min(bounds::INSTANCE_STEPS))
}

/// The values of the type that a call of the function hands to code that is not followed, and the steps that it took.
pub(crate) fn escaped_instances(
    env: &Environment<'_>,
    adt: AdtId,
    function: FnId,
    (state, args): Start,
    opening: Opening,
) -> (Vec<Instance>, u64) {
    // A cached summary does not say what escaped in it.
    let env = Environment { summaries: &Summaries::default(), ..*env };
    let mut interp = searching(&env, bounds::INSTANCE_STEPS, opening);
    interp.cx.escaped = Some((adt, Vec::new()));
    interp.call_definition(state, function, args, None);
    let steps = interp.cx.meter.spent(env.summaries).min(bounds::INSTANCE_STEPS);
    (interp.cx.escaped.map(|escaped| escaped.1).unwrap_or_default(), steps)
}

fn searching<'a>(env: &'a Environment<'a>, steps: u64, opening: Opening) -> Interpreter<'a> {
    Interpreter::new(env, Strategy { opening, ..Strategy::joining(steps) }, Purpose::Ordinary)
}

/// Stops tracking what the owner's `Drop` would not free. `None` if dropping it goes wrong already,
/// which is reported where it was made.
pub(crate) fn vet_instance(env: &Environment<'_>, Instance(mut state): Instance, opening: Opening) -> Option<Instance> {
    let mut interp = searching(env, QUERY_STEPS, opening);
    let (mut trial, mut held) = (state.clone(), Vec::new());
    let owner = trial.temporary(state.reg(result_reg()));
    store::held(&mut interp.cx, &mut trial, owner, Writer::Raw, &mut held);
    held.retain(|held| held.1.obj.index() < state.object_count() && trial[held.1.obj].is_live());
    for (cell, value) in held {
        if overwrite::finaliser_of(&mut interp, &trial, cell, value).is_none() {
            if !trial[value.obj].is_inline_value() {
                interp.cx.untrack(&mut state, value.obj, Reason::NotTheOwners);
            }
        } else if let Some(&(_, adt, _)) = env.layout.enclosing_owners(&trial, cell).first() {
            let owner = state[value.obj].owner().unwrap_or(Owner::at(store::drop_site(&interp.cx, adt)));
            state[value.obj].set_owner(Some(owner));
        }
    }
    interp.drop_in_place(trial, owner);
    interp.cx.frame.faults.iter().all(Fault::is_note).then_some(Instance(state))
}
