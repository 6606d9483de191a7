//! Which macro a path means.
//!
//! This is apart from the resolver of other names for two reasons. It runs while the index is still
//! growing, so nothing can be remembered. And it has to know which unread crate a path leads into:
//! `anyhow::bail!` has a model, and `error_chain::bail!` has none.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::MacroDef;
use crate::Edition;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::models::{DISTINCTIVE_MACROS, NOT_IN_PRELUDE, macro_model};
use crate::index::path::Root;
use crate::index::{Binding, CrateId, CrateRole, Extern, FnId, MacroId, ModuleId, Path, Program, Res};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::Tokens;

/// Where a macro is invoked.
#[derive(Clone, Copy)]
pub(in crate::index) struct MacroSite {
    pub(crate) module: ModuleId,
    pub(crate) cfg: Option<CfgId>,
    /// The function, and the place in it. Among items, all that is defined so far comes before.
    pub(crate) within: Option<(FnId, Span)>,
}

/// One macro, or several if `#[cfg]` chooses: the first whose predicate holds is meant, and the last
/// has no predicate. There is none if the macro was not read.
type Choices = SmallVec<[(Option<CfgId>, MacroId); 2]>;

/// The definitions of one name, the latest first.
type Definitions = SmallVec<[MacroId; 2]>;

#[derive(Clone)]
enum Found {
    Known(Definitions),
    /// The name comes from a crate that was not read and has no model.
    Unread,
}

/// What a macro's path can pass through.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Module(ModuleId),
    /// Anywhere in a model. Their modules are ignored, so `snafu::prelude` has all of `snafu`.
    Model(CrateId),
    Unread,
}

impl Program {
    /// The macro that `path` names at a place in a function.
    pub(crate) fn find_macro_in(&self, id: FnId, at: Span, path: &Tokens) -> Choices {
        let function = &self.functions[id];
        self.find_macro(MacroSite { module: function.module, cfg: function.cfg, within: Some((id, at)) }, path)
    }

    pub(in crate::index) fn find_macro(&self, site: MacroSite, path: &Tokens) -> Choices {
        let writer = path.last().and_then(|name| self.writer(name.hygiene));
        let path = Path::parse(path);
        let mut search = Search {
            program: self,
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
        // What one twin writes is only ever compiled with the twins of its own configuration.
        let cfg = self.cfgs.and(site.cfg, writer.and_then(|writer| writer.cfg));
        let mut chosen = Choices::new();
        for &id in &definitions {
            let needs = self.macros.definitions[id].cfg;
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

    fn around(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| self.modules[inner].parent)
    }

    /// The module, and those around it that share its names because it is a function's body.
    fn sharing_names(&self, module: ModuleId) -> impl Iterator<Item = ModuleId> {
        std::iter::successors(Some(module), |&inner| {
            self.modules[inner].parent.filter(|_| self.modules[inner].is_block)
        })
    }

    fn macros_named(&self, krate: CrateId, name: Sym) -> impl Iterator<Item = MacroId> {
        self.crates[krate].macros.get(&name).into_iter().flatten().rev().copied()
    }

    /// The `macro_rules!` that come before the site, in a module around it or one that spills into such.
    fn textual(&self, site: MacroSite, name: Sym) -> Definitions {
        let is_in_scope = |definition: &MacroDef| {
            let outermost = self.around(definition.module).find(|module| !self.macros.spilling.contains(module));
            self.around(site.module).any(|module| Some(module) == outermost)
        };
        let comes_before = |definition: &MacroDef| match (site.within, definition.rules.first()) {
            (None, _) => true,
            (Some((_, at)), Some(first)) if definition.module == site.module && self.modules[site.module].is_block => {
                let (first, at) = (self.files.current(first.span), self.files.current(at));
                first.file != at.file || first.start < at.start
            }
            (Some((function, _)), _) => definition.functions_before <= function.index(),
        };
        let all = self.macros_named(self.modules[site.module].krate, name);
        all.filter(|&id| is_in_scope(&self.macros.definitions[id]) && comes_before(&self.macros.definitions[id]))
            .collect()
    }

    fn defined_by(&self, krate: CrateId, name: Sym) -> Option<Found> {
        let definitions: Definitions = self.macros_named(krate, name).collect();
        (!definitions.is_empty()).then_some(Found::Known(definitions))
    }

    fn as_holder(&self, res: Res) -> Option<Holder> {
        match res {
            Res::Module(module) => {
                let krate = self.modules[module].krate;
                Some(if self.crates[krate].role == CrateRole::Model {
                    Holder::Model(krate)
                } else {
                    Holder::Module(module)
                })
            }
            Res::External(name) => {
                let model = macro_model(&self.symbols.text(name)).map(|model| self.symbols.intern(model));
                Some(model.and_then(|model| self.models.get(&model)).map_or(Holder::Unread, |&id| Holder::Model(id)))
            }
            _ => None,
        }
    }

    fn extern_holder(&self, krate: CrateId, name: Sym) -> Option<Holder> {
        self.as_holder(self.extern_root(self.crates[krate].externs.get(&name).copied().unwrap_or(Extern::Named(name))))
    }

    /// A last resort, for a file that is checked without the crate root that imports its macros.
    fn macro_anywhere(&self, krate: CrateId, name: Sym) -> Option<Found> {
        let is_distinctive = DISTINCTIVE_MACROS.contains(&&*self.symbols.text(name));
        let is_visible = |id: CrateId| match self.crates[id].role {
            CrateRole::Model => is_distinctive,
            _ => self.crates[krate].externs.values().any(|other| matches!(other, Extern::Read(read) if *read == id)),
        };
        let others = self.crates.iter().filter(|(id, other)| other.macros.contains_key(&name) && is_visible(*id));
        self.defined_by(krate, name).or_else(|| self.defined_by(others.last()?.0, name))
    }
}

/// One query. Its tables end cycles of imports: a name that is being looked up is not found.
struct Search<'a> {
    program: &'a Program,
    holders: FxHashMap<(ModuleId, Sym), Option<Holder>>,
    macros: FxHashMap<(ModuleId, Sym), Option<Found>>,
    exists: FxHashMap<(Sym, bool), bool>,
}

impl Search<'_> {
    /// A name with no path.
    fn plain(&mut self, site: MacroSite, name: Sym, writer: Option<&MacroDef>) -> Definitions {
        let program = self.program;
        let (krate, std) = (program.modules[site.module].krate, program.models.get(&sym::STD).copied());
        let home = writer.map(|writer| program.modules[writer.module].krate);
        // A model's `assert!` is the standard one, whatever the user has under that name.
        if let Some(model) = home.filter(|&home| program.crates[home].role == CrateRole::Model)
            && let Some(Found::Known(own)) = program.defined_by(model, name).or_else(|| program.defined_by(std?, name))
        {
            return own;
        }
        let mut definitions = program.textual(site, name);
        if definitions.iter().any(|&id| program.macros.definitions[id].cfg.is_none()) {
            return definitions;
        }
        let standard =
            || program.defined_by(std?, name).filter(|_| !NOT_IN_PRELUDE.contains(&&*program.symbols.text(name)));
        let found = match program.sharing_names(site.module).find_map(|module| self.imported(module, name)) {
            // `use libc::write` imports no macro, and another crate's `assert_eq!` is much like the standard one.
            Some(Found::Unread) => standard(),
            Some(known) => Some(known),
            // rustc refuses a glob that clashes with a prelude, so the slow search through globs can wait.
            None => (self.in_preludes(krate, name).or_else(standard))
                .or_else(|| program.sharing_names(site.module).find_map(|module| self.in_module(module, name)))
                .or_else(|| home.and_then(|home| program.defined_by(home, name)).filter(|_| definitions.is_empty()))
                .or_else(|| program.macro_anywhere(krate, name).filter(|_| definitions.is_empty())),
        };
        if let Some(Found::Known(more)) = found {
            let more: Definitions = more.into_iter().filter(|id| !definitions.contains(id)).collect();
            definitions.extend(more);
        }
        definitions
    }

    fn in_preludes(&mut self, krate: CrateId, name: Sym) -> Option<Found> {
        let program = self.program;
        let holders = program.macros.preludes.get(&krate)?.iter().rev().filter_map(|&res| program.as_holder(res));
        holders.filter(|&holder| holder != Holder::Unread).find_map(|holder| self.in_holder(holder, name))
    }

    /// The macro at a path that is written in `module`.
    fn path(&mut self, module: ModuleId, path: &Path, is_import: bool) -> Option<Found> {
        let program = self.program;
        match (&path.root, &path.segments[..]) {
            // `pub(crate) use name;` gives a path to a `macro_rules!`.
            (Root::Relative, &[name]) => {
                let definitions = program.textual(MacroSite { module, cfg: None, within: None }, name);
                if !definitions.is_empty() {
                    return Some(Found::Known(definitions));
                }
                let krate = program.modules[module].krate;
                let from =
                    if program.crates[krate].edition == Edition::E2015 { program.crates[krate].root } else { module };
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
            Holder::Model(krate) => self.program.defined_by(krate, name),
            Holder::Unread => Some(Found::Unread),
        }
    }

    /// What the module's `use` items bring in by this name. With `#[cfg]` there can be several.
    fn imported(&mut self, module: ModuleId, name: Sym) -> Option<Found> {
        let mut all = None;
        for (binding, _) in self.program.modules[module].names.get(&name).into_iter().flatten() {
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
        let program = self.program;
        let found = with_stack(|| {
            // `#[macro_export]` puts a macro in its crate's root.
            let exported = || {
                program.modules[module]
                    .parent
                    .is_none()
                    .then(|| program.defined_by(program.modules[module].krate, name))?
            };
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
        let program = self.program;
        let exists = || {
            (is_macro && program.crates.iter().any(|(_, krate)| krate.macros.contains_key(&name)))
                || program.modules.iter().any(|(_, module)| module.names.contains_key(&name))
        };
        if program.modules[module].globs.is_empty() || !*self.exists.entry((name, is_macro)).or_insert_with(exists) {
            return Vec::new();
        }
        let paths = program.modules[module].globs.iter().map(|glob| &glob.0);
        paths.filter_map(|path| self.holder_at(module, &path.root, &path.segments, true)).collect()
    }

    fn holder_at(&mut self, module: ModuleId, root: &Root, segments: &[Sym], is_import: bool) -> Option<Holder> {
        let program = self.program;
        let id = program.modules[module].krate;
        let krate = &program.crates[id];
        let named = |module| program.sharing_names(module).last();
        let (mut holder, rest) = match (root, segments) {
            (Root::Crate(home), _) => (program.as_holder(Res::Module(program.crates[*home].root))?, segments),
            (Root::Type(_), _) => return None,
            (_, []) => (Holder::Module(krate.root), segments),
            (_, [sym::CRATE, rest @ ..]) => (Holder::Module(krate.root), rest),
            (_, [sym::SELF, rest @ ..]) => (Holder::Module(named(module)?), rest),
            (_, [sym::SUPER, ..]) => (Holder::Module(module), segments),
            (_, [first, rest @ ..]) => {
                let is_global = matches!(root, Root::Global);
                let from =
                    if krate.edition == Edition::E2015 && (is_import || is_global) { krate.root } else { module };
                let own = match is_global && krate.edition > Edition::E2015 {
                    true => None,
                    false => program.sharing_names(from).find_map(|module| self.child(module, *first)),
                };
                (own.or_else(|| program.extern_holder(id, *first))?, rest)
            }
        };
        for &name in rest {
            holder = match holder {
                Holder::Module(module) if name == sym::SUPER => {
                    Holder::Module(named(program.modules[named(module)?].parent?)?)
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
        let program = self.program;
        let found = with_stack(|| {
            let bindings = program.modules[module].names.get(&name).into_iter().flatten();
            let own = bindings.into_iter().find_map(|(binding, _)| match binding {
                Binding::Item(res) => program.as_holder(*res),
                Binding::Import(path) => self.holder_at(module, &path.root, &path.segments, true),
            });
            // Most paths start with `std`, which no glob hides.
            if own.is_some() || program.models.contains_key(&name) {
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
