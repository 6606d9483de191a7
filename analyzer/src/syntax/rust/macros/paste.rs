//! `paste!`, which makes one name of `[<get_ $field:snake>]`.

use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::base::symbol::Symbols;
use crate::syntax::token::{Token, TokenKind, Tokens};

/// The tokens with each `[< >]` joined. One that cannot be is left as it is.
pub(crate) fn paste(input: &Tokens, symbols: &Symbols, budget: &mut usize) -> Result<Tokens, Refusal> {
    let mut output = Vec::with_capacity(input.len());
    let mut at = 0;
    while let Some(&token) = input.get(at) {
        let name = match &input[at..at + token.width()] {
            [open, less, .., greater, _] if open.opens(b'[') && less.is_punct(b'<') && greater.is_punct(b'>') => {
                join(&input.slice(at + 2..at + token.width() - 2), symbols, *budget)
            }
            _ => None,
        };
        // A macro that calls itself with `[<$a $a>]` doubles the name each time.
        *budget = budget.checked_sub(name.as_ref().map_or(1, String::len)).ok_or(Refusal::Macro)?;
        let Some(name) = name else {
            output.push(token);
            at += 1;
            continue;
        };
        at += token.width();
        let sym = symbols.intern(name.trim_start_matches('#'));
        let kind = match name.as_bytes()[0] {
            b'\'' => TokenKind::Lifetime,
            b'0'..=b'9' => TokenKind::Number,
            b'#' => TokenKind::Ident,
            _ if sym.is_keyword() => TokenKind::Keyword,
            _ => TokenKind::Ident,
        };
        let span = Span { end: input[at - 1].span.end.max(token.span.end), ..token.span };
        output.push(Token { hygiene: token.hygiene, ..Token::new(kind, sym, span) });
    }
    Ok(Tokens::new(output))
}

/// `longest` bounds the name, which `:replace` can make far longer than its parts.
fn join(segments: &Tokens, symbols: &Symbols, longest: usize) -> Option<String> {
    let mut name = String::new();
    // A modifier acts on the segment before it, which starts here.
    let mut last = 0;
    let mut cursor = segments.cursor();
    while let Some(token) = cursor.bump() {
        let segment = match token.kind {
            TokenKind::Punct(b':') => {
                let (modifier, segment) = (symbols.text(cursor.bump()?.sym), name.split_off(last));
                match cursor.group(b'(').as_deref() {
                    Some([from, _, to]) if &*modifier == "replace" => {
                        let to = symbols.text(to.sym);
                        if segment.len().saturating_mul(to.len()) > longest {
                            return None;
                        }
                        segment.replace(&*symbols.text(from.sym), &to)
                    }
                    _ => change_case(&segment, &modifier)?,
                }
            }
            TokenKind::Punct(b'#') => "#".to_owned(),
            TokenKind::Punct(_) | TokenKind::Open(_) | TokenKind::Close(_) | TokenKind::MacroCrate => return None,
            _ => symbols.text(token.sym).replace('-', "_"),
        };
        last = name.len();
        name += &segment;
        if name.len() > longest {
            break;
        }
    }
    (!name.is_empty()).then_some(name)
}

fn change_case(segment: &str, modifier: &str) -> Option<String> {
    let pairs = std::iter::once('_').chain(segment.chars()).zip(segment.chars());
    let mut changed = String::new();
    match modifier {
        "lower" => changed = segment.to_lowercase(),
        "upper" => changed = segment.to_uppercase(),
        "snake" => {
            for (before, letter) in pairs {
                if letter.is_uppercase() && before != '_' {
                    changed.push('_');
                }
                changed.extend(letter.to_lowercase());
            }
        }
        "camel" | "upper_camel" | "lower_camel" | "camel_edge" => {
            for (before, letter) in pairs {
                match (before, letter) {
                    ('_', '_') if modifier == "camel_edge" => changed.push('_'),
                    (_, '_') => {}
                    _ if modifier == "lower_camel" && changed.is_empty() => changed.extend(letter.to_lowercase()),
                    ('_', _) => changed.extend(letter.to_uppercase()),
                    _ if before.is_uppercase() => changed.extend(letter.to_lowercase()),
                    _ => changed.push(letter),
                }
            }
        }
        _ => return None,
    }
    Some(changed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Files;
    use crate::syntax::lexer::lex;

    #[track_caller]
    fn check(input: &str, expected: &str) {
        let (files, symbols) = (Files::default(), Symbols::default());
        let tokens = |text: &str| lex(text, 0..text.len(), files.add(None, text.into()), &symbols).tokens;
        let spelt = |tokens: Tokens| tokens.iter().map(|it| (it.kind, symbols.text(it.sym))).collect::<Vec<_>>();
        assert_eq!(spelt(paste(&tokens(input), &symbols, &mut 1000).unwrap()), spelt(tokens(expected)));
    }

    #[test]
    fn names_are_joined() {
        check("fn [<get_ a _ 1 \"-b\">]() { [<se lf>].[<# ty pe>] }", "fn get_a_1_b() { self.r#type }");
        check("[<SSL_ FooBar:snake:upper>] [<foo_bar:camel Ref>]", "SSL_FOO_BAR FooBarRef");
        check("[<Foo_bar:lower_camel>] [<_a__b:camel_edge>] [<ab:replace(\"b\", \"c\")>]", "fooBar _A_B ac");
        check("[<T as U>::N] [<>] [<a:odd>] [<$a>]", "[<T as U>::N] [<>] [<a:odd>] [<$a>]");
    }
}
