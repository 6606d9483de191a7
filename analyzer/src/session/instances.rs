//! The states that the package can leave a value of each type in.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::holders::Holders;
use super::starts::given_to;
use super::views::Loans;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::domain::{Detail, Instance, Lazy, Origin, Val};
use crate::flow::{
    Environment, Left, Memo, Opening, Reachable, Read, Stale, Start, default_instance, escaped_instances,
    general_start, instances_after, vet_instance,
};
use crate::index::{AdtId, AdtKind, Container, CrateRole, FnId, FnKind, Outline, Program, Receiver, Ty, TyId};
use crate::ir::PointerKind;
use crate::syntax::rust::item::Visibility;

/// A value of some type, with the type's arguments as far as the function that made it declares them.
struct Typed {
    value: Instance,
    arguments: Rc<[TyId]>,
}

/// Which values are asked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Wanted {
    adt: AdtId,
    opening: Opening,
    /// Whether those that the package hands to code that is not followed count too, since they may come back.
    with_escaped: bool,
}

/// The values that each type can have, found when they are first asked for.
#[derive(Default)]
pub(super) struct Instances {
    values: Memo<Wanted, Rc<[Typed]>>,
    needs_constructor: RefCell<FxHashMap<AdtId, bool>>,
    pub(super) loans: Loans,
    holders: Holders,
}

impl Instances {
    /// The states in which an unseen caller can pass a value of the type.
    pub(super) fn passed_as(&self, env: &Environment<'_>, adt: AdtId, ty: TyId) -> Option<Vec<Instance>> {
        let inner = Opening::ROUGH.inner().filter(|_| self.needs_constructor(env, adt));
        let all = self.all(env, Wanted { adt, opening: inner.unwrap_or(Opening::ROUGH), with_escaped: false });
        let fitting = all.iter().filter(|typed| typed.fits(env.program, adt, ty));
        (!all.is_empty()).then(|| fitting.map(|typed| typed.value.clone()).collect())
    }

    fn all(&self, env: &Environment<'_>, wanted: Wanted) -> Rc<[Typed]> {
        self.values.get(env.reads, wanted, || Search::run(env, wanted))
    }

    pub(super) fn forget(&mut self, stale: &Stale) {
        self.values.forget(stale);
        self.loans.forget(stale);
        self.holders.forget(stale);
    }
}

impl Reachable for Instances {
    fn needs_constructor(&self, env: &Environment<'_>, adt: AdtId) -> bool {
        *self.needs_constructor.borrow_mut().entry(adt).or_insert_with(|| {
            let mut parts = env.owners.with_stored_destructor.iter().chain([&env.program.library().vol]);
            parts.any(|&part| part == adt || env.layout.has_part(adt, part, bounds::PART_DEPTH))
        })
    }

    fn of(&self, env: &Environment<'_>, value: Lazy, opening: Opening) -> Vec<Instance> {
        let Some(adt) = env.program.adt_of(value.ty) else { return Vec::new() };
        let all = self.all(env, Wanted { adt, opening, with_escaped: value.is_received });
        all.iter().filter(|typed| typed.fits(env.program, adt, value.ty)).map(|typed| typed.value.clone()).collect()
    }

    fn is_released_by_hand(&self, env: &Environment<'_>, field: (AdtId, Sym)) -> bool {
        self.holders.is_released_by_hand(env, field)
    }

    fn user_of(&self, env: &Environment<'_>, field: (AdtId, Sym)) -> Option<FnId> {
        self.holders.user_of(env, field)
    }
}

/// The package's own type that a parameter is, or refers to, if it has something to drop. An enum counts only if it
/// has a volatile in it: the declaration of any other says all there is to know.
pub(super) fn owner_type(env: &Environment<'_>, ty: TyId) -> Option<AdtId> {
    let program = env.program;
    let ty = if let Ty::Reference { to, .. } = program.ty(ty) { to } else { ty };
    let adt = program.adt_of(ty).filter(|&adt| !program.is_model(adt) && program.adt_has_glue(adt))?;
    match program.adts[adt].kind {
        AdtKind::Struct => Some(adt),
        AdtKind::Enum => env.instances.needs_constructor(env, adt).then_some(adt),
        AdtKind::Union => None,
    }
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
    /// A `Socket<Open>` is never passed as a `Socket<Closed>`, nor a volatile of a pointer as one of a number.
    fn fits(&self, program: &Program, adt: AdtId, param: TyId) -> bool {
        if let Ty::Adt(_, arguments) = program.ty(param)
            && adt == program.library().vol
            && let Some(held @ (Ty::Pointer { .. } | Ty::Number)) = arguments.first().map(|&ty| program.ty(ty))
        {
            let is_other = |content: &Val| match content {
                Val::Ptr(ptr) if ptr.kind == PointerKind::Opaque => false,
                Val::Ptr(ptr) => (ptr.kind == PointerKind::Number) != (held == Ty::Number),
                _ => matches!(content, Val::Int(1..)) && held != Ty::Number,
            };
            let state = &self.value.0;
            let mut cells = state.objects().filter(|(_, object)| object.origin() == Origin::Runtime);
            return !cells.any(|(_, cell)| is_other(cell.content()));
        }
        let wanted = arguments_in(program, param, adt).unwrap_or_default();
        let mut pairs = wanted
            .iter()
            .zip(&*self.arguments)
            .filter_map(|(&wanted, &own)| program.adt_of(wanted).zip(program.adt_of(own)));
        pairs.all(|(wanted, own)| wanted == own)
    }
}

/// Runs a type's constructors, and then its methods on each value found, until nothing new turns up.
struct Search<'s> {
    env: &'s Environment<'s>,
    adt: AdtId,
    opening: Opening,
    found: Vec<Typed>,
    seen: FxHashSet<(u64, Rc<[TyId]>)>,
    steps: u64,
}

impl Search<'_> {
    fn run(env: &Environment<'_>, Wanted { adt, opening, with_escaped }: Wanted) -> Rc<[Typed]> {
        let (program, mut search) =
            (env.program, Search { env, adt, opening, found: Vec::new(), seen: FxHashSet::default(), steps: 0 });
        let (constructors, methods) = search.functions();
        if program.adts[adt].derive_default {
            search.add(default_instance(env, adt, opening), Rc::default());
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
        if with_escaped {
            search.add_escaped();
        }
        let mut next = 0;
        while next < search.found.len()
            && search.found.len() < bounds::INSTANCES
            && search.steps < bounds::ALL_INSTANCE_STEPS
        {
            for &method in &methods {
                let (receiver, instance) = (program.signature(method).params[0].1, &search.found[next]);
                if owner_type(env, receiver) == Some(adt)
                    && instance.fits(program, adt, receiver)
                    && let Some(start) = given_to(env, &instance.value, &general_start(env, method, None), 0)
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
            let is_library = function.role == CrateRole::Model && adt == program.library().vol;
            if function.kind != FnKind::Rust || is_library || !Outline::of(program, id).has_body() {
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

    fn add_escaped(&mut self) {
        let (env, program) = (self.env, self.env.program);
        env.reads.note(Read::Mentions(self.adt));
        let names_it = |&id: &FnId| {
            program.functions[id].role == CrateRole::Checked && Outline::of(program, id).body_mentions(self.adt)
        };
        let mut functions: Vec<_> = program.functions.ids().filter(names_it).collect();
        functions.sort_by_cached_key(|&id| program.function_name(id));
        for function in functions {
            if self.steps >= bounds::ALL_INSTANCE_STEPS {
                break;
            }
            let start = general_start(env, function, None);
            let (values, steps) = escaped_instances(env, self.adt, function, start, self.opening);
            self.steps += steps;
            values.into_iter().for_each(|value| self.add(value, Rc::default()));
        }
    }

    /// `inherited` are the type arguments of the function's receiver.
    fn call(&mut self, function: FnId, start: Start, inherited: Rc<[TyId]>) {
        let program = self.env.program;
        let declared = arguments_in(program, program.signature(function).result, self.adt).unwrap_or(inherited.clone());
        let (values, steps) = instances_after(self.env, self.adt, function, start, self.opening);
        self.steps += steps;
        // After `unsafe fn close(&mut self)`, it may be the caller's duty to call nothing else.
        let is_usable = |value: &Instance| !(program.functions[function].is_unsafe && value.dangles());
        for (value, left) in values.into_iter().filter(|found| is_usable(&found.0)) {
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
            self.found.extend(vet_instance(self.env, value, self.opening).map(|value| Typed { value, arguments }));
        }
    }
}

pub(super) fn is_exposed(program: &Program, id: FnId) -> bool {
    program.functions[id].visibility != Visibility::Private || program.trait_name(id).is_some()
}
