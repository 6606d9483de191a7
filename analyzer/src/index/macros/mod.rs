//! The macros that a program defines, and what an invocation of one stands for.

mod builtin;
mod lookup;

use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use super::collect::Context;
use super::{CrateId, CrateRole, MacroId, ModuleId, Program, Res};
use crate::Edition;
use crate::base::files::Span;
use crate::base::id::{Id, Table};
use crate::base::limits::Refusal;
use crate::base::symbol::Sym;
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::macros::{Expanded, Expansion, Macro};
use crate::syntax::token::{Hygiene, Token, Tokens};
use builtin::Builtin;
pub(super) use lookup::MacroSite;

/// How often a macro may use up a budget. Each time is costly, so after that it is refused at once.
const OVERRUNS: u8 = 3;

#[derive(Default)]
pub(super) struct Macros {
    definitions: Table<MacroId, MacroDef>,
    /// The modules that are marked `#[macro_use]`, whose macros stay in scope after them.
    spilling: FxHashSet<ModuleId>,
    /// What each crate names with `#[macro_use] extern crate`.
    preludes: FxHashMap<CrateId, Vec<Res>>,
    /// Each macro that was invoked and where, by the hygiene of its expansion less one.
    invocations: RefCell<Vec<(MacroId, Span)>>,
}

struct MacroDef {
    module: ModuleId,
    cfg: Option<CfgId>,
    /// How many functions come before it, and so cannot see it.
    functions_before: usize,
    rules: Tokens,
    builtin: Option<Builtin>,
    parsed: OnceCell<Macro>,
    overruns: Cell<u8>,
}

impl Program {
    /// Records `#[macro_use] mod name;` or `#[macro_use] extern crate name;`.
    pub(super) fn import_macros(&mut self, krate: CrateId, from: Res) {
        match from {
            Res::Module(module) if self.modules[module].krate == krate => _ = self.macros.spilling.insert(module),
            _ => self.macros.preludes.entry(krate).or_default().push(from),
        }
    }

    pub(super) fn define_macro(&mut self, name: Sym, rules: Tokens, context: &Context) {
        let krate = &mut self.crates[self.modules[context.module].krate];
        let builtin = match rules[..] {
            [word] if krate.role == CrateRole::Model => Builtin::named(&self.symbols.text(word.sym)),
            _ => None,
        };
        let id = self.macros.definitions.push(MacroDef {
            module: context.module,
            cfg: context.cfg,
            functions_before: self.functions.len(),
            rules,
            builtin,
            parsed: OnceCell::new(),
            overruns: Cell::new(0),
        });
        krate.macros.entry(name).or_default().push(id);
    }

    /// The name and the rules of every macro that is not a model's.
    pub(crate) fn macro_definitions(&self) -> impl Iterator<Item = (Sym, &Tokens)> {
        let named =
            self.crates.iter().filter(|(_, krate)| krate.role != CrateRole::Model).flat_map(|(_, krate)| &krate.macros);
        named.flat_map(move |(&name, all)| all.iter().map(move |&id| (name, &self.macros.definitions[id].rules)))
    }

    pub(crate) fn expand(
        &self,
        id: MacroId,
        arguments: &Tokens,
        invocation: Span,
        budget: &mut usize,
    ) -> Result<Expanded, Refusal> {
        let definition = &self.macros.definitions[id];
        self.macros.invocations.borrow_mut().push((id, invocation));
        let hygiene = Hygiene(self.macros.invocations.borrow().len() as u32);
        let home = self.modules[definition.module].krate.index() as u32;
        let how = Expansion { symbols: &self.symbols, hygiene, home, budget };
        if let Some(builtin) = definition.builtin {
            return builtin.expand(self, arguments, definition.rules[0].span, how);
        } else if definition.overruns.get() >= OVERRUNS {
            return Err(Refusal::Macro);
        }
        let parsed = definition.parsed.get_or_init(|| Macro::parse(&definition.rules, &self.symbols));
        let code = parsed.expand(arguments, how).inspect_err(|_| definition.overruns.update(|count| count + 1))?;
        Ok(code.map_or(Expanded::Unread, |code| Expanded::Code(code, hygiene)))
    }

    /// Where the macro that wrote a token was invoked.
    pub(crate) fn invocation(&self, hygiene: Hygiene) -> Option<Span> {
        Some(self.macros.invocations.borrow()[hygiene.0.checked_sub(1)? as usize].1)
    }

    fn writer(&self, hygiene: Hygiene) -> Option<&MacroDef> {
        let (id, _) = self.macros.invocations.borrow()[hygiene.0.checked_sub(1)? as usize];
        Some(&self.macros.definitions[id])
    }

    /// The edition of the crate that defines the macro that wrote a token. A model has none.
    pub(crate) fn edition_of(&self, hygiene: Hygiene) -> Option<Edition> {
        let krate = &self.crates[self.modules[self.writer(hygiene)?.module].krate];
        (krate.role != CrateRole::Model).then_some(krate.edition)
    }

    /// The first token of the rules of the macro that wrote a token.
    pub(crate) fn macro_definition_site(&self, hygiene: Hygiene) -> Option<Token> {
        self.writer(hygiene)?.rules.first().copied()
    }
}
