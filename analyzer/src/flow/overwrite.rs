//! Writes to cells that a finaliser will read.
//!
//! Whether a cell is finalised is found out by trying: a stand-in is put in the cell, and the
//! `Drop` of each owner that reaches it is run on a copy of the state. That covers flags, getters,
//! closures, fields of the C struct and volatiles alike.

use super::context::Context;
use super::event::Event;
use super::interpreter::Interpreter;
use super::strategy::Purpose;
use super::transfer::store;
use super::transfer::store::Writer;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{
    Footprint, Latent, Mark, ObjId, Object, Origin, Owner, Point, Ptr, RAW, Reason, Relations, Site, State, Suspicion,
    UNIQUE, Val,
};
use crate::index::{AdtId, Ty};
use crate::ir::Semantics;

/// `new` is about to replace what the cell holds. Each old value that a finaliser would have freed there becomes
/// `Suspicion::Displaced`, and leaks unless something else frees it.
pub(crate) fn displace(interp: &mut Interpreter<'_>, state: &mut State, cell: Ptr, new: &Val, writer: Writer) {
    if !interp.cx.minds_overwrites() {
        return;
    }
    // To a C function, the address of a block that is not tracked is a handle far more often than a cell.
    let is_guess = matches!(writer, Writer::C(Some(c)) if c.guess.is_some());
    if is_guess && cell.is_whole() && state[cell.obj].origin() == Origin::Untracked && holds_struct(state, cell.obj) {
        return;
    }
    let mut old_values = Vec::new();
    store::held(&mut interp.cx, state, cell, writer, &mut old_values);
    let new_values = interp.layout.bare_values(new);
    let with_null = new_values.is_empty() && !matches!(new, Val::Lazy(_));
    for (cell, old) in old_values {
        // In `ptr::write(self, ptr::read(self).renewed())` the old value has already moved out, so the write loses
        // nothing. Test: `drop_shapes/moved_out_and_back`.
        let has_moved = writer == Writer::Raw && state[old.obj].is_also_held() && interp.layout.has_glue(new);
        let is_kept = new.any_object(&|obj| obj == old.obj);
        if !state[old.obj].is_live() || has_moved || is_kept || is_taken_apart(interp, state, old.obj) {
            continue;
        }
        let comes_from = |is_related: fn(&Relations, ObjId) -> bool| {
            new_values.iter().any(|new| is_related(state[new.obj].relations(), old.obj))
        };
        if comes_from(Relations::succeeds) && matches!(state[old.obj].suspicion(), Some(Suspicion::Copied { .. })) {
            if store::is_owners_cell(&interp.cx, state, cell) {
                interp.cx.emit(state, Event::WrittenBack, old.obj);
                interp.cx.untrack(state, old.obj, Reason::AlreadyReported);
            }
            continue;
        }
        // Two writes are not blamed. In `self.raw = unknown(self.raw)` the call may have consumed the old value, as
        // `realloc` does. In `unknown(self.raw); self.raw = null_mut()` it was probably given the value.
        if comes_from(Relations::is_derived_from) || (with_null && state[old.obj].may_be_nulled()) {
            state[old.obj].forgive_displacement();
            continue;
        }
        let (by_c, c) = match writer {
            Writer::C(c) => (true, c),
            Writer::Rust | Writer::Raw => (false, None),
        };
        let site = interp.cx.here(c);
        resolve_write(interp, state, Latent { cell, old, by_c, with_null, site }, None);
    }
}

fn holds_struct(state: &State, block: ObjId) -> bool {
    state[block].content().as_object().is_some_and(|held| state[held].is_inline_value())
}

/// Whether this is a struct that has lost its `data`, so that `buffer_init(&mut buffer)` has nothing to leak. The field
/// may have been freed, found null, or set to null if it is one that the finaliser frees.
/// Tests: `generated/struct_destroyed_by_fields`, `generated/struct_found_empty`, `generated/struct_emptied_by_hand`.
fn is_taken_apart(interp: &mut Interpreter<'_>, state: &State, obj: ObjId) -> bool {
    if !state[obj].is_inline_value() {
        return false;
    }
    let is_emptied = |(name, value): &(Sym, Val)| {
        let field = interp.layout.child(Ptr::place(obj), *name);
        let declared = interp.layout.declared_ty(state, field).map(|ty| interp.program.ty(ty));
        *value == Val::Int(0) && matches!(declared, Some(Ty::Pointer { .. })) && {
            let mut trial = state.clone();
            let any = Ptr { kind: RAW, ..Ptr::place(trial.push(Object::new(Origin::Fresh, Val::UNKNOWN))) };
            finaliser_of(interp, &trial, field, any).is_some()
        }
    };
    let content = state[obj].content();
    has_gone_part(state, obj, bounds::FIELD_DEPTH)
        || matches!(content, Val::Agg(agg) if agg.fields.iter().any(is_emptied))
}

/// Looks into the structs and arrays that lie inline too, as `data` does in `(*frame).data[0].is_null()`.
/// Test: `contracts/struct_found_empty`.
fn has_gone_part(state: &State, obj: ObjId, depth: usize) -> bool {
    state[obj].content().any_object(&|part| {
        state[part].ended().is_some()
            || !state[part].range().can_be_resource()
            || (depth > 0 && state[part].is_inline_value() && has_gone_part(state, part, depth - 1))
    })
}

/// Decides whether a write was to a finalised cell, or leaves that to the caller. The owners in
/// `examined` have been tried already, by the callee that made the write.
pub(crate) fn resolve_write(
    interp: &mut Interpreter<'_>,
    state: &mut State,
    write: Latent,
    examined: Option<&Footprint<'_>>,
) {
    let Latent { cell, old, by_c, with_null, site } = write;
    let owners = owners_near(&mut interp.cx, state, cell, examined);
    let Some((owner, finaliser)) =
        owners.into_iter().find_map(|owner| Some((owner, probe(interp, state, owner, cell, old)?)))
    else {
        return state.defer_write(write);
    };
    let is_volatile = owner.1 == interp.program.library().entry;
    let is_inside = cell.obj == owner.0.obj;
    let (registered, addressed) = (state[cell.obj].owner(), state[cell.obj].history().addressed);
    let field = field_name(&interp.cx, state, cell, owner).filter(|_| !is_volatile);
    let object = &mut state[old.obj];
    object.suspect(Suspicion::Displaced { by_c, with_null, field });
    object.set_shared(object.is_shared() && (is_inside || is_volatile));
    object.set_owner(if is_volatile {
        registered
    } else {
        object.owner().or(Some(Owner::at(store::drop_site(&interp.cx, owner.1))))
    });
    let history = object.history_mut();
    (history.written, history.finaliser) = (site, interp.env.sites.intern(Site::Aside(finaliser)));
    if is_volatile {
        history.addressed = addressed;
        state[cell.obj].rewrite(site);
    }
}

/// The owner's type, and its field or the C struct's field that the cell is.
fn field_name(cx: &Context<'_>, state: &State, cell: Ptr, owner: (Ptr, AdtId)) -> Option<(AdtId, Sym)> {
    let own = cx
        .layout
        .enclosing_owners(state, cell)
        .into_iter()
        .find(|found| found.0.path == owner.0.path && cell.obj == owner.0.obj);
    let name = own.map(|found| found.2).or_else(|| cx.layout.paths.fields(cell.path).first().copied());
    Some((owner.1, name.unwrap_or(sym::EMPTY)))
}

/// The owners whose `Drop` might free what is in the cell, nearest first: those that the cell is a field of, or
/// else those that reach it through a few pointers, as `Doc(raw)` reaches `(*raw).title`.
/// Test: `drop_shapes/pointee_field`.
fn owners_near(cx: &mut Context<'_>, state: &State, cell: Ptr, examined: Option<&Footprint<'_>>) -> Vec<(Ptr, AdtId)> {
    let is_fresh = |owner: Ptr| examined.is_none_or(|examined| !examined.contains(owner));
    let enclosing = cx.layout.enclosing_owners(state, cell).into_iter().filter(|owner| is_fresh(owner.0));
    let mut owners: Vec<_> = enclosing.map(|(address, adt, _)| (address, adt)).collect();
    let object = &state[cell.obj];
    if !owners.is_empty() || (object.origin() == Origin::Runtime && !object.is_owned()) {
        return owners;
    }
    let mut near = vec![state.block(cell.obj)];
    if near[0] != cell.obj {
        near.push(cell.obj);
    }
    let mut level = 0..near.len();
    // A volatile's cell is read by its own finaliser, and by that of a volatile that holds its address.
    let is_storage = object.origin() == Origin::Runtime;
    for _ in 0..if is_storage { 2 } else { bounds::OWNER_DISTANCE } {
        cx.spend(state.object_count() / 8);
        let targets = near[level.clone()].to_vec();
        let points_near = |value: &Val| value.any_object(&|obj| targets.contains(&obj));
        for (obj, object) in state.objects().filter(|(_, object)| points_near(object.content())) {
            if is_fresh(Ptr::place(obj)) {
                owners_in(cx, Ptr::place(obj), object.content(), &points_near, &mut owners);
            }
            if !near.contains(&obj) && (!is_storage || object.origin() == Origin::Runtime) {
                near.push(obj);
            }
        }
        level = level.end..near.len();
    }
    owners.retain(|owner| is_fresh(owner.0));
    owners
}

fn owners_in(
    cx: &mut Context<'_>,
    cell: Ptr,
    value: &Val,
    wanted: &impl Fn(&Val) -> bool,
    owners: &mut Vec<(Ptr, AdtId)>,
) {
    let Val::Agg(agg) = value else { return };
    if cx.layout.is_inert(agg) || !wanted(value) {
        return;
    }
    for (name, field) in &agg.fields {
        let inner = cx.layout.child(cell, *name);
        owners_in(cx, inner, field, wanted, owners);
    }
    owners.extend(
        agg.adt().filter(|_| cx.layout.is_owner(agg)).map(|adt| (cell, adt)).filter(|owner| !owners.contains(owner)),
    );
}

/// Where the owner's `Drop` would free `old`, if it were in the cell and the owner died now.
fn probe(
    interp: &mut Interpreter<'_>,
    state: &State,
    (owner, adt): (Ptr, AdtId),
    cell: Ptr,
    old: Ptr,
) -> Option<Point> {
    let drop = interp.program.adts[adt].drop?;
    if interp.layout.read(state, owner).is_sliced() {
        interp.cx.frame.needs_whole_inputs = true;
        return None;
    }
    interp.cx.spend(state.size() / 8);
    let mut trial = state.clone();
    trial.set_guessed(false);
    let like = &state[old.obj];
    let stand_in = trial.push(Object::new(Origin::Fresh, like.content().clone()).in_range(like.range()));
    trial[stand_in].set_inline_value(like.is_inline_value());
    interp.layout.write(&mut trial, cell, Val::Ptr(Ptr { obj: stand_in, ..old }));

    let faults = std::mem::take(&mut interp.cx.frame.faults);
    let outcomes =
        interp.for_purpose(Purpose::Probing, |this| this.call_function(trial, drop, vec![owner.with(UNIQUE)], None));
    interp.cx.frame.faults = faults;

    let frees = |state: &&State| state[stand_in].ended().is_some();
    let states = || outcomes.iter().map(|outcome| &outcome.0);
    let is_guess =
        states().any(|state| state.has_guessed() && !frees(&state) && state[stand_in].range().can_be_resource());
    let freed = &states().filter(|state| !(is_guess && state.has_guessed())).find(frees)?[stand_in];
    let chain: Vec<_> =
        interp.env.sites.chain(freed.story()[Mark::Ended]).skip(interp.cx.frame.body.is_some().into()).collect();
    let in_rust = |point: &&Point| {
        !interp.program.is_model_file(point.written.span.file)
            && point.body.is_some_and(|body| !Semantics::of(interp.env.bodies.source(body)).is_evidence)
    };
    let c = chain.iter().find_map(|point| point.c);
    let point = *chain.iter().rfind(in_rust).or(chain.last())?;
    Some(Point { c, ..point })
}

/// Where a finaliser would free the value in the cell, if any would.
pub(crate) fn finaliser_of(interp: &mut Interpreter<'_>, state: &State, cell: Ptr, value: Ptr) -> Option<Point> {
    let owners = owners_near(&mut interp.cx, state, cell, None);
    let found = owners.into_iter().find_map(|owner| probe(interp, state, owner, cell, value));
    // Its owner may be in a field that a slice leaves out. Test: `hidden_library/guard_beside_lent_field`.
    interp.cx.frame.needs_whole_inputs |= found.is_none() && state.has_slices();
    found
}
