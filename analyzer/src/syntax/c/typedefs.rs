//! Which names stand for one struct, or for pointers to it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CSources, active_tokens, split};
use crate::base::files::Files;
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::token::{Token, TokenKind};

/// Each name, with the others that a `typedef` has it with.
pub(crate) struct Typedefs(FxHashMap<Sym, Vec<Sym>>);

impl Typedefs {
    pub(crate) fn new(sources: &CSources, files: &Files, symbols: &Symbols) -> Typedefs {
        let is_name = |token: &&Token| {
            token.kind == TokenKind::Ident
                && !matches!(&*symbols.text(token.sym), "struct" | "union" | "const" | "volatile" | "__attribute__")
        };
        let mut links = FxHashMap::<Sym, Vec<Sym>>::default();
        for (file, range) in &sources.typedefs {
            // In `typedef struct node { … } Node, *NodeRef`, these are `node`, `Node` and `NodeRef`.
            let mut names = Vec::new();
            for part in split(&active_tokens(*file, range.clone(), files, symbols)) {
                let mut cursor = part.cursor();
                names.extend(std::iter::from_fn(|| cursor.bump()).filter(is_name).map(|token| token.sym));
            }
            for pair in names.windows(2) {
                links.entry(pair[0]).or_default().push(pair[1]);
                links.entry(pair[1]).or_default().push(pair[0]);
            }
        }
        Typedefs(links)
    }

    /// The name itself, and all the others of its type.
    pub(crate) fn aliases(&self, name: Sym) -> FxHashSet<Sym> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![name]);
        while let Some(name) = pending.pop() {
            if found.insert(name) {
                pending.extend(self.0.get(&name).into_iter().flatten());
            }
        }
        found
    }
}
