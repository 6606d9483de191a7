//! Where an item ends: at its body or semicolon, or else where the next item starts.
//!
//! `use std::ptr` with no `;` must not take the function after it for the rest of its path.

use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::syntax::token::{Cursor, Indent, Token, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Semicolon,
    Body,
    Missing,
}

/// Passes what follows an item's keyword, and stops in front of whatever ends it. `indent` is that of
/// the item's first line.
pub(super) fn find(cursor: &mut Cursor<'_>, keyword: &Token, indent: Indent) -> End {
    let has_body = !matches!(keyword.sym, sym::CONST | sym::STATIC | sym::TYPE | sym::USE | sym::EXTERN);
    // The attributes and modifiers just passed, which belong to the next item if one starts here.
    let mut prefix: Option<(usize, Indent)> = None;
    let (mut before, mut previous) = (keyword, keyword);
    let (mut angles, mut outdented) = (0usize, 0);
    while let Some(token) = cursor.peek() {
        let is_one_of = |puncts: &[u8]| matches!(previous.kind, TokenKind::Punct(punct) if puncts.contains(&punct));
        let is_in_angles = angles > 0 && (is_one_of(b"<,=") || previous.opens(b'['));
        let is_next = match token.kind {
            TokenKind::Close(_) => break,
            TokenKind::Punct(b';') => return End::Semicolon,
            // Braces are also in `Row<{ N }>` and `-> type_of!{ x }`.
            TokenKind::Open(b'{') if has_body && !is_in_angles => {
                if !(previous.is_punct(b'!') && before.kind == TokenKind::Ident) {
                    return End::Body;
                }
                false
            }
            _ if token.is(sym::IMPL) => {
                let is_type = is_one_of(b">&<,=:")
                    || previous.kind == TokenKind::Lifetime
                    || previous.is(sym::MUT)
                    || previous.is(sym::CONST);
                !(is_type && matches!(keyword.sym, sym::FN | sym::TYPE))
            }
            // `const N: usize` is also a parameter, and `*const T: Send` a bound.
            _ if token.is(sym::CONST) && declares_name(cursor) => {
                outdented += usize::from(token.indent <= indent);
                !(is_in_angles || previous.is_punct(b'*')) || outdented > bounds::OUTDENTED_PARAMETERS
            }
            _ => starts_item(cursor),
        };
        // In `type Hook = unsafe⏎fn next()`, the modifier is not the function's.
        if prefix.is_none_or(|(_, first)| first == Indent::NONE && token.indent != Indent::NONE) {
            prefix = Some((cursor.at, token.indent));
        }
        if is_next {
            cursor.at = prefix.map_or(cursor.at, |(start, _)| start);
            break;
        } else if !is_prefix(previous, token) {
            prefix = None;
        }
        angles += usize::from(token.is_punct(b'<'));
        angles = angles.saturating_sub(usize::from(token.is_punct(b'>') && !previous.is_punct(b'-')));
        (before, previous) = (previous, token);
        cursor.bump();
    }
    End::Missing
}

/// Whether the token can be part of an attribute or a modifier.
fn is_prefix(previous: &Token, token: &Token) -> bool {
    match token.kind {
        TokenKind::Punct(b'#') => true,
        TokenKind::Open(b'[') => previous.is_punct(b'#'),
        TokenKind::Text => previous.is(sym::EXTERN),
        _ => [sym::UNSAFE, sym::ASYNC, sym::CONST, sym::EXTERN, sym::SAFE].iter().any(|&word| token.is(word)),
    }
}

/// Whether the keyword here is followed by `name:`.
fn declares_name(cursor: &Cursor<'_>) -> bool {
    let mut ahead = cursor.clone();
    ahead.bump();
    ahead.eat(sym::MUT);
    ahead.bump().is_some_and(Token::is_word) && ahead.at_punct(b':') && !ahead.at_operator(b"::")
}

/// Whether there is a keyword here that no type or expression can have outside brackets.
fn starts_item(cursor: &Cursor<'_>) -> bool {
    let Some(word) = cursor.peek().filter(|token| token.is(token.sym)) else { return false };
    let kind = |count: usize| cursor.ahead(count).map(|token| token.kind);
    let is = |count: usize, word: Sym| cursor.ahead(count).is_some_and(|token| token.is(word));
    match word.sym {
        sym::PUB | sym::STRUCT | sym::ENUM | sym::TRAIT | sym::MOD | sym::TYPE => true,
        sym::FN | sym::UNION => kind(1) == Some(TokenKind::Ident),
        sym::STATIC => declares_name(cursor),
        sym::USE => kind(1) != Some(TokenKind::Punct(b'<')),
        sym::EXTERN => {
            let after_abi = if kind(1) == Some(TokenKind::Text) { 2 } else { 1 };
            is(1, sym::CRATE) || kind(after_abi) == Some(TokenKind::Open(b'{'))
        }
        sym::MACRO_RULES => kind(1) == Some(TokenKind::Punct(b'!')),
        _ => false,
    }
}
