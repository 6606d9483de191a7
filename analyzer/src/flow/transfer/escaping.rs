//! What happens to values that go where the analysis cannot follow.

use rustc_hash::FxHashSet;

use super::{duties, slots, status};
use crate::base::symbol::sym;
use crate::domain::{FieldPath, Instance, ObjId, Origin, Ptr, Reach, Reason, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::ir::PointerKind;

/// What the unseen code is allowed to do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rights {
    /// It has a shared reference: it can copy pointers, and change only what is in a `Cell`.
    Look,
    Anything,
}

/// Stops tracking what the value reaches, and forgets what may be changed through it.
pub(crate) fn escape(cx: &mut Context<'_>, state: &mut State, value: &Val, reason: Reason) {
    if !matches!(value, Val::Ptr(_) | Val::Agg(_) | Val::Test(..)) {
        return;
    }
    if let Some((adt, escaped)) = &mut cx.escaped {
        let values = Reach::from(state, [value]).objects().iter().map(|&obj| state[obj].content()).collect::<Vec<_>>();
        for value in values.into_iter().chain([value]).flat_map(|value| value.parts_of_type(*adt)) {
            escaped.push(Instance::of(cx.layout, cx.env.sites, state, value));
        }
    }
    let mut done: FxHashSet<(ObjId, FieldPath, Rights)> = FxHashSet::default();
    let mut pending = vec![(value.clone(), None, Rights::Anything)];
    // Each value comes with the cell that it is in, if that cell is still intact.
    while let Some((value, cell, rights)) = pending.pop() {
        cx.spend(1);
        match value {
            Val::Test(obj, ..) => status::pass_on(cx, state, obj),
            Val::Agg(agg) => {
                let library = cx.program.library();
                if reason == Reason::UnseenCode && rights == Rights::Anything {
                    duties::check_escaping(cx, state, &agg);
                }
                for (name, field) in &agg.fields {
                    let inner = cell.map(|cell| cx.layout.child(cell, *name));
                    let is_mutable = agg.adt() == Some(library.unsafe_cell)
                        || (agg.adt() == Some(library.counted) && *name == sym::COUNT);
                    pending.push(match inner {
                        Some(inner) if is_mutable => (inner.with(UNIQUE), None, Rights::Anything),
                        _ => (
                            field.clone(),
                            inner,
                            if agg.adt() == Some(library.vol) { Rights::Anything } else { rights },
                        ),
                    });
                }
            }
            Val::Ptr(ptr) => {
                let rights =
                    if ptr.kind == (PointerKind::Reference { mutable: false }) { Rights::Look } else { rights };
                if !done.insert((ptr.obj, ptr.path, rights)) {
                    continue;
                }
                status::pass_on(cx, state, ptr.obj);
                let block = state.block(ptr.obj);
                if rights == Rights::Anything
                    && state[block].ended().is_none()
                    && (ptr.is_whole() || !ptr.is_reference())
                {
                    cx.untrack(state, block, reason);
                } else if state[block].is_live() && ptr.is_whole() {
                    state[block].set_shared(true);
                    // Nothing is freed through a `&CStr`, as it may be through a pointer that is only looked at.
                    if !ptr.is_reference() {
                        duties::pass(cx, state, block, None);
                    }
                    state[block].clear_suspicion();
                }
                pending.extend(slots::take_all(state, block).into_iter().map(|value| (value, None, Rights::Anything)));
                for need in state[block].relations().needs().to_vec() {
                    duties::pass(cx, state, need.value, None);
                }
                let relations = state[block].relations();
                pending.extend(
                    relations.elements().chain(relations.keeps()).map(|obj| (Val::Ptr(Ptr::place(obj)), None, rights)),
                );
                let content = cx.layout.read(state, ptr);
                if rights == Rights::Anything && state[ptr.obj].origin() != Origin::Literal {
                    state[ptr.obj].forget_method_answers();
                    cx.layout.write(state, ptr, cx.layout.unknown_like(&content));
                }
                pending.push((content, (rights == Rights::Look).then_some(ptr), rights));
            }
            _ => {}
        }
    }
}

/// Forgets what the cell holds, and stops tracking that. The cell itself is not affected.
pub(crate) fn escape_cell(cx: &mut Context<'_>, state: &mut State, cell: Ptr, reason: Reason) {
    let content = cx.layout.read(state, cell);
    cx.layout.write(state, cell, cx.layout.unknown_like(&content));
    escape(cx, state, &content, reason);
}

/// The bytes at the address are copied or overwritten.
pub(crate) fn escape_bytes(cx: &mut Context<'_>, state: &mut State, bytes: Ptr) {
    if !bytes.is_symbolic() && !matches!(cx.layout.read(state, bytes), Val::Named(_)) {
        escape_cell(cx, state, bytes, Reason::BytesMoved);
    }
}

/// Does what `escape_cell` does for every element of a block.
pub(crate) fn escape_elements(cx: &mut Context<'_>, state: &mut State, block: ObjId, reason: Reason) {
    let elements: Vec<_> = state[block].relations().elements().chain([block]).map(Ptr::place).collect();
    for element in elements {
        if !matches!(cx.layout.read(state, element), Val::Lazy(_) | Val::Named(_)) {
            escape_cell(cx, state, element, reason);
        }
    }
}
