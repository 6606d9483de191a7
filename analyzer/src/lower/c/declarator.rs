//! Reads the words of a C declaration from its tokens.

use crate::base::symbol::{Sym, Symbols};
use crate::syntax::token::{Token, TokenKind};

/// The name in a declarator: the last word before any brackets, or the one in `(*name)`.
pub(super) fn declared_name(tokens: &[Token]) -> Option<Sym> {
    let bracket = |at: usize| {
        matches!(tokens[at].kind, TokenKind::Open(_)) && !tokens.get(at + 1).is_some_and(|next| next.is_punct(b'*'))
    };
    let end = (0..tokens.len()).find(|&at| bracket(at)).unwrap_or(tokens.len());
    tokens[..end].iter().rfind(|token| token.kind == TokenKind::Ident).map(|token| token.sym)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Word {
    /// `const`, `register`, `struct`: it goes with a type, and is none.
    Qualifier,
    /// `int`, `unsigned`, `typeof(…)`.
    BuiltInType,
    Name(Sym),
    /// `NAME(…)`, which can only be a macro.
    Invocation,
}

/// The words that are outside brackets.
fn words(tokens: &[Token], symbols: &Symbols) -> Vec<Word> {
    let starts = std::iter::successors(Some(0), |&at: &usize| Some(at + tokens.get(at)?.width()));
    let word = |at: usize| {
        let token = tokens.get(at).filter(|token| token.kind == TokenKind::Ident)?;
        Some(match symbols.text(token.sym).trim_matches('_') {
            "const" | "volatile" | "restrict" | "register" | "auto" | "constexpr" | "extension" | "Atomic"
            | "alignas" | "Alignas" | "struct" | "union" | "enum" => Word::Qualifier,
            "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" | "int128"
            | "Complex" | "typeof" => Word::BuiltInType,
            _ if tokens.get(at + 1).is_some_and(|next| next.opens(b'(')) => Word::Invocation,
            _ => Word::Name(token.sym),
        })
    };
    starts.filter_map(word).collect()
}

/// Whether a macro that was not expanded is among the words before a declarator: `g_autoptr(GFile)`,
/// or `AUTO_CLOSE unsigned`, where the first word can be no type because the second is.
pub(super) fn specifiers_have_macro(specifiers: &[Token], symbols: &Symbols) -> bool {
    let words = words(specifiers, symbols);
    let names = words.iter().filter(|word| matches!(word, Word::Name(_))).count();
    words.contains(&Word::Invocation) || names + usize::from(words.contains(&Word::BuiltInType)) > 1
}

/// Whether a declarator has a word beside its name, as in `*text AUTO_FREE`. Either may be the macro.
pub(super) fn declarator_has_macro(declarator: &[Token], symbols: &Symbols) -> bool {
    words(declarator, symbols).iter().filter(|word| matches!(word, Word::Name(_) | Word::Invocation)).count() > 1
}

/// The struct or `typedef` that a declaration starts with: `node` in `const struct node *next`.
pub(super) fn type_name(tokens: &[Token], symbols: &Symbols) -> Option<Sym> {
    match words(tokens, symbols).into_iter().find(|&word| word != Word::Qualifier)? {
        Word::Name(name) => Some(name),
        _ => None,
    }
}
