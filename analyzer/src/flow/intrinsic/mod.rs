//! The operations that the models are written in, and that Rust itself cannot express.

mod elements;
mod keys;
mod volatile;

use super::context::Context;
use super::event::Event;
use super::interpreter::Interpreter;
use super::language::{clone, coercion, generics, statics};
use super::transfer::escaping::{escape, escape_bytes};
use super::transfer::store::Writer;
use super::transfer::{cells, duties, lists, ownership, pointers, store};
use super::{Outcomes, one, overwrite};
use crate::base::bounds;
use crate::base::symbol::sym;
use crate::domain::{Debt, End, Family, Lazy, Object, Origin, Ptr, RAW, Range, Reason, State, UNIQUE, Val};
use crate::ir::{self, AggKind, Intrinsic, Target};
use crate::syntax::rust::cfg::Does;

/// `models/core.rs` declares these, and says what each does.
pub(crate) fn call_intrinsic(
    interp: &mut Interpreter<'_>,
    mut state: State,
    name: Intrinsic,
    args: Vec<Val>,
) -> Outcomes {
    let argument = |index: usize| args.get(index).cloned().unwrap_or(Val::UNKNOWN);
    let value = match (name, argument(0).as_ptr()) {
        (Intrinsic::Abort, _) => return Outcomes::new(),
        (Intrinsic::Any, _) => Val::UNKNOWN,
        (Intrinsic::Unseen, _) => return interp.call_unseen(state, args),
        (Intrinsic::UnseenEach, _) => return interp.call_unseen_repeating(state, args, 2),
        (Intrinsic::Allocate, _) => owned_block(&mut interp.cx, &mut state, argument(0), Family::Rust),
        (Intrinsic::Descriptor, _) => owned_block(&mut interp.cx, &mut state, Val::UNKNOWN, DESCRIPTORS),
        (Intrinsic::IsAddress, _) => Val::Int(is_address(&interp.cx, &state, &argument(0)).into()),
        (Intrinsic::Storage, _) => allocate(&mut interp.cx, &mut state, Origin::Runtime, argument(0)),
        (Intrinsic::Shared, _) => {
            Ptr::place(state.push(Object::new(Origin::Untracked, argument(0)).in_range(Range::NONZERO))).with(UNIQUE)
        }
        (Intrinsic::IsFullRange, _) => Val::Int((argument(0) == Val::Nothing).into()),
        (Intrinsic::Exactly, _) => Val::Int(if let Val::Int(number) = argument(0) { number } else { -1 }),
        (Intrinsic::Repeat, _) => match argument(1) {
            Val::Int(count) if (0..=ir::LONGEST_LIST as i64).contains(&count) => {
                Val::positional(AggKind::List, vec![argument(0); count as usize])
            }
            _ => {
                escape(&mut interp.cx, &mut state, &argument(0), Reason::TooLarge);
                interp.layout.unknown_like(&Val::agg(AggKind::List, Vec::new()))
            }
        },
        (Intrinsic::List(name), Some(list)) => return elements::on_list(&mut interp.cx, state, name, list, &args[1..]),
        (Intrinsic::GuessElement, _) => {
            let is_worth_it = lists::worth(&interp.cx, &state, &argument(0)) == lists::Worth::Owner;
            if is_worth_it {
                interp.cx.guess(&mut state, Does::PickElement);
            }
            Val::Int(is_worth_it.into())
        }
        (Intrinsic::RunThread, Some(body)) => return statics::run_thread(interp, state, body),
        (Intrinsic::Step, _) => return elements::step_range(&mut interp.cx, state, argument(0), &argument(1)),
        (Intrinsic::Symbol, Some(text)) if let Val::Named(symbol) = interp.layout.read(&state, text) => {
            Val::Function(Target::Symbol(symbol))
        }
        (Intrinsic::Finalise, _) => {
            return volatile::finalise(interp, state, argument(0), argument(1), argument(2) == Val::Int(1));
        }
        (Intrinsic::DropInPlace, Some(cell)) => {
            ownership::touch(&mut interp.cx, &mut state, cell.obj, None);
            return interp.drop_in_place(state, cell);
        }
        (Intrinsic::DropBlock, Some(block)) => {
            duties::check_family(&mut interp.cx, &mut state, block, Family::Rust, None);
            let emptied = if state[block.obj].ended().is_none() {
                interp.drop_in_place(state, block)
            } else {
                one(state, Val::Nothing)
            };
            return interp.then(emptied, |this, mut state, _| {
                deallocate(&mut this.cx, &mut state, block);
                one(state, Val::Nothing)
            });
        }
        (Intrinsic::CoerceLike, Some(second)) if let Some(first) = argument(1).as_ptr() => {
            return coercion::coerce_like(interp, state, second, first);
        }
        (Intrinsic::CoerceLike, _) => argument(0),
        (Intrinsic::DropKept, Some(block)) => return volatile::drop_kept(interp, state, block),
        (Intrinsic::EmptyLike, Some(cell)) => return empty_like(interp, state, cell),
        (_, Some(cell)) => on_cell(interp, &mut state, name, cell, argument(1), argument(2)),
        _ => return interp.call_unseen(state, args),
    };
    one(state, value)
}

fn on_cell(
    interp: &mut Interpreter<'_>,
    state: &mut State,
    name: Intrinsic,
    cell: Ptr,
    second: Val,
    third: Val,
) -> Val {
    match name {
        Intrinsic::Read => {
            ownership::touch(&mut interp.cx, state, cell.obj, None);
            return cells::copy_of(&mut interp.cx, state, cell);
        }
        Intrinsic::Duplicate => {
            ownership::touch(&mut interp.cx, state, cell.obj, None);
            // Both copies have to agree on the values of the owners inside.
            if interp.layout.has_glue(&interp.layout.read(state, cell)) {
                store::held(&mut interp.cx, state, cell, Writer::Raw, &mut Vec::new());
            }
            let copy = cells::copy_of(&mut interp.cx, state, cell);
            ownership::adopt_again(&mut interp.cx, state, &copy);
            return copy;
        }
        Intrinsic::Offset => return pointers::offset(&mut interp.cx, state, cell, &second),
        Intrinsic::Another => {
            let copy = lists::another(&mut interp.cx, state, &interp.layout.read(state, cell));
            return state.temporary(copy).with(UNIQUE);
        }
        Intrinsic::IsPlainReference => {
            let target = interp.layout.read(state, cell).as_ptr().filter(|ptr| ptr.is_reference());
            return Val::Int(
                target.is_some_and(|target| !interp.layout.has_glue(&interp.layout.read(state, target))).into(),
            );
        }
        Intrinsic::HasType => {
            let own = interp.layout.adt_of(state, &interp.layout.read(state, cell));
            return Val::Int(match (own, second) {
                (Some(own), Val::Function(Target::Typed(wanted, _))) => {
                    (interp.program.adt_of(wanted) == Some(own)).into()
                }
                _ => -1,
            });
        }
        Intrinsic::KeyOf => return keys::identity(&mut interp.cx, state, cell),
        Intrinsic::CopyText if let Some(from) = second.as_ptr() => keys::copy_text(&mut interp.cx, state, cell, from),
        Intrinsic::Count => return count(&mut interp.cx, state, cell, &second),
        Intrinsic::IsSet => {
            return Val::Int(
                matches!(interp.layout.read(state, cell), Val::Agg(option) if !option.fields.is_empty()).into(),
            );
        }
        Intrinsic::ClonesByCopy => {
            return Val::Int(clone::clones_by_copy(&interp.cx, &interp.layout.read(state, cell)).into());
        }
        Intrinsic::IsOwnType => {
            let value = interp.layout.read(state, cell);
            let is_users = interp.layout.adt_of(state, &value).is_some_and(|adt| !interp.program.is_model(adt));
            let ty = generics::type_of(&interp.cx, state, &value, bounds::SHOWN_TYPE_DEPTH);
            let holds_owner = is_users || interp.program.holds_owner(ty);
            return Val::Int((holds_owner && interp.layout.has_glue(&value)).into());
        }
        Intrinsic::HasChanged => return Val::Int(volatile::has_changed(&interp.cx, state, cell).into()),
        Intrinsic::Copied => {
            let value = interp.layout.read(state, cell);
            state[cell.obj].relations_mut().set_copied(value);
        }
        Intrinsic::Kept => return volatile::kept(&mut interp.cx, state, cell),
        Intrinsic::Touch => {
            let target = cells::peel(&mut interp.cx, state, cell);
            ownership::touch(&mut interp.cx, state, target.obj, None);
        }
        Intrinsic::Write => {
            ownership::touch(&mut interp.cx, state, cell.obj, None);
            overwrite::displace(interp, state, cell, &second, Writer::Raw);
            store::store(&mut interp.cx, state, cell, second, None);
        }
        Intrinsic::Exchange => {
            overwrite::displace(interp, state, cell, &second, Writer::Rust);
            store::store(&mut interp.cx, state, cell, second, None);
        }
        Intrinsic::CopyBytes => {
            ownership::touch(&mut interp.cx, state, cell.obj, None);
            escape_bytes(&mut interp.cx, state, cell);
        }
        Intrinsic::Deallocate => {
            duties::check_string(&mut interp.cx, state, cell);
            deallocate(&mut interp.cx, state, cell);
        }
        Intrinsic::Close => {
            duties::check_family(&mut interp.cx, state, cell, DESCRIPTORS, None);
            deallocate(&mut interp.cx, state, cell);
        }
        Intrinsic::Forget => {
            // An argument's pointers have to be there to be forgotten.
            if interp.layout.has_glue(&interp.layout.read(state, cell)) {
                store::held(&mut interp.cx, state, cell, Writer::Raw, &mut Vec::new());
            }
            let value = interp.layout.read(state, cell);
            duties::forget_owners(&mut interp.cx, state, &value);
        }
        Intrinsic::IsBox => {
            let own = interp.layout.adt_of(state, &interp.layout.read(state, cell));
            return Val::Int((own == Some(interp.program.library().boxed)).into());
        }
        Intrinsic::Spare => duties::pass(&interp.cx, state, cell.obj, None),
        Intrinsic::Addressed => state[cell.obj].take_address(interp.cx.here(None)),
        Intrinsic::Register => volatile::register(&mut interp.cx, state, cell, &second, &third),
        Intrinsic::InPlace => volatile::finalise_in_place(state, cell),
        Intrinsic::Finalising => {
            if state[cell.obj].is_rewritten() {
                state[cell.obj].history_mut().finaliser = interp.cx.here(None);
            }
            interp.cx.emit(state, Event::FinaliserRuns, cell.obj);
        }
        // The text is not known.
        Intrinsic::Symbol | Intrinsic::CopyText => {}
        Intrinsic::Abort
        | Intrinsic::List(_)
        | Intrinsic::RunThread
        | Intrinsic::GuessElement
        | Intrinsic::Any
        | Intrinsic::Unseen
        | Intrinsic::UnseenEach
        | Intrinsic::Allocate
        | Intrinsic::Descriptor
        | Intrinsic::IsAddress
        | Intrinsic::Storage
        | Intrinsic::Shared
        | Intrinsic::IsFullRange
        | Intrinsic::Exactly
        | Intrinsic::Repeat
        | Intrinsic::Step
        | Intrinsic::Finalise
        | Intrinsic::DropInPlace
        | Intrinsic::DropBlock
        | Intrinsic::CoerceLike
        | Intrinsic::DropKept
        | Intrinsic::EmptyLike => unreachable!(),
    }
    Val::Nothing
}

fn empty_like(interp: &mut Interpreter<'_>, mut state: State, cell: Ptr) -> Outcomes {
    let value = cells::materialise(&mut interp.cx, &mut state, cell);
    match (interp.layout.adt_of(&state, &value), &value) {
        (Some(adt), _) => interp.call_target(state, Target::Member(adt, sym::DEFAULT), Vec::new()),
        (_, Val::Int(_) | Val::Test(..) | Val::Ptr(_)) => one(state, Val::Int(0)),
        _ => one(state, Val::UNKNOWN),
    }
}

/// The family that contracts give to `open` and `close`.
const DESCRIPTORS: Family = Family::C(Some(sym::FD));

/// Whether the cell that `value` points at holds a raw pointer or a function.
fn is_address(cx: &Context<'_>, state: &State, value: &Val) -> bool {
    match value.as_ptr().map(|cell| cx.layout.read(state, cell)) {
        Some(Val::Ptr(ptr)) => state.is_address(ptr),
        held => matches!(held, Some(Val::Function(_))),
    }
}

fn owned_block(cx: &mut Context<'_>, state: &mut State, content: Val, family: Family) -> Val {
    let block = allocate(cx, state, Origin::Fresh, content);
    block.objects(&mut |obj| state[obj].incur(Debt::Covered, Some(family)));
    block
}

fn allocate(cx: &mut Context<'_>, state: &mut State, origin: Origin, content: Val) -> Val {
    let mut object = Object::new(origin, content).in_range(Range::NONZERO);
    object.history_mut().made = cx.here(None);
    Ptr::place(state.push(object)).with(RAW)
}

fn deallocate(cx: &mut Context<'_>, state: &mut State, block: Ptr) {
    if state[block.obj].origin() != Origin::Runtime {
        return ownership::release(cx, state, &Val::Ptr(block), End::FreedByHand, None);
    }
    let site = cx.here(None);
    let object = &mut state[block.obj];
    object.end(End::Finalised, site, None);
    object.set_owner(object.owner());
}

/// Adds to a reference count, and says whether that leaves none. An unknown count never runs out, unless it is an
/// unseen caller's, who may have passed the last handle. A volatile's may also be shared with a view of it.
fn count(cx: &mut Context<'_>, state: &mut State, cell: Ptr, change: &Val) -> Val {
    let value = cx.layout.read(state, cx.layout.child(Ptr::place(cell.obj), sym::VALUE));
    let (library, block) = (cx.program.library(), cx.layout.adt_of(state, state[cell.obj].content()));
    let is_rc = block == Some(library.counted) && cx.layout.adt_of(state, &value) != Some(library.entry);
    let count = match (cx.layout.read(state, cell), change) {
        (Val::Lazy(callers @ Lazy { live: true, .. }), &Val::Int(change)) if is_rc => {
            match i64::from(state[cell.obj].extra_refs()) + change {
                -1 => Val::Int(0),
                extra if extra > bounds::EXTRA_REFS.into() => Val::UNKNOWN,
                extra => {
                    state[cell.obj].set_extra_refs(extra as u8);
                    Val::Lazy(callers)
                }
            }
        }
        (Val::Int(count @ ..bounds::RC_COUNT), Val::Int(change)) => Val::Int(count + change),
        (unknown @ Val::Lazy(_), _) => unknown,
        _ => Val::UNKNOWN,
    };
    cx.layout.write(state, cell, count.clone());
    Val::Int((count == Val::Int(0)).into())
}
