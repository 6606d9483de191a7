//! Looks for syntax errors in the parts of an item that the grammar never sees.
//!
//! In `struct Text { len: usize data: *mut u8 }` the outline finds one field, and nothing else would
//! say that the other is lost. The checks are those that half-typed code fails. They pass much that
//! rustc refuses, because to call valid Rust an error is worse.

use crate::base::files::Span;
use crate::base::symbol::{Symbols, sym};
use crate::syntax::rust::item::{Attributes, Item, ItemKind, visibility};
use crate::syntax::rust::suspicion::is_suspicious;
use crate::syntax::token::{Cursor, Token, TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Tree};

impl Item {
    /// The first syntax error outside its body. Only a trait's functions may have `fn f(u8)`.
    pub(crate) fn flaw(&self, is_in_trait: bool, symbols: &Symbols) -> Option<Span> {
        let header = |place| types(&self.parts.header, place);
        self.parts.flaw.or_else(|| match &self.kind {
            ItemKind::Use(tree) => use_tree(tree),
            ItemKind::ExternCrate { .. } => use_tree(&self.parts.header.slice(1..self.parts.header.len())),
            ItemKind::Impl { .. } => header(Place::ImplHeader),
            ItemKind::Function { params, .. } => {
                header(Place::Header).or_else(|| list(params, end_of_type, |param| parameter(param, is_in_trait)))
            }
            ItemKind::Adt { keyword: sym::ENUM, fields, .. } => header(Place::Header)
                .or_else(|| list(fields, |cursor| cursor.skip_expression(), |each| variant(each, symbols))),
            ItemKind::Adt { fields: all, is_tuple, .. } => header(Place::Header).or_else(|| fields(all, *is_tuple)),
            _ => header(Place::Header).or_else(|| expression(self.parts.value.as_ref()?, symbols)),
        })
    }
}

/// A modifier that the item cannot have, as when `unsafe` was typed above a struct.
pub(super) fn misplaced_modifier(modifiers: &[&Token], kind: &ItemKind) -> Option<Span> {
    let fits = |word: &Token| match kind {
        ItemKind::Function { .. } => true,
        ItemKind::ExternBlock(_) => matches!(word.sym, sym::UNSAFE | sym::EXTERN),
        ItemKind::Impl { .. } | ItemKind::Trait { .. } => !matches!(word.sym, sym::ASYNC | sym::EXTERN | sym::SAFE),
        ItemKind::Static { .. } | ItemKind::Module { .. } => matches!(word.sym, sym::UNSAFE | sym::SAFE),
        ItemKind::Const { .. } | ItemKind::Alias { .. } => word.sym == sym::DEFAULT,
        _ => false,
    };
    let is_repeated = |at: usize| modifiers[..at].iter().any(|earlier| earlier.sym == modifiers[at].sym);
    (0..modifiers.len()).find(|&at| !fits(modifiers[at]) || is_repeated(at)).map(|at| modifiers[at].span)
}

fn end_of_type(cursor: &mut Cursor<'_>) {
    cursor.skip_type(|cursor| cursor.at_punct(b','));
}

/// Checks a list with commas. `check` gets each element, which is not empty, without its attributes.
fn list(tokens: &Tokens, skip: impl Fn(&mut Cursor<'_>), check: impl Fn(&Tokens) -> Option<Span>) -> Option<Span> {
    let mut cursor = tokens.cursor();
    while let Some(first) = cursor.peek() {
        let flaw = Attributes::parse(&mut cursor).flaw;
        visibility(&mut cursor);
        let element = cursor.capture(&skip);
        let flaw = if element.is_empty() { Some(first.span) } else { flaw.or_else(|| check(&element)) };
        let separator = cursor.bump().filter(|separator| !separator.is_punct(b','));
        if let Some(span) = flaw.or(separator.map(|token| token.span)) {
            return Some(span);
        }
    }
    None
}

fn fields(tokens: &Tokens, is_tuple: bool) -> Option<Span> {
    list(tokens, end_of_type, |field| {
        let mut cursor = field.cursor();
        if !is_tuple {
            cursor.eat(sym::UNSAFE);
            if !(cursor.bump().is_some_and(Token::is_word) && cursor.eat_operator(b":") && !cursor.done()) {
                return Some(field[0].span);
            }
        }
        // A default value may follow.
        types(&cursor.capture(|cursor| cursor.skip_type(|cursor| cursor.at_punct(b'='))), Place::Alone)
    })
}

fn variant(tokens: &Tokens, symbols: &Symbols) -> Option<Span> {
    let mut cursor = tokens.cursor();
    if cursor.eat_kind(TokenKind::Ident).is_none() {
        return Some(tokens[0].span);
    }
    let is_tuple = cursor.at_group(b'(');
    cursor.any_group().and_then(|all| fields(&all, is_tuple)).or_else(|| {
        let next = cursor.bump()?;
        if next.is_punct(b'=') && !cursor.done() { expression(&cursor.rest(), symbols) } else { Some(next.span) }
    })
}

fn parameter(tokens: &Tokens, may_lack_name: bool) -> Option<Span> {
    let mut cursor = tokens.cursor();
    let pattern = cursor.capture(|cursor| cursor.skip_type(|it| it.at_punct(b':') && !it.at_operator(b"::")));
    let is_name = |token: &Token| token.kind == TokenKind::Ident || token.is(sym::SELF);
    match cursor.bump() {
        Some(colon) if pattern.is_empty() || cursor.done() => Some(colon.span),
        // `&self other: u8` lacks a comma.
        Some(_) => match pattern.windows(2).find(|pair| is_name(&pair[0]) && pair[1].is_word()) {
            Some(pair) if pattern.iter().all(|token| token.width() == 1) => Some(pair[1].span),
            _ => types(&cursor.rest(), Place::Alone),
        },
        None if may_lack_name || tokens.last().is_some_and(|last| last.is(sym::SELF) || last.is_punct(b'.')) => {
            types(tokens, Place::Alone)
        }
        None => Some(tokens[0].span),
    }
}

fn expression(tokens: &Tokens, symbols: &Symbols) -> Option<Span> {
    if !is_suspicious(tokens) {
        return None;
    }
    Tree::parse(tokens, Fragment::Statements, symbols).ok()?.error
}

/// What may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Expected {
    /// A name or a type, as after `->`.
    Operand,
    /// Anything but a name or a type, as after `u8`.
    Operator,
    /// Either, as after the `,` of a list.
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// One type.
    Alone,
    /// A name with its generics, bounds and `where` clause.
    Header,
    /// The same, with `Trait for Type`.
    ImplHeader,
}

/// Checks that names and operators alternate, and that angle brackets balance. A group counts as a name.
fn types(tokens: &Tokens, place: Place) -> Option<Span> {
    use Expected::{Any, Operand, Operator};
    let mut cursor = tokens.cursor();
    // What is expected after each open `<` closes: a type follows `for<'a>`, and none `Vec<u8>`.
    let mut angles = Vec::new();
    let mut expected = Any;
    while let Some(token) = cursor.peek() {
        // An item's own name is neither a macro nor a path.
        if place == Place::Header && cursor.at == 1 && (token.is_punct(b'!') || cursor.at_operator(b"::")) {
            return Some(token.span);
        } else if token.is_punct(b'#') {
            Attributes::parse(&mut cursor);
            continue;
        }
        let is_joined = cursor.eat_operator(b"::") || cursor.eat_operator(b"->");
        if !is_joined {
            cursor.bump();
        }
        let (starts, continues) = (expected != Operator, expected != Operand);
        let (fits, next) = match token.kind {
            _ if is_joined => (true, Operand),
            TokenKind::Ident if matches!(token.sym, sym::DYN | sym::ASYNC) => (starts, Any),
            TokenKind::Ident | TokenKind::MacroCrate | TokenKind::Number | TokenKind::Char => (starts, Operator),
            TokenKind::Lifetime | TokenKind::Text => (starts, Any),
            TokenKind::Keyword => match token.sym {
                sym::SELF | sym::SUPER | sym::CRATE | sym::UNDERSCORE | sym::TRUE | sym::FALSE => (starts, Operator),
                sym::MUT | sym::CONST | sym::IMPL | sym::UNSAFE | sym::EXTERN | sym::FN | sym::USE => (starts, Operand),
                sym::FOR => (starts || place == Place::ImplHeader, Operand),
                sym::AS => (continues, Operand),
                sym::WHERE => (continues, Any),
                _ => (false, Any),
            },
            // In `T: [const] Trait`, the brackets are no type, and a name follows them.
            TokenKind::Open(b'[') => (starts, if token.extent == 2 { Any } else { Operator }),
            TokenKind::Open(_) => (true, Operator),
            TokenKind::Punct(b'<') => {
                angles.push(if starts { Any } else { Operator });
                (true, Any)
            }
            TokenKind::Punct(b'>') => angles.pop().map_or((false, Any), |after| (continues, after)),
            TokenKind::Punct(b':') => (continues && (place != Place::Alone || !angles.is_empty()), Any),
            TokenKind::Punct(b',' | b'+') => (continues, Any),
            TokenKind::Punct(b'=') => (continues, Operand),
            TokenKind::Punct(b'&' | b'*' | b'?' | b'~' | b'-') => (starts, Operand),
            TokenKind::Punct(b'!' | b'.') => (true, Any),
            TokenKind::Punct(_) | TokenKind::Close(_) => (false, Any),
        };
        if !fits {
            return Some(token.span);
        }
        expected = next;
    }
    tokens.last().filter(|_| expected == Operand || !angles.is_empty()).map(|last| last.span)
}

fn use_tree(tokens: &Tokens) -> Option<Span> {
    use Expected::{Any, Operand, Operator};
    let mut cursor = tokens.cursor();
    let mut expected = Any;
    while let Some(token) = cursor.peek() {
        let (starts, continues) = (expected != Operator, expected != Operand);
        let (fits, next) = match token.kind {
            _ if cursor.at_operator(b"::") => {
                cursor.at += 1;
                (continues, Operand)
            }
            _ if token.is(sym::AS) => (!starts, Operand),
            TokenKind::Ident | TokenKind::Keyword | TokenKind::Punct(b'*') => (starts, Operator),
            TokenKind::Open(b'{') => (starts, Any),
            TokenKind::Close(b'{') => (continues, Operator),
            TokenKind::Punct(b',') => (!starts, Any),
            _ => (false, Any),
        };
        if !fits {
            return Some(token.span);
        }
        expected = next;
        cursor.at += 1;
    }
    tokens.last().filter(|_| expected == Operand).map(|last| last.span)
}
