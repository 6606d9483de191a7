//! Writes to cells that a finaliser will read.
//!
//! Whether a cell is finalised is found out by trying: a stand-in is put in the cell, and the
//! `Drop` of each owner that reaches it is run on a copy of the state. That covers flags, getters,
//! closures, fields of the C struct and volatiles alike.

use super::fault::FaultKind;
use super::site::{At, CUse, Mark, Marks, Site};
use super::state::{Latent, Object, Origin, Reach, Relation, State, Suspicion};
use super::value::{Lazy, ObjId, Ptr, UNIQUE, Val};
use super::{Engine, Purpose};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::index::{AdtId, Ty};
use crate::ir::{PointerKind, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Writer {
    /// An assignment, which drops the owners that it replaces.
    Rust,
    /// `ptr::write` and the like, which do not.
    Raw,
    C(Option<CUse>),
}

impl Engine<'_> {
    /// Puts the value in the cell, once what it held has been dealt with.
    pub(super) fn store(&mut self, state: &mut State, cell: Ptr, value: Val, c: Option<CUse>) {
        if state.heap[cell.obj].origin == Origin::Global {
            return self.escape(state, &value);
        }
        if matches!(value, Val::Ptr(_) | Val::Agg(_)) {
            if self.is_owners_cell(state, cell) {
                self.adopt(state, &value, c);
            } else if !state.heap[cell.obj].origin.is_cell() {
                // Whoever has that memory may free it.
                self.note_holder(state, &value);
                let mut values = Vec::new();
                self.bare_values(&value, &mut values);
                values.into_iter().for_each(|ptr| state.heap[ptr.obj].is_shared = state.heap[ptr.obj].is_live());
            }
        }
        // A struct that is taken apart and filled again field by field is no longer one value.
        let has_ended = |obj: ObjId| state.heap[obj].ended.is_some();
        if state.heap[cell.obj].is_inline_value
            && ((has_ended(cell.obj) && value.as_ptr().is_some_and(|ptr| state.is_address(ptr)))
                || self.read(state, cell).any_object(&has_ended))
        {
            state.heap[cell.obj].untrack();
        }
        self.write(state, cell, value);
    }

    /// Whether the cell is a volatile's with a finaliser, or a field that a `Drop` may free.
    pub(super) fn is_owners_cell(&self, state: &State, cell: Ptr) -> bool {
        let object = &state.heap[cell.obj];
        ((object.origin == Origin::Runtime || object.is_inline_value) && object.marks[Mark::Owned].is_set())
            || (object.marks[Mark::Addressed].is_set() && object.marks[Mark::Owned].is_set())
            || self.enclosing_owners(state, cell).iter().any(|&(_, adt, field)| self.may_finalise(adt, field))
    }

    /// The pointers and handles in a cell, each with its own cell.
    pub(super) fn held(&mut self, state: &mut State, cell: Ptr, writer: Writer, found: &mut Vec<(Ptr, Ptr)>) {
        let value = match self.read(state, cell) {
            Val::Lazy(lazy @ Lazy { live: true, .. }) if writer == Writer::Raw || !self.program.has_glue(lazy.ty) => {
                match self.program.ty(lazy.ty) {
                    Ty::Adt(option, _) if option == self.program.library().option => {
                        let some = self.lazy_variant(option, 0, lazy);
                        self.write(state, cell, some.clone());
                        some
                    }
                    _ if cell.is_whole() && state.heap[cell.obj].is_inline_value => return,
                    _ => self.settle(state, cell),
                }
            }
            value => value,
        };
        match value {
            Val::Ptr(ptr)
                if !ptr.is_reference()
                    && ptr.is_whole()
                    && found.len() < bounds::HELD_POINTERS
                    && found.iter().all(|known| known.0 != cell) =>
            {
                found.push((cell, ptr));
                if ptr.kind == PointerKind::Opaque && state.heap[ptr.obj].is_inline_value {
                    self.held(state, Ptr::place(ptr.obj), writer, found);
                }
            }
            Val::Agg(agg)
                if (writer != Writer::Rust || !self.is_owner(&agg))
                    && self.memory.paths.fields(cell.path).len() < bounds::FIELD_DEPTH =>
            {
                for &(name, _) in &agg.fields {
                    let field = self.child(cell, name);
                    self.held(state, field, writer, found);
                }
            }
            _ => {}
        }
    }

    /// `new` is about to replace what the cell holds. Casts suspicion on what a finaliser loses.
    pub(super) fn displace(&mut self, state: &mut State, cell: Ptr, new: &Val, writer: Writer) {
        if self.is_finalising() {
            return;
        }
        let mut old_values = Vec::new();
        self.held(state, cell, writer, &mut old_values);
        let mut new_values = Vec::new();
        self.bare_values(new, &mut new_values);
        let with_null = new_values.is_empty() && !matches!(new, Val::Lazy(_));
        for (cell, old) in old_values {
            // A struct is no longer whole once a field has been freed, or found to hold nothing.
            let is_gone = |part: ObjId| state.heap[part].ended.is_some() || !state.heap[part].range.can_be_resource();
            let is_taken_apart =
                state.heap[old.obj].is_inline_value && state.heap[old.obj].content.any_object(&is_gone);
            // `ptr::write` after `ptr::read` completes a move.
            let has_moved =
                writer == Writer::Raw && state.heap[old.obj].marks[Mark::Held].is_set() && self.has_glue(new);
            if !state.heap[old.obj].is_live() || is_taken_apart || has_moved || new.any_object(&|obj| obj == old.obj) {
                continue;
            }
            let comes_from = |relation| new_values.iter().any(|new| state.heap[new.obj].relates(relation, old.obj));
            if comes_from(Relation::Succeeds) && matches!(state.heap[old.obj].suspicion, Some(Suspicion::Copied { .. }))
            {
                if self.is_owners_cell(state, cell) {
                    self.fault(state, FaultKind::WrittenBack, old.obj);
                    state.heap[old.obj].untrack();
                }
                continue;
            }
            // The call that made the new value may have consumed the old, and a value that was
            // lent to an unknown function and is then nulled was probably given to it.
            if comes_from(Relation::DerivedFrom) || (with_null && state.heap[old.obj].marks[Mark::Seen].is_set()) {
                state.heap[old.obj].suspicion.take_if(|suspicion| matches!(suspicion, Suspicion::Displaced { .. }));
                continue;
            }
            let (by_c, c) = match writer {
                Writer::C(c) => (true, c),
                Writer::Rust | Writer::Raw => (false, None),
            };
            let site = self.here(c);
            self.judge(state, Latent { cell, old, by_c, with_null, site }, None);
        }
    }

    /// Decides whether a write was to a finalised cell, or leaves that to the caller. The owners in
    /// `examined` have been tried already, by the callee that made the write.
    pub(super) fn judge(&mut self, state: &mut State, write: Latent, examined: Option<&Reach>) {
        let Latent { cell, old, by_c, with_null, site } = write;
        let owners = self.owners_near(state, cell, examined);
        let Some((owner, finaliser)) =
            owners.into_iter().find_map(|owner| Some((owner, self.probe(state, owner, cell, old)?)))
        else {
            let is_new = |known: &Latent| (known.cell, known.site) != (cell, site);
            if state.latent.len() < bounds::LATENT_WRITES
                && state.latent.iter().all(is_new)
                && self.is_callers(state, cell.obj)
            {
                state.latent.push(write);
            }
            return;
        };
        let is_volatile = owner.1 == self.program.library().entry;
        let is_inside = cell.obj == owner.0.obj;
        let holder = state.heap[cell.obj].marks;
        let field = self.field_name(state, cell, owner).filter(|_| !is_volatile);
        let drop_site = if is_volatile { holder[Mark::Owned] } else { self.drop_site(owner.1) };
        let object = &mut state.heap[old.obj];
        object.suspicion = Some(Suspicion::Displaced { by_c, with_null, field });
        object.is_shared &= is_inside || is_volatile;
        let marks = &mut object.marks;
        marks[Mark::Owned] = if is_volatile { drop_site } else { marks[Mark::Owned].or(drop_site) };
        (marks[Mark::Written], marks[Mark::Finaliser], marks[Mark::OwnedBefore]) = (site, finaliser, At::NOWHERE);
        if is_volatile {
            marks[Mark::Addressed] = holder[Mark::Addressed];
            state.heap[cell.obj].marks[Mark::Written] = site;
        }
    }

    /// Whether the caller can reach the object, and so may have an owner for it.
    fn is_callers(&self, state: &State, obj: ObjId) -> bool {
        state.is_input(obj)
            || (!state.heap[obj].origin.is_cell() && {
                let mut reach = Reach::new(state);
                state.heap.ids().take(state.inputs).for_each(|input| reach.visit(input));
                reach.close(state, false);
                reach.contains(obj)
            })
    }

    /// The owner's type, and its field or the C struct's field that the cell is.
    fn field_name(&self, state: &State, cell: Ptr, owner: (Ptr, AdtId)) -> Option<(AdtId, Sym)> {
        let own = self
            .enclosing_owners(state, cell)
            .into_iter()
            .find(|found| found.0.path == owner.0.path && cell.obj == owner.0.obj);
        let name = own.map(|found| found.2).or_else(|| self.memory.paths.fields(cell.path).first().copied());
        Some((owner.1, name.unwrap_or(crate::base::symbol::sym::EMPTY)))
    }

    /// The owners that hold the cell or point near it, nearest first.
    fn owners_near(&mut self, state: &State, cell: Ptr, examined: Option<&Reach>) -> Vec<(Ptr, AdtId)> {
        let is_fresh = |obj| examined.is_none_or(|examined| !examined.contains(obj));
        let enclosing = self.enclosing_owners(state, cell).into_iter().filter(|_| is_fresh(cell.obj));
        let mut owners: Vec<_> = enclosing.map(|(address, adt, _)| (address, adt)).collect();
        let object = &state.heap[cell.obj];
        if !owners.is_empty() || (object.origin == Origin::Runtime && !object.marks[Mark::Owned].is_set()) {
            return owners;
        }
        let mut near = vec![state.block(cell.obj)];
        near.extend((near[0] != cell.obj).then_some(cell.obj));
        let mut level = 0..near.len();
        for _ in 0..if object.origin == Origin::Runtime { 1 } else { bounds::OWNER_DISTANCE } {
            self.spend(state.heap.len() / 8);
            let targets = near[level.clone()].to_vec();
            let points_near = |value: &Val| value.any_object(&|obj| targets.contains(&obj));
            for (obj, object) in state.heap.iter().filter(|(_, object)| points_near(&object.content)) {
                if is_fresh(obj) {
                    self.owners_in(Ptr::place(obj), &object.content, &points_near, &mut owners);
                }
                near.extend((!near.contains(&obj)).then_some(obj));
            }
            level = level.end..near.len();
        }
        owners
    }

    fn owners_in(&mut self, cell: Ptr, value: &Val, wanted: &impl Fn(&Val) -> bool, owners: &mut Vec<(Ptr, AdtId)>) {
        let Val::Agg(agg) = value else { return };
        if self.is_inert(agg) || !wanted(value) {
            return;
        }
        for (name, field) in &agg.fields {
            let inner = self.child(cell, *name);
            self.owners_in(inner, field, wanted, owners);
        }
        owners.extend(
            agg.adt().filter(|_| self.is_owner(agg)).map(|adt| (cell, adt)).filter(|owner| !owners.contains(owner)),
        );
    }

    /// Where the owner's `Drop` would free `old`, if it were in the cell and the owner died now.
    pub(super) fn probe(&mut self, state: &State, (owner, adt): (Ptr, AdtId), cell: Ptr, old: Ptr) -> Option<At> {
        let drop = self.program.adts[adt].drop?;
        self.spend(state.size() / 8);
        let mut trial = state.clone();
        trial.has_guessed = false;
        let like = &state.heap[old.obj];
        let stand_in = trial.heap.push(Object {
            range: like.range,
            is_inline_value: like.is_inline_value,
            ..Object::new(Origin::Fresh, like.content.clone())
        });
        trial.heap[stand_in].marks = Marks::default();
        self.write(&mut trial, cell, Val::Ptr(Ptr { obj: stand_in, ..old }));

        let faults = std::mem::take(&mut self.frame.faults);
        let outcomes =
            self.for_purpose(Purpose::Probing, |this| this.call_function(trial, drop, vec![owner.with(UNIQUE)], None));
        self.frame.faults = faults;

        let frees = |state: &&State| state.heap[stand_in].ended.is_some();
        let states = || outcomes.iter().map(|outcome| &outcome.0);
        let is_guess =
            states().any(|state| state.has_guessed && !frees(&state) && state.heap[stand_in].range.can_be_resource());
        let freed = &states().filter(|state| !(is_guess && state.has_guessed)).find(frees)?.heap[stand_in];
        let chain: Vec<_> =
            self.memory.sites.chain(freed.marks[Mark::Ended]).skip(self.frame.body.is_some().into()).collect();
        let in_rust = |point: &&super::Point| {
            !self.program.is_model_file(point.written.span.file)
                && point.body.is_some_and(|body| !matches!(self.memory.bodies.source(body), Source::C(_)))
        };
        let c = chain.iter().find_map(|point| point.c);
        let point = *chain.iter().rfind(in_rust).or(chain.last())?;
        Some(self.memory.sites.intern(Site::Aside(super::Point { c, ..point })))
    }

    /// Where a finaliser would free the value in the cell, if any would.
    pub(super) fn finaliser_of(&mut self, state: &State, cell: Ptr, value: Ptr) -> Option<At> {
        self.owners_near(state, cell, None).into_iter().find_map(|owner| self.probe(state, owner, cell, value))
    }
}
