//! Fills in a template, and the placeholders that any template may have.

use super::owner::{Access, Route};
use super::{Spelling, Writer};
use crate::generate::library;
use crate::generate::template::{Need, Template};

/// What the common placeholders stand for in one use of a template.
pub(super) struct Blanks {
    /// Ends the names of its variables and items.
    pub(super) suffix: String,
    pub(super) kind: usize,
    /// How it reaches C functions, if not by name.
    pub(super) callee: Option<&'static Template>,
}

/// Expands `$name(argument)` if it is a placeholder of the template's role.
pub(super) type Expand<'a, 'w> = dyn FnMut(&mut Writer<'w>, &str, &str, &mut Spelling) -> Option<String> + 'a;

impl<'w> Writer<'w> {
    /// The statements of `template`, and its items.
    pub(super) fn fill_template(
        &mut self,
        template: &'static Template,
        blanks: &Blanks,
        spelling: &mut Spelling,
        expand: &mut Expand<'_, 'w>,
    ) -> (String, Vec<String>) {
        self.templates.insert(template.origin);
        if template.need == Need::Send {
            let name = self.type_name(blanks.kind);
            self.item(&format!("{name}::send"), format!("unsafe impl Send for {name} {{ }}"));
        }
        let text = self.fill(template.text, blanks, spelling, expand);
        (text, template.items.iter().map(|item| self.fill(item, blanks, spelling, expand)).collect())
    }

    pub(super) fn add_items(&mut self, blanks: &Blanks, items: &[String]) {
        for (index, item) in items.iter().enumerate() {
            self.item(&format!("setting{}.{index}", blanks.suffix), item.clone());
        }
    }

    fn fill(
        &mut self,
        mut template: &str,
        blanks: &Blanks,
        spelling: &mut Spelling,
        expand: &mut Expand<'_, 'w>,
    ) -> String {
        let mut text = String::new();
        while let Some(start) = template.find(['$', '%', '@', '^']) {
            let (sigil, rest) = template[start..].split_at(1);
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (name, mut rest) = rest.split_at(end.unwrap_or(rest.len()));
            text += &template[..start];
            text += &match sigil {
                "%" => format!("{name}{}", blanks.suffix),
                "@" => self.c_function(name, blanks.callee, spelling),
                "^" => self.rust_helper(name),
                // What follows these in parentheses is Rust's own.
                _ if matches!(name, "name" | "ref") => {
                    expand(self, name, "", spelling).unwrap_or_else(|| self.common(name, "", blanks, spelling))
                }
                _ => {
                    let argument;
                    (argument, rest) = split_argument(rest);
                    let argument = self.fill(argument, blanks, spelling, expand);
                    let own = expand(self, name, &argument, spelling);
                    own.unwrap_or_else(|| self.common(name, &argument, blanks, spelling))
                }
            };
            template = rest;
        }
        text + template
    }

    fn common(&mut self, name: &str, argument: &str, blanks: &Blanks, spelling: &mut Spelling) -> String {
        let kind = blanks.kind;
        match name {
            "T" => self.type_name(kind),
            "ref" => self.borrow(kind).to_owned(),
            "wrap" => self.wrap(kind, argument, spelling),
            "let" => self.declare(kind, argument.split_once(" = ").expect("a value"), spelling),
            "other" => {
                let value = self.new_value(spelling);
                self.wrap(kind, &value, spelling)
            }
            "empty" => self.wrap(kind, "ptr::null_mut()", spelling),
            "peek" => self.access(kind, &Route::Owner(argument.to_owned()), Access::Get, spelling),
            "release" => self.release(kind, argument, spelling),
            "new" => self.new_value(spelling),
            "null" => "ptr::null_mut()".to_owned(),
            "literal" => r#"c"a literal".as_ptr().cast_mut()"#.to_owned(),
            "Block" => format!("[c_char; {}]", library::TRACKED_SIZE),
            "boxed" => format!("Box::<[c_char; {0}]>::new([0; {0}])", library::TRACKED_SIZE),
            "string" => {
                let text = "x".repeat(library::TRACKED_SIZE - 1);
                match spelling.pick(2) {
                    0 => format!("CString::new(\"{text}\").unwrap()"),
                    _ => format!("CString::from(c\"{text}\")"),
                }
            }
            "dead" => library::DEAD.to_string(),
            "free" if spelling.pick(2) == 0 && blanks.callee.is_none() => format!("libc::free({argument}.cast())"),
            "free" => format!("{}({argument})", self.c_function("free", blanks.callee, spelling)),
            "read" => {
                let call = format!("{}({argument})", self.c_function("length", blanks.callee, spelling));
                if spelling.pick(4) == 3 { format!("assert!({call} < 64)") } else { call }
            }
            _ => panic!("a template has the unknown placeholder ${name}"),
        }
    }

    pub(super) fn new_value(&mut self, spelling: &mut Spelling) -> String {
        match spelling.pick(2) {
            0 => r#"libc::strdup(c"some text".as_ptr())"#.to_owned(),
            _ => format!("{}()", self.c_function("new", None, spelling)),
        }
    }

    /// One of the twins called `name`, or a Rust wrapper of it that other callers may share.
    fn c_function(&mut self, name: &str, callee: Option<&'static Template>, spelling: &mut Spelling) -> String {
        if name.starts_with("try_") || name.starts_with("maybe_") {
            self.runs *= 2.0;
        }
        let mut symbol = spelling.evidence().symbol(name);
        if library::signature(&symbol).is_none() {
            symbol = library::Evidence::Contract.symbol(name);
        }
        let symbol = self.symbol(symbol);
        if let Some(callee) = callee {
            return self.indirect(&symbol, callee);
        }
        if spelling.pick(6) < 5 {
            return symbol;
        }
        let signature = library::signature(&symbol).expect("it was just declared");
        let words = signature.split(['(', ' ']);
        let arguments: Vec<_> = words.filter_map(|word| word.strip_suffix(':')).collect();
        let (wrapper, arguments) = (format!("call_{symbol}0"), arguments.join(", "));
        let body = format!("unsafe {{ {symbol}({arguments}) }}");
        self.item(&wrapper, format!("pub? fn {wrapper}{signature} {{ {body} }}"));
        wrapper
    }

    /// An expression that reaches `symbol` through the setting `callee`.
    pub(super) fn indirect(&mut self, symbol: &str, callee: &'static Template) -> String {
        // All that reach one function in one way share its table.
        let key = (callee.origin, symbol.to_owned());
        if let Some(known) = self.callees.get(&key) {
            return known.clone();
        }
        let signature = library::signature(symbol).expect("it is declared");
        let blanks = Blanks { suffix: self.fresh(""), kind: 0, callee: None };
        let (text, items) = self.fill_template(callee, &blanks, &mut Spelling(None), &mut |_, name, _, _| match name {
            "symbol" => Some(symbol.to_owned()),
            "Pointer" => Some(format!("unsafe extern \"C\" fn{signature}")),
            _ => None,
        });
        self.add_items(&blanks, &items);
        self.callees.insert(key, text.clone());
        text
    }
}

/// Splits `(argument)rest`. Text that does not start with a parenthesis is all rest.
fn split_argument(text: &str) -> (&str, &str) {
    let mut depth = 0;
    for (index, character) in text.char_indices() {
        match character {
            '(' => depth += 1,
            _ if depth == 0 => break,
            ')' if depth == 1 => return (&text[1..index], &text[index + 1..]),
            ')' => depth -= 1,
            _ => {}
        }
    }
    ("", text)
}
