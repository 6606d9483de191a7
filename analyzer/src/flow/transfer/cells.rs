//! Reads and writes cells, and gives lazy values a form when they are first looked at.

use super::escaping::escape_cell;
use super::{ownership, store};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, Debt, Family, Lazy, Object, Origin, Owner, Ptr, Range, Reason, State, Val};
use crate::flow::context::Context;
use crate::flow::language::list;
use crate::flow::strategy::Purpose;
use crate::index::{AdtKind, Ty, TyId};
use crate::ir::{AggKind, PointerKind};

/// Follows references. The result is marked as a reference if there were any.
pub(crate) fn peel(cx: &mut Context<'_>, state: &mut State, mut cell: Ptr) -> Ptr {
    for _ in 0..bounds::INDIRECTIONS {
        let value = match cx.layout.read(state, cell) {
            Val::Lazy(lazy) if matches!(cx.program.ty(lazy.ty), Ty::Reference { .. }) => materialise(cx, state, cell),
            value => value,
        };
        match value {
            Val::Ptr(next) if next.is_reference() => {
                cell = Ptr { kind: if cell.is_read_only() { cell.kind } else { next.kind }, ..next }
            }
            _ => break,
        }
    }
    cell
}

/// What the cell holds, given a form if it was lazy. An enum that has to move stays lazy, and
/// so does a list of things that do not matter.
pub(crate) fn materialise(cx: &mut Context<'_>, state: &mut State, cell: Ptr) -> Val {
    let lazy = match cx.layout.read(state, cell) {
        Val::Lazy(lazy) => lazy,
        settled => return settled,
    };
    let Lazy { ty, live, .. } = lazy;
    let value = match cx.program.ty(ty) {
        Ty::Reference { mutable, to } => {
            // Behind such a reference is a C object or a string that someone else owns.
            let is_view = |adt| adt == cx.program.library().c_str || cx.program.implements(adt, sym::FOREIGN_TYPE_REF);
            let origin =
                if live && cx.program.adt_of(to).is_some_and(is_view) { Origin::Lent } else { Origin::Untracked };
            let obj = state.push(Object::new(origin, lazy.part(to)).in_range(Range::NONZERO));
            Ptr::place(obj).with(PointerKind::Reference { mutable })
        }
        Ty::Pointer { mutable, to } => symbolic(cx, state, cell, lazy.part(to), PointerKind::Raw { mutable }),
        Ty::Number if ty == TyId::BOOL => {
            let flag = symbolic(cx, state, cell, Lazy::of(TyId::UNKNOWN, live), PointerKind::Number);
            flag.objects(&mut |obj| state[obj].set_range(Range::BOOL));
            flag
        }
        Ty::Number => symbolic(cx, state, cell, Lazy::of(TyId::UNKNOWN, live), PointerKind::Number),
        Ty::Tuple(all) => Val::positional(AggKind::Tuple, all.iter().map(|&ty| lazy.part(ty))),
        // One element stands for all.
        Ty::List(of) if live && cx.layout.holds_pointers(of) => {
            Agg::new(AggKind::List, vec![(Sym::position(0), Lazy::of(of, true))], Lazy::of(of, true)).into()
        }
        Ty::List(_) => return Val::Lazy(lazy),
        Ty::Adt(adt, _)
            if cx.program.adts[adt].kind == AdtKind::Struct
                && (!cx.program.adts[adt].repr_c || cx.program.has_glue(ty)) =>
        {
            cx.layout.lazy_variant(adt, 0, lazy)
        }
        Ty::Adt(..) if cx.program.has_glue(ty) => return Val::Lazy(lazy),
        _ => symbolic(cx, state, cell, Val::Lazy(lazy), PointerKind::Opaque),
    };
    if state[cell.obj].origin() != Origin::Global {
        cx.layout.write(state, cell, value.clone());
    }
    value
}

/// A new symbolic value for `cell`, which is live if its lazy content is.
fn symbolic(cx: &mut Context<'_>, state: &mut State, cell: Ptr, mut content: Val, kind: PointerKind) -> Val {
    // What another type's `Drop` frees, the one being studied only uses.
    if let Purpose::Learning(studied) = cx.frame.mode.purpose
        && cx.layout.enclosing_owners(state, cell).first().is_some_and(|owner| owner.1 != studied)
    {
        let mut object = Object::new(Origin::Lent, cx.layout.unknown_like(&content));
        object.set_inline_value(kind == PointerKind::Opaque);
        object.set_shared(true);
        return Ptr::place(state.push(object)).with(kind);
    }
    let live = matches!(content, Val::Lazy(Lazy { live: true, .. }));
    // What a C struct points at is followed, and what that points at is not. A value of unknown type may be
    // a struct that is held inline, so it gets one step more.
    let holder = &state[cell.obj];
    let is_c = |agg: &Agg| agg.adt().map_or(agg.shape == AggKind::Tuple, |adt| cx.program.adts[adt].repr_c);
    if holder.origin() == Origin::FromCaller
        && (!holder.is_inline_value() || holder.relations().is_nested())
        && kind != PointerKind::Number
        && matches!(holder.content(), Val::Agg(agg) if is_c(agg))
        && cx.semantics().is_typed
    {
        content = cx.layout.unknown_like(&content);
    }
    let is_nested = holder.is_inline_value() && kind == PointerKind::Opaque;
    let mut object = Object::new(if live { Origin::FromCaller } else { Origin::Untracked }, content);
    object.set_inline_value(kind == PointerKind::Opaque);
    if is_nested && matches!(object.content(), Val::Lazy(Lazy { live: true, ty: TyId::UNKNOWN, .. })) {
        object.relations_mut().set_nested();
    }
    if live {
        let owner =
            cx.layout.enclosing_owners(state, cell).first().copied().filter(|owner| cx.may_finalise(owner.1, owner.2));
        let inherited = state[cell.obj].owner().filter(|_| state[cell.obj].is_inline_value());
        object.set_owner(owner.map(|(_, adt, _)| Owner::at(store::drop_site(cx, adt))).or(inherited));
        if let Some((_, adt, field)) = owner.filter(|owner| kind != PointerKind::Number || cx.program.is_model(owner.1))
        {
            let is_block = cx.program.is_model(adt) && field == sym::BLOCK;
            object.incur(Debt::Covered, is_block.then_some(Family::Rust));
        }
    }
    Ptr::place(state.push(object)).with(kind)
}

/// The value in the cell, ready to be copied: both copies must agree on what is in it.
pub(crate) fn copy_of(cx: &mut Context<'_>, state: &mut State, cell: Ptr) -> Val {
    let mut budget = bounds::COPIED_PARTS;
    if materialise_all(cx, state, cell, &mut budget).is_none() {
        escape_cell(cx, state, cell, Reason::TooLarge);
    }
    match cx.layout.read(state, cell) {
        Val::Nothing if !cell.is_whole() => Val::UNKNOWN,
        // An untracked number in a `Cell` or an atomic may be a count that was computed with. The test of it in a
        // `Drop` is a guess, even if something has read it before. Test: `rust_counts/beside_the_value`.
        Val::Ptr(number) if number.is_symbolic() && is_lost_in_cell(cx, state, cell, number) => {
            state[number.obj].relations_mut().set_computed();
            Val::Ptr(number)
        }
        value => value,
    }
}

fn is_lost_in_cell(cx: &Context<'_>, state: &State, cell: Ptr, number: Ptr) -> bool {
    let is_cell = |(outer, name)| {
        name == sym::VALUE
            && cx.layout.adt_of(state, &cx.layout.read(state, outer)) == Some(cx.program.library().unsafe_cell)
    };
    state[number.obj].origin() == Origin::Untracked && cx.layout.parent(cell).is_some_and(is_cell)
}

fn materialise_all(cx: &mut Context<'_>, state: &mut State, cell: Ptr, budget: &mut usize) -> Option<()> {
    *budget = budget.checked_sub(1)?;
    if let Val::Agg(agg) = materialise(cx, state, cell) {
        for (name, value) in agg.fields.iter().filter(|field| matches!(field.1, Val::Lazy(_) | Val::Agg(_))) {
            let field = cx.layout.child(cell, *name);
            // A lazy owner is never copied, only moved.
            if matches!(value, Val::Agg(_)) || !cx.layout.has_glue(value) {
                materialise_all(cx, state, field, budget)?;
            }
        }
    }
    Some(())
}

/// Moves the value out of the cell if it has anything to drop, and copies it otherwise.
pub(crate) fn take(cx: &mut Context<'_>, state: &mut State, cell: Ptr) -> Val {
    let value = cx.layout.read(state, cell);
    if !cx.layout.has_glue(&value) {
        return list::take_subslice(cx, state, &value).unwrap_or_else(|| copy_of(cx, state, cell));
    }
    cx.layout.write(state, cell, Val::Nothing);
    value
}

/// The address of a field, through any references. It fails with the address of an aggregate
/// whose `Deref` has to be called first.
pub(crate) fn field(cx: &mut Context<'_>, state: &mut State, mut base: Ptr, name: Sym) -> Result<Ptr, Ptr> {
    for _ in 0..bounds::INDIRECTIONS {
        let is_inside_box = base.is_whole() && state[base.obj].is_inline_value();
        let value = match cx.layout.read(state, base) {
            // What `(*entry).d_name` holds is not followed, but it lies in the block that `entry` points into.
            // Test: `volatile_bindings/field_of_lent_entry`.
            Val::Lazy(_) if state[base.obj].origin() == Origin::Global => {
                if base.is_whole() && state.block(base.obj) != base.obj {
                    return Ok(cx.layout.child(base, name));
                }
                break;
            }
            Val::Lazy(_) if !is_inside_box => materialise(cx, state, base),
            value => value,
        };
        let opened = match value {
            Val::Ptr(next) => {
                if !next.is_symbolic() {
                    ownership::touch(cx, state, next.obj, None);
                }
                base = Ptr { kind: base.kind, ..next };
                continue;
            }
            Val::Agg(ref agg) if let Some(field) = agg.field(name) => {
                let aliased = field.as_alias().map(|place| Ptr { kind: base.kind, ..place });
                return Ok(aliased.unwrap_or_else(|| cx.layout.child(base, name)));
            }
            Val::Agg(agg) if agg.adt().is_some_and(|adt| cx.program.deref_of(adt).is_some()) => return Err(base),
            Val::Agg(agg) => {
                let field = cx.layout.child(base, name);
                cx.layout.write(state, field, agg.missing.clone());
                return Ok(field);
            }
            Val::Lazy(lazy) => {
                match cx.program.adt_of(lazy.ty).filter(|&adt| cx.program.adts[adt].kind != AdtKind::Enum) {
                    Some(adt) => cx.layout.lazy_variant(adt, 0, lazy),
                    None => Agg::new(AggKind::Tuple, Vec::new(), Lazy::of(TyId::UNKNOWN, lazy.live)).into(),
                }
            }
            Val::Int(0) => Agg::new(AggKind::Tuple, Vec::new(), Val::Int(0)).into(),
            _ => Val::agg(AggKind::Tuple, Vec::new()),
        };
        cx.layout.write(state, base, opened);
    }
    Ok(state.elsewhere())
}
