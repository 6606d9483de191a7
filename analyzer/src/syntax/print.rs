//! Tokens back to text, for tree-sitter.
//!
//! The tree is read through the tokens, so the text only has to have the right shape. Names and
//! literals shrink to one letter, and what the lowering reads by itself is left out: attributes,
//! nested items and macro arguments. That also closes most of the grammar's gaps, which are in
//! those places or in names that later editions reserve.

use std::collections::VecDeque;
use std::ops::Range;

use crate::base::bounds;
use crate::base::limits::{NESTING, Refusal};
use crate::base::symbol::{Symbols, sym};
use crate::syntax::lexer::Language;
use crate::syntax::rust::item::{ends_statement, local_item};
use crate::syntax::token::{Token, TokenKind, Tokens};

#[derive(Default)]
pub(super) struct Printed {
    pub(super) text: String,
    /// For each byte of the text, the token that it stands for.
    pub(super) origins: Vec<u32>,
    /// The blocks that were printed empty: each one's opening brace, and the depth inside it.
    pub(super) blocks: VecDeque<(usize, usize)>,
}

impl Printed {
    pub(super) fn push(&mut self, text: &str, token: usize) {
        self.text.push_str(text);
        self.origins.resize(self.text.len(), token as u32);
    }

    pub(super) fn clear(&mut self) {
        self.text.clear();
        self.origins.clear();
        self.blocks.clear();
    }

    /// Prints Rust up to the first `;` outside brackets, or all of C. Returns where it stopped.
    pub(super) fn statement(
        &mut self,
        tokens: &Tokens,
        range: Range<usize>,
        language: Language,
        outer: usize,
        symbols: &Symbols,
    ) -> Result<usize, Refusal> {
        let rust = language == Language::Rust;
        let mut cursor = tokens.cursor();
        cursor.at = range.start;
        let mut depth = outer;
        while let Some(token) = cursor.peek().filter(|_| cursor.at < range.end) {
            let at = cursor.at;
            let before = |count: usize| at.checked_sub(count).map(|index| &tokens[index]);
            if rust && before(1).is_none_or(ends_statement) && local_item(&mut cursor).is_some() {
                continue;
            }
            if rust && cursor.eat_operator(b"#") {
                cursor.eat_operator(b"!");
                cursor.group(b'[');
                continue;
            }
            let invoked = rust
                && before(1).is_some_and(|bang| bang.is_punct(b'!'))
                && before(2).is_some_and(|name| name.kind == TokenKind::Ident);
            match token.kind {
                TokenKind::Open(bracket) if invoked => {
                    cursor.bump();
                    self.push(if bracket == b'{' { "{" } else { "(" }, at);
                    self.push(if bracket == b'{' { "}" } else { ")" }, cursor.at - 1);
                    continue;
                }
                TokenKind::Open(_) if depth == NESTING => return Err(Refusal::Nesting),
                TokenKind::Open(b'{') if rust && has_statements(&tokens[at + 1..at + token.width()]) => {
                    cursor.bump();
                    self.push("{", at);
                    self.push("}", cursor.at - 1);
                    self.blocks.push_back((at, depth + 1));
                    continue;
                }
                TokenKind::Open(_) => depth += 1,
                TokenKind::Close(_) => depth -= 1,
                _ => {}
            }
            // A path or a cast's type is read from its tokens, so it can pass for one name.
            if let Some(last) = rust.then(|| one_name(tokens, at)).flatten() {
                self.push("x", at);
                self.push("x ", last);
                cursor.at = last + 1;
                continue;
            }
            // After `as T`, the grammar takes the `<` of `<=` for the start of type arguments.
            if rust && cursor.at_operator(b"<=") && !before(1).is_some_and(|shift| shift.is_punct(b'<')) {
                self.push("=", at);
                cursor.at += 1;
                continue;
            }
            // The grammar lacks the `..` in `Pair { a, .. } = pair`. It assigns nothing, so it is left out.
            if rust && is_rest_of_struct(tokens, at) {
                cursor.at += 2;
                continue;
            }
            if rust && let Some((text, last)) = respelt(tokens, at) {
                self.push(text, at);
                cursor.at = last + 1;
                continue;
            }
            let spelt = token.kind == TokenKind::Keyword
                || (token.kind == TokenKind::Ident && (!rust || is_contextual_keyword(before(1), &tokens[at..])));
            self.token(token, at, spelt.then_some(symbols));
            cursor.at += 1;
            if rust && depth == outer && token.is_punct(b';') {
                break;
            }
        }
        Ok(cursor.at.min(range.end))
    }

    fn token(&mut self, token: &Token, at: usize, spelling: Option<&Symbols>) {
        let mut buffer = [0; 4];
        let spelt = spelling.map(|symbols| symbols.text(token.sym));
        let text = match token.kind {
            TokenKind::Ident | TokenKind::Keyword => spelt.as_deref().unwrap_or("x"),
            TokenKind::MacroCrate => "crate",
            TokenKind::Lifetime => "'x",
            TokenKind::Number | TokenKind::Char => "0",
            TokenKind::Text => "\"\"",
            TokenKind::Punct(byte) | TokenKind::Open(byte) => char::from(byte).encode_utf8(&mut buffer),
            TokenKind::Close(b'(') => ")",
            TokenKind::Close(b'[') => "]",
            TokenKind::Close(_) => "}",
        };
        self.push(text, at);
        if !token.joint && !matches!(token.kind, TokenKind::Open(_) | TokenKind::Close(_)) {
            self.push(" ", at);
        }
    }
}

/// Whether there is a `;` outside brackets, which only a block has.
fn has_statements(inside: &[Token]) -> bool {
    let starts = std::iter::successors(Some(0), |&at: &usize| Some(at + inside.get(at)?.width()));
    starts.filter_map(|at| inside.get(at)).any(|token| token.is_punct(b';'))
}

/// What to print for valid Rust that starts here and that the grammar misreads, and its last token.
fn respelt(tokens: &[Token], at: usize) -> Option<(&'static str, usize)> {
    let (before, token) = (at.checked_sub(1).map(|index| &tokens[index]), &tokens[at]);
    let is_punct = |index: usize, puncts: &[u8]| {
        tokens.get(index).is_some_and(|token| matches!(token.kind, TokenKind::Punct(punct) if puncts.contains(&punct)))
    };
    let is_group = |index: usize| tokens.get(index).is_some_and(|token| token.opens(b'(') || token.opens(b'['));
    match token.kind {
        // `break *p` would be a product. The lowering tells a `break` by its first token.
        TokenKind::Keyword if token.sym == sym::BREAK => {
            let last = at + usize::from(tokens.get(at + 1).is_some_and(|next| next.kind == TokenKind::Lifetime));
            (is_punct(last + 1, b"&*-|<.") || is_group(last + 1)).then_some(("return ", last))
        }
        // `..=end` would be an assignment to `..`, and `start..(end)` a call of `start..`.
        TokenKind::Punct(b'.') if token.joint && is_punct(at + 1, b".") => {
            let last = at + 1 + usize::from(tokens[at + 1].joint && is_punct(at + 2, b"="));
            let has_start = before.is_some_and(|before| match before.kind {
                TokenKind::Open(_) => false,
                TokenKind::Punct(punct) => punct == b'?',
                TokenKind::Keyword => matches!(before.sym, sym::SELF | sym::TRUE | sym::FALSE),
                _ => true,
            });
            match has_start {
                true => is_group(last + 1).then_some(("|| ", last)),
                // `..(end)` would be a call of `..`. It is printed as `return (end)`, which the tree turns back into a range.
                false if is_group(last + 1) && (last > at + 1 || !is_in_braces(tokens, at)) => Some(("return ", last)),
                false => (last > at + 1).then_some((".. ", last)),
            }
        }
        // The grammar wants the trait first in `dyn 'a + Trait`.
        TokenKind::Ident
            if token.sym == sym::DYN && is_punct(at + 2, b"+") && tokens[at + 1].kind == TokenKind::Lifetime =>
        {
            Some(("dyn ", at + 2))
        }
        // `let Duo { 1: second, .. } = duo` names a field by its number.
        TokenKind::Number if is_punct(at + 1, b":") => {
            before.filter(|before| before.opens(b'{') || before.is_punct(b',')).map(|_| ("x ", at))
        }
        _ => None,
    }
}

/// Whether the token may start a field of a struct literal, as `..(base)` does.
fn is_in_braces(tokens: &[Token], at: usize) -> bool {
    let before = |&index: &usize| match tokens[index].kind {
        TokenKind::Close(_) => index.checked_sub(tokens[index].extent as usize + 1),
        _ => index.checked_sub(1),
    };
    let mut level = std::iter::successors(at.checked_sub(1), before).map(|index| &tokens[index]).peekable();
    level.peek().is_some_and(|last| last.is_punct(b',') || last.opens(b'{'))
        && level
            .take(bounds::LOOKAHEAD)
            .find(|token| matches!(token.kind, TokenKind::Open(_)))
            .is_none_or(|open| open.opens(b'{'))
}

/// Whether the `..` of `Pair { a, .. }` or `Pair { .. }` starts here.
fn is_rest_of_struct(tokens: &[Token], at: usize) -> bool {
    let is_last = matches!(&tokens[at..], [dot, second, close, ..]
        if dot.is_punct(b'.') && second.is_punct(b'.') && close.kind == TokenKind::Close(b'{'));
    is_last
        && match &tokens[..at] {
            [.., comma] if comma.is_punct(b',') => true,
            [.., name, open] => open.opens(b'{') && (name.kind == TokenKind::Ident || name.is_punct(b'>')),
            _ => false,
        }
}

/// The `>` of the generic arguments that start at `open`.
fn closing_angle(tokens: &[Token], open: usize) -> Option<usize> {
    let (mut at, mut depth) = (open, 0usize);
    for _ in 0..bounds::LOOKAHEAD {
        let token = tokens.get(at)?;
        match token.kind {
            TokenKind::Punct(b'<') => depth += 1,
            TokenKind::Punct(b'>') if tokens[at - 1].is_punct(b'-') => {}
            TokenKind::Punct(b'>') if depth == 1 => return Some(at),
            TokenKind::Punct(b'>') => depth -= 1,
            TokenKind::Punct(b';') | TokenKind::Close(_) => return None,
            _ => {}
        }
        at += token.width();
    }
    None
}

/// The last token of a path of several segments, or of a pointer type after `as`, that starts here.
/// A path includes its `::<T>`, which the grammar lacks in `let Pair::<T> { .. }: Pair::<T>`.
fn one_name(tokens: &[Token], first: usize) -> Option<usize> {
    if matches!(&tokens[..first], [.., before, dot] if dot.is_punct(b'.') && !before.is_punct(b'.')) {
        return None;
    }
    let mut at = first;
    if first > 0 && tokens[first - 1].is(sym::AS) {
        while let [star, kind, ..] = &tokens[at..]
            && star.is_punct(b'*')
            && (kind.is(sym::MUT) || kind.is(sym::CONST))
        {
            at += 2;
        }
    }
    let is_name = |token: &Token| {
        matches!(token.kind, TokenKind::Ident | TokenKind::MacroCrate) && !token.is(sym::DYN)
            || token.is(sym::CRATE)
            || token.is(sym::SUPER)
    };
    tokens.get(at).filter(|token| is_name(token) || (at > first && token.is(sym::UNDERSCORE)))?;
    while let [_, colon, second, name, ..] = &tokens[at..]
        && colon.is_punct(b':')
        && colon.joint
        && second.is_punct(b':')
        && let Some(last) =
            if name.is_punct(b'<') { closing_angle(tokens, at + 3) } else { is_name(name).then_some(at + 3) }
    {
        at = last;
    }
    // The grammar lacks negative arguments, as in `let row: Row<-1> = …`.
    if tokens.get(at + 1).is_some_and(|next| next.is_punct(b'<'))
        && let Some(last) = closing_angle(tokens, at + 1)
        && !tokens[last].joint
        && tokens.get(last + 1).is_some_and(|next| next.is_punct(b'=') || next.is_punct(b';'))
        && tokens[at..last].iter().any(|token| token.is_punct(b'-'))
    {
        at = last;
    }
    (at > first).then_some(at)
}

/// Whether the first of `rest` is a keyword here, though it is a name in some edition.
fn is_contextual_keyword(before: Option<&Token>, rest: &[Token]) -> bool {
    let (token, after) = (&rest[0], rest.get(1));
    let after_is = |test: fn(&Token) -> bool| after.is_some_and(test);
    match token.sym {
        sym::RAW => after_is(|next| next.is(sym::CONST) || next.is(sym::MUT)),
        sym::DYN => after_is(|next| next.is_word() && !next.is(sym::AS) && !next.is(sym::IN)),
        sym::ASYNC => {
            let is_awaited = after.and_then(|block| rest.get(1 + block.width())).is_some_and(|dot| dot.is_punct(b'.'));
            let is_tested = before.is_some_and(|word| {
                word.is_punct(b'!')
                    || word.is_punct(b'&')
                    || word.is_punct(b'.')
                    || word.is(sym::IN)
                    || word.is(sym::IF)
                    || word.is(sym::WHILE)
                    || word.is(sym::MATCH)
            });
            after_is(|next| next.is(sym::MOVE))
                || (!is_tested && after_is(|next| next.opens(b'{') || next.is_punct(b'|')))
                || (after_is(|next| next.opens(b'{')) && is_awaited)
        }
        _ => false,
    }
}
