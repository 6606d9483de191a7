//! Gives a value the type that the code declares it to have.

use std::rc::Rc;

use super::escaping::{escape, escape_cell};
use super::{cells, duties, ownership};
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, Lazy, Origin, Ptr, RAW, Reason, State, Val};
use crate::flow::context::Context;
use crate::index::{AdtId, AdtKind, Ty, TyId};
use crate::ir::{AggKind, PointerKind};

pub(crate) fn cast(cx: &mut Context<'_>, state: &mut State, value: Val, to: TyId, is_explicit: bool) -> Val {
    match value {
        Val::Agg(ref agg) if is_explicit && to == TyId::NUMBER && agg.adt().is_some() => {
            cx.layout.as_number(&value).unwrap_or(Val::UNKNOWN)
        }
        // `&mut x as _` can only be making a raw pointer.
        Val::Ptr(ptr @ Ptr { kind: PointerKind::Reference { mutable }, .. })
            if is_explicit && !matches!(cx.program.ty(to), Ty::Pointer { .. } | Ty::Reference { .. }) =>
        {
            ptr.with(PointerKind::Raw { mutable })
        }
        value => coerce(cx, state, value, to),
    }
}

pub(crate) fn build(
    cx: &mut Context<'_>,
    state: &mut State,
    shape: AggKind,
    mut fields: Vec<(Sym, Val)>,
    rest: Option<Ptr>,
) -> Val {
    let mut missing = Val::UNKNOWN;
    if let Some(rest) = rest {
        match cells::materialise(cx, state, rest) {
            Val::Agg(base) => {
                for &(name, _) in &base.fields {
                    if fields.iter().all(|field| field.0 != name) {
                        let cell = cx.layout.element(state, rest, name);
                        fields.push((name, cells::take(cx, state, cell)));
                    }
                }
                missing = base.missing.clone();
            }
            zeroed @ Val::Int(0) => missing = zeroed,
            other => escape(cx, state, &other, Reason::TypeNotFollowed),
        }
    }
    if let AggKind::Adt(adt, variant) = shape {
        let program = cx.program;
        let declared = program.variants(adt).get(usize::from(variant)).map_or(&[][..], |variant| &variant.fields);
        // Fields are dropped in the order in which they were declared.
        let in_order = declared.iter().filter_map(|field| {
            let given = fields.iter().find(|given| given.0 == field.name).map(|given| given.1.clone());
            let value = given.or_else(|| rest.map(|_| missing.clone()))?;
            let value = coerce(cx, state, value, program.field_ty(adt, field, &[]));
            if program.adts[adt].drop.is_some() && cx.may_finalise(adt, field.name) {
                ownership::adopt(cx, state, &value, None);
            }
            if !program.is_model(adt) {
                duties::note_field(cx, state, &value, (adt, field.name));
            }
            Some((field.name, value))
        });
        fields = in_order.collect();
    } else if shape == AggKind::List || fields.iter().any(|field| field.0.as_position().is_none()) {
        // Which elements a loop frees is seldom known, and a struct that was not read may have a `Drop`.
        fields.iter().for_each(|field| duties::pass_bare(cx, state, &field.1));
    }
    Agg::new(shape, fields, missing).into()
}

/// Gives a value the type that it is declared to have.
pub(crate) fn coerce(cx: &mut Context<'_>, state: &mut State, value: Val, ty: TyId) -> Val {
    if ty == TyId::UNKNOWN {
        return value;
    }
    match (value, cx.program.ty(ty)) {
        (Val::Lazy(Lazy { ty: TyId::UNKNOWN, live: false, .. }), _) => cx.layout.received(ty),
        (Val::Lazy(lazy), _) if lazy.ty == TyId::UNKNOWN => Lazy::of(ty, lazy.live),
        (Val::Lazy(lazy), Ty::Adt(adt, _)) if cx.program.ty(lazy.ty) == Ty::Adt(adt, Rc::default()) => {
            Val::Lazy(Lazy { ty, ..lazy })
        }
        (Val::Ptr(ptr), Ty::Pointer { mutable, to }) => point_at(cx, state, ptr, to, PointerKind::Raw { mutable }),
        (Val::Ptr(ptr), Ty::Reference { mutable, to }) => {
            point_at(cx, state, ptr, to, PointerKind::Reference { mutable })
        }
        (value, Ty::Pointer { .. }) if let Some(address) = cx.layout.as_address(&value) => address,
        (Val::Ptr(ptr), Ty::Adt(adt, _)) if adt == cx.program.library().option && state.is_address(ptr) => {
            ptr.with(RAW)
        }
        (Val::Ptr(ptr), Ty::Number) if ptr.is_whole() => ptr.with(PointerKind::Number),
        (Val::Ptr(ptr), Ty::Adt(..) | Ty::List(_)) if ptr.kind == PointerKind::Opaque && !cx.program.has_glue(ty) => {
            point_at(cx, state, ptr, ty, ptr.kind)
        }
        (Val::Int(0), Ty::Adt(adt, _)) if adt == cx.program.library().option => {
            Val::agg(AggKind::Adt(adt, 1), Vec::new())
        }
        (Val::Int(0), Ty::Adt(adt, _)) if cx.program.adts[adt].kind == AdtKind::Struct => {
            let fields = cx.program.variants(adt)[0].fields.iter().map(|field| (field.name, Val::Int(0))).collect();
            Agg::new(AggKind::Adt(adt, 0), fields, Val::Int(0)).into()
        }
        (Val::Agg(mut agg), Ty::Adt(adt, arguments)) => match agg.shape {
            AggKind::Adt(own, variant) if cx.layout.is_option_or_result(own) && cx.layout.is_option_or_result(adt) => {
                let payload = arguments.get(usize::from(variant)).copied().unwrap_or(TyId::UNKNOWN);
                let Agg { shape, fields, .. } = Agg::edit(&mut agg);
                *shape = AggKind::Adt(adt, variant);
                fields.resize(
                    cx.program.variants(adt)[usize::from(variant)].fields.len(),
                    (Sym::position(0), Val::UNKNOWN),
                );
                for field in fields {
                    field.1 = coerce(cx, state, field.1.clone(), payload);
                }
                Val::Agg(agg)
            }
            AggKind::Adt(own, _) if cx.program.adts[own].name == cx.program.adts[adt].name => Val::Agg(agg),
            _ => convert(cx, state, Val::Agg(agg), ty),
        },
        (value @ Val::Ptr(_), Ty::Adt(..)) => convert(cx, state, value, ty),
        (value, _) => value,
    }
}

/// A conversion that was not followed lies between the value and its declared type.
fn convert(cx: &mut Context<'_>, state: &mut State, value: Val, ty: TyId) -> Val {
    escape(cx, state, &value, Reason::TypeNotFollowed);
    cx.layout.received(ty)
}

/// The cell's address is cast, so an `Option<NonNull<T>>` in it may be used as a raw pointer.
pub(crate) fn expose_layout(cx: &mut Context<'_>, state: &mut State, cell: Ptr) {
    let (program, library) = (cx.program, cx.program.library());
    let inside = |ty: TyId, wanted: AdtId| match program.ty(ty) {
        Ty::Adt(adt, arguments) if adt == wanted => Some(arguments.first().copied().unwrap_or(TyId::UNKNOWN)),
        _ => None,
    };
    let (lazy, boxed) = match cx.layout.read(state, cell) {
        Val::Lazy(lazy) if !state[cell.obj].is_inline_value() || !cell.is_whole() => (lazy, None),
        Val::Ptr(boxed @ Ptr { kind: PointerKind::Opaque, .. })
            if let Val::Lazy(lazy) = cx.layout.read(state, boxed) =>
        {
            (lazy, Some(boxed))
        }
        _ => return,
    };
    let Some(to) = inside(lazy.ty, library.option).and_then(|held| inside(held, library.non_null)) else { return };
    // A copy that was taken before would not follow the pointer, so both are given up.
    if let Some(boxed) = boxed {
        cx.untrack(state, boxed.obj, Reason::TypeNotFollowed);
        cx.layout.write(state, boxed, Lazy::of(lazy.ty, false));
    }
    cx.layout.write(
        state,
        cell,
        Lazy::of(program.intern_ty(Ty::Pointer { mutable: true, to }), lazy.live && boxed.is_none()),
    );
}

fn point_at(cx: &mut Context<'_>, state: &mut State, ptr: Ptr, to: TyId, kind: PointerKind) -> Val {
    if matches!(cx.program.ty(to), Ty::Pointer { .. }) {
        expose_layout(cx, state, ptr);
    } else if matches!(kind, PointerKind::Raw { .. })
        && cx.program.adt_of(to).is_some_and(|adt| cx.layout.is_inert_type(adt))
        && cx.layout.has_glue(&cx.layout.read(state, ptr))
    {
        // A `Box` of a `*mut ManuallyDrop<T>` frees the block without dropping the `T`.
        escape_cell(cx, state, ptr, Reason::TypeNotFollowed);
    }
    if let Some(view) = cx.program.adt_of(to).filter(|&adt| {
        ptr.is_whole() && state[ptr.obj].origin().is_resource() && cx.program.implements(adt, sym::FOREIGN_TYPE_REF)
    }) {
        state[ptr.obj].relations_mut().set_viewed_as(view);
    } else if let Val::Lazy(lazy) = cx.layout.read(state, ptr)
        && lazy.ty != to
        && state[ptr.obj].origin() != Origin::Global
        && match cx.program.ty(to) {
            Ty::Adt(adt, _) => cx.program.adt_of(lazy.ty) != Some(adt) && !cx.program.has_glue(lazy.ty),
            Ty::Pointer { .. } | Ty::List(_) => lazy.ty == TyId::UNKNOWN,
            _ => false,
        }
    {
        if let Some(view) = cx
            .program
            .adt_of(lazy.ty)
            .filter(|&adt| ptr.is_whole() && cx.program.implements(adt, sym::FOREIGN_TYPE_REF))
        {
            state[ptr.obj].relations_mut().set_viewed_as(view);
        }
        // In `let mut text = unread::get(); fill(&mut text)`, only the parameter tells the variable's type.
        let is_variable = ptr.is_reference() && ptr.is_whole() && state[ptr.obj].origin() == Origin::Variable;
        let typed = if is_variable && !lazy.live { cx.layout.received(to) } else { Lazy::of(to, lazy.live) };
        cx.layout.write(state, ptr, typed);
    }
    ptr.with(kind)
}
