//! The worklist: runs one body until no block sees a new state.

use std::collections::BTreeMap;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Engine;
use super::state::State;
use super::value::Val;
use super::widen::Blur;
use crate::id::Id;
use crate::ir::{BlockId, Body, Exit, Reg, Test};
use crate::limits::{Refusal, STATES};
use crate::syntax::cfg::Assumed;

/// How many states a point keeps apart before numbers are forgotten, in a quick and a precise run.
const QUICK: usize = 6;
const PRECISE: usize = 256;

type States = SmallVec<[State; 1]>;

/// The states that have passed a point, with what each was taken to assume and whether it was exact.
type Seen = FxHashMap<u64, (Assumed, bool)>;

/// The register in which a body's outcomes hold its result.
pub(super) fn result_reg() -> Reg {
    Reg::new(0)
}

impl Engine<'_> {
    /// The states in which `body` returns.
    pub(super) fn run(&mut self, body: &Body, entry: State) -> Vec<State> {
        let mut pending: BTreeMap<BlockId, States> = BTreeMap::from([(BlockId::new(0), smallvec::smallvec![entry])]);
        let mut seen: FxHashMap<BlockId, Seen> = FxHashMap::default();
        let mut returned = States::new();
        // Taking blocks in source order finishes a loop, and both sides of a branch, before what follows.
        while let Some((id, mut states)) = pending.pop_first() {
            let block = &body.blocks[id];
            if block.entries > 1 || states.len() > 1 {
                states.iter_mut().for_each(|state| self.tidy(state, body, id));
                states = self.merge(states, seen.entry(id).or_default());
            } else if let Some(state) = states.first_mut().filter(|state| state.size() > state.collect_at) {
                self.tidy(state, body, id);
            }
            for instr in &block.instrs {
                self.frame.written = instr.written;
                self.spend(states.len());
                states = self.execute(states, instr, body);
            }
            if self.stopped.is_some() {
                return Vec::new();
            }
            for mut state in states {
                match block.exit {
                    Exit::Goto(target) => pending.entry(target).or_default().push(state),
                    Exit::Branch { test, then, otherwise } => {
                        for (state, passed) in self.test(state, test) {
                            pending.entry(if passed { then } else { otherwise }).or_default().push(state);
                        }
                    }
                    Exit::Return(reg) => {
                        let value = state.reg(reg);
                        let value = self.returning(&mut state, body, value);
                        state.regs = vec![(result_reg(), value)];
                        self.collect(&mut state);
                        returned.push(state);
                    }
                    Exit::Abort => self.tidy(&mut state, body, BlockId::new(id.index() + 1)),
                }
            }
        }
        if returned.len() > 1 { self.merge(returned, &mut Seen::default()).into_vec() } else { returned.into_vec() }
    }

    pub(super) fn spend(&mut self, steps: usize) {
        match self.steps_left.checked_sub(steps as u64) {
            Some(left) => self.steps_left = left,
            None => self.stopped = self.stopped.or(Some(Refusal::Steps)),
        }
    }

    fn execute(&mut self, states: States, instr: &crate::ir::Instr, body: &Body) -> States {
        let mut next = States::new();
        for state in states {
            if next.len() > STATES {
                self.refuse(Refusal::States);
                break;
            }
            next.extend(self.step(state, &instr.op, body).into_iter().map(|(mut state, value)| {
                state.set_reg(instr.dest, value);
                self.shoot(&mut state);
                state
            }));
        }
        next
    }

    fn test(&mut self, mut state: State, test: Test) -> SmallVec<[(State, bool); 2]> {
        match test {
            Test::NonZero(reg) => {
                let value = state.reg(reg);
                self.split(state, &value)
            }
            Test::Variant(reg, adt, variant) => {
                let cell = self.address(&mut state, reg);
                self.split_variant(state, cell, adt, variant)
            }
            Test::Cfg(cfg) => {
                let sides = [(state.clone(), true), (state, false)].into_iter();
                sides
                    .filter_map(|(mut state, side)| {
                        self.program.cfgs.assume(&mut state.cfg, cfg, side).then_some((state, side))
                    })
                    .collect()
            }
        }
    }

    /// Forgets the registers that `block` and its successors do not need, and what only they reach.
    fn tidy(&mut self, state: &mut State, body: &Body, block: BlockId) {
        let mut regs = std::mem::take(&mut state.regs);
        regs.retain(|(reg, value)| {
            let info = &body.regs[*reg];
            let must_drop =
                |value: &Val| value.as_object().is_some_and(|cell| self.has_glue(&state.heap[cell].content));
            info.last_use >= block || (info.cell.is_some() && must_drop(value))
        });
        state.regs = regs;
        self.collect(state);
    }

    pub(super) fn collect(&mut self, state: &mut State) {
        self.spend(state.size() / 4);
        state.collect(|state, obj| self.bury(state, obj));
    }

    /// Keeps those of the collected `states` that tell something new.
    fn merge(&mut self, states: States, seen: &mut Seen) -> States {
        let room = if self.frame.mode.precise { PRECISE } else { QUICK };
        let mut kept: Vec<(u64, State)> = Vec::new();
        for mut state in states {
            let mut fingerprint = state.fingerprint(false);
            if seen.len() >= room && !seen.contains_key(&fingerprint) {
                self.blur(&mut state, if seen.len() < room + 4 * QUICK { Blur::Numbers } else { Blur::Structure });
                self.collect(&mut state);
                fingerprint = state.fingerprint(false);
            }
            let is_full = seen.len() >= if self.frame.mode.precise { STATES } else { 16 * QUICK };
            match seen.entry(fingerprint) {
                Entry::Vacant(_) if is_full => self.refuse(Refusal::States),
                Entry::Vacant(slot) => {
                    slot.insert((state.cfg.clone(), state.is_blurred));
                    kept.push((fingerprint, state));
                }
                Entry::Occupied(mut slot) => {
                    let (cfg, is_blurred) = slot.get_mut();
                    if cfg.intersect(&state.cfg) || (*is_blurred && !state.is_blurred) {
                        *is_blurred &= state.is_blurred;
                        (state.cfg, state.is_blurred) = (cfg.clone(), *is_blurred);
                        kept.retain(|other| other.0 != fingerprint);
                        kept.push((fingerprint, state));
                    }
                }
            }
        }
        kept.into_iter().map(|(_, state)| state).collect()
    }
}
