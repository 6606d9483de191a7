//! The states in which a type's constructors and public methods can leave it.
//!
//! An entry point is first run from any state. Only if that finds something are these worked out,
//! to see whether the fault can really happen.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::entry::Start;
use super::overwrite::Writer;
use super::{Effort, Engine, Purpose};
use crate::base::bounds;
use crate::base::id::Id;
use crate::base::symbol::sym;
use crate::domain::{Detail, Instance, Owner, Reach, Reason, State, Val, result_reg};
use crate::index::{AdtId, AdtKind, CrateRole, FnId, FnKind, Outline, Ty, TyId};
use crate::syntax::rust::item::Visibility;

/// A value of the type.
pub(super) struct Typed {
    value: Instance,
    /// The type's arguments, as far as the function that made the value declares them.
    arguments: Rc<[TyId]>,
}

#[derive(Default)]
struct Found {
    instances: Vec<Typed>,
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
            .any(|adt| self.layout.has_part(adt, self.program.library().vol, bounds::PART_DEPTH))
    }

    /// The starts in which each argument is in a state that its type can reach.
    pub(super) fn reachable_starts(&mut self, function: FnId, general: Start) -> Vec<Start> {
        let mut starts = vec![general];
        for (index, &(_, ty)) in self.program.signature(function).params.iter().enumerate() {
            let Some(ty) = starts.first().map(|start| self.program.ty_assuming(ty, start.0.cfg())) else { break };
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
    fn fits(&self, instance: &Typed, adt: AdtId, param: TyId) -> bool {
        let wanted = self.arguments_in(param, adt).unwrap_or_default();
        let mut pairs = wanted
            .iter()
            .zip(&*instance.arguments)
            .filter_map(|(&wanted, &own)| self.program.adt_of(wanted).zip(self.program.adt_of(own)));
        pairs.all(|(wanted, own)| wanted == own)
    }

    /// The start, with the instance as one argument.
    fn given(&self, start: &Start, index: usize, instance: &Typed) -> Option<Start> {
        let (mut state, mut args) = start.clone();
        self.program.cfgs.assume_all(state.cfg_mut(), instance.value.0.cfg()).then_some(())?;
        let value = instance.value.add_to(&mut state);
        match args[index].as_ptr() {
            Some(reference) => self.layout.write(&mut state, reference, value),
            None => args[index] = value,
        }
        Some((state, args))
    }

    fn instances(&mut self, adt: AdtId) -> Rc<[Typed]> {
        if let Some(known) = self.memory.shapes.get(&adt) {
            return known.clone();
        }
        let program = self.program;
        let is_method = |id: FnId| program.self_adt(id) == Some(adt) && program.signature(id).receiver.is_some();
        let is_exposed =
            |id: FnId| program.functions[id].visibility != Visibility::Private || program.trait_name(id).is_some();
        let is_shared_mutable = [program.library().unsafe_cell, program.library().vol]
            .iter()
            .any(|&part| self.layout.has_part(adt, part, bounds::PART_DEPTH));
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
            let owned = self.layout.has_glue(&result).then_some(&result);
            for (direct, root, arguments) in
                [(&result, owned, &declared), (&Val::Nothing, receiver.as_ref(), &inherited)]
            {
                let mut values = Vec::new();
                search(direct, adt, &mut values);
                for &obj in Reach::from(&state, root).objects() {
                    search(state[obj].content(), adt, &mut values);
                }
                values.into_iter().for_each(|value| self.add_instance(&state, value, arguments.clone(), found));
            }
        }
    }

    fn add_instance(&mut self, state: &State, value: Val, arguments: Rc<[TyId]>, found: &mut Found) {
        if found.instances.len() >= bounds::INSTANCES {
            return;
        }
        let Instance(mut state) = Instance::of(self.layout, self.sites, state, value);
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
        for (cell, value) in
            held.into_iter().filter(|held| held.1.obj.index() < state.object_count()).collect::<Vec<_>>()
        {
            if !trial[value.obj].is_live() {
                continue;
            } else if self.finaliser_of(&trial, cell, value).is_none() {
                if !trial[value.obj].is_inline_value() {
                    self.untrack(&mut state, value.obj, Reason::NotTheOwners);
                }
            } else if let Some(&(_, adt, _)) = self.layout.enclosing_owners(&trial, cell).first() {
                let owner = state[value.obj].owner().unwrap_or(Owner::at(self.drop_site(adt)));
                state[value.obj].set_owner(Some(owner));
            }
        }
        self.drop_in_place(trial, owner);
        if self.frame.faults.iter().all(|fault| fault.is_note()) {
            found.instances.push(Typed { value: Instance(state), arguments });
        }
    }
}
