//! `Clone`, where a type has no impl of its own to call.

use super::{Engine, Outcomes, one};
use crate::base::symbol::{Sym, sym};
use crate::domain::{Ptr, Reason, State, Val};
use crate::index::{AdtId, FnId};
use crate::ir::PointerKind;

impl Engine<'_> {
    /// Whether a clone of the value is a copy. One of `Some(ManuallyDrop::new(owner))` has nothing
    /// to drop, and still is not.
    pub(super) fn clones_by_copy(&self, value: &Val) -> bool {
        let Val::Agg(agg) = value else { return !self.layout.has_glue(value) };
        let is_copy = |adt: AdtId| self.program.adts[adt].is_copy;
        let has_impl = |adt: AdtId| !self.program.is_model(adt) && !self.program.candidates(adt, sym::CLONE).is_empty();
        !self.layout.is_owner(agg)
            && !agg.is_subslice()
            && (agg.adt().is_some_and(|adt| is_copy(adt) && !self.layout.has_glue(value))
                || (!agg.adt().is_some_and(has_impl) && agg.fields.iter().all(|field| self.clones_by_copy(&field.1))))
    }

    /// The model of `to_owned` or `clone_from`, which every type gets from its `Clone`.
    pub(super) fn built_on_clone(&self, adt: AdtId, name: Sym, args: &[Val]) -> Option<FnId> {
        let method = *self.program.candidates(self.program.library().any_clone, name).first()?;
        let is_clone =
            self.program.adts[adt].derive_clone.is_some() || !self.program.candidates(adt, sym::CLONE).is_empty();
        // The `clone_from` of a `Vec` or a `String` keeps its buffer, which the model's does not.
        let is_default = args.is_empty() || !self.program.is_model(adt);
        (is_clone && is_default && self.program.signature(method).params.len() == args.len() + 1).then_some(method)
    }

    /// Whether a method of this name, with no arguments, makes a clone.
    pub(super) fn is_cloning(&self, name: Sym) -> bool {
        name == sym::CLONE || !self.program.candidates(self.program.library().any_clone, name).is_empty()
    }

    /// Clones each field, as `#[derive(Clone)]` does.
    pub(super) fn derived_clone(&mut self, mut state: State, cell: Ptr) -> Outcomes {
        let mut value = self.layout.read(&state, cell);
        if !self.layout.has_glue(&value) {
            value = self.copy_of(&mut state, cell);
        }
        let agg = match &value {
            _ if self.clones_by_copy(&value) => return one(state, value),
            Val::Agg(agg)
                if agg
                    .adt()
                    .is_none_or(|adt| self.program.adts[adt].derive_clone.is_some() && !self.layout.is_owner(agg)) =>
            {
                agg
            }
            _ => {
                self.escape(&mut state, &cell.with(PointerKind::Reference { mutable: false }), Reason::UnseenCode);
                return one(state, self.layout.unknown_like(&value));
            }
        };
        let copy = state.temporary(Val::agg(agg.shape, Vec::new()));
        let filled = agg.fields.iter().fold(one(state, Val::Nothing), |outcomes, (name, value)| {
            let (from, to) =
                (value.as_alias().unwrap_or_else(|| self.layout.child(cell, *name)), self.layout.child(copy, *name));
            let cloned =
                self.then(outcomes, |this, mut state, _| match this.clones_by_copy(&this.layout.read(&state, from)) {
                    false => this.call_method(state, from, sym::CLONE, Vec::new()),
                    true => {
                        let value = this.copy_of(&mut state, from);
                        one(state, value)
                    }
                });
            self.then(cloned, |this, mut state, value| {
                this.layout.write(&mut state, to, value);
                one(state, Val::Nothing)
            })
        });
        self.then(filled, |this, mut state, _| {
            let value = this.take(&mut state, copy);
            one(state, value)
        })
    }
}
