//! Calls a body through its summary, and computes the summary if there is none.

use std::rc::Rc;

use super::{Attempted, Interpreter};
use crate::base::bounds;
use crate::base::limits::{CALL_DEPTH, Refusal, with_stack};
use crate::domain::{Extent, Footprint, ObjId, Origin, Reach, State, Suspicion, Val};
use crate::flow::context::Frame;
use crate::flow::meter::Meter;
use crate::flow::reads::Read;
use crate::flow::stack::Stack;
use crate::flow::strategy::{Generics, Mode, Purpose, Within};
use crate::flow::summaries::{Slot, SummaryId};
use crate::flow::summary::{Key, Summary};
use crate::flow::transfer::duties;
use crate::flow::{Fault, Outcomes, overwrite};
use crate::foreign::CUse;
use crate::ir::{BodyId, Source};

impl<'a> Interpreter<'a> {
    /// Calls a body. `c` names it if it is a C function's.
    pub(crate) fn call_body(
        &mut self,
        state: State,
        body: BodyId,
        args: Vec<Val>,
        generics: Generics,
        c: Option<CUse>,
    ) -> Outcomes {
        let is_owned = |&obj: &ObjId| state[obj].is_owned() && state[obj].origin() != Origin::FromCaller;
        let running = self.times_running(body);
        if running >= bounds::RECURSION
            && (running >= bounds::RECURSION_WITH_OWNERS || !Reach::from(&state, &args).objects().iter().any(is_owned))
        {
            return self.call_unseen(state, args);
        }
        let is_recorded = self.recorder.reaches(self.depth + 1);
        let mode = Mode { generics, ..self.cx.frame.mode };
        if is_recorded {
            let (footprint, key) = self.prepare(&state, (body, mode), &args, c, Extent::Whole, true);
            return self.recorded(key).map_or_else(Outcomes::new, |summary| self.apply(state, &summary, &footprint));
        }
        let Some((footprint, id)) = self.sliced_or_whole(&state, (body, mode), &args, c, Self::summary) else {
            return Outcomes::new();
        };
        let summary = self.follow(id);
        self.apply(state, &summary, &footprint)
    }

    /// The summary of a call that gets slices, or whole objects if it turns out to need them.
    fn sliced_or_whole(
        &mut self,
        state: &State,
        callee: (BodyId, Mode),
        args: &[Val],
        c: Option<CUse>,
        summary: fn(&mut Self, Key) -> Option<SummaryId>,
    ) -> Option<(Footprint<'a>, SummaryId)> {
        // A slice must not pass for a state that its type can be in.
        let may_slice = self.cx.escaped.is_none();
        for extent in [Extent::Sliced, Extent::Whole].into_iter().filter(|&it| may_slice || it == Extent::Whole) {
            let (footprint, key) = self.prepare(state, callee, args, c, extent, false);
            let id = summary(self, key)?;
            if !self.env.summaries.get(id).needs_whole_inputs {
                return Some((footprint, id));
            }
            self.cx.frame.calls.followed.push((None, id));
        }
        // It is this body's own caller that has left something out.
        self.cx.frame.needs_whole_inputs = true;
        None
    }

    /// Calls a body on a budget of its own, which the query is not charged for. It gives the state back if
    /// the body is too much to follow. Inside an attempt of the same kind, it is an ordinary call.
    pub(crate) fn attempt(&mut self, state: State, call: Attempted) -> Result<Outcomes, State> {
        let Attempted { body, args, generics, c, within } = call;
        if within <= self.cx.frame.mode.within {
            return Ok(self.call_body(state, body, args, generics, c));
        }
        let mode = Mode { generics, within, ..self.cx.frame.mode };
        let Some((footprint, id)) = self.sliced_or_whole(&state, (body, mode), &args, c, Self::attempted_summary)
        else {
            return Ok(Outcomes::new());
        };
        let summary = self.env.summaries.get(id);
        if summary.is_over_budget {
            self.cx.frame.calls.followed.push((None, id));
            return Err(state);
        }
        if self.recorder.reaches(self.depth + 1) {
            return Ok(self.call_body(state, body, args, generics, c));
        }
        self.follow(id);
        Ok(self.apply(state, &summary, &footprint))
    }

    fn prepare(
        &mut self,
        state: &State,
        (body, mode): (BodyId, Mode),
        args: &[Val],
        c: Option<CUse>,
        extent: Extent,
        is_recorded: bool,
    ) -> (Footprint<'a>, Key) {
        let mut args = args.to_vec();
        args.resize(self.env.bodies.get(body).params, Val::UNKNOWN);
        let call = self.cx.frame.body.map(|_| self.cx.point(c));
        let footprint = Footprint::of((self.layout, self.env.sites), state, &args, extent, call, is_recorded);
        let entry = footprint.entry(state, args);
        self.cx.spend(entry.size() + 4);
        (footprint, Key { body, mode, is_attempt: false, entry })
    }

    /// The same as `summary`, on a budget and a stack of its own.
    fn attempted_summary(&mut self, key: Key) -> Option<SummaryId> {
        if self.cx.stopped().is_some() {
            return None;
        }
        let key = Key { is_attempt: true, ..key };
        let (summaries, slot) = (self.env.summaries, Slot::of(&key));
        let found = summaries.find(slot, &key, &Stack::default());
        let id = found.unwrap_or_else(|| summaries.add(slot, self.summarise_attempt(key)));
        self.env.reads.note(Read::Result(summaries.get(id).reads));
        Some(id)
    }

    /// The cached summary for the key, or a new one. `None` if the query meets a limit during the call. A cached
    /// summary is charged what it cost to compute, so the answer does not depend on what is in the cache.
    fn summary(&mut self, key: Key) -> Option<SummaryId> {
        if self.cx.stopped().is_some() {
            return None;
        }
        let slot = Slot::of(&key);
        let Some(id) = self.env.summaries.find(slot, &key, &self.stack) else {
            let summary = self.summarise(key)?;
            let id = self.env.summaries.add(slot, summary);
            self.cx.meter.add_computed(id);
            return Some(id);
        };
        let Summary { cost, reads, .. } = *self.env.summaries.get(id);
        self.env.reads.note(Read::Result(reads));
        self.cx.meter.add_cached(id, cost);
        self.cx.spend(0);
        if self.stack.depth() + cost.height > CALL_DEPTH {
            self.cx.abandoned.get_or_insert(Refusal::CallDepth);
        }
        self.cx.abandoned.is_none().then_some(id)
    }

    /// Notes that the running body rests on the summary.
    fn follow(&mut self, id: SummaryId) -> Rc<Summary> {
        let is_trial = matches!(self.cx.frame.mode.purpose, Purpose::Probing | Purpose::Learning(_));
        self.cx.frame.calls.followed.push(((!is_trial).then_some(self.cx.frame.written.span), id));
        self.env.summaries.get(id)
    }

    /// Summarises a call whose states are being recorded. The result holds this path's snapshots, so it is not cached.
    fn recorded(&mut self, key: Key) -> Option<Rc<Summary>> {
        let summary = self.summarise(key)?;
        self.cx.frame.calls.unresolved.extend(&summary.calls.unresolved);
        Some(Rc::new(summary))
    }

    fn summarise(&mut self, key: Key) -> Option<Summary> {
        if self.stack.depth() >= CALL_DEPTH {
            self.cx.abandoned.get_or_insert(Refusal::CallDepth);
        }
        if self.cx.stopped().is_some() {
            return None;
        }
        let body = self.env.bodies.get(key.body);
        let caller = std::mem::replace(&mut self.cx.frame, Frame::new(Some(key.body), key.mode));
        self.stack.push(key.body);
        self.depth += 1;
        let reads = self.env.reads;
        let outcomes = reads.trace(|| {
            if let Some(function) = body.source.function() {
                reads.note(Read::Body(function));
            }
            with_stack(|| self.run(&body, key.entry.clone()))
        });
        self.depth -= 1;
        self.stack.pop(key.body);
        let frame = std::mem::replace(&mut self.cx.frame, caller);
        self.cx.abandoned.is_none().then(|| Summary::new(key, frame, outcomes, &self.stack, self.env.summaries))
    }

    fn summarise_attempt(&mut self, key: Key) -> Summary {
        let (steps, outcomes) = match key.mode.within {
            Within::CAttempt => (bounds::C_STEPS, usize::MAX),
            _ => (bounds::UNCONCERNED_STEPS, bounds::UNCONCERNED_OUTCOMES),
        };
        let outer = (
            std::mem::replace(&mut self.cx.meter, Meter::new(steps)),
            std::mem::take(&mut self.stack),
            std::mem::take(&mut self.recorder),
        );
        let (finished, reads) = self.env.reads.trace(|| self.summarise(Key { entry: key.entry.clone(), ..key }));
        let finished = finished
            .filter(|summary| summary.gaps.is_empty() && !summary.is_over_budget && summary.outcomes.len() <= outcomes);
        (self.cx.meter, self.stack, self.recorder) = outer;
        self.cx.abandoned = None;
        finished.unwrap_or_else(|| Summary::given_up(key, reads))
    }

    fn apply(&mut self, state: State, summary: &Summary, call: &Footprint<'_>) -> Outcomes {
        let cfgs = &self.program.cfgs;
        self.cx.frame.is_pruned |= summary.is_pruned;
        // Sixteen outcomes that the callee has kept apart must not be thinned to eight here.
        self.cx.frame.keeps_copies_apart |=
            summary.keeps_copies_apart && summary.outcomes.len() > bounds::JOINED_STATES;
        self.cx.frame.is_over_budget |= summary.is_over_budget;
        // A public function is an entry point itself, so a leak or a wrong release that lies wholly in it is reported there, and once.
        let (program, bodies, sites) = (self.program, self.env.bodies, self.env.sites);
        let is_entry = |id| program.is_public(id) && !program.is_model_file(program.functions[id].span.file);
        let has_caller = self.cx.frame.body.is_some();
        // A closure may be the caller's own.
        let is_callees = |fault: &Fault| {
            has_caller
                && duties::is_inner_fault(sites, fault)
                && matches!(bodies.source(summary.key.body), Source::Function(id) if is_entry(id))
                && !fault.body.is_some_and(|body| matches!(bodies.source(body), Source::Closure(_)))
        };
        for fault in summary.faults.iter().filter(|fault| !is_callees(fault)) {
            let mut fault = fault.clone();
            if cfgs.assume_all(&mut fault.cfg, state.cfg()) {
                fault.marks.update(|_, at| call.lift(at));
                self.cx.record(fault);
            }
        }
        for &(span, refusal) in &summary.gaps {
            // Users cannot see the models, so a limit that is met inside `Vec::push` is reported at the call of it.
            let gap = (if self.program.is_model_file(span.file) { self.cx.frame.written.span } else { span }, refusal);
            if !self.cx.frame.gaps.contains(&gap) && self.cx.frame.gaps.len() < bounds::GAPS {
                self.cx.frame.gaps.push(gap);
            }
        }
        self.cx.spend(summary.outcomes.len().saturating_sub(1) * state.size() / 8);
        let states = std::iter::repeat_n(state, summary.outcomes.len());
        states
            .zip(&summary.outcomes)
            .filter_map(|(state, outcome)| self.resume(state, &summary.key.entry, outcome, call))
            .collect()
    }

    /// The caller's state after one of the callee's outcomes.
    fn resume(
        &mut self,
        mut state: State,
        entry: &State,
        outcome: &State,
        call: &Footprint<'_>,
    ) -> Option<(State, Val)> {
        if !self.program.cfgs.assume_all(state.cfg_mut(), outcome.cfg()) {
            return None;
        }
        let (result, writes) = call.resume(&mut state, entry, outcome);
        for write in writes {
            let old = &state[write.old.obj];
            if old.is_live()
                && matches!(old.suspicion(), None | Some(Suspicion::Displaced { .. }))
                && self.layout.read(&state, write.cell).as_object() != Some(write.old.obj)
            {
                overwrite::resolve_write(self, &mut state, write, Some(call));
            }
        }
        Some((state, result))
    }
}
