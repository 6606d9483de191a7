//! A volatile that a block makes and finalises itself, so that its every use is in sight.

use std::ops::Range;

use tree_sitter::Node;

use super::code::{Code, defers, extent, holds, is_loop, statements};

/// The macros that evaluate their first argument once, at once, and keep nothing.
pub(super) const ASSERTIONS: [&str; 3] = ["assert", "assert_eq", "assert_ne"];
pub(super) const PRINTERS: [&str; 4] = ["print", "println", "eprint", "eprintln"];

/// What one mention of the variable does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// `get`, which gives out the value.
    Get,
    /// Copies out what the value points at.
    Read,
    Address,
    /// Anything else, which may make an alias or change the finaliser.
    Other,
}

pub(super) struct Local<'a> {
    code: &'a Code<'a>,
    /// The variable, as written.
    pub(super) name: &'a str,
    /// The finaliser's path, as written.
    pub(super) finaliser: &'a str,
    /// The `let`.
    pub(super) declaration: Node<'a>,
    /// The block that holds the `let`.
    pub(super) scope: Node<'a>,
    /// A call of `set_final` that runs before all that follows it in the scope.
    pub(super) registration: Range<usize>,
}

impl<'a> Local<'a> {
    /// The volatile that the `set_final` at `registration` acts on.
    pub(super) fn of(code: &'a Code<'a>, registration: Range<usize>) -> Option<Local<'a>> {
        let tokens = code.tokens(registration.clone());
        let [name, _, _, _, path @ .., _] = &tokens[..] else { return None };
        let name = &code.text[name.range.clone()];
        let finaliser = &code.text[path.first()?.range.start..path.last()?.range.end];
        if !finaliser.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | ':')) {
            return None;
        }
        let declares = |statement: &Node<'a>| {
            statement.kind() == "let_declaration"
                && statement.end_byte() <= registration.start
                && statement.child_by_field_name("pattern").is_some_and(|it| code.text[it.byte_range()] == *name)
        };
        let is_unconditional = |node: &Node<'a>| match node.kind() {
            "block" => node.child(0).is_some_and(|first| first.kind() != "label"),
            kind => matches!(kind, "call_expression" | "expression_statement" | "unsafe_block"),
        };
        let mut blocks = code.around(&registration).into_iter().take_while(is_unconditional);
        let (scope, declaration) = blocks.find_map(|it| Some((it, statements(it).into_iter().rfind(declares)?)))?;
        let local = Local { code, name, finaliser, declaration, scope, registration };
        (!scope.has_error() && local.is_new_entry() && local.registers(local.registration.clone()) == Some(finaliser))
            .then_some(local)
    }

    fn is_new_entry(&self) -> bool {
        let mut value = self.declaration.child_by_field_name("value");
        while let Some(block) = value.filter(|node| matches!(node.kind(), "unsafe_block" | "block")) {
            value = statements(block).first().copied().filter(|_| statements(block).len() == 1);
        }
        let Some(function) = value.and_then(|call| call.child_by_field_name("function")) else { return false };
        let path = self.code.words(function.byte_range());
        matches!(path[..], [.., "Vol", "::", "new" | "alloc"] | ["Vol", "::", "<", .., ">", "::", "new" | "alloc"])
            && self.declaration.prev_named_sibling().is_none_or(|before| before.kind() != "attribute_item")
    }

    /// The finaliser, if all that this code does is to give the volatile one.
    pub(super) fn registers(&self, range: Range<usize>) -> Option<&'a str> {
        let mut tokens = self.code.tokens(range);
        tokens.retain(|token| !matches!(token.text, "unsafe" | "{" | "}" | ";"));
        let words: Vec<_> = tokens.iter().map(|token| token.text).collect();
        let [name, ".", "set_final", "(", path @ .., ")"] = &words[..] else { return None };
        (*name == self.name && !path.is_empty() && !path.contains(&"("))
            .then(|| &self.code.text[tokens[4].range.start..tokens[3 + path.len()].range.end])
    }

    /// The end of all that can have run when `statement` ends: in a loop, what follows it has too.
    /// `None` if the names may mean something else by then, or it may run outside the scope.
    pub(super) fn horizon(&self, statement: Range<usize>) -> Option<usize> {
        let around = self.within_scope(&statement)?;
        let end = around.iter().rfind(|node| is_loop(**node)).map_or(statement.end, Node::end_byte);
        let words = self.code.words(self.declaration.end_byte()..end);
        let rebinds = words.windows(3).any(|it| it[1] == self.finaliser && (it[0], it[2]) != ("(", ")"));
        (!rebinds && !words.iter().any(|word| matches!(*word, "#" | "use"))).then_some(end)
    }

    /// The nodes from these bytes out to the scope, unless one of them puts off running them.
    fn within_scope(&self, range: &Range<usize>) -> Option<Vec<Node<'a>>> {
        let mut around = self.code.around(range);
        around.truncate(around.iter().position(|node| *node == self.scope)?);
        (!around.iter().copied().any(defers)).then_some(around)
    }

    /// Each mention of the variable up to `end`, but for its declaration and the registration.
    pub(super) fn uses(&self, end: usize) -> Vec<(Range<usize>, Use)> {
        let tokens = self.code.tokens(self.declaration.end_byte()..end);
        let word = |index: usize| tokens.get(index).map_or("", |token| token.text);
        let mentions = tokens.iter().enumerate().filter(|&(index, token)| {
            token.text == self.name && word(index.wrapping_sub(1)) != "." && !holds(&self.registration, &token.range)
        });
        let uses = mentions.map(|(index, token)| {
            let what = match (word(index + 1), word(index + 2)) {
                _ if self.within_scope(&token.range).is_none() => Use::Other,
                (".", "get") => Use::Get,
                (".", "to_c_string" | "to_bytes") => Use::Read,
                (".", "address") => Use::Address,
                _ => Use::Other,
            };
            (token.range.clone(), what)
        });
        uses.collect()
    }

    /// Whether this mention leaves no copy of the value behind: it is printed, asserted, copied
    /// out, or passed to a function whose result is thrown away.
    pub(super) fn keeps_nothing(&self, mention: &Range<usize>, what: Use) -> bool {
        let around = self.within_scope(mention).unwrap_or_default();
        let mut macros = around.iter().filter_map(|node| node.child_by_field_name("macro"));
        let kinds: Vec<_> = around.iter().map(Node::kind).filter(|kind| !kind.ends_with("block")).collect();
        match (what, macros.next().map(|name| &self.code.text[name.byte_range()]), &kinds[..]) {
            (Use::Get | Use::Read, Some(name), _) => ASSERTIONS.contains(&name) || PRINTERS.contains(&name),
            (Use::Read, None, _) => true,
            (Use::Get, None, [_, _, _, "arguments", "call_expression", "expression_statement", ..]) => {
                let is_method = around[4].child(0).is_some_and(|callee| callee.kind() == "field_expression");
                let statement = around.iter().find(|node| node.kind() == "expression_statement");
                !is_method && statement.is_some_and(|&it| self.code.text[extent(it)].ends_with(';'))
            }
            _ => false,
        }
    }
}
