//! From one address to another: fields, elements and `Deref`.

use super::Interpreter;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Ptr, SHARED, State, UNIQUE, Val};
use crate::flow::language::list;
use crate::flow::transfer::{cells, counts, ownership};
use crate::flow::{Outcomes, one, opening};
use crate::ir::{PointerKind, Projection};

impl Interpreter<'_> {
    pub(crate) fn project(&mut self, mut state: State, base: Ptr, projection: Projection) -> Outcomes {
        match projection {
            Projection::Field(name) => self.project_field(state, base, name, bounds::INDIRECTIONS),
            Projection::Deref => self.deref(state, base),
            Projection::Index(index) => {
                let index = state.reg(index);
                list::element_at(self, state, base, &index, bounds::INDIRECTIONS)
            }
            Projection::FromEnd(count) => {
                list::with_elements(self, state, base, bounds::INDIRECTIONS, &|this, state, list| {
                    list::counted_from_end(&mut this.cx, state, list, count)
                })
            }
            Projection::Subslice { before, after } => {
                list::with_elements(self, state, base, bounds::INDIRECTIONS, &|this, state, list| {
                    list::subslice(&mut this.cx, state, list, before, after)
                })
            }
            Projection::Capture(name) => {
                let captured = self.layout.element(&state, Ptr { kind: PointerKind::Place, ..base }, name);
                one(state, Val::Ptr(captured))
            }
            Projection::BorrowedIfArray => {
                let is_array =
                    self.layout.adt_of(&state, &self.layout.read(&state, base)) == Some(self.program.library().list);
                let cell = if is_array { state.temporary(base.with(SHARED)) } else { base };
                one(state, Val::Ptr(cell))
            }
            Projection::Peel => {
                let peeled = cells::peel(&mut self.cx, &mut state, base);
                one(state, Val::Ptr(peeled))
            }
        }
    }

    pub(crate) fn project_field(&mut self, mut state: State, base: Ptr, name: Sym, hops: usize) -> Outcomes {
        if let Some(states) = opening::open(&mut self.cx, &mut state, base) {
            return states.into_iter().flat_map(|state| self.project_field(state, base, name, hops)).collect();
        }
        counts::make_known(&mut self.cx, &mut state, base, name);
        match cells::field(&mut self.cx, &mut state, base, name) {
            Ok(field) => one(state, Val::Ptr(field)),
            Err(smart) => self.through_deref(state, smart, hops, |this, state, target| {
                // `base.kind` is kept, so that in `let Pair { a, .. } = &boxed`, `a` is still bound by reference.
                this.project_field(state, Ptr { kind: base.kind, ..target }, name, hops - 1)
            }),
        }
    }

    /// Continues from what the value at `smart` points at.
    pub(crate) fn through_deref(
        &mut self,
        mut state: State,
        smart: Ptr,
        hops: usize,
        mut next: impl FnMut(&mut Self, State, Ptr) -> Outcomes,
    ) -> Outcomes {
        if hops == 0 {
            let unknown = state.elsewhere();
            return one(state, Val::Ptr(unknown));
        }
        let targets = self.deref(state, smart);
        self.then(targets, |this, mut state, target| {
            let target = target.as_ptr().unwrap_or_else(|| state.elsewhere());
            next(this, state, target)
        })
    }

    pub(crate) fn deref(&mut self, mut state: State, cell: Ptr) -> Outcomes {
        let value = cells::materialise(&mut self.cx, &mut state, cell);
        let method = self.layout.adt_of(&state, &value).and_then(|adt| self.program.deref_of(adt));
        let pointers = match method {
            Some(method) => self.call_function(state, method, vec![cell.with(UNIQUE)], None),
            None => one(state, value),
        };
        self.then(pointers, |this, mut state, pointer| {
            let holder = matches!(pointer, Val::Lazy(_)).then(|| state.temporary(pointer.clone()));
            let pointer = holder.map_or(pointer, |holder| cells::materialise(&mut this.cx, &mut state, holder));
            let target = pointer.as_ptr().unwrap_or_else(|| state.elsewhere());
            ownership::touch(&mut this.cx, &mut state, target.obj, None);
            one(state, target.with(PointerKind::Place))
        })
    }
}
