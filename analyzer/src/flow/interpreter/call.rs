//! Calls whose callee is named or is a value.

use super::{Attempted, Interpreter};
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Ptr, Reason, State, Suspicion, UNIQUE, Val};
use crate::flow::c::call::call_c;
use crate::flow::language::{closure, coercion, conversion, default, generics, overload, statics};
use crate::flow::strategy::Within;
use crate::flow::transfer::escaping::{escape, escape_cell};
use crate::flow::transfer::{cells, ownership, status, typing};
use crate::flow::{Outcomes, intrinsic, one, skip};
use crate::index::{AdtId, Container, CrateRole, FnId, FnKind, Outline, Parameter, Ty};
use crate::ir::{AggKind, Body, Source, Target};

impl Interpreter<'_> {
    pub(crate) fn call_target(&mut self, mut state: State, target: Target, args: Vec<Val>) -> Outcomes {
        match target {
            Target::Function(function) => self.call_function(state, function, args, None),
            Target::Symbol(symbol) => call_c(self, state, symbol, None, args),
            Target::Constructor(adt, variant) => {
                let fields =
                    args.into_iter().enumerate().map(|(position, arg)| (Sym::position(position), arg)).collect();
                let value = typing::build(&mut self.cx, &mut state, AggKind::Adt(adt, variant), fields, None);
                one(state, value)
            }
            Target::Member(adt, name) => self.call_member(state, adt, name, args),
            Target::OwnMember(name) => match self.cx.frame.mode.generics.this {
                Some(adt) => self.call_member(state, adt, name, args),
                None => self.call_dynamic(state, name, None, args),
            },
            Target::Dynamic(name, _)
                if let Some(adt) = generics::named_type(&self.cx, name).and_then(|ty| self.program.adt_of(ty)) =>
            {
                self.call_member(state, adt, name, args)
            }
            Target::Typed(owner, name) => {
                generics::call_for(self, owner, name, |this| this.call_target(state, Target::Dynamic(name, None), args))
            }
            Target::Dynamic(name, expected) => self.call_dynamic(state, name, expected, args),
            Target::Unseen => self.call_unseen(state, args),
        }
    }

    /// `Type::name(…)`, where the name alone does not settle which function that is.
    fn call_member(&mut self, state: State, adt: AdtId, name: Sym, args: Vec<Val>) -> Outcomes {
        let mut candidates = self.program.candidates(adt, name);
        // `Text::from(text)` gives `text` back, unless there is an impl such as `From<Text<A>> for Text<B>`.
        if let (sym::FROM, [only]) = (name, &args[..])
            && self.layout.adt_of(&state, only) == Some(adt)
            && conversion::conversions(&self.cx, adt, adt).next().is_none()
        {
            return one(state, only.clone());
        } else if candidates.is_empty() {
            let for_every_type = self.program.loose_methods(name).filter(|&(_, ty)| self.program.ty(ty) == Ty::Unknown);
            candidates.extend(for_every_type.map(|found| found.0));
        }
        if candidates.len() > 1 {
            candidates.retain(|&mut id| generics::fits_hints(&self.cx, id));
        }
        if let Some(function) = overload::choose(&self.cx, &state, &candidates, &args, 0) {
            let outcomes = self.call_function(state, function, args, Some(adt));
            // A trait's default method cannot know what `&Self` is.
            let Some(mutable) = Outline::of(self.program, function).returns_reference_to_self() else {
                return outcomes;
            };
            let to = self.program.intern_ty(Ty::Adt(adt, Default::default()));
            let ty = self.program.intern_ty(Ty::Reference { mutable, to });
            return self.then(outcomes, |this, mut state, value| {
                let value = typing::coerce(&mut this.cx, &mut state, value, ty);
                one(state, value)
            });
        }
        match (name, &args[..]) {
            (sym::CLONE, [_]) => self.call_dynamic(state, name, None, args),
            (sym::DEFAULT, []) if self.program.adts[adt].derive_default => default::derived(self, state, adt),
            _ => {
                self.cx.note_unresolved(name);
                self.call_unseen(state, args)
            }
        }
    }

    /// `Trait::name(…)`: a method of the first argument, or a function of the expected type.
    fn call_dynamic(&mut self, mut state: State, name: Sym, expected: Option<AdtId>, mut args: Vec<Val>) -> Outcomes {
        let takes_no_receiver = |adt: &AdtId| {
            self.program.candidates(*adt, name).iter().all(|&id| self.program.signature(id).receiver.is_none())
        };
        if let Some(adt) = expected.filter(takes_no_receiver) {
            return self.call_member(state, adt, name, args);
        } else if let Some(function) = overload::implementation(&self.cx, &state, name, &args) {
            return self.call_function(state, function, args, None);
        } else if args.is_empty() || name == sym::FROM {
            self.cx.note_unresolved(name);
            return self.call_unseen(state, args);
        }
        let receiver = state.temporary(args.remove(0));
        self.call_method(state, receiver, name, args)
    }

    /// Calls the function as it is defined in each configuration. `this` is the type that it was
    /// found for.
    pub(crate) fn call_function(
        &mut self,
        mut state: State,
        first: FnId,
        args: Vec<Val>,
        this: Option<AdtId>,
    ) -> Outcomes {
        let program = self.program;
        let function = &program.functions[first];
        if let FnKind::Foreign(symbol) = function.kind {
            // In another configuration the name stands for something else, such as a mock.
            let is_left_out = function.twin.is_none()
                && function.cfg.is_some_and(|needed| !program.cfgs.assume(state.cfg_mut(), needed, true));
            return match self.env.bodies.intrinsic(first) {
                Some(intrinsic) => intrinsic::call_intrinsic(self, state, intrinsic, args),
                None if is_left_out => self.call_unseen(state, args),
                None => call_c(self, state, symbol, Some(first), args),
            };
        } else if self.env.evidence.overrides(first) {
            return call_c(self, state, function.name, Some(first), args);
        } else if function.twin.is_none() {
            // A `Drop` that the configuration leaves out does not run. Any other call compiles.
            let mut cfg = state.cfg().clone();
            match function.cfg.map(|needed| program.cfgs.assume(&mut cfg, needed, true)) {
                Some(false) if program.is_drop(first) => return one(state, Val::Nothing),
                Some(true) if program.is_drop(first) => *state.cfg_mut() = cfg,
                _ => {}
            }
            return self.call_definition(state, first, args, this);
        }
        let mut outcomes = Outcomes::new();

        for twin in program.twins(first) {
            let mut state = state.clone();
            if program.functions[twin].cfg.is_none_or(|needed| program.cfgs.assume(state.cfg_mut(), needed, true)) {
                outcomes.extend(self.call_definition(state, twin, args.clone(), this));
            }
        }
        outcomes
    }

    pub(crate) fn call_definition(&mut self, state: State, id: FnId, args: Vec<Val>, this: Option<AdtId>) -> Outcomes {
        let function = &self.program.functions[id];
        // An unseen caller is taken to await the future at once.
        if !function.is_async || self.cx.frame.body.is_none() {
            return self.enter_definition(state, id, args, this);
        }
        // If nothing that is followed awaits it, it is checked as a function whose caller was lost.
        self.cx.note_unresolved(function.name);
        let future = closure::defer(&mut self.cx, Val::Function(Target::Function(id)), args);
        one(state, future)
    }

    pub(crate) fn enter_definition(
        &mut self,
        mut state: State,
        id: FnId,
        mut args: Vec<Val>,
        this: Option<AdtId>,
    ) -> Outcomes {
        let (function, signature) = (&self.program.functions[id], self.program.signature(id));
        if !Outline::of(self.program, id).has_body() || signature.params.len() != args.len() {
            self.cx.note_unresolved(function.name);
            let outcomes = self.call_unseen(state, args);
            return outcomes.into_iter().map(|(state, _)| (state, self.layout.received(signature.result))).collect();
        }
        for (index, (arg, &(_, ty))) in args.iter_mut().zip(&signature.params).enumerate() {
            *arg = typing::coerce(&mut self.cx, &mut state, std::mem::replace(arg, Val::Nothing), ty);
            if matches!(arg, Val::Agg(agg) if agg.shape.is_code())
                && Parameter::of(self.program, id, index).is_fn_once()
            {
                closure::make_once(&self.cx, &mut state, arg);
            }
        }

        let is_generic = function.container != Container::Module && self.program.self_adt(id).is_none();
        self.call_coerced(state, id, args, 0, this.filter(|_| is_generic))
    }

    /// Runs the body, once the arguments from `first` on are dereferenced to their declared types.
    fn call_coerced(
        &mut self,
        mut state: State,
        id: FnId,
        args: Vec<Val>,
        first: usize,
        this: Option<AdtId>,
    ) -> Outcomes {
        let params = &self.program.signature(id).params;
        let pending = |at: usize| Some((at, coercion::pending_coercion(&self.cx, &state, &args[at], params[at].1)?));
        // The models are loose about their types.
        let is_typed = self.program.functions[id].role != CrateRole::Model;
        let Some((at, (reference, wanted))) = (first..args.len()).filter(|_| is_typed).find_map(pending) else {
            let body = self.env.bodies.of(self.program, id);
            let generics = generics::of_call(&self.cx, &state, (id, body), &args, this);
            if self.cx.frame.body.is_none()
                || self.cx.frame.mode.within != Within::Query
                || !skip::is_unconcerned(&self.cx, &state, id, &args)
            {
                return self.call_body(state, body, args, generics, None);
            }
            skip::detach_results(&mut state, &args);
            let attempt = self
                .attempt(state, Attempted { body, args: args.clone(), generics, c: None, within: Within::RustAttempt });
            return attempt.unwrap_or_else(|state| skip::skip(&mut self.cx, state, id, &args));
        };
        let coerced = coercion::deref_to(self, state, reference, wanted);
        self.then(coerced, |interp, mut state, reference| {
            let mut args = args.clone();
            args[at] = typing::coerce(&mut interp.cx, &mut state, reference, params[at].1);
            interp.call_coerced(state, id, args, at + 1, this)
        })
    }

    /// The value that a body returns, as its caller gets it.
    pub(crate) fn returning(&mut self, state: &mut State, body: &Body, value: Val) -> Val {
        let Source::Function(id) = body.source else { return value };
        // `mem::replace(&mut self.raw, null_mut())` as a result hands the value to the caller, so it is no leak.
        if self.program.functions[id].role != CrateRole::Model {
            value.objects(&mut |obj| {
                if matches!(state[obj].suspicion(), Some(Suspicion::Displaced { with_null: true, .. })) {
                    state[obj].clear_suspicion();
                }
            });
        }
        typing::coerce(&mut self.cx, state, value, self.program.signature(id).result)
    }

    /// Calls the function or closure that is in the cell.
    pub(crate) fn call_value(&mut self, mut state: State, mut cell: Ptr, args: Vec<Val>) -> Outcomes {
        for _ in 0..bounds::INDIRECTIONS {
            match self.layout.read(&state, cell) {
                Val::Function(target) => return self.call_target(state, target, args),
                Val::Named(symbol) => return call_c(self, state, symbol, None, args),
                Val::Ptr(next) if !next.is_symbolic() => cell = next,
                Val::Agg(agg) if agg.shape == AggKind::Deferred => return closure::call_deferred(self, state, cell),
                Val::Agg(agg) if let AggKind::Closure(body) | AggKind::Once(body) = agg.shape => {
                    if !self.env.bodies.get(body).captures.is_async {
                        return closure::call_closure(self, state, cell, agg.shape, args);
                    }
                    let callee = if agg.shape == AggKind::Once(body) {
                        cells::take(&mut self.cx, &mut state, cell)
                    } else {
                        cell.with(UNIQUE)
                    };
                    let future = closure::defer(&mut self.cx, callee, args);
                    return one(state, future);
                }
                Val::Agg(agg) if let [(_, Val::Ptr(next))] = agg.fields[..] => cell = next,
                Val::Agg(agg) if closure::wrapped(&self.cx, &agg).is_some() => {
                    cell = self.layout.child(cell, Sym::position(0))
                }
                _ => break,
            }
        }
        escape_cell(&mut self.cx, &mut state, cell, Reason::UnseenCode);
        self.call_unseen(state, args)
    }

    /// Rust code that cannot be seen gets the arguments.
    pub(crate) fn call_unseen(&mut self, state: State, args: Vec<Val>) -> Outcomes {
        self.call_unseen_repeating(state, args, 1)
    }

    /// The same, where the code calls the closures that it gets as many as `calls` times.
    pub(crate) fn call_unseen_repeating(&mut self, mut state: State, args: Vec<Val>, calls: usize) -> Outcomes {
        for arg in &args {
            if let Some(reference) = arg.as_ptr().filter(|ptr| ptr.is_reference()) {
                let target = cells::peel(&mut self.cx, &mut state, reference);
                ownership::touch(&mut self.cx, &mut state, target.obj, None);
            }
            closure::try_closure(self, &state, arg, calls);
        }
        let told = status::told_by(&state, &args);
        for arg in &args {
            statics::hand_over(&mut self.cx, &mut state, arg);
            escape(&mut self.cx, &mut state, arg, Reason::UnseenCode);
        }
        let result = status::relay(&mut state, &told, Val::UNKNOWN);
        one(state, result)
    }
}
