//! The macros that a program defines, and which of them a name means.

use std::cell::{Cell, OnceCell, RefCell};

use super::collect::Context;
use super::{CrateId, Extern, MacroId, ModuleId, Origin, Program, Res};
use crate::Edition;
use crate::id::{Id, Table};
use crate::limits::Refusal;
use crate::syntax::files::Span;
use crate::syntax::macros::{Expansion, Macro};
use crate::syntax::symbol::Sym;
use crate::syntax::token::{Hygiene, Token, Tokens};

#[derive(Default)]
pub(super) struct Macros {
    definitions: Table<MacroId, MacroDef>,
    /// The modules and crates that are marked `#[macro_use]`, each with the crate that does so.
    imported: Vec<(CrateId, Res)>,
    /// Each macro that was invoked and where, by the hygiene of its expansion less one.
    invocations: RefCell<Vec<(MacroId, Span)>>,
}

struct MacroDef {
    module: ModuleId,
    rules: Tokens,
    parsed: OnceCell<Macro>,
    /// How often it has used up a budget. Each time is costly, so it gets few chances.
    overruns: Cell<u8>,
}

impl Program {
    /// Records `#[macro_use] mod name;` or `#[macro_use] extern crate name;`.
    pub(super) fn import_macros(&mut self, krate: CrateId, from: Res) {
        self.macros.imported.push((krate, from));
    }

    pub(super) fn define_macro(&mut self, name: Sym, rules: Tokens, context: &Context) {
        let definition = MacroDef { module: context.module, rules, parsed: OnceCell::new(), overruns: Cell::new(0) };
        let id = self.macros.definitions.push(definition);
        self.crates[self.modules[context.module].krate].macros.entry(name).or_default().push(id);
    }

    /// The macro that `name` means in `module`: the nearest, then any of the crate's, then any of
    /// the crates that it can see.
    pub(crate) fn find_macro(&self, module: ModuleId, name: Sym) -> Option<MacroId> {
        let krate = &self.crates[self.modules[module].krate];
        if let Some(own) = krate.macros.get(&name) {
            let mut around = std::iter::successors(Some(module), |&inner| self.modules[inner].parent);
            let nearest = around.find_map(|scope| own.iter().rfind(|&&id| self.macros.definitions[id].module == scope));
            return nearest.or(own.last()).copied();
        }
        let visible = |id: CrateId| {
            self.crates[id].origin == Origin::Model
                || krate.externs.values().any(|other| matches!(other, Extern::Read(read) if *read == id))
        };
        let defined = self.crates.iter().filter_map(|(id, other)| Some((id, *other.macros.get(&name)?.last()?)));
        defined.filter(|&(id, _)| visible(id)).last().map(|(_, found)| found)
    }

    /// The name and the rules of every macro that is not a model's.
    pub(crate) fn macro_definitions(&self) -> impl Iterator<Item = (Sym, &Tokens)> {
        let named =
            self.crates.iter().filter(|(_, krate)| krate.origin != Origin::Model).flat_map(|(_, krate)| &krate.macros);
        named.flat_map(move |(&name, all)| all.iter().map(move |&id| (name, &self.macros.definitions[id].rules)))
    }

    pub(crate) fn expand(
        &self,
        id: MacroId,
        arguments: &Tokens,
        invocation: Span,
        budget: &mut usize,
    ) -> Result<Option<(Tokens, Hygiene)>, Refusal> {
        let definition = &self.macros.definitions[id];
        self.macros.invocations.borrow_mut().push((id, invocation));
        let hygiene = Hygiene(self.macros.invocations.borrow().len() as u32);
        let home = self.modules[definition.module].krate.index() as u32;
        let parsed = definition.parsed.get_or_init(|| Macro::parse(&definition.rules, &self.symbols));
        (definition.overruns.get() < 3).then_some(()).ok_or(Refusal::Macro)?;
        let expanded = parsed.expand(arguments, Expansion { symbols: &self.symbols, hygiene, home, budget });
        Ok(expanded.inspect_err(|_| definition.overruns.update(|count| count + 1))?.map(|tokens| (tokens, hygiene)))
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
    #[allow(dead_code)]
    pub(crate) fn edition_of(&self, hygiene: Hygiene) -> Option<Edition> {
        let krate = &self.crates[self.modules[self.writer(hygiene)?.module].krate];
        (krate.origin != Origin::Model).then_some(krate.edition)
    }

    /// The first token of the rules of the macro that wrote a token.
    #[allow(dead_code)]
    pub(crate) fn macro_definition_site(&self, hygiene: Hygiene) -> Option<Token> {
        self.writer(hygiene)?.rules.first().copied()
    }
}
