//! Gives an owner that nothing has looked at yet a state that the package can leave it in.
//!
//! The declaration of `struct File(Vol<*mut FILE>)` does not say that `fclose` is set, so a `File` in a caller's
//! `Option` or `Vec` is replaced by what its constructors and methods make, when a field is first asked for. So is any
//! owner that came out of code that is not followed. Tests: `tests/cases/libraries`.

use super::context::Context;
use super::strategy::Opening;
use super::transfer::cells;
use crate::base::bounds;
use crate::domain::{Instance, Lazy, Origin, Ptr, State, Val};
use crate::index::{AdtId, AdtKind, Program, Ty, TyId};

/// The states in which the value at `base`, or behind the references there, has a form. `None` if its declaration
/// says all that is known.
pub(crate) fn open(cx: &mut Context<'_>, state: &mut State, base: Ptr) -> Option<Vec<State>> {
    let cell = cells::peel(cx, state, base);
    let Val::Lazy(lazy) = cx.layout.read(state, cell) else { return None };
    if !(lazy.live || lazy.is_received) || cx.is_learning() || state[cell.obj].origin() == Origin::Global {
        return None;
    }
    let (env, program) = (cx.env, cx.program);
    let adt = program.adt_of(lazy.ty).filter(|&adt| can_open(cx, adt, lazy))?;
    let needs_constructor = env.instances.needs_constructor(env, adt);
    if lazy.live && !needs_constructor && !has_flag(program, adt, bounds::PART_DEPTH) {
        return None;
    }
    let opening = match cx.opening() {
        opening if needs_constructor => opening.inner()?,
        Opening::Reachable => Opening::ROUGH,
        _ if lazy.live => return None,
        _ => {
            cx.layout.write(state, cell, Lazy::of(lazy.ty, true));
            return None;
        }
    };
    let instances = env.instances.of(env, lazy, opening);
    let with = |instance: &Instance| {
        let mut state = state.clone();
        if !program.cfgs.assume_all(state.cfg_mut(), instance.0.cfg()) {
            return None;
        }
        let value = if lazy.live { instance.add_to(&mut state) } else { instance.received_as(adt).add_to(&mut state) };
        cx.layout.write(&mut state, cell, value);
        Some(state)
    };
    let states: Vec<_> = instances.iter().filter_map(with).take(bounds::OPENED_INSTANCES).collect();
    cx.spend(states.len() * state.size() / 8);
    (!states.is_empty()).then_some(states)
}

/// Whether the type, or a part of it, has a `Drop` that a `bool` may switch off. "Any state" has it off while the
/// pointer is live, which the package may never bring about. Tests: `libraries/flag_of_each_item_is_set`, and
/// `libraries/flag_is_set_by_the_holder` for a part with no constructor of its own.
///
/// Any other owner of a caller's is left in any state, since a free function may put it in one that its own methods do
/// not. Test: `libraries/filled_by_free_function`.
fn has_flag(program: &Program, adt: AdtId, depth: usize) -> bool {
    fn within(program: &Program, ty: TyId, depth: usize) -> bool {
        let Ty::Adt(adt, arguments) = program.ty(ty) else { return false };
        arguments.iter().any(|&ty| within(program, ty, depth))
            || (depth > 0 && !program.is_model(adt) && has_flag(program, adt, depth - 1))
    }
    let fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
    let mut types = fields.map(|field| program.field_ty(adt, field, &[]));
    types.any(|ty| (ty == TyId::BOOL && program.adts[adt].drop.is_some()) || within(program, ty, depth))
}

/// A caller can make a bare volatile by itself, so the package does not tell what state one is passed in.
fn can_open(cx: &Context<'_>, adt: AdtId, lazy: Lazy) -> bool {
    let program = cx.program;
    if program.is_model(adt) {
        return adt == program.library().vol && lazy.is_received;
    }
    program.adts[adt].kind == AdtKind::Struct && program.adt_has_glue(adt)
}
