//! The function that a fix edits, and what names mean in it.

use std::cell::RefCell;
use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::code::{Code, ancestors, descendants, has_attribute, holds, parts};
use super::types::Type;
use crate::index::{FnId, Namespace, Path, Program, Res};
use crate::syntax::lexer::lex;
use crate::syntax::token::Tokens;
use crate::{Edition, Finding, Location, Step, StepKind};

pub(super) struct Function<'a> {
    pub(super) code: &'a Code<'a>,
    pub(super) node: Node<'a>,
    pub(super) program: &'a Program,
    pub(super) id: FnId,
    /// The types of its expressions that have been asked for, by the id of the node.
    pub(super) types: RefCell<FxHashMap<usize, Type>>,
    location: Location,
    has_std: bool,
}

impl<'a> Function<'a> {
    /// `None` if it does not parse, or if it awaits: an owner that lives on past an `await` could make the future lose
    /// `Send`.
    pub(super) fn around(
        code: &'a Code<'a>,
        at: &Location,
        program: &'a Program,
        has_std: bool,
    ) -> Option<Function<'a>> {
        let node = code.around(&at.range).into_iter().find(|node| node.kind() == "function_item")?;
        if node.has_error() || code.words(node.byte_range()).contains(&"await") {
            return None;
        }
        let (name, body) = (node.child_by_field_name("name")?, node.child_by_field_name("body")?);
        let (symbol, header) = (program.symbols.intern(code.of(name)), node.start_byte()..body.start_byte());
        let is_here = |place: Location| place.path == at.path && header.contains(&place.range.start);
        let (id, _) = program
            .functions
            .iter()
            .find(|(_, it)| it.name == symbol && program.files.locate(it.span).is_some_and(is_here))?;
        let location = Location::new(at.path.clone(), node.byte_range());
        Some(Function { code, node, program, id, types: RefCell::default(), location, has_std })
    }

    pub(super) fn holds(&self, place: &Location) -> bool {
        place.path == self.location.path && holds(&self.location.range, &place.range)
    }

    /// Where in this function the trace of a dangling pointer goes after its owner has died. It is never empty.
    pub(super) fn later_uses(&self, finding: &Finding) -> Option<Vec<Range<usize>>> {
        let is_end = |step: &Step| matches!(step.kind, StepKind::FinaliserRuns | StepKind::Freed);
        let later = finding.trace.iter().rev().take_while(|step| !is_end(step));
        let uses = later.filter(|step| step.kind != StepKind::Returned && self.holds(&step.location));
        Some(uses.map(|step| step.location.range.clone()).collect::<Vec<_>>()).filter(|uses| !uses.is_empty())
    }

    fn tokens(&self, text: &str) -> Tokens {
        lex(text, 0..text.len(), self.program.functions[self.id].span.file, &self.program.symbols).tokens
    }

    /// What the path means, if that is the same in every configuration.
    pub(super) fn resolve(&self, path: &str, namespace: Namespace) -> Option<Res> {
        match self.program.resolve_all(&self.program.scope(self.id), &Path::parse(&self.tokens(path)), namespace)[..] {
            [ref only] => Some(only.meaning),
            _ => None,
        }
    }

    pub(super) fn written_type(&self, node: Node<'a>) -> Type {
        let ty = self.program.parse_ty(&self.program.scope(self.id), &self.tokens(self.code.of(node)));
        Type::of(self.program, ty)
    }

    /// `wanted`, with a number if the function has that word already or a constant has the name.
    pub(super) fn fresh_name(&self, wanted: &str) -> String {
        // The text and not the tokens, since `"{name}"` mentions a variable too.
        let words: Vec<_> = self.code.of(self.node).split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let is_item =
            |name: &str| matches!(self.resolve(name, Namespace::Value), Some(Res::Function(_) | Res::Static(_)));
        let mut name = wanted.to_owned();
        for number in 2.. {
            if !words.contains(&name.as_str()) && !is_item(&name) {
                break;
            }
            name = format!("{wanted}{number}");
        }
        name
    }

    /// How to name `module::item` of the standard library here: as briefly as the imports allow.
    pub(super) fn library_path(&self, module: &str, item: &str) -> Option<String> {
        let edition = self.program.edition(self.program.functions[self.id].module);
        let root = match (edition, self.has_std) {
            // There `std` and `core` are items of the crate's root, and only the build knows which of the two it has.
            (Edition::E2015, false) => None,
            (Edition::E2015, true) => Some("::std"),
            (_, false) => Some("::core"),
            (_, true) => Some("std"),
        };
        let in_library = |path: &str| self.resolve(&format!("::std::{path}"), Namespace::Type);
        let is_imported =
            |name: &str, path: &str| self.imports(name) && self.resolve(name, Namespace::Type) == in_library(path);
        if is_imported(item, &format!("{module}::{item}")) {
            Some(item.to_owned())
        } else if is_imported(module, module) {
            Some(format!("{module}::{item}"))
        } else {
            Some(format!("{}::{module}::{item}", root?))
        }
    }

    /// Whether the function's module has a `use` that ends in this name, whatever the configuration.
    pub(super) fn imports(&self, name: &str) -> bool {
        let is_module = |node: &Node<'a>| node.parent().is_none_or(|parent| parent.kind() == "mod_item");
        let Some(module) = ancestors(self.node).find(is_module) else { return false };
        let uses = parts(module).into_iter().filter(|it| it.kind() == "use_declaration" && !has_attribute(*it));
        let ends_in_name = |words: Vec<&str>| {
            words.windows(2).any(|pair| pair[0] == name && matches!(pair[1], ";" | "," | "}"))
                || words.windows(4).any(|it| it == [name, "::", "{", "self"])
        };
        // A `use` in the body may give the name another meaning.
        !descendants(self.node)
            .any(|it| it.kind() == "use_declaration" && self.code.words(it.byte_range()).contains(&name))
            && uses.map(|it| self.code.words(it.byte_range())).any(ends_in_name)
    }
}
