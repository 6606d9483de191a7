//! Function summaries: what a body does to the part of the heap that its arguments reach.

use std::rc::Rc;

use super::fault::Fault;
use super::fixpoint::result_reg;
use super::graph::Calls;
use super::site::{At, CUse, Mark, Marks, Site};
use super::state::{Detail, Latent, Object, Origin, Path, Reach, State, Suspicion};
use super::value::{ObjId, Val};
use super::{Effort, Engine, Frame, Mode, Outcomes, Purpose};
use crate::base::bounds;
use crate::base::files::Span;
use crate::base::id::{Id, Table, ids};
use crate::base::limits::{CALL_DEPTH, Refusal, with_stack};
use crate::index::AdtId;
use crate::ir::{BodyId, Reg};

/// A larger heap is not searched at each call for copies of the arguments' values.
const SCANNED: usize = 256;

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

/// One call, as its caller sees it.
struct Call {
    inputs: Reach,
    /// The inputs' marks, which the callee knows only by number.
    marks: Vec<Marks>,
    c: Option<CUse>,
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
        let is_owned =
            |&obj: &ObjId| state.heap[obj].marks[Mark::Owned].is_set() && state.heap[obj].origin != Origin::FromCaller;
        let active = self.active.get(&body).copied().unwrap_or(0);
        if active >= bounds::RECURSION
            && (active >= bounds::RECURSION_WITH_OWNERS
                || !Reach::from(&state, &args, false).order.iter().any(is_owned))
        {
            return self.call_unseen(state, args);
        } else if self.depth > CALL_DEPTH && self.stopped.is_none() {
            self.memory.too_deep.extend(self.active.iter().filter(|running| *running.1 > 0).map(|running| *running.0));
            self.stopped = Some(Refusal::CallDepth);
        }
        args.resize(self.memory.bodies.get(body).params, Val::UNKNOWN);
        let inputs = Reach::from(&state, &args, true);
        let marks = inputs.order.iter().map(|&obj| state.heap[obj].marks).collect();
        let entry = self.entry_state(&state, &inputs, args);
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
        self.apply(state, &summary, &Call { inputs, marks, c })
    }

    fn entry_state(&mut self, caller: &State, inputs: &Reach, args: Vec<Val>) -> State {
        let new = |obj| inputs.position(obj);
        let mut heap: Table<ObjId, Object> = Table::with_capacity(inputs.order.len() + 8);
        for (number, &obj) in inputs.order.iter().enumerate() {
            let mut object = caller.heap[obj].clone();
            object.rename(&new);
            object.marks.update(|mark, _| self.memory.sites.intern(Site::Input(number as u32, mark)));
            heap.push(object);
        }
        if caller.heap.len() > SCANNED {
            heap.values_mut().for_each(|object| object.is_held_outside = true);
        } else if self.frame.mode.effort == Effort::Quick
            && heap.iter().any(|(_, object)| object.marks[Mark::Owned].is_set())
        {
            for (_, outside) in caller.heap.iter().filter(|(obj, _)| !inputs.contains(*obj)) {
                outside.content.objects(&mut |obj| {
                    if inputs.contains(obj) && caller.heap[obj].origin.is_resource() {
                        heap[new(obj)].is_held_outside = true
                    }
                });
            }
        }
        let mut regs = Vec::with_capacity(32);
        for (index, mut arg) in args.into_iter().enumerate() {
            arg.rename(&new);
            regs.push((Reg::new(index), arg));
        }
        State::new(Path {
            regs,
            inputs: heap.len(),
            collect_at: heap.len() * 2 + 64,
            heap,
            film: caller.film.clone(),
            ..Path::default()
        })
    }

    fn summarise(&mut self, id: BodyId, mode: Mode, entry: State) -> Summary {
        let body = self.memory.bodies.get(id);
        let caller = std::mem::replace(&mut self.frame, Frame::new(Some(id), mode));
        *self.active.entry(id).or_default() += 1;
        self.depth += 1;
        let was_pruned = std::mem::take(&mut self.is_pruned);
        let mut outcomes = if self.stopped.is_none() { self.run(&body, entry) } else { Vec::new() };
        outcomes.iter_mut().for_each(|outcome| outcome.heap.shrink_to_fit());
        let is_pruned = std::mem::replace(&mut self.is_pruned, was_pruned);
        self.depth -= 1;
        *self.active.entry(id).or_default() -= 1;
        let Frame { mut faults, gaps, mut calls, .. } = std::mem::replace(&mut self.frame, caller);
        calls.followed.sort_unstable();
        calls.followed.dedup();
        faults.shrink_to_fit();
        Summary { body: id, calls, outcomes, faults, gaps, is_pruned }
    }

    /// A site of the callee's, as the caller sees it.
    fn lift(&mut self, at: At, call: &Call) -> At {
        match self.memory.sites.get(at) {
            Some(Site::Input(number, mark)) => call.marks[number as usize][mark],
            Some(Site::At(_) | Site::Via(..)) if self.frame.body.is_some() => {
                let point = self.point(call.c);
                self.memory.sites.via(point, at)
            }
            _ => at,
        }
    }

    fn apply(&mut self, state: State, summary: &Summary, call: &Call) -> Outcomes {
        let cfgs = &self.program.cfgs;
        self.is_pruned |= summary.is_pruned;
        for fault in &summary.faults {
            let mut fault = fault.clone();
            if cfgs.assume_all(&mut fault.cfg, &state.cfg) {
                fault.marks.update(|_, at| self.lift(at, call));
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
    fn resume(&mut self, mut state: State, outcome: &State, call: &Call) -> Option<(State, Val)> {
        self.program.cfgs.assume_all(&mut state.cfg, &outcome.cfg).then_some(())?;
        state.has_guessed |= outcome.has_guessed;
        state.film = outcome.film.clone();
        let first_new = state.heap.len();
        let new = |obj: ObjId| {
            call.inputs
                .order
                .get(obj.index())
                .copied()
                .unwrap_or_else(|| ObjId::new(first_new + obj.index() - outcome.inputs))
        };
        for (obj, object) in outcome.heap.iter() {
            let mut object = object.clone();
            object.rename(&new);
            object.marks.update(|_, at| self.lift(at, call));
            if outcome.is_input(obj) {
                object.is_held_outside = state.heap[new(obj)].is_held_outside;
                state.heap[new(obj)] = object;
            } else {
                state.heap.push(object);
            }
        }
        for latent in &outcome.latent {
            let mut latent = Latent { site: self.lift(latent.site, call), ..*latent };
            (latent.cell.obj, latent.old.obj) = (new(latent.cell.obj), new(latent.old.obj));
            let old = &state.heap[latent.old.obj];
            if old.is_live()
                && matches!(old.suspicion, None | Some(Suspicion::Displaced { .. }))
                && self.read(&state, latent.cell).as_object() != Some(latent.old.obj)
            {
                self.judge(&mut state, latent, Some(&call.inputs));
            }
        }
        let mut result = outcome.reg(result_reg());
        result.rename(&new);
        Some((state, result))
    }
}
