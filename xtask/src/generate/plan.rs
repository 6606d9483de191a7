//! The shape of a generated program, and how one is drawn at random.
//!
//! Any tree is a valid plan: a statement that cannot be written where it stands is left out. That is
//! what lets the shrinker cut freely.

use std::iter;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fastrand::Rng;

/// Marks the statement of a template that is meant to be wrong.
pub(super) const FAULT_MARK: &str = "<!>";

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OwnerId(usize);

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
}

/// A template, and what fills it in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Action {
    pub(super) template: &'static Template,
    pub(super) owners: [OwnerId; 2],
    pub(super) conditions: [Condition; 2],
}

/// A line of `actions.txt`.
#[derive(Debug, PartialEq)]
pub(super) struct Template {
    pub(super) need: Need,
    pub(super) text: &'static str,
}

/// The owners that a template suits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Any,
    Volatile,
    Inline,
    Counted,
    /// Its finaliser can be switched off.
    Switch,
    /// It can be assigned as a whole.
    Whole,
    /// It can be moved out and back.
    Movable,
    /// It can be moved out for good, so this is the last action on it.
    Last,
}

pub(super) static TEMPLATES: LazyLock<Vec<Template>> = LazyLock::new(|| {
    let lines = include_str!("actions.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(Template::parse).collect()
});

impl Template {
    fn parse(line: &'static str) -> Template {
        let (need, text) = line.split_once(" | ").expect("a template has a need");
        let need = match need {
            "any" => Need::Any,
            "volatile" => Need::Volatile,
            "inline" => Need::Inline,
            "counted" => Need::Counted,
            "switch" => Need::Switch,
            "whole" => Need::Whole,
            "movable" => Need::Movable,
            "last" => Need::Last,
            _ => panic!("unknown need in actions.txt: {line}"),
        };
        Template { need, text }
    }

    pub(super) fn is_faulty(&self) -> bool {
        self.text.contains(FAULT_MARK)
    }

    pub(super) fn has_two_owners(&self) -> bool {
        self.text.contains("$get2") || self.text.contains("$slot2")
    }

    pub(super) fn suits(&self, kind: Kind) -> bool {
        match self.need {
            Need::Any | Need::Movable | Need::Last => true,
            Need::Volatile => kind.shape == Shape::Volatile,
            Need::Inline => kind.shape == Shape::Inline,
            Need::Counted => kind.counted && !matches!(kind.shape, Shape::Inline | Shape::Pointee),
            Need::Switch => matches!(kind.shape, Shape::Volatile | Shape::Flagged),
            // These two have their cell elsewhere, so assigning them would strand an alias.
            Need::Whole => !matches!(kind.shape, Shape::Volatile | Shape::Pointee),
        }
    }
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
    /// A random plan whose actions are all correct, but for one if `faulty`.
    pub(super) fn random(rng: &mut Rng, faulty: bool) -> Plan {
        let kinds = (0..rng.usize(1..=2)).map(|_| Kind::random(rng)).collect();
        let mut drawing = Drawing { budget: rng.usize(6..22), rng, kinds, owners: Vec::new() };
        let mut body = vec![drawing.own(&[], 0)];
        if faulty {
            drawing.plant(&mut body);
        }
        Plan { body, style: drawing.style(), kinds: drawing.kinds }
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

impl Kind {
    fn random(rng: &mut Rng) -> Kind {
        use Shape::{Cell, Flagged, Inline, Named, NonNull, Pointee, Tuple, Volatile};
        let others = [Tuple, Tuple, Named, Named, Flagged, Cell, NonNull, Inline, Pointee];
        Kind {
            shape: match rng.u8(..5) {
                0 | 1 => Volatile,
                _ => others[rng.usize(..others.len())],
            },
            counted: rng.u8(..3) == 0,
            style: Style(rng.u64(1..)),
        }
    }
}

struct Drawing<'a> {
    rng: &'a mut Rng,
    kinds: Vec<Kind>,
    /// The kind of each owner so far.
    owners: Vec<Kind>,
    /// How many more nodes to draw.
    budget: usize,
}

impl Drawing<'_> {
    fn style(&mut self) -> Style {
        Style(self.rng.u64(1..))
    }

    fn node(&mut self, op: Op, body: Vec<Node>) -> Node {
        let style = self.style();
        Node { op, style, body }
    }

    fn condition(&mut self) -> Condition {
        let [left, right] = [(); 2].map(|()| Literal { input: self.rng.u8(..INPUTS), negated: self.rng.bool() });
        match self.rng.u8(..8) {
            0 => Condition::And(left, right),
            1 => Condition::Or(left, right),
            _ => Condition::Is(left),
        }
    }

    fn template(&mut self, fits: impl Fn(&Template) -> bool) -> &'static Template {
        // A template that suits few owners would otherwise hardly ever be drawn.
        let weight = |template: &Template| match template.need {
            Need::Any | Need::Last => 1,
            Need::Inline => 5,
            _ => 2,
        };
        let fitting = TEMPLATES.iter().filter(|template| fits(template));
        let fitting: Vec<_> = fitting.flat_map(|it| iter::repeat_n(it, weight(it))).collect();
        fitting[self.rng.usize(..fitting.len())]
    }

    fn block(&mut self, owners: &[OwnerId], depth: usize, length: RangeInclusive<usize>) -> Vec<Node> {
        let mut block = Vec::new();
        for _ in 0..self.rng.usize(length) {
            if self.budget > 0 || block.is_empty() {
                self.budget = self.budget.saturating_sub(1);
                block.push(self.statement(owners, depth + 1));
            }
        }
        block
    }

    fn statement(&mut self, owners: &[OwnerId], depth: usize) -> Node {
        let Some(&owner) = self.rng.choice(owners) else {
            return self.own(owners, depth);
        };
        let op = match self.rng.u8(..20) {
            _ if depth > 5 || self.budget == 0 => return self.act(owner, owners, depth, false),
            0 | 1 => return self.own(owners, depth),
            2 | 3 => Op::Alias(owner),
            4..=6 => Op::If(self.condition(), self.rng.usize(1..=3)),
            7 | 8 => Op::Loop,
            9..=11 => Op::Call,
            12 | 13 => {
                let op = Op::Exit(self.condition());
                return self.node(op, Vec::new());
            }
            _ => return self.act(owner, owners, depth, false),
        };
        let body = self.block(owners, depth, 1..=3);
        self.node(op, body)
    }

    fn own(&mut self, outer: &[OwnerId], depth: usize) -> Node {
        let (owner, kind) = (OwnerId(self.owners.len()), self.rng.usize(..self.kinds.len()));
        self.owners.push(self.kinds[kind]);
        let owners = [outer, &[owner]].concat();
        let mut body = self.block(&owners, depth, if depth == 0 { 3..=7 } else { 1..=3 });
        if self.rng.u8(..3) == 0 {
            body.push(self.act(owner, &owners, depth, true));
        }
        self.node(Op::Own(owner, kind), body)
    }

    fn act(&mut self, owner: OwnerId, owners: &[OwnerId], depth: usize, last: bool) -> Node {
        let others: Vec<_> = owners.iter().copied().filter(|&id| id != owner).collect();
        let kind = self.owners[owner.0];
        let template = self.template(|template| {
            !template.is_faulty()
                && template.suits(kind)
                && (template.need == Need::Last) == last
                && !(template.has_two_owners() && others.is_empty())
        });
        let action = Action {
            template,
            owners: [owner, self.rng.choice(&others).map_or(owner, |&id| id)],
            conditions: [self.condition(), self.condition()],
        };
        let mut gap = Vec::new();
        if template.text.contains("$gap") && self.budget > 0 && self.rng.bool() {
            gap = self.block(&others, depth, 1..=2);
        }
        self.node(Op::Act(action), gap)
    }

    /// Gives one of the actions a faulty template.
    fn plant(&mut self, body: &mut Vec<Node>) {
        let mut actions = 0;
        each_block(body, &mut |nodes| {
            actions += nodes.iter().filter(|node| matches!(node.op, Op::Act(_))).count();
        });
        let (chosen, mut number) = (self.rng.usize(..actions.max(1)), 0);
        each_block(body, &mut |nodes| {
            for node in nodes {
                let Op::Act(action) = &mut node.op else {
                    continue;
                };
                if number == chosen {
                    let kind = self.owners[action.owners[0].0];
                    let last = action.template.need == Need::Last;
                    action.template = self.template(|template| {
                        template.is_faulty() && template.suits(kind) && (last || template.need != Need::Last)
                    });
                }
                number += 1;
            }
        });
    }
}
