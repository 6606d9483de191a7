//! Makes seeded sequences. A sketch of memory keeps every access valid; it predicts no trace.

use super::step::{Action, Expression, Function, ROOTS, Root, Step};
use fastrand::Rng;
use std::ops::{Index, IndexMut};

pub(super) fn sequence(seed: u64) -> Vec<Step> {
    let mut rng = Rng::with_seed(seed);
    let mut memory = Memory::default();
    let length = rng.usize(20..=80);
    let mut steps = Vec::new();
    while steps.len() < length {
        let (action, has_cycle) = (action(&mut rng), memory.has_cycle());
        if memory.apply(action).is_some() {
            steps.push(Step { action, has_cycle });
        }
    }
    steps
}

fn root(rng: &mut Rng) -> Root {
    Root(rng.usize(..ROOTS))
}

fn action(rng: &mut Rng) -> Action {
    use Function::*;
    let target = root(rng);
    match rng.u8(..100) {
        0..28 => Action::Bind(target, expression(rng)),
        28..34 => Action::Release(target),
        34..42 => Action::Assign(target, expression(rng)),
        42..50 => Action::Assign(target, Expression::Address(root(rng))),
        50..62 => Action::AssignPair { to: target, from: root(rng) },
        62..66 => Action::Set(target),
        66..90 => Action::SetFinal(target, [Free, OtherFree][rng.usize(..2)]),
        90..93 => Action::PassValue(target, [Free, Use][rng.usize(..2)]),
        _ => Action::PassAddress(target, [Peek, Out, Dup, Renew, Clear, Advance][rng.usize(..6)]),
    }
}

fn expression(rng: &mut Rng) -> Expression {
    match rng.u8(..24) {
        0..2 => Expression::New,
        2 => Expression::Cells,
        3..6 => Expression::Alloc(rng.usize(1..=4)),
        6 => Expression::Text,
        7..9 => Expression::Same(root(rng)),
        9..12 => Expression::Address(root(rng)),
        12..18 => Expression::Deref(root(rng)),
        _ => Expression::Offset(root(rng), rng.isize(-2..=2)),
    }
}

#[derive(Clone, Copy)]
struct Place {
    block: usize,
    index: usize,
}

#[derive(Clone, Copy, Default)]
struct Word {
    /// Where the word points, if it is safe to follow.
    target: Option<Place>,
    /// The block that the word keeps alive. A write by C does not change this.
    keeps: Option<usize>,
}

struct Block {
    words: Vec<Word>,
    belongs_to_c: bool,
}

#[derive(Default)]
struct Memory {
    blocks: Vec<Block>,
    roots: [Option<Place>; ROOTS],
}

impl Memory {
    /// Gives `None`, and changes nothing that a root reaches, if the action cannot be taken.
    fn apply(&mut self, action: Action) -> Option<()> {
        match action {
            Action::Bind(root, value) => self.roots[root.0] = Some(self.evaluate(value)?),
            Action::Release(root) => _ = self.roots[root.0].take()?,
            Action::Assign(root, value) => {
                let (to, from) = (self.roots[root.0]?, self.evaluate(value)?);
                self.copy(&[(to, from)])?;
            }
            Action::AssignPair { to, from } => {
                let (to, from) = (self.roots[to.0]?, self.roots[from.0]?);
                // Poly/ML copies with `memcpy`, so the two must not overlap.
                if to.block == from.block && to.index.abs_diff(from.index) < 2 {
                    return None;
                }
                self.copy(&[(to, from), (self.offset(to, 1)?, self.offset(from, 1)?)])?;
            }
            Action::Set(root) => {
                let place = self.roots[root.0]?;
                self[place] = Word::default();
            }
            Action::SetFinal(root, _) | Action::PassValue(root, _) | Action::PassAddress(root, Function::Peek) => {
                _ = self.roots[root.0]?
            }
            Action::PassAddress(root, _) => {
                let place = self.roots[root.0]?;
                self[place].target = None;
            }
        }
        Some(())
    }

    fn evaluate(&mut self, expression: Expression) -> Option<Place> {
        match expression {
            Expression::New | Expression::Text => Some(self.allocate(1, false)),
            Expression::Alloc(count) => Some(self.allocate(count, false)),
            Expression::Cells => {
                let cells = self.allocate(4, true);
                Some(self.address(cells))
            }
            Expression::Same(root) => self.roots[root.0],
            Expression::Address(root) => Some(self.address(self.roots[root.0]?)),
            Expression::Deref(root) => self[self.roots[root.0]?].target,
            Expression::Offset(root, count) => self.offset(self.roots[root.0]?, count),
        }
    }

    fn allocate(&mut self, count: usize, belongs_to_c: bool) -> Place {
        self.blocks.push(Block { words: vec![Word::default(); count], belongs_to_c });
        Place { block: self.blocks.len() - 1, index: 0 }
    }

    fn address(&mut self, target: Place) -> Place {
        let place = self.allocate(1, false);
        let keeps = (!self.belongs_to_c(target)).then_some(target.block);
        self[place] = Word { target: Some(target), keeps };
        place
    }

    fn offset(&self, place: Place, count: isize) -> Option<Place> {
        let index = place.index.checked_add_signed(count)?;
        (index < self.blocks[place.block].words.len()).then_some(Place { index, ..place })
    }

    fn copy(&mut self, pairs: &[(Place, Place)]) -> Option<()> {
        // The runtimes differ here on purpose: tests/polyml/differences/overwritten-from-c-memory.sml.
        if pairs.iter().any(|&(to, from)| self.belongs_to_c(from) && self[to].keeps.is_some()) {
            return None;
        }
        for &(to, from) in pairs {
            // C's memory keeps nothing alive, so an address stored there may come to dangle.
            let may_dangle = self.belongs_to_c(to) && self[from].keeps.is_some();
            self[to] = if may_dangle { Word::default() } else { self[from] };
        }
        Some(())
    }

    fn belongs_to_c(&self, place: Place) -> bool {
        self.blocks[place.block].belongs_to_c
    }

    fn has_cycle(&self) -> bool {
        let mut roots = self.roots.iter().flatten();
        roots.any(|root| self.leads_to_cycle(root.block, &mut Vec::new()))
    }

    fn leads_to_cycle(&self, block: usize, path: &mut Vec<usize>) -> bool {
        if path.contains(&block) {
            return true;
        }
        path.push(block);
        let mut kept = self.blocks[block].words.iter().filter_map(|word| word.keeps);
        let found = kept.any(|next| self.leads_to_cycle(next, path));
        path.pop();
        found
    }
}

impl Index<Place> for Memory {
    type Output = Word;

    fn index(&self, place: Place) -> &Word {
        &self.blocks[place.block].words[place.index]
    }
}

impl IndexMut<Place> for Memory {
    fn index_mut(&mut self, place: Place) -> &mut Word {
        &mut self.blocks[place.block].words[place.index]
    }
}
