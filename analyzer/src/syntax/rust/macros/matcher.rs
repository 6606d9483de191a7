//! Matches a macro's arguments against the pattern of one rule.

use super::{Bindings, Part, Times};
use crate::base::symbol::{Sym, sym};
use crate::syntax::rust::item;
use crate::syntax::token::{Cursor, Token, TokenKind, Tokens};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Specifier {
    Block,
    Expression,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Path,
    Pattern,
    Statement,
    Tree,
    Type,
    Visibility,
}

impl Specifier {
    pub(super) fn named(name: &str) -> Specifier {
        match name {
            "block" => Specifier::Block,
            "expr" | "expr_2021" => Specifier::Expression,
            "ident" => Specifier::Ident,
            "item" => Specifier::Item,
            "lifetime" => Specifier::Lifetime,
            "literal" => Specifier::Literal,
            "meta" => Specifier::Meta,
            "path" => Specifier::Path,
            "pat" | "pat_param" => Specifier::Pattern,
            "stmt" => Specifier::Statement,
            "ty" => Specifier::Type,
            "vis" => Specifier::Visibility,
            _ => Specifier::Tree,
        }
    }
}

pub(super) enum Binding {
    One(Tokens, Specifier),
    Repeated(Vec<Binding>),
}

pub(super) struct Matcher<'a> {
    pub(super) budget: &'a mut usize,
    /// Whether a `#[…]` in the pattern may match nothing. To rustc, `/// text` is an attribute, but
    /// the lexer has dropped it.
    pub(super) assumes_docs: bool,
}

impl Matcher<'_> {
    pub(super) fn whole(&mut self, pattern: &[Part], input: &Tokens) -> Option<Bindings> {
        let mut matched = Vec::new();
        let mut cursor = input.cursor();
        self.sequence(pattern, &mut cursor, &mut matched)?;
        cursor.done().then_some(matched)
    }

    /// Like rustc, this never backtracks into a repetition: one that can go on does.
    fn sequence(&mut self, pattern: &[Part], input: &mut Cursor<'_>, matched: &mut Bindings) -> Option<()> {
        let mut rest = pattern;
        while let [part, after @ ..] = rest {
            *self.budget = self.budget.checked_sub(1)?;
            if self.assumes_docs && starts_with_attribute(rest) && !input.at_punct(b'#') {
                let mut names = Vec::new();
                variables(&rest[..2], &mut names);
                matched.extend(names.into_iter().map(|name| (name, Binding::Repeated(Vec::new()))));
                rest = &rest[2..];
                continue;
            }
            rest = after;
            match part {
                Part::Token(token) => {
                    // A `:` does not match half of a `::`. Three in a row come from `$name:$ty` with `::std::X`.
                    let is_path = input.at_operator(b"::") && !input.at_operator(b":::");
                    let longer = !token.joint && (is_path || input.at_operator(b"==") || input.at_operator(b"=>"));
                    input.bump().filter(|found| found.same_text(token) && !longer)?;
                }
                Part::Group(open, parts, _) => {
                    input.peek().filter(|found| found.kind == open.kind)?;
                    let inside = input.any_group()?;
                    let mut cursor = inside.cursor();
                    self.sequence(parts, &mut cursor, matched)?;
                    if !cursor.done() {
                        return None;
                    }
                }
                Part::Variable(name, specifier) => {
                    let specifier = (*specifier)?;
                    let start = input.at;
                    fragment(specifier, input)?;
                    if input.at == start && specifier != Specifier::Visibility {
                        return None;
                    }
                    matched.push((name.sym, Binding::One(input.since(start), specifier)));
                }
                Part::Repeat { parts, separator, times } => {
                    let start = input.at;
                    self.repeat(parts, separator, *times == Times::AtMostOnce, input, matched);
                    if *times == Times::AtLeastOnce && input.at == start && !starts_with_attribute(parts) {
                        return None;
                    }
                }
            }
        }
        Some(())
    }

    fn repeat(
        &mut self,
        parts: &[Part],
        separator: &[Token],
        once: bool,
        input: &mut Cursor<'_>,
        matched: &mut Bindings,
    ) {
        let mut names = Vec::new();
        variables(parts, &mut names);
        let mut columns: Vec<Vec<Binding>> = names.iter().map(|_| Vec::new()).collect();
        let mut turn = Vec::new();
        let mut first = true;
        while !input.done() && (first || !once) {
            let mut ahead = input.clone();
            let separated =
                first || separator.iter().all(|token| ahead.bump().is_some_and(|found| found.same_text(token)));
            if !separated || self.sequence(parts, &mut ahead, &mut turn).is_none() || ahead.at == input.at {
                break;
            }
            for (column, (_, binding)) in columns.iter_mut().zip(turn.drain(..)) {
                column.push(binding);
            }
            *input = ahead;
            first = false;
        }
        matched.extend(names.into_iter().zip(columns.into_iter().map(Binding::Repeated)));
    }
}

fn starts_with_attribute(parts: &[Part]) -> bool {
    matches!(parts, [Part::Token(hash), Part::Group(open, ..), ..] if hash.is_punct(b'#') && open.opens(b'['))
}

/// The pattern's variables, in the order in which a match binds them.
fn variables(parts: &[Part], names: &mut Vec<Sym>) {
    for part in parts {
        match part {
            Part::Token(_) => {}
            Part::Variable(name, _) => names.push(name.sym),
            Part::Group(_, parts, _) | Part::Repeat { parts, .. } => variables(parts, names),
        }
    }
}

const OPERATORS: &[&[u8]] = &[
    b"..=", b"...", b"<<=", b">>=", b"::", b"->", b"=>", b"==", b"!=", b"<=", b">=", b"&&", b"||", b"..", b"<<", b">>",
    b"+=", b"-=", b"*=", b"/=", b"%=", b"^=", b"&=", b"|=",
];

fn fragment(specifier: Specifier, input: &mut Cursor<'_>) -> Option<()> {
    let first = input.peek();
    let starts_with = |puncts: &[u8]| {
        first.filter(|token| !matches!(token.kind, TokenKind::Punct(punct) if !puncts.contains(&punct)))
    };
    match specifier {
        Specifier::Block => drop(input.group(b'{')?),
        Specifier::Ident => drop(input.bump().filter(|token| token.is_word() && !token.is(sym::UNDERSCORE))?),
        Specifier::Item => drop(item::item(input)?),
        Specifier::Lifetime => drop(input.eat_kind(TokenKind::Lifetime)?),
        Specifier::Visibility => drop(item::visibility(input)),
        Specifier::Literal => {
            input.eat_operator(b"-");
            let token = input.bump()?;
            let is_literal = matches!(token.kind, TokenKind::Number | TokenKind::Text | TokenKind::Char);
            if !(is_literal || token.is(sym::TRUE) || token.is(sym::FALSE)) {
                return None;
            }
        }
        Specifier::Tree => {
            if !(first?.joint && OPERATORS.iter().any(|operator| input.eat_operator(operator))) {
                input.bump();
            }
        }
        Specifier::Expression => {
            let declares = [sym::LET, sym::FN, sym::PUB, sym::STRUCT, sym::IMPL, sym::TYPE, sym::MUT];
            starts_with(b"&*-!|<:.").filter(|token| !declares.iter().any(|&word| token.is(word)))?;
            let start = input.at;
            input.skip_expression();
            // No expression has two names in a row, so `$e:expr` takes only `list` from `list vec![]`.
            let taken = input.since(start);
            let mut scan = taken.cursor();
            while let Some(token) = scan.bump() {
                let is_name = token.kind == TokenKind::Ident && !token.is(sym::DYN);
                if is_name && scan.peek().is_some_and(|next| next.kind == TokenKind::Ident) {
                    input.at = start + scan.at;
                    break;
                }
            }
        }
        Specifier::Meta | Specifier::Statement => input.skip_expression(),
        Specifier::Pattern => input.skip_until(|next| {
            let assigns =
                next.at_punct(b'=') && !next.passed(next.at.saturating_sub(1)).iter().any(|t| t.is_punct(b'.'));
            assigns || next.at_punct(b',') || next.at_word(sym::IF) || next.at_word(sym::IN)
        }),
        Specifier::Path | Specifier::Type => {
            let token = starts_with(if specifier == Specifier::Type { b"&*<:!" } else { b":" })?;
            if matches!(token.kind, TokenKind::Number | TokenKind::Text) {
                return None;
            }
            let start = input.at;
            input.skip_type(|next| {
                let is_slice = next.passed(start).last().is_none_or(|before| {
                    before.is_punct(b'&') || matches!(before.kind, TokenKind::Keyword | TokenKind::Lifetime)
                });
                // In `$($name:ident: $ty:ty)*`, nothing but the next name ends the type.
                let is_complete = match next.passed(start) {
                    [.., last] if last.kind == TokenKind::Ident => !last.is(sym::DYN),
                    [.., before, last] if last.is_punct(b'>') => {
                        !before.is_punct(b'-') && !next.passed(start).iter().any(|token| token.is(sym::FOR))
                    }
                    [.., last] => matches!(last.kind, TokenKind::Close(_)),
                    [] => false,
                };
                b",=|".iter().any(|&punct| next.at_punct(punct))
                    || (is_complete && next.peek().is_some_and(|token| token.kind == TokenKind::Ident))
                    || (next.at_punct(b':') && !next.at_operator(b"::"))
                    || next.at_group(b'{')
                    || (next.at_group(b'[') && !is_slice)
                    || next.at_word(sym::AS)
                    || next.at_word(sym::WHERE)
            });
        }
    }
    Some(())
}
