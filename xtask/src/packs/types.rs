//! Reads as much of a C type as tells which effects it can have.

use std::collections::BTreeMap;

use super::outline::{Function, Outline, Token, grouped, is_word, items};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Type {
    base: Base,
    /// The levels of pointer above the base.
    depth: usize,
    /// Whether what the outermost pointer points at is `const`.
    is_read_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Base {
    Void,
    Byte,
    Number,
    Function,
    /// Or a name from a header that was not read.
    Struct,
}

impl Type {
    pub(super) fn is_pointer(self) -> bool {
        self.depth > 0 && self.base != Base::Function
    }

    /// A descriptor is one.
    pub(super) fn is_number(self) -> bool {
        self.depth == 0 && matches!(self.base, Base::Number | Base::Byte)
    }

    pub(super) fn is_function(self) -> bool {
        self.base == Base::Function
    }

    pub(super) fn is_void(self) -> bool {
        self.depth == 0 && self.base == Base::Void
    }

    /// Whether it points at the caller's own bytes, and not at an object of the library.
    pub(super) fn is_data(self) -> bool {
        self.depth == 1 && matches!(self.base, Base::Void | Base::Byte)
    }

    /// Whether a pointer can be stored through it.
    pub(super) fn is_cell(self) -> bool {
        self.depth > 1 && self.is_writable()
    }

    pub(super) fn is_writable(self) -> bool {
        self.is_pointer() && !self.is_read_only
    }
}

pub(super) struct Signature {
    pub(super) params: Vec<Type>,
    pub(super) is_variadic: bool,
    pub(super) result: Type,
}

/// What each `typedef` means.
pub(super) struct Types<'a>(BTreeMap<&'a str, Type>);

impl<'a> Types<'a> {
    pub(super) fn of(outline: &Outline<'a>) -> Types<'a> {
        let mut types = Types(BTreeMap::new());
        for text in &outline.types {
            let tokens = grouped(text);
            let ["typedef", declaration @ .., ";"] = &tokens[..] else { continue };
            // In `typedef struct s a, *b;` the second declarator has the first one's base.
            let base = declaration.iter().take_while(|&&token| token != "*" && token != ",").count();
            for (index, declarator) in declaration.split(|&token| token == ",").enumerate() {
                let whole = [&declaration[..if index == 0 { 0 } else { base }], declarator].concat();
                if let Some(name) = declared_name(&whole) {
                    let meaning = types.read(&whole);
                    types.0.entry(name).or_insert(meaning);
                }
            }
        }
        types
    }

    pub(super) fn signature(&self, function: &Function<'_>) -> Signature {
        let mut params = items(&function.params);
        let is_variadic = params.pop_if(|last| last.first() == Some(&".")).is_some();
        params.retain(|param| param != &["void"]);
        Signature {
            params: params.iter().map(|param| self.read(param)).collect(),
            is_variadic,
            result: self.read(&function.result),
        }
    }

    /// The type of a declaration. Its first word that is no qualifier gives the base.
    fn read(&self, tokens: &[Token<'_>]) -> Type {
        let plain = |base| Type { base, depth: 0, is_read_only: false };
        if tokens.iter().any(|token| token.starts_with('(')) {
            return plain(Base::Function);
        }
        let is_qualifier = |word: &str| matches!(word, "const" | "volatile" | "extern" | "static" | "inline");
        let mut ty = match tokens.iter().copied().find(|&token| is_word(token) && !is_qualifier(token)) {
            Some("void") => plain(Base::Void),
            Some("char" | "uint8_t") => plain(Base::Byte),
            Some("signed" | "unsigned") if tokens.contains(&"char") => plain(Base::Byte),
            Some(word) if is_number(word) => plain(Base::Number),
            word => word.and_then(|word| self.0.get(word)).copied().unwrap_or(plain(Base::Struct)),
        };
        let mut is_const = false;
        for &token in tokens {
            if token == "*" || token.starts_with('[') {
                ty = Type { depth: ty.depth + 1, is_read_only: is_const, ..ty };
                is_const = false;
            }
            is_const |= token == "const";
        }
        ty
    }
}

fn is_number(word: &str) -> bool {
    const WORDS: [&str; 14] = [
        "bool",
        "short",
        "int",
        "long",
        "signed",
        "unsigned",
        "float",
        "double",
        "enum",
        "size_t",
        "ssize_t",
        "off_t",
        "time_t",
        "ptrdiff_t",
    ];
    WORDS.contains(&word) || word.trim_start_matches('u').starts_with("int") && word.ends_with("_t")
}

/// `name` in `char *name[2]` and in `void (*name)(int)`.
pub(super) fn declared_name<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    let mut groups = tokens.iter().filter(|token| token.starts_with('('));
    match (groups.next(), groups.next()) {
        (Some(declarator), Some(_)) => declared_name(items(declarator).first()?),
        _ => tokens.iter().copied().rfind(|&token| is_word(token)),
    }
}
