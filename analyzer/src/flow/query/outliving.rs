//! Tries what the signature of a safe function allows its caller: to drop an argument, and go on using what the function
//! has made of it. Tests: the `outlives-owner` cases in `tests/cases/lifecycle`.

use super::exposure::{self, Exposed};
use crate::base::symbol::sym;
use crate::domain::{End, Mark, ObjId, Origin, Point, Ptr, Reach, Registration, Site, State, Val};
use crate::flow::event::{Dependence, Escape, Event, Survivor, Usage};
use crate::flow::interpreter::Interpreter;
use crate::flow::{Outcomes, one};
use crate::index::{Borrows, FnId, Program};
use crate::ir::{AggKind, PointerKind, Written};

/// Something that the caller still has after the call, and a value that it is useless without.
struct Link<'e> {
    holder: &'e Exposed,
    value: ObjId,
    dependence: Dependence,
}

pub(super) fn try_caller(interp: &mut Interpreter<'_>, state: &State, function: FnId, args: &[Val], result: &Val) {
    let (program, layout) = (interp.program, interp.layout);
    let declared = &program.functions[function];
    if declared.is_unsafe || program.is_drop(function) || !program.is_public(function) {
        return;
    }
    let args = &args[..program.signature(function).params.len()];
    let has_failed = matches!(result, Val::Agg(agg) if agg.shape == AggKind::Adt(program.library().result, 1));
    let has_needs = state.objects().any(|(_, object)| !object.relations().needs().is_empty());
    let lent = (0..args.len()).filter(|&at| has_needs && args[at].as_ptr().is_some_and(Ptr::is_reference));
    for survivor in [Survivor::Result].into_iter().chain(lent.map(Survivor::Argument)) {
        let value = if let Survivor::Argument(at) = survivor { &args[at] } else { result };
        let holders = exposure::pointers(layout, state, value);
        let links: Vec<_> =
            holders.iter().flat_map(|holder| links(interp, state, function, holder, survivor)).collect();
        // A contract seldom says that a call which fails keeps nothing, though few do.
        let is_spent =
            |link: &Link<'_>| has_failed && (state[link.value].is_expired() || state[link.value].ended().is_some());
        for link in links.into_iter().filter(|link| !is_spent(link)) {
            try_link(interp, state, function, args, survivor, &link);
        }
    }
    try_callbacks(interp, state, function, args);
}

fn links<'e>(
    interp: &Interpreter<'_>,
    state: &State,
    function: FnId,
    holder: &'e Exposed,
    survivor: Survivor,
) -> Vec<Link<'e>> {
    let link = |value, dependence| Link { holder, value, dependence };
    let block = state.block(holder.pointer.obj);
    let (object, relations) = (&state[block], state[block].relations());
    if object.ended().is_some() || !object.range().can_be_resource() || is_guarded(interp.program, holder) {
        return Vec::new();
    }
    let mut links: Vec<_> = relations.needs().iter().map(|need| link(need.value, Dependence::Kept)).collect();
    // A raw pointer is no use to safe code. An owner of its own makes the fault a second finaliser.
    let is_usable = holder.pointer.is_reference() || !holder.fields.is_empty();
    let is_address = !holder.pointer.is_symbolic()
        || (state.is_address(holder.pointer) || !object.is_inline_value())
            && holder.pointer.kind != PointerKind::Number;
    if survivor != Survivor::Result || !is_usable || !is_address || object.has_two_owners() || object.extra_refs() > 0 {
        return links;
    }
    match (object.origin(), relations.term()) {
        (Origin::Lent, Some(term)) if !object.is_owned() => links.push(link(term, Dependence::Lent)),
        (Origin::Lent | Origin::Foreign, None) if !object.is_owned() && !relations.sources().is_empty() => {
            if is_presumed_lent(interp, state, function, block) {
                links.extend(relations.sources().first().map(|&lender| link(lender, Dependence::PresumedLent)));
            }
        }
        _ => links.push(link(block, Dependence::Copied)),
    }
    links
}

/// Whether the holder has a `Weak` beside the pointer, by which it can tell at run time that the owner has gone.
fn is_guarded(program: &Program, holder: &Exposed) -> bool {
    let is_weak = |ty| program.base_name(ty) == Some(sym::WEAK);
    holder.fields.iter().any(|&(adt, _)| {
        let variants = program.variants(adt);
        variants.iter().flat_map(|variant| &variant.fields).any(|field| is_weak(program.field_ty(adt, field, &[])))
    })
}

/// Whether a getter's result is taken to be a part of its argument, though no contract says so. If the function gives
/// it a lifetime, its author does not believe that it is static.
fn is_presumed_lent(interp: &Interpreter<'_>, state: &State, function: FnId, value: ObjId) -> bool {
    let maker = interp.env.sites.chain(state[value].history().made).find_map(|point| point.c);
    maker.is_some_and(|c| interp.env.evidence.without_body(c.symbol).is_named_to_lend(interp.program))
        && !state[value].is_loose()
        && Borrows::of(interp.program, function).result_may_be_part(state[value].origin() == Origin::Lent)
}

fn try_link(
    interp: &mut Interpreter<'_>,
    state: &State,
    function: FnId,
    args: &[Val],
    survivor: Survivor,
    link: &Link<'_>,
) {
    let borrows = Borrows::of(interp.program, function);
    let is_dead = |state: &State| {
        let value = &state[link.value];
        value.is_expired() || value.ended().is_some_and(|end| end != End::Given)
    };
    if is_dead(state) {
        if link.dependence == Dependence::Kept {
            report(interp, state.clone(), function, None, survivor, link);
        }
        return;
    }
    for (index, arg) in args.iter().enumerate().filter(|&(at, _)| survivor != Survivor::Argument(at)) {
        let Some(lender) = arg.as_ptr().filter(|ptr| ptr.is_reference()) else { continue };
        let reach = Reach::from(state, [arg]);
        let lends = |&obj: &ObjId| state[obj].relations().terms().iter().any(|term| term.1 == link.value);
        let from =
            if reach.contains(link.value) { Some(link.value) } else { reach.objects().iter().copied().find(lends) };
        let Some(from) = from else { continue };
        let is_tied = match survivor {
            Survivor::Result => borrows.result_borrows(index),
            Survivor::Argument(keeper) => borrows.parameter_borrows(keeper, index),
        };
        // The compiler has seen to a reference that the survivor holds, however the signature spells it.
        let is_tied = is_tied || link.holder.references.contains(&lender.obj);
        if is_tied || !interp.program.is_exported(function) {
            continue;
        }
        // What the argument refers to goes with it, whether or not it has a `Drop`.
        let is_answer = is_answer_of(state, lender.obj, from);
        // The survivor may have a clone of a `T`, which is not followed, and which keeps the value alive.
        if is_answer
            && borrows.shares_type_parameter(if let Survivor::Argument(at) = survivor { Some(at) } else { None }, index)
        {
            continue;
        }
        // A reference into the argument itself has been checked by the compiler, and may be coerced to one that it holds.
        if link.holder.pointer.obj == lender.obj && link.holder.pointer.is_reference() {
            continue;
        }
        let is_referent = from == lender.obj || is_answer;
        let outcomes = if is_referent {
            one(state.clone(), Val::Nothing)
        } else {
            drop_quietly(interp, state, lender, link.value)
        };
        if let Some((state, _)) = outcomes.into_iter().find(|outcome| is_referent || is_dead(&outcome.0)) {
            return report(interp, state, function, Some(index), survivor, link);
        }
    }
}

/// Whether the value is what a method of an object of unknown type returned, as `geometry.as_raw()` may.
fn is_answer_of(state: &State, object: ObjId, value: ObjId) -> bool {
    let has_it = |obj: ObjId| state[obj].relations().answers().iter().any(|it| it.1.as_object() == Some(value));
    has_it(object) || state[object].content().any_object(&|part| state[part].is_inline_value() && has_it(part))
}

/// What goes wrong in the `Drop` itself is reported when the caller drops everything.
fn drop_quietly(interp: &mut Interpreter<'_>, state: &State, cell: Ptr, watched: ObjId) -> Outcomes {
    let (faults, calls) = (std::mem::take(&mut interp.cx.frame.faults), interp.cx.frame.calls.followed.len());
    // Outcomes that differ only in what cannot be reached count as one.
    let mut state = state.clone();
    state.set_regs([Val::Ptr(cell), Val::Ptr(Ptr::place(watched))]);
    let outcomes = interp.drop_in_place(state, cell);
    interp.cx.frame.faults = faults;
    interp.cx.frame.calls.followed[calls..].iter_mut().for_each(|call| call.0 = None);
    outcomes
}

fn report(
    interp: &mut Interpreter<'_>,
    mut state: State,
    function: FnId,
    lender: Option<usize>,
    survivor: Survivor,
    link: &Link<'_>,
) {
    let Some(usage) = usage(interp, link).filter(|_| interp.program.is_exported(function)) else { return };
    let body = interp.env.bodies.of(interp.program, function);
    let built = interp.env.bodies.get(body).result_site(link.holder.fields.first().map(|field| field.0));
    let written = built.unwrap_or(Written::at(interp.program.functions[function].span));
    let made = state[link.holder.pointer.obj].history().made;
    let history = state[link.value].history_mut();
    history.returned = interp.env.sites.intern(Site::At(Point { body: Some(body), written, c: None }));
    if matches!(link.dependence, Dependence::Lent | Dependence::PresumedLent)
        || made.is_set() && link.dependence == Dependence::Copied
    {
        history.made = made;
    }
    let escape = Escape {
        function,
        lender,
        survivor,
        holder: link.holder.fields.first().map(|field| field.0),
        dependence: link.dependence,
        usage,
    };
    interp.cx.emit(&state, Event::Outlives(escape), link.value);
}

/// How safe code can use the holder's pointer. `None` if it cannot, as when that only serves as a key.
fn usage(interp: &mut Interpreter<'_>, link: &Link<'_>) -> Option<Usage> {
    let Exposed { pointer, ref fields, is_hidden, .. } = *link.holder;
    if pointer.is_reference() && !is_hidden {
        return Some(fields.first().map_or(Usage::Itself, |field| Usage::Field(field.1)));
    }
    let user = |&field| interp.env.instances.user_of(interp.env, field);
    match fields.iter().position(|field| user(field).is_some())? {
        0 => user(&fields[0]).map(Usage::Method),
        _ => Some(Usage::Inner),
    }
}

/// Finds the arguments that may borrow, and that C can still call back with.
fn try_callbacks(interp: &mut Interpreter<'_>, state: &State, function: FnId, args: &[Val]) {
    if state.objects().all(|(_, object)| object.registration().is_none()) {
        return;
    }
    let borrows = Borrows::of(interp.program, function);
    for (index, arg) in args.iter().enumerate().filter(|(_, arg)| !arg.as_ptr().is_some_and(Ptr::is_reference)) {
        let reach = Reach::from(state, [arg]);
        let registered = |&obj: &ObjId| Some((obj, state[obj].registration()?));
        let Some((value, registration)) = reach.objects().iter().find_map(registered) else { continue };
        if !borrows.may_borrow(index) || !interp.program.is_exported(function) {
            continue;
        }
        let dependence = match (borrows.is_recorded(index), registration) {
            (false, _) => Dependence::Callback,
            // A guard's type says how long the argument must live, but nothing makes its `Drop` run.
            (true, Registration::Global)
                if borrows.is_recorded_in_result(index) && borrows.is_meant_to_borrow(index) =>
            {
                Dependence::GuardedCallback
            }
            (true, _) => continue,
        };
        let escape = Escape {
            function,
            lender: Some(index),
            survivor: Survivor::Result,
            holder: None,
            dependence,
            usage: Usage::Inner,
        };
        if state[value].story()[Mark::Kept].is_set() {
            interp.cx.emit(state, Event::Outlives(escape), value);
        }
    }
}
