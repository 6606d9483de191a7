//! Finds where the unclosed strings and brackets of a broken Rust file were meant to end.
//!
//! Left alone, `fn typing() { puts("a` swallows the rest of its file. A file that lexes and balances
//! never comes here, so layout has no say in what valid code means.

use std::ops::Range;

use crate::base::bounds;
use crate::base::symbol::sym;
use crate::syntax::lexer::{Language, Lexed, Lexer};
use crate::syntax::token::{Indent, Token, TokenKind, Tokens};

/// How a file reads when some of its literals end with their line.
struct Reading {
    /// The count of [`Damage`](super::lexer::Damage) and, to break ties, of lines inside strings. Less is better.
    cost: (usize, usize),
    suspects: Vec<usize>,
}

impl Reading {
    fn of(text: &str, range: Range<usize>, cuts: &[usize]) -> Reading {
        let mut lexer = Lexer::new(text, range, Language::Rust).cutting(cuts);
        let (mut lines, mut suspects, mut nested) = (0, Vec::new(), Vec::new());
        for string in lexer.by_ref().filter(|lexeme| lexeme.kind == TokenKind::Text) {
            let bytes = &text.as_bytes()[string.range.clone()];
            let breaks = memchr::memchr_iter(b'\n', bytes).count();
            if breaks > 0 {
                lines += breaks;
                suspects.push(string.range.start);
                // An unclosed `r#"` ends with the next raw string, and leaves no other sign.
                if bytes.ends_with(b"#") && memchr::memmem::find_iter(bytes, b"r#\"").count() > 1 {
                    nested.push(string.range.start);
                }
            }
        }
        let first = lexer.damage.first.into_iter().chain(nested.first().copied()).min();
        suspects.extend(lexer.unclosed);
        suspects.retain(|&start| first.is_some_and(|first| start <= first));
        suspects.drain(..suspects.len().saturating_sub(bounds::SUSPECT_STRINGS));
        Reading { cost: (lexer.damage.count + nested.len(), lines), suspects }
    }
}

/// The starts of the strings and comments that lack their end. A string that lacks it runs to the
/// next quote, so the one to blame is that without which the rest of the file reads best.
pub(super) fn unclosed_literals(text: &str, range: Range<usize>) -> Vec<usize> {
    let mut cuts = Vec::new();
    let mut reading = Reading::of(text, range.clone(), &cuts);
    while cuts.len() < bounds::UNCLOSED_LITERALS {
        let with = |&start: &usize| (start, Reading::of(text, range.clone(), &[&cuts[..], &[start]].concat()));
        match reading.suspects.iter().map(with).min_by_key(|(_, reading)| reading.cost) {
            Some((start, better)) if better.cost.0 < reading.cost.0 => {
                cuts.push(start);
                reading = better;
            }
            _ => break,
        }
    }
    cuts
}

/// What the layout says of a bracket.
#[derive(Clone, Copy)]
struct Layout {
    /// For an opening bracket, the indentation of the statement or item that it is in.
    indent: Indent,
    /// The bracket that closes it. A `}` that is indented less than the opening statement does not count: it
    /// closes an outer block, and this one was left open.
    partner: Option<usize>,
}

/// The statement that is being read inside one bracket.
#[derive(Clone, Copy)]
struct Statement {
    indent: Indent,
    is_over: bool,
}

fn layout(tokens: &[Token]) -> Vec<Layout> {
    let mut layout = vec![Layout { indent: Indent::MARGIN, partner: None }; tokens.len()];
    let mut open: Vec<(usize, Statement)> = Vec::new();
    let (mut line, mut statement) = (Indent::MARGIN, Statement { indent: Indent::MARGIN, is_over: true });
    for (at, token) in tokens.iter().enumerate() {
        if token.indent != Indent::NONE {
            line = token.indent;
            if !matches!(token.kind, TokenKind::Close(_)) {
                let indent = if statement.is_over { line } else { line.min(statement.indent) };
                statement = Statement { indent, is_over: false };
            }
        }
        match token.kind {
            TokenKind::Open(_) => {
                layout[at].indent = statement.indent;
                open.push((at, statement));
                statement.is_over = true;
            }
            TokenKind::Close(bracket) => {
                // A brace closes the parentheses left open inside it, and never the reverse.
                while open.pop_if(|top| bracket == b'{' && !tokens[top.0].opens(b'{')).is_some() {}
                if let Some((start, outer)) = open.pop_if(|top| tokens[top.0].opens(bracket)) {
                    if line >= layout[start].indent {
                        (layout[start].partner, layout[at].partner) = (Some(at), Some(start));
                    }
                    statement = Statement { is_over: bracket == b'{', ..outer };
                }
            }
            TokenKind::Punct(b';') => statement.is_over = true,
            _ => {}
        }
    }
    layout
}

/// Balances the brackets. One that has no partner is closed before the first line that is indented no
/// more than its own statement, and a closing bracket that has none is dropped.
pub(super) fn close_brackets(tokens: &[Token]) -> Lexed {
    let layout = layout(tokens);
    let mut mended = Mended { tokens, open: Vec::new(), output: Vec::with_capacity(tokens.len()), error: None };
    for (at, token) in tokens.iter().enumerate() {
        let is_closer = matches!(token.kind, TokenKind::Close(_));
        let is_loose = |start: usize| layout[start].partner.is_none();
        let is_overdue = |start: usize| {
            is_loose(start)
                && (layout[start].indent > token.indent || (layout[start].indent == token.indent && !is_closer))
        };
        // The `;` keeps a half-typed `#[derive(Clone` from applying to the next item.
        if mended.close_while(is_overdue) && mended.open.last().is_none_or(|&start| tokens[start].opens(b'{')) {
            mended.add(TokenKind::Punct(b';'));
        }
        match token.kind {
            TokenKind::Open(_) => mended.open.push(at),
            TokenKind::Close(bracket) => {
                let partner = layout[at].partner;
                mended.close_while(|start| match partner {
                    Some(partner) => start > partner,
                    None => is_loose(start) && bracket == b'{' && !tokens[start].opens(b'{'),
                });
                let fits = |start: &mut usize| tokens[*start].opens(bracket) && (partner.is_some() || is_loose(*start));
                if mended.open.pop_if(fits).is_none() {
                    mended.error.get_or_insert(at);
                    continue;
                }
            }
            _ => {}
        }
        mended.output.push(*token);
    }
    mended.close_while(|_| true);
    Lexed { error: mended.error.map(|at| tokens[at].span), tokens: Tokens::new(mended.output) }
}

struct Mended<'a> {
    tokens: &'a [Token],
    open: Vec<usize>,
    output: Vec<Token>,
    /// The first bracket that was found to have no partner.
    error: Option<usize>,
}

impl Mended<'_> {
    fn add(&mut self, kind: TokenKind) {
        if let Some(last) = self.output.last_mut() {
            last.joint = false;
            let span = last.span;
            self.output.push(Token::new(kind, sym::EMPTY, span));
        }
    }

    /// Closes open brackets from the inside out, and says whether there were any to close.
    fn close_while(&mut self, is_due: impl Fn(usize) -> bool) -> bool {
        let depth = self.open.len();
        while let Some(start) = self.open.pop_if(|start| is_due(*start)) {
            self.error.get_or_insert(start);
            if let TokenKind::Open(bracket) = self.tokens[start].kind {
                self.add(TokenKind::Close(bracket));
            }
        }
        self.open.len() < depth
    }
}
