//! Finds the functions and the types in the preprocessor's output.

use std::collections::BTreeMap;

/// A word, a number, a literal, or one character of punctuation.
pub(super) type Token<'a> = &'a str;

pub(super) struct Outline<'a> {
    /// Several files may each have a `static` function of one name.
    pub(super) functions: BTreeMap<&'a str, Vec<Function<'a>>>,
    /// The text of each `typedef` and `enum`.
    pub(super) types: Vec<&'a str>,
}

pub(super) struct Function<'a> {
    pub(super) file: &'a str,
    /// What is before the name.
    pub(super) result: Vec<Token<'a>>,
    /// With their parentheses.
    pub(super) params: String,
    /// With its braces.
    pub(super) body: &'a str,
}

impl<'a> Outline<'a> {
    pub(super) fn of(text: &'a str) -> Outline<'a> {
        let mut outline = Outline { functions: BTreeMap::new(), types: Vec::new() };
        let mut lexer = Lexer::new(text);
        // The item so far. A group in brackets is one token.
        let mut item: Vec<Token<'a>> = Vec::new();
        let mut start = 0;
        while let Some(token) = lexer.next() {
            if item.is_empty() {
                start = lexer.at - token.len();
            }
            match (token, &item[..]) {
                ("{", ["extern", _] | ["namespace", ..]) | ("}", _) => item.clear(),
                ("{", [result @ .., name, params]) if params.starts_with('(') => {
                    outline.define(name, result, (*params).to_owned(), &mut lexer);
                    item.clear();
                }
                // A method of C++, as in `int Layer::count() const { ... }` and `Layer::Layer() : n{0} { ... }`.
                ("{", [.., last]) if matches!(*last, "const" | "noexcept" | "override") || last.starts_with('{') => {
                    lexer.group();
                    item.clear();
                }
                (_, [result @ .., name, names])
                    if is_word(token)
                        && let Some(params) = old_style_params(names, &text[lexer.at - token.len()..]) =>
                {
                    lexer.find(|&token| token == "{");
                    outline.define(name, result, params, &mut lexer);
                    item.clear();
                }
                ("(" | "[" | "{", _) => item.push(lexer.group()),
                (";", _) => {
                    if matches!(item.first(), Some(&("typedef" | "enum"))) {
                        outline.types.push(&text[start..lexer.at]);
                    }
                    item.clear();
                }
                _ => item.push(token),
            }
        }
        outline
    }

    /// Takes the body that has just been opened. A method of C++ has no C symbol, and is left out.
    fn define(&mut self, name: &'a str, result: &[Token<'a>], params: String, lexer: &mut Lexer<'a>) {
        let function = Function { file: lexer.file, result: result.to_vec(), params, body: lexer.group() };
        if is_word(name) && !matches!(result.last(), Some(&(":" | "~" | ","))) {
            self.functions.entry(name).or_default().push(function);
        }
    }

    /// The definition that Rust links to.
    pub(super) fn exported(&self, symbol: &str) -> Option<&Function<'a>> {
        self.functions.get(symbol)?.iter().find(|function| !function.result.contains(&"static"))
    }
}

/// `(int a, char *b)` for the names `(a, b)`, if `rest` starts with `int a; char *b; {`.
fn old_style_params(names: &str, rest: &str) -> Option<String> {
    if !names.starts_with('(') || !items(names).iter().all(|item| matches!(item[..], [name] if is_word(name))) {
        return None;
    }
    let tokens = grouped(rest.split_once('{')?.0);
    let declarations: Vec<_> = tokens.strip_suffix(&[";"])?.split(|&token| token == ";").collect();
    let declaration = |name: &Vec<_>| declarations.iter().find(|it| it.ends_with(name)).map(|it| it.join(" "));
    let params: Vec<_> = items(names).iter().map(declaration).collect::<Option<_>>()?;
    (params.len() == declarations.len()).then(|| format!("({})", params.join(", ")))
}

/// The items of a list in brackets. A group inside one is a single token.
pub(super) fn items(list: &str) -> Vec<Vec<Token<'_>>> {
    let tokens = grouped(list.get(1..list.len() - 1).unwrap_or_default());
    tokens.split(|&token| token == ",").filter(|item| !item.is_empty()).map(<[_]>::to_vec).collect()
}

/// The tokens of a text, with each group in brackets as one.
pub(super) fn grouped(text: &str) -> Vec<Token<'_>> {
    let (mut lexer, mut tokens) = (Lexer::new(text), Vec::new());
    while let Some(token) = lexer.next() {
        tokens.push(if matches!(token, "(" | "[" | "{") { lexer.group() } else { token });
    }
    tokens
}

pub(super) fn is_word(token: Token<'_>) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
}

pub(super) struct Lexer<'a> {
    text: &'a str,
    /// The end of the last token.
    pub(super) at: usize,
    /// From the last line marker.
    file: &'a str,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str) -> Lexer<'a> {
        Lexer { text, at: 0, file: "" }
    }

    /// The text from the bracket that was just read to the one that closes it.
    pub(super) fn group(&mut self) -> &'a str {
        let (start, bytes, mut depth) = (self.at - 1, self.text.as_bytes(), 1);
        while depth > 0 && self.at < bytes.len() {
            self.at += 1;
            match bytes[self.at - 1] {
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' => depth -= 1,
                quote @ (b'"' | b'\'') => self.skip_literal(quote),
                _ => {}
            }
        }
        &self.text[start..self.at]
    }

    fn skip_literal(&mut self, quote: u8) {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && bytes[self.at] != quote && bytes[self.at] != b'\n' {
            self.at += if bytes[self.at] == b'\\' { 2 } else { 1 };
        }
        self.at = bytes.len().min(self.at + 1);
    }
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() {
            let start = self.at;
            self.at += 1;
            match bytes[start] {
                ..=b' ' | 0x80.. => continue,
                b'#' => {
                    let line = self.text[start..].lines().next().unwrap_or_default();
                    self.file = line.split('"').nth(1).unwrap_or(self.file);
                    self.at = start + line.len();
                    continue;
                }
                quote @ (b'"' | b'\'') => self.skip_literal(quote),
                b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' => {
                    while self.at < bytes.len()
                        && matches!(bytes[self.at], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_')
                    {
                        self.at += 1;
                    }
                }
                _ => {}
            }
            return Some(&self.text[start..self.at]);
        }
        None
    }
}
