//! The states that an entry point starts from.
//!
//! At first that is any state. Only if that finds something are its arguments narrowed to what their
//! types' constructors and public methods can make, to see whether the fault can really happen.

use super::instances::{Instances, owner_type};
use crate::base::bounds;
use crate::domain::Instance;
use crate::flow::{Environment, Reachable, Start, general_start};
use crate::index::{AdtId, FnId, Ty, TyId};
use crate::syntax::rust::item::Visibility;

/// Any state, once for each side of a parameter's type that differs with the configuration.
pub(super) fn general(env: &Environment<'_>, function: FnId) -> Vec<Start> {
    match &env.program.configurations(function)[..] {
        [] => vec![general_start(env, function, None)],
        all => all.iter().map(|&cfg| general_start(env, function, Some(cfg))).collect(),
    }
}

/// Whether a parameter may be in a state that "any state" leaves out. It has a finaliser that only a constructor
/// can tell of, a collection of pointers that only its methods fill, or a pointer that `close` has freed, leaving a flag
/// to keep the `Drop` from it.
pub(super) fn has_hidden_state(env: &Environment<'_>, known: &Instances, function: FnId) -> bool {
    let program = env.program;
    program.signature(function).params.iter().any(|&(_, ty)| {
        let Some(adt) = owner_type(env, ty) else { return false };
        let may_dangle = || known.passed_as(env, adt, ty).is_some_and(|all| all.iter().any(Instance::dangles));
        known.needs_constructor(env, adt)
            || collects_pointers(env, adt)
            || (env.owners.with_flag.contains(&adt) && !program.functions[function].is_unsafe && may_dangle())
    })
}

/// Whether the type has a `Drop`, and its only collection is like a `Vec<*mut T>`. A second, such as a `Vec<bool>`,
/// may say which of the pointers are owned, and the elements of two collections are not kept in step.
fn collects_pointers(env: &Environment<'_>, adt: AdtId) -> bool {
    let program = env.program;
    let is_bare = |&ty: &TyId| env.layout.holds_pointers(ty) && !program.has_glue(ty);
    let elements = |ty: TyId| match program.ty(ty) {
        Ty::Adt(of, all) if program.is_model(of) && program.adt_has_glue(of) && !all.is_empty() => Some(all),
        _ => None,
    };
    let fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
    let collections: Vec<_> = fields.filter_map(|field| elements(program.field_ty(adt, field, &[]))).collect();
    program.adts[adt].drop.is_some() && matches!(&collections[..], [only] if only.iter().any(is_bare))
}

/// The starts in which each argument is in a state that its type can reach.
pub(super) fn reachable(env: &Environment<'_>, known: &Instances, function: FnId, general: Start) -> Vec<Start> {
    let (program, mut starts) = (env.program, vec![general]);
    for (index, &(_, ty)) in program.signature(function).params.iter().enumerate() {
        let Some(ty) = starts.first().map(|start| program.ty_assuming(ty, start.0.cfg())) else { break };
        let Some(adt) = owner_type(env, ty) else { continue };
        let Some(instances) = known.passed_as(env, adt, ty) else { continue };
        // Anyone can put anything in a public field.
        let mut fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
        let is_open = fields.any(|field| field.visibility == Visibility::Public);
        if starts.len() * instances.len() <= bounds::STARTS {
            let combined = starts
                .iter()
                .flat_map(|start| instances.iter().filter_map(|instance| given_to(env, instance, start, index)));
            starts = combined.chain(starts.iter().filter(|_| is_open).cloned()).collect();
        }
    }
    starts
}

/// The start, with the instance as one argument. `None` if no configuration has both.
pub(super) fn given_to(env: &Environment<'_>, instance: &Instance, start: &Start, index: usize) -> Option<Start> {
    let (mut state, mut args) = start.clone();
    if !env.program.cfgs.assume_all(state.cfg_mut(), instance.0.cfg()) {
        return None;
    }
    let value = instance.add_to(&mut state);
    match args[index].as_ptr() {
        Some(reference) => env.layout.write(&mut state, reference, value),
        None => args[index] = value,
    }
    Some((state, args))
}
