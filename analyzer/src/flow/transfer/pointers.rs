//! Pointer arithmetic.

use super::cells;
use super::escaping::{escape_cell, escape_elements};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Object, Origin, Ptr, RAW, Range, Reason, Slot, State, Val};
use crate::flow::context::Context;
use crate::ir::AggKind;

/// The address `count` elements further on.
pub(crate) fn offset(cx: &mut Context<'_>, state: &mut State, ptr: Ptr, count: &Val) -> Val {
    let count = match *count {
        Val::Int(0) => return Val::Ptr(ptr),
        Val::Int(count) => Some(count),
        _ => None,
    };
    if let Some((list, name)) = cx.layout.parent(ptr) {
        let position = name.as_position().zip(count).and_then(|(at, count)| at.checked_add_signed(count as isize));
        if let (Some(position @ 0..crate::ir::LONGEST_LIST), Val::Agg(agg)) = (position, cx.layout.read(state, list))
            && agg.shape == AggKind::List
            && agg.fields.iter().all(|field| Slot::of(&field.1).0 == Slot::One)
            && let Ok(element) = cells::field(cx, state, list, Sym::position(position))
        {
            return Val::Ptr(element);
        }
        escape_cell(cx, state, list, Reason::UnknownElement);
        return state.elsewhere().with(ptr.kind);
    }
    let block = state.block(ptr.obj);
    let start = if block == ptr.obj { Some(0) } else { state[block].relations().offset_of(ptr.obj) };
    let (origin, fill) = match state[block].origin() {
        Origin::Runtime => (Origin::Runtime, Val::Int(0)),
        _ => (Origin::Untracked, Val::UNKNOWN),
    };
    let mut inside = |origin, content| {
        let mut object = Object::new(origin, content).in_range(Range::NONZERO);
        object.relations_mut().set_inside(block);
        state.push(object)
    };
    let element = match start.zip(count).and_then(|(start, count)| start.checked_add(count)) {
        Some(0) => block,
        Some(at @ 1..=bounds::SEPARATE_COUNT) if origin == Origin::Runtime || at <= cx.counts_to() + 1 => {
            let new = inside(origin, fill);
            state[block].relations().element(at).unwrap_or_else(|| {
                state[block].relations_mut().add_element(at, new);
                new
            })
        }
        // `free(p.sub(1))` frees a header in front of the value, and a finaliser's `free(cursor.offset(back))` may
        // have gone back to the start. Neither can be told from a wrong address, so the block stops being tracked.
        _ if count.map_or(cx.is_finalising() && block != ptr.obj, |count| count < 0) => {
            cx.untrack(state, block, Reason::Arithmetic);
            state.elsewhere().obj
        }
        // The element is not tracked by itself. With an unknown count, `*p.add(i) = x` may write any of those that are.
        _ => {
            let element = inside(Origin::Global, Val::UNKNOWN);
            if count.is_none() {
                escape_elements(cx, state, block, Reason::UnknownElement);
            }
            element
        }
    };
    Val::Ptr(Ptr::to(element, if ptr.is_symbolic() { RAW } else { ptr.kind }))
}
