//! Calls of C functions that have neither a contract nor a body.

use finalint_rules::contract::Effect;

use super::evidence::CCall;
use super::names::Suggests;
use super::overwrite::Writer;
use super::{Engine, Outcomes, Purpose, one};
use crate::base::symbol::sym;
use crate::domain::{End, Excuse, Origin, OwnerKind, Ptr, Reason, State, Suspicion, Val};
use crate::foreign::CUse;
use crate::index::Ty;
use crate::ir::{AggKind, PointerKind};

/// How a call gets at a value.
#[derive(Clone, Copy)]
enum Passed {
    Value(Ptr),
    Address(Ptr),
}

impl Engine<'_> {
    pub(super) fn call_unknown(&mut self, mut state: State, call: &CCall) -> Outcomes {
        // In C, such a name is probably a macro from a header that was not read.
        if self.semantics().is_evidence && !self.program.symbols.text(call.symbol).contains(char::is_lowercase) {
            return self.call_unseen(state, call.args.clone());
        }
        let candidates = if self.is_finalising() { self.destructor_candidates(&mut state, call) } else { Vec::new() };
        let destroyed = match (self.memory.owners.destructor(call.symbol), candidates.last()) {
            (_, Some(&(index, passed, value))) if self.is_learning() => {
                let effect = if matches!(passed, Passed::Value(_)) { Effect::Frees } else { Effect::Clears };
                state[value.obj].suspect(Suspicion::LastSeen(CUse {
                    symbol: call.symbol,
                    param: index,
                    assumed: Some(effect),
                }));
                self.memory.owners.note_rivals(call.symbol, candidates.len());
                None
            }
            (Some(learned), _) => Some(learned.param),
            // A finaliser that is a closure or a function pointer was not there to be learned from.
            (None, Some(only)) if call.name == Suggests::Release && candidates.len() == 1 => Some(only.0),
            (None, _) => None,
        };
        if !self.is_learning() {
            for index in 0..call.args.len() {
                match destroyed == Some(index) {
                    true => self.assume_destroyed(&mut state, call, index),
                    false => self.assume_argument(&mut state, call, index),
                }
            }
        }
        let result = self.unknown_result(&mut state, call);
        one(state, result)
    }

    pub(super) fn unknown_result(&mut self, state: &mut State, call: &CCall) -> Val {
        let result = self.made_as(state, Origin::Foreign, call.using(usize::MAX, None));
        if let Some(new) = result.as_object() {
            for obj in call.args.iter().filter_map(Val::as_object) {
                if state[obj].is_live() {
                    state[new].relations_mut().add_source(obj);
                }
            }
        }
        self.coerce(state, result, self.declared_result(call))
    }

    fn passed(&mut self, state: &mut State, arg: &Val) -> Option<Passed> {
        let ptr = arg.as_ptr()?;
        let origin = state[ptr.obj].origin();
        let is_value = ptr.is_whole()
            && (ptr.is_symbolic()
                || origin.is_resource()
                || matches!(origin, Origin::Lent | Origin::Literal)
                || state.block(ptr.obj) != ptr.obj && !origin.is_cell());
        Some(if is_value { Passed::Value(ptr) } else { Passed::Address(self.innermost_cell(state, ptr)) })
    }

    /// The arguments that a finaliser may be passing in order to free them, the likeliest last.
    fn destructor_candidates(&mut self, state: &mut State, call: &CCall) -> Vec<(usize, Passed, Ptr)> {
        let mut candidates = Vec::new();
        for (index, arg) in
            call.args.iter().enumerate().filter(|_| !matches!(call.name, Suggests::Service | Suggests::Keeping))
        {
            let Some(passed) = self.passed(state, arg) else { continue };
            let value = match passed {
                Passed::Value(value) => Some(value),
                Passed::Address(cell) if cell.is_read_only() => None,
                Passed::Address(cell) => self.settle(state, cell).as_ptr(),
            };
            candidates.extend(
                value
                    .filter(|value| state[value.obj].origin() != Origin::Untracked && !value.is_reference())
                    .map(|value| (index, passed, value)),
            );
        }
        let is_number = |candidate: &(usize, Passed, Ptr)| candidate.2.kind == PointerKind::Number;
        if call.name != Suggests::Release || !candidates.iter().all(is_number) {
            candidates.retain(|candidate| !is_number(candidate));
        }
        candidates
    }

    fn assume_destroyed(&mut self, state: &mut State, call: &CCall, index: usize) {
        // Where a `Drop` passes several pointers, which one is freed is a guess. It is good enough
        // to say that a cell is finalised, and no more.
        if self.memory.owners.has_rivals(call.symbol) && self.frame.mode.purpose != Purpose::Probing {
            return self.escape(state, &call.args[index], Reason::AmbiguousDestructor);
        }
        match self.passed(state, &call.args[index]) {
            Some(Passed::Value(value)) if self.is_held_by_std(state, value) => self.assume_argument(state, call, index),
            Some(Passed::Address(cell))
                if self
                    .memory
                    .owners
                    .destructor(call.symbol)
                    .is_none_or(|learned| learned.assumed == Some(Effect::Clears)) =>
            {
                let c = call.using(index, Some(Effect::Clears));
                self.free_content(state, cell, &[], c);
                let empty = self.fit(state, cell, Val::Int(0), false);
                self.layout.write(state, cell, empty);
            }
            Some(Passed::Value(value) | Passed::Address(value)) => {
                self.free(state, value, End::FreedByHand, &[], call.using(index, Some(Effect::Frees)))
            }
            None => {}
        }
    }

    /// What a function is taken to do with an argument that nothing says anything about.
    pub(super) fn assume_argument(&mut self, state: &mut State, call: &CCall, index: usize) {
        let arg = &call.args[index];
        // The address of a whole owner is a callback's context, unless the declaration says otherwise.
        let takes_cell =
            self.declared_pointee(call, index).is_some_and(|(_, to)| matches!(self.program.ty(to), Ty::Pointer { .. }));
        if !takes_cell
            && let Some(owner) = arg.as_ptr().filter(|ptr| state[ptr.obj].origin().is_cell())
            && self.layout.has_glue(&self.layout.read(state, owner))
        {
            return self.escape(state, arg, Reason::UnknownFunction);
        }
        match self.passed(state, arg) {
            Some(Passed::Value(value)) => {
                self.lend(state, call, index, value);
                if !value.is_read_only() && !matches!(self.layout.read(state, value), Val::Lazy(_) | Val::Named(_)) {
                    self.escape_elements(state, value.obj, Reason::UnknownFunction);
                }
            }
            Some(Passed::Address(cell)) => {
                self.touch(state, cell.obj, call.using(index, None));
                self.assume_cell(state, call, index, cell);
            }
            None => self.escape(state, arg, Reason::UnknownFunction),
        }
    }

    /// The function borrows the value, unless something suggests that it keeps or frees it.
    fn lend(&mut self, state: &mut State, call: &CCall, index: usize, value: Ptr) {
        self.lose_status(state, value.obj);
        if !state[value.obj].is_inline_value() {
            self.touch(state, value.obj, call.using(index, None));
        }
        let object = &state[value.obj];
        if object.ended().is_some() || !(object.origin().is_resource() || object.origin() == Origin::Lent) {
            return;
        }
        if matches!(call.name, Suggests::Release | Suggests::Keeping)
            || matches!(object.suspicion(), Some(Suspicion::Displaced { .. }))
        {
            self.untrack(state, value.obj, Reason::UnknownFunction);
        } else {
            state[value.obj].excuse(Excuse::LentToUnknown, self.here(call.using(index, Some(Effect::Reads))));
        }
    }

    fn assume_cell(&mut self, state: &mut State, call: &CCall, index: usize, cell: Ptr) {
        let pointee = self.declared_pointee(call, index);
        let mut held = Vec::new();
        self.held(state, cell, Writer::Rust, &mut held);
        if cell.is_read_only() || pointee.is_some_and(|(mutable, _)| !mutable) {
            return held.into_iter().for_each(|(_, value)| self.lend(state, call, index, value));
        }
        let content = self.layout.read(state, cell);
        // An array of pointers is far more often read than filled.
        let is_list = |value: Val| matches!(value, Val::Agg(agg) if agg.shape == AggKind::List);
        if let Some((list, _)) = self.layout.parent(cell).filter(|&(list, _)| is_list(self.layout.read(state, list))) {
            return self.escape_cell(state, list, Reason::UnknownFunction);
        }
        let is_pointer = |ty| matches!(self.program.ty(ty), Ty::Pointer { .. });
        let is_declared = pointee.is_some_and(|(_, to)| is_pointer(to))
            || self.layout.declared_ty(state, cell).is_some_and(is_pointer);
        let is_option = self.layout.adt_of(state, &content) == Some(self.program.library().option);
        let holds_handle = match content {
            _ if is_declared || is_option => true,
            Val::Int(_) | Val::Named(_) | Val::Nothing | Val::Test(..) => true,
            Val::Ptr(value) if value.kind == PointerKind::Opaque && state[value.obj].is_live() => {
                self.is_freed_by_value(state, cell, value)
            }
            Val::Ptr(value) => value.kind != PointerKind::Opaque,
            Val::Lazy(_) => !self.layout.has_glue(&content) && self.layout.adt_of(state, &content).is_none(),
            _ => false,
        };
        if !holds_handle {
            return self.assume_receiver(state, call, index, cell);
        }

        let c = call.using(index, Some(Effect::Overwrites));
        let new = self.made_as(state, Origin::Foreign, call.using(index, None));
        let is_resized = self.is_told_size(state, cell, call.args.get(index + 1));
        for (_, old) in held {
            let is_also_passed = is_resized || call.args.iter().any(|arg| arg.as_object() == Some(old.obj));
            let is_copy = self.layout.is_copy(state, cell) && self.finaliser_of(state, cell, old).is_none();
            let has_owner = state[old.obj].is_owned() && state[old.obj].is_live();
            // C cannot free a buffer of Rust's, so it can only be advancing through it.
            let is_rusts = state[old.obj].owner().is_some_and(|owner| owner.kind == OwnerKind::Std);
            if is_copy && has_owner && !is_rusts && !self.is_finalising() && old.kind != PointerKind::Number {
                self.suspect_copy(state, call, index, cell, old, &new);
            } else if (is_copy && !has_owner)
                || is_also_passed
                || matches!(call.name, Suggests::Release | Suggests::Keeping)
            {
                self.escape(state, &Val::Ptr(old), Reason::UnknownFunction);
            }
        }
        self.fill(state, cell, new, is_declared, c);
    }

    /// Whether the argument is the address of a copy of a field beside `buffer`. That is how `getline`
    /// is told a size, and it shows that the function will use the buffer.
    fn is_told_size(&self, state: &State, buffer: Ptr, arg: Option<&Val>) -> bool {
        let variable =
            arg.and_then(Val::as_ptr).filter(|cell| state[cell.obj].origin() == Origin::Variable && cell.is_whole());
        let size = variable.and_then(|cell| self.layout.read(state, cell).as_object());
        let owner = self.layout.parent(buffer).map(|(owner, _)| self.layout.read(state, owner));
        size.zip(owner).is_some_and(|(size, owner)| owner.any_object(&|obj| obj == size))
    }

    /// Whether the block is that of a `Box`, a `Vec` or a string, which C has no way to free.
    fn is_held_by_std(&self, state: &State, block: Ptr) -> bool {
        fn holds(engine: &Engine<'_>, value: &Val, block: Ptr) -> bool {
            let Val::Agg(agg) = value else { return false };
            let is_std = engine.layout.is_owner(agg) && agg.adt().is_some_and(|adt| engine.program.is_model(adt));
            (is_std && agg.field(sym::BLOCK).and_then(Val::as_object) == Some(block.obj))
                || (!engine.layout.is_inert(agg) && agg.fields.iter().any(|field| holds(engine, &field.1, block)))
        }
        state.objects().any(|(_, object)| holds(self, object.content(), block))
    }

    /// The function got the address of a copy, so its owner will not see what the function did.
    fn suspect_copy(&mut self, state: &mut State, call: &CCall, index: usize, cell: Ptr, old: Ptr, new: &Val) {
        let temporary = state[cell.obj].origin() == Origin::Temporary;
        state[old.obj].suspect(Suspicion::Copied { temporary });
        state[old.obj].history_mut().written = self.here(call.using(index, Some(Effect::Replaces)));
        if let Some(new) = new.as_object() {
            state[new].relations_mut().add_predecessor(old.obj);
        }
    }

    /// Whether a `Drop` passes the value itself to its destructor, which shows it to be a handle.
    fn is_freed_by_value(&mut self, state: &State, cell: Ptr, value: Ptr) -> bool {
        let finaliser = (!self.is_finalising()).then(|| self.finaliser_of(state, cell, value)).flatten();
        let Some(call) = finaliser.and_then(|site| self.sites.chain(site).find_map(|point| point.c)) else {
            return false;
        };
        match self.knowledge(call.symbol) {
            super::Knowledge::Configured(contract) | super::Knowledge::BuiltIn(contract) => {
                contract.params.iter().any(|clause| clause.effect == Effect::Frees)
            }
            _ => call.assumed == Some(Effect::Frees),
        }
    }

    /// An inline struct is the receiver of an ordinary C method, which may do anything to its fields.
    fn assume_receiver(&mut self, state: &mut State, call: &CCall, index: usize, cell: Ptr) {
        let content = self.layout.read(state, cell);
        match content.as_object() {
            Some(boxed) if state[boxed].is_live() => {
                self.lend(state, call, index, Ptr::place(boxed));
                self.escape_cell(state, Ptr::place(boxed), Reason::UnknownFunction);
            }
            _ if self.layout.has_glue(&content) => self.escape_cell(state, cell, Reason::UnknownFunction),
            // The function may have initialised it.
            _ => {
                self.escape(state, &content, Reason::UnknownFunction);
                let new = self.made_as(state, Origin::Foreign, call.using(index, None));
                let new = self.fit(state, cell, new, false);
                self.store(state, cell, new, None);
            }
        }
    }
}
