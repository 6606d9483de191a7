//! Chooses the brackets that are printed empty, and cuts their content into pieces that are parsed one by one.
//!
//! Small pieces repeat: of `let a = open(path, 0)?;` tree-sitter sees only `let x = x()?;`, `x` and `0`, and has
//! seen each before. The choice is a guess from the tokens. If it is wrong, as for the `(a)` in `|Some(a), b|`, the
//! grammar finds something else at that place, and the code is read again at the coarser grain.

use std::ops::Range;

use crate::base::symbol::sym;
use crate::syntax::token::{Token, TokenKind, Tokens};

/// How much goes to the grammar at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    /// A statement, without the statements inside it. An error spoils only its own.
    Coarse,
    /// Also without its other blocks and the parts of its lists. This gives up at the first error.
    Fine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    Statements,
    Arms,
    Arguments,
    /// Those of a struct literal.
    Fields,
    /// Those of an array.
    Elements,
}

/// Brackets that were printed empty.
#[derive(Clone, Copy)]
pub(super) struct Hole {
    pub(super) open: usize,
    /// How many brackets are around the content.
    pub(super) depth: usize,
    pub(super) content: Content,
}

/// What is in the braces that open here, if they are to be printed empty.
pub(super) fn in_braces(tokens: &[Token], open: usize, grain: Grain) -> Option<Content> {
    let inside = &tokens[open + 1..open + tokens[open].width() - 1];
    let (mut at, mut has_arrow) = (0, false);
    while let Some(token) = inside.get(at) {
        at += token.width();
        if token.is_punct(b';') {
            return Some(Content::Statements);
        }
        has_arrow |= token.joint && token.is_punct(b'=') && inside.get(at).is_some_and(|next| next.is_punct(b'>'));
    }
    match grain {
        Grain::Fine if has_arrow => Some(Content::Arms),
        Grain::Fine if !may_be_fields(inside) => Some(Content::Statements),
        _ => None,
    }
}

/// What is in the brackets that open here, if they are in an expression and hold a list.
pub(super) fn in_list(tokens: &[Token], open: usize) -> Option<Content> {
    let inside = &tokens[open + 1..open + tokens[open].width() - 1];
    // `Fn(A)` is a type.
    let is_name =
        |name: &Token| name.kind == TokenKind::Ident && !matches!(name.sym, sym::FN_TRAIT | sym::FN_MUT | sym::FN_ONCE);
    let follows_name = tokens[..open].last().is_some_and(is_name);
    match (tokens[open].kind, inside) {
        (TokenKind::Open(b'('), [_, ..]) if follows_name => Some(Content::Arguments),
        (TokenKind::Open(b'{'), [field, next, ..]) if follows_name && is_name(field) => {
            (next.is_punct(b':') || next.is_punct(b',')).then_some(Content::Fields)
        }
        (TokenKind::Open(b'['), _) => {
            let starts = std::iter::successors(Some(0), |&at: &usize| Some(at + inside.get(at)?.width()));
            let outer = starts.map_while(|at| inside.get(at));
            // The last, since `[Pair<A, B>; 2]` has both.
            let last_separator = outer.filter(|token| token.is_punct(b',') || token.is_punct(b';')).last()?;
            last_separator.is_punct(b',').then_some(Content::Elements)
        }
        _ => None,
    }
}

/// Whether `Name { … }` could have this content, as a literal or as a pattern.
fn may_be_fields(inside: &[Token]) -> bool {
    match inside {
        [] | [_] => true,
        [first, ..] if first.is_punct(b'#') || first.is_punct(b'.') || first.is(sym::REF) || first.is(sym::MUT) => true,
        [_, colon, next, ..] if colon.is_punct(b':') => !(colon.joint && next.is_punct(b':')),
        [_, second, ..] => second.is_punct(b','),
    }
}

/// Whether what follows the brackets that open here may end a pattern, as in `Some((a, b)) =>`.
pub(super) fn may_be_pattern(tokens: &[Token], open: usize) -> bool {
    let [next, after, ..] = &tokens[open + tokens[open].width()..] else { return false };
    match next.kind {
        TokenKind::Punct(punct @ (b'=' | b'|' | b':')) => !(next.joint && after.is_punct(punct)),
        _ => next.is(sym::IF) || next.is(sym::IN),
    }
}

/// Where the argument, field or element that starts the range ends. Its comma is no part of it.
pub(super) fn end_of_element(tokens: &Tokens, range: Range<usize>) -> usize {
    let mut cursor = tokens.cursor_in(range);
    cursor.skip_expression();
    cursor.at
}

/// Where the arm that starts the range ends, after its comma. If that is not plain to see, later arms go with it.
pub(super) fn end_of_arm(tokens: &Tokens, range: Range<usize>) -> usize {
    let mut cursor = tokens.cursor_in(range);
    while !cursor.done() {
        cursor.skip_until(|it| it.at_operator(b"=>"));
        cursor.eat_operator(b"=>");
        let after_block = cursor.peek().filter(|it| it.opens(b'{')).and_then(|open| cursor.ahead(open.width()));
        if after_block.is_some_and(|next| next.kind == TokenKind::Ident) {
            cursor.bump();
            break;
        }
        cursor.skip_expression();
        if cursor.eat_operator(b",") {
            break;
        }
    }
    cursor.at
}
