//! Which functions need not be entry points.
//!
//! **Leaving them out changes no finding:** not its place, its confidence or its trace. `--exhaustive`
//! leaves none out, and differs in nothing else.
//!
//! The choice is made on the graph of [`uses`], which holds only resolved names and types. A function
//! is kept if it is in any of these sets, each of which includes the one before:
//!
//! 1. What may use something raw, however indirectly. Only these can meet a fault, since every fault
//!    needs a raw pointer, a handle or a C function.
//! 2. What those may call. `fn put<T>(cell: &mut T, value: T)` is not raw, and can be where a value is lost.
//! 3. What may call those. Whether `put` or its caller is blamed depends on the other calls of `put`.
//!
//! So a function that is left out meets no fault, calls nothing that lies on the way to one, and is
//! called only by functions that meet none. Every possible caller of a kept function is kept, so a
//! private one is entered from the same places either way.

#[cfg(test)]
mod tests;
mod uses;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{CrateRole, FnId, FnKind, Program};
use crate::lower::Lowered;
use uses::{Methods, Node};

type Edges = FxHashMap<Node, Vec<Node>>;

/// The functions in which faults are looked for, in the order of their ids.
pub(super) fn checked(program: &Program) -> impl Iterator<Item = FnId> {
    program.functions.ids().filter(|&id| is_checked(program, id))
}

fn is_checked(program: &Program, id: FnId) -> bool {
    let function = &program.functions[id];
    function.role == CrateRole::Checked && function.kind == FnKind::Rust && function.body.is_some()
}

/// What is known of one program. An edit to a function's body leaves it true of the rest.
#[derive(Default)]
pub(super) struct Relevance {
    methods: Option<Methods>,
    uses: Edges,
}

impl Relevance {
    /// Call this when the function's body has changed.
    pub(super) fn forget(&mut self, id: FnId) {
        self.uses.remove(&Node::Function(id));
    }

    /// The [checked] functions that are not left out.
    pub(super) fn kept(&mut self, program: &Program, bodies: &Lowered) -> FxHashSet<FnId> {
        let users = self.users(program, bodies);
        let may_fault = reach(&users, [Node::Raw]);
        // Only the package's own functions are blamed, so other callers of `Vec::new` do not count.
        let own = |nodes: FxHashSet<Node>| {
            nodes.into_iter().filter_map(|node| match node {
                Node::Function(id) if program.functions[id].role == CrateRole::Checked => Some(id),
                _ => None,
            })
        };
        let on_the_way = reach(&self.uses, own(may_fault).map(Node::Function));
        let callers = reach(&users, own(on_the_way).map(Node::Function));
        own(callers).filter(|&id| is_checked(program, id)).collect()
    }

    /// Fills in `uses` for all that the checked functions lead to, and gives those edges reversed.
    fn users(&mut self, program: &Program, bodies: &Lowered) -> Edges {
        let methods = self.methods.get_or_insert_with(|| Methods::of(program));
        let mut pending: Vec<_> = checked(program).map(Node::Function).collect();
        let mut users: Edges = pending.iter().map(|&node| (node, Vec::new())).collect();
        while let Some(user) = pending.pop() {
            for &used in self.uses.entry(user).or_insert_with(|| uses::of(program, methods, bodies, user)).iter() {
                if !users.contains_key(&used) {
                    pending.push(used);
                }
                users.entry(used).or_default().push(user);
            }
        }
        users
    }
}

/// The starts, and all that the edges lead to from them.
fn reach(edges: &Edges, starts: impl IntoIterator<Item = Node>) -> FxHashSet<Node> {
    let mut reached = FxHashSet::default();
    let mut pending = Vec::from_iter(starts);
    while let Some(node) = pending.pop() {
        if reached.insert(node) {
            pending.extend(edges.get(&node).into_iter().flatten());
        }
    }
    reached
}
