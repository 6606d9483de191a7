//! Finds functions in C sources, and preprocesses one enough to parse it.
//!
//! Of each `#if`, the first branch that is not `#if 0` is read. Macros are expanded from the
//! `#define`s of all the project's C files, except those that stringify or paste.

pub(crate) mod enumerators;
pub(crate) mod mentions;
pub(crate) mod typedefs;

use std::cell::OnceCell;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::base::bounds;
use crate::base::files::{FileId, Files, Span};
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::c::enumerators::Enumerators;
use crate::syntax::lexer::{Language, Lexeme, Lexer, balance};
use crate::syntax::token::{Token, TokenKind, Tokens};

#[derive(Clone)]
pub(crate) struct Definition {
    pub(crate) name: Span,
    /// From the parameters to the closing brace.
    range: Range<usize>,
    is_static: bool,
}

/// A static array of text, such as `static char name[32]`. A pointer into it must not be freed, like one to a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Static {
    /// `char name[32]`
    Buffer,
    /// `const char *names[]`
    Table,
}

impl Static {
    /// What an array is, going by the text before its name.
    pub(crate) fn after<'t>(text: &'t str) -> Option<Static> {
        let strip = |text: &'t str, end: &str| text.trim_end().strip_suffix(end);
        let table = || strip(strip(strip(strip(text, "const").unwrap_or(text), "*")?, "char")?, "const");
        strip(text, "char").map(|_| Static::Buffer).or(table().map(|_| Static::Table))
    }
}

#[derive(Default)]
pub(crate) struct CSources {
    functions: FxHashMap<Sym, Vec<Definition>>,
    /// The text after each macro's name.
    defines: FxHashMap<Sym, Vec<(FileId, Range<usize>)>>,
    /// The arrays that each file declares outside its functions.
    statics: FxHashMap<FileId, Vec<(Sym, Static)>>,
    /// The text between the braces of each enum.
    enums: Vec<(FileId, Range<usize>)>,
    /// The text between each `typedef` and its `;`.
    typedefs: Vec<(FileId, Range<usize>)>,
    enumerators: OnceCell<FxHashMap<Sym, Option<i64>>>,
    prefers_defaults: bool,
}

/// The lexemes of the branches that are read. Directives are taken out, and `#define`s noted.
struct Active<'a> {
    text: &'a str,
    lexer: Lexer<'a>,
    /// For each open `#if`: whether this branch is read, and whether one has been.
    branches: Vec<(bool, bool)>,
    defines: Vec<Range<usize>>,
    /// For each open `#if`: whether a build with no options takes this branch, and whether it takes the first.
    by_default: Vec<(bool, bool)>,
    /// The `#define`s of such a build, whether or not their branches are read.
    default_defines: Vec<Range<usize>>,
}

impl<'a> Active<'a> {
    fn new(text: &'a str, range: Range<usize>) -> Active<'a> {
        let (branches, defines, by_default, default_defines) = Default::default();
        Active { text, lexer: Lexer::new(text, range, Language::C), branches, defines, by_default, default_defines }
    }

    fn is_reading(&self) -> bool {
        self.branches.last().is_none_or(|branch| branch.0)
    }

    fn directive(&mut self) {
        let start = self.lexer.at;
        let mut end = start;
        for line in self.text[start..].split_inclusive('\n') {
            end += line.len();
            let so_far = &self.text[start..end];
            let has_star = memchr::memchr(b'*', so_far.as_bytes()).is_some();
            let in_comment = has_star && so_far.rfind("/*") > so_far.rfind("*/");
            let goes_on = line.trim_end().ends_with('\\') || (in_comment && end - start < 4096);
            if !goes_on {
                break;
            }
        }
        self.lexer.skip_to(end);
        let line = self.text[start..end].trim_start();
        let (word, rest) = line.split_at(line.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(line.len()));
        let possible = !matches!(rest.split_whitespace().next(), Some("0" | "__cplusplus"));
        self.follow_default_build(word, rest, end);
        match word {
            "if" | "ifdef" | "ifndef" => {
                let reading = self.is_reading();
                self.branches.push((reading && possible, !reading || possible));
            }
            "else" | "elif" => {
                if let Some((reading, taken)) = self.branches.last_mut() {
                    *reading = !*taken && possible;
                    *taken |= *reading;
                }
            }
            "endif" => drop(self.branches.pop()),
            // Under `#ifndef __GNUC__`, headers define `__attribute__` and their own `AUTO_FREE` as nothing. Code
            // that relies on a cleanup is not built that way, so the definition that keeps it is the one to use.
            "define" if rest.trim_start().starts_with("__attribute") => {}
            "define" if declares_cleanup(rest) => self.defines.insert(0, end - rest.len()..end),
            "define" if self.is_reading() => self.defines.push(end - rest.len()..end),
            _ => {}
        }
    }

    /// Takes every option to be off, so `#ifndef` and `#if !` hold, and otherwise `#else` does.
    fn follow_default_build(&mut self, word: &str, rest: &str, end: usize) {
        let is_default = self.by_default.iter().all(|branch| branch.0);
        match (word, self.by_default.last_mut()) {
            ("if" | "ifdef" | "ifndef", _) => {
                let holds = word == "ifndef" || rest.trim_start().starts_with('!');
                self.by_default.push((holds, holds));
            }
            ("elif" | "else", Some((holds, first_holds))) => *holds = word == "else" && !*first_holds,
            ("endif", _) => drop(self.by_default.pop()),
            ("define", _) if is_default && !rest.trim_start().starts_with("__attribute") => {
                self.default_defines.push(end - rest.len()..end);
            }
            _ => {}
        }
    }
}

fn declares_cleanup(definition: &str) -> bool {
    let follows = |start: &&str| definition.split_once(start).is_some_and(|(_, rest)| rest.contains("cleanup"));
    definition.contains("cleanup") && ["__attribute", "[["].iter().any(follows)
}

impl Iterator for Active<'_> {
    type Item = Lexeme;

    #[inline]
    fn next(&mut self) -> Option<Lexeme> {
        loop {
            let lexeme = self.lexer.next()?;
            if lexeme.kind == TokenKind::Punct(b'#') {
                self.directive();
            } else if self.is_reading() {
                return Some(lexeme);
            }
        }
    }
}

impl CSources {
    /// For a library that we cannot see being configured. Its first `#define FREE` is often for a rare option, such as
    /// a custom allocator, so the one that a build with no options has comes first.
    pub(crate) fn preferring_defaults() -> CSources {
        CSources { prefers_defaults: true, ..CSources::default() }
    }

    pub(crate) fn statics(&self, file: FileId) -> Vec<(Sym, Static)> {
        self.statics.get(&file).cloned().unwrap_or_default()
    }

    /// The value of an enumerator, unless two enums disagree on it.
    pub(crate) fn enumerator(&self, name: Sym, files: &Files, symbols: &Symbols) -> Option<i64> {
        let all = self.enumerators.get_or_init(|| {
            let mut all = FxHashMap::default();
            for (file, range) in &self.enums {
                let mut enumerators = Enumerators::new(Language::C, symbols);
                for item in split(&active_tokens(*file, range.clone(), files, symbols)) {
                    let Some((name, rest)) = item.split_first() else { continue };
                    let value = enumerators.add(name.sym, rest);
                    let known = all.entry(name.sym).or_insert(value);
                    *known = value.filter(|_| *known == value);
                }
            }
            all
        });
        *all.get(&name)?
    }

    pub(crate) fn add(&mut self, file: FileId, text: &str, symbols: &Symbols) {
        let mut active = Active::new(text, 0..text.len());
        let mut depth = 0usize;
        let mut is_static = false;
        let mut previous: Option<Lexeme> = None;
        let mut header: Option<(Range<usize>, usize)> = None;
        // How many lexemes ago `enum` came, and where its items begin.
        let (mut since_enum, mut items) = (usize::MAX, None);
        let mut typedef = None;
        for lexeme in &mut active {
            since_enum = since_enum.saturating_add(1);
            match lexeme.kind {
                TokenKind::Ident if &text[lexeme.range.clone()] == "enum" => since_enum = 0,
                TokenKind::Ident if depth == 0 && &text[lexeme.range.clone()] == "typedef" => {
                    typedef = Some(lexeme.range.end)
                }
                TokenKind::Punct(b';') if depth == 0 => {
                    self.typedefs.extend(typedef.take().map(|start| (file, start..lexeme.range.start)))
                }
                TokenKind::Open(b'{') => items = (since_enum <= 2).then_some(lexeme.range.end),
                TokenKind::Close(b'{') => {
                    self.enums.extend(items.take().map(|start| (file, start..lexeme.range.start)))
                }
                _ => {}
            }
            let after = |kind| previous.as_ref().filter(|before| before.kind == kind);
            match lexeme.kind {
                TokenKind::Open(bracket) => {
                    if let Some(name) = after(TokenKind::Ident).filter(|_| depth == 0 && bracket == b'[')
                        && let Some(kind) = Static::after(&text[..name.range.start])
                    {
                        self.statics.entry(file).or_default().push((symbols.intern(&text[name.range.clone()]), kind));
                    }
                    if depth == 0 && bracket == b'(' {
                        header = after(TokenKind::Ident).map(|name| (name.range.clone(), lexeme.range.start));
                    } else if depth == 0 && after(TokenKind::Close(b'(')).is_none() {
                        header = None;
                    }
                    // The braces of `extern "C" {` hold ordinary definitions.
                    depth += usize::from(depth > 0 || after(TokenKind::Text).is_none());
                }
                TokenKind::Close(bracket) => {
                    depth = depth.saturating_sub(1);
                    if let Some((name, start)) = header.take_if(|_| depth == 0 && bracket == b'{') {
                        let definitions = self.functions.entry(symbols.intern(&text[name.clone()])).or_default();
                        let name = Span { file, start: name.start as u32, end: name.end as u32 };
                        definitions.push(Definition { name, range: start..lexeme.range.end, is_static });
                        is_static = false;
                    }
                }
                TokenKind::Punct(b';') if depth == 0 => (header, is_static) = (None, false),
                TokenKind::Ident if depth == 0 => is_static |= &text[lexeme.range.clone()] == "static",
                _ => {}
            }
            previous = Some(lexeme);
        }
        if self.prefers_defaults {
            // One that declares a cleanup stays in front.
            let cleanups = active.defines.iter().take_while(|&define| declares_cleanup(&text[define.clone()])).count();
            active.defines.splice(cleanups..cleanups, active.default_defines);
        }
        for define in active.defines {
            if let Some(name) = Lexer::new(text, define.clone(), Language::C).next() {
                let uses = self.defines.entry(symbols.intern(&text[name.range.clone()])).or_default();
                uses.push((file, name.range.end..define.end));
            }
        }
    }

    /// The definition that a call links to: the caller's own file comes first, and Rust sees no
    /// `static` one.
    pub(crate) fn definition(&self, symbol: Sym, caller: Option<FileId>) -> Option<&Definition> {
        let all = self.functions.get(&symbol)?;
        let own = all.iter().find(|definition| Some(definition.name.file) == caller);
        own.or_else(|| all.iter().find(|definition| !definition.is_static))
            .or_else(|| all.first().filter(|_| caller.is_some() && all.len() == 1))
    }

    /// Forgets the macros whose names pass the test.
    pub(crate) fn undefine(&mut self, test: impl Fn(Sym) -> bool) {
        self.defines.retain(|&name, _| !test(name));
    }

    /// The names of the functions that other files can call, in no order.
    pub(crate) fn exported(&self) -> impl Iterator<Item = Sym> {
        self.functions.iter().filter(|(_, all)| all.iter().any(|it| !it.is_static)).map(|(&name, _)| name)
    }

    /// Whether what is read of the function is all that a build can make of it: no other file defines it for
    /// another platform, and it has no `#if`.
    pub(crate) fn has_one_form(&self, symbol: Sym, definition: &Definition, files: &Files) -> bool {
        let rivals = self.functions.get(&symbol).into_iter().flatten().filter(|other| !other.is_static);
        let text = files.text(definition.name.file);
        let mut directives = text[definition.range.clone()].lines().filter_map(|line| line.trim().strip_prefix('#'));
        rivals.count() <= 1 && !directives.any(|directive| directive.trim_start().starts_with("if"))
    }

    /// The parameters and the statements of a function, with macros expanded.
    pub(crate) fn function(
        &self,
        definition: &Definition,
        files: &Files,
        symbols: &Symbols,
    ) -> Option<(Tokens, Tokens)> {
        let file = definition.name.file;
        let mut expander = Expander {
            sources: self,
            files,
            symbols,
            file,
            open: Vec::new(),
            output: Vec::new(),
            budget: bounds::C_BODY_TOKENS,
        };
        expander.expand(&active_tokens(file, definition.range.clone(), files, symbols))?;
        let tokens = balance(expander.output).tokens;
        let mut cursor = tokens.cursor();
        Some((cursor.group(b'(')?, cursor.group(b'{')?))
    }
}

fn active_tokens(file: FileId, range: Range<usize>, files: &Files, symbols: &Symbols) -> Tokens {
    let text = files.text(file);
    let mut active = Active::new(&text, range);
    let mut tokens = Vec::new();
    while let Some(lexeme) = active.next() {
        tokens.push(active.lexer.token(lexeme, file, symbols));
    }
    balance(tokens).tokens
}

struct Expander<'a> {
    sources: &'a CSources,
    files: &'a Files,
    symbols: &'a Symbols,
    file: FileId,
    /// The macros being expanded, which do not expand again.
    open: Vec<Sym>,
    output: Vec<Token>,
    budget: usize,
}

impl Expander<'_> {
    /// A macro's parameters, if it has parentheses, and its replacement.
    fn definition(&self, name: &Token) -> Option<(Option<Vec<Tokens>>, Tokens)> {
        let usable = name.kind == TokenKind::Ident && !self.open.contains(&name.sym);
        let all = self.sources.defines.get(&name.sym).filter(|_| usable)?;
        let (file, range) = all.iter().find(|define| define.0 == self.file).or(all.first())?.clone();
        let text = self.files.text(file);
        let mut lexer = Lexer::new(&text, range.clone(), Language::C);
        let mut tokens = Vec::new();
        while let Some(lexeme) = lexer.next() {
            tokens.push(Token { span: name.span, ..lexer.token(lexeme, file, self.symbols) });
        }
        let lexed = balance(tokens);
        if lexed.error.is_some() || lexed.tokens.iter().any(|token| token.is_punct(b'#')) {
            return None;
        }
        let mut cursor = lexed.tokens.cursor();
        let params = text[range].starts_with('(').then(|| cursor.group(b'(')).flatten();
        Some((params.as_ref().map(split), cursor.rest()))
    }

    fn expand(&mut self, tokens: &Tokens) -> Option<()> {
        let mut cursor = tokens.cursor();
        while let Some(token) = cursor.peek() {
            self.budget = self.budget.checked_sub(1).filter(|_| self.open.len() < bounds::C_MACRO_DEPTH)?;
            cursor.at += 1;
            let replacement = match self.definition(token) {
                Some((None, replacement)) => replacement,
                Some((Some(params), replacement)) if cursor.at_group(b'(') => {
                    let arguments = split(&cursor.group(b'(')?);
                    let substituted = replacement.iter().flat_map(|token| {
                        let param = params.iter().position(|param| param.first().is_some_and(|p| p.same_text(token)));
                        param.and_then(|n| arguments.get(n)).map_or(std::slice::from_ref(token), |found| &found[..])
                    });
                    balance(substituted.take(bounds::C_BODY_TOKENS).copied().collect()).tokens
                }
                _ => {
                    self.output.push(*token);
                    continue;
                }
            };
            self.open.push(token.sym);
            self.expand(&replacement)?;
            self.open.pop();
        }
        Some(())
    }
}

/// Splits at the commas outside brackets.
pub(crate) fn split(list: &Tokens) -> Vec<Tokens> {
    list.split(|cursor| cursor.skip_until(|cursor| cursor.at_punct(b',')))
}
