//! Joins two states that agree on who owns what, by forgetting the rest of what they differ in.

use std::rc::Rc;

use super::aggregate::Agg;
use super::layout::Layout;
use super::object::{Object, Origin};
use super::range::Range;
use super::reach::Reach;
use super::relations::{Copied, Question, Relations};
use super::shared::Shared;
use super::state::State;
use super::value::{Lazy, ObjId, Ptr, RAW, Val};
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::symbol::{Sym, sym};
use crate::index::{Ty, TyId};
use crate::ir::{AggKind, PointerKind, Reg};

/// The states cannot be joined without losing track of something that has to be freed.
struct Apart;

/// The registers of a joined state, and the objects that change, by their numbers on the first side.
type Joined = (Vec<(Reg, Val)>, Vec<(ObjId, Object)>);

/// What may be given up for the sake of a join.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Force {
    /// Only values that no fault can involve, such as a counter that is 1 on one side and 2 on the other.
    Gentle,
    /// Also what a sound owner holds: `Text(null)` and `Text(live)` become a `Text` in any state.
    Firm,
}

/// What the walk is inside of.
#[derive(Clone, Copy, Default)]
struct Within {
    owner: bool,
    /// The error of a `Result`.
    error: bool,
    c_struct: bool,
}

/// A walk over two states at once.
struct Join<'j> {
    layout: Layout<'j>,
    is_watched: &'j dyn Fn(&Object) -> bool,
    sides: [&'j State; 2],
    /// For each object of each side, its counterpart on the other.
    partners: [Vec<Option<ObjId>>; 2],
    pairs: Vec<(ObjId, ObjId)>,
    /// The objects that a lazy value on the other side stands for.
    folded: Vec<(usize, ObjId)>,
    force: Force,
    within: Within,
    /// Whether the result says less than the first side.
    is_weaker: bool,
}

/// What came of trying a join.
pub(crate) struct Attempt {
    /// `None` if the states have to stay apart. Otherwise, whether the kept one has changed.
    pub(crate) changed: Option<bool>,
    /// In steps.
    pub(crate) cost: usize,
}

impl State {
    /// Makes this state cover `new` too, if it can. A value that `is_watched` is never forgotten.
    pub(crate) fn join(
        &mut self,
        new: &State,
        layout: Layout<'_>,
        force: Force,
        is_watched: &dyn Fn(&Object) -> bool,
    ) -> Attempt {
        let harmed = |state: &State| state.objects().filter(|(_, object)| object.is_harmed()).count();
        let has_same_statics = self.statics().all().map(|known| known.0).eq(new.statics().all().map(|known| known.0));
        if self.0.latent.len() != new.0.latent.len() || !has_same_statics || harmed(self) != harmed(new) {
            return Attempt { changed: None, cost: 0 };
        }
        let mut join = Join {
            layout,
            is_watched,
            sides: [self, new],
            partners: [vec![None; self.object_count()], vec![None; new.object_count()]],
            pairs: Vec::with_capacity(self.object_count()),
            folded: Vec::new(),
            force,
            within: Within::default(),
            is_weaker: false,
        };
        let (joined, is_weaker, cost) = (join.states(), join.is_weaker, join.pairs.len() * 2 + self.size() / 8);
        let Ok((regs, objects)) = joined else { return Attempt { changed: None, cost } };
        if is_weaker {
            self.0.regs = regs;
            objects.into_iter().for_each(|(obj, object)| self.0.heap[obj] = Shared::new(object));
            self.collect(|_, _, _| {});
        }
        self.0.has_guessed |= new.0.has_guessed;
        self.0.statics.are_initial &= new.0.statics.are_initial;
        Attempt { changed: Some(self.0.cfg.intersect(new.cfg()) | is_weaker), cost }
    }
}

impl Join<'_> {
    fn states(&mut self) -> Result<Joined, Apart> {
        let [first, second] = self.sides;
        let inputs = (0..first.0.inputs).map(|index| (ObjId::new(index), ObjId::new(index)));
        inputs.into_iter().try_for_each(|(a, b)| self.pair(a, b))?;
        first.statics().cells().zip(second.statics().cells()).try_for_each(|(a, b)| self.pair(a, b))?;
        for (a, b) in first.0.latent.iter().zip(&second.0.latent) {
            if (a.site, a.cell.path) != (b.site, b.cell.path) {
                return Err(Apart);
            }
            self.pair(a.cell.obj, b.cell.obj)?;
            self.pair(a.old.obj, b.old.obj)?;
        }
        // A register that only one path has set is never read again, so it is left out. The exception is a cell
        // that still has an owner to drop: `forget` refuses that, and the states stay apart.
        let mut regs = Vec::with_capacity(first.0.regs.len());
        for (reg, value) in &first.0.regs {
            match second.0.regs.binary_search_by_key(reg, |entry| entry.0) {
                Ok(at) => regs.push((*reg, self.values(value, &second.0.regs[at].1)?)),
                Err(_) => drop(self.forget(value, &Val::UNKNOWN)?),
            }
        }
        for (_, value) in
            second.0.regs.iter().filter(|other| first.0.regs.binary_search_by_key(&other.0, |entry| entry.0).is_err())
        {
            self.forget(&Val::UNKNOWN, value)?;
        }
        let (mut objects, mut next) = (Vec::new(), 0);
        while let Some(&(a, b)) = self.pairs.get(next) {
            next += 1;
            objects.extend(self.objects(&first.0.heap[a], &second.0.heap[b])?.map(|joined| (a, joined)));
        }
        if self.force == Force::Gentle
            && self.folded.iter().any(|&(side, obj)| {
                self.partners[side][obj.index()].is_some() && self.sides[side][obj].origin.is_resource()
            })
        {
            return Err(Apart);
        }
        Ok((regs, objects))
    }

    fn pair(&mut self, a: ObjId, b: ObjId) -> Result<(), Apart> {
        let (first, second) = (&self.sides[0].0.heap[a], &self.sides[1].0.heap[b]);
        match (self.partners[0][a.index()], self.partners[1][b.index()]) {
            (Some(known), _) if known == b => return Ok(()),
            (None, None) if first.is(second) || first.fate() == second.fate() => {}
            _ => return Err(Apart),
        }
        (self.partners[0][a.index()], self.partners[1][b.index()]) = (Some(b), Some(a));
        self.pairs.push((a, b));
        Ok(())
    }

    /// `None` if the first stays as it is.
    fn objects(&mut self, a: &Shared, b: &Shared) -> Result<Option<Object>, Apart> {
        let content = self.values(&a.content, &b.content)?;
        if a.is(b) && a.relations.is_none() && content == a.content {
            return Ok(None);
        }
        let mut joined = Object { content, relations: None, ..**a };
        if (a.range, a.status) != (b.range, b.status) {
            (joined.range, joined.status) =
                (if a.range.excludes_zero() && b.range.excludes_zero() { Range::NONZERO } else { Range::ANY }, None);
        }
        // Being shared or excused can only hide a fault, so the joined object is so only if both sides are.
        joined.ownership.is_shared &= b.is_shared();
        if a.is_excused() && (!b.is_excused() || (a.may_be_nulled() && !b.may_be_nulled())) {
            joined.ownership.excuse = b.ownership.excuse;
        }
        joined.join_duty(b);
        if a.relations.is_some() || b.relations.is_some() {
            let relations = self.relations(a.relations(), b.relations())?;
            joined.relations = if relations == *a.relations() { a.relations.clone() } else { Some(Rc::new(relations)) };
        }
        let is_weaker = (joined.range, joined.status, joined.ownership, joined.duty, joined.relations())
            != (a.range, a.status, a.ownership, a.duty, a.relations());
        self.is_weaker |= is_weaker;
        Ok((is_weaker || joined.content != a.content || joined.duty_sites != a.duty_sites).then_some(joined))
    }

    /// The hints, which `Relations` lists last, are kept where both sides have them. Any other difference is `Apart`.
    fn relations(&mut self, a: &Relations, b: &Relations) -> Result<Relations, Apart> {
        let outline = |of: &Relations| {
            let offsets: Vec<_> = of.elements.iter().map(|element| element.0).collect();
            let copied = of.copied.as_ref().map(|copied| copied.with.is_some());
            let slots: Vec<_> = of.slots.iter().map(|slot| slot.0.clone()).collect();
            let needs: Vec<_> = of.needs.iter().map(|need| need.given).collect();
            let in_c = (of.is_kept_by_c, slots, of.frees_slots, of.term.is_some(), needs);
            (of.inside.is_some(), offsets, of.keeps.is_some(), copied, of.succeeds.len(), in_c)
        };
        if outline(a) != outline(b) {
            return Err(Apart);
        }
        let mut joined = Relations {
            is_kept_by_c: a.is_kept_by_c,
            received_in: a.received_in,
            frees_slots: a.frees_slots,
            term: a.term,
            is_tested: a.is_tested && b.is_tested,
            is_relayed: a.is_relayed && b.is_relayed,
            is_of_getter: a.is_of_getter && b.is_of_getter,
            is_computed: a.is_computed && b.is_computed,
            is_nested: a.is_nested || b.is_nested,
            viewed_as: a.viewed_as.filter(|_| a.viewed_as == b.viewed_as),
            ..Relations::default()
        };
        if let Some((a, b)) = a.inside.zip(b.inside) {
            joined.inside = self.related(a, b, PointerKind::Place)?;
        }
        for (&(offset, a), &(_, b)) in a.elements.iter().zip(&b.elements) {
            joined.elements.extend(self.related(a, b, PointerKind::Place)?.map(|obj| (offset, obj)));
        }
        if let Some((a, b)) = a.keeps.zip(b.keeps) {
            joined.keeps = self.related(a, b, RAW)?;
        }
        if let Some((a, b)) = a.copied.as_ref().zip(b.copied.as_ref()) {
            let with = a.with.as_ref().zip(b.with.as_ref()).map(|(a, b)| self.values(a, b)).transpose()?;
            joined.copied = Some(Copied { with });
        }
        for (&a, &b) in a.succeeds.iter().zip(&b.succeeds) {
            joined.succeeds.extend(self.related(a, b, RAW)?);
        }
        for ((name, a), (_, b)) in a.slots.iter().zip(&b.slots) {
            joined.slots.push((name.clone(), self.values(a, b)?));
        }
        for (a, b) in a.needs.iter().zip(&b.needs) {
            self.pair(a.value, b.value)?;
            joined.needs.push(*a);
        }
        if let Some((a, b)) = a.term.zip(b.term) {
            self.pair(a, b)?;
        }
        // A term that only one side has is of a loan that only that side can still use.
        for &(until, term) in &a.terms {
            let other = b.terms.iter().find(|other| other.0 == until);
            if other.is_some_and(|other| self.pair(term, other.1).is_ok()) {
                joined.terms.push((until, term));
            }
        }

        let in_both = |a: &[ObjId], b: &[ObjId]| {
            a.iter().copied().filter(|a| self.partners[0][a.index()].is_some_and(|a| b.contains(&a))).collect()
        };
        (joined.decides, joined.derived_from) =
            (in_both(&a.decides, &b.decides), in_both(&a.derived_from, &b.derived_from));
        joined.carries = in_both(&a.carries, &b.carries);
        if let Some((a, b)) = a.masked.zip(b.masked).filter(|(a, b)| (a.kept, a.set) == (b.kept, b.set)) {
            joined.masked = self.related(a.source, b.source, PointerKind::Number)?.map(|_| a);
        }
        for (question, answer) in &a.answers {
            let Some((_, other)) = b.answers.iter().find(|other| self.is_same_question(question, &other.0)) else {
                continue;
            };
            match self.values(answer, other)? {
                Val::Lazy(_) => {}
                answer => joined.answers.push((question.clone(), answer)),
            }
        }
        Ok(joined)
    }

    /// The first side's object if the two can be paired, or none if both can be forgotten.
    fn related(&mut self, a: ObjId, b: ObjId, kind: PointerKind) -> Result<Option<ObjId>, Apart> {
        Ok(self.values(&Val::Ptr(Ptr::to(a, kind)), &Val::Ptr(Ptr::to(b, kind)))?.as_object())
    }

    fn is_same_question(&self, a: &Question, b: &Question) -> bool {
        match (a, b) {
            (Question::Operator(a, left), Question::Operator(b, right)) => a == b && self.correspond(left, right),
            _ => a == b,
        }
    }

    /// Whether the values are already known to be the same.
    fn correspond(&self, a: &Val, b: &Val) -> bool {
        match (a.as_ptr(), b.as_ptr()) {
            (Some(a), Some(b)) => self.partners[0][a.obj.index()] == Some(b.obj),
            _ => a == b && !a.any_object(&|_| true),
        }
    }

    fn values(&mut self, a: &Val, b: &Val) -> Result<Val, Apart> {
        match (a, b) {
            (Val::Ptr(p), Val::Ptr(q)) if (p.path, p.kind) == (q.path, q.kind) && self.pair(p.obj, q.obj).is_ok() => {
                Ok(a.clone())
            }
            (&Val::Test(p, test, bound), &Val::Test(q, other, limit))
                if (test, bound) == (other, limit) && self.pair(p, q).is_ok() =>
            {
                Ok(a.clone())
            }
            (Val::Agg(p), Val::Agg(q)) if Rc::ptr_eq(p, q) && !p.has_objects() => Ok(a.clone()),
            (Val::Agg(p), Val::Agg(q))
                if p.shape == q.shape && (p.shape == AggKind::Tuple || p.fields.len() == q.fields.len()) =>
            {
                let (outside, program) = (self.within, self.layout.program);
                self.within.owner |= self.layout.is_owner(p);
                self.within.error |= p.shape == AggKind::Adt(program.library().result, 1);
                self.within.c_struct |= p.adt().map_or_else(
                    || p.fields.iter().chain(&q.fields).any(|field| field.0.as_position().is_none()),
                    |adt| program.adts[adt].repr_c,
                );
                let joined = self.aggregates(p, q);
                self.within = outside;
                joined
            }
            (Val::Lazy(p), Val::Lazy(q)) if (p.ty, p.live) == (q.ty, q.live) => {
                self.is_weaker |= p.excluded & !q.excluded != 0 || (q.is_received && !p.is_received);
                let is_received = p.is_received || q.is_received;
                Ok(Val::Lazy(Lazy { excluded: p.excluded & q.excluded, is_received, ..*p }))
            }
            (Val::Nothing | Val::Int(_) | Val::Named(_) | Val::Function(_), _) if a == b => Ok(a.clone()),
            (&Val::Lazy(lazy), _) if lazy.live && self.fold(1, b, bounds::JOIN_DEPTH) => {
                self.is_weaker |= lazy.excluded != 0;
                Ok(Lazy::of(lazy.ty, true))
            }
            (_, &Val::Lazy(lazy)) if lazy.live && self.fold(0, a, bounds::JOIN_DEPTH) => {
                self.is_weaker = true;
                Ok(Lazy::of(lazy.ty, true))
            }
            _ => self.forget(a, b).or_else(|_| self.generalise(a, b)),
        }
    }

    fn aggregates(&mut self, a: &Rc<Agg>, b: &Agg) -> Result<Val, Apart> {
        let (program, library) = (self.layout.program, self.layout.program.library());
        let mut joined = a.clone();
        for (at, (name, value)) in a.fields.iter().enumerate() {
            let other = b.field(*name).unwrap_or(&b.missing);
            // The models count references and list positions exactly.
            let is_count = a.adt().is_some_and(|adt| {
                program.is_model(adt) && (adt == library.counted && *name == sym::COUNT || *name == sym::AT)
            });
            let is_variant = |value: &Val| if let Val::Agg(agg) = value { Some(agg.shape) } else { None };
            let field = match is_variant(value).zip(is_variant(other)) {
                _ if is_count && value != other && self.force == Force::Gentle => return Err(Apart),
                // The volatile has a finaliser on one side, and none on the other.
                Some((left, right)) if left != right && a.adt() == Some(library.entry) => return Err(Apart),
                Some((left, right))
                    if left != right
                        && let Some(lazy) = self.refold(a, *name, [value, other]) =>
                {
                    lazy
                }
                _ => self.values(value, other)?,
            };
            if field != *value {
                Agg::edit(&mut joined).fields[at].1 = field;
            }
        }
        for (name, value) in b.fields.iter().filter(|field| a.field(field.0).is_none()) {
            let field = self.values(&a.missing, value)?;
            if field != a.missing {
                Agg::edit(&mut joined).fields.push((*name, field));
            }
        }
        Ok(Val::Agg(joined))
    }

    /// Makes a field lazy again after a `match self.mode` has found it to be one variant on one side, and another
    /// on the other. Otherwise each such `match` would multiply the states. `None` if it may hold something to
    /// free.
    fn refold(&mut self, within: &Agg, name: Sym, values: [&Val; 2]) -> Option<Val> {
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
    fn fold(&mut self, side: usize, value: &Val, depth: usize) -> bool {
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
    fn forget(&mut self, a: &Val, b: &Val) -> Result<Val, Apart> {
        if !self.can_forget(0, a, bounds::JOIN_DEPTH) || !self.can_forget(1, b, bounds::JOIN_DEPTH) {
            return Err(Apart);
        }
        let typed =
            [a, b].into_iter().map(|value| self.layout.unknown_like(value)).find(|unknown| *unknown != Val::UNKNOWN);
        self.is_weaker |= !matches!(a, Val::Lazy(Lazy { live: false, excluded: 0, .. }));
        Ok(typed.unwrap_or(Val::UNKNOWN))
    }

    /// Any value of their type in place of both. If another pointer still leads to what an owner among them held, that
    /// value now seems to leak. The suspicion is needed: the join has also lost when the value is freed, and only the
    /// run on separate paths that follows can see a use after that. Test: `tests/cli/debug.rs`.
    fn generalise(&mut self, a: &Val, b: &Val) -> Result<Val, Apart> {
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
        if self.force != Force::Firm || !is_sound(0, a) || !is_sound(1, b) {
            return Err(Apart);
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

    /// Whether the block is Rust's own, and has a single pointer to it.
    fn is_alone(&self, side: usize, block: Ptr) -> bool {
        let state = self.sides[side];
        let mut count = 0;
        let values =
            state.objects().map(|(_, object)| &object.content).chain(state.regs().iter().map(|entry| &entry.1));
        values.for_each(|value| value.objects(&mut |obj| count += usize::from(obj == block.obj)));
        let object = &state[block.obj];
        count == 1
            && !state.is_input(block.obj)
            && matches!(object.origin, Origin::Fresh | Origin::Untracked)
            && object.ended().is_none()
    }
}
