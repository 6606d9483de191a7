//! Method calls, resolved by the value that the receiver has on this path.

use super::{Engine, Outcomes, one};
use crate::base::bounds;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Agg, ObjId, Origin, Ptr, Question, State, UNIQUE, Val};
use crate::index::{AdtId, Choice, Choices, Fallback, FnId, Receiver, Ty, TyId};
use crate::ir::{AggKind, Operator, PointerKind, Source};

/// A receiver, part of the way through its references and `Deref`s.
#[derive(Clone, Copy)]
struct Probe {
    /// It is marked as a reference once one has been followed.
    cell: Ptr,
    /// The first cell that did not hold a reference.
    outermost: Option<Ptr>,
    hops: usize,
}

impl Engine<'_> {
    pub(super) fn call_method(&mut self, state: State, receiver: Ptr, name: Sym, args: Vec<Val>) -> Outcomes {
        let cell = Ptr { kind: PointerKind::Place, ..receiver };
        self.probe_method(state, Probe { cell, outermost: None, hops: bounds::INDIRECTIONS }, name, args)
    }

    fn probe_method(&mut self, mut state: State, mut probe: Probe, name: Sym, args: Vec<Val>) -> Outcomes {
        let library = self.program.library();
        let cell = probe.cell;
        let view = state[cell.obj].relations().viewed_as().filter(|_| cell.is_whole() && cell.is_reference());
        let value = match self.layout.read(&state, cell) {
            Val::Lazy(lazy) if view.is_none() && !matches!(self.program.ty(lazy.ty), Ty::Adt(..) | Ty::List(_)) => {
                self.settle(&mut state, cell)
            }
            value => value,
        };
        if let Some(next) = value.as_ptr().filter(|ptr| ptr.is_reference() && probe.hops > 0) {
            if cell.is_reference()
                && let Some(method) = self.loose_method(&value, name, false)
            {
                return self.invoke(state, probe, method, None, args);
            } else if cell.is_reference() && args.is_empty() && self.is_cloning(name) {
                // The clone of a `&&T` is a `&T`.
                return one(state, value);
            }
            self.touch(&mut state, next.obj, None);
            let kind = if cell.is_read_only() { cell.kind } else { next.kind };
            return self.probe_method(
                state,
                Probe { cell: Ptr { kind, ..next }, hops: probe.hops - 1, ..probe },
                name,
                args,
            );
        }
        let outermost = *probe.outermost.get_or_insert(cell);
        let is_text = cell.is_whole() && state[cell.obj].origin() == Origin::Literal;
        let adt = if is_text { Some(library.c_str) } else { view.or_else(|| self.layout.adt_of(&state, &value)) };
        // An `Option` can have been written as a raw pointer.
        let declared = || self.layout.declared_ty(&state, cell).and_then(|ty| self.program.adt_of(ty));
        let adt = adt.or_else(|| {
            declared().filter(|&adt| adt == library.option && !self.program.candidates(adt, name).is_empty())
        });
        if let Some(adt) = adt {
            let mut candidates = self.program.candidates(adt, name);
            candidates.retain(|&mut method| self.fits_content(&state, &value, method));
            let mut methods = match self.frame.body.map(|body| self.memory.bodies.source(body)) {
                Some(Source::Function(caller) | Source::Closure(caller)) if !cell.is_reference() => {
                    self.program.preceding(adt, &candidates, caller)
                }
                _ => Choices::new(),
            };
            methods.retain(|method| self.choose(&state, &[method.meaning], &args, 1).is_some());
            methods.extend(self.choose(&state, &candidates, &args, 1).map(|meaning| Choice { cfg: None, meaning }));
            if !methods.is_empty() {
                return self.invoke_first(state, probe, &methods, adt, args);
            } else if let Some(outcomes) = self
                .layout
                .as_address(&value)
                .and_then(|address| self.primitive_method(&mut state, &address, name, &args))
            {
                return outcomes;
            }
        } else if let Some(outcomes) = self.primitive_method(&mut state, &value, name, &args) {
            return outcomes;
        }
        if let Some((method, mutable)) = adt.and_then(|adt| self.autoref_method(&state, adt, name, &args)) {
            let args = [cell.with(PointerKind::Reference { mutable })].into_iter().chain(args).collect();
            return self.call_function(state, method, args, None);
        }
        let is_moved = || args.is_empty() && !cell.is_reference() && self.layout.has_glue(&value);
        if let Some(from) =
            adt.filter(|_| name == sym::INTO && is_moved()).and_then(|adt| self.program.conversion_from(adt))
        {
            return self.guess_into(state, cell, from);
        }
        if name == sym::CLONE && args.is_empty() {
            return self.derived_clone(state, cell);
        } else if let Some(blanket) = adt.and_then(|adt| self.built_on_clone(adt, name, &args)) {
            return self.invoke(state, probe, blanket, adt, args);
        }
        if adt.is_some_and(|adt| self.program.deref_of(adt).is_some()) && probe.hops > 0 {
            return self.through_deref(state, cell, probe.hops, |this, state, target| {
                // What is behind a `Deref` cannot be moved from, unless that is a `Box`.
                let keeps_kind = cell.is_reference() || adt == Some(library.boxed);
                let cell = Ptr { kind: if keeps_kind { cell.kind } else { UNIQUE }, ..target };
                with_stack(|| {
                    this.probe_method(state, Probe { cell, hops: probe.hops - 1, ..probe }, name, args.clone())
                })
            });
        }
        let first = self.layout.read(&state, outermost);
        match self.loose_method(&first, name, true) {
            Some(method) => {
                let this = self.layout.adt_of(&state, &first);
                self.invoke(state, Probe { cell: outermost, ..probe }, method, this, args)
            }
            None => self.unknown_method(state, cell, outermost, name, args),
        }
    }

    /// Whether a method of `impl Trait for Box<A>`, or for an `Option` or a `Vec` of `A`, is for what the value holds.
    fn fits_content(&self, state: &State, value: &Val, method: FnId) -> bool {
        let program = self.program;
        let Some(Ty::Adt(adt, arguments)) = program.scope(method).self_ty.map(|ty| program.ty(ty)) else { return true };
        let wanted = arguments.first().and_then(|&ty| program.adt_of(ty)).filter(|_| program.is_model(adt));
        let (Some(wanted), Val::Agg(agg)) = (wanted, value) else { return true };
        let first = |agg: &Agg| agg.fields.first().map(|field| field.1.clone());
        let content = match agg.field(sym::BLOCK).and_then(Val::as_ptr).map(|block| self.layout.read(state, block)) {
            boxed if adt == program.library().boxed => boxed,
            Some(Val::Agg(list)) if list.shape == AggKind::List => first(&list),
            None if self.layout.is_carrier(adt) && agg.shape == AggKind::Adt(adt, 0) => first(agg),
            _ => None,
        };
        let Some(Val::Agg(content)) = content else { return true };
        content.adt().is_some_and(|held| program.adts[held].name == program.adts[wanted].name)
    }

    /// The only one of the functions that the arguments fit. `skip` parameters are not among them.
    pub(super) fn choose(&self, state: &State, candidates: &[FnId], args: &[Val], skip: usize) -> Option<FnId> {
        let fits = |&&id: &&FnId| {
            let signature = self.program.signature(id);
            signature.params.len() == args.len() + skip
                && (skip == 0 || signature.receiver.is_some())
                && (candidates.len() == 1
                    || signature.params[skip..]
                        .iter()
                        .zip(args)
                        .all(|(param, arg)| self.may_have_type(state, arg, param.1)))
        };
        self.same_code(candidates.iter().filter(fits).copied())
    }

    /// A method of `impl Trait for &Type` that takes `self`.
    pub(super) fn reference_method(&self, state: &State, adt: AdtId, name: Sym, args: &[Val]) -> Option<FnId> {
        let is_for_reference = |&(id, ty): &(FnId, TyId)| {
            matches!(self.program.ty(ty), Ty::Reference { to, .. } if self.program.adt_of(to) == Some(adt))
                && self.program.signature(id).receiver == Some(Receiver::Value)
        };
        let all: Vec<_> = self.program.loose_methods(name).filter(is_for_reference).map(|found| found.0).collect();
        self.choose(state, &all, args, 1)
    }

    /// The same for a receiver that has yet to be borrowed, and whether that is to be mutably.
    fn autoref_method(&self, state: &State, adt: AdtId, name: Sym, args: &[Val]) -> Option<(FnId, bool)> {
        let method = self.reference_method(state, adt, name, args)?;
        let receiver = self.program.ty(self.program.signature(method).params.first()?.1);
        Some((method, matches!(receiver, Ty::Reference { mutable: true, .. })))
    }

    /// One of the functions, if they were all made from the same lines by a macro.
    fn same_code(&self, mut functions: impl Iterator<Item = FnId>) -> Option<FnId> {
        let first = functions.next()?;
        functions.all(|other| self.program.functions[other].span == self.program.functions[first].span).then_some(first)
    }

    fn may_have_type(&self, state: &State, value: &Val, ty: TyId) -> bool {
        match (self.program.ty(ty), value) {
            (Ty::Unknown | Ty::External(_), _) => true,
            (Ty::Adt(adt, _), _) if let Some(own) = self.layout.adt_of(state, value) => own == adt,
            (_, Val::Lazy(_) | Val::Named(_) | Val::Ptr(Ptr { kind: PointerKind::Opaque, .. })) => true,
            (ty, _) => is_primitive_of(value, &ty),
        }
    }

    /// A trait method that is implemented for the value's primitive type, or else for every type.
    pub(super) fn loose_method(&self, value: &Val, name: Sym, or_any_type: bool) -> Option<FnId> {
        let all = || {
            self.program
                .loose_methods(name)
                .filter(|found| self.program.signature(found.0).receiver.is_some())
                .map(|(id, ty)| (id, self.program.ty(ty)))
        };
        let for_any = self.same_code(all().filter(|found| found.1 == Ty::Unknown && or_any_type).map(|found| found.0));
        let is_opaque = value.as_ptr().is_some_and(|ptr| ptr.kind == PointerKind::Opaque);
        let exact = || {
            all().filter(|found| {
                is_primitive_of(value, &found.1) || (is_opaque && matches!(found.1, Ty::Number | Ty::Pointer { .. }))
            })
        };
        match value {
            // Which integer type a number has is not known, so an impl for one may not be for it.
            Val::Int(_) | Val::Test(..) | Val::Ptr(Ptr { kind: PointerKind::Number | PointerKind::Opaque, .. })
                if for_any.is_some() =>
            {
                for_any
            }
            _ => self.same_code(exact().map(|found| found.0)).or(for_any.filter(|_| exact().next().is_none())),
        }
    }

    /// In each configuration, calls the first of the methods that it has, or else an unknown one.
    fn invoke_first(
        &mut self,
        mut state: State,
        probe: Probe,
        methods: &[Choice<FnId>],
        this: AdtId,
        args: Vec<Val>,
    ) -> Outcomes {
        let cfgs = &self.program.cfgs;
        let mut outcomes = Outcomes::new();
        for &Choice { cfg, meaning: method } in methods {
            let Some(cfg) = cfg else {
                outcomes.extend(self.invoke(state, probe, method, Some(this), args));
                return outcomes;
            };
            let mut with = state.clone();
            if cfgs.assume(with.cfg_mut(), cfg, true) {
                outcomes.extend(self.invoke(with, probe, method, Some(this), args.clone()));
            }
            if !cfgs.assume(state.cfg_mut(), cfg, false) {
                return outcomes;
            }
        }
        let name = self.program.functions[methods[0].meaning].name;
        outcomes.extend(self.unknown_method(state, probe.cell, probe.cell, name, args));
        outcomes
    }

    fn invoke(
        &mut self,
        mut state: State,
        probe: Probe,
        method: FnId,
        this: Option<AdtId>,
        mut args: Vec<Val>,
    ) -> Outcomes {
        let cell = probe.cell;
        let name = self.program.functions[method].name;
        let receiver = match self.program.signature(method).receiver {
            Some(Receiver::Reference { mutable }) => cell.with(PointerKind::Reference { mutable }),
            // The impl that takes a reference to a collection.
            _ if (cell.is_reference() || self.is_slice(&state, cell))
                && name == sym::INTO_ITER
                && this.is_some_and(|adt| self.program.candidates(adt, sym::NEXT).is_empty()) =>
            {
                return self.call_method(state, cell, sym::ITER, args);
            }
            Some(Receiver::Wrapped) => self.take(&mut state, probe.outermost.unwrap_or(cell)),
            _ if !cell.is_reference() => self.take(&mut state, cell),
            _ if self.layout.has_glue(&self.layout.read(&state, cell)) => {
                return self.unknown_method(state, cell, cell, name, args);
            }
            _ => self.copy_of(&mut state, cell),
        };
        args.insert(0, receiver);
        self.call_function(state, method, args, this)
    }

    /// The methods of raw pointers. The two that are everywhere skip the model.
    fn primitive_method(&mut self, state: &mut State, value: &Val, name: Sym, args: &[Val]) -> Option<Outcomes> {
        let is_pointer = match value {
            Val::Ptr(ptr) if ptr.kind == PointerKind::Opaque => {
                matches!(state[ptr.obj].origin(), Origin::Fresh | Origin::Foreign | Origin::Lent)
            }
            Val::Ptr(ptr) => ptr.kind != PointerKind::Number,
            _ => *value == Val::Int(0),
        };
        let may_be_pointer = matches!(value, Val::Ptr(_) | Val::Int(_) | Val::Named(_)) && args.is_empty();
        match name {
            sym::IS_NULL if may_be_pointer => {
                Some(self.binary(std::mem::take(state), Operator::Eq, value.clone(), Val::Int(0)))
            }
            sym::CAST if may_be_pointer => {
                value.as_ptr().into_iter().for_each(|cell| self.expose_layout(state, cell));
                Some(one(std::mem::take(state), value.clone()))
            }
            _ if is_pointer => {
                let method = self.choose(state, &self.program.candidates(self.program.library().raw, name), args, 1)?;
                let args = [value].into_iter().chain(args).cloned().collect();
                Some(self.call_function(std::mem::take(state), method, args, None))
            }
            _ => None,
        }
    }

    /// What a method that changes nothing returns: the same each time.
    pub(super) fn answer(&mut self, state: &mut State, obj: ObjId, name: Sym) -> Val {
        state[obj].relations().answer(&Question::Method(name)).cloned().unwrap_or_else(|| {
            let answer = Ptr::place(state.add(Origin::Untracked, Val::UNKNOWN)).with(PointerKind::Opaque);
            state[obj].relations_mut().add_answer(Question::Method(name), answer.clone());
            answer
        })
    }

    fn unknown_method(
        &mut self,
        mut state: State,
        cell: Ptr,
        outermost: Ptr,
        name: Sym,
        mut args: Vec<Val>,
    ) -> Outcomes {
        let value = self.layout.read(&state, cell);
        let symbol = value.as_ptr().filter(|ptr| ptr.is_symbolic()).map(|ptr| ptr.obj);
        let is_scalar = symbol.is_some() || matches!(value, Val::Int(_) | Val::Test(..) | Val::Named(_));
        let fallback = Fallback::of(&self.program.symbols.text(name));
        if self.layout.adt_of(&state, &value).is_none() {
            self.note_unresolved(name);
        }
        match (fallback, symbol.or(cell.is_whole().then_some(cell.obj))) {
            (Fallback::Asks, Some(obj))
                if args.is_empty()
                    && (symbol.is_some() || !state[obj].origin().is_cell())
                    && !matches!(value, Val::Agg(_)) =>
            {
                let answer = self.answer(&mut state, obj, name);
                // The answer may be the handle itself, which is then freed unseen.
                let is_live = state[obj].is_live();
                state[obj].set_shared(is_live);
                return one(state, answer);
            }
            (Fallback::Looks, _) if symbol.is_none_or(|obj| !state[obj].relations().decides()) => {
                return one(state, Val::UNKNOWN);
            }
            (Fallback::Converts, _) if is_scalar && args.is_empty() => return one(state, value),
            _ => {}
        }
        let is_closure =
            matches!(&value, Val::Agg(agg) if agg.shape.is_code() || agg.adt() == Some(self.program.library().future));
        args.push(match outermost.is_read_only() {
            true => Val::Ptr(outermost),
            // Numbers and pointers are passed by value, so their variable stays as it is.
            false if cell == outermost && (is_scalar || is_closure || matches!(value, Val::Ptr(_))) => value,
            false if cell != outermost => cell.with(UNIQUE),
            false => outermost.with(UNIQUE),
        });
        self.call_unseen_repeating(state, args, if fallback == Fallback::Iterates { 2 } else { 1 })
    }
}

fn is_primitive_of(value: &Val, ty: &Ty) -> bool {
    match (value, ty) {
        (Val::Ptr(ptr), &Ty::Pointer { mutable, .. }) => ptr.kind == PointerKind::Raw { mutable },
        (Val::Ptr(ptr), &Ty::Reference { mutable, .. }) => ptr.kind == PointerKind::Reference { mutable },
        (Val::Ptr(ptr), Ty::Number) => ptr.kind == PointerKind::Number,
        (Val::Int(_) | Val::Test(..), Ty::Number) | (Val::Int(0), Ty::Pointer { mutable: true, .. }) => true,
        (Val::Agg(agg), Ty::Tuple(all)) => agg.shape == AggKind::Tuple && agg.fields.len() == all.len(),
        _ => false,
    }
}
