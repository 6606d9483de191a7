//! Which functions need not be entry points.
//!
//! **Leaving them out must change no finding:** not its place, its confidence or its trace. `--exhaustive`
//! leaves none out, and differs in nothing else.
//!
//! The choice is made on the graph of [`uses`], which holds only resolved names and types:
//!
//! 1. A function is kept if it may lead to something raw, however indirectly. Only these can meet a fault,
//!    since code that only moves whole owners and plain data cannot go wrong.
//! 2. Once there are faults, all that may call a function on the way to one is kept too. Whether
//!    `fn put<T>(cell: &mut T, value: T)` or its caller is blamed depends on the other calls of `put`.
//!
//! A raw function that is right for any arguments does not excuse its callers. `fn copy<T>(t: &T) -> T` has no
//! fault with `ptr::read` until safe code calls it on an owner. Tests: `tests/cases/safe_callers`.

mod members;

#[cfg(test)]
mod tests;
mod uses;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::symbol::Sym;
use crate::index::{CrateRole, FnId, FnKind, Program};
use crate::lower::Lowered;

use members::Members;
use uses::Node;

type Edges = FxHashMap<Node, Vec<Node>>;

/// The functions in which faults are looked for, in the order of their ids.
pub(super) fn checked(program: &Program) -> impl Iterator<Item = FnId> {
    program.functions.ids().filter(|&id| is_checked(program, id))
}

fn is_checked(program: &Program, id: FnId) -> bool {
    let function = &program.functions[id];
    function.role == CrateRole::Checked && function.kind == FnKind::Rust && function.body.is_some()
}

/// The graph of one program. An edit to a function's body leaves it true of the rest.
#[derive(Default)]
pub(super) struct Relevance {
    members: Option<Members>,
    uses: Edges,
}

impl Relevance {
    /// Call this when the function's body has changed.
    pub(super) fn forget(&mut self, id: FnId) {
        self.uses.remove(&Node::Function(id));
    }

    /// Takes the first step.
    pub(super) fn select(&mut self, program: &Program, bodies: &Lowered) -> Kept {
        let users = self.users(program, bodies);
        let (mut may_fault, mut pending) = (FxHashSet::default(), vec![Node::Raw]);
        while let Some(node) = pending.pop() {
            if !matches!(node, Node::Name(_)) && may_fault.insert(node) {
                pending.extend(users.get(&node).into_iter().flatten());
            }
        }
        let kept = checked(program).filter(|&id| may_fault.contains(&Node::Function(id))).collect();
        Kept { users, kept, widened: FxHashSet::default() }
    }

    /// Fills in `uses` for all that the checked functions lead to, and gives those edges reversed.
    fn users(&mut self, program: &Program, bodies: &Lowered) -> Edges {
        let members = self.members.get_or_insert_with(|| Members::of(program));
        let mut pending: Vec<_> = checked(program).map(Node::Function).collect();
        let mut users: Edges = pending.iter().map(|&node| (node, Vec::new())).collect();
        while let Some(user) = pending.pop() {
            for &used in self.uses.entry(user).or_insert_with(|| uses::of(program, members, bodies, user)).iter() {
                if !users.contains_key(&used) {
                    pending.push(used);
                }
                users.entry(used).or_default().push(user);
            }
        }
        users
    }
}

/// The functions that are not left out.
pub(super) struct Kept {
    users: Edges,
    kept: FxHashSet<FnId>,
    /// The nodes whose users are all kept, however indirect.
    widened: FxHashSet<Node>,
}

impl Kept {
    pub(super) fn contains(&self, function: FnId) -> bool {
        self.kept.contains(&function)
    }

    /// Whether a function that is left out calls something by this name.
    pub(super) fn leaves_out_a_call_of(&self, name: Sym) -> bool {
        let mut users = self.users.get(&Node::Name(name)).into_iter().flatten();
        users.any(|user| matches!(user, Node::Function(id) if !self.kept.contains(id)))
    }

    /// Takes the second step for these functions. True if that keeps any more.
    pub(super) fn add_callers(&mut self, program: &Program, functions: impl IntoIterator<Item = FnId>) -> bool {
        let before = self.kept.len();
        // Only the package's own functions are blamed, so other callers of `Vec::new` do not count.
        let own = functions.into_iter().filter(|&id| is_checked(program, id));
        let mut pending: Vec<_> = own.map(Node::Function).collect();
        while let Some(node) = pending.pop() {
            if !self.widened.insert(node) {
                continue;
            }
            pending.extend(self.users.get(&node).into_iter().flatten());
            if let Node::Function(id) = node {
                self.kept.insert(id);
            }
        }
        self.kept.len() > before
    }
}
