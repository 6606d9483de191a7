//! Reads and writes cells, and gives lazy values a form when they are first looked at.

use std::rc::Rc;

use super::{Engine, Purpose};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, At, Lazy, Object, Origin, Owner, Point, Ptr, RAW, Range, Reason, Site, State, Val};
use crate::index::{AdtId, AdtKind, Ty, TyId};
use crate::ir::{AggKind, PointerKind, Reg, Written};

impl Engine<'_> {
    /// The address in a register.
    pub(super) fn address(&self, state: &mut State, reg: Reg) -> Ptr {
        state.reg(reg).as_ptr().unwrap_or_else(|| state.elsewhere())
    }

    /// What the cell holds, given a form if it was lazy. An enum that has to move stays lazy, and
    /// so does a list of things that do not matter.
    pub(super) fn settle(&mut self, state: &mut State, cell: Ptr) -> Val {
        let lazy = match self.layout.read(state, cell) {
            Val::Lazy(lazy) => lazy,
            settled => return settled,
        };
        let Lazy { ty, live, .. } = lazy;
        let value = match self.program.ty(ty) {
            Ty::Reference { mutable, to } => {
                // Behind such a reference is a C object or a string that someone else owns.
                let is_view =
                    |adt| adt == self.program.library().c_str || self.program.implements(adt, sym::FOREIGN_TYPE_REF);
                let origin =
                    if live && self.program.adt_of(to).is_some_and(is_view) { Origin::Lent } else { Origin::Untracked };
                let obj = state.push(Object::new(origin, Lazy::of(to, live)).in_range(Range::NONZERO));
                Ptr::place(obj).with(PointerKind::Reference { mutable })
            }
            Ty::Pointer { mutable, to } => self.symbolic(state, cell, Lazy::of(to, live), PointerKind::Raw { mutable }),
            Ty::Number if ty == TyId::BOOL => {
                let flag = self.symbolic(state, cell, Lazy::of(TyId::UNKNOWN, live), PointerKind::Number);
                flag.objects(&mut |obj| state[obj].set_range(Range::BOOL));
                flag
            }
            Ty::Number => self.symbolic(state, cell, Lazy::of(TyId::UNKNOWN, live), PointerKind::Number),
            Ty::Tuple(all) => Val::positional(AggKind::Tuple, all.iter().map(|&ty| Lazy::of(ty, live))),
            // One element stands for all.
            Ty::List(of) if live && self.layout.holds_pointers(of) => Val::Agg(Rc::new(Agg {
                shape: AggKind::List,
                fields: vec![(Sym::position(0), Lazy::of(of, true))],
                missing: Lazy::of(of, true),
            })),
            Ty::List(_) => return Val::Lazy(lazy),
            Ty::Adt(adt, _)
                if self.program.adts[adt].kind == AdtKind::Struct
                    && (!self.program.adts[adt].repr_c || self.program.has_glue(ty)) =>
            {
                self.layout.lazy_variant(adt, 0, lazy)
            }
            Ty::Adt(..) if self.program.has_glue(ty) => return Val::Lazy(lazy),
            _ => self.symbolic(state, cell, Val::Lazy(lazy), PointerKind::Opaque),
        };
        if state[cell.obj].origin() != Origin::Global {
            self.layout.write(state, cell, value.clone());
        }
        value
    }

    /// A new symbolic value for `cell`, which is live if its lazy content is.
    fn symbolic(&mut self, state: &mut State, cell: Ptr, mut content: Val, kind: PointerKind) -> Val {
        // What another type's `Drop` frees, the one being studied only uses.
        if let Purpose::Learning(studied) = self.frame.mode.purpose
            && self.layout.enclosing_owners(state, cell).first().is_some_and(|owner| owner.1 != studied)
        {
            content = self.layout.unknown_like(&content);
        }
        let live = matches!(content, Val::Lazy(Lazy { live: true, .. }));
        // What a C struct points at is followed, and what that points at is not.
        let holder = &state[cell.obj];
        let is_c = |agg: &Agg| agg.adt().map_or(agg.shape == AggKind::Tuple, |adt| self.program.adts[adt].repr_c);
        if holder.origin() == Origin::FromCaller
            && !holder.is_inline_value()
            && kind != PointerKind::Number
            && matches!(holder.content(), Val::Agg(agg) if is_c(agg))
            && self.semantics().is_typed
        {
            content = self.layout.unknown_like(&content);
        }
        let mut object = Object::new(if live { Origin::FromCaller } else { Origin::Untracked }, content);
        object.set_inline_value(kind == PointerKind::Opaque);
        if live {
            let owner = self
                .layout
                .enclosing_owners(state, cell)
                .first()
                .copied()
                .filter(|owner| self.may_finalise(owner.1, owner.2));
            let inherited = state[cell.obj].owner().filter(|_| state[cell.obj].is_inline_value());
            object.set_owner(owner.map(|(_, adt, _)| Owner::at(self.drop_site(adt))).or(inherited));
        }
        Ptr::place(state.push(object)).with(kind)
    }

    /// The type's `Drop`, as the reason why its field is finalised.
    pub(super) fn drop_site(&self, adt: AdtId) -> At {
        let Some(drop) = self.program.adts[adt].drop else { return At::NOWHERE };
        let written =
            Written { subject: self.program.adts[adt].span, ..Written::at(self.program.functions[drop].span) };
        self.sites.intern(Site::Aside(Point { body: None, written, c: None }))
    }

    /// The value in the cell, ready to be copied: both copies must agree on what is in it.
    pub(super) fn copy_of(&mut self, state: &mut State, cell: Ptr) -> Val {
        let mut budget = bounds::COPIED_PARTS;
        if self.settle_all(state, cell, &mut budget).is_none() {
            self.escape_cell(state, cell, Reason::TooLarge);
        }
        match self.layout.read(state, cell) {
            Val::Nothing if !cell.is_whole() => Val::UNKNOWN,
            value => value,
        }
    }

    fn settle_all(&mut self, state: &mut State, cell: Ptr, budget: &mut usize) -> Option<()> {
        *budget = budget.checked_sub(1)?;
        if let Val::Agg(agg) = self.settle(state, cell) {
            for (name, value) in agg.fields.iter().filter(|field| matches!(field.1, Val::Lazy(_) | Val::Agg(_))) {
                let field = self.layout.child(cell, *name);
                // A lazy owner is never copied, only moved.
                if matches!(value, Val::Agg(_)) || !self.layout.has_glue(value) {
                    self.settle_all(state, field, budget)?;
                }
            }
        }
        Some(())
    }

    /// Moves the value out of the cell if it has anything to drop, and copies it otherwise.
    pub(super) fn take(&mut self, state: &mut State, cell: Ptr) -> Val {
        let value = self.layout.read(state, cell);
        if !self.layout.has_glue(&value) {
            return self.take_subslice(state, &value).unwrap_or_else(|| self.copy_of(state, cell));
        }
        self.layout.write(state, cell, Val::Nothing);
        value
    }

    /// The address of a field, through any references. It fails with the address of an aggregate
    /// whose `Deref` has to be called first.
    pub(super) fn field(&mut self, state: &mut State, mut base: Ptr, name: Sym) -> Result<Ptr, Ptr> {
        for _ in 0..bounds::INDIRECTIONS {
            let is_inside_box = base.is_whole() && state[base.obj].is_inline_value();
            let value = match self.layout.read(state, base) {
                Val::Lazy(_) if state[base.obj].origin() == Origin::Global => break,
                Val::Lazy(_) if !is_inside_box => self.settle(state, base),
                value => value,
            };
            let opened = match value {
                Val::Ptr(next) => {
                    if !next.is_symbolic() {
                        self.touch(state, next.obj, None);
                    }
                    base = Ptr { kind: base.kind, ..next };
                    continue;
                }
                Val::Agg(ref agg) if let Some(field) = agg.field(name) => {
                    let aliased = field.as_alias().map(|place| Ptr { kind: base.kind, ..place });
                    return Ok(aliased.unwrap_or_else(|| self.layout.child(base, name)));
                }
                Val::Agg(agg) if agg.adt().is_some_and(|adt| self.program.deref_of(adt).is_some()) => return Err(base),
                Val::Agg(agg) => {
                    let field = self.layout.child(base, name);
                    self.layout.write(state, field, agg.missing.clone());
                    return Ok(field);
                }
                Val::Lazy(lazy) => {
                    match self.program.adt_of(lazy.ty).filter(|&adt| self.program.adts[adt].kind != AdtKind::Enum) {
                        Some(adt) => self.layout.lazy_variant(adt, 0, lazy),
                        None => Val::Agg(Rc::new(Agg {
                            shape: AggKind::Tuple,
                            fields: Vec::new(),
                            missing: Lazy::of(TyId::UNKNOWN, lazy.live),
                        })),
                    }
                }
                Val::Int(0) => {
                    Val::Agg(Rc::new(Agg { shape: AggKind::Tuple, fields: Vec::new(), missing: Val::Int(0) }))
                }
                _ => Val::agg(AggKind::Tuple, Vec::new()),
            };
            self.layout.write(state, base, opened);
        }
        Ok(state.elsewhere())
    }

    /// Gives a value the type that it is declared to have.
    pub(super) fn coerce(&mut self, state: &mut State, value: Val, ty: TyId) -> Val {
        if ty == TyId::UNKNOWN {
            return value;
        }
        match (value, self.program.ty(ty)) {
            (Val::Lazy(lazy), _) if lazy.ty == TyId::UNKNOWN => Lazy::of(ty, lazy.live),
            (Val::Lazy(lazy), Ty::Adt(adt, _)) if self.program.ty(lazy.ty) == Ty::Adt(adt, Rc::default()) => {
                Val::Lazy(Lazy { ty, ..lazy })
            }
            (Val::Ptr(ptr), Ty::Pointer { mutable, to }) => self.point_at(state, ptr, to, PointerKind::Raw { mutable }),
            (Val::Ptr(ptr), Ty::Reference { mutable, to }) => {
                self.point_at(state, ptr, to, PointerKind::Reference { mutable })
            }
            (value, Ty::Pointer { .. }) if let Some(address) = self.layout.as_address(&value) => address,
            (Val::Ptr(ptr), Ty::Adt(adt, _)) if adt == self.program.library().option && state.is_address(ptr) => {
                ptr.with(RAW)
            }
            (Val::Ptr(ptr), Ty::Number) if ptr.is_whole() => ptr.with(PointerKind::Number),
            (Val::Ptr(ptr), Ty::Adt(..) | Ty::List(_))
                if ptr.kind == PointerKind::Opaque && !self.program.has_glue(ty) =>
            {
                self.point_at(state, ptr, ty, ptr.kind)
            }
            (Val::Int(0), Ty::Adt(adt, _)) if adt == self.program.library().option => {
                Val::agg(AggKind::Adt(adt, 1), Vec::new())
            }
            (Val::Int(0), Ty::Adt(adt, _)) if self.program.adts[adt].kind == AdtKind::Struct => {
                let fields =
                    self.program.variants(adt)[0].fields.iter().map(|field| (field.name, Val::Int(0))).collect();
                Val::Agg(Rc::new(Agg { shape: AggKind::Adt(adt, 0), fields, missing: Val::Int(0) }))
            }
            (Val::Agg(mut agg), Ty::Adt(adt, arguments)) => match agg.shape {
                AggKind::Adt(own, variant) if self.layout.is_carrier(own) && self.layout.is_carrier(adt) => {
                    let payload = arguments.get(usize::from(variant)).copied().unwrap_or(TyId::UNKNOWN);
                    let Agg { shape, fields, .. } = Rc::make_mut(&mut agg);
                    *shape = AggKind::Adt(adt, variant);
                    fields.resize(
                        self.program.variants(adt)[usize::from(variant)].fields.len(),
                        (Sym::position(0), Val::UNKNOWN),
                    );
                    for field in fields {
                        field.1 = self.coerce(state, field.1.clone(), payload);
                    }
                    Val::Agg(agg)
                }
                AggKind::Adt(own, _) if self.program.adts[own].name == self.program.adts[adt].name => Val::Agg(agg),
                _ => self.convert(state, Val::Agg(agg), ty),
            },
            (value @ Val::Ptr(_), Ty::Adt(..)) => self.convert(state, value, ty),
            (value, _) => value,
        }
    }

    /// A conversion that was not followed lies between the value and its declared type.
    fn convert(&mut self, state: &mut State, value: Val, ty: TyId) -> Val {
        self.escape(state, &value, Reason::TypeNotFollowed);
        Lazy::of(ty, false)
    }

    /// The cell's address is cast, so an `Option<NonNull<T>>` in it may be used as a raw pointer.
    pub(super) fn expose_layout(&self, state: &mut State, cell: Ptr) {
        let (program, library) = (self.program, self.program.library());
        let inside = |ty: TyId, wanted: AdtId| match program.ty(ty) {
            Ty::Adt(adt, arguments) if adt == wanted => Some(arguments.first().copied().unwrap_or(TyId::UNKNOWN)),
            _ => None,
        };
        let (lazy, boxed) = match self.layout.read(state, cell) {
            Val::Lazy(lazy) if !state[cell.obj].is_inline_value() || !cell.is_whole() => (lazy, None),
            Val::Ptr(boxed @ Ptr { kind: PointerKind::Opaque, .. })
                if let Val::Lazy(lazy) = self.layout.read(state, boxed) =>
            {
                (lazy, Some(boxed))
            }
            _ => return,
        };
        let Some(to) = inside(lazy.ty, library.option).and_then(|held| inside(held, library.non_null)) else { return };
        // A copy that was taken before would not follow the pointer, so both are given up.
        if let Some(boxed) = boxed {
            self.untrack(state, boxed.obj, Reason::TypeNotFollowed);
            self.layout.write(state, boxed, Lazy::of(lazy.ty, false));
        }
        self.layout.write(
            state,
            cell,
            Lazy::of(program.intern_ty(Ty::Pointer { mutable: true, to }), lazy.live && boxed.is_none()),
        );
    }

    fn point_at(&mut self, state: &mut State, ptr: Ptr, to: TyId, kind: PointerKind) -> Val {
        if matches!(self.program.ty(to), Ty::Pointer { .. }) {
            self.expose_layout(state, ptr);
        } else if matches!(kind, PointerKind::Raw { .. })
            && self.program.adt_of(to).is_some_and(|adt| self.layout.is_inert_type(adt))
            && self.layout.has_glue(&self.layout.read(state, ptr))
        {
            // A `Box` of a `*mut ManuallyDrop<T>` frees the block without dropping the `T`.
            self.escape_cell(state, ptr, Reason::TypeNotFollowed);
        }
        if let Some(view) = self.program.adt_of(to).filter(|&adt| {
            ptr.is_whole()
                && state[ptr.obj].origin().is_resource()
                && self.program.implements(adt, sym::FOREIGN_TYPE_REF)
        }) {
            state[ptr.obj].relations_mut().set_viewed_as(view);
        } else if let Val::Lazy(lazy) = self.layout.read(state, ptr)
            && lazy.ty != to
            && state[ptr.obj].origin() != Origin::Global
            && match self.program.ty(to) {
                Ty::Adt(adt, _) => self.program.adt_of(lazy.ty) != Some(adt) && !self.program.has_glue(lazy.ty),
                Ty::Pointer { .. } | Ty::List(_) => lazy.ty == TyId::UNKNOWN,
                _ => false,
            }
        {
            self.layout.write(state, ptr, Lazy::of(to, lazy.live));
        }
        ptr.with(kind)
    }
}
