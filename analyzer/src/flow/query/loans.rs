//! Finds the views that an owner lends, such as the `&FolderView` that a `Folder` dereferences to.
//!
//! A *loan* is an [`Instance`] of a pair: a reference to the view, and one to its owner.

use super::entry::Start;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Instance, Lazy, Ptr, Reach, State, UNIQUE, Val};
use crate::flow::environment::Environment;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::{Purpose, Strategy};
use crate::index::{AdtId, FnId, Ty};
use crate::ir::AggKind;

/// The loans that a method of an owner returns, each with the type of its view.
pub(crate) fn loans_by(env: &Environment<'_>, method: FnId, (state, args): Start) -> Vec<(AdtId, Instance)> {
    let Some(owner) = args.first().cloned() else { return Vec::new() };
    let mut interp = Interpreter::new(env, Strategy::joining(bounds::INSTANCE_STEPS), Purpose::Ordinary);
    let mut loans = Vec::new();
    for (mut state, mut result) in interp.call_definition(state, method, args, None) {
        while let Val::Agg(agg) = &result
            && let [(_, payload)] = &agg.fields[..]
            && agg.adt().is_some_and(|adt| env.layout.is_option_or_result(adt))
        {
            result = payload.clone();
        }
        let view = match result {
            Val::Ptr(view) if view.is_reference() => view,
            _ => Ptr { kind: UNIQUE, ..state.temporary(result) },
        };
        let held = Reach::from(&state, [&owner]);
        let is_lent = Reach::from(&state, [&Val::Ptr(view)]).objects().iter().any(|&obj| held.contains(obj));
        let is_sound = state.objects().all(|(_, object)| !object.is_harmed());
        if let Some(adt) = env.layout.adt_of(&state, &env.layout.read(&state, view)).filter(|_| is_lent && is_sound) {
            loans.push((adt, loan(state, Val::Ptr(view), owner.clone())));
        }
    }
    loans
}

/// The loan of a field of an owner that is in any state.
pub(crate) fn loan_of_field(env: &Environment<'_>, owner: AdtId, field: Sym) -> Instance {
    let (mut state, ty) = (State::default(), env.program.intern_ty(Ty::Adt(owner, Default::default())));
    let lazy = Lazy { ty, live: true, is_received: false, excluded: 0 };
    let owner = state.temporary(env.layout.lazy_variant(owner, 0, lazy));
    loan(state, env.layout.child(owner, field).with(UNIQUE), owner.with(UNIQUE))
}

fn loan(state: State, view: Val, owner: Val) -> Instance {
    let mut loan = Instance::exactly(&state, Val::positional(AggKind::Tuple, [view, owner]));
    *loan.0.cfg_mut() = state.cfg().clone();
    loan
}
