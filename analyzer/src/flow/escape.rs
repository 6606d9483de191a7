//! What happens to values that go where the analysis cannot follow.

use rustc_hash::FxHashSet;

use super::Engine;
use super::state::{Origin, Relation, State};
use super::value::{ObjId, PathId, Ptr, UNIQUE, Val};
use crate::base::symbol::sym;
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
    pub(super) fn escape(&mut self, state: &mut State, value: &Val) {
        if !matches!(value, Val::Ptr(_) | Val::Agg(_) | Val::Test(..)) {
            return;
        }
        let mut done: FxHashSet<(ObjId, PathId, Rights)> = FxHashSet::default();
        let mut pending = vec![(value.clone(), None, Rights::Anything)];
        // Each value comes with the cell that it is in, if that cell is still intact.
        while let Some((value, cell, rights)) = pending.pop() {
            self.spend(1);
            match value {
                Val::Test(obj, ..) => self.lose_status(state, obj),
                Val::Agg(agg) => {
                    let library = self.program.library();
                    for (name, field) in &agg.fields {
                        let inner = cell.map(|cell| self.child(cell, *name));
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
                    let object = &mut state.heap[block];
                    if rights == Rights::Anything && object.ended.is_none() && (ptr.is_whole() || !ptr.is_reference()) {
                        object.untrack();
                    } else if object.is_live() && ptr.is_whole() {
                        (object.is_shared, object.suspicion) = (true, None);
                    }
                    let held = object
                        .links
                        .iter()
                        .filter(|link| matches!(link.relation, Relation::Offset(_) | Relation::Keeps));
                    pending.extend(held.map(|link| (link.value.clone(), None, rights)));
                    let content = self.read(state, ptr);
                    if rights == Rights::Anything && state.heap[ptr.obj].origin != Origin::Literal {
                        state.heap[ptr.obj].links.retain(|link| !matches!(link.relation, Relation::Answers(_)));
                        self.write(state, ptr, self.unknown_like(&content));
                    }
                    pending.push((content, (rights == Rights::Look).then_some(ptr), rights));
                }
                _ => {}
            }
        }
    }

    /// Forgets what the cell holds, and stops tracking that. The cell itself is not affected.
    pub(super) fn escape_cell(&mut self, state: &mut State, cell: Ptr) {
        let content = self.read(state, cell);
        self.write(state, cell, self.unknown_like(&content));
        self.escape(state, &content);
    }

    /// Does the same for every element of a block.
    pub(super) fn escape_elements(&mut self, state: &mut State, block: ObjId) {
        let links = state.heap[block].links.iter().filter(|link| matches!(link.relation, Relation::Offset(_)));
        let elements: Vec<_> = links.filter_map(|link| link.value.as_ptr()).chain([Ptr::place(block)]).collect();
        for element in elements {
            if !matches!(self.read(state, element), Val::Lazy(_) | Val::Named(_)) {
                self.escape_cell(state, element);
            }
        }
    }
}
