//! The operations that the models are written in, and that Rust itself cannot express.

use finalint_rules::contract::Effect;

use super::evidence::Knowledge;
use super::fault::FaultKind;
use super::overwrite::Writer;
use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, End, ObjId, Object, Origin, Owner, Ptr, RAW, Range, Reason, State, UNIQUE, Val};
use crate::foreign::CUse;
use crate::index::FnKind;
use crate::ir::{self, AggKind, Intrinsic, Operator, Target};

impl Engine<'_> {
    /// `models/core.rs` declares these, and says what each does.
    pub(super) fn call_intrinsic(&mut self, mut state: State, name: Intrinsic, args: Vec<Val>) -> Outcomes {
        let argument = |index: usize| args.get(index).cloned().unwrap_or(Val::UNKNOWN);
        let value = match (name, argument(0).as_ptr()) {
            (Intrinsic::Abort, _) => return Outcomes::new(),
            (Intrinsic::Any, _) => Val::UNKNOWN,
            (Intrinsic::Unseen, _) => return self.call_unseen(state, args),
            (Intrinsic::UnseenEach, _) => return self.call_unseen_repeating(state, args, 2),
            (Intrinsic::Allocate, _) => self.allocate(&mut state, Origin::Fresh, argument(0)),
            (Intrinsic::Storage, _) => self.allocate(&mut state, Origin::Runtime, argument(0)),
            (Intrinsic::Shared, _) => {
                Ptr::place(state.push(Object::new(Origin::Untracked, argument(0)).in_range(Range::NONZERO)))
                    .with(UNIQUE)
            }
            (Intrinsic::IsFullRange, _) => Val::Int((argument(0) == Val::Nothing).into()),
            (Intrinsic::Exactly, _) => Val::Int(if let Val::Int(number) = argument(0) { number } else { -1 }),
            (Intrinsic::Repeat, _) => match argument(1) {
                Val::Int(count) if (0..=ir::LONGEST_LIST as i64).contains(&count) => {
                    Val::positional(AggKind::List, vec![argument(0); count as usize])
                }
                _ => {
                    self.escape(&mut state, &argument(0), Reason::TooLarge);
                    self.layout.unknown_like(&Val::agg(AggKind::List, Vec::new()))
                }
            },
            (Intrinsic::Step, _) => return self.step_range(state, argument(0), &argument(1)),
            (Intrinsic::Symbol, Some(text)) if let Val::Named(symbol) = self.layout.read(&state, text) => {
                Val::Function(Target::Symbol(symbol))
            }
            (Intrinsic::Finalise, _) => return self.finalise(state, argument(0), argument(1)),
            (Intrinsic::DropInPlace, Some(cell)) => {
                self.touch(&mut state, cell.obj, None);
                return self.drop_in_place(state, cell);
            }
            (Intrinsic::DropBlock, Some(block)) => {
                let emptied = if state[block.obj].ended().is_none() {
                    self.drop_in_place(state, block)
                } else {
                    one(state, Val::Nothing)
                };
                return self.then(emptied, |this, mut state, _| {
                    this.deallocate(&mut state, block);
                    one(state, Val::Nothing)
                });
            }
            (Intrinsic::CoerceLike, Some(second)) if let Some(first) = argument(1).as_ptr() => {
                return self.coerce_like(state, second, first);
            }
            (Intrinsic::CoerceLike, _) => argument(0),
            (Intrinsic::DropKept, Some(block)) => return self.drop_kept(state, block),
            (Intrinsic::EmptyLike, Some(cell)) => return self.empty_like(state, cell),
            (_, Some(cell)) => self.on_cell(&mut state, name, cell, argument(1), argument(2)),
            _ => return self.call_unseen(state, args),
        };
        one(state, value)
    }

    fn on_cell(&mut self, state: &mut State, name: Intrinsic, cell: Ptr, second: Val, third: Val) -> Val {
        match name {
            Intrinsic::Read => {
                self.touch(state, cell.obj, None);
                return self.copy_of(state, cell);
            }
            Intrinsic::Duplicate => {
                self.touch(state, cell.obj, None);
                // Both copies have to agree on the values of the owners inside.
                if self.layout.has_glue(&self.layout.read(state, cell)) {
                    self.held(state, cell, Writer::Raw, &mut Vec::new());
                }
                let copy = self.copy_of(state, cell);
                self.adopt_again(state, &copy);
                return copy;
            }
            Intrinsic::Offset => return self.offset(state, cell, &second),
            Intrinsic::Length | Intrinsic::IsKnown | Intrinsic::Push | Intrinsic::Remove | Intrinsic::First => {
                return self.on_list(state, name, cell, second);
            }
            Intrinsic::Count => return self.count(state, cell, &second),
            Intrinsic::IsSet => {
                return Val::Int(
                    matches!(self.layout.read(state, cell), Val::Agg(option) if !option.fields.is_empty()).into(),
                );
            }
            Intrinsic::ClonesByCopy => return Val::Int(self.clones_by_copy(&self.layout.read(state, cell)).into()),
            Intrinsic::IsOwnType => {
                let value = self.layout.read(state, cell);
                let is_users = self.layout.adt_of(state, &value).is_some_and(|adt| !self.program.is_model(adt));
                return Val::Int((is_users && self.layout.has_glue(&value)).into());
            }
            Intrinsic::HasChanged => return Val::Int(self.has_changed(state, cell).into()),
            Intrinsic::Copied => {
                let value = self.layout.read(state, cell);
                state[cell.obj].relations_mut().set_copied(value);
            }
            Intrinsic::Kept => return self.kept(state, cell),
            Intrinsic::Touch => {
                let target = self.peel(state, cell);
                self.touch(state, target.obj, None);
            }
            Intrinsic::Write => {
                self.touch(state, cell.obj, None);
                self.displace(state, cell, &second, Writer::Raw);
                self.store(state, cell, second, None);
            }
            Intrinsic::Exchange => {
                self.displace(state, cell, &second, Writer::Rust);
                self.store(state, cell, second, None);
            }
            Intrinsic::CopyBytes => {
                self.touch(state, cell.obj, None);
                self.escape_bytes(state, cell);
            }
            Intrinsic::Deallocate => self.deallocate(state, cell),
            Intrinsic::Addressed => state[cell.obj].take_address(self.here(None)),
            Intrinsic::Register => self.register(state, cell, &second, &third),
            Intrinsic::Finalising => {
                if state[cell.obj].is_rewritten() {
                    state[cell.obj].history_mut().finaliser = self.here(None);
                    self.fault(state, FaultKind::FinaliserRan, cell.obj);
                }
            }
            // The name is not a literal.
            Intrinsic::Symbol => {}
            Intrinsic::Abort
            | Intrinsic::Any
            | Intrinsic::Unseen
            | Intrinsic::UnseenEach
            | Intrinsic::Allocate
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

    fn empty_like(&mut self, mut state: State, cell: Ptr) -> Outcomes {
        let value = self.settle(&mut state, cell);
        match (self.layout.adt_of(&state, &value), &value) {
            (Some(adt), _) => self.call_target(state, Target::Member(adt, sym::DEFAULT), Vec::new()),
            (_, Val::Int(_) | Val::Test(..) | Val::Ptr(_)) => one(state, Val::Int(0)),
            _ => one(state, Val::UNKNOWN),
        }
    }

    fn allocate(&mut self, state: &mut State, origin: Origin, content: Val) -> Val {
        let mut object = Object::new(origin, content).in_range(Range::NONZERO);
        object.history_mut().made = self.here(None);
        Ptr::place(state.push(object)).with(RAW)
    }

    fn deallocate(&mut self, state: &mut State, block: Ptr) {
        if state[block.obj].origin() != Origin::Runtime {
            return self.release(state, &Val::Ptr(block), End::FreedByHand, None);
        }
        let site = self.here(None);
        let object = &mut state[block.obj];
        object.end(End::Finalised, site, None);
        object.set_owner(object.owner());
    }

    /// The next index of a range. When its end is not a small number, counting soon stops.
    fn step_range(&mut self, mut state: State, index: Val, end: &Val) -> Outcomes {
        let is_short = matches!(*end, Val::Int(end) if end <= self.counts_to());
        if !is_short && matches!(index, Val::Int(1..)) {
            let later = state.number(Range::at_least(2));
            return one(state, later);
        }
        self.binary(state, Operator::Add, index, Val::Int(1))
    }

    /// Adds to a reference count, and says whether that leaves none. An unknown count never runs out.
    fn count(&mut self, state: &mut State, cell: Ptr, change: &Val) -> Val {
        let count = match (self.layout.read(state, cell), change) {
            (Val::Int(count @ ..bounds::RC_COUNT), Val::Int(change)) => Val::Int(count + change),
            (unknown @ Val::Lazy(_), _) => unknown,
            _ => Val::UNKNOWN,
        };
        self.layout.write(state, cell, count.clone());
        Val::Int((count == Val::Int(0)).into())
    }

    fn on_list(&mut self, state: &mut State, name: Intrinsic, cell: Ptr, argument: Val) -> Val {
        let cell = self.peel(state, cell);
        let list = match self.settle(state, cell) {
            Val::Agg(list)
                if list.shape == AggKind::List
                    && list.fields.iter().enumerate().all(|(at, field)| field.0 == Sym::position(at)) =>
            {
                Some(list)
            }
            _ => None,
        };
        let is_tracked = |obj: ObjId| match state[obj].origin() {
            Origin::FromCaller => state[obj].is_owned(),
            Origin::Untracked | Origin::Global => self.layout.has_glue(state[obj].content()),
            _ => true,
        };
        let is_worth_following =
            matches!(argument, Val::Int(0..=1)) || argument.any_object(&is_tracked) || self.layout.has_glue(&argument);
        let elements = |list: &Agg| list.fields.iter().map(|field| field.1.clone()).collect::<Vec<_>>();
        match (name, list) {
            (Intrinsic::IsKnown, list) => Val::Int(list.is_some().into()),
            (Intrinsic::Length, Some(list)) => Val::Int(list.fields.len() as i64),
            (Intrinsic::Length, None) => self.answer(state, cell.obj, Sym::position(0)),
            (Intrinsic::First, Some(list)) if list.is_subslice() => {
                self.escape_cell(state, cell, Reason::UnknownElement);
                Val::UNKNOWN
            }
            (Intrinsic::First, Some(list)) if !list.fields.is_empty() && !matches!(list.fields[0].1, Val::Int(1..)) => {
                self.layout.child(cell, Sym::position(0)).with(RAW)
            }
            (Intrinsic::First, _) => cell.with(RAW),
            (Intrinsic::Push, Some(list)) if list.fields.len() < bounds::PUSHED_ELEMENTS && is_worth_following => {
                self.note_holder(state, &argument);
                self.layout.write(
                    state,
                    cell,
                    Val::positional(AggKind::List, elements(&list).into_iter().chain([argument])),
                );
                Val::Nothing
            }
            (Intrinsic::Remove, Some(list))
                if let Val::Int(at) = argument
                    && (at as usize) < list.fields.len() =>
            {
                let mut rest = elements(&list);
                let removed = rest.remove(at as usize);
                self.layout.write(state, cell, Val::positional(AggKind::List, rest));
                removed
            }
            _ => {
                self.escape_cell(state, cell, Reason::UnknownElement);
                self.escape(state, &argument, Reason::UnknownElement);
                state[cell.obj].forget_method_answers();
                Val::UNKNOWN
            }
        }
    }

    /// The cell that holds the volatile, if any, which an address in `cell` keeps alive.
    fn kept(&mut self, state: &mut State, cell: Ptr) -> Val {
        let kept = state[cell.obj].relations().keeps().unwrap_or_else(|| {
            let kept = state.temporary(Val::agg(AggKind::Adt(self.program.library().option, 1), Vec::new())).obj;
            state[cell.obj].relations_mut().set_keeps(kept);
            kept
        });
        Val::Ptr(Ptr::to(kept, RAW))
    }

    fn drop_kept(&mut self, state: State, block: Ptr) -> Outcomes {
        let cells = state[block.obj].relations().elements().chain([block.obj]);
        let kept: Vec<_> = cells.filter_map(|cell| Some(Ptr::to(state[cell].relations().keeps()?, RAW))).collect();
        kept.into_iter().fold(one(state, Val::Nothing), |outcomes, cell| {
            self.then(outcomes, |this, state, _| this.drop_in_place(state, cell))
        })
    }

    fn has_changed(&self, state: &State, cell: Ptr) -> bool {
        let (object, value) = (&state[cell.obj], self.layout.read(state, cell));
        let is_same = |old: &Val| *old == value || old.as_object().is_some_and(|old| value.as_object() == Some(old));
        !matches!(value, Val::Lazy(_))
            && object.relations().copied().is_some_and(|copied| !copied.with.as_ref().is_some_and(is_same))
    }

    /// `set_final` is called on the entry for `cell`, which holds `old` as its finaliser.
    fn register(&mut self, state: &mut State, cell: Ptr, old: &Val, new: &Val) {
        let site = self.here(None);
        let old = old.as_ptr().map(|old| self.layout.read(state, old));

        match old {
            Some(Val::Agg(ref old)) if let [(_, old)] = &old.fields[..] => {
                state[cell.obj].adopt(Owner::at(site));
                self.fault(state, FaultKind::RepeatedFinaliser { same: old == new }, cell.obj);
                state[cell.obj].set_owner(Some(Owner::at(site)));
            }
            _ => {
                state[cell.obj].set_owner(Some(Owner::at(site)));
                let value = self.copy_of(state, cell);
                self.adopt(state, &value, None);
            }
        }
    }

    /// Calls a volatile's finaliser. One that nothing is known about is there to free.
    fn finalise(&mut self, mut state: State, finaliser: Val, value: Val) -> Outcomes {
        let symbol = match finaliser {
            Val::Named(symbol) | Val::Function(Target::Symbol(symbol)) => Some(symbol),
            Val::Function(Target::Function(id)) if let FnKind::Foreign(symbol) = self.program.functions[id].kind => {
                Some(symbol)
            }
            _ => None,
        };
        let is_known = match symbol {
            Some(symbol) => !matches!(self.knowledge(symbol), Knowledge::Nothing),
            None => matches!(finaliser, Val::Function(Target::Function(_))),
        };
        if is_known {
            let finaliser = state.temporary(finaliser);
            return self.call_value(state, finaliser, vec![value]);
        }
        if let Some(value) = value.as_ptr() {
            let c = symbol.map(|symbol| CUse { symbol, param: 0, assumed: Some(Effect::Frees) });
            self.free(&mut state, value, End::Finalised, &[], c);
        }
        one(state, Val::Nothing)
    }
}
