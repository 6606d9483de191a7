//! Joins a variable's uses to its `let`. Inference looks ahead of the lowering, so it goes by the tree alone.

use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::syntax::tree::{Kind, Node, Role};

pub(super) enum Declaration<'t> {
    /// `let name`, with no pattern around the name.
    Let(Node<'t>),
    /// Any other pattern may declare it.
    Pattern,
    /// Nothing in the tree does, so it is a parameter or an item.
    Outside(Sym),
}

/// The name, if the statement declares a single variable.
fn declared_by(statement: Node<'_>) -> Option<Sym> {
    match statement.child(Role::Pattern)?.token_list() {
        [name] => Some(name.sym),
        [mutable, name] if mutable.is(sym::MUT) => Some(name.sym),
        _ => None,
    }
}

/// Where the node is declared, if it is a single name.
pub(super) fn declaration(node: Node<'_>) -> Option<Declaration<'_>> {
    let [name] = node.token_list() else { return None };
    let mentions = |part: Option<Node<'_>>| part.is_some_and(|part| part.token_list().iter().any(|it| it.is(name.sym)));
    let mut inner = node;
    while let Some(outer) = inner.parent() {
        let may_bind = match outer.kind() {
            Kind::Closure => mentions(outer.child(Role::Parameters)),
            Kind::Arm | Kind::For => mentions(outer.child(Role::Pattern)),
            Kind::If | Kind::While => {
                let condition = outer.child(Role::Condition);
                mentions(condition.filter(|it| matches!(it.kind(), Kind::LetCondition | Kind::LetChain)))
            }
            _ => false,
        };
        if outer.children().nth(bounds::INFERENCE_NODES).is_some() {
            return Some(Declaration::Pattern);
        }
        let earlier = outer.children().take_while(|&child| child != inner);
        match earlier.filter(|it| it.kind() == Kind::Let && mentions(it.child(Role::Pattern))).last() {
            Some(statement) if declared_by(statement).is_some() => return Some(Declaration::Let(statement)),
            None if !may_bind => inner = outer,
            _ => return Some(Declaration::Pattern),
        }
    }
    Some(Declaration::Outside(name.sym))
}

/// The uses of the variable that the statement declares, in order.
pub(super) fn uses(statement: Node<'_>) -> Vec<Node<'_>> {
    let (Some(name), Some(block)) = (declared_by(statement), statement.parent()) else { return Vec::new() };
    let mut pending: Vec<_> = block.children().skip_while(|&child| child != statement).skip(1).collect();
    pending.reverse();
    let mut found = Vec::new();
    for _ in 0..bounds::INFERENCE_NODES {
        let Some(node) = pending.pop() else { break };
        if node.kind() == Kind::Path && matches!(node.token_list(), [only] if only.is(name)) {
            found.push(node);
        }
        let next = pending.len();
        pending.extend(node.children());
        pending[next..].reverse();
    }
    found.retain(|&node| matches!(declaration(node), Some(Declaration::Let(own)) if own == statement));
    found
}
