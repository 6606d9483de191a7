//! The macros that crates define, and what an invocation of one stands for.

mod builtin;
mod lookup;

use std::cell::RefCell;
use std::sync::OnceLock;

use rustc_hash::{FxHashMap, FxHashSet};

use super::crates::CrateSet;
use super::krate::{CrateId, CrateIndex, Extern, LocalCfg, Module, ModuleId};
use crate::Edition;
use crate::base::bounds::MACRO_OVERRUNS;
use crate::base::files::{Files, Span};
use crate::base::id::{Table, ids};
use crate::base::limits::Refusal;
use crate::base::symbol::{Sym, Symbols};
use crate::base::sync::Counter;
use crate::syntax::rust::cfg::{CfgId, Cfgs};
use crate::syntax::rust::macros::{Expanded, Expansion, Macro};
use crate::syntax::token::{Hygiene, Token, Tokens};
use builtin::Builtin;
use lookup::InScope;
pub(super) use lookup::{Choices, MacroSite};

ids!(LocalMacroId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MacroId {
    krate: CrateId,
    local: LocalMacroId,
}

/// The macros of one crate.
#[derive(Default)]
pub(super) struct MacroTable {
    definitions: Table<LocalMacroId, MacroDef>,
    by_name: FxHashMap<Sym, Vec<MacroId>>,
    /// The modules that are marked `#[macro_use]`, whose macros stay in scope after them.
    pub(super) spilling: FxHashSet<ModuleId>,
    /// What the crate names with `#[macro_use] extern crate`.
    pub(super) preludes: Vec<Extern>,
}

struct MacroDef {
    name: Sym,
    module: ModuleId,
    cfg: LocalCfg,
    /// How many of the crate's functions come before it, and so cannot see it.
    functions_before: usize,
    rules: Tokens,
    parsed: OnceLock<Macro>,
}

impl MacroTable {
    pub(super) fn define(
        &mut self,
        name: Sym,
        rules: Tokens,
        module: ModuleId,
        cfg: LocalCfg,
        functions_before: usize,
    ) {
        let local =
            self.definitions.push(MacroDef { name, module, cfg, functions_before, rules, parsed: OnceLock::new() });
        self.by_name.entry(name).or_default().push(MacroId { krate: module.krate, local });
    }

    /// The name and the rules of each macro, in the order of their definitions.
    pub(super) fn rules(&self) -> impl Iterator<Item = (Sym, &Tokens)> {
        self.definitions.iter().map(|(_, definition)| (definition.name, &definition.rules))
    }
}

/// What is remembered of the invocations that were expanded.
#[derive(Default)]
pub(super) struct Expansions {
    /// Each macro that was invoked and where, by the hygiene of its expansion.
    invocations: FxHashMap<Hygiene, (MacroId, Span)>,
    /// How often each macro has used up a budget.
    overruns: FxHashMap<MacroId, u8>,
}

/// Numbers and records the expansions among one crate's items, or in one package's bodies.
pub(super) struct Expander {
    hygienes: Counter,
    done: RefCell<Expansions>,
    /// Filled only for bodies, when no crate grows any more.
    in_scope: RefCell<FxHashMap<(ModuleId, Sym), InScope>>,
}

impl Expander {
    /// The tokens go into a shared index, so all crates take their numbers from one counter.
    pub(super) fn for_items(hygienes: &Counter) -> Expander {
        Expander { hygienes: hygienes.clone(), done: RefCell::default(), in_scope: RefCell::default() }
    }

    /// These come after any expansion among items, so they have the upper half of the numbers.
    pub(super) fn for_bodies() -> Expander {
        Expander {
            hygienes: Counter::starting_at(u32::MAX / 2),
            done: RefCell::default(),
            in_scope: RefCell::default(),
        }
    }

    pub(super) fn finish(self) -> Expansions {
        self.done.into_inner()
    }

    pub(super) fn learn(&mut self, earlier: &Expansions) {
        let done = self.done.get_mut();
        done.invocations.extend(&earlier.invocations);
        for (&id, &count) in &earlier.overruns {
            let total = done.overruns.entry(id).or_default();
            *total = total.saturating_add(count);
        }
    }

    fn invocation(&self, hygiene: Hygiene) -> Option<(MacroId, Span)> {
        if hygiene == Hygiene::default() {
            return None;
        }
        self.done.borrow().invocations.get(&hygiene).copied()
    }
}

/// The macros that some code can see: those among a crate's items while it is indexed, or in a package's bodies.
#[derive(Clone, Copy)]
pub(super) struct Macros<'a> {
    pub(super) finished: &'a CrateSet,
    /// The crate that is being indexed, whose predicates are those of `cfgs`.
    pub(super) growing: Option<&'a CrateIndex>,
    pub(super) symbols: &'a Symbols,
    pub(super) files: &'a Files,
    pub(super) cfgs: &'a Cfgs,
    pub(super) expander: &'a Expander,
}

impl<'a> Macros<'a> {
    fn crates(self) -> impl Iterator<Item = &'a CrateIndex> {
        self.finished.iter().map(|index| &**index).chain(self.growing)
    }

    fn try_crate(self, id: CrateId) -> Option<&'a CrateIndex> {
        self.growing.filter(|own| own.id == id).or_else(|| Some(self.finished.get(id)?))
    }

    fn krate(self, id: CrateId) -> &'a CrateIndex {
        self.try_crate(id).expect("a module or a macro is found only in a crate that is visible")
    }

    fn module(self, id: ModuleId) -> &'a Module {
        self.krate(id.krate).module(id)
    }

    fn definition(self, id: MacroId) -> &'a MacroDef {
        &self.krate(id.krate).macros.definitions[id.local]
    }

    /// Where the macro is defined, as a predicate of `self.cfgs`.
    fn cfg_of(self, definition: &MacroDef) -> Option<CfgId> {
        let local = definition.cfg.0?;
        let finished = self.finished.get(definition.module.krate);
        Some(finished.map_or(local, |index| self.cfgs.import(&index.cfgs, local)))
    }

    fn builtin(self, definition: &MacroDef) -> Option<Builtin> {
        match definition.rules[..] {
            [word] if self.krate(definition.module.krate).is_model => Builtin::named(&self.symbols.text(word.sym)),
            _ => None,
        }
    }

    pub(super) fn expand(
        self,
        id: MacroId,
        arguments: &Tokens,
        invocation: Span,
        budget: &mut usize,
    ) -> Result<Expanded, Refusal> {
        let (definition, done) = (self.definition(id), &self.expander.done);
        let hygiene = Hygiene(self.expander.hygienes.take() + 1);
        done.borrow_mut().invocations.insert(hygiene, (id, invocation));
        let how = Expansion { symbols: self.symbols, hygiene, home: id.krate.0, budget };
        if let Some(builtin) = self.builtin(definition) {
            return builtin.expand(self, arguments, definition.rules[0].span, how);
        } else if done.borrow().overruns.get(&id).is_some_and(|&count| count >= MACRO_OVERRUNS) {
            return Err(Refusal::Macro);
        }
        let parsed = definition.parsed.get_or_init(|| Macro::parse(&definition.rules, self.symbols));
        let code =
            parsed.expand(arguments, how).inspect_err(|_| *done.borrow_mut().overruns.entry(id).or_default() += 1)?;
        // What a macro writes among items stays in the index. In a body it is lowered and dropped.
        let code = if self.growing.is_some() { code.as_ref().map(Tokens::trimmed) } else { code };
        Ok(code.map_or(Expanded::Unread, |code| Expanded::Code(code, hygiene)))
    }

    /// Where the macro that wrote a token was invoked.
    pub(super) fn invocation(self, hygiene: Hygiene) -> Option<Span> {
        Some(self.expander.invocation(hygiene)?.1)
    }

    fn writer(self, hygiene: Hygiene) -> Option<&'a MacroDef> {
        Some(self.definition(self.expander.invocation(hygiene)?.0))
    }

    /// The edition of the crate that defines the macro that wrote a token. A model has none.
    pub(super) fn edition_of(self, hygiene: Hygiene) -> Option<Edition> {
        let krate = self.krate(self.writer(hygiene)?.module.krate);
        (!krate.is_model).then_some(krate.edition)
    }

    /// The first token of the rules of the macro that wrote a token.
    pub(super) fn definition_site(self, hygiene: Hygiene) -> Option<Token> {
        self.writer(hygiene)?.rules.first().copied()
    }
}
