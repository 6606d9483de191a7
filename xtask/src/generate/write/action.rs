//! Fills in the templates of `actions.txt`.

use super::owner::{Access, Binding, Route};
use super::{Scope, Spelling, Writer, condition};
use crate::generate::library;
use crate::generate::plan::{Action, Need, Node};

/// One use of a template.
struct Filling<'a> {
    action: Action,
    owners: Vec<&'a Binding>,
    gap: &'a [Node],
    scope: &'a Scope,
    spelling: &'a mut Spelling,
    /// Ends the names of its variables.
    suffix: String,
}

impl Writer<'_> {
    pub(super) fn act(&mut self, action: Action, gap: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let template = action.template;
        let ids = &action.owners[..1 + usize::from(template.has_two_owners())];
        let owners: Vec<_> = ids.iter().filter_map(|&id| self.usable(id, scope)).collect();
        let possible = owners.len() == ids.len()
            && ids.get(1) != ids.first()
            && template.suits(self.kinds[owners[0].kind])
            && (owners[0].movable || !matches!(template.need, Need::Movable | Need::Last))
            && (scope.can_exit() || !template.text.contains("$exit"));
        if !possible {
            return String::new();
        }
        if template.is_faulty() {
            let [first, second] = action.conditions.map(|test| test.table());
            for table in [first & second, first & !second, !first & second, !first & !second] {
                let reach = self.reach.when(table);
                self.fair &= reach.actual != 0 || reach.local == 0;
            }
        }
        if template.text.contains("rounds()") {
            self.symbol("rounds".to_owned());
            self.runs *= 4.0;
        }
        let suffix = self.fresh("");
        let mut filling = Filling { action, owners, gap, scope, spelling, suffix };
        let text = self.fill(template.text, &mut filling);
        if template.is_faulty() || template.need == Need::Last {
            self.spoiled.extend(ids);
        }
        text
    }

    fn fill(&mut self, mut template: &str, filling: &mut Filling<'_>) -> String {
        let mut text = String::new();
        while let Some(start) = template.find(['$', '%', '@', '^']) {
            let (sigil, rest) = template[start..].split_at(1);
            let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
            let (name, mut rest) = rest.split_at(end.unwrap_or(rest.len()));
            text += &template[..start];
            text += &match sigil {
                "%" => format!("{name}{}", filling.suffix),
                "@" => self.c_function(name, filling.spelling),
                "^" => self.rust_helper(name),
                _ => {
                    let argument;
                    (argument, rest) = split_argument(rest);
                    let argument = self.fill(argument, filling);
                    self.expand(name, &argument, filling)
                }
            };
            template = rest;
        }
        text + template
    }

    fn expand(&mut self, name: &str, argument: &str, filling: &mut Filling<'_>) -> String {
        let (which, name) = name.strip_suffix('2').map_or((0, name), |name| (1, name));
        let test = filling.action.conditions[which];
        let owner = filling.owners.get(which).unwrap_or(&filling.owners[0]);
        let (kind, spelling) = (owner.kind, &mut *filling.spelling);
        let route = owner.route(spelling);
        match name {
            "get" => self.access(kind, &route, Access::Get, spelling),
            "set" => self.access(kind, &route, Access::Set(argument), spelling),
            "slot" => self.access(kind, &route, Access::Address, spelling),
            "peek" => self.access(kind, &Route::Owner(argument.to_owned()), Access::Get, spelling),
            "copied" => self.accessor(kind, &owner.path, Access::Get),
            "owner" => owner.path.clone(),
            "place" => owner.place.clone(),
            "raw" => format!("&mut {}.0", owner.path),
            "disarm" => self.arm(kind, &owner.path, false),
            "rearm" => self.arm(kind, &owner.path, true),
            "wrap" => self.wrap(kind, argument, spelling),
            "let" => self.declare(kind, argument.split_once(" = ").expect("a value"), spelling),
            "release" => self.release(kind, argument, spelling),
            "new" => self.new_value(spelling),
            "null" => "ptr::null_mut()".to_owned(),
            "literal" => r#"c"a literal".as_ptr().cast_mut()"#.to_owned(),
            "free" if spelling.pick(2) == 0 => format!("libc::free({argument}.cast())"),
            "free" => format!("{}({argument})", self.c_function("free", spelling)),
            "read" => {
                let call = format!("{}({argument})", self.c_function("length", spelling));
                if spelling.pick(4) == 3 { format!("assert!({call} < 64)") } else { call }
            }
            "cond" => condition(test),
            "exit" => self.exit(test, filling.scope, spelling),
            "gap" => {
                let busy = |id| filling.owners.iter().any(|owner| owner.id == id);
                let free = filling.scope.owners.iter().filter(|owner| !busy(owner.id));
                let owners = free.map(Binding::borrowed).collect();
                self.block(filling.gap, &Scope { owners, returns: None, in_loop: false })
            }
            _ => panic!("unknown name in actions.txt: ${name}"),
        }
    }

    pub(super) fn new_value(&mut self, spelling: &mut Spelling) -> String {
        match spelling.pick(2) {
            0 => r#"libc::strdup(c"some text".as_ptr())"#.to_owned(),
            _ => format!("{}()", self.c_function("new", spelling)),
        }
    }

    /// One of the twins called `name`, or a Rust wrapper of it that other callers may share.
    fn c_function(&mut self, name: &str, spelling: &mut Spelling) -> String {
        if name.starts_with("try_") || name.starts_with("maybe_") {
            self.runs *= 2.0;
        }
        let mut symbol = spelling.evidence().symbol(name);
        if library::signature(&symbol).is_none() {
            symbol = library::Evidence::Contract.symbol(name);
        }
        let symbol = self.symbol(symbol);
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
