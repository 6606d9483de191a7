//! Macro invocations among items.

use super::Builder;
use super::collect::Context;
use crate::base::limits::{MACRO_DEPTH, MACRO_TOKENS, Refusal};
use crate::base::symbol::sym;
use crate::index::macros::{MacroId, MacroSite};
use crate::index::{Container, Gap};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::item;
use crate::syntax::rust::macros::Expanded;
use crate::syntax::token::Tokens;

/// An invocation of a macro that was not known when it was met.
pub(super) struct Deferred {
    path: Tokens,
    arguments: Tokens,
    context: Context,
}

impl Builder<'_> {
    /// `path` is all that comes before the `!`.
    pub(super) fn invoke(&mut self, path: Tokens, arguments: Tokens, context: &Context) {
        if context.macro_depth == 0 {
            self.macro_budget = MACRO_TOKENS;
        }
        if self.macro_budget > 0 && !self.try_invoke(&path, &arguments, context) {
            self.deferred.push(Deferred { path, arguments, context: context.clone() });
        }
    }

    /// Says whether the macro is known.
    fn try_invoke(&mut self, path: &Tokens, arguments: &Tokens, context: &Context) -> bool {
        let site = MacroSite { module: context.module, cfg: context.cfg, within: None };
        let definitions = self.macros().find(site, path);
        self.first_configured(&definitions, context, |this, &id, context| {
            this.invoke_definition(id, path, arguments, context);
        });
        !definitions.is_empty()
    }

    fn invoke_definition(&mut self, id: MacroId, path: &Tokens, arguments: &Tokens, outer: &Context) {
        let Some(name) = path.last() else { return };
        let span = self.macros().invocation(name.hygiene).unwrap_or(name.span);
        let context = Context { macro_depth: outer.macro_depth + 1, ..outer.clone() };
        let mut budget = self.macro_budget;
        let expanded = match outer.macro_depth < MACRO_DEPTH {
            true => self.macros().expand(id, arguments, span, &mut budget),
            false => Err(Refusal::Macro),
        };
        self.macro_budget = budget;
        match expanded {
            Ok(Expanded::Code(items, _)) => {
                self.demand_named_in(&items);
                self.items(&items, &context);
            }
            Ok(Expanded::Branches(branches)) => self.first_configured(&branches, &context, Self::items),
            Ok(Expanded::File) => match self.included(arguments, outer) {
                Some(path) => self.file(&path, path.parent().unwrap_or(&outer.children), outer),
                None => {
                    self.index.gaps.push(Gap::Include(span));
                    self.leave_open(outer.module);
                }
            },
            Ok(Expanded::Assembly | Expanded::Predicate(_)) => {}
            Ok(Expanded::Unread) => self.unread_macro(path, arguments, outer),
            Err(refusal) => {
                self.macro_budget = 0;
                self.refuse(span, refusal);
                self.leave_open(outer.module);
            }
        }
    }

    /// Enters each side for the configurations in which it is the first whose predicate holds.
    fn first_configured<T>(
        &mut self,
        sides: &[(Option<CfgId>, T)],
        outer: &Context,
        enter: impl Fn(&mut Self, &T, &Context),
    ) {
        let mut remaining = outer.cfg;
        for (predicate, side) in sides {
            let cfgs = &self.cfgs;
            let context = Context { cfg: cfgs.and(remaining, *predicate), ..outer.clone() };
            remaining = cfgs.and(remaining, predicate.map(|id| cfgs.not(id)));
            enter(self, side, &context);
        }
    }

    /// A macro that was not read may declare anything, so its module is left open. If its arguments are items, as
    /// in `wrap! { fn f() {} }`, they are taken to be declared, since most such macros pass them on.
    /// Test: `an_unread_item_macro_may_declare_c_functions`.
    fn unread_macro(&mut self, path: &Tokens, arguments: &Tokens, outer: &Context) {
        if outer.container == Container::Module {
            self.leave_open(outer.module);
        }
        if let Some(name) = path.last() {
            self.index.gaps.push(Gap::Macro(self.macros().invocation(name.hygiene).unwrap_or(name.span), name.sym));
        }
        if is_only_items(arguments) {
            self.items(arguments, &Context { macro_depth: outer.macro_depth + 1, ..outer.clone() });
        } else if arguments.windows(2).any(|pair| pair[0].is(sym::UNSAFE) && pair[1].opens(b'{'))
            && let Some(name) = path.last()
        {
            self.refuse(self.macros().invocation(name.hygiene).unwrap_or(name.span), Refusal::UnreadMacro);
        }
    }

    /// Expands the invocations that came before their macro's definition or import.
    pub(super) fn retry_deferred(&mut self) {
        for _ in 0..MACRO_DEPTH {
            let waiting = std::mem::take(&mut self.deferred);
            let count = waiting.len();
            let mut unknown = Vec::new();
            for call in waiting {
                self.macro_budget = MACRO_TOKENS;
                if !self.try_invoke(&call.path, &call.arguments, &call.context) {
                    unknown.push(call);
                }
            }
            // What one invocation expands to may define the macro of another.
            if unknown.len() < count {
                self.deferred.append(&mut unknown);
            }
            for call in unknown {
                self.macro_budget = MACRO_TOKENS;
                self.unread_macro(&call.path, &call.arguments, &call.context);
            }
        }
        for call in std::mem::take(&mut self.deferred) {
            self.leave_open(call.context.module);
        }
    }
}

fn is_only_items(tokens: &Tokens) -> bool {
    let mut cursor = tokens.cursor();
    while item::item(&mut cursor).is_some() {}
    cursor.done() && (tokens.mentions(sym::FN) || tokens.mentions(sym::MOD))
}
