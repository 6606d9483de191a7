//! Tokens back to text, for tree-sitter.
//!
//! The tree is read through the tokens, so the text only has to have the right shape. Names and
//! literals shrink to one letter, and what the lowering reads by itself is left out: attributes,
//! nested items and macro arguments. That also closes most of the grammar's gaps, which are in
//! those places or in names that later editions reserve.

use std::ops::Range;

use crate::base::bounds;
use crate::base::limits::{NESTING, Refusal};
use crate::base::symbol::{Symbols, sym};
use crate::syntax::holes::{self, Grain, Hole};
use crate::syntax::lexer::Language;
use crate::syntax::rust::item::{ends_statement, local_item};
use crate::syntax::token::{Token, TokenKind, Tokens};

/// Room for the statements that are open at once in most functions.
const USUAL_BYTES: usize = 256;

pub(super) struct Printed {
    pub(super) language: Language,
    pub(super) grain: Grain,
    /// That of the latest piece. The other two lists also have the pieces that it is inside.
    pub(super) text: String,
    /// For each byte of the text, the token that it stands for.
    pub(super) origins: Vec<u32>,
    pub(super) holes: Vec<Hole>,
}

impl Printed {
    pub(super) fn new(language: Language, grain: Grain) -> Printed {
        let (text, origins) = (String::with_capacity(USUAL_BYTES), Vec::with_capacity(USUAL_BYTES));
        Printed { language, grain, text, origins, holes: Vec::new() }
    }

    pub(super) fn push(&mut self, text: &str, token: usize) {
        for byte in text.bytes() {
            self.push_byte(byte, token);
        }
    }

    /// A C name may have bytes beyond ASCII. Each becomes a letter, since only the shape counts.
    fn push_byte(&mut self, byte: u8, token: usize) {
        self.text.push(if byte.is_ascii() { char::from(byte) } else { 'x' });
        self.origins.push(token as u32);
    }

    /// Prints Rust up to the first `;` outside brackets, or all of C. Returns where it stopped.
    pub(super) fn statement(
        &mut self,
        tokens: &Tokens,
        range: Range<usize>,
        outer: usize,
        symbols: &Symbols,
    ) -> Result<usize, Refusal> {
        let (rust, list) = (self.language == Language::Rust, &tokens[..]);
        let mut cursor = tokens.cursor();
        cursor.at = range.start;
        // No list that starts before this token is left out.
        let mut end_of_pattern = if self.grain == Grain::Fine { 0 } else { usize::MAX };
        let mut depth = outer;
        while let Some(token) = cursor.peek().filter(|_| cursor.at < range.end) {
            let at = cursor.at;
            let before = |count: usize| at.checked_sub(count).map(|index| &list[index]);
            if rust && before(1).is_none_or(ends_statement) && local_item(&mut cursor).is_some() {
                continue;
            }
            match token.kind {
                TokenKind::Open(bracket) => {
                    let invoked = rust
                        && before(1).is_some_and(|bang| bang.is_punct(b'!'))
                        && before(2).is_some_and(|name| name.kind == TokenKind::Ident);
                    if !invoked && depth == NESTING {
                        return Err(Refusal::Nesting);
                    }
                    if at >= end_of_pattern && holes::may_be_pattern(list, at) {
                        end_of_pattern = at + token.width();
                    }
                    let content = match bracket {
                        _ if invoked || !rust => None,
                        b'{' if let Some(content) = holes::in_braces(list, at, self.grain) => Some(content),
                        _ if at >= end_of_pattern => holes::in_list(list, at),
                        _ => None,
                    };
                    if invoked || content.is_some() {
                        self.holes.extend(content.map(|content| Hole { open: at, depth: depth + 1, content }));
                        cursor.bump();
                        let (open, close) = match bracket {
                            b'{' => (b'{', b'}'),
                            b'[' if !invoked => (b'[', b']'),
                            _ => (b'(', b')'),
                        };
                        self.push_byte(open, at);
                        self.push_byte(close, cursor.at - 1);
                        continue;
                    }
                    depth += 1;
                }
                TokenKind::Close(_) => depth -= 1,
                TokenKind::Punct(b'#') if rust => {
                    cursor.at += 1;
                    cursor.eat_operator(b"!");
                    if cursor.at_group(b'[') {
                        cursor.bump();
                    }
                    continue;
                }
                _ if rust && let Some(last) = self.simplified(list, at) => {
                    cursor.at = last + 1;
                    continue;
                }
                _ => {}
            }
            match token.kind {
                TokenKind::Ident if !rust => self.push(&symbols.text(token.sym), at),
                TokenKind::Ident if !is_contextual_keyword(before(1), &list[at..]) => self.push_byte(b'x', at),
                _ => self.token(token, at),
            }
            if !token.joint && !matches!(token.kind, TokenKind::Open(_) | TokenKind::Close(_)) {
                self.push_byte(b' ', at);
            }
            cursor.at += 1;
            if rust && depth == outer && token.is_punct(b';') {
                break;
            }
        }
        Ok(cursor.at)
    }

    /// Prints something else in place of the Rust that starts here, if that is called for, and gives its last token.
    fn simplified(&mut self, tokens: &[Token], at: usize) -> Option<usize> {
        let token = &tokens[at];
        match token.kind {
            // After `as T`, the grammar takes the `<` of `<=` for the start of type arguments.
            TokenKind::Punct(b'<') => {
                let is_comparison = token.joint && tokens.get(at + 1).is_some_and(|next| next.is_punct(b'='));
                if !is_comparison || tokens[..at].last().is_some_and(|shift| shift.is_punct(b'<')) {
                    return None;
                }
                self.push("=", at);
                return Some(at);
            }
            // The grammar lacks the `..` in `Pair { a, .. } = pair`. It assigns nothing, so it is left out.
            TokenKind::Punct(b'.') if is_rest_of_struct(tokens, at) => return Some(at + 1),
            // A path or a cast's type is read from its tokens, so it can pass for one name.
            TokenKind::Ident | TokenKind::Keyword | TokenKind::MacroCrate | TokenKind::Punct(b'*') => {
                if let Some(last) = one_name(tokens, at) {
                    self.push("x", at);
                    self.push("x ", last);
                    return Some(last);
                }
            }
            _ => {}
        }
        let (text, last) = respelt(tokens, at)?;
        self.push(text, at);
        Some(last)
    }

    /// A word that comes here is a keyword, at least in this place.
    fn token(&mut self, token: &Token, at: usize) {
        match token.kind {
            TokenKind::Ident | TokenKind::Keyword => self.push(token.sym.known_text().unwrap_or("x"), at),
            TokenKind::MacroCrate => self.push("crate", at),
            TokenKind::Lifetime => self.push("'x", at),
            TokenKind::Number | TokenKind::Char => self.push("0", at),
            TokenKind::Text => self.push("\"\"", at),
            TokenKind::Punct(byte) | TokenKind::Open(byte) => self.push_byte(byte, at),
            TokenKind::Close(b'(') => self.push(")", at),
            TokenKind::Close(b'[') => self.push("]", at),
            TokenKind::Close(_) => self.push("}", at),
        }
    }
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
