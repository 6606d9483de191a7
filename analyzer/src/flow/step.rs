//! What each operation does to one state.

use std::rc::Rc;

use finalint_rules::contract;

use super::overwrite::Writer;
use super::{Engine, Outcomes, Purpose, one};
use crate::base::bounds;
use crate::base::limits::with_stack;
use crate::base::symbol::Sym;
use crate::domain::{Agg, Detail, Lazy, Origin, Ptr, RAW, Reason, SHARED, State, UNIQUE, Val};
use crate::index::{FnId, Ty, TyId};
use crate::ir::{Access, AggKind, Body, Callee, Const, Depth, Op, PointerKind, Projection, Reg};

impl Engine<'_> {
    pub(super) fn step(&mut self, mut state: State, op: &Op, body: &Body) -> Outcomes {
        let value = match *op {
            Op::Const(constant) => self.constant(&mut state, constant),
            Op::Copy(reg) => state.reg(reg),
            Op::Declare { value, is_temporary } => {
                let value = state.reg(value);
                Val::Ptr(Ptr::place(state.add(if is_temporary { Origin::Temporary } else { Origin::Variable }, value)))
            }
            Op::Project(base, projection) => {
                let base = self.address(&mut state, base);
                return self.project(state, base, projection);
            }
            Op::Borrow(cell, kind) => self.address(&mut state, cell).with(kind),
            Op::Load(cell, access) => match (self.address(&mut state, cell), access) {
                (cell, Access::Bind | Access::BindForGuard) if cell.is_reference() => Val::Ptr(cell),
                (cell, Access::Resume) => state[cell.obj].set_content(Val::Nothing),
                (cell, _) if !self.semantics().has_ownership => {
                    let value = self.copy_of(&mut state, cell);
                    self.layout.as_address(&value).unwrap_or(value)
                }
                (cell, Access::Take | Access::Bind) => self.take(&mut state, cell),
                (cell, Access::Peek | Access::BindForGuard) => self.copy_of(&mut state, cell),
            },
            Op::Store { cell, value } => {
                let (cell, value) = (self.address(&mut state, cell), state.reg(value));
                return self.assign(state, cell, value);
            }
            Op::Cast { value, to, is_explicit } => {
                let value = state.reg(value);
                if let Some((reference, wanted)) = self.pending_coercion(&state, &value, to) {
                    return self.deref_to(state, reference, wanted);
                }
                self.cast(&mut state, value, to, is_explicit)
            }
            Op::Convert { value, to, how } => {
                let value = state.reg(value);
                return self.call_conversion(state, value, to, how);
            }
            Op::Binary(operator, left, right) => {
                let (left, right) = (state.reg(left), state.reg(right));
                return self.operate(state, operator, left, right);
            }
            Op::HasLength { list, count, or_more } => {
                let list = self.address(&mut state, list);
                self.has_length(&state, list, count, or_more)
            }
            Op::Build { shape: AggKind::Closure(closure), ref fields, .. } => {
                let variables = fields.iter().map(|&(name, reg)| (name, self.address(&mut state, reg))).collect();
                self.close_over(&mut state, closure, variables)
            }
            Op::Build { shape, ref fields, rest } => {
                let fields = fields.iter().map(|&(name, reg)| (name, state.reg(reg))).collect();
                let rest = rest.map(|reg| self.address(&mut state, reg));
                self.build(&mut state, shape, fields, rest)
            }
            Op::Call { callee, ref args } => {
                let mut args: Vec<Val> = args.iter().map(|&reg| state.reg(reg)).collect();
                return match callee {
                    Callee::Target(target) => self.call_target(state, target, args),
                    Callee::Value(cell) => {
                        let cell = self.address(&mut state, cell);
                        self.call_value(state, cell, args)
                    }
                    Callee::Method(name, makes) => {
                        let receiver = args.remove(0).as_ptr().unwrap_or_else(|| state.elsewhere());
                        match makes {
                            TyId::UNKNOWN => self.call_method(state, receiver, name, args),
                            to => self.call_into(state, receiver, to, args),
                        }
                    }
                };
            }
            Op::Retain { value, count } => {
                // A count that is known exactly speaks for itself.
                let count = self.address(&mut state, count);
                if let Some(obj) =
                    state.reg(value).as_object().filter(|_| !matches!(self.layout.read(&state, count), Val::Int(_)))
                {
                    self.retain(&mut state, obj);
                }
                Val::Nothing
            }
            Op::Release { value, count, is_named } => {
                let count = self.address(&mut state, count);
                if let Some(obj) = state.reg(value).as_object() {
                    self.settle_count(&mut state, obj, count, is_named);
                }
                Val::Nothing
            }
            Op::Update { operator, cell, value } => {
                let (cell, value) = (self.address(&mut state, cell), state.reg(value));
                return self.update(state, operator, cell, value);
            }
            Op::Drop(cell) => return self.end_scope(state, cell),
            Op::DropFrom(depth) => return self.end_scopes(state, depth, body),
        };
        one(state, value)
    }

    fn constant(&mut self, state: &mut State, constant: Const) -> Val {
        match constant {
            Const::Int(value) => Val::Int(value),
            Const::Text(text) => {
                let literal = state.add(Origin::Literal, Val::Named(text));
                state[literal].history_mut().made = self.here(None);
                Ptr::place(literal).with(if self.semantics().has_ownership { SHARED } else { RAW })
            }
            Const::Named(name) => {
                contract::constant(&self.program.symbols.text(name)).map_or(Val::Named(name), Val::Int)
            }
            Const::Function(target) => Val::Function(target),
            Const::Global => Val::Ptr(state.elsewhere()),
            Const::Unknown => Val::UNKNOWN,
            Const::Nothing => Val::Nothing,
        }
    }

    fn cast(&mut self, state: &mut State, value: Val, to: TyId, is_explicit: bool) -> Val {
        match value {
            Val::Agg(ref agg) if is_explicit && to == TyId::NUMBER && agg.adt().is_some() => {
                self.layout.as_number(&value).unwrap_or(Val::UNKNOWN)
            }
            // `&mut x as _` can only be making a raw pointer.
            Val::Ptr(ptr @ Ptr { kind: PointerKind::Reference { mutable }, .. })
                if is_explicit && !matches!(self.program.ty(to), Ty::Pointer { .. } | Ty::Reference { .. }) =>
            {
                ptr.with(PointerKind::Raw { mutable })
            }
            value => self.coerce(state, value, to),
        }
    }

    fn project(&mut self, mut state: State, base: Ptr, projection: Projection) -> Outcomes {
        match projection {
            Projection::Field(name) => self.project_field(state, base, name, bounds::INDIRECTIONS),
            Projection::Deref => self.deref(state, base),
            Projection::Index(index) => {
                let index = state.reg(index);
                self.index(state, base, &index, bounds::INDIRECTIONS)
            }
            Projection::FromEnd(count) => {
                self.with_elements(state, base, bounds::INDIRECTIONS, &|this, state, list| {
                    this.counted_from_end(state, list, count)
                })
            }
            Projection::Subslice { before, after } => {
                self.with_elements(state, base, bounds::INDIRECTIONS, &|this, state, list| {
                    this.subslice(state, list, before, after)
                })
            }
            Projection::Capture(name) => {
                let captured = self.layout.element(&state, Ptr { kind: PointerKind::Place, ..base }, name);
                one(state, Val::Ptr(captured))
            }
            Projection::BorrowedIfArray => {
                let is_array =
                    self.layout.adt_of(&state, &self.layout.read(&state, base)) == Some(self.program.library().list);
                let cell = if is_array { state.temporary(base.with(SHARED)) } else { base };
                one(state, Val::Ptr(cell))
            }
            Projection::Peel => {
                let peeled = self.peel(&mut state, base);
                one(state, Val::Ptr(peeled))
            }
        }
    }

    pub(super) fn project_field(&mut self, mut state: State, base: Ptr, name: Sym, hops: usize) -> Outcomes {
        match self.field(&mut state, base, name) {
            Ok(field) => one(state, Val::Ptr(field)),
            Err(smart) => self.through_deref(state, smart, hops, |this, state, target| {
                // A pattern that has gone through a reference still binds by reference.
                this.project_field(state, Ptr { kind: base.kind, ..target }, name, hops - 1)
            }),
        }
    }

    /// Continues from what the value at `smart` points at.
    pub(super) fn through_deref(
        &mut self,
        mut state: State,
        smart: Ptr,
        hops: usize,
        mut next: impl FnMut(&mut Self, State, Ptr) -> Outcomes,
    ) -> Outcomes {
        if hops == 0 {
            let unknown = state.elsewhere();
            return one(state, Val::Ptr(unknown));
        }
        let targets = self.deref(state, smart);
        self.then(targets, |this, mut state, target| {
            let target = target.as_ptr().unwrap_or_else(|| state.elsewhere());
            next(this, state, target)
        })
    }

    /// Follows references. The result is marked as a reference if there were any.
    pub(super) fn peel(&mut self, state: &mut State, mut cell: Ptr) -> Ptr {
        for _ in 0..bounds::INDIRECTIONS {
            let value = match self.layout.read(state, cell) {
                Val::Lazy(lazy) if matches!(self.program.ty(lazy.ty), Ty::Reference { .. }) => self.settle(state, cell),
                value => value,
            };
            match value {
                Val::Ptr(next) if next.is_reference() => {
                    cell = Ptr { kind: if cell.is_read_only() { cell.kind } else { next.kind }, ..next }
                }
                _ => break,
            }
        }
        cell
    }

    pub(super) fn deref(&mut self, mut state: State, cell: Ptr) -> Outcomes {
        let value = self.settle(&mut state, cell);
        let method = self.layout.adt_of(&state, &value).and_then(|adt| self.program.deref_of(adt));
        let pointers = match method {
            Some(method) => self.call_function(state, method, vec![cell.with(UNIQUE)], None),
            None => one(state, value),
        };
        self.then(pointers, |this, mut state, pointer| {
            let holder = matches!(pointer, Val::Lazy(_)).then(|| state.temporary(pointer.clone()));
            let pointer = holder.map_or(pointer, |holder| this.settle(&mut state, holder));
            let target = pointer.as_ptr().unwrap_or_else(|| state.elsewhere());
            this.touch(&mut state, target.obj, None);
            one(state, target.with(PointerKind::Place))
        })
    }

    pub(super) fn build(
        &mut self,
        state: &mut State,
        shape: AggKind,
        mut fields: Vec<(Sym, Val)>,
        rest: Option<Ptr>,
    ) -> Val {
        let mut missing = Val::UNKNOWN;
        if let Some(rest) = rest {
            match self.settle(state, rest) {
                Val::Agg(base) => {
                    for &(name, _) in &base.fields {
                        if fields.iter().all(|field| field.0 != name) {
                            let cell = self.layout.element(state, rest, name);
                            fields.push((name, self.take(state, cell)));
                        }
                    }
                    missing = base.missing.clone();
                }
                zeroed @ Val::Int(0) => missing = zeroed,
                other => self.escape(state, &other, Reason::TypeNotFollowed),
            }
        }
        if let AggKind::Adt(adt, variant) = shape {
            let program = self.program;
            let declared = program.variants(adt).get(usize::from(variant)).map_or(&[][..], |variant| &variant.fields);
            // Fields are dropped in the order in which they were declared.
            let in_order = declared.iter().filter_map(|field| {
                let given = fields.iter().find(|given| given.0 == field.name).map(|given| given.1.clone());
                let value = given.or_else(|| rest.map(|_| missing.clone()))?;
                let value = self.coerce(state, value, program.field_ty(adt, field, &[]));
                if program.adts[adt].drop.is_some() && self.may_finalise(adt, field.name) {
                    self.adopt(state, &value, None);
                }
                Some((field.name, value))
            });
            fields = in_order.collect();
        }
        Val::Agg(Rc::new(Agg { shape, fields, missing }))
    }

    pub(super) fn assign(&mut self, mut state: State, cell: Ptr, value: Val) -> Outcomes {
        let writer = if self.semantics().has_ownership { Writer::Rust } else { Writer::C(None) };
        let value = match self.layout.declared_ty(&state, cell) {
            Some(ty) => self.coerce(&mut state, value, ty),
            None => value,
        };
        self.displace(&mut state, cell, &value, writer);
        let dropped = if writer == Writer::Rust { self.drop_in_place(state, cell) } else { one(state, Val::Nothing) };
        self.then(dropped, |this, mut state, _| {
            this.store(&mut state, cell, value.clone(), None);
            one(state, Val::Nothing)
        })
    }

    fn end_scope(&mut self, mut state: State, reg: Reg) -> Outcomes {
        match state.take_reg(reg) {
            Some(Val::Ptr(cell)) => self.drop_in_place(state, cell),
            _ => one(state, Val::Nothing),
        }
    }

    fn end_scopes(&mut self, state: State, depth: Depth, body: &Body) -> Outcomes {
        let open = state.regs().iter().filter(|entry| body.regs[entry.0].depth >= depth && entry.1 != Val::Nothing);
        let mut cells: Vec<_> = open.filter_map(|entry| Some((entry.0, body.regs[entry.0].cell?))).collect();
        cells.sort_by_key(|cell| body.regs[cell.0].depth);
        cells.into_iter().rev().fold(one(state, Val::Nothing), |outcomes, (reg, name)| {
            self.frame.written.subject = name;
            let outcomes = self.then(outcomes, |this, state, _| this.end_scope(state, reg));
            self.distinct(outcomes)
        })
    }

    /// Runs the value's `Drop`, and then drops its fields.
    pub(super) fn drop_in_place(&mut self, state: State, cell: Ptr) -> Outcomes {
        let agg = match self.layout.read(&state, cell) {
            Val::Agg(agg) if self.layout.has_glue(&Val::Agg(agg.clone())) => agg,
            _ => return one(state, Val::Nothing),
        };
        let is_untouched =
            !agg.fields.is_empty() && agg.fields.iter().all(|field| matches!(field.1, Val::Lazy(Lazy { .. })));
        let finalised = match agg.adt().and_then(|adt| self.program.adts[adt].drop).filter(|_| !is_untouched) {
            Some(drop) => self.run_finaliser(state, drop, cell),
            None => one(state, Val::Nothing),
        };
        let emptied = self.drop_fields(finalised, cell, &agg);
        let emptied = self.then(emptied, |this, mut state, _| {
            this.layout.write(&mut state, cell, Val::Nothing);
            one(state, Val::Nothing)
        });
        self.distinct(emptied)
    }

    /// Whether a finaliser frees can hang on what is not tracked, such as a count that the package
    /// keeps by hand. Nothing is then said of the value.
    fn run_finaliser(&mut self, mut state: State, drop: FnId, cell: Ptr) -> Outcomes {
        let (had_guessed, objects, faults) = (state.has_guessed(), state.ids(), self.frame.faults.len());
        state.set_guessed(false);
        let mut outcomes = self
            .for_purpose(Purpose::Finalising, |this| this.call_function(state, drop, vec![cell.with(UNIQUE)], None));
        if outcomes.iter().any(|outcome| outcome.0.has_guessed()) {
            for obj in objects {
                let objects = outcomes.iter().filter(|outcome| outcome.0.has_guessed()).map(|outcome| &outcome.0[obj]);
                let mut fates = objects
                    .filter(|object| object.range().can_be_resource())
                    .map(|object| (object.origin(), object.ended()));
                if fates.next().is_some_and(|first| fates.any(|fate| fate != first)) {
                    outcomes
                        .iter_mut()
                        .for_each(|outcome| self.untrack(&mut outcome.0, obj, Reason::UndecidedFinaliser));
                    self.frame.faults.truncate(faults);
                }
            }
        }
        outcomes.iter_mut().for_each(|outcome| outcome.0.set_guessed(had_guessed));
        outcomes
    }

    pub(super) fn drop_fields(&mut self, outcomes: Outcomes, cell: Ptr, agg: &Agg) -> Outcomes {
        agg.fields.iter().fold(outcomes, |outcomes, &(name, _)| {
            let field = self.layout.child(cell, name);
            self.then(outcomes, |this, state, _| with_stack(|| this.drop_in_place(state, field)))
        })
    }

    /// Drops outcomes that differ from an earlier one only in what can no longer be reached.
    /// Finalisers branch on flags and null pointers, and would otherwise multiply the states.
    fn distinct(&mut self, mut outcomes: Outcomes) -> Outcomes {
        if outcomes.len() > 1 {
            let mut seen = rustc_hash::FxHashSet::default();
            outcomes.retain(|(state, _)| {
                let mut collected = state.clone();
                self.collect(&mut collected);
                seen.insert((collected.fingerprint(Detail::Causes), collected.cfg().clone()))
            });
        }
        outcomes
    }
}
