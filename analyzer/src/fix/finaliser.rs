//! What the short functions of a wrapper do: its `Drop`, its getters and its `into_raw`. They may be in any file.

use tree_sitter::Node;

use super::code::{Code, descendants, holds};
use crate::Location;
use crate::base::files::Span;
use crate::index::{FnId, Program};
use crate::syntax::parse_file;

/// Methods and functions that only convert or test a pointer.
const CONVERSIONS: [&str; 7] = ["as_ptr", "cast", "cast_const", "cast_mut", "is_null", "null", "null_mut"];

/// Lets `read` see the function's body, and where that is.
fn with_body<T>(
    program: &Program,
    id: FnId,
    read: impl FnOnce(&Code<'_>, Node<'_>, Location) -> Option<T>,
) -> Option<T> {
    let tokens = program.functions[id].body.as_ref().filter(|_| program.twins(id).count() == 1)?;
    let (open, close) = (program.files.current(tokens.first()?.span), program.files.current(tokens.last()?.span));
    let span = Span { end: close.end, ..open };
    let text = program.files.snippet(span);
    let tree = parse_file(&text).filter(|tree| !tree.root_node().has_error())?;
    read(&Code::new(&text, &tree), tree.root_node(), program.files.locate(span)?)
}

/// The one call of a `Drop`.
pub(super) struct Release {
    /// The last segment of the path that it calls.
    pub(super) function: String,
    /// The one field that it passes.
    pub(super) field: String,
}

/// What this `Drop` does `at` that place, if it does nothing else that would be missed if it did not run.
pub(super) fn sole_release(program: &Program, drop: FnId, at: &Location) -> Option<Release> {
    with_body(program, drop, |code, body, place| {
        let mut calls = Vec::new();
        for node in descendants(body) {
            let words = || code.words(node.byte_range());
            match node.kind() {
                "macro_invocation" | "compound_assignment_expr" | "attribute_item" => return None,
                "assignment_expression" if !matches!(words()[..], ["self", ".", _, "=", ..]) => return None,
                // In `drop(Box::from_raw(self.0))`, the inner call counts.
                "call_expression" => match code.callee_name(node)? {
                    name if name == "drop" || CONVERSIONS.contains(&name) => {}
                    name => calls.push((name, words())),
                },
                _ => {}
            }
        }
        let [(name, ref words)] = calls[..] else { return None };
        let mut fields = words.windows(3).filter(|it| it[0] == "self");
        let (&[_, ".", field], None) = (fields.next()?, fields.next()) else { return None };
        let is_there = place.path == at.path && holds(&place.range, &at.range);
        is_there.then(|| Release { function: name.to_owned(), field: field.to_owned() })
    })
}

/// The `raw` of a getter whose body is `self.raw` or `self.raw.as_ptr()`.
pub(super) fn lent_field(program: &Program, getter: FnId) -> Option<String> {
    with_body(program, getter, |code, body, _| match code.words(body.byte_range())[..] {
        ["{", "self", ".", field, "}"] | ["{", "self", ".", field, ".", "as_ptr", "(", ")", "}"] => {
            Some(field.to_owned())
        }
        _ => None,
    })
}

/// The `raw` of a function that does nothing but forget `self` and return `self.raw`.
pub(super) fn given_up_field(program: &Program, giver: FnId) -> Option<String> {
    with_body(program, giver, |code, body, _| {
        let mut words = code.words(body.byte_range());
        words.retain(|word| !matches!(*word, "std" | "core" | "mem" | "::"));
        let field = match words[..] {
            ["{", "let", name, "=", "self", ".", ref field @ .., ";", "forget", "(", "self", ")", ";", result, "}"]
                if name == result =>
            {
                field
            }
            ["{", "ManuallyDrop", "new", "(", "self", ")", ".", ref field @ .., "}"] => field,
            ["{", "let", name, "=", "ManuallyDrop", "new", "(", "self", ")", ";", this, ".", ref field @ .., "}"]
                if name == this =>
            {
                field
            }
            _ => return None,
        };
        match field {
            [field] | [field, ".", "as_ptr", "(", ")"] => Some((*field).to_owned()),
            _ => None,
        }
    })
}
