//! Splits Rust or C into tokens. Comments vanish, and brackets are made to balance.

use std::ops::Range;

use memchr::{memchr, memmem};

use crate::base::bounds;
use crate::base::files::{FileId, Span};
use crate::base::symbol::{Symbols, sym};
use crate::syntax::recover;
use crate::syntax::token::{Indent, Token, TokenKind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Language {
    Rust,
    C,
}

pub(crate) struct Lexed {
    pub(crate) tokens: Tokens,
    /// The first bracket, string or comment that is not closed.
    pub(crate) error: Option<Span>,
}

/// Lexes the bytes `range` of a Rust file.
pub(crate) fn lex(text: &str, range: Range<usize>, file: FileId, symbols: &Symbols) -> Lexed {
    let read = |cuts: &[usize]| {
        let mut lexer = Lexer::new(text, range.clone(), Language::Rust).cutting(cuts);
        let mut tokens = Vec::with_capacity((lexer.bytes.len() - lexer.at) / 4);
        while let Some(lexeme) = lexer.next() {
            tokens.push(lexer.token(lexeme, file, symbols));
        }
        (Tokens::balanced(tokens), lexer.unclosed, lexer.damage)
    };
    let (mut tokens, mut unclosed, damage) = read(&[]);
    if damage.count > 0 || tokens.is_err() {
        let cuts = recover::unclosed_literals(text, range.clone());
        if let Some(&first) = cuts.first() {
            (tokens, unclosed) = (read(&cuts).0, Some(first));
        }
    }
    let unclosed = unclosed.map(|at| Span { file, start: at as u32, end: at as u32 + 1 });
    match tokens {
        Ok(tokens) => Lexed { tokens, error: unclosed },
        Err(tokens) => {
            let Lexed { tokens, error } = recover::close_brackets(&tokens);
            Lexed { tokens, error: unclosed.or(error) }
        }
    }
}

/// Drops each closing bracket that has no partner, and closes those left open.
pub(crate) fn balance(tokens: Vec<Token>) -> Lexed {
    let tokens = match Tokens::balanced(tokens) {
        Ok(tokens) => return Lexed { tokens, error: None },
        Err(tokens) => tokens,
    };

    let mut error = None;
    let mut open: Vec<(u8, Span)> = Vec::new();
    let mut mended = Vec::with_capacity(tokens.len());
    let closer = |bracket, span| Token::new(TokenKind::Close(bracket), sym::EMPTY, span);
    for token in tokens {
        match token.kind {
            TokenKind::Open(bracket) => open.push((bracket, token.span)),
            TokenKind::Close(bracket) => {
                // A brace closes the parentheses left open inside it, and never the reverse.
                while let Some((inner, span)) = open.pop_if(|top| bracket == b'{' && top.0 != b'{') {
                    error.get_or_insert(span);
                    mended.push(closer(inner, token.span));
                }
                if open.pop_if(|top| top.0 == bracket).is_none() {
                    error.get_or_insert(token.span);
                    continue;
                }
            }
            _ => {}
        }
        mended.push(token);
    }
    while let (Some((bracket, span)), Some(last)) = (open.pop(), mended.last()) {
        error.get_or_insert(span);
        mended.push(closer(bracket, last.span));
    }
    Lexed { tokens: Tokens::new(mended), error }
}

/// A token before its text is interned.
#[derive(Clone)]
pub(crate) struct Lexeme {
    pub(crate) kind: TokenKind,
    pub(crate) range: Range<usize>,
    /// The part that means something: a string without its quotes, `r#name` without its `r#`.
    content: Range<usize>,
}

pub(crate) struct Lexer<'a> {
    text: &'a str,
    bytes: &'a [u8],
    pub(crate) at: usize,
    language: Language,
    pub(super) unclosed: Option<usize>,
    pub(super) damage: Damage,
    /// The starts of the strings and comments that are taken to end with their line.
    cuts: &'a [usize],
}

/// The signs that code is being read as a string, and strings as code: a literal that never ends, a
/// backslash outside any, or one of several lines that a word follows, as in `"…⏎extern "C`.
#[derive(Clone, Copy, Default)]
pub(super) struct Damage {
    pub(super) count: usize,
    pub(super) first: Option<usize>,
}

impl Damage {
    fn note(&mut self, at: usize) {
        self.count += 1;
        self.first.get_or_insert(at);
    }
}

fn in_word(byte: u8) -> bool {
    const IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([true; 256], 0u8);
        while byte < 0x80 {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub(crate) fn new(text: &'a str, range: Range<usize>, language: Language) -> Lexer<'a> {
        let bytes = &text.as_bytes()[..range.end];
        let mut lexer =
            Lexer { text, bytes, at: range.start, language, unclosed: None, damage: Damage::default(), cuts: &[] };
        if lexer.at == 0 {
            lexer.at = if bytes.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 };
            let after = text[lexer.at..].strip_prefix("#!");
            if after.is_some_and(|rest| !rest.trim_start().starts_with('[')) {
                lexer.skip_line();
            }
            if language == Language::Rust {
                lexer.skip_front_matter();
            }
        }
        lexer
    }

    pub(super) fn cutting(self, cuts: &'a [usize]) -> Lexer<'a> {
        Lexer { cuts, ..self }
    }

    /// A cargo script starts with its manifest, between two lines of three or more dashes.
    fn skip_front_matter(&mut self) {
        let rest = &self.bytes[self.at..];
        let opening = rest.trim_ascii_start();
        let dashes = opening.iter().take_while(|&&byte| byte == b'-').count();
        if dashes >= 3
            && let Some(length) = memmem::find(opening, &[b"\n", &opening[..dashes]].concat())
        {
            self.at += rest.len() - opening.len() + length + 1 + dashes;
        }
    }

    #[inline]
    pub(crate) fn token(&self, lexeme: Lexeme, file: FileId, symbols: &Symbols) -> Token {
        let Lexeme { mut kind, range, content } = lexeme;
        let sym = match kind {
            TokenKind::Punct(_) | TokenKind::Open(_) | TokenKind::Close(_) => sym::EMPTY,
            TokenKind::Text if content.len() > bounds::STRING_BYTES => sym::EMPTY,
            TokenKind::Lifetime if let Some(name) = self.text[range.clone()].strip_prefix("'r#") => {
                symbols.intern(&format!("'{name}"))
            }
            _ => symbols.intern(self.text.get(content.clone()).unwrap_or("")),
        };
        let plain_word = kind == TokenKind::Ident && content == range;
        if plain_word && self.language == Language::Rust && sym.is_keyword() {
            kind = TokenKind::Keyword;
        }
        let span = Span { file, start: range.start as u32, end: range.end as u32 };
        let joint = matches!(kind, TokenKind::Punct(_))
            && self.bytes.get(range.end).is_some_and(|next| {
                matches!(next, b'=' | b'<' | b'>' | b'&' | b'|' | b'+' | b'-' | b'.' | b':' | b'*')
            });
        Token { joint, indent: Indent::after(&self.bytes[..range.start]), ..Token::new(kind, sym, span) }
    }

    fn byte(&self, ahead: usize) -> u8 {
        self.bytes.get(self.at + ahead).copied().unwrap_or(0)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self.bytes[self.at..].iter().take_while(|&&byte| test(byte)).count();
    }

    pub(crate) fn skip_to(&mut self, offset: usize) {
        self.at = offset.min(self.bytes.len());
    }

    fn skip_line(&mut self) {
        self.at = memchr(b'\n', &self.bytes[self.at..]).map_or(self.bytes.len(), |n| self.at + n);
    }

    fn give_up(&mut self, start: usize) {
        self.unclosed.get_or_insert(start);
        self.damage.note(start);
        self.at = self.bytes.len();
    }

    fn skip_block_comment(&mut self) {
        let start = self.at;
        let mut depth = 1;
        self.at += 2;
        while depth > 0 {
            // Both ends have a slash, which is far rarer in a comment than a star.
            let Some(found) = memchr(b'/', &self.bytes[self.at..]) else {
                return self.give_up(start);
            };
            self.at += found + 1;
            if found > 0 && self.bytes[self.at - 2] == b'*' {
                depth -= 1;
            } else if self.byte(0) == b'*' && self.language == Language::Rust {
                depth += 1;
                self.at += 1;
            }
        }
    }

    /// Passes a quoted literal, and returns its content.
    fn quoted(&mut self, quote: u8) -> Range<usize> {
        let start = self.at + 1;
        self.at = start;
        let one_line = self.language == Language::C || quote == b'\'';
        while let Some(&byte) = self.bytes.get(self.at) {
            self.at += 1;
            if byte == quote || (byte == b'\n' && one_line) {
                return start..self.at - 1;
            }
            self.at += usize::from(byte == b'\\');
        }
        self.give_up(start - 1);
        start..start
    }

    /// Whether a quote follows the hashes here. A half-typed `r#` starts no string.
    fn is_at_raw_quote(&self) -> bool {
        self.bytes[self.at..].iter().find(|&&byte| byte != b'#') == Some(&b'"')
    }

    fn raw_string(&mut self) -> Range<usize> {
        let opening = self.at;
        self.skip_while(|byte| byte == b'#');
        let closer = format!("\"{}", &self.text[opening..self.at]);
        let start = (self.at + 1).min(self.bytes.len());
        let Some(length) = memmem::find(&self.bytes[start..], closer.as_bytes()) else {
            self.give_up(opening);
            return start..start;
        };
        self.at = start + length + closer.len();
        start..start + length
    }

    #[inline]
    fn word(&mut self) -> (TokenKind, Range<usize>) {
        let start = self.at;
        self.skip_while(in_word);
        let rust = self.language == Language::Rust;
        match (&self.bytes[start..self.at], self.byte(0)) {
            (b"r", b'#') if rust && in_word(self.byte(1)) => {
                self.at += 1;
                self.skip_while(in_word);
                (TokenKind::Ident, start + 2..self.at)
            }
            (b"r" | b"br" | b"cr", b'"' | b'#') if rust && self.is_at_raw_quote() => {
                (TokenKind::Text, self.raw_string())
            }
            (b"b" | b"c" | b"L", b'"') => (TokenKind::Text, self.quoted(b'"')),
            (b"b" | b"L", b'\'') => (TokenKind::Char, self.quoted(b'\'')),
            _ => (TokenKind::Ident, start..self.at),
        }
    }

    fn number(&mut self) -> Range<usize> {
        let start = self.at;
        let before = &self.bytes[..start];
        let is_field = before.ends_with(b".") && !before.ends_with(b"..");
        self.skip_while(in_word);
        if !is_field && self.byte(0) == b'.' && self.byte(1) != b'.' {
            let next = self.byte(1);
            if next.is_ascii_digit() || !in_word(next) {
                self.at += 1;
                self.skip_while(in_word);
            }
        }
        start..self.at
    }

    fn lifetime_or_char(&mut self) -> (TokenKind, Range<usize>) {
        let start = self.at;
        let raw = if self.bytes[start..].starts_with(b"'r#") { 2 } else { 0 };
        let word = raw + self.bytes[start + 1 + raw..].iter().take_while(|&&byte| in_word(byte)).count();
        if self.language == Language::Rust && word > 0 && self.byte(1 + word) != b'\'' {
            self.at += 1 + word;
            return (TokenKind::Lifetime, start..self.at);
        }
        (TokenKind::Char, self.quoted(b'\''))
    }
}

impl Iterator for Lexer<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        loop {
            self.skip_while(|byte| byte <= b' ');
            match (*self.bytes.get(self.at)?, self.byte(1)) {
                (b'/', b'/') => self.skip_line(),
                (b'/', b'*') if self.cuts.contains(&self.at) => self.skip_line(),
                (b'/', b'*') => self.skip_block_comment(),
                (b'\\', _) => {
                    self.damage.note(self.at);
                    self.at += 1;
                }
                _ => break,
            }
        }
        let start = self.at;
        let (kind, content) = match self.byte(0) {
            _ if self.cuts.contains(&start) => {
                self.skip_line();
                (TokenKind::Text, start..start)
            }
            b'0'..=b'9' => (TokenKind::Number, self.number()),
            b'"' => (TokenKind::Text, self.quoted(b'"')),
            b'\'' => self.lifetime_or_char(),
            byte if in_word(byte) => self.word(),
            byte => {
                self.at += 1;
                let kind = match byte {
                    b'(' | b'[' | b'{' => TokenKind::Open(byte),
                    b')' => TokenKind::Close(b'('),
                    b']' => TokenKind::Close(b'['),
                    b'}' => TokenKind::Close(b'{'),
                    _ => TokenKind::Punct(byte),
                };
                (kind, start..self.at)
            }
        };
        if kind == TokenKind::Text && in_word(self.byte(0)) && self.bytes[start..self.at].contains(&b'\n') {
            self.damage.note(start);
        }
        Some(Lexeme { kind, range: start..self.at, content })
    }
}

/// The value of an integer or character literal.
pub(crate) fn literal_value(token: &Token, language: Language, symbols: &Symbols) -> Option<i64> {
    let text = symbols.text(token.sym);
    if token.kind == TokenKind::Char {
        return match text.as_bytes() {
            [byte] => Some(i64::from(*byte)),
            b"\\0" => Some(0),
            _ => None,
        };
    }
    let text = text.replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'o', ..] => (8, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        [b'0', b'0'..=b'9', ..] if language == Language::C => (8, &text[1..]),
        _ => (10, &text[..]),
    };
    i64::from_str_radix(digits.split(['u', 'i', 'l']).next()?, radix).ok()
}

#[cfg(test)]
mod tests;
