//! Which macro a path means.
//!
//! This is apart from the resolver of other names for two reasons. It runs while the index is still
//! growing, when nothing can be remembered. And it has to know which unread crate a path leads into:
//! `anyhow::bail!` has a model, and `error_chain::bail!` has none.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{MacroDef, MacroId, Macros};
use crate::Edition;
use crate::base::files::Span;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::krate::{Binding, CrateId, CrateIndex, Extern, LocalItem, ModuleId};
use crate::index::models::{DISTINCTIVE_MACROS, NOT_IN_PRELUDE, macro_model};
use crate::index::path::{Path, Root};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::Tokens;

/// Where a macro is invoked.
#[derive(Clone, Copy)]
pub(in crate::index) struct MacroSite {
    pub(crate) module: ModuleId,
    pub(crate) cfg: Option<CfgId>,
    /// In a body: the function's position in its crate, and the invocation. Among items this is `None`, and
    /// every macro that is defined so far comes before.
    pub(crate) within: Option<(usize, Span)>,
}

/// One macro, or several if `#[cfg]` chooses: the first whose predicate holds is meant, and the last
/// has no predicate. There is none if the macro was not read.
pub(in crate::index) type Choices = SmallVec<[(Option<CfgId>, MacroId); 2]>;

/// The definitions of one name, the latest first.
type Definitions = SmallVec<[MacroId; 2]>;

#[derive(Clone)]
pub(super) enum Found {
    Known(Definitions),
    /// The name comes from a crate that was not read and has no model.
    Unread,
}

/// What a module has under a macro's name, apart from the `macro_rules!` above the invocation.
#[derive(Clone)]
pub(super) enum InScope {
    /// A `use` names it, which ends the search.
    Imported(Option<Found>),
    /// What the preludes and the globs have.
    Implied(Option<Found>),
}

/// What a macro's path can pass through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Module(ModuleId),
    /// Anywhere in a model. Their modules are ignored, so `snafu::prelude` has all of `snafu`.
    Model(CrateId),
    Unread,
}

impl<'a> Macros<'a> {
    pub(in crate::index) fn find(self, site: MacroSite, path: &Tokens) -> Choices {
        let writer = path.last().and_then(|name| self.writer(name.hygiene));
        let path = Path::parse(path);
        let mut search = Search {
            visible: self,
            holders: FxHashMap::default(),
            macros: FxHashMap::default(),
            exists: FxHashMap::default(),
        };
        let definitions = match (&path.root, &path.segments[..]) {
            (Root::Relative, &[name]) => search.plain(site, name, writer),
            _ => match search.path(site.module, &path, false) {
                Some(Found::Known(definitions)) => definitions,
                _ => Definitions::new(),
            },
        };
        // If a `#[cfg(unix)]` macro wrote this invocation, only the definitions for Unix can be meant.
        let cfg = self.cfgs.and(site.cfg, writer.and_then(|writer| self.cfg_of(writer)));
        let mut chosen = Choices::new();
        for &id in &definitions {
            let needs = self.cfg_of(self.definition(id));
            if self.cfgs.compatible(cfg, needs) {
                chosen.push((needs, id));
                if needs.is_none_or(|needs| !self.cfgs.compatible(cfg, Some(self.cfgs.not(needs)))) {
                    break;
                }
            }
        }
        match chosen.last_mut() {
            Some(last) => last.0 = None,
            None => chosen.extend(definitions.first().map(|&id| (None, id))),
        }
        chosen
    }

    fn around(self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), move |&inner| self.module(inner).parent)
    }

    /// The module, and those around it that share its names because it is a function's body.
    fn sharing_names(self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        self.krate(module.krate).sharing_names(module)
    }

    fn macros_named(self, krate: CrateId, name: Sym) -> impl Iterator<Item = MacroId> {
        self.krate(krate).macros.by_name.get(&name).into_iter().flatten().rev().copied()
    }

    /// The `macro_rules!` that come before the site: in a module around it, or in a `#[macro_use]` module of one.
    fn textual(self, site: MacroSite, name: Sym) -> Definitions {
        let spilling = &self.krate(site.module.krate).macros.spilling;
        let is_in_scope = |definition: &MacroDef| {
            let outermost = self.around(definition.module).find(|module| !spilling.contains(module));
            self.around(site.module).any(|module| Some(module) == outermost)
        };
        let comes_before = |definition: &MacroDef| match (site.within, definition.rules.first()) {
            (None, _) => true,
            (Some((_, at)), Some(first)) if definition.module == site.module && self.module(site.module).is_block => {
                let (first, at) = (self.files.current(first.span), self.files.current(at));
                first.file != at.file || first.start < at.start
            }
            (Some((function, _)), _) => definition.functions_before <= function,
        };
        let all = self.macros_named(site.module.krate, name);
        all.filter(|&id| is_in_scope(self.definition(id)) && comes_before(self.definition(id))).collect()
    }

    fn defined_by(self, krate: CrateId, name: Sym) -> Option<Found> {
        let definitions: Definitions = self.macros_named(krate, name).collect();
        (!definitions.is_empty()).then_some(Found::Known(definitions))
    }

    fn module_holder(self, module: ModuleId) -> Option<Holder> {
        let krate = self.try_crate(module.krate)?;
        Some(if krate.is_model { Holder::Model(krate.id) } else { Holder::Module(module) })
    }

    fn crate_holder(self, target: Extern) -> Option<Holder> {
        let name = match target {
            Extern::Read(id) => return self.module_holder(id.root()),
            Extern::Named(name) => name,
        };
        let of_macros = || self.finished.model(self.symbols.intern(macro_model(&self.symbols.text(name))?));
        Some(self.finished.model(name).or_else(of_macros).map_or(Holder::Unread, Holder::Model))
    }

    /// A last resort, for a file that is checked without the crate root that imports its macros.
    fn macro_anywhere(self, krate: CrateId, name: Sym) -> Option<Found> {
        let is_distinctive = DISTINCTIVE_MACROS.contains(&&*self.symbols.text(name));
        let is_visible = |other: &CrateIndex| match other.is_model {
            true => is_distinctive,
            false => self.krate(krate).externs.values().any(|&target| target == Extern::Read(other.id)),
        };
        let others = self.crates().filter(|other| other.macros.by_name.contains_key(&name) && is_visible(other));
        self.defined_by(krate, name).or_else(|| self.defined_by(others.last()?.id, name))
    }
}

/// One query. Its tables end cycles of imports: a name that is being looked up is not found.
struct Search<'a> {
    visible: Macros<'a>,
    holders: FxHashMap<(ModuleId, Sym), Option<Holder>>,
    macros: FxHashMap<(ModuleId, Sym), Option<Found>>,
    exists: FxHashMap<(Sym, bool), bool>,
}

impl Search<'_> {
    /// A name with no path.
    fn plain(&mut self, site: MacroSite, name: Sym, writer: Option<&MacroDef>) -> Definitions {
        let visible = self.visible;
        let (krate, std) = (site.module.krate, visible.finished.model(sym::STD));
        let home = writer.map(|writer| writer.module.krate);
        // A model's `assert!` is the standard one, whatever the user has under that name.
        if let Some(model) = home.filter(|&home| visible.krate(home).is_model)
            && let Some(Found::Known(own)) = visible.defined_by(model, name).or_else(|| visible.defined_by(std?, name))
        {
            return own;
        }
        let mut definitions = visible.textual(site, name);
        if definitions.iter().any(|&id| visible.definition(id).cfg.0.is_none()) {
            return definitions;
        }
        let found = match self.remembered_in_scope(site.module, name) {
            InScope::Imported(found) => found,
            InScope::Implied(found) => found
                .or_else(|| home.and_then(|home| visible.defined_by(home, name)).filter(|_| definitions.is_empty()))
                .or_else(|| visible.macro_anywhere(krate, name).filter(|_| definitions.is_empty())),
        };
        if let Some(Found::Known(more)) = found {
            let more: Definitions = more.into_iter().filter(|id| !definitions.contains(id)).collect();
            definitions.extend(more);
        }
        definitions
    }

    fn remembered_in_scope(&mut self, module: ModuleId, name: Sym) -> InScope {
        if self.visible.growing.is_some() {
            return self.in_scope(module, name);
        }
        let mut known = self.visible.expander.in_scope.borrow_mut();
        known.entry((module, name)).or_insert_with(|| self.in_scope(module, name)).clone()
    }

    fn in_scope(&mut self, module: ModuleId, name: Sym) -> InScope {
        let visible = self.visible;
        let standard = || {
            let found = visible.defined_by(visible.finished.model(sym::STD)?, name);
            found.filter(|_| !NOT_IN_PRELUDE.contains(&&*visible.symbols.text(name)))
        };
        match visible.sharing_names(module).find_map(|module| self.imported(module, name)) {
            // `use libc::write` imports no macro, and another crate's `assert_eq!` is much like the standard one.
            Some(Found::Unread) => InScope::Imported(standard()),
            Some(known) => InScope::Imported(Some(known)),
            // rustc refuses a glob that clashes with a prelude, so the slow search through globs can wait.
            None => InScope::Implied(
                (self.in_preludes(module.krate, name).or_else(standard))
                    .or_else(|| visible.sharing_names(module).find_map(|module| self.in_module(module, name))),
            ),
        }
    }

    fn in_preludes(&mut self, krate: CrateId, name: Sym) -> Option<Found> {
        let visible = self.visible;
        let holders = visible.krate(krate).macros.preludes.iter().rev().filter_map(|&it| visible.crate_holder(it));
        holders.filter(|&holder| holder != Holder::Unread).find_map(|holder| self.in_holder(holder, name))
    }

    /// The macro at a path that is written in `module`.
    fn path(&mut self, module: ModuleId, path: &Path, is_import: bool) -> Option<Found> {
        let visible = self.visible;
        match (&path.root, &path.segments[..]) {
            // `pub(crate) use name;` gives a path to a `macro_rules!`.
            (Root::Relative, &[name]) => {
                let definitions = visible.textual(MacroSite { module, cfg: None, within: None }, name);
                if !definitions.is_empty() {
                    return Some(Found::Known(definitions));
                }
                let krate = module.krate;
                let from = if visible.krate(krate).edition == Edition::E2015 { krate.root() } else { module };
                self.in_module(from, name).or_else(|| self.in_preludes(krate, name))
            }
            (root, [before @ .., name]) => {
                let holder = self.holder_at(module, root, before, is_import)?;
                self.in_holder(holder, *name)
            }
            _ => None,
        }
    }

    fn in_holder(&mut self, holder: Holder, name: Sym) -> Option<Found> {
        match holder {
            Holder::Module(module) => self.in_module(module, name),
            Holder::Model(krate) => self.visible.defined_by(krate, name),
            Holder::Unread => Some(Found::Unread),
        }
    }

    /// What the module's `use` items bring in by this name. With `#[cfg]` there can be several.
    fn imported(&mut self, module: ModuleId, name: Sym) -> Option<Found> {
        let mut all = None;
        for (binding, _) in self.visible.module(module).bindings(name) {
            let Binding::Import(path) = binding else { continue };
            match (self.path(module, path, true), &mut all) {
                (Some(Found::Known(more)), Some(Found::Known(known))) => {
                    let more: Definitions = more.into_iter().filter(|id| !known.contains(id)).collect();
                    known.extend(more);
                }
                (None, _) | (Some(Found::Unread), Some(_)) => {}
                (found, _) => all = found,
            }
        }
        all
    }

    fn in_module(&mut self, module: ModuleId, name: Sym) -> Option<Found> {
        if let Some(found) = self.macros.get(&(module, name)) {
            return found.clone();
        }
        self.macros.insert((module, name), None);
        let visible = self.visible;
        let found = with_stack(|| {
            // `#[macro_export]` puts a macro in its crate's root.
            let exported = || visible.defined_by(module.krate, name).filter(|_| module == module.krate.root());
            self.imported(module, name).or_else(exported).or_else(|| {
                let globs = self.globs(module, name, true).into_iter().filter(|&holder| holder != Holder::Unread);
                globs.into_iter().find_map(|holder| self.in_holder(holder, name))
            })
        });
        self.macros.insert((module, name), found.clone());
        found
    }

    /// What the module imports by glob, unless nothing anywhere has the name. Where every module
    /// says `use crate::*`, that test is far cheaper than following them all.
    fn globs(&mut self, module: ModuleId, name: Sym, is_macro: bool) -> Vec<Holder> {
        let visible = self.visible;
        let exists = || {
            (is_macro && visible.crates().any(|krate| krate.macros.by_name.contains_key(&name)))
                || visible.crates().any(|krate| krate.modules_binding(name).len() > 0)
        };
        if visible.module(module).globs.is_empty() || !*self.exists.entry((name, is_macro)).or_insert_with(exists) {
            return Vec::new();
        }
        let paths = visible.module(module).globs.iter().map(|glob| &glob.0);
        paths.filter_map(|path| self.holder_at(module, &path.root, &path.segments, true)).collect()
    }

    fn holder_at(&mut self, module: ModuleId, root: &Root, segments: &[Sym], is_import: bool) -> Option<Holder> {
        let visible = self.visible;
        let id = module.krate;
        let krate = visible.krate(id);
        let named = |module| visible.sharing_names(module).last();
        let (mut holder, rest) = match (root, segments) {
            (Root::Crate(home), _) => (visible.module_holder(home.root())?, segments),
            (Root::Type(_), _) => return None,
            (_, []) => (Holder::Module(id.root()), segments),
            (_, [sym::CRATE, rest @ ..]) => (Holder::Module(id.root()), rest),
            (_, [sym::SELF, rest @ ..]) => (Holder::Module(named(module)?), rest),
            (_, [sym::SUPER, ..]) => (Holder::Module(module), segments),
            (_, [first, rest @ ..]) => {
                let is_global = matches!(root, Root::Global);
                let from = if krate.edition == Edition::E2015 && (is_import || is_global) { id.root() } else { module };
                let own = match is_global && krate.edition > Edition::E2015 {
                    true => None,
                    false => visible.sharing_names(from).find_map(|module| self.child(module, *first)),
                };
                (own.or_else(|| visible.crate_holder(krate.extern_named(*first)))?, rest)
            }
        };
        for &name in rest {
            holder = match holder {
                Holder::Module(module) if name == sym::SUPER => {
                    Holder::Module(named(visible.module(named(module)?).parent?)?)
                }
                Holder::Module(module) => self.child(module, name)?,
                Holder::Model(_) | Holder::Unread => break,
            };
        }
        Some(holder)
    }

    /// The module or crate that a module has under a name.
    fn child(&mut self, module: ModuleId, name: Sym) -> Option<Holder> {
        if let Some(&found) = self.holders.get(&(module, name)) {
            return found;
        }
        self.holders.insert((module, name), None);
        let visible = self.visible;
        let found = with_stack(|| {
            let bindings = visible.module(module).bindings(name);
            let own = bindings.iter().find_map(|(binding, _)| match binding {
                Binding::Item(LocalItem::Module(module)) => visible.module_holder(*module),
                Binding::Item(LocalItem::Crate(target)) => visible.crate_holder(*target),
                Binding::Item(_) => None,
                Binding::Import(path) => self.holder_at(module, &path.root, &path.segments, true),
            });
            // Most paths start with `std`, which no glob hides.
            if own.is_some() || visible.finished.model(name).is_some() {
                return own;
            }
            self.globs(module, name, false).into_iter().find_map(|holder| match holder {
                Holder::Module(inner) => self.child(inner, name),
                Holder::Model(_) | Holder::Unread => None,
            })
        });
        self.holders.insert((module, name), found);
        found
    }
}
