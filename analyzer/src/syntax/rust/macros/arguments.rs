//! The arguments of `format_args!`, and of the logging macros that add fields to them.

use crate::base::files::{Files, Span};
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::token::{Cursor, Token, TokenKind, Tokens};

/// What `log` and `tracing` take before their fields, as in `target: "net"`.
const OPTIONS: [&str; 4] = ["logger", "name", "parent", "target"];

/// One item of a list such as `target: "net", peer = %addr, "sent {}", count`.
pub(crate) struct Argument {
    /// What comes before the `=`, or the `:` of an option. It is empty if there is none.
    pub(crate) key: Tokens,
    pub(crate) value: Tokens,
}

/// Splits the list at its commas and semicolons, and takes the keys and sigils off the values.
pub(crate) fn split(list: &Tokens, symbols: &Symbols) -> Vec<Argument> {
    let mut arguments = Vec::new();
    let mut cursor = list.cursor();
    while !cursor.done() {
        let part = cursor.capture(Cursor::skip_expression);
        if !cursor.eat_operator(b"=>") {
            cursor.bump();
        }
        let argument = argument(&part, symbols);
        if !argument.value.is_empty() {
            arguments.push(argument);
        }
    }
    arguments
}

fn at_sigil(cursor: &Cursor<'_>) -> bool {
    cursor.at_punct(b'%') || cursor.at_punct(b'?')
}

fn argument(part: &Tokens, symbols: &Symbols) -> Argument {
    let none = part.slice(0..0);
    let mut cursor = part.cursor();
    // A key is `a.b`, `"text"` or `{ CONSTANT }`.
    cursor.bump();
    while cursor.eat_operator(b".") {
        cursor.bump();
    }
    let key = cursor.since(0);
    if !cursor.at_operator(b"::") && cursor.eat_operator(b":") {
        if !at_sigil(&cursor) && OPTIONS.contains(&&*symbols.text(key[0].sym)) {
            return Argument { key, value: cursor.rest() };
        }
        // `key:?` and `key:debug = value` say how to show the value.
        cursor.bump();
        if cursor.done() {
            return Argument { key: none, value: key };
        }
    }
    let has_key = !cursor.at_operator(b"==") && cursor.eat_operator(b"=");
    if !has_key {
        cursor.at = 0;
    }
    if at_sigil(&cursor) {
        cursor.bump();
    }
    Argument { key: if has_key { key } else { none }, value: cursor.rest() }
}

/// An expression that is borrowed to be shown.
pub(crate) struct Shown {
    pub(crate) value: Tokens,
    /// `{:p}` shows where a reference points, and does not read what is there.
    pub(crate) is_read: bool,
}

/// All that the macro borrows, in the order of evaluation. For `"{a} {}", b` that is `b`, then `a`.
pub(crate) fn shown(list: &Tokens, files: &Files, symbols: &Symbols) -> Vec<Shown> {
    let mut fields = split(list, symbols);
    let is_format = |it: &Argument| it.key.is_empty() && matches!(it.value[..], [text] if text.kind == TokenKind::Text);
    let mut operands = fields.split_off(fields.iter().position(is_format).unwrap_or(fields.len()));
    let holes = if operands.is_empty() { Vec::new() } else { holes(&operands.remove(0).value[0], files, symbols) };

    let mut shown = Vec::new();
    for field in fields {
        // `tracing` lets braces hold the fields.
        let mut cursor = field.value.cursor();
        let values = match cursor.group(b'{').filter(|_| field.key.is_empty() && cursor.done()) {
            Some(inside) => split(&inside, symbols),
            None => vec![field],
        };
        shown.extend(values.into_iter().map(|it| Shown { value: it.value, is_read: true }));
    }
    let mut readers = rustc_hash::FxHashMap::<Operand, bool>::default();
    for hole in &holes {
        *readers.entry(hole.operand).or_default() |= hole.is_read;
    }
    for (position, operand) in operands.into_iter().enumerate() {
        let by_name = operand.key.first().and_then(|name| readers.remove(&Operand::Named(name.sym)));
        let by_position = readers.remove(&Operand::At(position));
        let is_read = by_name.into_iter().chain(by_position).max().unwrap_or(true);
        shown.push(Shown { value: operand.value, is_read });
    }
    for Hole { operand, name, .. } in holes {
        if let (Some(name), Some(is_read)) = (name, readers.remove(&operand)) {
            shown.push(Shown { value: Tokens::new(vec![name]), is_read });
        }
    }
    shown
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Operand {
    At(usize),
    Named(Sym),
}

/// One mention of an operand in a format string.
struct Hole {
    operand: Operand,
    name: Option<Token>,
    is_read: bool,
}

fn holes(literal: &Token, files: &Files, symbols: &Symbols) -> Vec<Hole> {
    // The token's symbol is empty if the text is long.
    let text = files.snippet(literal.span);
    let mut holes = Vec::new();
    let mut implicit = 0..;
    let mut add = |word: &str, offset: usize, is_read: bool| {
        let word = word.trim_end();
        let position = if word.is_empty() { implicit.next() } else { word.parse().ok() };
        if let Some(position) = position {
            holes.push(Hole { operand: Operand::At(position), name: None, is_read });
        } else if word.chars().all(in_name) {
            let sym = symbols.intern(word);
            let kind = if sym.is_keyword() { TokenKind::Keyword } else { TokenKind::Ident };
            let start = literal.span.start + offset as u32;
            let span = Span { start, end: start + word.len() as u32, ..literal.span };
            let name = Token { kind, sym, span, ..*literal };
            holes.push(Hole { operand: Operand::Named(sym), name: Some(name), is_read });
        }
    };
    let mut at = 0;
    while let Some(found) = text[at..].find(['{', '\\']) {
        let rest = &text[at + found..];
        at += found + 1;
        if rest.starts_with('\\') && text.starts_with('r') {
            continue;
        } else if let Some(escape) = ["\\u{", "\\\\", "{{"].iter().find(|&&escape| rest.starts_with(escape)) {
            at += escape.len() - 1;
        } else if let Some(rest) = rest.strip_prefix('{') {
            let Some((inside, _)) = rest.split_once('}') else { break };
            let (operand, specification) = inside.split_once(':').unwrap_or((inside, ""));
            if specification.contains(".*") {
                add("", at, true);
            }
            add(operand, at, !specification.trim_end().ends_with('p'));
            let mut offset = at + operand.len() + 1;
            for part in specification.split_inclusive('$') {
                if let Some(before) = part.strip_suffix('$') {
                    // In `{:0width$}` the zero is a flag.
                    let count = before[before.trim_end_matches(in_name).len()..].trim_start_matches('0');
                    if !count.is_empty() {
                        add(count, offset + before.len() - count.len(), true);
                    }
                }
                offset += part.len();
            }
            at += inside.len() + 1;
        }
    }
    holes
}

fn in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::lexer::lex;
    use crate::syntax::tree::span_of;

    /// What is borrowed but not read has a `&` in front.
    #[track_caller]
    fn check(list: &str, expected: &str) {
        let (files, symbols) = (Files::default(), Symbols::default());
        let tokens = lex(list, 0..list.len(), files.add(None, list.into()), &symbols).tokens;
        let text = |it: Shown| format!("{}{}", if it.is_read { "" } else { "&" }, files.snippet(span_of(&it.value)));
        assert_eq!(shown(&tokens, &files, &symbols).into_iter().map(text).collect::<Vec<_>>().join(" | "), expected);
    }

    #[test]
    fn format_strings() {
        check(r#""{a} {} {a:?} {self}", b"#, "b | a | self");
        check(r#""{a} {b}", a = x == y,"#, "x == y | b");
        check(r#""{a:é>0wide$.digits$} {0:1$}", b, c"#, "b | c | a | wide | digits");
        check(r#""{{a}} {{{b}}} \u{face} \\u{c} {""#, "b | c");
        check(r#"r"\u{a}""#, "a");
        check(r#""{:.*} {:p} {c:#p} {d:p} {d}", 2, a, b"#, "2 | a | &b | &c | d");
        check(r#"concat!("{a}"), b"#, r#"concat!("{a}") | b"#);
        check(&format!("\"{} {{a}}\"", "long ".repeat(99)), "a");
    }

    #[test]
    fn logged_fields() {
        check(r#"target: "t", parent: &span, a.b = %c, ?d.e, "f" = 1, "{g}""#, r#""t" | &span | c | d.e | 1 | g"#);
        check(r#"Level::INFO, { a = ?b, %c }, "{a}""#, "Level::INFO | b | c | a");
        check(r#"a:? = b, c:debug, name:%; "{}", { d }"#, "b | c | name | { d }");
    }
}
