//! The outline of Rust items: where each starts and ends, what it is, and its attributes.

pub(crate) use super::attributes::{Attributes, PathAttribute};
use super::symbol::{Sym, sym};
use super::token::{Cursor, Token, TokenKind, Tokens};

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
}

pub(crate) enum ItemKind {
    Function { name: Token, generics: Tokens, params: Tokens, result: Tokens, bounds: Tokens, body: Option<Tokens> },
    Const { name: Token, ty: Tokens, value: Option<Tokens> },
    Static { name: Token },
    Adt { keyword: Sym, name: Token, generics: Tokens, fields: Tokens, is_tuple: bool },
    Alias { name: Token, generics: Tokens, ty: Tokens },
    Trait { name: Token, items: Tokens },
    Impl { generics: Tokens, of_trait: Option<Tokens>, ty: Tokens, items: Tokens },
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
    let scope = |token: &Token| [sym::CRATE, sym::SUPER, sym::SELF, sym::IN].iter().any(|&w| token.is(w));
    if cursor.at_group(b'(') && cursor.ahead(1).is_some_and(scope) {
        cursor.bump();
        return Visibility::Restricted;
    }
    Visibility::Public
}

/// Reads one item. If none starts here, the cursor is left somewhere after the attributes.
pub(crate) fn item(cursor: &mut Cursor<'_>) -> Option<Item> {
    let attributes = Attributes::parse(cursor);
    let visibility = visibility(cursor);
    let (mut is_unsafe, mut is_async) = (false, false);
    while let (Some(word), Some(next)) = (cursor.peek(), cursor.ahead(1)) {
        let modifies = word.is_word()
            && match word.sym {
                sym::UNSAFE | sym::ASYNC | sym::SAFE | sym::DEFAULT | sym::AUTO | sym::CONST => {
                    (next.kind == TokenKind::Keyword && !next.is(sym::UNDERSCORE)) || next.is(sym::ASYNC)
                }
                sym::EXTERN => !next.is(sym::CRATE),
                _ => false,
            };
        if !modifies {
            break;
        }
        is_unsafe |= word.is(sym::UNSAFE);
        is_async |= word.is(sym::ASYNC);
        cursor.bump();
        if word.is(sym::EXTERN) {
            cursor.eat_kind(TokenKind::Text);
            if let Some(items) = cursor.group(b'{') {
                return Some(Item { attributes, visibility, is_unsafe, is_async, kind: ItemKind::ExternBlock(items) });
            }
        }
    }
    let mut ahead = cursor.clone();
    let kind = keyword_item(&mut ahead).or_else(|| {
        ahead = cursor.clone();
        invocation(&mut ahead)
    })?;
    *cursor = ahead;
    Some(Item { attributes, visibility, is_unsafe, is_async, kind })
}

/// Reads an item that is declared among statements, if one starts here. A macro invocation is not
/// one: it is a statement.
pub(crate) fn local_item(cursor: &mut Cursor<'_>) -> Option<Item> {
    let first = cursor.peek()?;
    let may_start = match first.kind {
        TokenKind::Punct(b'#') => true,
        TokenKind::Keyword => !matches!(first.sym, sym::LET | sym::IF | sym::MATCH | sym::SELF),
        TokenKind::Ident => matches!(first.sym, sym::MACRO_RULES | sym::UNION | sym::ASYNC),
        _ => false,
    };
    let mut ahead = cursor.clone();
    let item = may_start.then(|| item(&mut ahead))??;
    // An item that is not finished would otherwise run on past the end of its block.
    let mut within = cursor.clone();
    within.skip_until(|it| it.at >= ahead.at || it.peek().is_some_and(|next| matches!(next.kind, TokenKind::Close(_))));
    if matches!(item.kind, ItemKind::Invocation { .. }) || within.at < ahead.at {
        return None;
    }
    *cursor = ahead;
    Some(item)
}

/// Whether a statement can start after this token.
pub(crate) fn ends_statement(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Open(b'{') | TokenKind::Close(b'{') | TokenKind::Punct(b';'))
}

fn at_body(cursor: &Cursor<'_>) -> bool {
    cursor.at_group(b'{') || cursor.at_punct(b';')
}

/// Passes a `where` clause and then a body or a semicolon, and returns the body with its braces.
fn body(cursor: &mut Cursor<'_>) -> Option<Tokens> {
    cursor.skip_type(at_body);
    let body = cursor.capture(|cursor| _ = cursor.bump());
    (body.len() > 1).then_some(body)
}

fn inside(body: Tokens) -> Tokens {
    body.slice(1..body.len() - 1)
}

fn up_to_semicolon(cursor: &mut Cursor<'_>) -> Tokens {
    let tokens = cursor.capture(|cursor| cursor.skip_until(|cursor| cursor.at_punct(b';')));
    cursor.bump();
    tokens
}

fn type_before_body(cursor: &mut Cursor<'_>) -> Tokens {
    cursor.capture(|cursor| cursor.skip_type(|cursor| at_body(cursor) || cursor.at_word(sym::WHERE)))
}

fn keyword_item(cursor: &mut Cursor<'_>) -> Option<ItemKind> {
    let keyword = cursor.bump().filter(|token| token.is(token.sym))?;
    let name = |cursor: &mut Cursor<'_>| cursor.eat_kind(TokenKind::Ident).copied();
    let generics = |cursor: &mut Cursor<'_>| cursor.angles().unwrap_or_else(|| cursor.since(cursor.at));
    Some(match keyword.sym {
        sym::FN => {
            let (name, generics, params) = (name(cursor)?, generics(cursor), cursor.group(b'(')?);
            cursor.eat_operator(b"->");
            let result = type_before_body(cursor);
            cursor.eat(sym::WHERE);
            let bounds = cursor.capture(|cursor| cursor.skip_type(at_body));
            ItemKind::Function { name, generics, params, result, bounds, body: body(cursor) }
        }
        sym::CONST => {
            let name = *cursor.bump().filter(|token| token.is_word())?;
            cursor.eat_operator(b":").then_some(())?;
            let ty = cursor.capture(|cursor| cursor.skip_type(|cursor| cursor.at_punct(b'=')));
            let has_value = cursor.eat_operator(b"=");
            ItemKind::Const { name, ty, value: Some(up_to_semicolon(cursor)).filter(|_| has_value) }
        }
        sym::STATIC => {
            cursor.eat(sym::MUT);
            let name = name(cursor)?;
            up_to_semicolon(cursor);
            ItemKind::Static { name }
        }
        sym::STRUCT | sym::ENUM | sym::UNION => {
            let (name, generics, tuple) = (name(cursor)?, generics(cursor), cursor.group(b'('));
            let is_tuple = tuple.is_some();
            let fields = body(cursor).map(inside).or(tuple).unwrap_or_default();
            ItemKind::Adt { keyword: keyword.sym, name, generics, fields, is_tuple }
        }
        sym::TYPE => {
            let (name, generics) = (name(cursor)?, generics(cursor));
            cursor.eat_operator(b"=");
            ItemKind::Alias { name, generics, ty: up_to_semicolon(cursor) }
        }
        sym::TRAIT => ItemKind::Trait { name: name(cursor)?, items: body(cursor).map(inside)? },
        sym::IMPL => {
            let generics = generics(cursor);
            let first = cursor.capture(|cursor| {
                cursor.skip_type(|c| at_body(c) || c.at_word(sym::WHERE) || c.at_word(sym::FOR));
            });
            let (of_trait, ty) = match cursor.eat(sym::FOR) {
                true => (Some(first), type_before_body(cursor)),
                false => (None, first),
            };
            ItemKind::Impl { generics, of_trait, ty, items: body(cursor).map(inside)? }
        }
        sym::MOD => ItemKind::Module { name: name(cursor)?, items: body(cursor).map(inside) },
        sym::USE => ItemKind::Use(up_to_semicolon(cursor)),
        sym::EXTERN => {
            let words = up_to_semicolon(cursor);
            ItemKind::ExternCrate { name: words.get(1)?.sym, alias: words.last()?.sym }
        }
        sym::MACRO_RULES => {
            cursor.eat_operator(b"!").then_some(())?;
            ItemKind::MacroRules { name: cursor.bump()?.sym, rules: cursor.any_group()? }
        }
        _ => return None,
    })
}

fn invocation(cursor: &mut Cursor<'_>) -> Option<ItemKind> {
    let start = cursor.at;
    cursor.eat_operator(b"::");
    let mut name = *cursor.bump()?;
    while cursor.eat_operator(b"::") {
        name = *cursor.bump()?;
    }
    let path = cursor.since(start);
    (name.kind == TokenKind::Ident && cursor.eat_operator(b"!")).then_some(())?;
    let arguments = cursor.any_group()?;
    cursor.eat_operator(b";");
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
