//! `Clone`, where a type has no impl of its own to call.

use crate::base::symbol::{Sym, sym};
use crate::domain::{Ptr, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::transfer::cells;
use crate::flow::transfer::escaping::escape;
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, FnId};
use crate::ir::PointerKind;

/// Whether cloning the value only copies its bits. Having nothing to drop is not enough:
/// `Some(ManuallyDrop::new(owner))` has nothing, and yet its clone calls the `Clone` of `owner`.
pub(crate) fn clones_by_copy(cx: &Context<'_>, value: &Val) -> bool {
    let Val::Agg(agg) = value else { return !cx.layout.has_glue(value) };
    let is_copy = |adt: AdtId| cx.program.adts[adt].is_copy;
    let has_impl = |adt: AdtId| !cx.program.is_model(adt) && !cx.program.candidates(adt, sym::CLONE).is_empty();
    !cx.layout.is_owner(agg)
        && !agg.is_subslice()
        && (agg.adt().is_some_and(|adt| is_copy(adt) && !cx.layout.has_glue(value))
            || (!agg.adt().is_some_and(has_impl) && agg.fields.iter().all(|field| clones_by_copy(cx, &field.1))))
}

/// The model of `to_owned` or `clone_from`, which every type gets from its `Clone`.
pub(crate) fn built_on_clone(cx: &Context<'_>, adt: AdtId, name: Sym, args: &[Val]) -> Option<FnId> {
    let method = *cx.program.candidates(cx.program.library().any_clone, name).first()?;
    let is_clone = cx.program.adts[adt].derive_clone.is_some() || !cx.program.candidates(adt, sym::CLONE).is_empty();
    // The `clone_from` of a `Vec` or a `String` keeps its buffer, which the model's does not.
    let is_default = args.is_empty() || !cx.program.is_model(adt);
    (is_clone && is_default && cx.program.signature(method).params.len() == args.len() + 1).then_some(method)
}

/// Whether a method of this name, with no arguments, makes a clone.
pub(crate) fn is_cloning(cx: &Context<'_>, name: Sym) -> bool {
    name == sym::CLONE || !cx.program.candidates(cx.program.library().any_clone, name).is_empty()
}

/// Clones each field, as `#[derive(Clone)]` does.
pub(crate) fn derived_clone(interp: &mut Interpreter<'_>, mut state: State, cell: Ptr) -> Outcomes {
    let mut value = interp.layout.read(&state, cell);
    if !interp.layout.has_glue(&value) {
        value = cells::copy_of(&mut interp.cx, &mut state, cell);
    }
    let agg = match &value {
        _ if clones_by_copy(&interp.cx, &value) => return one(state, value),
        Val::Agg(agg)
            if agg
                .adt()
                .is_none_or(|adt| interp.program.adts[adt].derive_clone.is_some() && !interp.layout.is_owner(agg)) =>
        {
            agg
        }
        _ => {
            escape(
                &mut interp.cx,
                &mut state,
                &cell.with(PointerKind::Reference { mutable: false }),
                Reason::UnseenCode,
            );
            return one(state, interp.layout.unknown_like(&value));
        }
    };
    let copy = state.temporary(Val::agg(agg.shape, Vec::new()));
    let filled = agg.fields.iter().fold(one(state, Val::Nothing), |outcomes, (name, value)| {
        let (from, to) =
            (value.as_alias().unwrap_or_else(|| interp.layout.child(cell, *name)), interp.layout.child(copy, *name));
        let cloned = interp.then(outcomes, |this, mut state, _| {
            match clones_by_copy(&this.cx, &this.layout.read(&state, from)) {
                false => this.call_method(state, from, sym::CLONE, Vec::new()),
                true => {
                    let value = cells::copy_of(&mut this.cx, &mut state, from);
                    one(state, value)
                }
            }
        });
        interp.then(cloned, |this, mut state, value| {
            this.layout.write(&mut state, to, value);
            one(state, Val::Nothing)
        })
    });
    interp.then(filled, |this, mut state, _| {
        let value = cells::take(&mut this.cx, &mut state, copy);
        one(state, value)
    })
}
