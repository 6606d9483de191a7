//! What happens to values that go where the analysis cannot follow.

use rustc_hash::FxHashSet;

use super::Engine;
use crate::base::symbol::sym;
use crate::domain::{FieldPath, ObjId, Origin, Ptr, Reason, State, UNIQUE, Val};
use crate::ir::PointerKind;

/// What the unseen code is allowed to do.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Rights {
    /// It has a shared reference: it can copy pointers, and change only what is in a `Cell`.
    Look,
    Anything,
}

impl Engine<'_> {
    /// Stops tracking what the value reaches, and forgets what may be changed through it.
    pub(super) fn escape(&mut self, state: &mut State, value: &Val, reason: Reason) {
        if !matches!(value, Val::Ptr(_) | Val::Agg(_) | Val::Test(..)) {
            return;
        }
        let mut done: FxHashSet<(ObjId, FieldPath, Rights)> = FxHashSet::default();
        let mut pending = vec![(value.clone(), None, Rights::Anything)];
        // Each value comes with the cell that it is in, if that cell is still intact.
        while let Some((value, cell, rights)) = pending.pop() {
            self.spend(1);
            match value {
                Val::Test(obj, ..) => self.lose_status(state, obj),
                Val::Agg(agg) => {
                    let library = self.program.library();
                    for (name, field) in &agg.fields {
                        let inner = cell.map(|cell| self.layout.child(cell, *name));
                        let is_mutable = agg.adt() == Some(library.unsafe_cell)
                            || (agg.adt() == Some(library.counted) && *name == sym::COUNT);
                        pending.push(match inner {
                            Some(inner) if is_mutable => (inner.with(UNIQUE), None, Rights::Anything),
                            _ => (
                                field.clone(),
                                inner,
                                if agg.adt() == Some(library.vol) { Rights::Anything } else { rights },
                            ),
                        });
                    }
                }
                Val::Ptr(ptr) => {
                    let rights =
                        if ptr.kind == (PointerKind::Reference { mutable: false }) { Rights::Look } else { rights };
                    if !done.insert((ptr.obj, ptr.path, rights)) {
                        continue;
                    }
                    self.lose_status(state, ptr.obj);
                    let block = state.block(ptr.obj);
                    if rights == Rights::Anything
                        && state[block].ended().is_none()
                        && (ptr.is_whole() || !ptr.is_reference())
                    {
                        self.untrack(state, block, reason);
                    } else if state[block].is_live() && ptr.is_whole() {
                        state[block].set_shared(true);
                        state[block].clear_suspicion();
                    }
                    let relations = state[block].relations();
                    pending.extend(
                        relations
                            .elements()
                            .chain(relations.keeps())
                            .map(|obj| (Val::Ptr(Ptr::place(obj)), None, rights)),
                    );
                    let content = self.layout.read(state, ptr);
                    if rights == Rights::Anything && state[ptr.obj].origin() != Origin::Literal {
                        state[ptr.obj].forget_method_answers();
                        self.layout.write(state, ptr, self.layout.unknown_like(&content));
                    }
                    pending.push((content, (rights == Rights::Look).then_some(ptr), rights));
                }
                _ => {}
            }
        }
    }

    /// Forgets what the cell holds, and stops tracking that. The cell itself is not affected.
    pub(super) fn escape_cell(&mut self, state: &mut State, cell: Ptr, reason: Reason) {
        let content = self.layout.read(state, cell);
        self.layout.write(state, cell, self.layout.unknown_like(&content));
        self.escape(state, &content, reason);
    }

    /// Does the same for every element of a block.
    pub(super) fn escape_elements(&mut self, state: &mut State, block: ObjId, reason: Reason) {
        let elements: Vec<_> = state[block].relations().elements().chain([block]).map(Ptr::place).collect();
        for element in elements {
            if !matches!(self.layout.read(state, element), Val::Lazy(_) | Val::Named(_)) {
                self.escape_cell(state, element, reason);
            }
        }
    }
}
