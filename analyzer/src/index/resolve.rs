//! Name resolution.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::path::Root;
use super::{AdtId, AdtKind, AliasId, Binding, Extern, FnId, ModuleId, Origin, Path, Program, Scope, TraitId};
use crate::Edition;
use crate::limits::with_stack;
use crate::syntax::item::Visibility;
use crate::syntax::symbol::{Sym, sym};

/// Imports that lead to imports are followed this far.
const DEPTH: usize = 512;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Namespace {
    Type,
    Value,
}

/// What a path refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Res {
    Module(ModuleId),
    Adt(AdtId),
    Variant(AdtId, u16),
    Alias(AliasId),
    Trait(TraitId),
    Function(FnId),
    Static,
    /// An associated item of a type, which need not exist.
    Member(AdtId, Sym),
    /// An associated item of a trait or of a type that is not known, so that only its receiver can
    /// tell what it is.
    Dynamic(Sym),
    /// Something in a crate that was not read, by its last segment.
    External(Sym),
    /// Something in the standard library, or another modelled crate, that the model leaves out.
    Unmodelled(Sym),
}

impl Res {
    pub(super) fn as_adt(self) -> Option<AdtId> {
        if let Res::Adt(id) = self { Some(id) } else { None }
    }

    pub(super) fn as_function(self) -> Option<FnId> {
        if let Res::Function(id) = self { Some(id) } else { None }
    }
}

/// What a module has under a name.
#[derive(Clone, Copy)]
enum Found {
    Surely(Res),
    /// Nothing that was read, but it is open, or imports a glob from code that was not read.
    Perhaps,
    Nothing,
}

#[derive(Default)]
pub(super) struct Cache {
    found: RefCell<FxHashMap<(ModuleId, Sym, Namespace), Found>>,
    /// Lookups that failed in the present query. They may only have met themselves in a cycle, so
    /// they are forgotten when it ends.
    failed: RefCell<Vec<(ModuleId, Sym, Namespace)>>,
    depth: Cell<usize>,
}

impl Program {
    pub(super) fn extern_root(&self, target: Extern) -> Res {
        match target {
            Extern::Read(id) => Res::Module(self.crates[id].root),
            Extern::Named(name) => {
                self.models.get(&name).map_or(Res::External(name), |&id| Res::Module(self.crates[id].root))
            }
        }
    }

    /// The nearest module that is not a function body.
    fn named_module(&self, mut module: ModuleId) -> ModuleId {
        while let (true, Some(parent)) = (self.modules[module].is_block, self.modules[module].parent) {
            module = parent;
        }
        module
    }

    pub(crate) fn resolve(&self, scope: &Scope<'_>, path: &Path, namespace: Namespace) -> Option<Res> {
        let krate = &self.crates[self.modules[scope.module].krate];
        let at = |index: usize| if index + 1 == path.segments.len() { namespace } else { Namespace::Type };
        let (mut res, skip) = match &path.root {
            Root::Crate(id) => (Res::Module(self.crates[*id].root), 0),
            Root::Type(tokens) => (self.type_res(self.parse_ty(scope, tokens)), 0),
            Root::Global if krate.edition == Edition::E2015 => {
                (self.first_segment(&Scope::of(krate.root), *path.segments.first()?, at(0))?, 1)
            }
            Root::Global => {
                let name = *path.segments.first()?;
                (self.extern_root(krate.externs.get(&name).copied().unwrap_or(Extern::Named(name))), 1)
            }
            Root::Relative => (self.first_segment(scope, *path.segments.first()?, at(0))?, 1),
        };
        for (index, &name) in path.segments.iter().enumerate().skip(skip) {
            res = self.child(res, name, at(index))?;
        }
        Some(res)
    }

    fn type_res(&self, ty: super::TyId) -> Res {
        self.adt_of(ty).map_or(Res::Dynamic(sym::EMPTY), Res::Adt)
    }

    fn first_segment(&self, scope: &Scope<'_>, name: Sym, namespace: Namespace) -> Option<Res> {
        let krate = &self.crates[self.modules[scope.module].krate];
        match name {
            sym::CRATE => return Some(Res::Module(krate.root)),
            sym::SELF => return Some(Res::Module(self.named_module(scope.module))),
            sym::SUPER => return self.child(Res::Module(scope.module), name, namespace),
            sym::SELF_TYPE => return Some(scope.self_ty.map_or(Res::Dynamic(name), |ty| self.type_res(ty))),
            _ if namespace == Namespace::Type && scope.generic(name).is_some() => return Some(Res::Dynamic(name)),
            _ => {}
        }
        let mut perhaps = false;
        let inner = |&module: &ModuleId| self.modules[module].parent.filter(|_| self.modules[module].is_block);
        let prelude = self.library.as_ref().map(|library| library.prelude);
        for module in std::iter::successors(Some(scope.module), inner).chain(prelude) {
            match self.lookup(module, name, namespace) {
                Found::Surely(res) => return Some(res),
                Found::Perhaps => perhaps = true,
                Found::Nothing => {}
            }
        }
        if namespace == Namespace::Value {
            return perhaps.then_some(Res::External(name));
        }
        Some(self.extern_root(krate.externs.get(&name).copied().unwrap_or(Extern::Named(name))))
    }

    fn child(&self, parent: Res, name: Sym, namespace: Namespace) -> Option<Res> {
        Some(match parent {
            Res::Module(module) if name == sym::SUPER => {
                Res::Module(self.named_module(self.modules[self.named_module(module)].parent?))
            }
            Res::Module(module) => match self.lookup(module, name, namespace) {
                Found::Surely(res) => res,
                Found::Perhaps => Res::External(name),
                Found::Nothing if self.crates[self.modules[module].krate].origin == Origin::Model => {
                    Res::Unmodelled(name)
                }
                Found::Nothing => return None,
            },
            Res::Adt(adt) => self.variant(adt, name).unwrap_or(Res::Member(adt, name)),
            Res::Alias(alias) => return self.child(self.type_res(self.alias_ty(alias, &[])), name, namespace),
            Res::Trait(_) | Res::Dynamic(_) | Res::Member(..) => Res::Dynamic(name),
            // `Type::function` and `usize::function` are not C functions.
            Res::External(ty) | Res::Unmodelled(ty) if self.symbols.is_capitalised(ty) || self.is_number_type(ty) => {
                Res::Dynamic(name)
            }
            Res::External(_) => Res::External(name),
            Res::Unmodelled(_) => Res::Unmodelled(name),
            Res::Variant(..) | Res::Function(_) | Res::Static => return None,
        })
    }

    fn variant(&self, adt: AdtId, name: Sym) -> Option<Res> {
        (self.adts[adt].kind == AdtKind::Enum).then_some(())?;
        let index = self.variants(adt).iter().position(|variant| variant.name == name)?;
        Some(Res::Variant(adt, index as u16))
    }

    fn lookup(&self, module: ModuleId, name: Sym, namespace: Namespace) -> Found {
        let cache = &self.resolver;
        let key = (module, name, namespace);
        if let Some(&found) = cache.found.borrow().get(&key) {
            return found;
        } else if cache.depth.get() > DEPTH {
            return Found::Nothing;
        }
        cache.found.borrow_mut().insert(key, Found::Nothing);
        cache.depth.set(cache.depth.get() + 1);
        let found = with_stack(|| self.search(module, name, namespace));
        cache.depth.set(cache.depth.get() - 1);
        if cache.depth.get() == 0 {
            for failed in cache.failed.take() {
                cache.found.borrow_mut().remove(&failed);
            }
        } else if !matches!(found, Found::Surely(_)) {
            cache.failed.borrow_mut().push(key);
        }
        cache.found.borrow_mut().insert(key, found);
        found
    }

    /// Looks in the module, and then breadth first through the globs that it can see.
    fn search(&self, from: ModuleId, name: Sym, namespace: Namespace) -> Found {
        let mut found = Found::Nothing;
        let mut queue = vec![from];
        let mut next = 0;
        while let Some(&module) = queue.get(next) {
            next += 1;
            let visible = |visibility| {
                let mut around = std::iter::successors(Some(from), |&inner| self.modules[inner].parent);
                visibility != Visibility::Private || around.any(|outer| outer == module)
            };
            let bindings = self.modules[module].names.get(&name).into_iter().flatten();
            let mut unread = None;
            for (binding, _) in bindings.filter(|(_, visibility)| visible(*visibility)) {
                let res = match binding {
                    Binding::Item(res) => Some(*res),
                    Binding::Import(path) => self.import(module, path, namespace),
                };
                match res {
                    // What was not read could be in either namespace, so anything else comes first.
                    Some(Res::External(_) | Res::Unmodelled(_)) => unread = unread.or(res),
                    Some(res) if self.is_in(res, namespace) => return Found::Surely(res),
                    _ => {}
                }
            }
            if let Some(res) = unread {
                return Found::Surely(res);
            } else if self.modules[module].is_open {
                found = Found::Perhaps;
            }
            for &(target, _) in self.glob_targets(module).iter().filter(|(_, visibility)| visible(*visibility)) {
                match target {
                    Res::Module(module) if !queue.contains(&module) => queue.push(module),
                    Res::Adt(adt) => {
                        if let Some(variant) = self.variant(adt, name) {
                            return Found::Surely(variant);
                        }
                    }
                    Res::External(_) => found = Found::Perhaps,
                    _ => {}
                }
            }
        }
        found
    }

    fn is_in(&self, res: Res, namespace: Namespace) -> bool {
        match res {
            Res::Module(_) | Res::Alias(_) | Res::Trait(_) => namespace == Namespace::Type,
            Res::Function(_) | Res::Static => namespace == Namespace::Value,
            _ => true,
        }
    }

    fn import(&self, module: ModuleId, path: &Path, namespace: Namespace) -> Option<Res> {
        let krate = &self.crates[self.modules[module].krate];
        let from_root =
            krate.edition == Edition::E2015 && !matches!(path.segments.first(), Some(&(sym::SELF | sym::SUPER)));
        self.resolve(&Scope::of(if from_root { krate.root } else { module }), path, namespace)
    }

    fn glob_targets(&self, id: ModuleId) -> super::GlobTargets {
        let module = &self.modules[id];
        if let Some(targets) = module.glob_targets.borrow().clone() {
            return targets;
        }
        // One glob may name what an earlier one brought in.
        let mut targets = Vec::new();
        module.glob_targets.replace(Some(Rc::default()));
        for (path, visibility) in &module.globs {
            targets.extend(self.import(id, path, Namespace::Type).map(|res| (res, *visibility)));
            module.glob_targets.replace(Some(targets.as_slice().into()));
            for failed in self.resolver.failed.take() {
                self.resolver.found.borrow_mut().remove(&failed);
            }
        }
        targets.into()
    }
}
