//! Assignment, plain, compound and destructuring.

use super::pattern::{positions, rest_at};
use super::{Lowerer, ScopeKind};
use crate::base::limits::with_stack;
use crate::base::symbol::sym;
use crate::ir::{Access, Const, Op, Operator, Projection, Reg};
use crate::syntax::tree::{Kind, Node, Role};

fn is_wildcard(node: Node<'_>) -> bool {
    matches!(node.token_list(), [only] if only.is(sym::UNDERSCORE))
}

/// Whether the left side is written like a pattern: `(a, b)`, `[a, ..]`, `Pair { a, b }` or `_`.
fn is_destructuring(target: Node<'_>) -> bool {
    let inner = |node: &Node<'_>| node.kind() == Kind::Parens;
    let mut nested = std::iter::successors(Some(target), |node| node.children().next());
    let target = nested.find(|node| !inner(node)).unwrap_or(target);
    matches!(target.kind(), Kind::Tuple | Kind::Array | Kind::Struct | Kind::Call) || is_wildcard(target)
}

pub(super) fn assignment(lowerer: &mut Lowerer<'_>, node: Node<'_>) -> Option<Reg> {
    let (target, source) = (node.child(Role::Left)?, node.child(Role::Right)?);
    if !is_destructuring(target) {
        let value = lowerer.value(source);
        return Some(store(lowerer, node, [source, target], value));
    }
    // `(a, _) = pair` is `{ let (first, _) = pair; a = first; }`, so `_` moves nothing.
    lowerer.frame.enter(ScopeKind::Operands);
    let mut parts = Vec::new();
    lowerer.with_temporaries(|this| {
        let whole = this.place(source);
        take_apart(this, target, whole, &mut parts);
    });
    for (target, cell) in parts {
        lowerer.with_temporaries(|this| {
            let value = this.frame.b.emit(Op::Load(cell, Access::Resume));
            store(this, node, [source, target], value);
        });
    }
    lowerer.frame.leave(None);
    Some(lowerer.frame.b.constant(Const::Nothing))
}

pub(super) fn compound_assignment(lowerer: &mut Lowerer<'_>, node: Node<'_>) -> Option<Reg> {
    let (target, source) = (node.child(Role::Left)?, node.child(Role::Right)?);
    let operator = Operator::from_text(&target.operator_after())?;
    let value = lowerer.right_operand(operator, source);
    let (value, cell) = with_place(lowerer, [source, target], value);
    lowerer.at(node, Some(target));
    Some(lowerer.frame.b.emit(Op::Update { operator, cell, value }))
}

fn store(lowerer: &mut Lowerer<'_>, assignment: Node<'_>, [source, target]: [Node<'_>; 2], value: Reg) -> Reg {
    let (value, cell) = with_place(lowerer, [source, target], value);
    lowerer.at(assignment, Some(target));
    lowerer.frame.b.emit(Op::Store { cell, value })
}

/// Evaluates the left side, while the right side's value waits. In `*slots.get_mut(at)? = make()` the `?` drops
/// that value. Test: `language/left_side_leaves`.
fn with_place(lowerer: &mut Lowerer<'_>, sides: [Node<'_>; 2], value: Reg) -> (Reg, Reg) {
    let regs = lowerer.in_turn(&sides, |this, side| match side.role() {
        Role::Right => value,
        _ => this.place(side),
    });
    (regs[0], regs[1])
}

/// Moves out of `cell` what each place in `target` is to get.
fn take_apart<'t>(lowerer: &mut Lowerer<'_>, target: Node<'t>, cell: Reg, parts: &mut Vec<(Node<'t>, Reg)>) {
    let fields: Vec<(Projection, Node<'t>)> = match target.kind() {
        _ if is_wildcard(target) => return,
        _ if !is_destructuring(target) => {
            let value = lowerer.frame.b.emit(Op::Load(cell, Access::Bind));
            return parts
                .push((target, lowerer.frame.declare(value, ScopeKind::Operands, lowerer.cx.span(target), true)));
        }
        Kind::Parens => {
            return target.children().for_each(|inner| with_stack(|| take_apart(lowerer, inner, cell, parts)));
        }
        Kind::Struct => {
            let fields = target.child(Role::Body).into_iter().flat_map(Node::children);
            let named = fields.filter(|field| field.kind() != Kind::BaseInit);
            let field = |node: Node<'t>| Some((Projection::Field(node.first_token().sym), node.children().last()?));
            named.filter_map(field).collect()
        }
        _ => {
            let elements: Vec<_> = target.child(Role::Arguments).unwrap_or(target).children().collect();
            let all = positions(elements.len(), rest_at(&elements)).zip(elements);
            all.filter(|(projection, _)| !matches!(projection, Projection::Subslice { .. })).collect()
        }
    };
    let whole = lowerer.frame.b.emit(Op::Project(cell, Projection::Peel));
    for (projection, part) in fields {
        let field = lowerer.frame.b.emit(Op::Project(whole, projection));
        with_stack(|| take_apart(lowerer, part, field, parts));
    }
}
