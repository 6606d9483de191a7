//! Calls a C function through its body.

use super::call::CCall;
use super::{call, clause, custody, effect};
use crate::domain::{End, ObjId, Object, Origin, Range, Reach, Reason, State, Suspicion, Val};
use crate::flow::context::Context;
use crate::flow::interpreter::{Attempted, Interpreter};
use crate::flow::strategy::{Generics, Within};
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{duties, ownership, status, store};
use crate::flow::{Basis, Fault, Outcomes, one};
use crate::ir::{BodyId, Operator};

/// Whether the value can be reached from a C object that the call was given, as a getter's result can.
fn is_held_by_argument(state: &State, call: &CCall, obj: ObjId) -> bool {
    let in_c = call.args.iter().filter(|arg| arg.as_ptr().is_some_and(|ptr| !state[ptr.obj].origin().is_cell()));
    Reach::from(state, in_c).contains(obj)
}

pub(crate) fn call_c_body(interp: &mut Interpreter<'_>, state: State, call: CCall, body: BodyId) -> Outcomes {
    if interp.cx.semantics().is_evidence {
        interp.cx.note_call(call.function.symbol, Basis::Body);
        return interp.call_body(state, body, call.args.clone(), Generics::of(None), call.using(0, None));
    }
    match try_c_body(interp, state, &call, body) {
        Ok(outcomes) => outcomes,
        Err(state) => {
            let function = interp.env.evidence.without_body(call.function.symbol);
            call::call_as(interp, state, CCall { function, ..call })
        }
    }
}

/// Gives the state back if the body is too much to follow.
pub(crate) fn try_c_body(
    interp: &mut Interpreter<'_>,
    mut state: State,
    call: &CCall,
    body: BodyId,
) -> Result<Outcomes, State> {
    let by_value: Vec<_> = call.args.iter().filter_map(Val::as_object).filter(|&obj| state[obj].is_live()).collect();
    let mut in_copies = Vec::new();
    for cell in call.args.iter().filter_map(Val::as_ptr) {
        if interp.layout.is_copy(&state, cell) {
            store::held(&mut interp.cx, &mut state, cell, Writer::Rust, &mut in_copies);
        }
    }
    let in_copies: Vec<_> = in_copies.into_iter().map(|held| held.1.obj).filter(|&obj| state[obj].is_live()).collect();
    let args = call.args.iter().map(|arg| c_view(&mut interp.cx, &mut state, call, arg)).collect();
    // A C body cannot tell by what a value was released, which decides whether it is gone.
    for (index, obj) in call.args.iter().enumerate().filter_map(|(index, arg)| Some((index, arg.as_object()?))) {
        if state[obj].ended() == Some(End::FreedByHand)
            && !state[obj].is_owned()
            && !call.function.is_named_to_release()
        {
            ownership::touch(&mut interp.cx, &mut state, obj, call.using(index, None));
        }
    }
    let earlier_faults = interp.cx.frame.faults.len();
    let mut outcomes = interp.attempt(
        state.clone(),
        Attempted { body, args, generics: Generics::of(None), c: call.using(0, None), within: Within::CAttempt },
    )?;
    if interp.env.evidence.is_bundled(&call.function)
        && (loses_sight(&state, &call.args, &outcomes)
            || decides_who_owns(&state, &outcomes, &interp.cx.frame.faults[earlier_faults..]))
    {
        interp.cx.frame.faults.truncate(earlier_faults);
        return Err(state);
    }
    interp.cx.note_call(call.function.symbol, Basis::Body);
    duties::respect_choice(&interp.cx, &state, &mut outcomes);
    // A destructor has done its work even if it is not understood, and so may any body that was not read in full.
    for (after, _) in &mut outcomes {
        if call.function.is_named_to_release()
            || (after.cfg().crosses_unread_code() && !state.cfg().crosses_unread_code())
        {
            (0..call.args.len()).for_each(|index| custody::pass_to_c(&mut interp.cx, after, call, index));
        }
    }
    tie_results(&mut interp.cx, &state, &call.args, &mut outcomes);
    Ok(interp.then(outcomes, |this, mut state, result| {
        // Two kinds of free count as `End::Stale`, since the owner still has the old pointer: one through a copy,
        // as in `renew(&mut copy)`, and one by a call that returns a new pointer, as in `grow(self.raw)`.
        let new = result.as_object().filter(|&new| state[new].is_live());
        for &obj in in_copies.iter().chain(by_value.iter().filter(|_| new.is_some())) {
            state[obj].make_stale();
        }
        if let Some(obj) = new.filter(|obj| !by_value.contains(obj))
            && is_held_by_argument(&state, call, obj)
            && !state[obj].relations().is_kept_by_c()
        {
            state[obj].relations_mut().set_kept_by_c();
            state[obj].history_mut().made = this.cx.here(call.returning());
        }
        let result = status::as_declared(&mut this.cx, &mut state, result, call.declared_result(this.program));
        one(state, result)
    }))
}

/// Whether the body does to an argument what is not followed, as in `free((char *)text - HEADER)`. A guess would
/// then say more, and reading more must never understand less.
fn loses_sight(before: &State, args: &[Val], outcomes: &Outcomes) -> bool {
    let mut given = Reach::from(before, args).objects().to_vec();
    given.retain(|&obj| before[obj].loss().is_none());
    let is_lost = |value: &Object| {
        use Reason::{Arithmetic, BytesMoved, UnknownFunction, UnseenCode};
        value.loss().is_some_and(|loss| matches!(loss.reason, Arithmetic | BytesMoved | UnknownFunction | UnseenCode))
    };
    outcomes.iter().any(|(state, _)| given.iter().any(|&obj| is_lost(&state[obj])))
}

/// Whether the body frees what it replaces on one path, and leaves it to its owner on another, as in
/// `if (b->borrowed) b->data = copy(b->data); else b->data = realloc(b->data, n);`. The library sets such a flag
/// where we do not see it, so the second path may be one that the caller can never take.
fn decides_who_owns(before: &State, outcomes: &Outcomes, faults: &[Fault]) -> bool {
    let is_displaced = |value: &Object| matches!(value.suspicion(), Some(Suspicion::Displaced { .. }));
    let is_made = |value: &Object| value.origin() == Origin::Fresh && value.is_live();
    let has_new = |state: &State, test: &dyn Fn(&Object) -> bool| {
        let is_old = |obj| before.objects().any(|(old, value)| old == obj && test(value));
        state.objects().any(|(obj, value)| test(value) && !is_old(obj))
    };
    let (displacing, others): (Vec<_>, Vec<_>) = outcomes.iter().partition(|(state, _)| has_new(state, &is_displaced));
    // Where the body could see the owner, the leak is a fault already, and its outcome is among the others.
    let has_leaked = faults.iter().any(|fault| matches!(fault.suspicion, Some(Suspicion::Displaced { .. })));
    let replacing = others.iter().filter(|(state, _)| has_new(state, &is_made)).count();
    (!displacing.is_empty() && replacing > 0) || (has_leaked && replacing > 1)
}

/// Links each result of a C body to the values that its outcomes treat differently. If `slot_check(&mut p)` frees
/// `p` only when it returns -2, the result is all that tells the caller so. Should it go where it cannot be
/// followed, `p` stops being tracked. Test: `drop_shapes/status_enumerator`.
fn tie_results(cx: &mut Context<'_>, before: &State, args: &[Val], outcomes: &mut Outcomes) {
    let Some(((first, result), others)) = outcomes.split_first() else { return };
    let is_telling = others.iter().any(|other| other.1 != *result) || matches!(result, Val::Ptr(_));
    if others.is_empty() || !is_telling {
        return;
    }
    let fate = |state: &State, obj: ObjId| state[obj].harm();
    let is_doubtful = |obj: ObjId| {
        let mut possible = outcomes.iter().filter(|outcome| outcome.0[obj].range().can_be_resource());
        possible.any(|outcome| fate(&outcome.0, obj) != fate(first, obj))
    };
    let mut decided = Reach::from(before, args).objects().to_vec();
    decided.retain(|&obj| before[obj].is_live() && is_doubtful(obj));
    // So does `slot_open(&mut p)`, which makes a value only when it returns 0. Test: `lifecycle/maker_status_is_converted`.
    let made = |state: &State| -> Vec<ObjId> {
        let old = |obj| before.objects().any(|(old, _)| old == obj);
        state.objects().filter(|&(obj, value)| value.is_loose() && !old(obj)).map(|(obj, _)| obj).collect()
    };
    let is_made_always = outcomes.iter().all(|outcome| !made(&outcome.0).is_empty());
    for (state, result) in outcomes {
        let decided = if is_made_always { decided.clone() } else { [&decided[..], &made(state)].concat() };
        if decided.is_empty() {
            continue;
        }
        let range = match *result {
            Val::Int(value) => Range::ANY.refine(Operator::Eq, value),
            Val::Named(_) | Val::Lazy(_) => None,
            // The body passes on the status of a call of its own.
            Val::Ptr(status) if state[status.obj].origin() == Origin::Untracked => {
                decided.iter().for_each(|&value| state[status.obj].relations_mut().add_decided(value));
                continue;
            }
            _ => continue,
        };
        let number = clause::made_as(cx, state, Origin::Untracked, None);
        let Some(obj) = number.as_object() else { continue };
        for &value in &decided {
            state[obj].relations_mut().add_decided(value);
        }
        match range {
            Some(range) => {
                state[obj].set_range(range);
                *result = number;
            }
            None => status::lose_status(cx, state, obj),
        }
    }
}

/// To C, the address of a wrapper is that of the pointer inside it, and an enum is a number.
fn c_view(cx: &mut Context<'_>, state: &mut State, call: &CCall, arg: &Val) -> Val {
    match *arg {
        Val::Ptr(address) if !address.is_symbolic() => Val::Ptr(effect::innermost_cell(cx, state, address)),
        Val::Named(name) if let Some(value) = cx.env.evidence.enumerator(name, &call.function) => Val::Int(value),
        _ => cx.layout.as_number(arg).unwrap_or_else(|| arg.clone()),
    }
}
