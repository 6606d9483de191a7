//! Name resolution.

use std::cell::{Cell, RefCell};
use std::collections::hash_map::Entry;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::globs::Globs;
use super::krate::{Binding, Extern, LocalItem};
use super::link::Linked;
use super::path::Root;
use super::sides::{Choices, Needs, Remainders, Side, SideList, Sides, choices, union};
use super::{AdtId, AdtKind, AliasId, FnId, FnKind, ModuleId, Path, Program, Scope, TraitId, TyId};
use crate::Edition;
use crate::base::bounds::IMPORT_DEPTH;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::item::Visibility;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Value,
}

/// What a path refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Res {
    Module(ModuleId),
    Adt(AdtId),
    Variant(AdtId, u16),
    Alias(AliasId),
    Trait(TraitId),
    Function(FnId),
    Static(FnId),
    /// An associated item of a type, which need not exist.
    Member(AdtId, Sym),
    /// An associated item of a trait or of a type that is not known, so that only its receiver can
    /// tell what it is.
    Dynamic(Sym),
    /// Something in a crate that was not read, by its last segment.
    External(Sym),
    /// Something in the standard library, or another modelled crate, that the model leaves out.
    Unmodelled(Sym),
    /// Stands for the meanings that a name has beyond the first [`SIDES`](crate::base::limits::SIDES).
    PastLimit,
}

impl Res {
    pub(super) fn as_adt(self) -> Option<AdtId> {
        if let Res::Adt(id) = self { Some(id) } else { None }
    }
}

/// What a module has under a name.
type Found = SideList;

#[derive(Default)]
pub(super) struct Cache {
    found: RefCell<FxHashMap<(ModuleId, Sym, Namespace), Found>>,
    /// Inner lookups that failed in the present query. With `a` and `b` importing each other's globs, looking in
    /// `b` may fail only because the lookup in `a` is still running. So they are forgotten when the query ends.
    failed: RefCell<Vec<(ModuleId, Sym, Namespace)>>,
    glob_targets: RefCell<FxHashMap<ModuleId, Rc<Globs>>>,
    remainders: Remainders,
    depth: Cell<usize>,
}

fn only(res: Res) -> SideList {
    [Side::always(res)].into()
}

impl Program {
    /// The root of the crate that some code calls `name`.
    fn extern_root(&self, target: Extern, name: Sym) -> Res {
        match target {
            Extern::Read(id) if self.linked.contains_key(&id) => Res::Module(id.root()),
            Extern::Read(_) => Res::External(name),
            Extern::Named(real) => self.crates.model(real).map_or(Res::External(real), |id| Res::Module(id.root())),
        }
    }

    /// What one of a crate's items, which it calls `name`, is in this package.
    fn item(&self, krate: &Linked, item: LocalItem, name: Sym) -> Res {
        match item {
            LocalItem::Module(id) => Res::Module(id),
            LocalItem::Crate(target) => self.extern_root(target, name),
            LocalItem::Adt(id) => Res::Adt(krate.adts.linked(id)),
            LocalItem::Alias(id) => Res::Alias(krate.aliases.linked(id)),
            LocalItem::Trait(id) => Res::Trait(krate.traits.linked(id)),
            LocalItem::Function(id) => match krate.functions.linked(id) {
                id if matches!(self.functions[id].kind, FnKind::Static { .. }) => Res::Static(id),
                id => Res::Function(id),
            },
        }
    }

    /// The nearest module that is not a function body.
    fn named_module(&self, mut module: ModuleId) -> ModuleId {
        while let (true, Some(parent)) = (self.module(module).is_block, self.module(module).parent) {
            module = parent;
        }
        module
    }

    /// What the path means in the first of its configurations.
    pub(crate) fn resolve(&self, scope: &Scope<'_>, path: &Path, namespace: Namespace) -> Option<Res> {
        self.sides(scope, path, namespace).first().map(|side| side.res)
    }

    /// What the path means in each configuration that has the scope's code.
    pub(crate) fn resolve_all(&self, scope: &Scope<'_>, path: &Path, namespace: Namespace) -> Choices<Res> {
        choices(&self.cfgs, &self.sides(scope, path, namespace), |res| res)
    }

    pub(super) fn sides(&self, scope: &Scope<'_>, path: &Path, namespace: Namespace) -> SideList {
        let krate = &self.crate_of(scope.module).index;
        let at = |index: usize| if index + 1 == path.segments.len() { namespace } else { Namespace::Type };
        let (mut sides, skip) = match (&path.root, path.segments.first()) {
            (Root::Crate(id), _) => (only(Res::Module(id.root())), 0),
            (Root::Type(tokens), _) => (self.type_sides(self.parse_ty(scope, tokens)), 0),
            (_, None) => return SideList::new(),
            (Root::Global, Some(&name)) if krate.edition == Edition::E2015 => {
                (self.first_segment(&Scope::of(krate.id.root()).under(scope.cfg), name, at(0)), 1)
            }
            (Root::Global, Some(&name)) => (only(self.extern_root(krate.extern_named(name), name)), 1),
            (Root::Relative, Some(&name)) => (self.first_segment(scope, name, at(0)), 1),
        };
        for (index, &name) in path.segments.iter().enumerate().skip(skip) {
            let mut children = Sides::new(&self.cfgs, &self.resolver.remainders, scope.cfg);
            for parent in &sides {
                for child in self.child(parent.res, name, at(index)) {
                    children.add(child.needing(&parent.needs));
                }
            }
            sides = children.settle();
        }
        sides
    }

    fn type_sides(&self, ty: TyId) -> SideList {
        let res = |ty| self.adt_of(ty).map_or(Res::Dynamic(sym::EMPTY), Res::Adt);
        self.ty_choices(ty)
            .iter()
            .map(|choice| Side::always(res(choice.meaning)).needing(choice.cfg.as_slice()))
            .collect()
    }

    fn first_segment(&self, scope: &Scope<'_>, name: Sym, namespace: Namespace) -> SideList {
        let krate = &self.crate_of(scope.module).index;
        match name {
            sym::CRATE => return only(Res::Module(krate.id.root())),
            sym::SELF => return only(Res::Module(self.named_module(scope.module))),
            sym::SUPER => return self.child(Res::Module(scope.module), name, namespace),
            sym::SELF_TYPE => return scope.self_ty.map_or_else(|| only(Res::Dynamic(name)), |ty| self.type_sides(ty)),
            _ if namespace == Namespace::Type && scope.generic(name).is_some() => return only(Res::Dynamic(name)),
            _ => {}
        }
        let mut sides = Sides::new(&self.cfgs, &self.resolver.remainders, scope.cfg);
        let prelude = self.library.as_ref().map(|library| library.prelude);
        for module in krate.sharing_names(scope.module).chain(prelude) {
            self.lookup(module, name, namespace).into_iter().for_each(|side| sides.add(side));
            if sides.is_complete {
                return sides.settle();
            }
        }
        let is_crate = krate.externs.contains_key(&name) || self.crates.model(name).is_some();
        if namespace == Namespace::Type && (sides.is_empty() || is_crate) {
            sides.add(Side::always(self.extern_root(krate.extern_named(name), name)));
        }
        sides.settle()
    }

    fn child(&self, parent: Res, name: Sym, namespace: Namespace) -> SideList {
        only(match parent {
            Res::Module(module) if name == sym::SUPER => match self.module(self.named_module(module)).parent {
                Some(parent) => Res::Module(self.named_module(parent)),
                None => return SideList::new(),
            },
            Res::Module(module) => match self.lookup(module, name, namespace) {
                none if none.is_empty() && self.crate_of(module).index.is_model => Res::Unmodelled(name),
                found => return found,
            },
            Res::Adt(adt) => self.variant(adt, name).unwrap_or(Res::Member(adt, name)),
            Res::Alias(alias) => {
                let children =
                    |ty: Side| self.child(ty.res, name, namespace).into_iter().map(move |it| it.needing(&ty.needs));
                return self.type_sides(self.alias_ty(alias, &[])).into_iter().flat_map(children).collect();
            }
            Res::Trait(_) | Res::Dynamic(_) | Res::Member(..) => Res::Dynamic(name),
            // The modules of `windows_sys::Win32::System::IO` have capitals, and it has no methods. Its types are
            // written in capitals throughout.
            Res::External(sym::WINDOWS_SYS)
                if namespace == Namespace::Type && is_windows_module(&self.symbols.text(name)) =>
            {
                parent
            }
            // `Type::function` and `usize::function` are not C functions.
            Res::External(ty) | Res::Unmodelled(ty) if self.symbols.is_capitalised(ty) || self.is_number_type(ty) => {
                Res::Dynamic(name)
            }
            Res::PastLimit => Res::PastLimit,
            Res::External(_) => Res::External(name),
            Res::Unmodelled(_) => Res::Unmodelled(name),
            Res::Variant(..) | Res::Function(_) | Res::Static(_) => return SideList::new(),
        })
    }

    fn variant(&self, adt: AdtId, name: Sym) -> Option<Res> {
        if self.adts[adt].kind != AdtKind::Enum {
            return None;
        }
        let index = self.variants(adt).iter().position(|variant| variant.name == name)?;
        Some(Res::Variant(adt, index as u16))
    }

    fn lookup(&self, module: ModuleId, name: Sym, namespace: Namespace) -> Found {
        let cache = &self.resolver;
        let key = (module, name, namespace);
        if let Some(found) = cache.found.borrow().get(&key) {
            return found.clone();
        } else if cache.depth.get() > IMPORT_DEPTH {
            return Found::new();
        }
        cache.found.borrow_mut().insert(key, Found::new());
        cache.depth.set(cache.depth.get() + 1);
        let found = with_stack(|| self.search(module, name, namespace));
        cache.depth.set(cache.depth.get() - 1);
        if cache.depth.get() == 0 {
            for failed in cache.failed.take() {
                cache.found.borrow_mut().remove(&failed);
            }
        } else if found.iter().all(|side| side.is_guess) {
            cache.failed.borrow_mut().push(key);
        }
        cache.found.borrow_mut().insert(key, found.clone());
        found
    }

    /// Looks in the module, and then breadth first through the globs that it can see.
    fn search(&self, from: ModuleId, name: Sym, namespace: Namespace) -> Found {
        let mut sides =
            Sides::new(&self.cfgs, &self.resolver.remainders, self.crate_of(from).cfg(self.module(from).cfg));
        let guess = |needs: Needs| Side { needs, res: Res::External(name), is_guess: true };
        let around = || std::iter::successors(Some(from), |&inner| self.module(inner).parent);
        let mut queue: SmallVec<[_; 4]> = smallvec![(from, Needs::new())];
        let mut positions = FxHashMap::default();
        let mut next = 0;
        while let Some((module, needs)) = queue.get(next).cloned() {
            next += 1;
            let is_visible = |visibility| visibility != Visibility::Private || around().any(|outer| outer == module);
            let krate = self.crate_of(module);
            let bindings = krate.index.module(module).bindings(name).iter();
            // `use libc::stat` may import a type, a function or both. So a `fn stat` that was read comes first.
            let mut unread = SideList::new();
            for (binding, gate) in bindings.filter(|(_, gate)| is_visible(gate.visibility)) {
                let cfg = krate.cfg(gate.cfg);
                let meanings = match binding {
                    Binding::Item(item) => only(self.item(krate, *item, name)),
                    Binding::Import(path) => self.import(module, path, cfg, namespace),
                };
                for side in meanings.iter().map(|side| side.needing(&union(&needs, cfg.as_slice()))) {
                    match side.res {
                        Res::External(_) | Res::Unmodelled(_) => unread.push(side),
                        res if self.is_in(res, namespace) => sides.add(side),
                        _ => {}
                    }
                }
                if sides.is_complete {
                    break;
                }
            }
            unread.into_iter().for_each(|side| sides.add(side));
            if sides.is_complete {
                break;
            } else if self.module(module).is_open {
                sides.add(guess(needs.clone()));
            }
            // Resolving a private `use crate::Kind::*` in the midst of a search for `crate::Kind` would lose it for good.
            // Test: `a_search_through_a_module_leaves_its_private_globs_alone`.
            if !self.module(module).globs.iter().any(|glob| is_visible(glob.1.visibility)) {
                continue;
            }
            let globs = self.glob_targets(module);
            for (target, _) in globs.leading_to(name, &krate.index, around()).filter(|glob| is_visible(glob.1)) {
                let needs = union(&needs, &target.needs);
                match target.res {
                    Res::Module(module) if module != from => match positions.entry(module) {
                        Entry::Vacant(slot) => {
                            slot.insert(queue.len());
                            queue.push((module, needs));
                        }
                        // Two globs lead to this module, say under `unix` and under `windows`. Either will do, so
                        // only the `cfg`s that both have are needed.
                        Entry::Occupied(known) => queue[*known.get()].1.retain(|id| needs.contains(id)),
                    },
                    Res::Adt(adt) if let Some(res) = self.variant(adt, name) => {
                        sides.add(Side { needs, res, is_guess: false })
                    }
                    Res::External(_) => sides.add(guess(needs)),
                    _ => {}
                }
            }
        }
        sides.into_list()
    }

    fn is_in(&self, res: Res, namespace: Namespace) -> bool {
        match res {
            Res::Module(_) | Res::Alias(_) | Res::Trait(_) => namespace == Namespace::Type,
            Res::Function(_) | Res::Static(_) => namespace == Namespace::Value,
            _ => true,
        }
    }

    pub(super) fn import(&self, module: ModuleId, path: &Path, cfg: Option<CfgId>, namespace: Namespace) -> SideList {
        let krate = &self.crate_of(module).index;
        let from_root =
            krate.edition == Edition::E2015 && !matches!(path.segments.first(), Some(&(sym::SELF | sym::SUPER)));
        self.sides(&Scope::of(if from_root { krate.id.root() } else { module }).under(cfg), path, namespace)
    }

    fn glob_targets(&self, id: ModuleId) -> Rc<Globs> {
        let known = &self.resolver.glob_targets;
        if let Some(targets) = known.borrow().get(&id) {
            return targets.clone();
        }
        // One glob may name what an earlier one brought in, so each is resolved with those before it in place.
        known.borrow_mut().insert(id, Rc::default());
        let krate = self.crate_of(id);
        for (path, gate) in &self.module(id).globs {
            let cfg = krate.cfg(gate.cfg);
            for side in self.import(id, path, cfg, Namespace::Type) {
                let mut known = known.borrow_mut();
                let globs = Rc::make_mut(known.entry(id).or_default());
                globs.add(&krate.index, side.needing(cfg.as_slice()), gate.visibility);
            }
            for failed in self.resolver.failed.take() {
                self.resolver.found.borrow_mut().remove(&failed);
            }
        }
        known.borrow()[&id].clone()
    }
}

fn is_windows_module(name: &str) -> bool {
    name.contains(char::is_lowercase) || name.len() <= 2
}
