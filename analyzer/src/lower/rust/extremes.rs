//! `i32::MIN`, `c_int::max_value()` and their like. Wrappers use them as codes that no C function returns, so a
//! test must be able to tell them from real ones. Test: `contracts/status_code_in_a_variant`.

use super::context::Context;
use crate::base::symbol::sym;
use crate::index::{Namespace, Res};
use crate::syntax::token::TokenKind;
use crate::syntax::tree::Node;

/// The value that `path` names or returns, if it is an extreme of a type with the same size on every platform.
pub(super) fn value(cx: &Context<'_>, path: Node<'_>) -> Option<i64> {
    let [.., ty, _, colon, member] = path.token_list() else { return None };
    if !colon.is_punct(b':') || ty.kind != TokenKind::Ident || member.kind != TokenKind::Ident {
        return None;
    }
    let (min, max) = match ty.sym {
        sym::I16 | sym::C_SHORT => (i16::MIN.into(), i16::MAX.into()),
        sym::I32 | sym::C_INT => (i32::MIN.into(), i32::MAX.into()),
        _ => return None,
    };
    let value = match &*cx.program.symbols.text(member.sym) {
        "MIN" | "min_value" => min,
        "MAX" | "max_value" => max,
        _ => return None,
    };
    let is_own = matches!(cx.resolve(path, Namespace::Value), Some(Res::Function(_) | Res::Member(..)));
    (!is_own).then_some(value)
}
