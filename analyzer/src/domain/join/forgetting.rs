//! What a join may put in place of two values that differ.

use std::rc::Rc;

use super::{Apart, Force, Join};
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::symbol::{Sym, sym};
use crate::domain::aggregate::Agg;
use crate::domain::object::{Object, Origin};
use crate::domain::reach::Reach;
use crate::domain::value::{Lazy, ObjId, Ptr, Val};
use crate::index::{Ty, TyId};
use crate::ir::{AggKind, PointerKind};

impl Join<'_> {
    /// Makes a field lazy again after a `match self.mode` has found it to be one variant on one side, and another
    /// on the other. Otherwise each such `match` would multiply the states. `None` if it may hold something to
    /// free.
    pub(super) fn refold(&mut self, within: &Agg, name: Sym, values: [&Val; 2]) -> Option<Val> {
        let program = self.layout.program;
        let adt = within.adt().filter(|&adt| !program.is_model(adt))?;
        let [only] = program.variants(adt) else { return None };
        let ty = program.field_ty(adt, only.fields.iter().find(|field| field.name == name)?, &[]);
        let may_be_freed = if program.has_glue(ty) { self.within.owner } else { self.layout.holds_pointers(ty) };
        if may_be_freed {
            return None;
        }
        let before = self.folded.len();
        let is_folded = self.fold(0, values[0], bounds::JOIN_DEPTH) && self.fold(1, values[1], bounds::JOIN_DEPTH);
        self.folded.truncate(if is_folded { usize::MAX } else { before });
        self.is_weaker |= is_folded;
        is_folded.then(|| Lazy::of(ty, true))
    }

    /// Whether nothing has happened to the value since it was lazy, so that it can be lazy again.
    pub(super) fn fold(&mut self, side: usize, value: &Val, depth: usize) -> bool {
        let state = self.sides[side];
        match value {
            Val::Agg(agg) => !agg.shape.is_code() && agg.fields.iter().all(|field| self.fold(side, &field.1, depth)),
            Val::Ptr(ptr) if !self.can_forget(side, value, bounds::JOIN_DEPTH) => {
                let object = &state[ptr.obj];
                let is_untouched = matches!(object.origin, Origin::FromCaller | Origin::Untracked | Origin::Lent)
                    && !(self.is_watched)(object)
                    && object.extra_refs() == 0
                    && (object.origin == Origin::FromCaller || !object.is_owned());
                let is_first = !self.folded.contains(&(side, ptr.obj));
                self.folded.push((side, ptr.obj));
                is_untouched && is_first && depth > 0 && self.fold(side, &object.content, depth - 1)
            }
            _ => !matches!(value, Val::Nothing | Val::Function(_)),
        }
    }

    /// An unknown value in place of both.
    pub(super) fn forget(&mut self, a: &Val, b: &Val) -> Result<Val, Apart> {
        if !self.can_forget(0, a, bounds::JOIN_DEPTH) || !self.can_forget(1, b, bounds::JOIN_DEPTH) {
            return Err(Apart);
        }
        let typed =
            [a, b].into_iter().map(|value| self.layout.unknown_like(value)).find(|unknown| *unknown != Val::UNKNOWN);
        self.is_weaker |= !matches!(a, Val::Lazy(Lazy { live: false, excluded: 0, .. }));
        Ok(typed.unwrap_or(Val::UNKNOWN))
    }

    /// Any value of their type in place of both.
    pub(super) fn generalise(&mut self, a: &Val, b: &Val) -> Result<Val, Apart> {
        let library = self.layout.program.library();
        let is_sound = |side: usize, value: &Val| {
            let is_result = matches!(value, Val::Agg(agg) if agg.adt() == Some(library.result));
            let is_variable = value.as_ptr().is_some_and(|ptr| self.sides[side][ptr.obj].origin.is_cell());
            let reach = Reach::from(self.sides[side], [value]);
            let is_plain = |object: &Object| {
                !(self.is_watched)(object)
                    && object.origin != Origin::Runtime
                    && !object.has_second_holder()
                    && (!object.is_owned() || object.origin.is_resource())
            };
            !is_result && !is_variable && reach.order.iter().all(|&obj| is_plain(&self.sides[side][obj]))
        };
        if self.force == Force::Gentle || !is_sound(0, a) || !is_sound(1, b) {
            return Err(Apart);
        }
        for (side, value) in [a, b].into_iter().enumerate() {
            let state = self.sides[side];
            // A `Vec`'s block has no duty. Keeping states apart for those too brings real crates to the limit on steps.
            let is_owners_duty = |&obj: &ObjId| state[obj].is_owned() && state[obj].is_due();
            let duties = Reach::from(state, [value]).order.into_iter().filter(is_owners_duty);
            self.generalised.extend(duties.map(|obj| (side, obj)));
        }
        let is_settled = matches!(a, Val::Lazy(Lazy { live: true, excluded: 0, .. }));
        self.is_weaker |= !is_settled;
        Ok(if is_settled {
            a.clone()
        } else {
            Lazy::of(
                [a, b]
                    .map(|value| self.type_of(value))
                    .into_iter()
                    .find(|&ty| ty != TyId::UNKNOWN)
                    .unwrap_or(TyId::UNKNOWN),
                true,
            )
        })
    }

    /// Whether the finished walk has cut the link between an owner and a copy of its pointer. After
    /// `let raw = text.0`, a `Text` in any state no longer frees `raw`. So `raw` seems to leak, and never dangles.
    pub(super) fn severs(&self) -> bool {
        let is_copied = |&(side, obj): &(usize, ObjId)| {
            self.partners[side][obj.index()].is_some() || self.pointers_to(side, obj) > 1
        };
        self.generalised.iter().any(is_copied)
    }

    /// The type of the value, as far as it shows.
    fn type_of(&self, value: &Val) -> TyId {
        let program = self.layout.program;
        match value {
            Val::Lazy(lazy) => lazy.ty,
            Val::Ptr(Ptr { kind: PointerKind::Raw { mutable }, .. }) => {
                program.intern_ty(Ty::Pointer { mutable: *mutable, to: TyId::UNKNOWN })
            }
            Val::Agg(agg) => match (agg.adt(), &agg.fields[..]) {
                (Some(adt), [(_, held)]) if adt == program.library().option => {
                    program.intern_ty(Ty::Adt(adt, [self.type_of(held)].into()))
                }
                (Some(adt), _) if adt != program.library().option => program.intern_ty(Ty::Adt(adt, Rc::default())),
                (None, _) if agg.shape == AggKind::List => program
                    .intern_ty(Ty::List(agg.fields.first().map_or(TyId::UNKNOWN, |first| self.type_of(&first.1)))),
                _ => TyId::UNKNOWN,
            },
            _ => TyId::UNKNOWN,
        }
    }

    /// Whether the value leads to nothing that a fault could be about.
    fn can_forget(&self, side: usize, value: &Val, depth: usize) -> bool {
        let layout = self.layout;
        match value {
            // A function pointer in a C struct is called only by C. Any other may be a finaliser, or be called later.
            Val::Function(_) => self.within.c_struct && !self.within.owner,
            Val::Lazy(lazy) => {
                !lazy.live
                    || lazy.ty == TyId::UNKNOWN
                    || !(layout.holds_pointers(lazy.ty) || matches!(layout.program.ty(lazy.ty), Ty::Reference { .. }))
            }
            // A `String` or a `Box` in an `Err` is an owner, but if nothing else points at its block, no fault can
            // involve that. Forgetting it lets the many error paths of a function join.
            Val::Agg(agg)
                if self.within.error
                    && agg.adt().is_some_and(|adt| layout.program.is_model(adt))
                    && let [(sym::BLOCK, Val::Ptr(block))] = agg.fields[..]
                    && layout.is_owner(agg)
                    && self.is_alone(side, block) =>
            {
                depth > 0 && self.can_forget(side, &self.sides[side][block.obj].content, depth - 1)
            }
            Val::Agg(agg) => {
                !agg.shape.is_code()
                    && !layout.is_owner(agg)
                    && agg.fields.iter().all(|field| self.can_forget(side, &field.1, depth))
            }
            Val::Ptr(ptr) => {
                let object = &self.sides[side][ptr.obj];
                let is_damaged = object.content.any_object(&|part| self.sides[side][part].ended().is_some());
                let is_plain = match object.origin {
                    Origin::Runtime => false,
                    _ if object.is_expired() => false,
                    Origin::Variable | Origin::Temporary => {
                        ptr.kind == PointerKind::Place || ptr.kind == PointerKind::Reference { mutable: false }
                    }
                    Origin::Literal => ptr.is_reference(),
                    Origin::Global | Origin::Untracked => object.relations().inside().is_none(),
                    // An argument that nothing here owns is not freed here, so it does not matter which one this is.
                    Origin::FromCaller if !self.within.owner && (ptr.is_read_only() || !object.is_owned()) => true,
                    Origin::Fresh | Origin::Foreign | Origin::FromCaller | Origin::Lent => {
                        !object.range.can_be_resource() || (ptr.kind == PointerKind::Number && !object.is_owned())
                    }
                };
                is_plain
                    && !(self.is_watched)(object)
                    && ((matches!(object.content, Val::Lazy(_)) && ptr.is_symbolic())
                        || (object.origin == Origin::FromCaller && !is_damaged)
                        || depth > 0 && self.can_forget(side, &layout.read(self.sides[side], *ptr), depth - 1))
            }
            Val::Nothing | Val::Int(_) | Val::Named(_) | Val::Test(..) => true,
        }
    }

    fn pointers_to(&self, side: usize, target: ObjId) -> usize {
        let (state, mut count) = (self.sides[side], 0);
        let values =
            state.objects().map(|(_, object)| &object.content).chain(state.regs().iter().map(|entry| &entry.1));
        values.for_each(|value| value.objects(&mut |obj| count += usize::from(obj == target)));
        count
    }

    /// Whether the block is Rust's own, and has a single pointer to it.
    fn is_alone(&self, side: usize, block: Ptr) -> bool {
        let state = self.sides[side];
        let object = &state[block.obj];
        self.pointers_to(side, block.obj) == 1
            && !state.is_input(block.obj)
            && matches!(object.origin, Origin::Fresh | Origin::Untracked)
            && object.ended().is_none()
    }
}
