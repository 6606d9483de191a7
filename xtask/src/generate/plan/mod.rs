//! The shape of a generated program. [`draw`] makes one at random, and [`settle`] moves it into settings.
//!
//! Any tree is a valid plan: a statement that cannot be written where it stands is left out. That is
//! what lets the shrinker cut freely.

mod draw;
mod settle;

use super::template::Template;

/// A program.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Plan {
    pub(super) kinds: Vec<Kind>,
    pub(super) body: Vec<Node>,
    pub(super) style: Style,
}

/// Seeds the choices of spelling within one node. The default always takes the plainest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Style(pub(super) u64);

/// A type of owner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Kind {
    pub(super) shape: Shape,
    /// Whether its finaliser honours extra references.
    pub(super) counted: bool,
    /// How its finaliser is reached, if not by name.
    pub(super) callee: Option<&'static Template>,
    pub(super) style: Style,
}

/// Where an owner has its cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Volatile,
    Tuple,
    Named,
    Flagged,
    Cell,
    NonNull,
    /// A field of a C struct that the owner contains.
    Inline,
    /// A field of a C struct that the owner points at.
    Pointee,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct OwnerId(pub(super) usize);

/// A statement, and the statements within it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Node {
    pub(super) op: Op,
    pub(super) style: Style,
    pub(super) body: Vec<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    /// Makes an owner, of this index in [`Plan::kinds`], for the body to use.
    Own(OwnerId, usize),
    /// Gives the body another way to reach an owner.
    Alias(OwnerId),
    /// The body fills the template's gap.
    Act(Action),
    /// The first so many nodes of the body are the `then` branch, and the rest the `else`.
    If(Condition, usize),
    Loop,
    Exit(Condition),
    /// Runs the body in a helper, a method or a closure.
    Call,
    /// Like `Own`, in a home or in a field of a library's handle.
    Keep(OwnerId, usize, &'static Template),
    /// The body reaches an owner through a setting.
    Visit(OwnerId, &'static Template),
    /// The body is a public function. A plan that has one is a library, and has no other node at its top.
    Entry(&'static Template),
}

/// A template, and what fills it in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Action {
    pub(super) template: &'static Template,
    pub(super) owners: [OwnerId; 2],
    pub(super) conditions: [Condition; 2],
    /// How its C functions are reached, if not by name.
    pub(super) callee: Option<&'static Template>,
}

/// How many boolean parameters a program has.
pub(super) const INPUTS: u8 = 3;

/// A test of the parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Condition {
    Is(Literal),
    And(Literal, Literal),
    Or(Literal, Literal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Literal {
    pub(super) input: u8,
    pub(super) negated: bool,
}

impl Condition {
    /// A bit for each combination of the parameters that passes.
    pub(super) fn table(self) -> u8 {
        let table = |literal: Literal| {
            let set: u8 = [0xAA, 0xCC, 0xF0][usize::from(literal.input)];
            if literal.negated { !set } else { set }
        };
        match self {
            Condition::Is(only) => table(only),
            Condition::And(left, right) => table(left) & table(right),
            Condition::Or(left, right) => table(left) | table(right),
        }
    }
}

/// Calls `visit` on each list of nodes in the tree, outermost first.
pub(super) fn each_block(block: &mut Vec<Node>, visit: &mut impl FnMut(&mut Vec<Node>)) {
    visit(block);
    for node in block {
        each_block(&mut node.body, visit);
    }
}

impl Plan {
    pub(super) fn is_library(&self) -> bool {
        self.body.iter().any(|node| matches!(node.op, Op::Entry(_)))
    }

    /// A copy in which `edit` has changed the block with this number, or `None` past the last.
    pub(super) fn edited(&self, block: usize, edit: impl FnOnce(&mut Vec<Node>)) -> Option<Plan> {
        let mut plan = self.clone();
        let (mut edit, mut number) = (Some(edit), 0);
        each_block(&mut plan.body, &mut |nodes| {
            if let Some(edit) = edit.take_if(|_| number == block) {
                edit(nodes);
            }
            number += 1;
        });
        edit.is_none().then_some(plan)
    }

    /// The length of each block, by number.
    pub(super) fn block_lengths(&self) -> Vec<usize> {
        let mut lengths = Vec::new();
        each_block(&mut self.body.clone(), &mut |nodes| lengths.push(nodes.len()));
        lengths
    }
}
