//! Finds the C functions that mention a word, without parsing any.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CSources, Definition};
use crate::base::files::{FileId, Files};
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::lexer::{Language, Lexer};
use crate::syntax::token::TokenKind;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum User {
    /// With its position among the definitions of that name.
    Function(Sym, usize),
    Macro(Sym),
}

/// For each word, what has it in its text.
pub(crate) struct Mentions(FxHashMap<Box<str>, Vec<User>>);

impl Mentions {
    pub(crate) fn new(sources: &CSources, files: &Files) -> Mentions {
        let mut all = FxHashMap::<Box<str>, Vec<User>>::default();
        let mut add = |user: User, file: FileId, range: &Range<usize>| {
            let text = files.text(file);
            for lexeme in Lexer::new(&text, range.clone(), Language::C).filter(|it| it.kind == TokenKind::Ident) {
                match all.get_mut(&text[lexeme.range.clone()]) {
                    Some(users) if users.last() == Some(&user) => {}
                    Some(users) => users.push(user),
                    None => drop(all.insert(text[lexeme.range].into(), vec![user])),
                }
            }
        };
        for (&name, definitions) in &sources.functions {
            for (position, definition) in definitions.iter().enumerate() {
                add(User::Function(name, position), definition.name.file, &definition.range);
            }
        }
        for (&name, defines) in &sources.defines {
            for (file, range) in defines {
                add(User::Macro(name), *file, range);
            }
        }
        Mentions(all)
    }

    /// The functions that have the word, themselves or in a macro that they use, in the order of the source.
    pub(crate) fn of<'s>(&self, word: Sym, sources: &'s CSources, symbols: &Symbols) -> Vec<(Sym, &'s Definition)> {
        let (mut seen, mut pending, mut found) = (FxHashSet::default(), vec![word], Vec::new());
        while let Some(word) = pending.pop() {
            for &user in self.0.get(&*symbols.text(word)).into_iter().flatten().filter(|&&user| seen.insert(user)) {
                match user {
                    User::Function(name, position) => found.push((name, &sources.functions[&name][position])),
                    User::Macro(name) => pending.push(name),
                }
            }
        }
        found.sort_by_key(|&(name, definition)| (symbols.text(name), definition.name.offsets()));
        found
    }
}
