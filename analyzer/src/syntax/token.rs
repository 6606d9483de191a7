//! Tokens, and a cursor that reads them a bracketed group at a time.

use std::ops::{Deref, Range};
use std::sync::Arc;

use smallvec::SmallVec;

use crate::base::files::Span;
use crate::base::id::trim;
use crate::base::symbol::{Sym, sym};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Ident,
    Keyword,
    Lifetime,
    Number,
    /// A string of any kind. The symbol is its content, when that is short.
    Text,
    Char,
    Punct(u8),
    Open(u8),
    Close(u8),
    /// `$crate`. The token's extent is the number of the crate.
    MacroCrate,
}

/// Which macro expansion wrote an identifier. The source itself is the default. Within one body, a later
/// expansion has a higher number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Hygiene(pub(crate) u32);

/// How far the line that a token starts is indented. Only code that does not parse is read by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Indent(u8);

impl Indent {
    pub(super) const MARGIN: Indent = Indent(0);
    /// The token does not start its line. This is greater than any indentation.
    pub(super) const NONE: Indent = Indent(u8::MAX);

    /// That of a token which has this text before it.
    pub(super) fn after(text: &[u8]) -> Indent {
        let mut width = 0usize;
        for byte in text.iter().rev() {
            match byte {
                b' ' => width += 1,
                b'\t' => width += 4,
                b'\n' => break,
                _ => return Indent::NONE,
            }
        }
        Indent(width.min(usize::from(u8::MAX - 1)) as u8)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    /// Whether punctuation is directly followed by more.
    pub(crate) joint: bool,
    pub(crate) indent: Indent,
    pub(crate) sym: Sym,
    /// For a bracket, the distance to its partner.
    pub(crate) extent: u32,
    pub(crate) hygiene: Hygiene,
    pub(crate) span: Span,
}

impl Token {
    pub(crate) fn new(kind: TokenKind, sym: Sym, span: Span) -> Token {
        Token { kind, joint: false, indent: Indent::NONE, sym, extent: 0, hygiene: Hygiene::default(), span }
    }

    pub(crate) fn is_word(&self) -> bool {
        matches!(self.kind, TokenKind::Ident | TokenKind::Keyword)
    }

    /// Whether this is the word, and not a raw identifier that is spelt like a keyword.
    pub(crate) fn is(&self, word: Sym) -> bool {
        self.sym == word && self.kind == if word.is_keyword() { TokenKind::Keyword } else { TokenKind::Ident }
    }

    pub(crate) fn is_punct(&self, punct: u8) -> bool {
        self.kind == TokenKind::Punct(punct)
    }

    pub(crate) fn opens(&self, bracket: u8) -> bool {
        self.kind == TokenKind::Open(bracket)
    }

    /// The number of tokens in the tree that starts here.
    pub(crate) fn width(&self) -> usize {
        if matches!(self.kind, TokenKind::Open(_)) { self.extent as usize + 1 } else { 1 }
    }

    pub(crate) fn same_text(&self, other: &Token) -> bool {
        self.kind == other.kind && self.sym == other.sym
    }
}

/// A shared run of tokens whose brackets balance.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tokens {
    /// An empty run has none, so it costs no allocation and no count.
    all: Option<Arc<Vec<Token>>>,
    range: Range<u32>,
}

impl Tokens {
    /// Pairs the brackets of `tokens`, which must balance.
    pub(crate) fn new(mut tokens: Vec<Token>) -> Tokens {
        pair_brackets(&mut tokens);
        Tokens::paired(tokens)
    }

    /// Gives the tokens back if their brackets do not balance.
    pub(super) fn balanced(mut tokens: Vec<Token>) -> Result<Tokens, Vec<Token>> {
        if !pair_brackets(&mut tokens) {
            return Err(tokens);
        }
        trim(&mut tokens);
        Ok(Tokens::paired(tokens))
    }

    fn paired(tokens: Vec<Token>) -> Tokens {
        Tokens { range: 0..tokens.len() as u32, all: Some(Arc::new(tokens)) }
    }

    /// A copy with no spare room, for tokens that were just made and are to be kept.
    pub(crate) fn trimmed(&self) -> Tokens {
        Tokens::paired(self.to_vec())
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Tokens {
        let at = |offset: usize| (self.range.start + offset as u32).min(self.range.end);
        match at(range.start)..at(range.end) {
            range if range.is_empty() => Tokens::default(),
            range => Tokens { all: self.all.clone(), range },
        }
    }

    /// A cursor that is at the start of the range, and done at its end.
    pub(super) fn cursor_in(&self, range: Range<usize>) -> Cursor<'_> {
        Cursor { tokens: self, list: &self[..range.end], at: range.start }
    }

    pub(crate) fn cursor(&self) -> Cursor<'_> {
        Cursor { tokens: self, list: self, at: 0 }
    }

    /// Splits at the commas outside brackets and angle brackets, as a list of types or fields is.
    pub(crate) fn split_types(&self) -> Vec<Tokens> {
        self.split(|cursor| cursor.skip_type(|cursor| cursor.at_punct(b',')))
    }

    /// Splits a list of expressions at its commas.
    pub(crate) fn split_expressions(&self) -> Vec<Tokens> {
        self.split(|cursor| cursor.skip_expression())
    }

    pub(super) fn split(&self, skip: impl Fn(&mut Cursor<'_>)) -> Vec<Tokens> {
        let mut parts = Vec::new();
        let mut cursor = self.cursor();
        while !cursor.done() {
            parts.push(cursor.capture(&skip));
            cursor.bump();
        }
        parts
    }

    pub(crate) fn mentions(&self, name: Sym) -> bool {
        self.iter().any(|token| token.is(name))
    }
}

impl Deref for Tokens {
    type Target = [Token];

    fn deref(&self) -> &[Token] {
        self.all.as_ref().map_or(&[], |all| &all[self.range.start as usize..self.range.end as usize])
    }
}

/// Tells each bracket the distance to its partner, and says whether they all fit.
fn pair_brackets(tokens: &mut [Token]) -> bool {
    let (mut open, mut is_nested) = (SmallVec::<[usize; 16]>::new(), true);
    for at in 0..tokens.len() {
        match tokens[at].kind {
            TokenKind::Open(_) => open.push(at),
            TokenKind::Close(bracket) => {
                let start = open.pop().unwrap_or(at);
                is_nested &= tokens[start].opens(bracket);
                tokens[start].extent = (at - start) as u32;
                tokens[at].extent = (at - start) as u32;
            }
            _ => {}
        }
    }
    is_nested && open.is_empty()
}

#[derive(Clone)]
pub(crate) struct Cursor<'a> {
    tokens: &'a Tokens,
    list: &'a [Token],
    pub(crate) at: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn done(&self) -> bool {
        self.at >= self.list.len()
    }

    pub(crate) fn peek(&self) -> Option<&'a Token> {
        self.list.get(self.at)
    }

    pub(crate) fn ahead(&self, count: usize) -> Option<&'a Token> {
        self.list.get(self.at + count)
    }

    /// Passes one token, or one whole group.
    pub(crate) fn bump(&mut self) -> Option<&'a Token> {
        let token = self.peek()?;
        self.at += token.width();
        Some(token)
    }

    pub(crate) fn at_word(&self, word: Sym) -> bool {
        self.peek().is_some_and(|token| token.is(word))
    }

    pub(crate) fn at_punct(&self, punct: u8) -> bool {
        self.peek().is_some_and(|token| token.is_punct(punct))
    }

    pub(crate) fn at_group(&self, bracket: u8) -> bool {
        self.peek().is_some_and(|token| token.opens(bracket))
    }

    #[inline]
    pub(crate) fn at_operator(&self, operator: &[u8]) -> bool {
        operator.iter().enumerate().all(|(n, &punct)| {
            let last = n + 1 == operator.len();
            self.ahead(n).is_some_and(|token| token.is_punct(punct) && (last || token.joint))
        })
    }

    pub(crate) fn eat(&mut self, word: Sym) -> bool {
        self.at_word(word) && self.bump().is_some()
    }

    pub(crate) fn eat_kind(&mut self, kind: TokenKind) -> Option<&'a Token> {
        self.peek().filter(|token| token.kind == kind)?;
        self.bump()
    }

    #[inline]
    pub(crate) fn eat_operator(&mut self, operator: &[u8]) -> bool {
        let found = self.at_operator(operator);
        self.at += if found { operator.len() } else { 0 };
        found
    }

    /// Passes a group of any kind, and returns what is inside it.
    pub(crate) fn any_group(&mut self) -> Option<Tokens> {
        self.peek().filter(|token| matches!(token.kind, TokenKind::Open(_)))?;
        let start = self.at;
        self.bump();
        Some(self.tokens.slice(start + 1..self.at - 1))
    }

    pub(crate) fn group(&mut self, bracket: u8) -> Option<Tokens> {
        if self.at_group(bracket) { self.any_group() } else { None }
    }

    /// The tokens that `skip` passes.
    pub(crate) fn capture(&mut self, skip: impl FnOnce(&mut Self)) -> Tokens {
        let start = self.at;
        skip(self);
        self.since(start)
    }

    pub(crate) fn since(&self, start: usize) -> Tokens {
        self.tokens.slice(start..self.at)
    }

    /// Like [`Cursor::since`], for a look that is not kept.
    pub(crate) fn passed(&self, start: usize) -> &'a [Token] {
        self.list.get(start..self.at.min(self.list.len())).unwrap_or_default()
    }

    pub(crate) fn rest(&self) -> Tokens {
        self.tokens.slice(self.at..self.list.len())
    }

    pub(crate) fn skip_until(&mut self, stop: impl Fn(&Self) -> bool) {
        while !self.done() && !stop(self) {
            self.bump();
        }
    }

    /// Passes tokens until `stop` holds outside angle brackets, or one closes that did not open.
    pub(crate) fn skip_type(&mut self, stop: impl Fn(&Self) -> bool) {
        let mut depth = 0usize;
        while let Some(token) = self.peek() {
            if depth == 0 && (stop(self) || token.is_punct(b'>')) {
                return;
            }
            match token.kind {
                TokenKind::Punct(b';') => return,
                TokenKind::Punct(b'-' | b':') if self.eat_operator(b"->") || self.eat_operator(b"::") => continue,
                TokenKind::Punct(b'<') => depth += 1,
                TokenKind::Punct(b'>') => depth -= 1,
                _ => {}
            }
            self.at += token.width();
        }
    }

    /// Passes `<…>`, and returns what is inside it.
    pub(crate) fn angles(&mut self) -> Option<Tokens> {
        self.eat_operator(b"<").then(|| {
            let inside = self.capture(|cursor| cursor.skip_type(|_| false));
            self.eat_operator(b">");
            inside
        })
    }

    /// Passes tokens up to the `,`, `;` or `=>` that ends an expression.
    pub(crate) fn skip_expression(&mut self) {
        let mut after_operand = false;
        while let Some(token) = self.peek() {
            if !matches!(token.kind, TokenKind::Punct(_) | TokenKind::Keyword) {
                self.at += token.width();
                after_operand = true;
            } else if token.is_punct(b',') || token.is_punct(b';') || self.at_operator(b"=>") {
                return;
            } else if self.eat_operator(b"::") || self.eat_operator(b"<<") {
                after_operand = false;
            } else if !after_operand && self.angles().is_some() {
                after_operand = true;
            } else if self.eat_operator(b"||") {
                after_operand = false;
            } else if !after_operand && self.eat_operator(b"|") {
                self.skip_until(|cursor| cursor.at_punct(b'|'));
                self.bump();
            } else if self.eat(sym::AS) {
                let ends = |token: &Token| match token.kind {
                    TokenKind::Punct(punct) => !b"*&<:".contains(&punct),
                    _ => false,
                };
                let start = self.at;
                self.skip_type(|cursor| cursor.peek().is_some_and(ends));
                after_operand = self.at > start;
            } else {
                self.bump();
                after_operand = token.is_punct(b'?') || matches!(token.sym, sym::SELF | sym::TRUE | sym::FALSE);
            }
        }
    }
}
