//! Follows the data that C is given beside a function into that function, as in `subscribe(bus, on_event, data)`.
//!
//! It is not known when C calls it, or whether. So the callback is run on a copy of the state, to see if it frees the
//! data, and as what.

use super::call::CCall;
use super::custody;
use crate::base::bounds;
use crate::domain::{At, Debt, Family, Lazy, Mark, ObjId, Origin, Ptr, RAW, Reach, Registration, State, Val};
use crate::flow::event::{Event, Unowned};
use crate::flow::interpreter::{Attempted, Interpreter};
use crate::flow::strategy::{Generics, Purpose, Within};
use crate::foreign::{Effect, Knowledge};
use crate::index::{FnId, FnKind, Outline, Program, Ty, TyId};
use crate::ir::{PointerKind, Target};
use crate::syntax::rust::cfg::Does;

/// What the callbacks of one call do with its data.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fate {
    Borrowed,
    /// One of them may free it.
    Unknown,
    /// One of them always does, at this place.
    Freed(At),
}

/// The Rust functions in the value.
pub(super) fn functions_in(program: &Program, value: &Val, found: &mut Vec<FnId>) {
    match value {
        Val::Function(Target::Function(id)) if program.functions[*id].kind == FnKind::Rust => found.push(*id),
        Val::Agg(agg) if !agg.shape.is_code() => agg.fields.iter().for_each(|it| functions_in(program, &it.1, found)),
        _ => {}
    }
}

/// Comes before anything that the call does to its arguments.
pub(super) fn follow(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall) {
    if interp.cx.semantics().is_evidence || interp.cx.frame.mode.purpose != Purpose::Ordinary {
        return;
    }
    let is_data =
        |&index: &usize| call.args[index].as_ptr().is_some_and(|ptr| is_data(interp, state, call, index, ptr));
    let mut data: Vec<_> = (0..call.args.len()).filter(is_data).collect();
    // With no declaration every pointer looks untyped, as `address` does in `lookup(address, on_done, data)`. C's custom
    // is that the data follows its function. Test: `lifecycle/data_follows_its_callback`.
    let follows_callback = |&index: &usize| index > 0 && matches!(call.args[index - 1], Val::Function(_));
    if call.declaration.is_none() && data.iter().any(follows_callback) {
        data.retain(follows_callback);
    }
    let mut callbacks = Vec::new();
    for (index, arg) in call.args.iter().enumerate() {
        let table = arg.as_ptr().filter(|_| !data.contains(&index)).map(|ptr| interp.layout.read(state, ptr));
        functions_in(interp.program, table.as_ref().unwrap_or(arg), &mut callbacks);
    }
    let has_unseen = (0..call.args.len()).any(|index| call.is_unseen_callback(interp.program, index));
    for index in data.into_iter().filter(|_| has_unseen || !callbacks.is_empty()) {
        let Some(ptr) = call.args[index].as_ptr() else { continue };
        let mut fate = if has_unseen || callbacks.len() > bounds::CALLBACKS { Fate::Unknown } else { Fate::Borrowed };
        for &callback in callbacks.iter().take(bounds::CALLBACKS) {
            fate = match (fate, try_callback(interp, state, call, index, ptr, callback)) {
                (freed @ Fate::Freed(_), _) => freed,
                (known, Fate::Borrowed) => known,
                (_, new) => new,
            };
        }
        register(interp, state, call, index, ptr.obj, fate);
    }
}

/// Whether the argument is the address of something of Rust's, passed as a pointer to nothing in particular.
fn is_data(interp: &Interpreter<'_>, state: &State, call: &CCall, index: usize, ptr: Ptr) -> bool {
    let object = &state[ptr.obj];
    let is_rusts =
        object.family() == Some(Family::Rust) || matches!(object.origin(), Origin::Variable | Origin::Temporary);
    let is_untyped = call.declared_pointee(interp.program, index).is_none_or(|(mutable, to)| {
        interp.program.is_opaque(to) || (mutable && to == TyId::NUMBER && !object.origin().is_cell())
    });
    is_rusts && is_untyped && object.ended().is_none() && matches!(ptr.kind, PointerKind::Raw { .. })
}

/// Which parameter of the callback gets the argument. Of several of its type it is the one with the same name, or else
/// they correspond in order. Test: `lifecycle/callback_takes_data_in_another_order`.
fn parameter_for(program: &Program, call: &CCall, index: usize, callback: FnId) -> Option<usize> {
    let pointee = |ty: TyId| match program.ty(ty) {
        Ty::Pointer { mutable, to } => Some((mutable, if program.is_opaque(to) { TyId::UNKNOWN } else { to })),
        _ => None,
    };
    let of_argument = |at: usize| call.declared_param(program, at).and_then(pointee);
    let wanted = of_argument(index).unwrap_or((true, TyId::UNKNOWN));
    let declared = &program.signature(callback).params;
    let mut params: Vec<_> = (0..declared.len()).filter(|&at| pointee(declared[at].1) == Some(wanted)).collect();
    if params.is_empty() {
        params = (0..declared.len()).filter(|&at| pointee(declared[at].1).is_some_and(|it| it.1 == wanted.1)).collect();
    }
    let name = call.declaration.and_then(|id| program.signature(id).name_at(index));
    if let Some(named) = name.and_then(|name| program.signature(callback).position(name))
        && params.contains(&named)
    {
        return Some(named);
    }
    let alike: Vec<_> = (0..call.args.len()).filter(|&at| at == index || of_argument(at) == Some(wanted)).collect();
    let position = alike.iter().position(|&at| at == index).filter(|_| alike.len() == params.len());
    position.map(|at| params[at]).or(if let [only] = params[..] { Some(only) } else { None })
}

fn try_callback(
    interp: &mut Interpreter<'_>,
    state: &State,
    call: &CCall,
    index: usize,
    data: Ptr,
    callback: FnId,
) -> Fate {
    let (program, body) = (interp.program, interp.env.bodies.of(interp.program, callback));
    let Some(param) = parameter_for(program, call, index, callback) else { return Fate::Unknown };
    if !Outline::of(program, callback).has_body() || interp.times_running(body) > 0 {
        return Fate::Unknown;
    }
    let mut trial = state.clone();
    if !call.function.has_destructor_for(|param| call.position(program, param) == Some(index)) {
        interp.cx.guess(&mut trial, Does::CallBack);
    }
    let types = program.signature(callback).params.iter().enumerate();
    let args = types.map(|(at, &(_, ty))| if at == param { data.with(RAW) } else { Lazy::of(ty, false) }).collect();

    // The callback is an entry point by itself, so all that counts here is what it does wrong with this data.
    let frame = &mut interp.cx.frame;
    let (faults, gaps, calls, was_pruned) = (
        std::mem::take(&mut frame.faults),
        std::mem::take(&mut frame.gaps),
        frame.calls.followed.len(),
        frame.is_pruned,
    );
    let attempted = Attempted { body, args, generics: Generics::of(None), c: None, within: Within::CAttempt };
    let outcomes = interp.attempt(trial, attempted).unwrap_or_default();
    let frame = &mut interp.cx.frame;
    let met = std::mem::replace(&mut frame.faults, faults);
    (frame.gaps, frame.is_pruned) = (gaps, was_pruned);
    frame.calls.followed[calls..].iter_mut().for_each(|call| call.0 = None);
    for fault in met {
        if matches!(fault.event, Event::Mismatched(_) | Event::FinalisedUnowned(Unowned::Variable)) {
            interp.cx.record(fault);
        }
    }

    let ends = || outcomes.iter().map(|outcome| &outcome.0[data.obj]);
    match ends().next() {
        Some(first) if ends().all(|end| end.ended().is_some() && end.guessed_end().is_none()) => {
            Fate::Freed(first.story()[if first.has_two_owners() { Mark::Owned } else { Mark::Ended }])
        }
        Some(_) if ends().all(|end| end.is_live() && !end.is_passed() && !end.is_shared()) => Fate::Borrowed,
        _ => Fate::Unknown,
    }
}

fn register(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize, block: ObjId, fate: Fate) {
    let (cx, program) = (&mut interp.cx, interp.program);
    if state[block].family() != Some(Family::Rust) {
        return;
    }
    let contract = if let Knowledge::Contract(contract) = &call.function.knowledge { Some(contract) } else { None };
    let clauses = contract.iter().flat_map(|contract| &contract.clauses);
    let clause = clauses
        .filter(|clause| call.position(program, clause.param) == Some(index))
        .find(|clause| matches!(clause.effect, Effect::Keeps | Effect::Takes | Effect::Stores(_)));
    let is_left_to_contract = clause.is_some_and(|it| it.effect == Effect::Takes || it.destructor.is_some());
    let is_only_read = clause.is_none()
        && contract.is_some_and(|it| it.is_whole_about(|at| call.position(program, at) == Some(index)));
    if fate != Fate::Borrowed && !is_left_to_contract {
        custody::pass_to_c(cx, state, call, index);
    }
    if is_only_read {
        return;
    }
    let kept = cx.here(call.using(index, clause.is_none().then_some(crate::foreign::Guess::Keeps)));
    if let Fate::Freed(rebuilt) = fate
        && !is_left_to_contract
        && state[block].debt() == Debt::Covered
    {
        state[block].reclaim_later(kept, rebuilt);
    }
    let is_global =
        clause.is_some_and(|it| it.effect == Effect::Keeps && it.keeper.is_none() && it.destructor.is_none());
    let registration = if is_global { Registration::Global } else { Registration::Bounded };
    let mut carried = Reach::from(state, [&Val::Ptr(Ptr::place(block))]).objects().to_vec();
    carried.retain(|&obj| state[obj].origin() == Origin::FromCaller);
    carried.iter().for_each(|&obj| state[obj].keep_in_c(Some(registration), kept));
    if !carried.is_empty() {
        state[block].relations_mut().set_carries(carried);
    }
}
