//! The states that an entry point starts from.
//!
//! At first that is any state. Only if that finds something are its arguments narrowed to what their
//! types' constructors and public methods can make, to see whether the fault can really happen.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::bounds;
use crate::base::symbol::sym;
use crate::domain::{Detail, Instance};
use crate::flow::{Environment, Left, Start, default_instance, general_start, instances_after, vet_instance};
use crate::index::{AdtId, AdtKind, Container, CrateRole, FnId, FnKind, Outline, Program, Receiver, Ty, TyId};
use crate::syntax::rust::item::Visibility;

/// A value of some type, with the type's arguments as far as the function that made it declares them.
struct Typed {
    value: Instance,
    arguments: Rc<[TyId]>,
}

/// The values that each type can have, found when they are first asked for.
#[derive(Default)]
pub(super) struct Instances(RefCell<FxHashMap<AdtId, Rc<[Typed]>>>);

/// Any state, once for each side of a parameter's type that differs with the configuration.
pub(super) fn general(env: &Environment<'_>, function: FnId) -> Vec<Start> {
    match &env.program.configurations(function)[..] {
        [] => vec![general_start(env, function, None)],
        all => all.iter().map(|&cfg| general_start(env, function, Some(cfg))).collect(),
    }
}

/// Whether a parameter has a volatile in it, whose finaliser only a constructor can tell of.
pub(super) fn takes_volatile_owner(env: &Environment<'_>, function: FnId) -> bool {
    let mut owners = env.program.signature(function).params.iter().filter_map(|param| owner_type(env.program, param.1));
    owners.any(|adt| env.layout.has_part(adt, env.program.library().vol, bounds::PART_DEPTH))
}

/// The starts in which each argument is in a state that its type can reach.
pub(super) fn reachable(env: &Environment<'_>, known: &Instances, function: FnId, general: Start) -> Vec<Start> {
    let (program, mut starts) = (env.program, vec![general]);
    for (index, &(_, ty)) in program.signature(function).params.iter().enumerate() {
        let Some(ty) = starts.first().map(|start| program.ty_assuming(ty, start.0.cfg())) else { break };
        let Some(adt) = owner_type(program, ty) else { continue };
        let instances = known.0.borrow_mut().entry(adt).or_insert_with(|| Search::run(env, adt)).clone();
        // Anyone can put anything in a public field.
        let is_open = program.variants(adt)[0].fields.iter().any(|field| field.visibility == Visibility::Public);
        if !instances.is_empty() && starts.len() * instances.len() <= bounds::STARTS {
            let fitting = || instances.iter().filter(|instance| instance.fits(program, adt, ty));
            let combined =
                starts.iter().flat_map(|start| fitting().filter_map(|instance| instance.given_to(env, start, index)));
            starts = combined.chain(starts.iter().filter(|_| is_open).cloned()).collect();
        }
    }
    starts
}

/// The package's own type that a parameter is, or refers to.
fn owner_type(program: &Program, ty: TyId) -> Option<AdtId> {
    let ty = if let Ty::Reference { to, .. } = program.ty(ty) { to } else { ty };
    program
        .adt_of(ty)
        .filter(|&adt| !program.is_model(adt) && program.adt_has_glue(adt) && program.adts[adt].kind == AdtKind::Struct)
}

/// The arguments that `adt` is given inside `ty`, if any of them is a type that can be told apart.
fn arguments_in(program: &Program, ty: TyId, adt: AdtId) -> Option<Rc<[TyId]>> {
    match program.ty(ty) {
        Ty::Adt(found, all) if found == adt => all.iter().any(|&ty| program.adt_of(ty).is_some()).then_some(all),
        Ty::Adt(_, all) | Ty::Tuple(all) => all.iter().find_map(|&ty| arguments_in(program, ty, adt)),
        Ty::Reference { to, .. } => arguments_in(program, to, adt),
        _ => None,
    }
}

impl Typed {
    /// A `Socket<Open>` is never passed as a `Socket<Closed>`.
    fn fits(&self, program: &Program, adt: AdtId, param: TyId) -> bool {
        let wanted = arguments_in(program, param, adt).unwrap_or_default();
        let mut pairs = wanted
            .iter()
            .zip(&*self.arguments)
            .filter_map(|(&wanted, &own)| program.adt_of(wanted).zip(program.adt_of(own)));
        pairs.all(|(wanted, own)| wanted == own)
    }

    /// The start, with this as one argument. `None` if no configuration has both.
    fn given_to(&self, env: &Environment<'_>, start: &Start, index: usize) -> Option<Start> {
        let (mut state, mut args) = start.clone();
        if !env.program.cfgs.assume_all(state.cfg_mut(), self.value.0.cfg()) {
            return None;
        }
        let value = self.value.add_to(&mut state);
        match args[index].as_ptr() {
            Some(reference) => env.layout.write(&mut state, reference, value),
            None => args[index] = value,
        }
        Some((state, args))
    }
}

/// Runs a type's constructors, and then its methods on each value found, until nothing new turns up.
struct Search<'s> {
    env: &'s Environment<'s>,
    adt: AdtId,
    found: Vec<Typed>,
    seen: FxHashSet<(u64, Rc<[TyId]>)>,
    steps: u64,
}

impl Search<'_> {
    fn run(env: &Environment<'_>, adt: AdtId) -> Rc<[Typed]> {
        let (program, mut search) =
            (env.program, Search { env, adt, found: Vec::new(), seen: FxHashSet::default(), steps: 0 });
        let (constructors, methods) = search.functions();
        if program.adts[adt].derive_default {
            search.add(default_instance(env, adt), Rc::default());
        }
        // A private constructor may leave the value half made, so it counts only if there is no other.
        let mut any_exposed = false;
        for constructor in constructors.into_iter().take(bounds::CONSTRUCTORS) {
            let is_private = !is_exposed(program, constructor);
            if !is_private || !any_exposed {
                search.call(constructor, general_start(env, constructor, None), Rc::default());
                any_exposed |= !is_private && !search.found.is_empty();
            }
        }
        let mut next = 0;
        while next < search.found.len()
            && search.found.len() < bounds::INSTANCES
            && search.steps < bounds::ALL_INSTANCE_STEPS
        {
            for &method in &methods {
                let (receiver, instance) = (program.signature(method).params[0].1, &search.found[next]);
                if owner_type(program, receiver) == Some(adt)
                    && instance.fits(program, adt, receiver)
                    && let Some(start) = instance.given_to(env, &general_start(env, method, None), 0)
                {
                    search.call(method, start, instance.arguments.clone());
                }
            }
            next += 1;
        }
        search.found.into()
    }

    /// The functions that return the type, the likeliest first, and the methods that can change it.
    fn functions(&self) -> (Vec<FnId>, Vec<FnId>) {
        let (program, adt) = (self.env.program, self.adt);
        let cells = [program.library().unsafe_cell, program.library().vol];
        let has_cell = cells.iter().any(|&part| self.env.layout.has_part(adt, part, bounds::PART_DEPTH));
        let is_own =
            |id: FnId| program.functions[id].container != Container::Module && program.self_adt(id) == Some(adt);
        let (mut constructors, mut methods) = (Vec::new(), Vec::new());
        for (id, function) in program.functions.iter() {
            if function.kind != FnKind::Rust || !Outline::of(program, id).has_body() {
                continue;
            }
            if is_own(id)
                && let Some(receiver) = program.signature(id).receiver
            {
                let can_change = has_cell || receiver != Receiver::Reference { mutable: false };
                if can_change && is_exposed(program, id) && !program.is_drop(id) && function.name != sym::CLONE {
                    methods.push(id);
                }
            } else if (function.role != CrateRole::Model || is_own(id)) && Outline::of(program, id).result_mentions(adt)
            {
                constructors.push(id);
            }
        }
        // The search may stop early, and where it does must not depend on the order of the source.
        constructors.sort_by_cached_key(|&id| (!is_exposed(program, id), !is_own(id), program.function_name(id)));
        methods.sort_by_cached_key(|&id| program.function_name(id));
        (constructors, methods)
    }

    /// `inherited` are the type arguments of the function's receiver.
    fn call(&mut self, function: FnId, start: Start, inherited: Rc<[TyId]>) {
        let program = self.env.program;
        let declared = arguments_in(program, program.signature(function).result, self.adt).unwrap_or(inherited.clone());
        let (values, steps) = instances_after(self.env, self.adt, function, start);
        self.steps += steps;
        for (value, left) in values {
            self.add(
                value,
                match left {
                    Left::InResult => declared.clone(),
                    Left::InReceiver => inherited.clone(),
                },
            );
        }
    }

    fn add(&mut self, value: Instance, arguments: Rc<[TyId]>) {
        if self.found.len() < bounds::INSTANCES
            && self.seen.insert((value.0.fingerprint(Detail::Causes), arguments.clone()))
        {
            self.found.extend(vet_instance(self.env, value).map(|value| Typed { value, arguments }));
        }
    }
}

fn is_exposed(program: &Program, id: FnId) -> bool {
    program.functions[id].visibility != Visibility::Private || program.trait_name(id).is_some()
}
