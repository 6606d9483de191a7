//! Draws a program or a library at random.

use std::iter;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::settle::settle;
use super::{Action, Condition, INPUTS, Kind, Literal, Node, Op, OwnerId, Plan, Shape, Style, each_block};
use crate::generate::template::{Family, Need, Role, TEMPLATES, Template};

impl Plan {
    /// A random plan whose actions are all correct, but for one if `faulty`. It has a setting of the
    /// family `first`, and may have more from `families`.
    pub(crate) fn random(rng: &mut Rng, faulty: bool, first: Family, families: &[Family]) -> Plan {
        let kinds = (0..rng.usize(1..=2)).map(|_| Kind::random(rng)).collect();
        let mut drawing = Drawing { budget: rng.usize(6..22), rng, kinds, owners: Vec::new() };
        let mut body = match first {
            Family::Libraries => drawing.library(),
            Family::Loans => drawing.library_with_loan(faulty),
            _ => vec![drawing.own(&[], 0)],
        };
        if faulty && first != Family::Loans {
            drawing.plant(&mut body);
        }
        let mut plan = Plan { body, style: drawing.style(), kinds: drawing.kinds };
        if first != Family::Actions {
            settle(&mut plan, first, rng);
            for _ in 0..rng.usize(..3) {
                settle(&mut plan, families[rng.usize(..families.len())], rng);
            }
        }
        plan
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
            callee: None,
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

    fn template(&mut self, role: Role, fits: impl Fn(&Template) -> bool) -> &'static Template {
        // A template that suits few owners would otherwise hardly ever be drawn.
        let weight = |template: &Template| match template.need {
            Need::Any | Need::Last => 1,
            Need::Inline => 5,
            _ => 2,
        };
        let family = if role == Role::Action { Family::Actions } else { Family::Libraries };
        let fitting = TEMPLATES.iter().filter(|it| it.origin.family == family && it.role == role && fits(it));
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

    /// One to three entries, each of which opens every field of the handle.
    fn library(&mut self) -> Vec<Node> {
        let mut fields = Vec::new();
        for _ in 0..self.rng.usize(1..=2) {
            let (owner, index) = (OwnerId(self.owners.len()), self.rng.usize(..self.kinds.len()));
            let kind = self.kinds[index];
            self.owners.push(kind);
            fields.push((owner, index, self.template(Role::Field, |field| field.suits(kind))));
        }
        let owners: Vec<_> = fields.iter().map(|&(owner, ..)| owner).collect();
        let is_shared = fields.iter().all(|(.., field)| field.is_shared);
        let mut entries = Vec::new();
        for _ in 0..self.rng.usize(1..=3) {
            let mut body = self.block(&owners, 1, 1..=3);
            for &(owner, kind, field) in &fields {
                body = vec![self.node(Op::Keep(owner, kind, field), body)];
            }
            let entry = self.template(Role::Entry, |entry| is_shared || !entry.is_shared);
            entries.push(self.node(Op::Entry(entry), body));
        }
        entries
    }

    /// One correct entry, and a loan.
    fn library_with_loan(&mut self, faulty: bool) -> Vec<Node> {
        let mut entries = self.library();
        entries.truncate(1);
        let loans = TEMPLATES.iter().filter(|it| it.origin.family == Family::Loans && it.is_faulty() == faulty);
        let loan = self.rng.choice(loans.collect::<Vec<_>>()).expect("there are loans of both sorts");
        entries.push(self.node(Op::Entry(loan), Vec::new()));
        entries
    }

    fn act(&mut self, owner: OwnerId, owners: &[OwnerId], depth: usize, last: bool) -> Node {
        let others: Vec<_> = owners.iter().copied().filter(|&id| id != owner).collect();
        let kind = self.owners[owner.0];
        let template = self.template(Role::Action, |template| {
            !template.is_faulty()
                && template.suits(kind)
                && (template.need == Need::Last) == last
                && !(template.has_two_owners() && others.is_empty())
        });
        let action = Action {
            template,
            owners: [owner, self.rng.choice(&others).map_or(owner, |&id| id)],
            conditions: [self.condition(), self.condition()],
            callee: None,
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
                    action.template = self.template(Role::Action, |template| {
                        template.is_faulty() && template.suits(kind) && (last || template.need != Need::Last)
                    });
                }
                number += 1;
            }
        });
    }
}
