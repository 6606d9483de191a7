//! Macro invocations among items.

use super::collect::Context;
use super::load::Loader;
use crate::limits::{MACRO_DEPTH, MACRO_TOKENS, Refusal};
use crate::syntax::item;
use crate::syntax::symbol::sym;
use crate::syntax::token::{Token, Tokens};

/// An invocation of a macro that had not been defined when it was met.
pub(super) struct Deferred(Token, Tokens, Context);

impl Loader<'_> {
    /// `path` is all that comes before the `!`.
    pub(super) fn invoke(&mut self, path: Tokens, arguments: Tokens, outer: &Context) {
        if let Some(&name) = path.last() {
            self.invocation(name, arguments, outer);
        }
    }

    pub(super) fn invocation(&mut self, name: Token, arguments: Tokens, outer: &Context) {
        if outer.macro_depth == 0 {
            self.macro_budget = MACRO_TOKENS;
        } else if self.macro_budget == 0 {
            return;
        }
        let span = self.program.invocation(name.hygiene).unwrap_or(name.span);
        let mut context = Context { macro_depth: outer.macro_depth + 1, ..outer.clone() };
        if name.sym == sym::CFG_IF {
            let mut remaining = outer.cfg;
            for (predicate, items) in item::cfg_branches(&arguments) {
                let cfgs = &self.program.cfgs;
                let predicate = predicate.map(|tokens| cfgs.parse(&tokens));
                context.cfg = cfgs.and(remaining, predicate);
                remaining = cfgs.and(remaining, predicate.map(|id| cfgs.not(id)));
                self.items(&items, &context);
            }
        } else if let Some(path) = self.included(&arguments, outer).filter(|_| name.sym == sym::INCLUDE) {
            self.file(&path, path.parent().unwrap_or(&outer.children), outer);
        } else if let Some(id) = self.program.find_macro(outer.module, name.sym) {
            let expanded = match outer.macro_depth < MACRO_DEPTH {
                true => self.program.expand(id, &arguments, span, &mut self.macro_budget),
                false => Err(Refusal::Macro),
            };
            match expanded {
                Ok(items) => self.items(&items.unwrap_or_default().0, &context),
                Err(refusal) => {
                    self.macro_budget = 0;
                    self.refuse(span, refusal);
                }
            }
        } else if name.sym == sym::INCLUDE {
            self.leave_open(outer.module);
        } else {
            self.deferred.push(Deferred(name, arguments, outer.clone()));
        }
    }

    /// Expands the invocations that came before their macro's definition. A macro that stays
    /// unknown is taken to pass on any functions and impls that it is given, as most do.
    pub(super) fn retry_deferred(&mut self) {
        for _ in 0..MACRO_DEPTH {
            for Deferred(name, arguments, context) in std::mem::take(&mut self.deferred) {
                self.macro_budget = MACRO_TOKENS;
                if self.program.find_macro(context.module, name.sym).is_some() {
                    self.invocation(name, arguments, &context);
                } else if is_only_items(&arguments) {
                    self.items(&arguments, &Context { macro_depth: context.macro_depth + 1, ..context });
                }
            }
        }
    }
}

fn is_only_items(tokens: &Tokens) -> bool {
    let mut cursor = tokens.cursor();
    while item::item(&mut cursor).is_some() {}
    cursor.done() && (tokens.mentions(sym::FN) || tokens.mentions(sym::MOD))
}
