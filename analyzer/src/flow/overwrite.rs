//! Writes to cells that a finaliser will read.
//!
//! Whether a cell is finalised is found out by trying: a stand-in is put in the cell, and the
//! `Drop` of each owner that reaches it is run on a copy of the state. That covers flags, getters,
//! closures, fields of the C struct and volatiles alike.

use super::fault::FaultKind;
use super::{Engine, Purpose};
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{
    At, Latent, Lazy, Mark, ObjId, Object, Origin, Owner, Point, Ptr, Reach, Reason, Relations, Site, State, Suspicion,
    UNIQUE, Val,
};
use crate::foreign::CUse;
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
        if state[cell.obj].origin() == Origin::Global {
            return self.escape(state, &value, Reason::StoredInGlobal);
        }
        if matches!(value, Val::Ptr(_) | Val::Agg(_)) {
            if self.is_owners_cell(state, cell) {
                self.adopt(state, &value, c);
            } else if !state[cell.obj].origin().is_cell() {
                // Whoever has that memory may free it.
                self.note_holder(state, &value);
                let values = self.layout.bare_values(&value);
                for ptr in values {
                    let is_live = state[ptr.obj].is_live();
                    state[ptr.obj].set_shared(is_live);
                }
            }
        }
        // A struct that is taken apart and filled again field by field is no longer one value.
        let has_ended = |obj: ObjId| state[obj].ended().is_some();
        if state[cell.obj].is_inline_value()
            && ((has_ended(cell.obj) && value.as_ptr().is_some_and(|ptr| state.is_address(ptr)))
                || self.layout.read(state, cell).any_object(&has_ended))
        {
            self.untrack(state, cell.obj, Reason::TakenApart);
        }
        self.layout.write(state, cell, value);
    }

    /// Whether the cell is a volatile's with a finaliser, or a field that a `Drop` may free.
    pub(super) fn is_owners_cell(&self, state: &State, cell: Ptr) -> bool {
        let object = &state[cell.obj];
        ((object.origin() == Origin::Runtime || object.is_inline_value()) && object.is_owned())
            || object.is_exposed_cell()
            || self.layout.enclosing_owners(state, cell).iter().any(|&(_, adt, field)| self.may_finalise(adt, field))
    }

    /// The pointers and handles in a cell, each with its own cell.
    pub(super) fn held(&mut self, state: &mut State, cell: Ptr, writer: Writer, found: &mut Vec<(Ptr, Ptr)>) {
        let value = match self.layout.read(state, cell) {
            Val::Lazy(lazy @ Lazy { live: true, .. }) if writer == Writer::Raw || !self.program.has_glue(lazy.ty) => {
                match self.program.ty(lazy.ty) {
                    Ty::Adt(option, _) if option == self.program.library().option => {
                        let some = self.layout.lazy_variant(option, 0, lazy);
                        self.layout.write(state, cell, some.clone());
                        some
                    }
                    _ if cell.is_whole() && state[cell.obj].is_inline_value() => return,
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
                if ptr.kind == PointerKind::Opaque && state[ptr.obj].is_inline_value() {
                    self.held(state, Ptr::place(ptr.obj), writer, found);
                }
            }
            Val::Agg(agg)
                if (writer != Writer::Rust || !self.layout.is_owner(&agg))
                    && self.layout.paths.fields(cell.path).len() < bounds::FIELD_DEPTH =>
            {
                for &(name, _) in &agg.fields {
                    let field = self.layout.child(cell, name);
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
        let new_values = self.layout.bare_values(new);
        let with_null = new_values.is_empty() && !matches!(new, Val::Lazy(_));
        for (cell, old) in old_values {
            // A struct is no longer whole once a field has been freed, or found to hold nothing.
            let is_gone = |part: ObjId| state[part].ended().is_some() || !state[part].range().can_be_resource();
            let is_taken_apart = state[old.obj].is_inline_value() && state[old.obj].content().any_object(&is_gone);
            // `ptr::write` after `ptr::read` completes a move.
            let has_moved = writer == Writer::Raw && state[old.obj].is_also_held() && self.layout.has_glue(new);
            if !state[old.obj].is_live() || is_taken_apart || has_moved || new.any_object(&|obj| obj == old.obj) {
                continue;
            }
            let comes_from = |is_related: fn(&Relations, ObjId) -> bool| {
                new_values.iter().any(|new| is_related(state[new.obj].relations(), old.obj))
            };
            if comes_from(Relations::succeeds) && matches!(state[old.obj].suspicion(), Some(Suspicion::Copied { .. })) {
                if self.is_owners_cell(state, cell) {
                    self.fault(state, FaultKind::WrittenBack, old.obj);
                    self.untrack(state, old.obj, Reason::AlreadyReported);
                }
                continue;
            }
            // The call that made the new value may have consumed the old, and a value that was
            // lent to an unknown function and is then nulled was probably given to it.
            if comes_from(Relations::is_derived_from) || (with_null && state[old.obj].is_excused()) {
                state[old.obj].forgive_displacement();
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
            return state.defer_write(write);
        };
        let is_volatile = owner.1 == self.program.library().entry;
        let is_inside = cell.obj == owner.0.obj;
        let (registered, addressed) = (state[cell.obj].owner(), state[cell.obj].history().addressed);
        let field = self.field_name(state, cell, owner).filter(|_| !is_volatile);
        let object = &mut state[old.obj];
        object.suspect(Suspicion::Displaced { by_c, with_null, field });
        object.set_shared(object.is_shared() && (is_inside || is_volatile));
        object.set_owner(if is_volatile {
            registered
        } else {
            object.owner().or(Some(Owner::at(self.drop_site(owner.1))))
        });
        let history = object.history_mut();
        (history.written, history.finaliser) = (site, finaliser);
        if is_volatile {
            history.addressed = addressed;
            state[cell.obj].rewrite(site);
        }
    }

    /// The owner's type, and its field or the C struct's field that the cell is.
    fn field_name(&self, state: &State, cell: Ptr, owner: (Ptr, AdtId)) -> Option<(AdtId, Sym)> {
        let own = self
            .layout
            .enclosing_owners(state, cell)
            .into_iter()
            .find(|found| found.0.path == owner.0.path && cell.obj == owner.0.obj);
        let name = own.map(|found| found.2).or_else(|| self.layout.paths.fields(cell.path).first().copied());
        Some((owner.1, name.unwrap_or(crate::base::symbol::sym::EMPTY)))
    }

    /// The owners that hold the cell or point near it, nearest first.
    fn owners_near(&mut self, state: &State, cell: Ptr, examined: Option<&Reach>) -> Vec<(Ptr, AdtId)> {
        let is_fresh = |obj| examined.is_none_or(|examined| !examined.contains(obj));
        let enclosing = self.layout.enclosing_owners(state, cell).into_iter().filter(|_| is_fresh(cell.obj));
        let mut owners: Vec<_> = enclosing.map(|(address, adt, _)| (address, adt)).collect();
        let object = &state[cell.obj];
        if !owners.is_empty() || (object.origin() == Origin::Runtime && !object.is_owned()) {
            return owners;
        }
        let mut near = vec![state.block(cell.obj)];
        near.extend((near[0] != cell.obj).then_some(cell.obj));
        let mut level = 0..near.len();
        for _ in 0..if object.origin() == Origin::Runtime { 1 } else { bounds::OWNER_DISTANCE } {
            self.spend(state.object_count() / 8);
            let targets = near[level.clone()].to_vec();
            let points_near = |value: &Val| value.any_object(&|obj| targets.contains(&obj));
            for (obj, object) in state.objects().filter(|(_, object)| points_near(object.content())) {
                if is_fresh(obj) {
                    self.owners_in(Ptr::place(obj), object.content(), &points_near, &mut owners);
                }
                near.extend((!near.contains(&obj)).then_some(obj));
            }
            level = level.end..near.len();
        }
        owners
    }

    fn owners_in(&mut self, cell: Ptr, value: &Val, wanted: &impl Fn(&Val) -> bool, owners: &mut Vec<(Ptr, AdtId)>) {
        let Val::Agg(agg) = value else { return };
        if self.layout.is_inert(agg) || !wanted(value) {
            return;
        }
        for (name, field) in &agg.fields {
            let inner = self.layout.child(cell, *name);
            self.owners_in(inner, field, wanted, owners);
        }
        owners.extend(
            agg.adt()
                .filter(|_| self.layout.is_owner(agg))
                .map(|adt| (cell, adt))
                .filter(|owner| !owners.contains(owner)),
        );
    }

    /// Where the owner's `Drop` would free `old`, if it were in the cell and the owner died now.
    pub(super) fn probe(&mut self, state: &State, (owner, adt): (Ptr, AdtId), cell: Ptr, old: Ptr) -> Option<At> {
        let drop = self.program.adts[adt].drop?;
        self.spend(state.size() / 8);
        let mut trial = state.clone();
        trial.set_guessed(false);
        let like = &state[old.obj];
        let stand_in = trial.push(Object::new(Origin::Fresh, like.content().clone()).in_range(like.range()));
        trial[stand_in].set_inline_value(like.is_inline_value());
        self.layout.write(&mut trial, cell, Val::Ptr(Ptr { obj: stand_in, ..old }));

        let faults = std::mem::take(&mut self.frame.faults);
        let outcomes =
            self.for_purpose(Purpose::Probing, |this| this.call_function(trial, drop, vec![owner.with(UNIQUE)], None));
        self.frame.faults = faults;

        let frees = |state: &&State| state[stand_in].ended().is_some();
        let states = || outcomes.iter().map(|outcome| &outcome.0);
        let is_guess =
            states().any(|state| state.has_guessed() && !frees(&state) && state[stand_in].range().can_be_resource());
        let freed = &states().filter(|state| !(is_guess && state.has_guessed())).find(frees)?[stand_in];
        let chain: Vec<_> =
            self.sites.chain(freed.story()[Mark::Ended]).skip(self.frame.body.is_some().into()).collect();
        let in_rust = |point: &&Point| {
            !self.program.is_model_file(point.written.span.file)
                && point.body.is_some_and(|body| !matches!(self.memory.bodies.source(body), Source::C(_)))
        };
        let c = chain.iter().find_map(|point| point.c);
        let point = *chain.iter().rfind(in_rust).or(chain.last())?;
        Some(self.sites.intern(Site::Aside(Point { c, ..point })))
    }

    /// Where a finaliser would free the value in the cell, if any would.
    pub(super) fn finaliser_of(&mut self, state: &State, cell: Ptr, value: Ptr) -> Option<At> {
        self.owners_near(state, cell, None).into_iter().find_map(|owner| self.probe(state, owner, cell, value))
    }
}
