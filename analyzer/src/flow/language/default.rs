//! `Default`, where a type has no impl of its own to call.

use super::generics;
use crate::base::bounds;
use crate::base::symbol::sym;
use crate::domain::{Lazy, State, Val};
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::typing;
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, Ty, TyId};
use crate::ir::{AggKind, Target};

/// Gives each field its default, as `#[derive(Default)]` does.
pub(crate) fn derived(interp: &mut Interpreter<'_>, state: State, adt: AdtId) -> Outcomes {
    let hinted = generics::hints(&interp.cx, sym::DEFAULT).map(|hints| [hints.owner, hints.result]);
    let arguments = hinted.into_iter().flatten().find_map(|ty| match interp.program.ty(ty) {
        Ty::Adt(own, arguments) if own == adt => Some(arguments),
        _ => None,
    });
    by_fields(interp, state, adt, &arguments.unwrap_or_default(), bounds::PART_DEPTH)
}

fn by_fields(interp: &mut Interpreter<'_>, mut state: State, adt: AdtId, arguments: &[TyId], depth: usize) -> Outcomes {
    let program = interp.program;
    let [variant] = program.variants(adt) else { return one(state, interp.layout.unknown_of(adt)) };
    let built = state.temporary(Val::agg(AggKind::Tuple, Vec::new()));
    let filled = variant.fields.iter().fold(one(state, Val::Nothing), |outcomes, field| {
        let ty = program.field_ty(adt, field, arguments);
        let made = interp.then(outcomes, |this, state, _| of_type(this, state, ty, depth));
        interp.then(made, |this, mut state, value| {
            this.layout.write(&mut state, this.layout.child(built, field.name), value);
            one(state, Val::Nothing)
        })
    });
    interp.then(filled, |this, mut state, _| {
        let fields = match state[built.obj].set_content(Val::Nothing) {
            Val::Agg(agg) => agg.fields.clone(),
            _ => Vec::new(),
        };
        let value = typing::build(&mut this.cx, &mut state, AggKind::Adt(adt, 0), fields, None);
        one(state, value)
    })
}

fn of_type(interp: &mut Interpreter<'_>, state: State, ty: TyId, depth: usize) -> Outcomes {
    let program = interp.program;
    match program.ty(ty) {
        Ty::Number | Ty::Pointer { .. } => one(state, Val::Int(0)),
        Ty::Adt(adt, _) if !program.candidates(adt, sym::DEFAULT).is_empty() => {
            generics::call_for(interp, ty, sym::DEFAULT, |interp| {
                interp.call_target(state, Target::Member(adt, sym::DEFAULT), Vec::new())
            })
        }
        Ty::Adt(adt, arguments) if program.adts[adt].derive_default && depth > 0 => {
            by_fields(interp, state, adt, &arguments, depth - 1)
        }
        _ => one(state, Lazy::of(ty, false)),
    }
}
