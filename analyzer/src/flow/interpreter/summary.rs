//! Calls a body through its summary, and computes the summary if there is none.

use std::rc::Rc;

use super::Interpreter;
use crate::base::bounds;
use crate::base::files::Span;
use crate::base::limits::{CALL_DEPTH, Refusal, with_stack};
use crate::domain::{Detail, Footprint, ObjId, Origin, Reach, State, Suspicion, Val};
use crate::flow::context::Frame;
use crate::flow::strategy::{Calls, Mode, Purpose};
use crate::flow::summaries::Summary;
use crate::flow::{Outcomes, overwrite};
use crate::foreign::CUse;
use crate::index::AdtId;
use crate::ir::BodyId;

impl Interpreter<'_> {
    /// Callees a body. `c` names it if it is a C function's.
    pub(crate) fn call_body(
        &mut self,
        state: State,
        body: BodyId,
        mut args: Vec<Val>,
        this: Option<AdtId>,
        c: Option<CUse>,
    ) -> Outcomes {
        let mode = Mode { this, ..self.cx.frame.mode };
        let is_owned = |&obj: &ObjId| state[obj].is_owned() && state[obj].origin() != Origin::FromCaller;
        let active = self.active.get(&body).copied().unwrap_or(0);
        if active >= bounds::RECURSION
            && (active >= bounds::RECURSION_WITH_OWNERS || !Reach::from(&state, &args).objects().iter().any(is_owned))
        {
            return self.call_unseen(state, args);
        } else if self.depth > CALL_DEPTH && self.cx.stopped.is_none() {
            self.env
                .skipping
                .too_deep
                .borrow_mut()
                .extend(self.active.iter().filter(|running| *running.1 > 0).map(|running| *running.0));
            self.cx.stopped = Some(Refusal::CallDepth);
        }
        args.resize(self.env.bodies.get(body).params, Val::UNKNOWN);
        let is_recorded = self.recorder.reaches(self.depth + 1);
        let footprint =
            Footprint::of(&state, &args, self.env.sites, self.cx.frame.body.map(|_| self.cx.point(c)), is_recorded);
        let entry = footprint.entry(&state, args, self.cx.frame.mode.calls == Calls::Few);
        self.cx.spend(entry.size() + 4);

        let key = (body, mode, entry.fingerprint(Detail::Story));
        let known = self.env.summaries.known.borrow().get(&key).copied();
        let (id, summary) = match known.filter(|_| !is_recorded) {
            Some(id) => (Some(id), self.env.summaries.get(id)),
            None => {
                let summary = Rc::new(with_stack(|| self.summarise(body, mode, entry)));
                if is_recorded {
                    self.cx.frame.calls.unresolved.extend(&summary.calls.unresolved);
                }
                let id = (!is_recorded).then(|| self.env.summaries.push(summary.clone()));
                self.env
                    .summaries
                    .known
                    .borrow_mut()
                    .extend(id.filter(|_| self.cx.stopped.is_none()).map(|id| (key, id)));
                (id, summary)
            }
        };
        let is_trial = matches!(self.cx.frame.mode.purpose, Purpose::Probing | Purpose::Learning(_));
        self.cx.frame.calls.followed.extend(id.map(|id| ((!is_trial).then_some(self.cx.frame.written.span), id)));
        self.apply(state, &summary, &footprint)
    }

    /// Calls a body on a budget of its own. `None` if it is too much to follow.
    pub(crate) fn attempt(&mut self, state: State, body: BodyId, args: Vec<Val>, c: Option<CUse>) -> Option<Outcomes> {
        let before = (self.cx.frame.faults.len(), self.cx.frame.gaps.len(), self.cx.steps_left, self.cx.stopped);
        self.cx.steps_left = bounds::C_STEPS;
        let outcomes = self.call_body(state, body, args, None, c);
        let is_understood = self.cx.stopped.is_none() && self.cx.frame.gaps.len() == before.1;
        (self.cx.steps_left, self.cx.stopped) = (before.2, before.3);
        if !is_understood {
            self.cx.frame.faults.truncate(before.0);
            self.cx.frame.gaps.truncate(before.1);
        }
        is_understood.then_some(outcomes)
    }

    fn summarise(&mut self, id: BodyId, mode: Mode, entry: State) -> Summary {
        let body = self.env.bodies.get(id);
        let caller = std::mem::replace(&mut self.cx.frame, Frame::new(Some(id), mode));
        *self.active.entry(id).or_default() += 1;
        self.depth += 1;

        let mut outcomes = if self.cx.stopped.is_none() { self.run(&body, entry) } else { Vec::new() };
        outcomes.iter_mut().for_each(|outcome| outcome.shrink_to_fit());

        self.depth -= 1;
        *self.active.entry(id).or_default() -= 1;
        let Frame { mut faults, gaps, mut calls, is_pruned, .. } = std::mem::replace(&mut self.cx.frame, caller);
        calls.followed.sort_by_key(|&(span, id)| (span.map(Span::offsets), id));
        calls.followed.dedup();
        faults.shrink_to_fit();
        Summary { body: id, calls, outcomes, faults, gaps, is_pruned }
    }

    fn apply(&mut self, state: State, summary: &Summary, call: &Footprint<'_>) -> Outcomes {
        let cfgs = &self.program.cfgs;
        self.cx.frame.is_pruned |= summary.is_pruned;
        for fault in &summary.faults {
            let mut fault = fault.clone();
            if cfgs.assume_all(&mut fault.cfg, state.cfg()) {
                fault.marks.update(|_, at| call.lift(at));
                self.cx.record(fault);
            }
        }
        for &(span, refusal) in &summary.gaps {
            // A limit that is met in a model is the fault of the code that called it.
            let gap = (if self.program.is_model_file(span.file) { self.cx.frame.written.span } else { span }, refusal);
            if !self.cx.frame.gaps.contains(&gap) && self.cx.frame.gaps.len() < bounds::GAPS {
                self.cx.frame.gaps.push(gap);
            }
        }
        self.cx.spend(summary.outcomes.len().saturating_sub(1) * state.size() / 8);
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
                overwrite::resolve_write(self, &mut state, write, Some(call.inputs()));
            }
        }
        Some((state, result))
    }
}
