//! The one kind of call that may be skipped: it costs too much, and concerns nothing that is tracked.
//!
//! Every call is entered. But a parser or a formatter can have more paths than its caller can afford,
//! so a call that [`is_unconcerned`] is only attempted. If that fails, three things keep the skip safe:
//!
//! - The callee is an entry point itself, so its own faults and limits are still reported.
//! - It can neither free nor return what the caller tracks, so the caller's faults are still there.
//! - Its result is unknown. Where that could have told what an owner holds, later findings are `possible`.

use super::context::Context;
use super::language::statics;
use super::transfer::escaping::escape;
use super::{Outcomes, one};
use crate::base::bounds;
use crate::base::symbol::sym;
use crate::domain::{Lazy, ObjId, Object, Origin, Ptr, Reach, Reason, SHARED, State, Val};
use crate::index::{AdtId, AdtKind, CrateRole, FnId, Outline, Ty, TyId};
use crate::ir::PointerKind;
use crate::syntax::rust::cfg::{Does, Unread};
use crate::syntax::rust::item::Visibility;

pub(crate) fn is_unconcerned(cx: &Context<'_>, state: &State, id: FnId, args: &[Val]) -> bool {
    let (program, function) = (cx.program, &cx.program.functions[id]);
    let is_exposed = function.visibility != Visibility::Private || program.is_public(id);
    if !is_exposed || function.role == CrateRole::Model || program.is_drop(id) {
        return false;
    }
    // Until C's result is tested, what it is compared with or turned into decides what became of a value.
    let decides = |obj: ObjId| state[obj].relations().decides() && !state[obj].relations().is_tested();
    let result_matters = Outline::of(program, id).has_result() && type_matters(cx, program.signature(id).result, 0);
    !result_matters
        && !args.iter().any(|arg| arg.any_object(&decides) || argument_matters(cx, state, arg, !function.is_unsafe))
}

/// In `if rc != 0 { return Err(Error::from_code(rc)) }`, the test has settled what C did. What the callee
/// then makes of `rc` must not put that in doubt. Test: `drop_shapes/status_turned_into_error`.
pub(crate) fn detach_results(state: &mut State, args: &[Val]) {
    for obj in args.iter().filter_map(Val::as_object) {
        if state[obj].relations().decides() {
            state[obj].relations_mut().take_decided();
        }
    }
}

pub(crate) fn skip(cx: &mut Context<'_>, mut state: State, id: FnId, args: &[Val]) -> Outcomes {
    if !cx.frame.calls.skipped.contains(&id) {
        cx.frame.calls.skipped.push(id);
    }
    for arg in args {
        match arg.as_ptr() {
            Some(ptr) if ptr.is_read_only() || ptr.is_symbolic() => {}
            _ => escape(cx, &mut state, arg, Reason::SkippedCall),
        }
    }
    statics::forget(cx, &mut state);
    let program = cx.program;
    if Outline::of(program, id).diverges() {
        return Outcomes::new();
    }
    if may_tell_of_owner(cx, &state, id, args) {
        let guess =
            Unread { name: Some(program.functions[id].name), span: cx.frame.written.span, does: Does::ReturnAnything };
        program.cfgs.assume(state.cfg_mut(), program.cfgs.crossing(guess), true);
    }
    one(state, Lazy::of(program.signature(id).result, false))
}

/// Whether the call is like `self.is_open()`, whose answer can say what an owner holds. A `Result` only
/// says that something can fail, and the path on which it does not is real.
fn may_tell_of_owner(cx: &Context<'_>, state: &State, id: FnId, args: &[Val]) -> bool {
    let (program, result) = (cx.program, cx.program.signature(id).result);
    let can_be_tested = match program.ty(result) {
        Ty::Adt(adt, _) => program.adts[adt].kind == AdtKind::Enum && adt != program.library().result,
        ty => ty == Ty::Number,
    };
    let shows_owner = |ptr: Ptr| ptr.is_reference() && cx.layout.has_glue(&cx.layout.read(state, ptr));
    can_be_tested && args.iter().filter_map(Val::as_ptr).any(shows_owner)
}

/// Whether a value of the type can be or hold a pointer that someone frees. The type is `depth` types
/// inside the one that was asked about.
fn type_matters(cx: &Context<'_>, ty: TyId, depth: usize) -> bool {
    let (program, library) = (cx.program, cx.program.library());
    let inner = |ty| depth < bounds::OWNER_TYPE_DEPTH && type_matters(cx, ty, depth + 1);
    let is_near = depth < bounds::POINTER_TYPE_DEPTH;
    match program.ty(ty) {
        Ty::Number => false,
        Ty::Unknown | Ty::Param(_) => depth == 0,
        Ty::Pointer { .. } | Ty::External(_) => is_near,
        Ty::Reference { to, .. } | Ty::List(to) => inner(to),
        Ty::Tuple(all) => all.iter().any(|&ty| inner(ty)),
        // Only a `Result`'s success is of interest.
        Ty::Adt(adt, arguments) if cx.layout.is_option_or_result(adt) => arguments.first().is_some_and(|&ty| inner(ty)),
        Ty::Adt(adt, _) if adt == library.vol => true,
        Ty::Adt(adt, _) if adt == library.c_string || adt == library.non_null => is_near,
        Ty::Adt(adt, arguments) if program.is_model(adt) => arguments.iter().any(|&ty| inner(ty)),
        Ty::Adt(adt, _) if program.adts[adt].drop.is_some() || program.implements(adt, sym::FOREIGN_TYPE_REF) => true,
        Ty::Adt(adt, _) => {
            matches!(program.variants(adt), [only] if only.fields.iter().any(|field| inner(program.field_ty(adt, field, &[]))))
        }
    }
}

/// A safe function cannot take or change what it is only shown, except through a `Cell`. It can still
/// use a value that has been freed.
fn argument_matters(cx: &Context<'_>, state: &State, arg: &Val, is_safe: bool) -> bool {
    if let Some(number) = arg.as_ptr().filter(|ptr| ptr.kind == PointerKind::Number) {
        return state[number.obj].is_owned();
    }
    let reach = Reach::from(state, [arg]);
    let objects = || reach.objects().iter().map(|&obj| &state[obj]);
    let is_shown = is_safe
        && arg.as_ptr().is_some_and(|ptr| ptr.kind == SHARED)
        && !objects().any(|object| has_known_cell(object.content(), cx.program.library().unsafe_cell));
    let matters = |object: &Object| {
        let is_tracked = object.origin().is_resource() || matches!(object.origin(), Origin::Lent | Origin::Runtime);
        (is_tracked && !is_shown) || cx.is_watched(object) || value_matters(cx, object.content(), is_shown)
    };
    value_matters(cx, arg, is_shown) || objects().any(matters)
}

fn value_matters(cx: &Context<'_>, value: &Val, is_shown: bool) -> bool {
    let library = cx.program.library();
    match value {
        Val::Function(_) => true,
        Val::Lazy(lazy) => lazy.live && !is_shown && lazy.ty != TyId::UNKNOWN && type_matters(cx, lazy.ty, 0),
        Val::Agg(agg) => {
            agg.shape.is_code()
                || agg.adt().is_some_and(|adt| adt == library.vol || adt == library.unsafe_cell)
                || (!is_shown && cx.layout.is_owner(agg))
                || agg.fields.iter().any(|field| value_matters(cx, &field.1, is_shown))
        }
        _ => false,
    }
}

/// Whether something has been learnt of a `Cell` in the value.
fn has_known_cell(value: &Val, cell: AdtId) -> bool {
    let Val::Agg(agg) = value else { return false };
    let is_known = |field: &Val| agg.adt() == Some(cell) && !matches!(field, Val::Lazy(_));
    agg.fields.iter().any(|field| is_known(&field.1) || has_known_cell(&field.1, cell))
}
