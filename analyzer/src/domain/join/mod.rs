//! Joins two states that agree on who owns what, by forgetting the rest of what they differ in.

mod forgetting;
mod relations;

use std::rc::Rc;

use super::aggregate::Agg;
use super::layout::Layout;
use super::object::Object;
use super::range::Range;
use super::shared::Shared;
use super::state::State;
use super::value::{Lazy, ObjId, Val};
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::symbol::sym;
use crate::ir::{AggKind, Reg};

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
    /// The same, even if that parts a value which must be released from a copy of its pointer.
    Severing,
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
    /// The objects that an owner had to release, before it became any value of its type.
    generalised: Vec<(usize, ObjId)>,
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
    /// Whether the states stay apart only because the force is less than [`Force::Severing`].
    pub(crate) would_sever: bool,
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
            return Attempt { changed: None, cost: 0, would_sever: false };
        }
        let mut join = Join {
            layout,
            is_watched,
            sides: [self, new],
            partners: [vec![None; self.object_count()], vec![None; new.object_count()]],
            pairs: Vec::with_capacity(self.object_count()),
            folded: Vec::new(),
            generalised: Vec::new(),
            force,
            within: Within::default(),
            is_weaker: false,
        };
        let (joined, is_weaker, cost) = (join.states(), join.is_weaker, join.pairs.len() * 2 + self.size() / 8);
        let would_sever = joined.is_ok() && force == Force::Firm && join.severs();
        let (Ok((regs, objects)), false) = (joined, would_sever) else {
            return Attempt { changed: None, cost, would_sever };
        };
        if is_weaker {
            self.0.regs = regs;
            objects.into_iter().for_each(|(obj, object)| self.0.heap[obj] = Shared::new(object));
            self.collect(|_, _, _| {});
        }
        self.0.has_guessed |= new.0.has_guessed;
        self.0.statics.are_initial &= new.0.statics.are_initial;
        Attempt { changed: Some(self.0.cfg.intersect(new.cfg()) | is_weaker), cost, would_sever }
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
}
