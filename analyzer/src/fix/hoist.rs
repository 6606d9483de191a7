//! Puts the value of an expression in a new variable that lives long enough, and changes no order of evaluation.
//!
//! A value that is made in a branch stays there: `let owner;` goes before the `if`, and `owner = value;` inside it.

use std::ops::Range;

use tree_sitter::Node;

use super::binding::Binding;
use super::code::{ancestors, defers, descendants, has_attribute, holds, insert, is_field, is_loop, parts, replace};
use super::function::Function;
use super::infer::{borrower, type_of};
use super::types::Type;
use crate::Edit;
use crate::index::{Namespace, Res};

pub(super) struct Hoist<'h, 'a> {
    /// The expression to replace.
    pub(super) node: Node<'a>,
    /// What the variable gets.
    pub(super) value: &'h str,
    /// What follows the variable's name, where the expression was.
    pub(super) suffix: &'h str,
    pub(super) is_mutable: bool,
    /// The code that must run before the variable dies.
    pub(super) uses: &'h [Range<usize>],
}

impl<'a> Hoist<'_, 'a> {
    /// Like [`Hoist::bind`], but `puts(value.as_ptr())` needs no variable, since a temporary lasts through its
    /// statement.
    pub(super) fn keep(&self, function: &Function<'a>) -> Option<Vec<Edit>> {
        let whole = outermost(self.node).byte_range();
        if self.uses.iter().all(|it| holds(&whole, it)) {
            return Some(vec![replace(self.node.byte_range(), &format!("{}{}", self.value, self.suffix))]);
        }
        self.bind(function)
    }

    pub(super) fn bind(&self, function: &Function<'a>) -> Option<Vec<Edit>> {
        let (code, whole) = (function.code, outermost(self.node));
        let parent = whole.parent()?;
        let (first, is_arm) = match parent.kind() {
            "let_declaration" | "expression_statement" => (parent, false),
            "block" => (whole, false),
            "match_arm" => (whole, true),
            _ => return None,
        };
        if !self.can_go_first(function, whole) {
            return None;
        }
        let outer = declaration_point(function, first, self.uses)?;
        let name = function.fresh_name(&wanted_name(function, self.node));
        let declaration = format!("let {}{name}", if self.is_mutable { "mut " } else { "" });
        let mut edits = Vec::new();
        if outer == first {
            edits.push(code.insert_before(first, &format!("{declaration} = {};", self.value)));
        } else {
            edits.push(code.insert_before(outer, &format!("{declaration};")));
            let assignment = format!("{name} = {};", self.value);
            match is_arm {
                true => edits
                    .extend([insert(first.start_byte(), &format!("{{ {assignment} ")), insert(first.end_byte(), " }")]),
                false => edits.push(code.insert_before(first, &assignment)),
            }
        }
        edits.push(replace(self.node.byte_range(), &format!("{name}{}", self.suffix)));
        Some(edits)
    }

    /// Whether the value can be made in a statement of its own, before the rest of `whole`.
    fn can_go_first(&self, function: &Function<'a>, whole: Node<'a>) -> bool {
        let (code, program) = (function.code, function.program);
        let own_words = code.words(self.node.byte_range());
        let mut inner = self.node;
        while let Some(outer) = inner.parent().filter(|_| inner != whole) {
            // The left of an assignment is evaluated last.
            let is_earlier = |part: &Node<'a>| part.end_byte() <= inner.start_byte() && !is_field(outer, "left", *part);
            let is_skipped = |part: &Node<'a>| is_field(outer, "pattern", *part) || is_field(outer, "name", *part);
            if !parts(outer)
                .iter()
                .filter(|it| is_earlier(it) && !is_skipped(it))
                .all(|it| is_inert(function, *it, &own_words))
            {
                return false;
            }
            inner = outer;
        }
        // In `f(lock().name().as_ptr())` the guard lasts until `f` has returned. In a statement of its own it would
        // not.
        let is_call = |node: &Node<'a>| matches!(node.kind(), "call_expression" | "macro_invocation");
        let runs_later = |call: Node<'a>| call.end_byte() > self.node.end_byte() && !is_library_borrow(function, call);
        let is_harmless = |call: Node<'a>| call == self.node || type_of(function, call).can_live_longer(program);
        !descendants(whole).filter(is_call).any(runs_later) || descendants(self.node).filter(is_call).all(is_harmless)
    }
}

/// The largest expression that always evaluates `node`, once, and whose temporaries outlast it.
pub(super) fn outermost(node: Node<'_>) -> Node<'_> {
    let mut inner = node;
    for outer in ancestors(node) {
        let goes_on = match outer.kind() {
            "arguments"
            | "array_expression"
            | "assignment_expression"
            | "call_expression"
            | "field_expression"
            | "field_initializer"
            | "field_initializer_list"
            | "generic_function"
            | "let_condition"
            | "parenthesized_expression"
            | "reference_expression"
            | "return_expression"
            | "struct_expression"
            | "try_expression"
            | "tuple_expression"
            | "type_cast_expression"
            | "unary_expression" => true,
            "binary_expression" => is_field(outer, "left", inner),
            "match_expression" => is_field(outer, "value", inner),
            "if_expression" => is_field(outer, "condition", inner),
            _ => false,
        };
        if !goes_on {
            break;
        }
        inner = outer;
    }
    inner
}

/// The statement before which a variable must be declared, if it is set at `start` and must outlive `uses`. `None` if
/// it would be set more than once, from a closure, or only under a `cfg`.
pub(super) fn declaration_point<'a>(
    function: &Function<'a>,
    start: Node<'a>,
    uses: &[Range<usize>],
) -> Option<Node<'a>> {
    let mut statement = start;
    for outer in ancestors(start) {
        if outer.kind() == "block" && uses.iter().all(|it| holds(&outer.byte_range(), it)) {
            let is_configured = has_attribute(statement) || function.code.words(statement.byte_range()).contains(&"#");
            return (!is_configured).then_some(statement);
        }
        if is_loop(outer) || defers(outer) {
            break;
        }
        statement = outer;
    }
    None
}

/// Whether it is all the same if this runs before or after some code that has these words.
pub(super) fn is_inert<'a>(function: &Function<'a>, node: Node<'a>, other_words: &[&str]) -> bool {
    let code = function.code;
    descendants(node).all(|part| match part.kind() {
        "identifier" | "self" | "scoped_identifier" => match Binding::of(function, part) {
            // Another variable may borrow from one that the other code moves.
            Some(variable) => {
                let owns = matches!(type_of(function, part), Type::Plain | Type::Pointer | Type::Text | Type::Vec(_));
                (owns || variable.is_parameter()) && !other_words.contains(&code.of(part))
            }
            None => match function.resolve(code.of(part), Namespace::Value) {
                Some(Res::Static(_)) => false,
                found => found.is_some() || part.parent().is_some_and(|it| it.kind().starts_with("scoped_")),
            },
        },
        "call_expression" => {
            matches!(code.words(part.byte_range())[..], [.., "null" | "null_mut", "(", ")"])
                || is_library_borrow(function, part)
        }
        "arguments"
        | "field_expression"
        | "field_identifier"
        | "field_initializer"
        | "mutable_specifier"
        | "parenthesized_expression"
        | "reference_expression"
        | "shorthand_field_initializer"
        | "string_content"
        | "escape_sequence"
        | "type_cast_expression"
        | "type_identifier"
        | "scoped_type_identifier"
        | "crate" => true,
        kind => part.is_extra() || kind.ends_with("_literal") || kind.ends_with("_type"),
    })
}

/// Whether the call is one like `name.as_ptr()` or `raw.cast()`, which does nothing but give a view.
fn is_library_borrow<'a>(function: &Function<'a>, call: Node<'a>) -> bool {
    let Some(call) = function.code.method_call(call) else { return false };
    match type_of(function, call.receiver) {
        Type::Pointer => type_of(function, call.node) == Type::Pointer,
        ty => !matches!(ty.target(), Type::Declared(..)) && borrower(function.program, &ty, call.name).is_some(),
    }
}

/// `name_owner` if the pointer goes into a variable or a field called `name`.
fn wanted_name<'a>(function: &Function<'a>, node: Node<'a>) -> String {
    let target = ancestors(node).find_map(|outer| match outer.kind() {
        "let_declaration" => outer.child_by_field_name("pattern"),
        "field_initializer" => outer.child_by_field_name("field"),
        "assignment_expression" => {
            outer.child_by_field_name("left").map(|it| it.child_by_field_name("field").unwrap_or(it))
        }
        _ => None,
    });
    match target.filter(|it| it.kind().ends_with("identifier")).map(|it| function.code.of(it).trim_start_matches("r#"))
    {
        Some(name) if name.chars().all(|c| c.is_lowercase() || c.is_ascii_digit() || c == '_') => {
            format!("{}_owner", name.trim_end_matches("_ptr").trim_end_matches('_'))
        }
        _ => "owner".to_owned(),
    }
}
