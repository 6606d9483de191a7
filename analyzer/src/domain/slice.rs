//! The fields of a struct that a callee can reach.
//!
//! `self.names.push(name)` lends one field, and Rust lets `push` touch no other. So the callee gets a *slice* of
//! `self`: the structs on the way to that field, without their other fields. Its state is smaller, and one summary
//! serves whatever the rest of `self` holds. C's structs and all lists are passed whole, since a pointer may move
//! about in them.

use smallvec::SmallVec;

use super::aggregate::Agg;
use super::fields::FieldPath;
use super::layout::Layout;
use super::object::Origin;
use super::reach::Reach;
use super::state::State;
use super::value::{ObjId, Ptr, Val};
use crate::base::symbol::Sym;
use crate::index::AdtKind;
use crate::ir::PointerKind;

/// How much of an object a callee gets when it has a reference to a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Sliced,
    Whole,
}

/// The places in one object that are reached. None lies in another.
type Parts = SmallVec<[FieldPath; 2]>;

/// What some values lead to.
pub(super) struct Slice<'a> {
    layout: Layout<'a>,
    pub(super) objects: Reach,
    /// For each of those, in their order.
    parts: Vec<Parts>,
}

impl<'a> Slice<'a> {
    pub(super) fn of(layout: Layout<'a>, state: &State, roots: &[Val], extent: Extent) -> Slice<'a> {
        let mut slice = Slice { layout, objects: Reach::new(state), parts: Vec::new() };
        let mut pending: SmallVec<[Ptr; 32]> = SmallVec::new();
        roots.iter().for_each(|root| root.pointers(&mut |ptr| pending.push(ptr)));
        pending.extend(state.statics().cells().map(Ptr::place));
        let mut next = 0;
        while let Some(&ptr) = pending.get(next) {
            next += 1;
            if !slice.objects.contains(ptr.obj) {
                slice.objects.visit(ptr.obj);
                slice.parts.push(Parts::new());
                if let Some(relations) = &state[ptr.obj].relations {
                    relations.strong(&mut |obj| pending.push(Ptr::place(obj)));
                    relations.weak(&mut |obj| pending.push(Ptr::place(obj)));
                }
            }
            let part = if extent == Extent::Sliced { reachable_part(layout, state, ptr) } else { Ptr::place(ptr.obj) };
            if !slice.contains(part) {
                let parts = &mut slice.parts[slice.objects.index_of(ptr.obj)];
                parts.retain(|&mut inner| !layout.paths.is_within(inner, part.path));
                parts.push(part.path);
                layout.read(state, part).pointers(&mut |ptr| pending.push(ptr));
            }
        }
        slice
    }

    /// Whether all of the place is reached.
    pub(super) fn contains(&self, place: Ptr) -> bool {
        let is_around = |&part: &FieldPath| self.layout.paths.is_within(place.path, part);
        self.objects.contains(place.obj) && self.parts[self.objects.index_of(place.obj)].iter().any(is_around)
    }

    fn is_whole(&self, number: usize) -> bool {
        self.parts[number][..] == [FieldPath::WHOLE]
    }

    /// What the callee sees of `content`, which is that of the object with this number.
    pub(super) fn cut(&self, number: usize, content: &Val) -> Val {
        if self.is_whole(number) {
            return content.clone();
        }
        let paths: SmallVec<[_; 2]> = self.parts[number].iter().map(|&part| self.layout.paths.fields(part)).collect();
        keep(content, &paths.iter().map(|path| &path[..]).collect::<SmallVec<[_; 2]>>())
    }

    /// The other way: `content` with what the callee has made of its part.
    pub(super) fn graft(&self, number: usize, content: &Val, changed: Val) -> Val {
        if self.is_whole(number) {
            return changed;
        }
        let mut content = content.clone();
        for &part in &self.parts[number] {
            let path = self.layout.paths.fields(part);
            *content.part_mut(&path) = changed.part(&path).cloned().unwrap_or(Val::UNKNOWN);
        }
        content
    }

    pub(super) fn numbered(&self) -> impl Iterator<Item = (usize, ObjId)> {
        self.objects.objects().iter().copied().enumerate()
    }
}

/// The place around `ptr` that code which has only `ptr` can get at.
fn reachable_part(layout: Layout<'_>, state: &State, ptr: Ptr) -> Ptr {
    let (object, mut part) = (&state[ptr.obj], Ptr::place(ptr.obj));
    let is_borrowed = ptr.is_reference() || ptr.kind == PointerKind::Place;
    if ptr.is_whole() || !is_borrowed || object.is_inline_value || object.origin == Origin::Runtime {
        return part;
    }
    let is_rusts = |agg: &Agg| {
        agg.adt().map(|adt| &layout.program.adts[adt]).is_some_and(|adt| !adt.repr_c && adt.kind != AdtKind::Union)
    };
    let mut value = &object.content;
    for &name in &*layout.paths.fields(ptr.path) {
        match value {
            Val::Agg(agg)
                if is_rusts(agg)
                    && let Some(field) = agg.field(name) =>
            {
                value = field
            }
            _ => break,
        }
        part = layout.child(part, name);
    }
    part
}

/// The value without the fields that none of the paths enters.
fn keep(value: &Val, paths: &[&[Sym]]) -> Val {
    let Val::Agg(agg) = value else { return value.clone() };
    if paths.iter().any(|path| path.is_empty()) {
        return value.clone();
    }
    let mut kept = Agg::new(agg.shape, Vec::with_capacity(paths.len()), agg.missing.clone());
    for (name, field) in &agg.fields {
        let inner: SmallVec<[_; 2]> = paths.iter().filter(|path| path[0] == *name).map(|path| &path[1..]).collect();
        if !inner.is_empty() {
            kept.fields.push((*name, keep(field, &inner)));
        }
    }
    kept.is_sliced =
        agg.is_sliced || kept.fields.len() < agg.fields.len() || kept.fields.iter().any(|field| field.1.is_sliced());
    kept.into()
}
