//! Drops: the end of a scope, a finaliser, and the fields after it.

use super::Interpreter;
use crate::base::limits::with_stack;
use crate::domain::{Agg, At, Detail, Lazy, Mark, ObjId, Object, Ptr, Reason, State, Suspicion, UNIQUE, Val};
use crate::flow::event::Fault;
use crate::flow::strategy::Purpose;
use crate::flow::transfer::{duties, ownership};
use crate::flow::{Outcomes, one};
use crate::index::{FnId, FnKind};
use crate::ir::{Body, Depth, Reg};

impl Interpreter<'_> {
    pub(crate) fn end_scope(&mut self, mut state: State, reg: Reg, body: &Body) -> Outcomes {
        match state.take_reg(reg) {
            Some(Val::Ptr(cell)) if self.cx.is_in_users_rust() => {
                duties::leave(&self.cx, &mut state, cell.obj);
                let mut outcomes = self.drop_in_place(state, cell);
                // All that a constant or a static borrows lasts for ever.
                let is_constant = |id| self.program.functions[id].kind != FnKind::Rust;
                if !body.regs[reg].is_promoted && !body.source.function().is_some_and(is_constant) {
                    let site = self.cx.here(None);
                    outcomes.iter_mut().for_each(|(state, _)| state[cell.obj].expire(site));
                }
                outcomes
            }
            Some(Val::Ptr(cell)) => self.drop_in_place(state, cell),
            _ => one(state, Val::Nothing),
        }
    }

    pub(crate) fn end_scopes(&mut self, state: State, depth: Depth, body: &Body) -> Outcomes {
        let open = state.regs().iter().filter(|entry| body.regs[entry.0].depth >= depth && entry.1 != Val::Nothing);
        let mut cells: Vec<_> = open.filter_map(|entry| Some((entry.0, body.regs[entry.0].cell?))).collect();
        cells.sort_by_key(|cell| body.regs[cell.0].depth);
        cells.into_iter().rev().fold(one(state, Val::Nothing), |outcomes, (reg, name)| {
            self.cx.frame.written.subject = name;
            let outcomes = self.then(outcomes, |this, state, _| this.end_scope(state, reg, body));
            self.distinct(outcomes)
        })
    }

    /// Runs the value's `Drop`, and then drops its fields.
    pub(crate) fn drop_in_place(&mut self, state: State, cell: Ptr) -> Outcomes {
        let agg = match self.layout.read(&state, cell) {
            Val::Agg(agg) if self.layout.has_glue(&Val::Agg(agg.clone())) => agg,
            _ => return one(state, Val::Nothing),
        };
        let is_untouched =
            !agg.fields.is_empty() && agg.fields.iter().all(|field| matches!(field.1, Val::Lazy(Lazy { .. })));
        let finalised = match agg.adt().and_then(|adt| self.program.adts[adt].drop).filter(|_| !is_untouched) {
            Some(drop) => self.run_finaliser(state, drop, cell),
            None => one(state, Val::Nothing),
        };
        let emptied = self.drop_fields(finalised, cell, &agg);
        let emptied = self.then(emptied, |this, mut state, _| {
            this.layout.write(&mut state, cell, Val::Nothing);
            one(state, Val::Nothing)
        });
        self.distinct(emptied)
    }

    /// Runs a `Drop`, and stops tracking each value that it frees or not by a test of something untracked.
    ///
    /// In `if self.users.fetch_sub(1, SeqCst) == 1 { free(self.raw) }` the count may not be known, so both sides
    /// run, and two clones would seem to free `raw` twice. Where such outcomes disagree on a value, its faults inside
    /// this `Drop` are discarded too. Test: `drop_shapes/atomic_count`.
    fn run_finaliser(&mut self, mut state: State, drop: FnId, cell: Ptr) -> Outcomes {
        let (had_guessed, faults) = (state.has_guessed(), self.cx.frame.faults.len());
        let before: Vec<_> = state.objects().map(|(obj, object)| (obj, object.ending_site())).collect();
        state.set_guessed(false);
        let start = state.clone();
        let mut outcomes = self
            .for_purpose(Purpose::Finalising, |this| this.call_function(state, drop, vec![cell.with(UNIQUE)], None));
        duties::respect_choice(&self.cx, &start, &mut outcomes);
        if outcomes.iter().any(|outcome| outcome.0.has_guessed()) {
            let (undecided, decided): (Vec<_>, Vec<_>) =
                before.into_iter().partition(|&(obj, ended)| self.is_undecided(&outcomes, obj, ended.is_some()));
            for &(obj, _) in &undecided {
                outcomes
                    .iter_mut()
                    .for_each(|outcome| self.cx.untrack(&mut outcome.0, obj, Reason::UndecidedFinaliser));
            }
            if !undecided.is_empty() {
                // A fault does not name its value, but it says where that had ended.
                let is_about = |values: &[(ObjId, Option<At>)], fault: &Fault| {
                    values.iter().any(|value| value.1 == Some(fault.marks[Mark::Ended]))
                };
                let mut met = self.cx.frame.faults.split_off(faults);
                met.retain(|fault| is_about(&decided, fault) && !is_about(&undecided, fault));
                self.cx.frame.faults.extend(met);
            }
        }
        outcomes.iter_mut().for_each(|outcome| outcome.0.set_guessed(had_guessed));
        outcomes
    }

    /// Whether what a `Drop` has done to the value rests on a guess.
    fn is_undecided(&self, outcomes: &Outcomes, obj: ObjId, had_ended: bool) -> bool {
        let guessed = outcomes.iter().filter(|outcome| outcome.0.has_guessed()).map(|outcome| &outcome.0[obj]);
        let sides = guessed.filter(|object| object.range().can_be_resource());
        // `if (*self.0).kind == CUSTOM { free(self.0) }` reads a freed block whichever way it goes.
        // Test: `libraries/drop_reads_tag`.
        let is_misused = |object: &Object| {
            object.suspicion() == Some(Suspicion::Used)
                || object.loss().is_some_and(|loss| loss.reason == Reason::AlreadyReported)
        };
        // What is unknown in joined states, such as a flag that only one path has set, may be known on separate paths.
        // Test: `libraries/reopened_on_one_path`.
        // A `Drop` that tries again after some errors has made its first try before it guesses anything.
        // Test: `contracts/drop_tries_again`.
        let is_plainly_misused = outcomes.iter().any(|(state, _)| !state.has_guessed() && is_misused(&state[obj]));
        if had_ended && (!self.cx.keeps_paths_apart() || is_plainly_misused || sides.clone().all(is_misused)) {
            return false;
        }
        let mut fates = sides.map(|object| (object.origin(), object.ended()));
        fates.next().is_some_and(|first| fates.any(|fate| fate != first))
    }

    pub(crate) fn drop_fields(&mut self, outcomes: Outcomes, cell: Ptr, agg: &Agg) -> Outcomes {
        agg.fields.iter().fold(outcomes, |outcomes, &(name, _)| {
            let field = self.layout.child(cell, name);
            self.then(outcomes, |this, state, _| with_stack(|| this.drop_in_place(state, field)))
        })
    }

    /// Drops outcomes that differ from an earlier one only in what can no longer be reached.
    /// Finalisers branch on flags and null pointers, and would otherwise multiply the states.
    fn distinct(&mut self, mut outcomes: Outcomes) -> Outcomes {
        if outcomes.len() > 1 {
            let mut seen = rustc_hash::FxHashSet::default();
            outcomes.retain(|(state, _)| {
                let mut collected = state.clone();
                ownership::collect(&mut self.cx, &mut collected);
                seen.insert((collected.fingerprint(Detail::Causes), collected.cfg().clone()))
            });
        }
        outcomes
    }
}
