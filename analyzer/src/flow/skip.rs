//! Calls that need not be followed.
//!
//! A function that other modules can call is an entry point in its own right. Its callers need to
//! look inside only if it can change what they own, or return something that they will. In a quick
//! run not even then, as long as they hold nothing but whole owners: those are taken to be in any state.

use super::context::Context;
use super::strategy::Calls;
use super::transfer::escaping::escape;
use super::transfer::ownership;
use super::{Outcomes, one};
use crate::base::symbol::sym;
use crate::domain::{Lazy, ObjId, Origin, Reach, Reason, State, Val};
use crate::index::{AdtId, CrateRole, FnId, FnKind, Outline, Ty, TyId};
use crate::ir::PointerKind;
use crate::syntax::rust::item::Visibility;

/// A body of up to this many tokens is a getter or a test, whose result a caller may branch on.
const SHORT: usize = 48;
/// One of up to this many is followed for the owner that it returns, which may share its value.
const CHEAP: usize = 96;
/// How deep inside a type a pointer is looked for.
const DEPTH: usize = 4;

/// How a call is answered without looking inside.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// It concerns nothing that is tracked.
    Unconcerned,
    /// It takes and returns owners, of whose values the caller has no copy.
    WithOwners,
}

pub(crate) fn passing_over(cx: &Context<'_>, state: &State, id: FnId, args: &[Val]) -> Option<Pass> {
    let (function, result) = (&cx.program.functions[id], cx.program.signature(id).result);
    let is_quick = cx.frame.mode.calls == Calls::Few && !cx.env.skipping.enters_all;
    let is_harmless = is_quick && cx.env.skipping.harmless.contains(&id);
    let is_exposed = function.visibility != Visibility::Private || cx.program.is_public(id);
    let is_needed =
        function.role == CrateRole::Model || cx.program.is_drop(id) || cx.env.skipping.suspects.borrow().contains(&id);
    if is_needed || !(is_exposed || is_harmless) {
        return None;
    }
    // Until C's result is tested, what it is compared with or turned into decides what became of a value.
    let decides = |obj: ObjId| state[obj].relations().decides() && !state[obj].relations().is_tested();
    if args.iter().any(|arg| arg.any_object(&decides)) || (function.kind == FnKind::Const && state.ids().any(decides)) {
        return None;
    }
    let length = function.body.as_ref().map_or(0, |body| body.len());
    let is_plain = matches!(cx.program.ty(result), Ty::Adt(adt, _) if !cx.layout.is_option_or_result(adt));
    let result_matters = |pass| Outline::of(cx.program, id).has_result() && type_matters(cx, result, DEPTH, pass);
    let any_argument_matters =
        |pass| args.iter().any(|arg| argument_matters(cx, state, arg, !function.is_unsafe, is_plain, pass));
    if (length > SHORT || (is_plain && function.kind != FnKind::Const))
        && !result_matters(Pass::Unconcerned)
        && !any_argument_matters(Pass::Unconcerned)
    {
        return Some(Pass::Unconcerned);
    }
    let shortest = if result != TyId::UNKNOWN && result_matters(Pass::Unconcerned) { CHEAP } else { SHORT };
    if !is_quick || cx.is_finalising() || function.is_unsafe || length <= shortest || args.is_empty() {
        return None;
    }
    // What a harmless function returns under an unknown type is no pointer.
    let is_opaque = is_harmless && result == TyId::UNKNOWN;
    ((is_opaque || !result_matters(Pass::WithOwners)) && !any_argument_matters(Pass::WithOwners))
        .then_some(Pass::WithOwners)
}

pub(crate) fn pass_over(cx: &mut Context<'_>, mut state: State, id: FnId, args: &[Val], pass: Pass) -> Outcomes {
    if !cx.frame.calls.passed_over.contains(&id) {
        cx.frame.calls.passed_over.push(id);
    }
    let signature = cx.program.signature(id);
    for (arg, &(_, ty)) in args.iter().zip(&signature.params) {
        match (arg.as_ptr(), cx.program.ty(ty)) {
            (Some(ptr), _) if ptr.is_read_only() && !(pass == Pass::WithOwners && reaches_cell(cx, &state, arg)) => {
                ownership::touch(cx, &mut state, ptr.obj, None)
            }
            (Some(ptr), _) if ptr.is_symbolic() => {}
            (Some(ptr), Ty::Reference { to, .. }) if pass == Pass::WithOwners => {
                cx.layout.write(&mut state, ptr, Lazy::of(to, true))
            }
            _ => escape(cx, &mut state, arg, Reason::SkippedCall),
        }
    }
    if Outline::of(cx.program, id).diverges() {
        return Outcomes::new();
    }
    one(state, Lazy::of(signature.result, pass == Pass::WithOwners))
}

/// Whether a result of the type can be or hold a pointer that someone frees.
fn type_matters(cx: &Context<'_>, ty: TyId, depth: usize, pass: Pass) -> bool {
    let inner = |ty| depth > 0 && type_matters(cx, ty, depth - 1, pass);
    let library = cx.program.library();
    match cx.program.ty(ty) {
        Ty::Number => false,
        Ty::Unknown | Ty::Param(_) => depth == DEPTH,
        Ty::Pointer { .. } | Ty::External(_) => depth > 2,
        Ty::Reference { to, .. } | Ty::List(to) => inner(to),
        Ty::Tuple(all) => all.iter().any(|&ty| inner(ty)),
        // Only a `Result`'s success is of interest.
        Ty::Adt(adt, arguments) if cx.layout.is_option_or_result(adt) => arguments.first().is_some_and(|&ty| inner(ty)),
        Ty::Adt(adt, _) if adt == library.vol => true,
        Ty::Adt(adt, _) if adt == library.c_string => depth > 2 && pass == Pass::Unconcerned,
        Ty::Adt(adt, _) if adt == library.non_null => depth > 2,
        Ty::Adt(adt, arguments) if cx.program.is_model(adt) => arguments.iter().any(|&ty| inner(ty)),
        Ty::Adt(adt, _) if cx.program.implements(adt, sym::FOREIGN_TYPE_REF) => true,
        Ty::Adt(adt, _) if cx.program.adts[adt].drop.is_some() => {
            pass == Pass::Unconcerned || cx.layout.has_part(adt, library.vol, 2)
        }
        Ty::Adt(adt, _) => {
            matches!(cx.program.variants(adt), [only] if only.fields.iter().any(|field| inner(cx.program.field_ty(adt, field, &[]))))
        }
    }
}

/// A safe function cannot take or change what it is only shown, except through a `Cell`.
/// One that returns a plain value, such as an error, does not pass on what a status means.
fn argument_matters(cx: &Context<'_>, state: &State, arg: &Val, is_safe: bool, is_plain: bool, pass: Pass) -> bool {
    let is_shown = is_safe
        && arg.as_ptr().is_some_and(|ptr| ptr.kind == PointerKind::Reference { mutable: false })
        && !reaches_cell(cx, state, arg);
    if let Some(number) = arg.as_ptr().filter(|ptr| ptr.kind == PointerKind::Number) {
        let object = &state[number.obj];
        return object.is_owned() || (object.status().is_some() && !is_plain);
    }
    let reach = Reach::from(state, [arg]);

    // Safe code cannot free a slice or a string that it borrows.
    let is_buffer = |obj: ObjId| {
        let is_borrowed = |value: &Val| value.as_ptr().is_some_and(|ptr| ptr.obj == obj && ptr.is_reference());
        let in_field =
            |value: &Val| matches!(value, Val::Agg(agg) if agg.fields.iter().any(|field| is_borrowed(&field.1)));
        pass == Pass::WithOwners
            && state[obj].is_live()
            && (is_borrowed(arg) || reach.objects().iter().any(|&holder| in_field(state[holder].content())))
    };
    let is_only_in_owner = |obj: ObjId| {
        let object = &state[obj];
        let outside = state.objects().filter(|(other, _)| !reach.contains(*other)).map(|(_, other)| other.content());
        pass == Pass::WithOwners
            && !object.is_held_outside()
            && !object.is_harmed()
            && (object.is_owned() || object.origin() == Origin::FromCaller)
            && !outside.chain([arg]).any(|value| value.any_object(&|other| other == obj))
    };
    value_matters(cx, arg, is_shown, pass)
        || reach.objects().iter().any(|&obj| {
            let object = &state[obj];
            let is_tracked = object.origin().is_resource() || matches!(object.origin(), Origin::Lent | Origin::Runtime);
            (is_tracked && !is_shown && !is_only_in_owner(obj) && !is_buffer(obj))
                || value_matters(cx, object.content(), is_shown, pass)
        })
}

fn value_matters(cx: &Context<'_>, value: &Val, is_shown: bool, pass: Pass) -> bool {
    let library = cx.program.library();
    match value {
        Val::Function(_) => true,
        Val::Lazy(lazy) if pass == Pass::WithOwners => {
            cx.program.adt_of(lazy.ty).is_some_and(|adt| adt == library.vol || cx.layout.has_part(adt, library.vol, 1))
        }
        Val::Lazy(lazy) => lazy.live && !is_shown && lazy.ty != TyId::UNKNOWN && type_matters(cx, lazy.ty, DEPTH, pass),
        Val::Agg(agg) => {
            agg.shape.is_code()
                || agg
                    .adt()
                    .is_some_and(|adt| adt == library.vol || (adt == library.unsafe_cell && pass == Pass::Unconcerned))
                || (!is_shown && pass == Pass::Unconcerned && cx.layout.is_owner(agg))
                || agg.fields.iter().any(|field| value_matters(cx, &field.1, is_shown, pass))
        }
        _ => false,
    }
}

/// Whether something has been learnt of a `Cell` that the argument reaches.
fn reaches_cell(cx: &Context<'_>, state: &State, arg: &Val) -> bool {
    fn has_cell(value: &Val, cell: AdtId) -> bool {
        let Val::Agg(agg) = value else { return false };
        let is_known = |field: &Val| agg.adt() == Some(cell) && !matches!(field, Val::Lazy(_));
        agg.fields.iter().any(|field| is_known(&field.1) || has_cell(&field.1, cell))
    }
    let cell = cx.program.library().unsafe_cell;
    Reach::from(state, [arg]).objects().iter().any(|&obj| has_cell(state[obj].content(), cell))
}
