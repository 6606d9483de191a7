//! Calls of C functions that have neither a contract nor a body. This describes the arguments, and
//! `foreign` guesses a clause for each.

use finalint_rules::conventions;

use super::call::CCall;
use super::{clause, custody, effect};
use crate::base::symbol::{Sym, sym};
use crate::domain::{Debt, Layout, ObjId, Origin, Ptr, State, Suspicion, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::strategy::Purpose;
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, counts, ownership, status, store, typing};
use crate::flow::{Basis, Outcomes, one, overwrite};
use crate::foreign::{Argument, CUse, Candidate, Effect, Guess, Knowledge};
use crate::index::Ty;
use crate::ir::{AggKind, PointerKind};

/// How a call gets at a value.
#[derive(Clone, Copy)]
pub(crate) enum Passed {
    Value(Ptr),
    Address(Ptr),
}

pub(crate) fn call_unknown(interp: &mut Interpreter<'_>, mut state: State, call: &CCall) -> Outcomes {
    let symbol = call.function.symbol;
    interp.cx.note_call(symbol, Basis::Guess);
    if interp.cx.semantics().is_evidence && interp.env.evidence.looks_like_macro(symbol) {
        return interp.call_unseen(state, call.args.clone());
    }
    let is_getter = custody::is_getter(&interp.cx, &state, call);
    let (candidates, values) = destructor_candidates(&mut interp.cx, &mut state, call);
    if !interp.cx.is_learning() {
        let destructors = &interp.env.owners.destructors;
        let destroyed = call.function.destroyed(destructors, &candidates).filter(|_| {
            destructors.get(symbol).is_some() || !values.iter().any(|&value| has_idle_owner(interp, &state, value))
        });
        for index in 0..call.args.len() {
            match destroyed == Some(index) || is_own_finaliser(interp, &mut state, call, index) {
                true => guess_destroyed(interp, &mut state, call, index),
                false => guess_argument(interp, &mut state, call, index),
            }
        }
    } else {
        learn(&mut interp.cx, &mut state, call, &candidates, &values);
    }
    let result = unknown_result(&mut interp.cx, &mut state, call);
    if let Some(status) = result.as_object().filter(|_| is_getter) {
        state[status].relations_mut().set_of_getter();
    }
    one(state, result)
}

/// While a `Drop` is studied, takes the call for its destructor until a later one shows otherwise.
fn learn(cx: &mut Context<'_>, state: &mut State, call: &CCall, candidates: &[Candidate], values: &[ObjId]) {
    let symbol = call.function.symbol;
    // A field of a type that was not read may have a `Drop` of its own, which frees what this one only closes.
    // Test: `advice/close_on_handle_of_unknown_type`.
    let may_only_close = conventions::may_only_close(&cx.program.symbols.text(symbol));
    let (others, own): (Vec<_>, Vec<_>) =
        candidates.iter().zip(values).partition(|&(_, &value)| may_only_close && is_in_unread_struct(state, value));
    let is_on_borrowed = !others.is_empty()
        || call.args.iter().filter_map(Val::as_object).any(|value| is_another_owners(cx, state, value));
    match own.last() {
        // In `if lib_free(p) != 0 { lib_errno(p) }`, the getter only asks why the destructor failed.
        // Test: `advice/error_is_read_after_the_release`.
        Some(&(_, &value)) if !call.function.is_named_to_release() && is_named_freed(cx, state, value) => {
            cx.learned.add_after_release(symbol)
        }
        Some(&(last, &value)) => {
            note_later_call(cx, state, value, symbol);
            state[value].suspect(Suspicion::LastSeen(last.as_destructor(symbol)));
            if own.len() > 1 {
                cx.learned.add_ambiguous(symbol);
            }
        }
        None if is_on_borrowed => cx.learned.add_on_borrowed(symbol),
        // In `if depth(vm) > self.top { set_top(vm, self.top) }`, the getter has not freed `vm`.
        None => {
            for value in call.args.iter().filter_map(Val::as_object) {
                if matches!(state[value].suspicion(), Some(Suspicion::LastSeen(earlier)) if !cx.c_function(earlier.symbol).is_named_to_release())
                {
                    note_later_call(cx, state, value, symbol);
                }
            }
        }
    }
}

/// Whether the last call that had the value is named to free it, and not just to close it.
fn is_named_freed(cx: &Context<'_>, state: &State, value: ObjId) -> bool {
    let Some(Suspicion::LastSeen(CUse { symbol, .. })) = state[value].suspicion() else { return false };
    cx.c_function(symbol).is_named_to_release() && !conventions::may_only_close(&cx.program.symbols.text(symbol))
}

/// Whether the value is in a field that a `Drop` frees, and that `Drop` is not running. The study of `Drop`s sees
/// this too, but not through a type that differs by `cfg`. Test: `advice/permit_releases_a_semaphore`.
fn has_idle_owner(interp: &mut Interpreter<'_>, state: &State, value: ObjId) -> bool {
    let owners = store::owner_types(&interp.cx, state, value).into_iter();
    let drops: Vec<_> = owners.filter_map(|adt| interp.program.adts[adt].drop).collect();
    !drops.is_empty()
        && drops.into_iter().all(|drop| interp.times_running(interp.env.bodies.of(interp.program, drop)) == 0)
}

/// The `Drop` that is being studied passes the value to `symbol`, so the call that had it last was no destructor.
pub(crate) fn note_later_call(cx: &mut Context<'_>, state: &mut State, value: ObjId, symbol: Sym) {
    if let Some(Suspicion::LastSeen(earlier)) = state[value].suspicion() {
        cx.learned.add_sequence(earlier.symbol, symbol);
    }
    state[value].clear_suspicion();
}

/// Whether the `Drop` that is being studied has found the value in an owner of another type. A permit that calls
/// `ReleaseSemaphore(self.client.handle.0)` does not free the handle. Test: `advice/permit_releases_a_semaphore`.
fn is_another_owners(cx: &Context<'_>, state: &State, value: ObjId) -> bool {
    cx.is_learning() && state[value].origin() == Origin::Lent && state[value].is_shared()
}

fn is_in_unread_struct(state: &State, value: ObjId) -> bool {
    state.objects().any(|(_, object)| {
        object.is_inline_value()
            && matches!(object.content(), Val::Agg(agg) if agg.adt().is_none())
            && object.content().any_object(&|held| held == value)
    })
}

/// What the call returns, or stores through the parameter. It has to be released if the package does so elsewhere.
pub(super) fn made_by(cx: &mut Context<'_>, state: &mut State, call: &CCall, param: Option<usize>) -> Val {
    let symbol = call.function.symbol;
    let is_new = cx.env.owners.inferred.makers.contains_key(&(symbol, param))
        && !cx.semantics().is_evidence
        && param.is_none_or(|index| custody::has_one_meaning(cx, call, index));
    // A struct or a number may stand for something that needs no release, as a tagged value or a null handle does.
    let declared =
        param.map_or(Some(call.declared_result(cx.program)), |index| Some(call.declared_pointee(cx.program, index)?.1));
    let is_new = is_new && declared.is_none_or(|ty| !matches!(cx.program.ty(ty), Ty::Adt(..) | Ty::Number));
    let c = CUse { symbol, param, guess: is_new.then_some(Guess::Makes) };
    let made = clause::made_as(cx, state, Origin::Foreign, Some(c));
    if is_new {
        // Nothing says how the call tells of failure, which may be by another call, as `lib_last_status()` is.
        made.objects(&mut |obj| state[obj].incur(Debt::Unconfirmed, None));
    }
    made
}

pub(crate) fn unknown_result(cx: &mut Context<'_>, state: &mut State, call: &CCall) -> Val {
    let result = made_by(cx, state, call, None);
    if let Some(new) =
        result.as_object().filter(|_| !cx.env.owners.inferred.copiers.contains_key(&call.function.symbol))
    {
        for obj in call.args.iter().filter_map(Val::as_object) {
            if state[obj].is_live() {
                state[new].relations_mut().add_source(obj);
            }
        }
    }
    let told = status::told_by(state, &call.args);
    let result = status::relay(state, &told, result);
    typing::coerce(cx, state, result, call.declared_result(cx.program))
}

pub(crate) fn passed(cx: &mut Context<'_>, state: &mut State, ptr: Ptr) -> Passed {
    let origin = state[ptr.obj].origin();
    let is_interior = state.block(ptr.obj) != ptr.obj && !origin.is_cell();
    let is_value =
        ptr.is_symbolic() || origin.is_resource() || matches!(origin, Origin::Lent | Origin::Literal) || is_interior;
    if ptr.is_whole() && is_value {
        Passed::Value(ptr)
    } else {
        Passed::Address(effect::innermost_cell(cx, state, ptr))
    }
}

/// The arguments that a finaliser may be passing in order to free them, the likeliest last, and their values.
fn destructor_candidates(cx: &mut Context<'_>, state: &mut State, call: &CCall) -> (Vec<Candidate>, Vec<ObjId>) {
    if !cx.is_finalising() || !call.function.may_be_destructor() {
        return Default::default();
    }
    let mut all = Vec::new();
    for (index, arg) in call.args.iter().enumerate() {
        let (value, is_by_address) = match arg.as_ptr().map(|ptr| passed(cx, state, ptr)) {
            Some(Passed::Value(value)) => (Some(value), false),
            Some(Passed::Address(cell)) if !cell.is_read_only() => (cells::materialise(cx, state, cell).as_ptr(), true),
            _ => continue,
        };
        if let Some(value) = value.filter(|value| {
            state[value.obj].origin() != Origin::Untracked
                && !value.is_reference()
                && !is_another_owners(cx, state, value.obj)
        }) {
            all.push((Candidate { index, is_by_address, is_number: value.kind == PointerKind::Number }, value.obj));
        }
    }
    all.iter().copied().filter(|one| call.function.may_destroy(one.0, all.iter().map(|other| other.0))).unzip()
}

/// Whether the argument is the address of a volatile's cell, and the function is that cell's finaliser. Then it
/// empties the cell, and does not fill it. Test: `volatile_bindings/unknown_struct`.
fn is_own_finaliser(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize) -> bool {
    let Some(cell) = call.args[index].as_ptr().filter(|cell| cell.is_whole()) else { return false };
    if interp.cx.is_finalising()
        || state[cell.obj].origin() != Origin::Runtime
        || !state[cell.obj].is_finalised_in_place()
    {
        return false;
    }
    let Some(value) = cells::materialise(&mut interp.cx, state, cell).as_ptr() else { return false };
    let finaliser = overwrite::finaliser_of(interp, state, cell, value).and_then(|finaliser| finaliser.c);
    finaliser.is_some_and(|c| c.symbol == call.function.symbol && c.param == Some(index))
}

fn guess_destroyed(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize) {
    let passed = call.args[index].as_ptr().map(|ptr| passed(&mut interp.cx, state, ptr));
    let (is_by_address, is_probe) =
        (matches!(passed, Some(Passed::Address(_))), interp.cx.frame.mode.purpose == Purpose::Probing);
    let clause = call.function.destroying(&interp.env.owners.destructors, index, is_by_address, is_probe);
    match passed {
        Some(Passed::Value(value)) if clause.effect == Effect::Frees && is_held_by_std(&interp.cx, state, value) => {
            guess_argument(interp, state, call, index)
        }
        _ => clause::carry_out(interp, state, call, index, &clause),
    }
}

/// Carries out the guess about an argument that nothing says anything about.
pub(crate) fn guess_argument(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize) {
    let argument = describe(interp, state, call, index);
    custody::guess(&mut interp.cx, state, call, index);
    if matches!(argument, Argument::HandleCell { .. } | Argument::Struct)
        && let Some(field) = call.args[index].as_ptr()
        && !is_declared_pointer(&interp.cx, state, call, index, field)
    {
        counts::lend_field(&interp.cx, state, field);
    }
    clause::carry_out(
        interp,
        state,
        call,
        index,
        &call.function.using(&interp.env.owners.destructors, index, argument),
    );
}

fn describe(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize) -> Argument {
    let Some(ptr) = call.args[index].as_ptr() else { return Argument::Other };
    let is_whole_owner = state[ptr.obj].origin().is_cell() && interp.layout.has_glue(&interp.layout.read(state, ptr));
    if is_whole_owner && !call.takes_pointer_cell(interp.program, index) {
        return Argument::Other;
    }
    let Passed::Address(cell) = passed(&mut interp.cx, state, ptr) else { return Argument::Value };
    // A struct whose one field is a pointer has the layout of a pointer cell, and need not be one. It is not if C
    // is declared to take the struct, nor if the pointer is a `Box`, which C cannot refill.
    // Tests: `advice/opaque_receiver_with_one_field`, `advice/boxed_callback_as_context`.
    let program = interp.program;
    let declared = call.declared_pointee(program, index).and_then(|(_, to)| program.adt_of(to));
    let is_in_std = interp
        .layout
        .enclosing_owners(state, cell)
        .first()
        .is_some_and(|owner| program.is_model(owner.1) && owner.2 == sym::BLOCK);
    let is_receiver = declared.is_some_and(|adt| program.adts[adt].repr_c && program.adts[adt].drop.is_some());
    if is_in_std || is_receiver {
        return Argument::Other;
    }
    // Passing `&mut cell` is a use of the cell, whatever C does. `held` is called only to materialise the cell's
    // content, which the tests below look at.
    ownership::touch(&mut interp.cx, state, cell.obj, call.using(index, None));
    store::held(&mut interp.cx, state, cell, Writer::Rust, &mut Vec::new());
    let is_array = |value: Val| matches!(value, Val::Agg(agg) if agg.shape == AggKind::List);
    if cell.is_read_only() || call.declared_pointee(interp.program, index).is_some_and(|(mutable, _)| !mutable) {
        Argument::ReadOnlyCell
    } else if interp.layout.parent(cell).is_some_and(|(outer, _)| is_array(interp.layout.read(state, outer))) {
        Argument::Element
    } else if is_declared_pointer(&interp.cx, state, call, index, cell) || holds_handle(interp, state, cell) {
        Argument::HandleCell { has_size_beside: is_told_size(&interp.cx, state, cell, call.args.get(index + 1)) }
    } else {
        Argument::Struct
    }
}

/// Whether the function's declaration, or that of the field, says that the cell is for a pointer.
pub(crate) fn is_declared_pointer(cx: &Context<'_>, state: &State, call: &CCall, index: usize, cell: Ptr) -> bool {
    let is_pointer = |ty| matches!(cx.program.ty(ty), Ty::Pointer { .. });
    call.takes_pointer_cell(cx.program, index) || cx.layout.declared_ty(state, cell).is_some_and(is_pointer)
}

fn holds_handle(interp: &mut Interpreter<'_>, state: &State, cell: Ptr) -> bool {
    let content = interp.layout.read(state, cell);
    let adt = interp.layout.adt_of(state, &content);
    match content {
        _ if adt == Some(interp.program.library().option) => true,
        Val::Int(_) | Val::Named(_) | Val::Nothing | Val::Test(..) => true,
        Val::Ptr(value) if value.kind == PointerKind::Opaque => {
            state[value.obj].is_live() && is_freed_by_value(interp, state, cell, value)
        }
        Val::Ptr(_) => true,
        Val::Lazy(_) => !interp.layout.has_glue(&content) && adt.is_none(),
        Val::Agg(_) | Val::Function(_) => false,
    }
}

/// Whether a `Drop` calls `destroy(self.raw)` and not `destroy(&mut self.raw)`. For a `raw` of an unread type, that
/// shows it to be a handle and not a struct.
fn is_freed_by_value(interp: &mut Interpreter<'_>, state: &State, cell: Ptr, value: Ptr) -> bool {
    if interp.cx.is_finalising() {
        return false;
    }
    let Some(call) = overwrite::finaliser_of(interp, state, cell, value).and_then(|finaliser| finaliser.c) else {
        return false;
    };
    match interp.cx.c_function(call.symbol).knowledge {
        Knowledge::Contract(contract) => contract.clauses.iter().any(|clause| clause.effect == Effect::Frees),
        _ => call.guess == Some(Guess::Frees),
    }
}

/// Whether `arg` is the `&mut size` of `let mut size = self.size; render(&mut self.text, &mut size)`: the address
/// of a copy of a field beside `buffer`. A function that is told the old size reuses the old buffer, and does not
/// leak it. Test: `hidden_library/buffer_with_its_size`.
fn is_told_size(cx: &Context<'_>, state: &State, buffer: Ptr, arg: Option<&Val>) -> bool {
    let variable =
        arg.and_then(Val::as_ptr).filter(|cell| state[cell.obj].origin() == Origin::Variable && cell.is_whole());
    let size = variable.and_then(|cell| cx.layout.read(state, cell).as_object());
    let owner = cx.layout.parent(buffer).map(|(owner, _)| cx.layout.read(state, owner));
    size.zip(owner).is_some_and(|(size, owner)| owner.any_object(&|obj| obj == size))
}

/// Whether the block is that of a `Box`, a `Vec` or a string, which C has no way to free. So `scrub(p)` does not
/// free such a block, even if another `Drop` makes it look like a destructor.
/// Test: `hidden_library/box_is_scrubbed`.
fn is_held_by_std(cx: &Context<'_>, state: &State, block: Ptr) -> bool {
    fn holds(layout: Layout<'_>, value: &Val, block: Ptr) -> bool {
        let Val::Agg(agg) = value else { return false };
        let is_std = layout.is_owner(agg) && agg.adt().is_some_and(|adt| layout.program.is_model(adt));
        (is_std && agg.field(sym::BLOCK).and_then(Val::as_object) == Some(block.obj))
            || (!layout.is_inert(agg) && agg.fields.iter().any(|field| holds(layout, &field.1, block)))
    }
    state.objects().any(|(_, object)| holds(cx.layout, object.content(), block))
}
