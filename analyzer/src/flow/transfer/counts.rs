//! Reference counts that Rust code keeps in the block itself, as a ported `obj_unref` does.
//!
//! ```text
//! (*p).refs -= 1;
//! if (*p).refs == 0 { free(p) }
//! ```
//!
//! While Rust code works on a count it is a known number, and is simply computed. An unknown one is taken to be 1
//! plus the references that this path has added. Before C gets the block, whose numbers it may change, the count goes
//! back to being those extra references, which contracts and C bodies understand. Tests: `tests/cases/rust_counts`.

use std::iter::successors;

use finalint_rules::conventions;

use super::cells;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::{Excuse, Layout, Lazy, ObjId, Origin, OwnerKind, Ptr, Reach, Reason, State, Val};
use crate::flow::context::Context;
use crate::index::{AdtId, TyId};
use crate::ir::PointerKind;

/// Where a block keeps its count.
#[derive(Clone, PartialEq)]
pub(crate) struct Count {
    /// The block's type, unless that was not read.
    of: Option<AdtId>,
    /// The fields that lead to the number, those of a `Cell` or an atomic included.
    path: Vec<Sym>,
}

impl Count {
    /// The numbers in the block that have been given a value which is not known. Any may be a count.
    pub(crate) fn candidates(layout: Layout<'_>, state: &State, block: ObjId) -> Vec<Count> {
        let of = layout.adt_of(state, state[block].content());
        let (mut found, mut pending) = (Vec::new(), vec![(Ptr::place(block), Vec::new())]);
        while let Some((cell, path)) = pending.pop() {
            let cell = inside(layout, state, cell);
            match layout.read(state, cell) {
                Val::Agg(agg) if path.len() < bounds::FIELD_DEPTH => {
                    let fields = agg.fields.iter().map(|field| field.0);
                    pending.extend(fields.map(|name| (layout.child(cell, name), [&path[..], &[name]].concat())));
                }
                value if !path.is_empty() && is_changed_number(state, &value) => found.push(Count { of, path }),
                _ => {}
            }
        }
        found
    }

    /// A block of no known type may be of any.
    fn is_in(&self, layout: Layout<'_>, state: &State, block: ObjId) -> bool {
        let types = self.of.zip(layout.adt_of(state, state[block].content()));
        state[block].is_live() && !state[block].is_inline_value() && types.is_none_or(|(own, found)| own == found)
    }

    /// The count's cell, if something has looked at it.
    fn cell(&self, layout: Layout<'_>, state: &State, block: ObjId) -> Option<Ptr> {
        self.path.iter().try_fold(Ptr::place(block), |cell, &name| {
            let cell = inside(layout, state, cell);
            let Val::Agg(agg) = layout.read(state, cell) else { return None };
            agg.field(name).map(|_| layout.child(cell, name))
        })
    }
}

fn is_changed_number(state: &State, value: &Val) -> bool {
    match *value {
        Val::Lazy(lazy) => !lazy.live && matches!(lazy.ty, TyId::UNKNOWN | TyId::NUMBER),
        Val::Ptr(number) => number.kind == PointerKind::Number && state[number.obj].origin() == Origin::Untracked,
        _ => false,
    }
}

/// The fields of a C struct are in an object of their own.
fn inside(layout: Layout<'_>, state: &State, cell: Ptr) -> Ptr {
    match layout.read(state, cell) {
        Val::Ptr(fields) if fields.kind == PointerKind::Opaque && state[fields.obj].is_inline_value() => {
            Ptr::place(fields.obj)
        }
        _ => cell,
    }
}

/// Rust code asks for the field `name` of what is at `base`. If that has the count, the count becomes a number.
pub(crate) fn make_known(cx: &mut Context<'_>, state: &mut State, base: Ptr, name: Sym) {
    let counts = cx.env.owners.counts.iter().filter(|count| count.path.first() == Some(&name));
    for count in counts {
        let block = cells::peel(cx, state, base);
        if cx.semantics().is_evidence || !block.is_whole() || !count.is_in(cx.layout, state, block.obj) {
            continue;
        }
        let Ok(cell) = count.path.iter().try_fold(block, |cell, &name| cells::field(cx, state, cell, name)) else {
            continue;
        };
        // Code that is not followed may have raised the count of a block that it knows.
        let assumed = (!state[block.obj].is_shared()).then_some(1);
        if let Some(number) = known(cx, state, block.obj, cell).or(assumed).filter(|_| state[block.obj].is_live()) {
            cx.layout.write(state, cell, Val::Int(number + i64::from(state[block.obj].extra_refs())));
            state[block.obj].set_extra_refs(0);
        }
    }
}

/// Rust code passes these to C. The known counts that they reach become extra references.
pub(crate) fn hand_to_c(cx: &mut Context<'_>, state: &mut State, args: &[Val]) {
    let counts = &cx.env.owners.counts;
    if counts.is_empty() || cx.semantics().is_evidence {
        return;
    }
    for block in Reach::from(state, args).objects().to_vec() {
        for count in counts {
            let cell = count.cell(cx.layout, state, block).filter(|_| count.is_in(cx.layout, state, block));
            let Some(cell) = cell else { continue };
            let Some(number @ 1..) = known(cx, state, block, cell) else { continue };
            match u8::try_from((number - 1).saturating_add(state[block].extra_refs().into())) {
                Ok(extra @ ..=bounds::EXTRA_REFS) => state[block].set_extra_refs(extra),
                _ => cx.untrack(state, block, Reason::CountNotFollowed),
            }
            cx.layout.write(state, cell, Lazy::of(TyId::NUMBER, true));
        }
    }
}

/// Rust code writes to a field of a C struct. If its name is that of a count, and the struct is left to its
/// library's destructor, this may be a ported `obj_ref` whose `obj_unref` is in C. Test: `contracts/count_lowered_in_c`.
pub(crate) fn note_write(cx: &Context<'_>, state: &mut State, cell: Ptr) {
    let is_followed = |name: &Sym| cx.env.owners.counts.iter().any(|count| count.path.contains(name));
    let may_be_count = |name: &Sym| !is_followed(name) && conventions::names_count(&cx.program.symbols.text(*name));
    if !cx.is_finalising() && !cx.semantics().is_evidence && cx.layout.paths.fields(cell.path).iter().any(may_be_count)
    {
        let of = cx.layout.adt_of(state, state[block_of(state, cell)].content());
        if of.is_none_or(|adt| !cx.env.owners.freed_as_blocks.contains(&adt)) {
            lend_field(cx, state, cell);
        }
    }
}

/// An unknown C function may write to the field. If that is a count, as in `add_locked(&mut (*p).refs, 1)`, the
/// block may have one more owner. Test: `rust_counts/raised_by_unknown_function`.
pub(crate) fn lend_field(cx: &Context<'_>, state: &mut State, field: Ptr) {
    let block = block_of(state, field);
    let object = &state[block];
    let is_rusts = object.owner().is_some_and(|owner| owner.kind == OwnerKind::Std);
    let is_from_c = (object.origin().is_resource() || object.origin() == Origin::Lent) && !is_rusts;
    if is_from_c && object.ended().is_none() && !object.is_excused() {
        state[block].excuse(Excuse::MayBeCounted, cx.here(None));
    }
}

/// The block that has the field, through the structs that lie inline in it.
fn block_of(state: &State, field: Ptr) -> ObjId {
    let holder = |&inner: &ObjId| {
        let holds = |&obj: &ObjId| state[obj].content().any_object(&|held| held == inner);
        if state[inner].is_inline_value() { state.ids().find(holds) } else { None }
    };
    successors(Some(field.obj), holder).take(bounds::FIELD_DEPTH).last().unwrap_or(field.obj)
}

/// The count, if it is known. One that has risen past what is added exactly is known only to be high. Joined states
/// take the least that it can be, which suspects the most, and a single path stops tracking the block.
fn known(cx: &mut Context<'_>, state: &mut State, block: ObjId, cell: Ptr) -> Option<i64> {
    let least = match cx.layout.read(state, cell) {
        Val::Int(number) => return Some(number),
        number => Some(state[number.as_object()?].range().low()).filter(|&least| least > 1)?,
    };
    if cx.keeps_paths_apart() {
        cx.untrack(state, block, Reason::CountNotFollowed);
        return None;
    }
    Some(least)
}
