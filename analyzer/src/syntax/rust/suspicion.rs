//! A cheap test of whether statements are half-typed, for code that would not otherwise be parsed.
//!
//! It only decides what is worth parsing, and the grammar has the last word. So a wrong suspicion
//! costs a little time.

use crate::base::symbol::sym;
use crate::syntax::token::{Token, TokenKind};

/// What the statement that is being read inside one bracket still lacks.
#[derive(Clone, Copy, Default)]
struct Lacks {
    /// After `if`, `while`, `match` or `in`.
    block: bool,
    /// After a `let` that is no condition.
    semicolon: bool,
}

/// Whether there is something like `let x = ;`, `a() b()` or an `if` with no block.
pub(crate) fn is_suspicious(tokens: &[Token]) -> bool {
    let (mut lacks, mut outer) = (Lacks::default(), Vec::new());
    let mut previous: Option<usize> = None;
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        // An attribute need not be Rust, and nor need a macro's arguments or rules.
        if token.is_punct(b'#') {
            at += 1 + usize::from(tokens.get(at + 1).is_some_and(|next| next.is_punct(b'!')));
            let Some(content) = tokens.get(at).filter(|next| next.opens(b'[')) else { return true };
            at += content.width();
            continue;
        }
        let before = &tokens[..previous.map_or(0, |previous| previous + 1)];
        if (ends_operand(before) && starts_operand(token)) || (needs_operand(before) && ends_expression(token, before))
        {
            return true;
        }
        match token.kind {
            TokenKind::Open(_) if is_macro_name(before) => at += token.width() - 1,
            TokenKind::Open(bracket) => {
                lacks.block &= bracket != b'{';
                outer.push(std::mem::take(&mut lacks));
            }
            TokenKind::Close(_) if lacks.block || lacks.semicolon => return true,
            TokenKind::Close(_) => lacks = outer.pop().unwrap_or_default(),
            TokenKind::Punct(b';') if lacks.block => return true,
            TokenKind::Punct(b';') => lacks.semicolon = false,
            // In `x if ok =>`, the `if` is a match guard and needs no block.
            TokenKind::Punct(b'>') if before.last().is_some_and(|last| last.is_punct(b'=')) => lacks.block = false,
            TokenKind::Keyword if matches!(token.sym, sym::IF | sym::WHILE | sym::MATCH | sym::IN) => {
                lacks.block = true
            }
            TokenKind::Keyword if token.sym == sym::LET && lacks.semicolon && !lacks.block => return true,
            TokenKind::Keyword if token.sym == sym::LET => lacks.semicolon |= !lacks.block,
            _ => {}
        }
        previous = Some(at);
        at += 1;
    }
    lacks.block || lacks.semicolon || needs_operand(tokens)
}

/// Whether the tokens end with `name!` or `macro_rules! name`.
fn is_macro_name(tokens: &[Token]) -> bool {
    match tokens {
        [.., name, bang] if name.kind == TokenKind::Ident && bang.is_punct(b'!') => true,
        [.., word, bang, _] => word.is(sym::MACRO_RULES) && bang.is_punct(b'!'),
        _ => false,
    }
}

fn ends_operand(tokens: &[Token]) -> bool {
    tokens.last().is_some_and(|last| match last.kind {
        TokenKind::Ident => !matches!(last.sym, sym::DYN | sym::UNION | sym::ASYNC),
        TokenKind::Keyword => matches!(last.sym, sym::SELF | sym::TRUE | sym::FALSE),
        TokenKind::Number | TokenKind::Text | TokenKind::Char | TokenKind::Close(b'(' | b'[') => true,
        _ => false,
    })
}

fn starts_operand(token: &Token) -> bool {
    match token.kind {
        TokenKind::Ident | TokenKind::Number | TokenKind::Text | TokenKind::Char => true,
        TokenKind::Keyword => {
            !matches!(token.sym, sym::AS | sym::IF | sym::IN | sym::ELSE | sym::FOR | sym::WHERE | sym::FN)
                && !matches!(token.sym, sym::CONST | sym::MUT)
        }
        _ => false,
    }
}

fn needs_operand(tokens: &[Token]) -> bool {
    let (before, last) = match tokens {
        [] => return false,
        [last] => (None, last),
        [.., before, last] => (Some(before.kind), last),
    };
    match last.kind {
        // `a..`, `use a::*` and `Vec<u8>` are whole.
        TokenKind::Punct(b'.') => before != Some(last.kind),
        TokenKind::Punct(b'*') => before != Some(TokenKind::Punct(b':')),
        TokenKind::Punct(b'>') => matches!(before, Some(TokenKind::Punct(b'=' | b'-'))),
        TokenKind::Punct(punct) => b"=:&|+-/%^<!@".contains(&punct),
        TokenKind::Keyword => {
            !matches!(last.sym, sym::SELF | sym::TRUE | sym::FALSE | sym::UNDERSCORE | sym::CRATE | sym::SUPER)
                && !matches!(last.sym, sym::RETURN | sym::BREAK | sym::CONTINUE)
        }
        _ => false,
    }
}

fn ends_expression(token: &Token, before: &[Token]) -> bool {
    let takes_let = |last: &Token| last.is(sym::IF) || last.is(sym::WHILE) || last.is_punct(b'&');
    matches!(token.kind, TokenKind::Close(_) | TokenKind::Punct(b';' | b','))
        || (token.is(sym::LET) && !before.last().is_some_and(takes_let))
}
