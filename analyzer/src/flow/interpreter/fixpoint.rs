//! The worklist: runs one body until no block sees a new state.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Interpreter;
use crate::base::cancel;
use crate::base::id::Id;
use crate::base::limits::{Refusal, STATES};
use crate::domain::{Lazy, Origin, Reach, State, Turn, Val};
use crate::flow::strategy::Purpose;
use crate::flow::transfer::branch::Sides;
use crate::flow::transfer::merge::{Seen, States};
use crate::flow::transfer::{branch, duties, lists, merge, ownership, waymarks};
use crate::ir::{BlockId, Body, Exit, Reg, Test};

/// The states that wait for the end of a long `match` are merged whenever there are this many more.
const WAITING: usize = 2 * STATES;

/// The blocks that states are waiting at, the first in the source last.
#[derive(Default)]
struct Pending(SmallVec<[(BlockId, States); 4]>);

impl Pending {
    fn add(&mut self, block: BlockId, state: State) -> &mut States {
        let at = self.0.partition_point(|waiting| waiting.0 > block);
        if self.0.get(at).is_none_or(|waiting| waiting.0 != block) {
            self.0.insert(at, (block, States::new()));
        }
        self.0[at].1.push(state);
        &mut self.0[at].1
    }
}

/// Whether the value is unknown because the analysis lost it, as with the result of an unseen call or `M::OWNED`.
/// An unknown input is different: the caller learns which way a test of it went.
fn is_lost(state: &State, value: &Val) -> bool {
    let mut is_lost = matches!(value, Val::Lazy(Lazy { live: false, .. }) | Val::Named(_));
    value.objects(&mut |obj| {
        let object = &state[obj];
        is_lost = object.origin() == Origin::Untracked
            && (!state.is_input(obj) || object.relations().is_computed())
            && object.status().is_none()
            && !object.relations().decides();
    });
    is_lost
}

fn guessed(mut sides: Sides, is_guess: bool) -> Sides {
    if is_guess && sides.len() > 1 {
        sides.iter_mut().for_each(|side| side.0.set_guessed(true));
    }
    sides
}

impl Interpreter<'_> {
    /// The states in which `body` returns.
    pub(crate) fn run(&mut self, body: &Body, entry: State) -> Vec<State> {
        let mut pending = Pending::default();
        pending.add(BlockId::new(0), entry);
        let mut seen: FxHashMap<BlockId, Seen> = FxHashMap::default();
        let mut list_limits: FxHashMap<BlockId, usize> = FxHashMap::default();
        let mut returned = States::new();
        // Taking blocks in source order finishes a loop, and both sides of a branch, before what follows.
        while let Some((id, mut states)) = pending.0.pop() {
            cancel::point();
            let block = &body.blocks[id];
            if block.is_loop_head || states.len() > 1 {
                states.iter_mut().for_each(|state| self.tidy(state, body, id));
                if block.is_loop_head {
                    // Only a list that grows in this loop is folded.
                    let limit =
                        *list_limits.entry(id).or_insert_with(|| lists::longest(&states).max(self.cx.lists_to()));
                    states.iter_mut().for_each(|state| lists::fold_long(&mut self.cx, state, limit));
                }
                waymarks::meet(&self.cx, &mut states);
                states = match block.is_loop_head || self.cx.keeps_paths_apart() {
                    true => merge::merge(&mut self.cx, states, seen.entry(id).or_default()),
                    false => merge::merge_once(&mut self.cx, states),
                };
            } else if let Some(state) = states.first_mut().filter(|state| state.needs_collecting()) {
                self.tidy(state, body, id);
            }
            for (position, instr) in block.instrs.iter().enumerate() {
                self.cx.frame.is_result_unused = block.discards(position);
                self.cx.frame.written = instr.written;
                self.cx.frame.hints = body.hints.get(&instr.dest).copied();
                self.cx.spend(states.len());
                if !states.is_empty() {
                    self.cx.note_reached();
                }
                states = self.execute(states, instr, body);
            }
            if self.cx.stopped().is_some() || self.cx.frame.needs_whole_inputs {
                return Vec::new();
            }
            for mut state in states {
                if let Some(span) = block.turn.filter(|_| !matches!(block.exit, Exit::Branch { .. })) {
                    waymarks::turn(&self.cx, &mut state, span, Turn::Jump);
                }
                match block.exit {
                    Exit::Goto(target) => {
                        let waiting = pending.add(target, state);
                        if waiting.len().is_multiple_of(WAITING) {
                            waiting.iter_mut().for_each(|state| self.tidy(state, body, target));
                            *waiting = merge::merge_once(&mut self.cx, std::mem::take(waiting));
                        }
                    }
                    Exit::Branch { test, then, otherwise } => {
                        for (mut state, passed) in self.test(state, test) {
                            if let Some(span) = block.turn {
                                waymarks::turn(&self.cx, &mut state, span, Turn::Branch { passed });
                            }
                            pending.add(if passed { then } else { otherwise }, state);
                        }
                    }
                    Exit::Return(reg) => {
                        let value = state.reg(reg);
                        let value = self.returning(&mut state, body, value);
                        waymarks::returning(&self.cx, &mut state, body, reg, &value);
                        duties::returning(&self.cx, &mut state, &value);
                        state.set_regs([value]);
                        ownership::collect_leaks(&mut self.cx, &mut state);
                        returned.push(state);
                    }
                    // A path that ends the process leaks nothing.
                    Exit::Abort => {
                        self.forget_registers(&mut state, body, BlockId::new(id.index() + 1));
                        ownership::collect(&mut self.cx, &mut state);
                    }
                }
            }
        }
        let returned = if returned.len() > 1 { merge::merge_once(&mut self.cx, returned) } else { returned };
        if self.cx.stopped().is_some() { Vec::new() } else { returned.into_vec() }
    }

    fn execute(&mut self, states: States, instr: &crate::ir::Instr, body: &Body) -> States {
        let mut next = States::new();
        for state in states {
            // Many states times a callee's many outcomes are thinned as they would be at the next block.
            if next.len() >= STATES {
                next.iter_mut().for_each(|state| ownership::collect_leaks(&mut self.cx, state));
                next = merge::merge_once(&mut self.cx, next);
            }
            if next.len() >= STATES {
                self.cx.refuse(Refusal::States);
                break;
            }
            for (mut state, value) in self.step(state, &instr.op, body) {
                state.set_reg(instr.dest, value);
                if self.recorder.reaches(self.depth) {
                    self.recorder.see(&mut state, self.cx.point(None), self.depth);
                }
                next.push(state);
            }
        }
        next
    }

    /// Whether a branch on the value, in a finaliser, may take a side that no real run does.
    /// `if M::OWNED { free(self.0) }` goes both ways here, though each `M` has only one. `run_finaliser` then stops
    /// tracking what the sides disagree on. Test: `drop_shapes/owned_by_associated_const`.
    fn is_guess(&self, state: &State, value: &Val) -> bool {
        matches!(self.cx.frame.mode.purpose, Purpose::Finalising | Purpose::Deferred | Purpose::Probing)
            && !self.cx.semantics().is_evidence
            && is_lost(state, value)
    }

    fn test(&mut self, mut state: State, test: Test) -> Sides {
        match test {
            Test::NonZero(reg) => {
                let value = state.reg(reg);
                let is_guess = self.is_guess(&state, &value);
                guessed(branch::split(&mut self.cx, state, &value), is_guess)
            }
            Test::Variant(reg, adt, variant) => {
                let cell = state.address(reg);
                // A `match self.kind()` on the package's own enum may decide what there is to free, so it is a
                // guess. One on an unknown `Result` or `Option` is not: the call can really succeed.
                let is_guess = !self.program.is_model(adt) && self.is_guess(&state, &self.layout.read(&state, cell));
                guessed(branch::split_variant(&mut self.cx, state, cell, adt, variant), is_guess)
            }
            Test::Cfg(cfg) => {
                let sides = [(state.clone(), true), (state, false)].into_iter();
                sides
                    .filter_map(|(mut state, side)| {
                        self.program.cfgs.assume(state.cfg_mut(), cfg, side).then_some((state, side))
                    })
                    .collect()
            }
        }
    }

    /// Forgets the registers that `block` and its successors do not need, and what only they reach.
    fn tidy(&mut self, state: &mut State, body: &Body, block: BlockId) {
        self.forget_registers(state, body, block);
        ownership::collect_leaks(&mut self.cx, state);
    }

    fn forget_registers(&self, state: &mut State, body: &Body, block: BlockId) {
        let addressed = LazyCell::new(|| state.raw_targets());
        let is_needed = |(reg, value): &&(Reg, Val)| {
            let info = &body.regs[*reg];
            // The end of its scope may drop something, lose something, or leave a raw pointer dangling.
            let matters = |cell| {
                self.layout.has_glue(state[cell].content())
                    || duties::holds_loose(state, cell)
                    || addressed.contains(&cell)
            };
            let must_drop = |value: &Val| value.as_object().is_some_and(matters);
            // What an earlier round of a loop has left in a register is set again before it is read.
            let is_read = info.last_use >= block && (info.first_set < block || reg.index() < body.params);
            if info.cell.is_some() { *value != Val::Nothing && (is_read || must_drop(value)) } else { is_read }
        };
        let (needed, unneeded): (SmallVec<[_; 32]>, SmallVec<[_; 32]>) = state.regs().iter().partition(is_needed);
        // A variable that is never named again can still get something to drop, through a reference or a closure.
        // Test: `language/filled_through_a_reference`.
        let reach = LazyCell::new(|| Reach::from(state, needed.iter().map(|entry| &entry.1)));
        let is_borrowed = |(reg, value): &(Reg, Val)| {
            body.regs[*reg].cell.is_some() && value.as_object().is_some_and(|cell| reach.contains(cell))
        };
        let forgotten: SmallVec<[_; 32]> =
            unneeded.into_iter().filter(|entry| !is_borrowed(entry)).map(|entry| entry.0).collect();
        drop(needed);
        state.forget_regs(&forgotten);
    }
}
