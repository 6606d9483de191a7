//! The outline of Rust items: where each starts and ends, what it is, and its attributes.

use smallvec::SmallVec;

use crate::base::bounds;
use crate::base::files::Span;
use crate::base::symbol::{Sym, Symbols, sym};
pub(crate) use crate::syntax::rust::attributes::{Attributes, PathAttribute};
use crate::syntax::rust::boundary::{self, End};
use crate::syntax::rust::validate;
use crate::syntax::token::{Cursor, Indent, Token, TokenKind, Tokens};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Visibility {
    Private,
    Restricted,
    Public,
}

pub(crate) struct Item {
    pub(crate) attributes: Attributes,
    pub(crate) visibility: Visibility,
    pub(crate) is_unsafe: bool,
    pub(crate) is_async: bool,
    pub(crate) kind: ItemKind,
    pub(super) parts: Parts,
}

/// What only the search for syntax errors needs of an item.
#[derive(Default)]
pub(super) struct Parts {
    /// An error that the outline shows by itself, such as a missing `;`.
    pub(super) flaw: Option<Span>,
    /// From after the keyword, up to the body or the value.
    pub(super) header: Tokens,
    /// What follows the `=` of a constant or a static.
    pub(super) value: Option<Tokens>,
}

pub(crate) enum ItemKind {
    Function { name: Token, generics: Tokens, params: Tokens, result: Tokens, bounds: Tokens, body: Option<Tokens> },
    Const { name: Token, ty: Tokens, value: Option<Tokens> },
    Static { name: Token, mutable: bool, ty: Tokens, value: Option<Tokens> },
    Adt { keyword: Sym, name: Token, generics: Tokens, fields: Tokens, is_tuple: bool },
    Alias { name: Token, generics: Tokens, ty: Tokens },
    Trait { name: Token, header: Tokens, items: Tokens },
    Impl { generics: Tokens, of_trait: Option<Tokens>, ty: Tokens, bounds: Tokens, items: Tokens },
    Module { name: Token, items: Option<Tokens> },
    Use(Tokens),
    ExternCrate { name: Sym, alias: Sym },
    ExternBlock(Tokens),
    MacroRules { name: Sym, rules: Tokens },
    Invocation { path: Tokens, arguments: Tokens },
}

pub(crate) fn visibility(cursor: &mut Cursor<'_>) -> Visibility {
    if !cursor.eat(sym::PUB) {
        return Visibility::Private;
    }
    // In `struct Id(pub (crate::A, u8))`, the parentheses are the field's type.
    let is_scope = match &cursor.clone().group(b'(').unwrap_or_default()[..] {
        [only] => [sym::CRATE, sym::SUPER, sym::SELF].iter().any(|&word| only.is(word)),
        words => words.first().is_some_and(|first| first.is(sym::IN)),
    };
    if is_scope {
        cursor.bump();
        return Visibility::Restricted;
    }
    Visibility::Public
}

/// Passes `unsafe`, `extern "C"` and the like, and returns the words.
fn modifiers<'a>(cursor: &mut Cursor<'a>) -> SmallVec<[&'a Token; 4]> {
    let mut words = SmallVec::new();
    while let (Some(word), Some(next)) = (cursor.peek(), cursor.ahead(1)) {
        let modifies = word.is(word.sym)
            && match word.sym {
                sym::UNSAFE | sym::ASYNC | sym::SAFE | sym::DEFAULT | sym::AUTO | sym::CONST => {
                    (next.kind == TokenKind::Keyword && !next.is(sym::UNDERSCORE))
                        || (!word.is(sym::CONST) && next.is(sym::AUTO))
                        || next.is(sym::ASYNC)
                }
                sym::EXTERN => !next.is(sym::CRATE),
                _ => false,
            };
        if !modifies {
            break;
        }
        words.push(word);
        cursor.bump();
        if word.is(sym::EXTERN) {
            cursor.eat_kind(TokenKind::Text);
        }
    }
    words
}

/// Reads one item, which may be unfinished. For a fragment such as `pub fn`, it gives `None` and leaves the
/// cursor after the fragment, never past the start of the next item.
pub(crate) fn item(cursor: &mut Cursor<'_>) -> Option<Item> {
    let indent = indent_of(cursor);
    let attributes = Attributes::parse(cursor);
    let visibility = visibility(cursor);
    let modifiers = modifiers(cursor);
    let mut parts = Parts::default();
    let kind = if modifiers.last().is_some_and(|last| last.is(sym::EXTERN)) && cursor.at_group(b'{') {
        ItemKind::ExternBlock(cursor.group(b'{')?)
    } else if at_keyword(cursor) {
        keyword_item(cursor, indent, &mut parts)?
    } else {
        let mut ahead = cursor.clone();
        let Some(kind) = macro_item(&mut ahead, &mut parts) else {
            // Otherwise a long path that leads to no `!` would be read again from each segment.
            while cursor.ahead(1).is_some_and(|colon| colon.is_punct(b':'))
                && cursor.eat_kind(TokenKind::Ident).is_some()
            {
                cursor.eat_operator(b"::");
            }
            return None;
        };
        *cursor = ahead;
        kind
    };
    let misplaced = validate::misplaced_modifier(&modifiers, &kind);
    parts.flaw = attributes.flaw.or(misplaced).or(parts.flaw);
    let has = |word: Sym| misplaced.is_none() && modifiers.iter().any(|modifier| modifier.is(word));
    Some(Item { attributes, visibility, is_unsafe: has(sym::UNSAFE), is_async: has(sym::ASYNC), kind, parts })
}

/// The indentation of the item that starts here.
fn indent_of(cursor: &Cursor<'_>) -> Indent {
    cursor.peek().map(|first| first.indent).filter(|&indent| indent != Indent::NONE).unwrap_or(Indent::MARGIN)
}

/// Reads one item that a user wrote, as far as there is one, and gives its first syntax error.
pub(crate) fn checked_item(
    cursor: &mut Cursor<'_>,
    is_in_trait: bool,
    symbols: &Symbols,
) -> (Option<Item>, Option<Span>) {
    let start = cursor.clone();
    let read = item(cursor);
    let flaw = match &read {
        Some(read) => read.flaw(is_in_trait, symbols).or_else(|| unlikely_reading(read, indent_of(&start))),
        None => cursor.since(start.at).last().or(start.peek()).map(|token| token.span),
    };
    match flaw.and_then(|_| swallowed_item(start.clone(), cursor.at)) {
        Some(end) => {
            cursor.at = end;
            let own = cursor.since(start.at);
            (item(&mut own.cursor()), own.last().map(|token| token.span))
        }
        None => (read, flaw),
    }
}

/// Where the next item starts inside a broken one that was read up to `end`. After `type Id =`, both
/// `make! { … }` and `impl Id { … }` could go on with the type, so only the layout tells.
fn swallowed_item(mut cursor: Cursor<'_>, end: usize) -> Option<usize> {
    let indent = indent_of(&cursor);
    Attributes::parse(&mut cursor);
    for _ in 0..bounds::OUTDENTED_LINES {
        cursor.bump();
        cursor.skip_until(|it| it.at >= end || it.peek().is_some_and(|token| token.indent <= indent));
        if cursor.at >= end {
            break;
        } else if item(&mut cursor.clone()).is_some_and(|next| next.parts.flaw.is_none()) {
            return Some(cursor.at);
        }
    }
    None
}

/// `fn new() ->⏎impl Text { fn len() {} }` parses as one function, and `static ID:⏎make!();` as one
/// static, but nobody means them so.
fn unlikely_reading(read: &Item, indent: Indent) -> Option<Span> {
    let mut outdented = read.parts.header.iter().filter(|token| token.indent <= indent);
    let body = match &read.kind {
        ItemKind::Function { body, .. } => body.as_ref()?,
        ItemKind::Const { .. } | ItemKind::Static { .. } if read.parts.value.is_none() => {
            return outdented
                .next()
                .filter(|_| read.parts.header.iter().any(|token| token.is_punct(b'!')))
                .map(|token| token.span);
        }
        _ => return None,
    };
    let keyword = outdented.find(|token| token.is(sym::IMPL))?;
    let items = inside(body.clone());
    let (mut cursor, mut has_function) = (items.cursor(), false);
    while !cursor.done() {
        has_function |= matches!(item(&mut cursor)?.kind, ItemKind::Function { .. });
    }
    has_function.then_some(keyword.span)
}

/// Reads an item that is declared among statements, if one starts here. A macro invocation is not
/// one: it is a statement.
pub(crate) fn local_item(cursor: &mut Cursor<'_>) -> Option<Item> {
    let first = cursor.peek()?;
    let may_start = match first.kind {
        TokenKind::Punct(b'#') => true,
        TokenKind::Keyword if first.sym == sym::UNSAFE => cursor.ahead(1).is_some_and(|next| !next.opens(b'{')),
        TokenKind::Keyword => {
            !matches!(first.sym, sym::LET | sym::IF | sym::MATCH | sym::SELF | sym::ELSE | sym::RETURN)
        }
        TokenKind::Ident => matches!(first.sym, sym::MACRO_RULES | sym::UNION | sym::ASYNC),
        _ => false,
    };
    let mut ahead = cursor.clone();
    let item = may_start.then(|| item(&mut ahead))??;
    // One that is not finished is left to the grammar, which reports it.
    if matches!(item.kind, ItemKind::Invocation { .. }) || item.parts.flaw.is_some() {
        return None;
    }
    *cursor = ahead;
    Some(item)
}

/// The functions, constants and statics among a block's own statements, which no `cfg` removes.
pub(crate) fn values_declared_in(statements: &Tokens) -> Vec<Sym> {
    let (mut cursor, mut names) = (statements.cursor(), Vec::new());
    while !cursor.done() {
        let Some(item) = local_item(&mut cursor) else {
            cursor.skip_until(|it| it.peek().is_some_and(ends_statement));
            cursor.bump();
            continue;
        };
        match item.kind {
            _ if !item.attributes.cfgs.is_empty() => {}
            ItemKind::Function { name, .. } | ItemKind::Const { name, .. } | ItemKind::Static { name, .. } => {
                names.push(name.sym)
            }
            ItemKind::ExternBlock(items) => {
                names.extend(crate::base::limits::with_stack(|| values_declared_in(&items)))
            }
            _ => {}
        }
    }
    names
}

/// Whether a statement can start after this token.
pub(crate) fn ends_statement(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Open(b'{') | TokenKind::Close(b'{') | TokenKind::Punct(b';'))
}

fn inside(body: Tokens) -> Tokens {
    body.slice(1..body.len() - 1)
}

fn at_keyword(cursor: &Cursor<'_>) -> bool {
    cursor.peek().filter(|token| token.is(token.sym)).is_some_and(|token| match token.sym {
        sym::FN | sym::STATIC | sym::STRUCT | sym::ENUM | sym::TYPE | sym::TRAIT | sym::IMPL => true,
        sym::MOD | sym::USE | sym::EXTERN => true,
        // `const { … }` is an expression, and `union` is a name too.
        sym::CONST => cursor.ahead(1).is_some_and(Token::is_word),
        sym::UNION => cursor.ahead(1).is_some_and(|name| name.kind == TokenKind::Ident),
        _ => false,
    })
}

/// Reads an item that starts with a keyword. One that lacks only its `;`, as a half-typed `use std::ptr` does,
/// is kept, since other items may need its name.
fn keyword_item(outer: &mut Cursor<'_>, indent: Indent, parts: &mut Parts) -> Option<ItemKind> {
    let keyword = outer.bump()?;
    let start = outer.at;
    let end = boundary::find(outer, keyword, indent);
    let header = outer.since(start);
    let last = header.last().unwrap_or(keyword).span;
    let body = match end {
        End::Body => Some(outer.capture(|cursor| _ = cursor.bump())),
        End::Semicolon => outer.bump().and(None),
        End::Missing => None,
    };
    let mut is_whole = end != End::Missing;
    parts.header = header.clone();

    let cursor = &mut header.cursor();
    let name = |cursor: &mut Cursor<'_>| cursor.eat_kind(TokenKind::Ident).copied();
    let generics = |cursor: &mut Cursor<'_>| cursor.angles().unwrap_or_else(|| cursor.since(cursor.at));
    let up_to = |cursor: &mut Cursor<'_>, words: &[Sym]| {
        cursor.capture(|cursor| cursor.skip_type(|cursor| words.iter().any(|&word| cursor.at_word(word))))
    };
    let kind = match keyword.sym {
        sym::FN if is_whole => {
            let (name, generics, params) = (name(cursor)?, generics(cursor), cursor.group(b'(')?);
            let has_arrow = cursor.eat_operator(b"->");
            let result = up_to(cursor, &[sym::WHERE]);
            is_whole = has_arrow != result.is_empty();
            cursor.eat(sym::WHERE);
            ItemKind::Function { name, generics, params, result, bounds: cursor.rest(), body }
        }
        sym::CONST | sym::STATIC => {
            let mutable = cursor.eat(sym::MUT);
            let name = *cursor.bump().filter(|token| token.is_word())?;
            if !cursor.eat_operator(b":") {
                return None;
            }
            let ty = cursor.capture(|cursor| cursor.skip_type(|cursor| cursor.at_punct(b'=')));
            let length = cursor.at;
            if cursor.eat_operator(b"=") {
                (parts.header, parts.value) = (header.slice(0..length), Some(cursor.rest()));
            }
            is_whole &= !ty.is_empty() && parts.value.as_ref().is_none_or(|value| !value.is_empty());
            match keyword.sym {
                sym::CONST => ItemKind::Const { name, ty, value: parts.value.clone() },
                _ => ItemKind::Static { name, mutable, ty, value: parts.value.clone() },
            }
        }
        sym::STRUCT | sym::ENUM | sym::UNION => {
            let (name, generics, tuple) = (name(cursor)?, generics(cursor), cursor.group(b'('));
            let is_tuple = tuple.is_some();
            let unit = (is_whole && keyword.is(sym::STRUCT)).then(Tokens::default);
            ItemKind::Adt {
                keyword: keyword.sym,
                name,
                generics,
                fields: tuple.or(body.map(inside)).or(unit)?,
                is_tuple,
            }
        }
        sym::TYPE => {
            let (name, generics) = (name(cursor)?, generics(cursor));
            if !cursor.eat_operator(b"=") && !is_whole {
                return None;
            }
            ItemKind::Alias { name, generics, ty: cursor.rest() }
        }
        sym::TRAIT => ItemKind::Trait { name: name(cursor)?, header: cursor.rest(), items: body.map(inside)? },
        sym::IMPL => {
            let (generics, first) = (generics(cursor), up_to(cursor, &[sym::WHERE, sym::FOR]));
            let (of_trait, ty) = match cursor.eat(sym::FOR) {
                true => (Some(first), up_to(cursor, &[sym::WHERE])),
                false => (None, first),
            };
            is_whole &=
                !ty.is_empty() && (of_trait.as_ref().is_none_or(|name| !name.is_empty()) || ty[0].is_punct(b'<'));
            ItemKind::Impl { generics, of_trait, ty, bounds: cursor.rest(), items: body.map(inside)? }
        }
        sym::MOD => ItemKind::Module { name: name(cursor)?, items: body.map(inside) },
        sym::USE if !header.is_empty() => ItemKind::Use(header.clone()),
        sym::EXTERN => ItemKind::ExternCrate { name: header.get(1)?.sym, alias: header.last()?.sym },
        _ => return None,
    };
    parts.flaw = (!is_whole).then_some(last);
    Some(kind)
}

/// A macro's definition, or an invocation.
fn macro_item(cursor: &mut Cursor<'_>, parts: &mut Parts) -> Option<ItemKind> {
    let start = cursor.at;
    cursor.eat_operator(b"::");
    let mut name = *cursor.bump()?;
    while cursor.eat_operator(b"::") {
        name = *cursor.bump()?;
    }
    let path = cursor.since(start);
    if name.kind != TokenKind::Ident || !cursor.eat_operator(b"!") {
        return None;
    }
    if name.is(sym::MACRO_RULES) {
        return Some(ItemKind::MacroRules { name: cursor.bump()?.sym, rules: cursor.any_group()? });
    }
    let needs_semicolon = !cursor.at_group(b'{');
    let arguments = cursor.any_group()?;
    if !cursor.eat_operator(b";") && needs_semicolon && !cursor.done() {
        parts.flaw = Some(name.span);
    }
    Some(ItemKind::Invocation { path, arguments })
}

/// The branches of a `cfg_if!`: each one's predicate, unless it is the last `else`, and its content.
pub(crate) fn cfg_branches(arguments: &Tokens) -> Vec<(Option<Tokens>, Tokens)> {
    let mut branches = Vec::new();
    let mut cursor = arguments.cursor();
    loop {
        cursor.eat(sym::ELSE);
        cursor.eat(sym::IF);
        let predicate = Attributes::parse(&mut cursor).cfgs.pop();
        match cursor.group(b'{') {
            Some(content) => branches.push((predicate, content)),
            None => return branches,
        }
    }
}
