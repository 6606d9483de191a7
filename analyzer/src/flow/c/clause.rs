//! Carries out one clause on one argument. Written and guessed clauses all come through here.

use finalint_rules::contract::{Success, Value, When};

use super::call::CCall;
use super::unknown::Passed;
use super::{effect, keeping, unknown, value};
use crate::domain::{
    Debt, End, Excuse, Family, Object, Origin, OwnerKind, Ptr, Question, Range, Reason, State, Suspicion, Val,
};
use crate::flow::context::Context;
use crate::flow::event::Event;
use crate::flow::interpreter::Interpreter;
use crate::flow::overwrite;
use crate::flow::transfer::escaping::{escape, escape_cell, escape_elements};
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, duties, loans, ownership, pointers, slots, status, store};
use crate::foreign::{CUse, Clause, Effect, Guess, Knowledge};
use crate::index::{Outline, Ty};
use crate::ir::PointerKind;

/// The use without its guess. What an unknown function does with an argument is guessed, but passing it a freed
/// pointer is a fault whatever it does.
fn for_certain(c: Option<CUse>) -> Option<CUse> {
    c.map(|c| CUse { guess: None, ..c })
}

pub(crate) fn carry_out(interp: &mut Interpreter<'_>, state: &mut State, call: &CCall, index: usize, clause: &Clause) {
    let arg = &call.args[index];
    if clause.effect == Effect::Unknown {
        return unknown::guess_argument(interp, state, call, index);
    }
    let Some(argument) = arg.as_ptr() else {
        match clause.effect {
            Effect::Stores(slot) => keeping::store(&mut interp.cx, state, call, index, slot),
            Effect::Escapes => escape(&mut interp.cx, state, arg, Reason::UnknownFunction),
            Effect::MayFree => escape(&mut interp.cx, state, arg, Reason::AmbiguousDestructor),
            _ => {}
        }
        return;
    };
    let (c, parts) = (call.using(index, clause.guess()), &clause.parts);
    if clause.effect.is_on_cell() {
        ownership::touch(&mut interp.cx, state, argument.obj, c);
    }
    let cell =
        if clause.effect.is_on_cell() { effect::innermost_cell(&mut interp.cx, state, argument) } else { argument };
    let is_pointer = call.takes_pointer_cell(interp.program, index);
    check_family(&mut interp.cx, state, cell, clause, c);
    match clause.effect {
        Effect::Reads | Effect::Unknown => {}
        Effect::Frees if may_be_a_part(&interp.cx, state, call, argument, clause) => {
            ownership::touch(&mut interp.cx, state, argument.obj, c);
            interp.cx.untrack(state, argument.obj, Reason::PartlyFreed);
        }
        Effect::Frees => effect::free(&mut interp.cx, state, argument, End::FreedByHand, parts, c),
        Effect::Reallocates => effect::free(&mut interp.cx, state, argument, End::Stale, parts, c),
        Effect::Takes => {
            ownership::touch(&mut interp.cx, state, argument.obj, c);
            ownership::release(&mut interp.cx, state, arg, End::Given, c);
        }
        Effect::Retains => {
            ownership::touch(&mut interp.cx, state, argument.obj, c);
            ownership::retain(&mut interp.cx, state, argument.obj);
            if !interp.cx.semantics().is_evidence {
                state[argument.obj].owe_reference(interp.cx.here(c));
            }
        }
        Effect::Keeps => keeping::keep(interp, state, call, index, clause),
        Effect::Stores(slot) => keeping::store(&mut interp.cx, state, call, index, slot),
        Effect::Changes => loans::change(&interp.cx, state, argument.obj, c),
        Effect::Detaches => loans::detach(&mut interp.cx, state, argument.obj),
        Effect::Overwrites(with) => {
            let new = value::made(&mut interp.cx, state, call, with, c);
            if with == Value::New {
                incur(&interp.cx, state, call, clause, &new);
            }
            if let Some((holder, destructor)) = new.as_object().zip(clause.destructor)
                && keeping::fate_under(interp, state, call, destructor) == keeping::Fate::Freed
            {
                state[holder].relations_mut().set_frees_slots();
            }
            effect::fill(interp, state, cell, new, is_pointer, c);
        }
        Effect::Advances => {
            let old = cells::copy_of(&mut interp.cx, state, cell);
            if let Some(old) = interp.layout.as_address(&old).unwrap_or(old).as_ptr() {
                ownership::touch(&mut interp.cx, state, old.obj, c);
                let new = pointers::offset(&mut interp.cx, state, old, &value::SOME_WAY_ON);
                // `strsep` and `mbsrtowcs` store null at the end, which is what stops a loop over them.
                new.objects(&mut |obj| state[obj].set_range(Range::ANY));
                effect::fill(interp, state, cell, new, true, c);
            }
        }
        Effect::Destroys => effect::free_content(&mut interp.cx, state, cell, parts, c),
        Effect::Replaces | Effect::Clears => {
            effect::free_content(&mut interp.cx, state, cell, parts, c);
            let new = if clause.effect == Effect::Clears {
                Val::Int(0)
            } else {
                made_as(&mut interp.cx, state, Origin::Fresh, c)
            };
            incur(&interp.cx, state, call, clause, &new);
            let new = effect::fit(&mut interp.cx, state, cell, new, is_pointer);
            store::store(&mut interp.cx, state, cell, new, c);
        }
        Effect::Borrows { may_keep } => borrow(&mut interp.cx, state, argument, may_keep, c),
        Effect::Fills { may_keep } => fill_with_unknown(interp, state, call, index, argument, may_keep),
        Effect::ChangesFields { may_keep } => change_fields(&mut interp.cx, state, argument, may_keep, c),
        Effect::ChangesArray => {
            let element = effect::innermost_cell(&mut interp.cx, state, argument);
            let array = interp.layout.parent(element).map_or(element, |parent| parent.0);
            escape_cell(&mut interp.cx, state, array, Reason::UnknownFunction);
        }
        Effect::MayFree => escape(&mut interp.cx, state, arg, Reason::AmbiguousDestructor),
        Effect::Escapes => escape(&mut interp.cx, state, arg, Reason::UnknownFunction),
    }
}

/// The call has stored a new value. Unless its contract tells success from failure, a status may say that it has not.
fn incur(cx: &Context<'_>, state: &mut State, call: &CCall, clause: &Clause, new: &Val) {
    let has_status = call.declaration.is_none_or(|id| Outline::of(cx.program, id).has_result());
    let Knowledge::Contract(contract) = &call.function.knowledge else { return };
    let is_sometimes = clause.when.parts().contains(&When::Sometimes);
    // A function that is documented to give "zero or more" seldom gives more, and its callers may well test for zero.
    let is_vague =
        matches!(clause.effect, Effect::Overwrites(_)) && contract.written.success == Some(Success::Nonnegative);
    let debt = match is_sometimes || is_vague || (has_status && contract.written.success.is_none()) {
        _ if contract.written.is_release_optional => Debt::None,
        true => Debt::Unconfirmed,
        false => Debt::New,
    };
    new.objects(&mut |obj| state[obj].incur(debt, Some(Family::C(clause.family))));
}

/// `target` is the argument, or the cell that it is the address of.
fn check_family(cx: &mut Context<'_>, state: &mut State, target: Ptr, clause: &Clause, c: Option<CUse>) {
    let value = match clause.effect {
        _ if clause.guess().is_some() => None,
        Effect::Frees | Effect::Reallocates => Some(target),
        Effect::Takes if clause.family.is_some() && clause.has_own_family => Some(target),
        Effect::Replaces | Effect::Clears | Effect::Destroys => cx.layout.read(state, target).as_ptr(),
        _ => None,
    };
    if let Some(value) = value {
        duties::check_family(cx, state, value, Family::C(clause.family), c);
    }
}

/// Whether the call may free less than the block was made with, as `munmap(map, page)` does.
fn may_be_a_part(cx: &Context<'_>, state: &State, call: &CCall, block: Ptr, clause: &Clause) -> bool {
    let whole = state[block.obj].relations().answer(&Question::Size).filter(|_| state[block.obj].is_live());
    match (whole, clause.size.map(|size| call.argument(cx.program, size))) {
        (Some(&Val::Int(whole)), Some(Val::Int(freed))) => freed < whole,
        (Some(whole), Some(freed)) => {
            !cx.is_finalising() && whole.as_object().is_none_or(|whole| freed.as_object() != Some(whole))
        }
        _ => false,
    }
}

/// A new value that C returns or stores. It is `Opaque` until a declared type says whether it is a pointer, a
/// number or a struct: see `effect::fit`.
pub(crate) fn made_as(cx: &mut Context<'_>, state: &mut State, origin: Origin, c: Option<CUse>) -> Val {
    let mut object = Object::new(origin, Val::UNKNOWN);
    if origin != Origin::Untracked {
        object.history_mut().made = cx.here(c);
    }
    if origin == Origin::Fresh && cx.semantics().is_evidence {
        object.set_range(Range::NONZERO);
    }
    Ptr::place(state.push(object)).with(PointerKind::Opaque)
}

fn borrow(cx: &mut Context<'_>, state: &mut State, argument: Ptr, may_keep: bool, c: Option<CUse>) {
    match unknown::passed(cx, state, argument) {
        Passed::Value(value) => {
            lend(cx, state, value, may_keep, c);
            if !value.is_read_only() && !matches!(cx.layout.read(state, value), Val::Lazy(_) | Val::Named(_)) {
                escape_elements(cx, state, value.obj, Reason::UnknownFunction);
            }
        }
        Passed::Address(cell) => {
            let mut held = Vec::new();
            store::held(cx, state, cell, Writer::Rust, &mut held);
            held.into_iter().for_each(|(_, value)| lend(cx, state, value, may_keep, c));
        }
    }
}

fn lend(cx: &mut Context<'_>, state: &mut State, value: Ptr, may_keep: bool, c: Option<CUse>) {
    status::pass_on(cx, state, value.obj);
    slots::forget(cx, state, value.obj, Reason::UnknownFunction);
    if !state[value.obj].is_inline_value() {
        ownership::touch(cx, state, value.obj, for_certain(c));
    }
    let object = &state[value.obj];
    if object.ended().is_some() || !(object.origin().is_resource() || object.origin() == Origin::Lent) {
        return;
    }
    // In `unknown(mem::replace(&mut cx.raw, new))`, the call is there to deal with the old value.
    let is_displaced = matches!(object.suspicion(), Some(Suspicion::Displaced { .. }));
    state[value.obj].excuse(Excuse::LentToUnknown, cx.here(c));
    cx.emit(state, Event::PassedToUnknown, value.obj);
    if (may_keep && !cx.env.owners.inferred.is_under_way) || is_displaced {
        cx.untrack(state, value.obj, Reason::UnknownFunction);
    }
}

fn fill_with_unknown(
    interp: &mut Interpreter<'_>,
    state: &mut State,
    call: &CCall,
    index: usize,
    argument: Ptr,
    may_keep: bool,
) {
    let (cell, mut held) = (effect::innermost_cell(&mut interp.cx, state, argument), Vec::new());
    store::held(&mut interp.cx, state, cell, Writer::Rust, &mut held);
    let is_declared = unknown::is_declared_pointer(&interp.cx, state, call, index, cell);
    let new = unknown::made_by(&mut interp.cx, state, call, Some(index));
    // `lib_send(&mut message)` may leave the old value there, or null. That its callers free it shows no new one.
    let had_value = match interp.layout.read(state, cell) {
        Val::Ptr(old) => old.kind != PointerKind::Number && state[old.obj].range().can_be_resource(),
        Val::Lazy(old) => matches!(interp.program.ty(old.ty), Ty::Pointer { .. }),
        _ => false,
    };
    if had_value {
        duties::pass_bare(&interp.cx, state, &new);
    }
    for (_, old) in held {
        let is_also_passed = call.args.iter().any(|arg| arg.as_object() == Some(old.obj));
        let is_copy = interp.layout.is_copy(state, cell) && overwrite::finaliser_of(interp, state, cell, old).is_none();
        let owner = state[old.obj].owner().filter(|_| state[old.obj].is_live());
        // In `let mut p = vec.as_ptr(); unknown(&mut p)`, C cannot free the `Vec`'s block. It can only advance `p`.
        let may_be_freed = owner.is_some_and(|owner| owner.kind != OwnerKind::Std) && old.kind != PointerKind::Number;
        if is_copy && may_be_freed && !interp.cx.is_finalising() {
            // `let mut copy = self.raw; unknown(&mut copy)` may free the value and leave `self.raw` dangling.
            let temporary = state[cell.obj].origin() == Origin::Temporary;
            state[old.obj].suspect(Suspicion::Copied { temporary });
            state[old.obj].history_mut().written = interp.cx.here(call.using(index, Some(Guess::Replaces)));
            new.objects(&mut |new| state[new].relations_mut().add_predecessor(old.obj));
        } else if (is_copy && owner.is_none()) || is_also_passed || may_keep {
            escape(&mut interp.cx, state, &Val::Ptr(old), Reason::UnknownFunction);
        }
    }
    effect::fill(interp, state, cell, new, is_declared, call.using(index, Some(Guess::Overwrites)));
}

fn change_fields(cx: &mut Context<'_>, state: &mut State, argument: Ptr, may_keep: bool, c: Option<CUse>) {
    let cell = effect::innermost_cell(cx, state, argument);
    let content = cx.layout.read(state, cell);
    match content.as_object() {
        Some(inline) if state[inline].is_live() => {
            lend(cx, state, Ptr::place(inline), may_keep, c);
            escape_cell(cx, state, Ptr::place(inline), Reason::UnknownFunction);
        }
        _ if cx.layout.has_glue(&content) => escape_cell(cx, state, cell, Reason::UnknownFunction),
        // The function may have initialised it.
        _ => {
            escape(cx, state, &content, Reason::UnknownFunction);
            let new = made_as(cx, state, Origin::Foreign, for_certain(c));
            let new = effect::fit(cx, state, cell, new, false);
            store::store(cx, state, cell, new, None);
        }
    }
}
