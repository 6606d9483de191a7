//! The states in which a type's constructors and public methods can leave it.
//!
//! An entry point is first run from any state. Only if that finds something are these worked out,
//! to see whether the fault can really happen.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::entry::Start;
use super::fixpoint::result_reg;
use super::overwrite::Writer;
use super::range::Range;
use super::site::{Mark, Marks, Site};
use super::state::{Detail, Origin, Path, Reach, Relation, State};
use super::value::{Lazy, ObjId, Ptr, Val};
use super::{Effort, Engine, Purpose};
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::symbol::sym;
use crate::index::{AdtId, AdtKind, CrateRole, FnId, FnKind, Outline, Ty, TyId};
use crate::ir::{AggKind, PointerKind};
use crate::syntax::rust::item::Visibility;

/// A value of the type.
pub(super) struct Instance {
    /// It has the value in its result register, and holds nothing else.
    state: State,
    /// The type's arguments, as far as the function that made the value declares them.
    arguments: Rc<[TyId]>,
}

#[derive(Default)]
struct Found {
    instances: Vec<Instance>,
    seen: FxHashSet<(u64, Rc<[TyId]>)>,
    steps: u64,
}

impl Engine<'_> {
    /// The package's own type that a parameter is, or refers to.
    fn owner_type(&self, ty: TyId) -> Option<AdtId> {
        let ty = if let Ty::Reference { to, .. } = self.program.ty(ty) { to } else { ty };
        self.program.adt_of(ty).filter(|&adt| {
            !self.program.is_model(adt)
                && self.program.adt_has_glue(adt)
                && self.program.adts[adt].kind == AdtKind::Struct
        })
    }

    /// Whether a parameter has a volatile in it, whose finaliser only a constructor can tell of.
    pub(super) fn takes_volatile_owner(&self, function: FnId) -> bool {
        let params = self.program.signature(function).params.iter();
        params
            .filter_map(|param| self.owner_type(param.1))
            .any(|adt| self.has_part(adt, self.program.library().vol, bounds::PART_DEPTH))
    }

    pub(super) fn has_part(&self, adt: AdtId, wanted: AdtId, depth: usize) -> bool {
        fn mentions(engine: &Engine<'_>, ty: TyId, wanted: AdtId, depth: usize) -> bool {
            let Ty::Adt(adt, arguments) = engine.program.ty(ty) else { return false };
            adt == wanted
                || arguments.iter().any(|&ty| mentions(engine, ty, wanted, depth))
                || (depth > 0 && engine.has_part(adt, wanted, depth - 1))
        }
        let mut fields = self.program.variants(adt).iter().flat_map(|variant| &variant.fields);
        fields.any(|field| mentions(self, self.program.field_ty(adt, field, &[]), wanted, depth))
    }

    /// The starts in which each argument is in a state that its type can reach.
    pub(super) fn reachable_starts(&mut self, function: FnId, general: Start) -> Vec<Start> {
        let mut starts = vec![general];
        for (index, &(_, ty)) in self.program.signature(function).params.iter().enumerate() {
            let Some(ty) = starts.first().map(|start| self.program.ty_assuming(ty, &start.0.cfg)) else { break };
            let Some(adt) = self.owner_type(ty) else { continue };
            let instances = self.instances(adt);
            let is_open =
                self.program.variants(adt)[0].fields.iter().any(|field| field.visibility == Visibility::Public);
            if !instances.is_empty() && starts.len() * instances.len() <= bounds::STARTS {
                let fitting = || instances.iter().filter(|instance| self.fits(instance, adt, ty));
                let combined =
                    starts.iter().flat_map(|start| fitting().filter_map(|instance| self.given(start, index, instance)));
                starts = combined.chain(starts.iter().filter(|_| is_open).cloned()).collect();
            }
        }
        starts
    }

    /// The arguments that `adt` is given inside `ty`, if any of them is a type that can be told apart.
    fn arguments_in(&self, ty: TyId, adt: AdtId) -> Option<Rc<[TyId]>> {
        match self.program.ty(ty) {
            Ty::Adt(found, all) if found == adt => {
                all.iter().any(|&ty| self.program.adt_of(ty).is_some()).then_some(all)
            }
            Ty::Adt(_, all) | Ty::Tuple(all) => all.iter().find_map(|&ty| self.arguments_in(ty, adt)),
            Ty::Reference { to, .. } => self.arguments_in(to, adt),
            _ => None,
        }
    }

    /// A `Socket<Open>` is never passed as a `Socket<Closed>`.
    fn fits(&self, instance: &Instance, adt: AdtId, param: TyId) -> bool {
        let wanted = self.arguments_in(param, adt).unwrap_or_default();
        let mut pairs = wanted
            .iter()
            .zip(&*instance.arguments)
            .filter_map(|(&wanted, &own)| self.program.adt_of(wanted).zip(self.program.adt_of(own)));
        pairs.all(|(wanted, own)| wanted == own)
    }

    /// The start, with the instance as one argument.
    fn given(&self, start: &Start, index: usize, instance: &Instance) -> Option<Start> {
        let (mut state, mut args) = start.clone();
        self.program.cfgs.assume_all(&mut state.cfg, &instance.state.cfg).then_some(())?;
        let first = state.heap.len();
        let new = |obj: ObjId| ObjId::new(first + obj.index());
        for (_, object) in instance.state.heap.iter() {
            let obj = state.heap.push(object.clone());
            state.heap[obj].rename(&new);
        }
        let mut value = instance.state.reg(result_reg());
        value.rename(&new);
        match args[index].as_ptr() {
            Some(reference) => self.write(&mut state, reference, value),
            None => args[index] = value,
        }
        Some((state, args))
    }

    fn instances(&mut self, adt: AdtId) -> Rc<[Instance]> {
        if let Some(known) = self.memory.shapes.get(&adt) {
            return known.clone();
        }
        let program = self.program;
        let is_method = |id: FnId| program.self_adt(id) == Some(adt) && program.signature(id).receiver.is_some();
        let is_exposed =
            |id: FnId| program.functions[id].visibility != Visibility::Private || program.trait_name(id).is_some();
        let is_shared_mutable = [program.library().unsafe_cell, program.library().vol]
            .iter()
            .any(|&part| self.has_part(adt, part, bounds::PART_DEPTH));
        let (mut constructors, mut methods) = (Vec::new(), Vec::new());
        for (id, function) in program
            .functions
            .iter()
            .filter(|&(id, function)| function.kind == FnKind::Rust && Outline::of(program, id).has_body())
        {
            let is_own = function.container != crate::index::Container::Module && program.self_adt(id) == Some(adt);
            if is_own && is_method(id) {
                let can_change = is_shared_mutable
                    || program.signature(id).receiver != Some(crate::index::Receiver::Reference { mutable: false });
                methods.extend(
                    (can_change && is_exposed(id) && !program.is_drop(id) && function.name != sym::CLONE).then_some(id),
                );
            } else if (function.role != CrateRole::Model || is_own) && Outline::of(program, id).result_mentions(adt) {
                constructors.push((!is_exposed(id), !is_own, id));
            }
        }
        constructors.sort();

        let mut found = Found::default();
        if program.adts[adt].derive_default {
            self.begin(Purpose::Ordinary, Effort::Precise);
            let mut state = State::default();
            let value = self.derived_default(&mut state, adt);
            self.add_instance(&state, value, Rc::default(), &mut found);
        }
        // A private constructor may leave the value half made, so it counts only if there is no other.
        let mut any_exposed = false;
        for &(is_private, _, constructor) in constructors.iter().take(bounds::CONSTRUCTORS) {
            if !is_private || !any_exposed {
                let start = self.general_start(constructor);
                self.harvest(adt, constructor, start, Rc::default(), &mut found);
                any_exposed |= !is_private && !found.instances.is_empty();
            }
        }
        let mut next = 0;
        while next < found.instances.len()
            && found.instances.len() < bounds::INSTANCES
            && found.steps < bounds::ALL_INSTANCE_STEPS
        {
            for &method in &methods {
                let general = self.general_start(method);
                let (receiver, instance) = (program.signature(method).params[0].1, &found.instances[next]);
                let is_plain = self.owner_type(receiver) == Some(adt) && self.fits(instance, adt, receiver);
                if let Some(start) = self.given(&general, 0, instance).filter(|_| is_plain) {
                    self.harvest(adt, method, start, instance.arguments.clone(), &mut found);
                }
            }
            next += 1;
        }
        self.memory.shapes.entry(adt).or_insert(found.instances.into()).clone()
    }

    /// Adds the values of the type that exist after a call of the function. `inherited` are the
    /// type arguments of its receiver.
    fn harvest(&mut self, adt: AdtId, function: FnId, (state, args): Start, inherited: Rc<[TyId]>, found: &mut Found) {
        fn search(value: &Val, adt: AdtId, values: &mut Vec<Val>) {
            match value {
                Val::Agg(agg) if agg.adt() == Some(adt) => values.push(value.clone()),
                Val::Agg(agg) => agg.fields.iter().for_each(|field| search(&field.1, adt, values)),
                _ => {}
            }
        }
        self.begin(Purpose::Ordinary, Effort::Thorough);
        self.steps_left = bounds::INSTANCE_STEPS;
        let is_method =
            self.program.self_adt(function) == Some(adt) && self.program.signature(function).receiver.is_some();
        let receiver = args.first().filter(|arg| is_method && arg.as_ptr().is_some()).cloned();
        let outcomes = self.call_definition(state, function, args, None);
        found.steps +=
            if self.stopped.is_some() { bounds::INSTANCE_STEPS } else { bounds::INSTANCE_STEPS - self.steps_left };
        let declared = self.arguments_in(self.program.signature(function).result, adt).unwrap_or(inherited.clone());
        for (state, result) in outcomes {
            let owned = self.has_glue(&result).then_some(&result);
            for (direct, root, arguments) in
                [(&result, owned, &declared), (&Val::Nothing, receiver.as_ref(), &inherited)]
            {
                let mut values = Vec::new();
                search(direct, adt, &mut values);
                for obj in Reach::from(&state, root, false).order {
                    search(&state.heap[obj].content, adt, &mut values);
                }
                values.into_iter().for_each(|value| self.add_instance(&state, value, arguments.clone(), found));
            }
        }
    }

    fn add_instance(&mut self, state: &State, value: Val, arguments: Rc<[TyId]>, found: &mut Found) {
        if found.instances.len() >= bounds::INSTANCES {
            return;
        }
        let mut state = State::new(Path {
            regs: vec![(result_reg(), value)],
            heap: state.heap.clone(),
            cfg: state.cfg.clone(),
            ..Path::default()
        });
        self.generalise(&mut state);
        if !found.seen.insert((state.fingerprint(Detail::Causes), arguments.clone())) {
            return;
        }
        // What the owner would not free is not its own, and a state that is already wrong is
        // reported where it was made.
        self.begin(Purpose::Ordinary, Effort::Thorough);
        let mut trial = state.clone();
        let owner = trial.temporary(state.reg(result_reg()));
        let mut held = Vec::new();
        self.held(&mut trial, owner, Writer::Raw, &mut held);
        for (cell, value) in held.into_iter().filter(|held| held.1.obj.index() < state.heap.len()).collect::<Vec<_>>() {
            if !trial.heap[value.obj].is_live() {
                continue;
            } else if self.finaliser_of(&trial, cell, value).is_none() {
                if !trial.heap[value.obj].is_inline_value {
                    state.heap[value.obj].untrack();
                }
            } else if let Some(&(_, adt, _)) = self.enclosing_owners(&trial, cell).first() {
                let owned = &mut state.heap[value.obj].marks[Mark::Owned];
                *owned = owned.or(self.drop_site(adt));
            }
        }
        self.drop_in_place(trial, owner);
        if self.frame.faults.iter().all(|fault| fault.is_note()) {
            found.instances.push(Instance { state, arguments });
        }
    }

    /// Keeps what is empty, what is live and the flags, and forgets how they came to be.
    fn generalise(&mut self, state: &mut State) {
        let mut value = state.reg(result_reg());
        self.generalise_value(state, &mut value);
        state.set_reg(result_reg(), value);
        for obj in state.heap.ids() {
            let mut content = state.heap[obj].content.clone();
            self.generalise_value(state, &mut content);
            let is_rusts = matches!(&content, Val::Agg(agg) if agg.shape == AggKind::List || agg.adt().is_some_and(|adt| !self.program.adts[adt].repr_c));
            let owned = self
                .memory
                .sites
                .chain(state.heap[obj].marks[Mark::Owned])
                .filter(|point| !self.program.is_model_file(point.written.span.file))
                .last();
            let object = &mut state.heap[obj];
            object.content = match self.unknown_like(&content) {
                Val::Lazy(lazy) if !is_rusts && !object.origin.is_cell() && !matches!(content, Val::Lazy(_)) => {
                    Lazy::of(lazy.ty, true)
                }
                _ => content,
            };
            if matches!(object.origin, Origin::Fresh | Origin::Foreign | Origin::Untracked)
                && !(is_rusts && object.origin == Origin::Untracked)
            {
                object.origin = Origin::FromCaller;
            }
            object.range = match object.range {
                range if range.low() >= 2 => Range::at_least(2),
                range if range.excludes_zero() => Range::NONZERO,
                _ => Range::ANY,
            };
            object
                .links
                .retain(|link| matches!(link.relation, Relation::Offset(_) | Relation::Inside | Relation::Keeps));
            (object.suspicion, object.status, object.is_shared, object.marks) = (None, None, false, Marks::default());
            object.marks[Mark::Owned] =
                owned.map(|point| self.memory.sites.intern(Site::Aside(point))).unwrap_or_default();
        }
        state.collect(|_, _| {});
    }

    fn generalise_value(&self, state: &State, value: &mut Val) {
        match value {
            Val::Lazy(lazy) => lazy.live = true,
            Val::Test(..) => *value = Lazy::of(TyId::NUMBER, true),
            &mut Val::Ptr(ptr @ Ptr { obj, kind, .. }) if ptr.is_whole() => match state.heap[obj].range.only_value() {
                Some(only) => *value = Val::Int(only),
                // A counter that has left its first values does not come back to them.
                None if kind == PointerKind::Number && state.heap[obj].range.low() >= 2 => {}
                None if kind == PointerKind::Number && state.heap[obj].ended.is_none() => {
                    *value = Lazy::of(TyId::NUMBER, true)
                }
                None if ptr.is_reference() && !state.heap[obj].origin.is_cell() => *value = Val::UNKNOWN,
                None => {}
            },
            Val::Agg(agg) => {
                let is_counted = agg.adt() == Some(self.program.library().counted);
                for (name, field) in &mut Rc::make_mut(agg).fields {
                    match is_counted && *name == sym::COUNT {
                        true => *field = Lazy::of(TyId::NUMBER, true),
                        false => self.generalise_value(state, field),
                    }
                }
            }
            _ => {}
        }
    }
}
