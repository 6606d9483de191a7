//! Function summaries: what a body does to the part of the heap that its arguments reach.

use std::rc::Rc;

use super::fault::Fault;
use super::graph::Calls;
use super::{Effort, Engine, Frame, Mode, Outcomes, Purpose};
use crate::base::bounds;
use crate::base::files::Span;
use crate::base::id::ids;
use crate::base::limits::{CALL_DEPTH, Refusal, with_stack};
use crate::domain::{Detail, Footprint, ObjId, Origin, Reach, State, Suspicion, Val};
use crate::foreign::CUse;
use crate::index::AdtId;
use crate::ir::BodyId;

ids!(SummaryId);

pub(super) struct Summary {
    pub(super) body: BodyId,
    pub(super) calls: Calls,
    /// Their first objects are the inputs, in their final condition.
    outcomes: Vec<State>,
    faults: Vec<Fault>,
    gaps: Vec<(Span, Refusal)>,
    is_pruned: bool,
}

impl Engine<'_> {
    /// Calls a body. `c` names it if it is a C function's.
    pub(super) fn call_body(
        &mut self,
        state: State,
        body: BodyId,
        mut args: Vec<Val>,
        this: Option<AdtId>,
        c: Option<CUse>,
    ) -> Outcomes {
        let mode = Mode { this, ..self.frame.mode };
        let is_owned = |&obj: &ObjId| state[obj].is_owned() && state[obj].origin() != Origin::FromCaller;
        let active = self.active.get(&body).copied().unwrap_or(0);
        if active >= bounds::RECURSION
            && (active >= bounds::RECURSION_WITH_OWNERS || !Reach::from(&state, &args).objects().iter().any(is_owned))
        {
            return self.call_unseen(state, args);
        } else if self.depth > CALL_DEPTH && self.stopped.is_none() {
            self.memory.too_deep.extend(self.active.iter().filter(|running| *running.1 > 0).map(|running| *running.0));
            self.stopped = Some(Refusal::CallDepth);
        }
        args.resize(self.memory.bodies.get(body).params, Val::UNKNOWN);
        let footprint = Footprint::of(&state, &args, self.sites, self.frame.body.map(|_| self.point(c)));
        let entry = footprint.entry(&state, args, self.frame.mode.effort == Effort::Quick);
        self.spend(entry.size() + 4);

        let key = (body, mode, entry.fingerprint(Detail::Story));
        let (id, summary) = match self.memory.known.get(&key).filter(|_| self.filming.is_none()) {
            Some(&id) => (Some(id), self.memory.summaries[id].clone()),
            None => {
                let summary = Rc::new(with_stack(|| self.summarise(body, mode, entry)));
                let id = self.filming.is_none().then(|| self.memory.summaries.push(summary.clone()));
                self.memory.known.extend(id.filter(|_| self.stopped.is_none()).map(|id| (key, id)));
                (id, summary)
            }
        };
        let is_trial = matches!(self.frame.mode.purpose, Purpose::Probing | Purpose::Learning(_));
        self.frame.calls.followed.extend(id.map(|id| ((!is_trial).then_some(self.frame.written.span), id)));
        self.apply(state, &summary, &footprint)
    }

    fn summarise(&mut self, id: BodyId, mode: Mode, entry: State) -> Summary {
        let body = self.memory.bodies.get(id);
        let caller = std::mem::replace(&mut self.frame, Frame::new(Some(id), mode));
        *self.active.entry(id).or_default() += 1;
        self.depth += 1;
        let was_pruned = std::mem::take(&mut self.is_pruned);
        let mut outcomes = if self.stopped.is_none() { self.run(&body, entry) } else { Vec::new() };
        outcomes.iter_mut().for_each(|outcome| outcome.shrink_to_fit());
        let is_pruned = std::mem::replace(&mut self.is_pruned, was_pruned);
        self.depth -= 1;
        *self.active.entry(id).or_default() -= 1;
        let Frame { mut faults, gaps, mut calls, .. } = std::mem::replace(&mut self.frame, caller);
        calls.followed.sort_unstable();
        calls.followed.dedup();
        faults.shrink_to_fit();
        Summary { body: id, calls, outcomes, faults, gaps, is_pruned }
    }

    fn apply(&mut self, state: State, summary: &Summary, call: &Footprint<'_>) -> Outcomes {
        let cfgs = &self.program.cfgs;
        self.is_pruned |= summary.is_pruned;
        for fault in &summary.faults {
            let mut fault = fault.clone();
            if cfgs.assume_all(&mut fault.cfg, state.cfg()) {
                fault.marks.update(|_, at| call.lift(at));
                self.record(fault);
            }
        }
        for &(span, refusal) in &summary.gaps {
            // A limit that is met in a model is the fault of the code that called it.
            let gap = (if self.program.is_model_file(span.file) { self.frame.written.span } else { span }, refusal);
            if !self.frame.gaps.contains(&gap) && self.frame.gaps.len() < bounds::GAPS {
                self.frame.gaps.push(gap);
            }
        }
        self.spend(summary.outcomes.len().saturating_sub(1) * state.size() / 8);
        let states = std::iter::repeat_n(state, summary.outcomes.len());
        states.zip(&summary.outcomes).filter_map(|(state, outcome)| self.resume(state, outcome, call)).collect()
    }

    /// The caller's state after one of the callee's outcomes.
    fn resume(&mut self, mut state: State, outcome: &State, call: &Footprint<'_>) -> Option<(State, Val)> {
        if !self.program.cfgs.assume_all(state.cfg_mut(), outcome.cfg()) {
            return None;
        }
        let (result, writes) = call.resume(&mut state, outcome);
        for write in writes {
            let old = &state[write.old.obj];
            if old.is_live()
                && matches!(old.suspicion(), None | Some(Suspicion::Displaced { .. }))
                && self.layout.read(&state, write.cell).as_object() != Some(write.old.obj)
            {
                self.judge(&mut state, write, Some(call.inputs()));
            }
        }
        Some((state, result))
    }
}
