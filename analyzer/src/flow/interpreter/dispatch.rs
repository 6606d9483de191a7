//! Method calls, resolved by the value that the receiver has on this path.

use super::Interpreter;
use crate::base::bounds;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::domain::{List, Origin, Ptr, Slot, State, UNIQUE, Val};
use crate::flow::language::{clone, closure, conversion, list, overload};
use crate::flow::transfer::branch;
use crate::flow::transfer::{arithmetic, cells, duties, ownership, status, typing};
use crate::flow::{Outcomes, one};
use crate::index::{AdtId, Choice, Choices, Fallback, FnId, Receiver, Ty};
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

impl Interpreter<'_> {
    pub(crate) fn call_method(&mut self, state: State, receiver: Ptr, name: Sym, args: Vec<Val>) -> Outcomes {
        let cell = Ptr { kind: PointerKind::Place, ..receiver };
        self.probe_method(state, Probe { cell, outermost: None, hops: bounds::INDIRECTIONS }, name, args)
    }

    fn probe_method(&mut self, mut state: State, mut probe: Probe, name: Sym, args: Vec<Val>) -> Outcomes {
        let library = self.program.library();
        let cell = probe.cell;
        let view = state[cell.obj].relations().viewed_as().filter(|_| cell.is_whole() && cell.is_reference());
        let value = match self.layout.read(&state, cell) {
            Val::Lazy(lazy) if view.is_none() && !matches!(self.program.ty(lazy.ty), Ty::Adt(..) | Ty::List(_)) => {
                cells::materialise(&mut self.cx, &mut state, cell)
            }
            value => value,
        };
        if let Some(next) = value.as_ptr().filter(|ptr| ptr.is_reference() && probe.hops > 0) {
            if cell.is_reference()
                && let Some(method) = overload::loose_method(&self.cx, &value, name, false)
            {
                return self.invoke(state, probe, method, None, args);
            } else if cell.is_reference() && args.is_empty() && clone::is_cloning(&self.cx, name) {
                // The clone of a `&&T` is a `&T`.
                return one(state, value);
            }
            ownership::touch(&mut self.cx, &mut state, next.obj, None);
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
            candidates.retain(|&mut method| overload::fits_content(&self.cx, &state, &value, method));
            // All strings have one model, so a trait of the package's for one of them must not hide `as_ptr` for the rest.
            // Test: `lifecycle/trait_shadows_as_ptr`.
            if adt == library.c_string && !self.program.candidates(library.c_str, name).is_empty() {
                candidates.retain(|method| self.program.is_model_file(self.program.functions[*method].span.file));
            }
            let mut methods = match self.cx.frame.body.map(|body| self.env.bodies.source(body)) {
                Some(Source::Function(caller) | Source::Closure(caller)) if !cell.is_reference() => {
                    self.program.preceding(adt, &candidates, caller)
                }
                _ => Choices::new(),
            };
            methods.retain(|method| overload::choose(&self.cx, &state, &[method.meaning], &args, 1).is_some());
            methods.extend(
                overload::choose(&self.cx, &state, &candidates, &args, 1).map(|meaning| Choice { cfg: None, meaning }),
            );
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
        if let Some((method, mutable)) =
            adt.and_then(|adt| overload::autoref_method(&self.cx, &state, adt, name, &args))
        {
            let args = [cell.with(PointerKind::Reference { mutable })].into_iter().chain(args).collect();
            return self.call_function(state, method, args, None);
        }
        let is_moved = || args.is_empty() && !cell.is_reference() && self.layout.has_glue(&value);
        if let Some(from) =
            adt.filter(|_| name == sym::INTO && is_moved()).and_then(|adt| self.program.conversion_from(adt))
        {
            return conversion::guess_into(self, state, cell, from);
        }
        if name == sym::CLONE && args.is_empty() {
            return clone::derived_clone(self, state, cell);
        } else if let Some(blanket) = adt.and_then(|adt| clone::built_on_clone(&self.cx, adt, name, &args)) {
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
        match overload::loose_method(&self.cx, &first, name, true) {
            Some(method) => {
                let this = self.layout.adt_of(&state, &first);
                self.invoke(state, Probe { cell: outermost, ..probe }, method, this, args)
            }
            None => self.unknown_method(state, cell, outermost, name, args),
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
            _ if (cell.is_reference() || list::is_slice(&self.cx, &state, cell))
                && name == sym::INTO_ITER
                && this.is_some_and(|adt| self.program.candidates(adt, sym::NEXT).is_empty()) =>
            {
                return self.call_method(state, cell, sym::ITER, args);
            }
            // `for item in &mut items` leaves the iterator where it is.
            _ if cell.is_reference() && name == sym::INTO_ITER => return one(state, cell.with(UNIQUE)),
            Some(Receiver::Wrapped) => cells::take(&mut self.cx, &mut state, probe.outermost.unwrap_or(cell)),
            _ if !cell.is_reference() => cells::take(&mut self.cx, &mut state, cell),
            _ if self.layout.has_glue(&self.layout.read(&state, cell)) => {
                return self.unknown_method(state, cell, cell, name, args);
            }
            _ => cells::copy_of(&mut self.cx, &mut state, cell),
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
            sym::IS_NULL if may_be_pointer && value.as_object().is_some_and(|obj| duties::is_defensive(state, obj)) => {
                let mut sides = branch::split(&mut self.cx, std::mem::take(state), value);
                sides.iter_mut().filter(|side| !side.1).for_each(|side| duties::take_unlikely_path(&mut side.0));
                Some(sides.into_iter().map(|(state, is_set)| (state, Val::Int((!is_set).into()))).collect())
            }
            sym::IS_NULL if may_be_pointer => {
                Some(arithmetic::binary(&mut self.cx, std::mem::take(state), Operator::Eq, value.clone(), Val::Int(0)))
            }
            sym::CAST if may_be_pointer => {
                value.as_ptr().into_iter().for_each(|cell| typing::expose_layout(&mut self.cx, state, cell));
                Some(one(std::mem::take(state), value.clone()))
            }
            _ if is_pointer => {
                let method = overload::choose(
                    &self.cx,
                    state,
                    &self.program.candidates(self.program.library().raw, name),
                    args,
                    1,
                )?;
                let args = [value].into_iter().chain(args).cloned().collect();
                Some(self.call_function(std::mem::take(state), method, args, None))
            }
            _ => None,
        }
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
        let fallback = match Fallback::of(&self.program.symbols.text(name)) {
            Fallback::Unknown if self.program.is_pointer_getter(name) => Fallback::Asks,
            fallback => fallback,
        };
        if self.layout.adt_of(&state, &value).is_none() {
            self.cx.note_unresolved(name);
        }
        match (fallback, symbol.or(cell.is_whole().then_some(cell.obj))) {
            (Fallback::Asks, Some(obj))
                if args.is_empty()
                    && (symbol.is_some() || !state[obj].origin().is_cell())
                    && !matches!(value, Val::Agg(_)) =>
            {
                let (told, answer) = (status::told_by(&state, &[value]), arithmetic::answer(&mut state, obj, name));
                let answer = status::relay(&mut state, &told, answer);
                // A getter with no model may return the handle, and the caller may free that. So losing the
                // value is no certain leak.
                let is_live = state[obj].is_live();
                state[obj].set_shared(is_live);
                if symbol.is_some() {
                    duties::pass(&self.cx, &mut state, obj, None);
                }
                return one(state, answer);
            }
            (Fallback::Looks, _) if symbol.is_none_or(|obj| !state[obj].relations().decides()) => {
                return one(state, Val::UNKNOWN);
            }
            (Fallback::Converts, _) if is_scalar && args.is_empty() => return one(state, value),
            _ => {}
        }
        let sample = match &args[..] {
            [callable] if name == sym::MAP => closure::owner_made_by(self, &state, callable),
            _ => None,
        };
        // A method that is found through a `Deref` makes the owner's block escape, and leaves the owner.
        if let Val::Agg(owner) = self.layout.read(&state, outermost) {
            duties::check_escaping(&mut self.cx, &mut state, &owner);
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
        let mut outcomes = self.call_unseen_repeating(state, args, if fallback == Fallback::Iterates { 2 } else { 1 });
        if let (Some(sample), [(state, result)]) = (sample, &mut outcomes[..]) {
            let samples = List(vec![(Slot::Many, sample.add_to(state))]).into_value();
            *result = Val::agg(AggKind::Adt(self.program.library().mapped, 0), vec![(sym::VALUE, samples)]);
        }
        outcomes
    }
}
