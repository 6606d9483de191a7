//! Closures and futures: what they capture, and what running one uses up.

use super::{generics, overload};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, Instance, Lazy, ObjId, Origin, Ptr, Reach, Reason, State, UNIQUE, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::Generics;
use crate::flow::transfer::escaping::{escape, escape_cell};
use crate::flow::transfer::{cells, ownership};
use crate::flow::{Outcomes, one};
use crate::index::{AdtKind, FnKind, Receiver, Ty, TyId};
use crate::ir::{AggKind, BodyId, Captures, PointerKind, Step, Target, Usage, Use};

/// A place that a closure's body uses, relative to the part of the capture being decided.
#[derive(Clone, Copy)]
struct Needed<'u> {
    path: &'u [Step],
    is_moved: bool,
}

/// Makes a closure from the addresses of the variables that it mentions.
pub(crate) fn close_over(cx: &mut Context<'_>, state: &mut State, id: BodyId, variables: Vec<(Sym, Ptr)>) -> Val {
    let body = cx.env.bodies.get(id);
    let Captures { is_move, is_by_field, ref uses, .. } = body.captures;
    let mut is_once = false;
    let mut fields = Vec::new();
    for (name, cell) in variables {
        let uses = uses.get(&name).map_or(&[][..], Vec::as_slice);
        let mut needs = Vec::new();
        for Use { path, usage } in uses {
            let is_consumed = consumes(cx, state, cell, path, *usage, bounds::INDIRECTIONS);
            is_once |= is_consumed;
            needs.push(Needed { path: if is_by_field { path } else { &[] }, is_moved: is_consumed || is_move });
        }
        // Before 2021 a mention is enough, even that of `let _ = x`.
        if !is_by_field {
            needs.push(Needed { path: &[], is_moved: is_move });
        }
        let captured = match is_only_read(cx, state, cell, uses) {
            true => cells::take(cx, state, cell),
            false => capture(cx, state, cell, &needs),
        };
        fields.push((name, captured));
    }
    // A closure has no fields but those listed, so `missing` is free to carry the type parameters of its function.
    let missing = if body.is_generic { Lazy::of(cx.frame.mode.generics.types, false) } else { Val::UNKNOWN };
    Agg::new(if is_once { AggKind::Once(id) } else { AggKind::Closure(id) }, fields, missing).into()
}

/// Whether the closure can get the variable's present value, because it never changes the variable in place.
///
/// `|| if let Some(x) = o { x.close() }` moves `o`. While `o` is `None` it has nothing to drop, so `capture` would
/// borrow it, and the closure would wrongly see a later `o = Some(a)`. Test: `language/closure_moves_none`.
fn is_only_read(cx: &Context<'_>, state: &State, cell: Ptr, uses: &[Use]) -> bool {
    let value = cx.layout.read(state, cell);
    let is_empty = matches!(&value, Val::Agg(agg) if agg.fields.is_empty()) && !cx.layout.has_glue(&value);
    let is_read = |Use { path, usage }: &Use| match *usage {
        Usage::Takes => is_empty || path.is_empty(),
        Usage::Looks => is_empty,
        Usage::Method(name) => is_empty && (!path.is_empty() || takes_receiver(cx, state, &value, name)),
        Usage::Borrows | Usage::Calls => is_empty && !path.is_empty(),
    };
    !uses.is_empty() && uses.iter().all(is_read)
}

/// Whether the use moves something that has to be dropped out of the variable in `cell`.
fn consumes(cx: &mut Context<'_>, state: &mut State, cell: Ptr, path: &[Step], usage: Usage, hops: usize) -> bool {
    if hops == 0 || matches!(usage, Usage::Looks | Usage::Borrows) || !cx.layout.has_glue(&cx.layout.read(state, cell))
    {
        return false;
    }
    // An enum of unknown variant stays lazy. Some variant has something to drop, so taking from it counts as a move.
    let Val::Agg(agg) = cells::materialise(cx, state, cell) else { return usage == Usage::Takes };
    let is_taken = match (path.first(), usage) {
        (None, Usage::Method(name)) => takes_receiver(cx, state, &Val::Agg(agg.clone()), name),
        (None, Usage::Calls) => matches!(agg.shape, AggKind::Once(_)),
        (None, _) => true,
        (Some(step), _) => *step == Step::Subslice && usage == Usage::Takes,
    };
    let (inner, rest) = match path.split_first() {
        _ if is_taken => return true,
        // Only a `Box` lets its content be moved out, and it does so with or without a `*`.
        _ if agg.adt() == Some(cx.program.library().boxed) => {
            let block = cx.layout.child(cell, sym::BLOCK);
            (cells::materialise(cx, state, block).as_ptr(), path.strip_prefix(&[Step::Deref]).unwrap_or(path))
        }
        Some((&step, rest)) => (field_of(&agg, step).map(|name| cx.layout.child(cell, name)), rest),
        None => return false,
    };
    inner.is_some_and(|inner| consumes(cx, state, inner, rest, usage, hops - 1))
}

fn takes_receiver(cx: &Context<'_>, state: &State, value: &Val, name: Sym) -> bool {
    let own = cx.layout.adt_of(state, value).map(|adt| cx.program.candidates(adt, name)).unwrap_or_default();
    let method = own.first().copied().or_else(|| overload::loose_method(cx, value, name, true));
    let receiver = method.and_then(|method| cx.program.signature(method).receiver);
    matches!(receiver, Some(Receiver::Value | Receiver::Wrapped)) || (method.is_none() && name == sym::INTO)
}

/// What a closure holds for the place at `cell`. `|| drop(pair.left)` holds a struct with only
/// `left` in it, and the rest of `pair` stays where it is.
fn capture(cx: &mut Context<'_>, state: &mut State, cell: Ptr, needs: &[Needed<'_>]) -> Val {
    if !needs.iter().any(|need| need.is_moved) {
        return Val::alias(cell);
    } else if !cx.layout.has_glue(&cx.layout.read(state, cell)) {
        return cells::copy_of(cx, state, cell);
    }
    let Val::Agg(agg) = cells::materialise(cx, state, cell) else { return cells::take(cx, state, cell) };
    let is_struct = match agg.shape {
        AggKind::Adt(adt, _) => {
            !cx.program.is_model(adt)
                && cx.program.adts[adt].kind != AdtKind::Union
                && cx.program.variants(adt).len() == 1
        }
        shape => shape == AggKind::Tuple,
    };
    let field = |need: &Needed<'_>| field_of(&agg, *need.path.first()?);
    if !is_struct || needs.iter().any(|need| field(need).is_none()) {
        return cells::take(cx, state, cell);
    }
    // Rust lets no field be moved out of a type with a `Drop`. So `move || owner.name` captures all of `owner`,
    // unless `name` is `Copy`.
    if cx.layout.is_owner(&agg) {
        let mut are_copied = Some(true);
        for name in needs.iter().filter(|need| need.is_moved).filter_map(field) {
            let inner = cx.layout.child(cell, name);
            are_copied = both(are_copied, is_copy_field(cx, state, inner));
        }
        match are_copied {
            Some(true) => {}
            Some(false) => return cells::take(cx, state, cell),
            None => {
                escape_cell(cx, state, cell, Reason::TypeNotFollowed);
                return Val::UNKNOWN;
            }
        }
    }
    let mut fields = Vec::new();
    for &(name, _) in &agg.fields {
        let here = needs.iter().filter(|need| field(need) == Some(name));
        let deeper: Vec<_> = here.map(|need| Needed { path: &need.path[1..], ..*need }).collect();
        if !deeper.is_empty() {
            let inner = cx.layout.child(cell, name);
            fields.push((name, capture(cx, state, inner, &deeper)));
        }
    }
    Val::agg(AggKind::Tuple, fields)
}

/// `None` if that is not known.
fn is_copy_field(cx: &Context<'_>, state: &State, field: Ptr) -> Option<bool> {
    match cx.layout.read(state, field) {
        value if cx.layout.has_glue(&value) => Some(false),
        Val::Int(_) | Val::Function(_) => Some(true),
        _ => is_copy_ty(cx, cx.layout.declared_ty(state, field)?, bounds::COPY_TYPE_DEPTH),
    }
}

fn is_copy_ty(cx: &Context<'_>, ty: TyId, depth: usize) -> Option<bool> {
    let depth = depth.checked_sub(1)?;
    let all = |types: &[TyId]| types.iter().map(|&ty| is_copy_ty(cx, ty, depth)).reduce(both).unwrap_or(Some(true));
    let library = cx.program.library();
    match cx.program.ty(ty) {
        Ty::Unknown | Ty::Param(_) => None,
        // In a type with a `Drop`, a field such as `sys::Handle` from an unread crate is nearly always a C handle,
        // and those are `Copy`.
        Ty::Number | Ty::Pointer { .. } | Ty::External(_) => Some(true),
        Ty::Reference { mutable, .. } => Some(!mutable),
        Ty::Tuple(types) => all(&types),
        Ty::List(of) => all(&[of]),
        Ty::Adt(adt, _) if adt == library.non_null => Some(true),
        Ty::Adt(adt, arguments) if cx.layout.is_option_or_result(adt) || adt == library.manually_drop => {
            all(&arguments)
        }
        Ty::Adt(adt, _) => Some(cx.program.adts[adt].is_copy),
    }
}

/// The closure, which may be boxed, is known only as an `FnOnce` from here on.
pub(crate) fn make_once(cx: &Context<'_>, state: &mut State, value: &mut Val) {
    let Val::Agg(agg) = value else { return };
    if let AggKind::Closure(body) = agg.shape {
        Agg::edit(agg).shape = AggKind::Once(body);
    } else if agg.adt() == Some(cx.program.library().boxed)
        && let Some(block) = agg.field(sym::BLOCK).and_then(Val::as_ptr)
        && let Val::Agg(boxed) = cx.layout.read(state, block)
        && let AggKind::Closure(body) = boxed.shape
    {
        cx.layout.write(
            state,
            block,
            Agg::new(AggKind::Once(body), boxed.fields.clone(), boxed.missing.clone()).into(),
        );
    }
}

/// Calls the closure in `cell`. One that is `FnOnce` is used up, with all that it has captured.
pub(crate) fn call_closure(
    interp: &mut Interpreter<'_>,
    state: State,
    cell: Ptr,
    shape: AggKind,
    mut args: Vec<Val>,
) -> Outcomes {
    let (AggKind::Closure(body) | AggKind::Once(body)) = shape else { return interp.call_unseen(state, args) };
    args.insert(0, cell.with(UNIQUE));
    let types = match interp.layout.read(&state, cell) {
        Val::Agg(closure) if let Val::Lazy(carried) = closure.missing => carried.ty,
        _ => TyId::UNKNOWN,
    };
    let generics = Generics { types, ..interp.cx.frame.mode.generics };
    let outcomes = interp.in_closure(body, |this| this.call_body(state, body, args, generics, None));
    if shape == AggKind::Closure(body) {
        return outcomes;
    }
    interp.then(outcomes, |this, state, result| {
        this.drop_in_place(state, cell).into_iter().map(|(state, _)| (state, result.clone())).collect()
    })
}

/// The future that calling an async function or closure gives. Its body has not started.
pub(crate) fn defer(cx: &mut Context<'_>, callee: Val, args: Vec<Val>) -> Val {
    let call = Val::positional(AggKind::Deferred, [callee, Val::positional(AggKind::Tuple, args)]);
    Val::positional(AggKind::Adt(cx.program.library().future, 0), [call])
}

/// Makes the call that `defer` put off.
pub(crate) fn call_deferred(interp: &mut Interpreter<'_>, mut state: State, cell: Ptr) -> Outcomes {
    let call = cells::take(&mut interp.cx, &mut state, cell);
    let Val::Agg(agg) = &call else { return interp.call_unseen(state, vec![call]) };
    let [(_, callee), (_, Val::Agg(args))] = &agg.fields[..] else { return interp.call_unseen(state, vec![call]) };
    let args = args.fields.iter().map(|arg| arg.1.clone()).collect();
    if let Val::Function(Target::Function(id)) = *callee {
        return interp.enter_definition(state, id, args, None);
    }
    let closure = callee.as_ptr().unwrap_or_else(|| state.temporary(callee.clone()));
    match interp.layout.read(&state, closure) {
        Val::Agg(agg) => call_closure(interp, state, Ptr { kind: PointerKind::Place, ..closure }, agg.shape, args),
        _ => interp.call_unseen(state, args),
    }
}

/// What a model's wrapper holds, such as the closure in `AssertUnwindSafe(f)` or the body of a future.
pub(crate) fn wrapped<'v>(cx: &Context<'_>, agg: &'v Agg) -> Option<&'v Val> {
    agg.adt().filter(|&adt| cx.program.is_model(adt) && cx.program.adts[adt].kind == AdtKind::Struct)?;
    agg.field(Sym::position(0))
}

/// Looks for faults in a closure or a future that escapes, by running it on a copy of the state.
pub(crate) fn try_closure(interp: &mut Interpreter<'_>, state: &State, value: &Val, calls: usize) {
    let value = value
        .as_ptr()
        .filter(|ptr| ptr.is_reference())
        .map_or_else(|| value.clone(), |ptr| interp.layout.read(state, ptr));
    let Val::Agg(agg) = &value else { return };

    match agg.shape {
        _ if let Some(inner) = wrapped(&interp.cx, agg) => return try_closure(interp, state, inner, 1),
        AggKind::Closure(body) | AggKind::Once(body) if interp.times_running(body) == 0 => {}
        AggKind::Deferred => {}
        _ => return,
    }
    let mut trial = state.clone();
    let closure = trial.temporary(value);
    let mut outcomes = one(trial, Val::Nothing);
    for _ in 0..calls {
        outcomes = interp.then(outcomes, |this, state, _| this.call_value(state, closure, Vec::new()));
    }
    for (mut state, result) in outcomes {
        try_closure(interp, &state, &result, 1);
        escape(&mut interp.cx, &mut state, &result, Reason::UnseenCode);
        ownership::collect(&mut interp.cx, &mut state);
    }
}

/// An owner that the closure or function gives for unknown arguments, if it makes one from nothing that is tracked.
pub(crate) fn owner_made_by(interp: &mut Interpreter<'_>, state: &State, callable: &Val) -> Option<Instance> {
    let args = match callable {
        Val::Agg(agg)
            if let AggKind::Closure(body) = agg.shape
                && interp.times_running(body) == 0 =>
        {
            Vec::new()
        }
        Val::Function(Target::Function(id)) if interp.program.functions[*id].kind == FnKind::Rust => vec![Val::UNKNOWN],
        _ => return None,
    };
    let mut trial = state.clone();
    let cell = trial.temporary(callable.clone());
    let outcomes = interp.call_value(trial, cell, args);
    let is_new_owner = |(trial, made): &(State, Val)| {
        let ty = generics::type_of(&interp.cx, trial, made, bounds::SHOWN_TYPE_DEPTH);
        let reach = Reach::from(trial, [made]);
        let is_new = |&obj: &ObjId| obj > cell.obj || trial[obj].origin() == Origin::Literal;
        let is_tracked = |&obj: &ObjId| trial[obj].is_owned();
        interp.program.holds_owner(ty)
            && reach.objects().iter().all(is_new)
            && reach.objects().iter().any(is_tracked)
            && trial.cfg() == state.cfg()
    };
    outcomes.into_iter().find(is_new_owner).map(|(trial, made)| Instance::exactly(&trial, made))
}

/// The aggregate's own field that the step leads to.
fn field_of(agg: &Agg, step: Step) -> Option<Sym> {
    let name = match step {
        Step::Field(name) => name,
        Step::FromEnd(count) => Sym::position(agg.fields.len().checked_sub(count + 1)?),
        Step::Deref | Step::Index | Step::Subslice => return None,
    };
    agg.field(name).map(|_| name)
}

/// `a && b`, where `None` is not known.
fn both(a: Option<bool>, b: Option<bool>) -> Option<bool> {
    match (a, b) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        _ => a.and(b),
    }
}
