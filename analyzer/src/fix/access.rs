//! Uses of an owner that only borrow it for a moment, such as `name.as_bytes().as_ptr()` or `self.raw`.
//!
//! Such a use moves nothing out and leaves no reference behind. So it means the same whether the owner is a temporary,
//! a variable, or behind a reference.

use tree_sitter::Node;

use super::code::{is_field, mut_keyword};
use super::function::Function;
use super::infer::{borrower, type_of};
use super::types::Type;

pub(super) struct Access {
    /// Whether the owner must be mutable.
    pub(super) is_mutable: bool,
    /// Whether it ends in a `&`, whose result a move of the owner would spoil.
    pub(super) takes_address: bool,
}

impl Access {
    /// Follows the fields and the methods that are applied to `owner`. `None` if they may move it, or are not known.
    pub(super) fn of<'a>(function: &Function<'a>, owner: Node<'a>) -> Option<Access> {
        let (code, program) = (function.code, function.program);
        let (mut end, mut is_mutable, mut is_place) = (owner, false, true);
        loop {
            let (parent, ty) = (end.parent()?, type_of(function, end));
            let is_copy = end != owner && matches!(ty, Type::Pointer | Type::Plain);
            match (parent.kind(), code.call_on(end)) {
                ("reference_expression", _) if is_place => {
                    is_mutable |= mut_keyword(parent).is_some();
                    // `lib_free(&mut self.raw)` needs no cast.
                    let user = parent.parent()?;
                    let is_raw = user.kind() == "type_cast_expression" && type_of(function, user) == Type::Pointer;
                    let is_brief = is_raw || (is_copy && user.kind() == "arguments");
                    return is_brief.then_some(Access { is_mutable, takes_address: true });
                }
                ("assignment_expression" | "compound_assignment_expr", _) if is_copy => {
                    is_mutable |= is_field(parent, "left", end);
                    break;
                }
                ("parenthesized_expression", _) => end = parent,
                (_, call) if is_copy => {
                    // Of the methods of pointers, only `NonNull::as_mut` takes `&mut self`.
                    is_mutable |= is_place && call.is_some_and(|call| call.name == "as_mut");
                    break;
                }
                ("expression_statement", _) if !is_place => break,
                ("try_expression", _) if !is_place => end = parent,
                (_, Some(call)) if !is_place && matches!(call.name, "unwrap" | "expect") => end = call.node,
                (_, Some(call)) => {
                    is_mutable |= borrower(program, &ty, call.name)?.is_mutable;
                    (end, is_place) = (call.node, false);
                }
                ("field_expression", _) => end = parent,
                ("unary_expression", _) if matches!(ty, Type::Boxed(_)) => end = parent,
                _ => return None,
            }
        }
        Some(Access { is_mutable, takes_address: false })
    }
}
