//! The things that a C function can do to a cell or a value.

use super::Engine;
use super::evidence::CCall;
use super::overwrite::Writer;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{End, Lazy, Origin, Ptr, RAW, Range, Reason, State, Val};
use crate::foreign::CUse;
use crate::index::{Ty, TyId};
use crate::ir::{AggKind, PointerKind};

impl Engine<'_> {
    /// A function that changes no ownership can still write numbers through its pointers.
    pub(super) fn only_read(&mut self, state: &mut State, call: &CCall, index: usize) {
        let Some(address) = call.args[index].as_ptr() else { return };
        let c = call.using(index, None);
        self.touch(state, address.obj, c);
        if address.is_symbolic() {
            return;
        }
        let cell = self.innermost_cell(state, address);
        if let Some(value) =
            self.layout.read(state, cell).as_ptr().filter(|_| state[cell.obj].origin().is_cell() || !cell.is_whole())
        {
            self.touch(state, value.obj, c);
        }
        let pointee = self.declared_pointee(call, index);
        let holds_pointer = pointee.is_some_and(|(_, to)| matches!(self.program.ty(to), Ty::Pointer { .. }))
            || self.is_owners_cell(state, cell) && self.layout.read(state, cell) == Val::Int(0);
        if !address.is_read_only() && !holds_pointer {
            self.forget_numbers(state, cell, 0);
        }
    }

    fn forget_numbers(&mut self, state: &mut State, cell: Ptr, depth: usize) {
        match self.layout.read(state, cell) {
            Val::Int(_) | Val::Test(..) => self.layout.write(state, cell, Val::UNKNOWN),
            Val::Ptr(number) if number.is_symbolic() && depth < bounds::WRITTEN_NUMBER_DEPTH => {
                match &state[number.obj] {
                    object if object.is_inline_value() && matches!(object.content(), Val::Agg(_)) => {
                        self.forget_numbers(state, Ptr::place(number.obj), depth + 1)
                    }
                    object
                        if !object.is_owned()
                            && (number.kind == PointerKind::Number || object.origin() == Origin::Untracked) =>
                    {
                        self.layout.write(state, cell, Val::UNKNOWN);
                    }
                    _ => {}
                }
            }
            Val::Agg(agg) if !self.layout.is_owner(&agg) && depth < bounds::WRITTEN_NUMBER_DEPTH => {
                for &(name, _) in &agg.fields {
                    let field = self.layout.child(cell, name);
                    let is_pointer = self
                        .layout
                        .declared_ty(state, field)
                        .is_some_and(|ty| matches!(self.program.ty(ty), Ty::Pointer { .. }));
                    if !is_pointer {
                        self.forget_numbers(state, field, depth + 1);
                    }
                }
            }
            _ => {}
        }
    }

    /// Frees a block, and with it the named fields. What else it points at is no longer tracked.
    pub(super) fn free(&mut self, state: &mut State, value: Ptr, end: End, fields: &[Sym], c: Option<CUse>) {
        let object = &state[value.obj];
        let is_last = value.is_whole()
            && (object.is_live() || object.is_inline_value() && object.origin() == Origin::Untracked)
            && object.extra_refs() == 0;
        if is_last && !matches!(object.content(), Val::Lazy(_)) {
            self.free_fields(state, Ptr::place(value.obj), end, fields, c);
            if c.is_some_and(|c| &*self.program.symbols.text(c.symbol) == "free") {
                self.spare_borrowed(state, Ptr::place(value.obj));
            }
            self.escape_elements(state, value.obj, Reason::FreedWithContainer);
        } else if is_last && object.is_inline_value() {
            // The fields of a destroyed struct can be filled again, and hold nothing to lose.
            self.escape_cell(state, Ptr::place(value.obj), Reason::FreedWithContainer);
        }
        self.release(state, &Val::Ptr(value), end, c);
    }

    /// `free` itself frees no field, so what was stored there while it had an owner stays that owner's.
    fn spare_borrowed(&mut self, state: &mut State, block: Ptr) {
        let boxed = self.layout.read(state, block).as_object().filter(|&obj| state[obj].is_inline_value());
        let block = boxed.map_or(block, Ptr::place);
        let Val::Agg(agg) = self.layout.read(state, block) else { return };
        for (name, value) in &agg.fields {
            if value.as_object().is_some_and(|obj| state[obj].is_live() && state[obj].has_second_holder()) {
                let field = self.layout.child(block, *name);
                self.layout.write(state, field, Val::UNKNOWN);
            }
        }
    }

    fn free_fields(&mut self, state: &mut State, within: Ptr, end: End, fields: &[Sym], c: Option<CUse>) {
        for &name in fields {
            if let Ok(field) = self.field(state, within, name) {
                let value = self.layout.read(state, field);
                self.release(state, &value, end, c);
            }
        }
    }

    /// Frees the pointer in a cell, or what the struct there holds.
    pub(super) fn free_content(&mut self, state: &mut State, cell: Ptr, fields: &[Sym], c: Option<CUse>) {
        let end = if self.layout.is_copy(state, cell) { End::Stale } else { End::FreedByHand };
        match self.settle(state, cell) {
            Val::Ptr(value) if value.kind != PointerKind::Opaque || !self.is_option(state, value) => {
                self.free(state, value, end, fields, c)
            }
            Val::Agg(agg) if agg.shape != AggKind::List && agg.adt().is_none_or(|adt| !self.program.is_model(adt)) => {
                self.free_fields(state, cell, end, fields, c);
                self.escape(state, &Val::Agg(agg), Reason::FreedWithContainer);
            }
            _ => {
                let mut held = Vec::new();
                self.held(state, cell, Writer::Raw, &mut held);
                held.into_iter().for_each(|(_, value)| self.free(state, value, end, fields, c));
            }
        }
    }

    fn is_option(&self, state: &State, boxed: Ptr) -> bool {
        self.layout.adt_of(state, &Val::Ptr(boxed)) == Some(self.program.library().option)
    }

    /// C stores `new` in the cell, whatever it held.
    pub(super) fn fill(&mut self, state: &mut State, cell: Ptr, new: Val, is_pointer: bool, c: Option<CUse>) {
        self.displace(state, cell, &new, Writer::C(c));
        let new = self.fit(state, cell, new, is_pointer);
        self.store(state, cell, new, c);
    }

    /// Gives what C stores in a cell the type of what the cell holds now.
    pub(super) fn fit(&mut self, state: &mut State, cell: Ptr, new: Val, is_pointer: bool) -> Val {
        let old = self.layout.read(state, cell);
        let declared = self.layout.declared_ty(state, cell).filter(|&ty| ty != TyId::UNKNOWN);
        let adt = self.layout.adt_of(state, &old).or_else(|| self.program.adt_of(declared?));
        let library = self.program.library();
        match (new.as_ptr(), adt) {
            (Some(ptr), Some(adt)) if adt == library.option => {
                state[ptr.obj].set_range(Range::NONZERO);
                self.layout.as_option(ptr)
            }
            (None, Some(adt)) if adt == library.option => {
                self.coerce(state, new, self.program.intern_ty(Ty::Adt(adt, Default::default())))
            }
            (Some(ptr), _) if ptr.kind == PointerKind::Opaque => {
                let kind = match (old.as_ptr(), declared.map(|ty| self.program.ty(ty))) {
                    (_, Some(Ty::Number)) => PointerKind::Number,
                    (_, Some(Ty::Pointer { .. })) => RAW,
                    _ if is_pointer || state[cell.obj].is_exposed_cell() => RAW,
                    (Some(old), _) if !old.is_reference() => old.kind,
                    _ => PointerKind::Opaque,
                };
                let object = &mut state[ptr.obj];
                object.set_inline_value(kind == PointerKind::Opaque);
                let ty = adt
                    .filter(|_| object.is_inline_value())
                    .map_or(TyId::UNKNOWN, |adt| self.program.intern_ty(Ty::Adt(adt, Default::default())));
                object.set_content(Lazy::of(ty, ty != TyId::UNKNOWN && object.origin() == Origin::Fresh));
                ptr.with(kind)
            }
            _ => new,
        }
    }

    /// Looks through wrappers that have the layout of their one field.
    pub(super) fn innermost_cell(&mut self, state: &mut State, mut cell: Ptr) -> Ptr {
        loop {
            let is_wrapper = |adt| {
                let declared = &self.program.adts[adt];
                matches!(self.program.variants(adt), [only] if only.fields.len() == 1)
                    && (!declared.repr_c || declared.drop.is_some())
                    && adt != self.program.library().c_str
            };
            let value = self.layout.read(state, cell);
            let is_wrapped = !matches!(value, Val::Ptr(_)) && self.layout.adt_of(state, &value).is_some_and(is_wrapper);
            match is_wrapped.then(|| self.settle(state, cell)) {
                Some(Val::Agg(agg))
                    if agg.fields.len() == 1 && self.layout.paths.fields(cell.path).len() < bounds::FIELD_DEPTH =>
                {
                    cell = self.layout.child(cell, agg.fields[0].0)
                }
                _ => return cell,
            }
        }
    }
}
