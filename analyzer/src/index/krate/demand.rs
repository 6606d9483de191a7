//! Decides which dependencies are read: those that some path can lead into.
//!
//! A path enters a dependency only by its name, so the test is whether that word occurs in the crate, or
//! in a macro that the crate may invoke. It is made on tokens, before any analysis. To wait until a path
//! is resolved would make the impls that one function sees depend on which others were analysed first.

use super::{Builder, CrateId, CrateIndex, Extern, Input};
use crate::base::limits::with_stack;
use crate::syntax::token::{Token, TokenKind};

impl CrateIndex {
    /// The dependencies that the tokens may name, in an order that depends only on the tokens and on `all`.
    fn named_in(&self, tokens: &[Token], all: impl Iterator<Item = CrateId>) -> Vec<CrateId> {
        if tokens.windows(4).any(is_end_of_pasted_segment) {
            return all.collect();
        }
        let mut named = Vec::new();
        for word in tokens.iter().filter(|token| token.kind == TokenKind::Ident) {
            if let Some(&Extern::Read(id)) = self.externs.get(&word.sym)
                && id != self.id
                && !named.contains(&id)
            {
                named.push(id);
            }
        }
        named
    }

    /// Whether the same dependencies would be read if a body had the `new` tokens for the `old` ones.
    pub(in crate::index) fn needs_same_crates(&self, old: &[Token], new: &[Token]) -> bool {
        let named = |tokens| self.named_in(tokens, read_crates(self.externs.values(), self.id));
        let (old, new) = (named(old), named(new));
        new.iter().all(|id| self.named.contains(id)) && old.iter().all(|id| new.contains(id))
    }
}

fn read_crates<'a>(externs: impl Iterator<Item = &'a Extern>, own: CrateId) -> impl Iterator<Item = CrateId> {
    externs.filter_map(move |&target| match target {
        Extern::Read(id) if id != own => Some(id),
        _ => None,
    })
}

/// The `>]::` of `[<$name _sys>]::open()`, with which `paste!` can spell the name of any dependency.
/// Test: `a_pasted_name_may_be_any_dependency`.
fn is_end_of_pasted_segment(four: &[Token]) -> bool {
    four[1].kind == TokenKind::Close(b'[') && four[0].is_punct(b'>') && four[2..].iter().all(|it| it.is_punct(b':'))
}

impl Builder<'_> {
    pub(super) fn demand_named_in(&mut self, tokens: &[Token]) {
        let all = || read_crates(self.recipe.externs.iter().map(|(_, target)| target), self.index.id);
        if all().all(|id| self.index.named.contains(&id)) {
            return;
        }
        for id in self.index.named_in(tokens, all()) {
            self.demand(id);
        }
    }

    pub(super) fn demand(&mut self, id: CrateId) {
        if self.index.named.contains(&id) {
            return;
        }
        self.index.named.push(id);
        if self.recipe.available.contains(&id) {
            self.make_visible(id);
        }
    }

    /// Brings in a crate, and those that its macros and re-exports can lead to.
    fn make_visible(&mut self, id: CrateId) {
        if self.visible.get(id).is_some() {
            return;
        }
        let Some(other) = self.supplier.as_mut().and_then(|supplier| supplier.dependency(id)) else { return };
        self.index.inputs.push(Input::Crate(id, other.serial));
        self.visible.push(other.clone());
        with_stack(|| {
            for input in &other.inputs {
                if let Input::Crate(inner, _) = input {
                    self.make_visible(*inner);
                }
            }
            // Where a macro writes `sys::open()` with no `$crate`, that is the invoking crate's `sys`.
            // Test: `a_dependency_that_only_another_crates_macro_names_is_read`.
            for (_, rules) in other.macros.rules() {
                self.demand_named_in(rules);
            }
        });
    }
}
