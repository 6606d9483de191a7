//! The abstract heap of one path.

use std::hash::{Hash, Hasher};

use finalint_rules::contract::Success;
use rustc_hash::FxHasher;

use super::range::Range;
use super::site::{At, CUse, Mark, Marks};
use super::value::{ObjId, Ptr, Val};
use crate::base::id::{Id, Table};
use crate::base::symbol::Sym;
use crate::index::AdtId;
use crate::ir::{Operator, PointerKind, Reg};
use crate::syntax::rust::cfg::CfgFacts;

/// Where an object came from, which decides what may be done with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Origin {
    Variable,
    Temporary,
    /// Storage of a volatile.
    Runtime,
    Literal,
    /// Memory that others can reach. What is stored there escapes.
    Global,
    Untracked,
    /// A known allocation.
    Fresh,
    /// From a C function that nothing is known about.
    Foreign,
    /// From an unseen caller.
    FromCaller,
    Lent,
}

impl Origin {
    /// Whether such a value has to be freed exactly once.
    pub(super) fn is_resource(self) -> bool {
        matches!(self, Origin::Fresh | Origin::Foreign | Origin::FromCaller)
    }

    /// Whether such an object is a cell that Rust code names, and not a block from elsewhere.
    pub(super) fn is_cell(self) -> bool {
        matches!(self, Origin::Variable | Origin::Temporary | Origin::Runtime)
    }
}

/// How a value stopped being its owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Finalised,
    FreedByHand,
    /// C freed or replaced it through a copy.
    Stale,
    /// C took ownership. It can still be used.
    Given,
}

/// Something that is a fault unless what follows makes up for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Suspicion {
    /// Its finalised cell was written. It leaks unless something else frees it.
    Displaced { by_c: bool, with_null: bool, field: Option<(AdtId, Sym)> },
    /// It was used after it was freed by hand. If its finaliser runs too, that is the fault.
    Used,
    /// An unknown C function got the address of a copy of it.
    Copied { temporary: bool },
    /// While a `Drop` is studied: it was given to an unknown C function, which is its destructor
    /// unless a later call frees it.
    LastSeen(CUse),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Relation {
    /// `value` is this many elements further on.
    Offset(i64),
    /// This is an address inside `value`.
    Inside,
    /// `value` is a cell for the volatile that the address in this cell keeps alive.
    Keeps,
    /// This is the cell of a volatile's copy, and it was made holding `with`.
    IsCopy,
    CopiedWith,
    /// `value` is the result of the operator on this and `with`.
    Computes(Operator),
    /// This is `value` with only these bits kept, and then the bits of `with` set.
    KeepsBits(i64),
    /// `value` is the result of a method that changes nothing.
    Answers(Sym),
    /// References to this C object have this type.
    ViewedAs(AdtId),
    /// A C function returned this, and went on holding it.
    KeptByC,
    /// This result tells what a C function did to `with`.
    Decides,
    /// The program has compared this result with a number.
    IsTested,
    /// A C function that got `with` returned this, and so may have consumed it.
    DerivedFrom,
    /// A C function put this in a cell that held `with`.
    Succeeds,
}

/// `value` lives as long as the link does, and the link only as long as `with`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Link {
    pub(super) relation: Relation,
    pub(super) with: Val,
    pub(super) value: Val,
}

/// A piece of memory, and at once the symbolic value that is its address.
#[derive(Clone, Debug)]
pub(super) struct Object {
    pub(super) content: Val,
    pub(super) origin: Origin,
    pub(super) range: Range,
    pub(super) ended: Option<End>,
    /// Whether the end rests on an assumption, and then about which C function.
    pub(super) assumed_end: Option<Sym>,
    pub(super) suspicion: Option<Suspicion>,
    /// References beyond the first, each of which allows one more release.
    pub(super) spare: u8,
    /// Whether code that is not followed may know the value, and free it if its owner does not.
    pub(super) is_shared: bool,
    /// Whether a caller holds the value outside of what it has passed.
    pub(super) is_held_outside: bool,
    /// Whether it stands for a value that has no address, and its content is that value's fields.
    pub(super) is_inline_value: bool,
    /// For the result of a C function: what means success, and whether it does.
    pub(super) status: Option<(Success, bool)>,
    pub(super) links: Vec<Link>,
    pub(super) marks: Marks,
    /// Names the object across states while the engine is filming, and is 0 otherwise.
    pub(super) serial: u32,
}

impl Object {
    pub(super) fn new(origin: Origin, content: Val) -> Object {
        Object {
            content,
            origin,
            range: if origin.is_cell() || origin == Origin::Literal { Range::NONZERO } else { Range::ANY },
            ended: None,
            assumed_end: None,
            suspicion: None,
            spare: 0,
            is_shared: false,
            is_held_outside: false,
            is_inline_value: false,
            status: None,
            links: Vec::new(),
            marks: Marks::default(),
            serial: 0,
        }
    }

    /// Whether something has yet to free it.
    pub(super) fn is_live(&self) -> bool {
        self.origin.is_resource() && self.ended.is_none() && self.range.can_be_resource()
    }

    /// Whether its owner's finaliser, which is checked by itself, cannot go wrong on it.
    pub(super) fn is_in_order(&self) -> bool {
        let has = |mark| self.marks[mark].is_set();
        let is_ownable = self.origin.is_resource()
            || (matches!(self.origin, Origin::Untracked | Origin::Global) && !has(Mark::Owned));
        is_ownable
            && (self.ended, self.suspicion) == (None, None)
            && !has(Mark::OwnedBefore)
            && !has(Mark::Held)
            && self.linked(Relation::Inside, &Val::Nothing).is_none()
    }

    /// Whether it has an owner, and where it got that one if that can be a fault. The first owner of
    /// a value that is there to be freed never is.
    pub(super) fn blamed_owner(&self) -> Option<At> {
        let is_blameless = self.origin.is_resource() && !self.marks[Mark::OwnedBefore].is_set();
        Some(self.marks[Mark::Owned]).filter(|at| at.is_set()).map(|at| if is_blameless { At::NOWHERE } else { at })
    }

    pub(super) fn untrack(&mut self) {
        if self.origin.is_resource() || self.origin == Origin::Lent || self.ended.is_some() {
            *self = Object {
                range: self.range,
                is_inline_value: self.is_inline_value,
                status: self.status,
                serial: self.serial,
                links: std::mem::take(&mut self.links),
                ..Object::new(Origin::Untracked, std::mem::replace(&mut self.content, Val::Nothing))
            };
        }
    }

    pub(super) fn link(&mut self, relation: Relation, with: Val, value: Val) {
        self.links.push(Link { relation, with, value });
    }

    pub(super) fn linked(&self, relation: Relation, with: &Val) -> Option<&Val> {
        self.links.iter().find(|link| link.relation == relation && link.with == *with).map(|link| &link.value)
    }

    /// Whether it is the result of a C function, and tells what that did.
    pub(super) fn decides(&self) -> bool {
        self.links.iter().any(|link| link.relation == Relation::Decides)
    }

    pub(super) fn relates(&self, relation: Relation, other: ObjId) -> bool {
        self.links.iter().any(|link| link.relation == relation && link.with.as_object() == Some(other))
    }

    pub(super) fn rename(&mut self, new: &impl Fn(ObjId) -> ObjId) {
        self.content.rename(new);
        for link in &mut self.links {
            link.with.rename(new);
            link.value.rename(new);
        }
    }
}

/// A write to a cell of the caller's. Only the caller can see whether the cell is finalised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Latent {
    pub(super) cell: Ptr,
    pub(super) old: Ptr,
    pub(super) by_c: bool,
    pub(super) with_null: bool,
    pub(super) site: At,
}

/// Every step passes a state by value, so it is one pointer wide.
pub(super) type State = Box<Path>;

/// What is known at the end of one path.
#[derive(Clone, Debug, Default)]
pub(super) struct Path {
    /// In order of register.
    pub(super) regs: Vec<(Reg, Val)>,
    pub(super) heap: Table<ObjId, Object>,
    /// How many objects came from the caller. They come first, and never die here.
    pub(super) inputs: usize,
    pub(super) latent: Vec<Latent>,
    pub(super) cfg: CfgFacts,
    /// Whether a finaliser that is running has branched on something that is not tracked.
    pub(super) has_guessed: bool,
    /// The size at which garbage is next collected.
    pub(super) collect_at: usize,
    pub(super) film: super::film::Film,
}

/// Which of the marks make two states different.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Detail {
    /// All of them.
    Story,
    /// Those that could be blamed for a fault.
    Causes,
    /// The same, but for where a value was freed.
    Fates,
}

const SEARCHED: usize = 12;

/// The objects that some roots reach, in the order in which they were met.
pub(super) struct Reach {
    pub(super) order: Vec<ObjId>,
    /// By object: one more than its position, or 0. Empty while `order` is short enough to search,
    /// so that reaching a few objects of a large heap costs little.
    positions: Vec<u32>,
    size: usize,
}

impl Reach {
    pub(super) fn new(state: &State) -> Reach {
        Reach { order: Vec::with_capacity(state.heap.len().min(64)), positions: Vec::new(), size: state.heap.len() }
    }

    pub(super) fn visit(&mut self, obj: ObjId) {
        if self.contains(obj) {
            return;
        }
        self.order.push(obj);
        if self.order.len() > SEARCHED {
            let known = if self.positions.is_empty() { 0 } else { self.order.len() - 1 };
            self.positions.resize(self.size, 0);
            (known..self.order.len()).for_each(|at| self.positions[self.order[at].index()] = at as u32 + 1);
        }
    }

    fn find(&self, obj: ObjId) -> Option<usize> {
        match self.positions.is_empty() {
            true => self.order.iter().position(|&other| other == obj),
            false => (*self.positions.get(obj.index())? as usize).checked_sub(1),
        }
    }

    /// Adds all that the visited objects reach. `weakly` follows the `with` of links too.
    pub(super) fn close(&mut self, state: &State, weakly: bool) {
        let mut next = 0;
        while let Some(&obj) = self.order.get(next) {
            next += 1;
            let object = &state.heap[obj];
            let links =
                object.links.iter().flat_map(|link| [Some(&link.value), weakly.then_some(&link.with)]).flatten();
            for value in links.chain([&object.content]) {
                value.objects(&mut |obj| self.visit(obj));
            }
        }
    }

    pub(super) fn from<'v>(state: &State, roots: impl IntoIterator<Item = &'v Val>, weakly: bool) -> Reach {
        let mut reach = Reach::new(state);
        roots.into_iter().for_each(|root| root.objects(&mut |obj| reach.visit(obj)));
        reach.close(state, weakly);
        reach
    }

    pub(super) fn contains(&self, obj: ObjId) -> bool {
        self.find(obj).is_some()
    }

    pub(super) fn position(&self, obj: ObjId) -> ObjId {
        ObjId::new(self.find(obj).expect("only what was reached is renamed"))
    }
}

impl Path {
    pub(super) fn reg(&self, reg: Reg) -> Val {
        self.regs.binary_search_by_key(&reg, |entry| entry.0).map_or(Val::UNKNOWN, |at| self.regs[at].1.clone())
    }

    pub(super) fn set_reg(&mut self, reg: Reg, value: Val) {
        match self.regs.last() {
            Some(last) if last.0 >= reg => match self.regs.binary_search_by_key(&reg, |entry| entry.0) {
                Ok(at) => self.regs[at].1 = value,
                Err(at) => self.regs.insert(at, (reg, value)),
            },
            _ => self.regs.push((reg, value)),
        }
    }

    pub(super) fn take_reg(&mut self, reg: Reg) -> Option<Val> {
        self.regs
            .binary_search_by_key(&reg, |entry| entry.0)
            .ok()
            .map(|at| std::mem::replace(&mut self.regs[at].1, Val::Nothing))
    }

    pub(super) fn add(&mut self, origin: Origin, content: Val) -> ObjId {
        self.heap.push(Object::new(origin, content))
    }

    /// A cell that holds `value` and belongs to no scope.
    pub(super) fn temporary(&mut self, value: Val) -> Ptr {
        Ptr::place(self.add(Origin::Temporary, value))
    }

    /// A place that nothing is known about.
    pub(super) fn elsewhere(&mut self) -> Ptr {
        Ptr::place(self.add(Origin::Global, Val::UNKNOWN))
    }

    pub(super) fn number(&mut self, range: Range) -> Val {
        Ptr::place(self.heap.push(Object { range, ..Object::new(Origin::Untracked, Val::UNKNOWN) }))
            .with(PointerKind::Number)
    }

    /// Whether it is known to be a raw pointer, by its type or because C allocated it.
    pub(super) fn is_address(&self, ptr: Ptr) -> bool {
        let object = &self.heap[ptr.obj];
        matches!(ptr.kind, PointerKind::Raw { .. })
            || (ptr.kind == PointerKind::Opaque && object.origin == Origin::Fresh && !object.is_inline_value)
    }

    pub(super) fn is_input(&self, obj: ObjId) -> bool {
        obj.index() < self.inputs
    }

    /// The block that an object is part of, which is itself unless it is an offset.
    pub(super) fn block(&self, obj: ObjId) -> ObjId {
        self.heap[obj].linked(Relation::Inside, &Val::Nothing).and_then(Val::as_object).unwrap_or(obj)
    }

    pub(super) fn size(&self) -> usize {
        self.heap.len() + self.regs.len()
    }

    /// Keeps only what can be reached, and numbers it in a way that depends on nothing but its
    /// shape, so that equal states become identical. `bury` sees each object that dies.
    pub(super) fn collect(self: &mut State, mut bury: impl FnMut(&State, ObjId)) {
        let mut reach = Reach::new(self);
        (0..self.inputs).for_each(|index| reach.visit(ObjId::new(index)));
        self.regs.iter().for_each(|entry| entry.1.objects(&mut |obj| reach.visit(obj)));
        self.latent.iter().flat_map(|latent| [latent.cell.obj, latent.old.obj]).for_each(|obj| reach.visit(obj));
        reach.close(self, false);
        for (obj, _) in self.heap.iter().filter(|(obj, object)| object.suspicion.is_some() && !reach.contains(*obj)) {
            bury(self, obj);
        }
        let new = |obj| reach.position(obj);
        let mut heap = Table::with_capacity(reach.order.len() + 8);
        for &obj in &reach.order {
            let mut object = std::mem::replace(&mut self.heap[obj], Object::new(Origin::Untracked, Val::Nothing));
            object.links.retain(|link| !link.with.any_object(&|obj| !reach.contains(obj)));
            object.rename(&new);
            heap.push(object);
        }
        self.heap = heap;
        self.regs.iter_mut().for_each(|entry| entry.1.rename(&new));
        for latent in &mut self.latent {
            (latent.cell.obj, latent.old.obj) = (new(latent.cell.obj), new(latent.old.obj));
        }
        self.collect_at = self.size() * 2 + 64;
    }

    /// Tells collected states apart.
    pub(super) fn fingerprint(&self, detail: Detail) -> u64 {
        let mut hasher = FxHasher::default();
        (&self.regs, &self.latent, self.has_guessed).hash(&mut hasher);
        for (_, object) in self.heap.iter() {
            // Every field is named, so that a new one cannot be left out by accident.
            let Object {
                content,
                origin,
                range,
                ended,
                assumed_end,
                suspicion,
                spare,
                is_shared,
                is_held_outside,
                is_inline_value,
                status,
                links,
                marks,
                serial: _,
            } = object;
            (
                content,
                origin,
                range,
                ended,
                assumed_end,
                suspicion,
                spare,
                is_shared,
                is_held_outside,
                is_inline_value,
                status,
                links,
            )
                .hash(&mut hasher);
            if detail == Detail::Story {
                marks.hash(&mut hasher);
            } else {
                let blamed = (object.blamed_owner(), marks[Mark::Written], marks[Mark::Used]);
                (
                    blamed,
                    marks[Mark::Seen].is_set(),
                    ended.filter(|&end| end != End::Finalised && detail == Detail::Causes).map(|_| marks[Mark::Ended]),
                )
                    .hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
