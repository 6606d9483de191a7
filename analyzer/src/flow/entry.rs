//! Entry points: functions whose caller cannot be seen.

use super::fault::{Fault, FaultKind};
use super::{Effort, Engine, Frame, Mode, Outcomes, Purpose, one};
use crate::base::files::Span;
use crate::base::limits::{Refusal, STEPS, TYPE_SIDES};
use crate::base::symbol::sym;
use crate::domain::{End, Lazy, Ptr, Reach, State, Suspicion, UNIQUE, Val};
use crate::index::{FnId, Ty, TyId};
use crate::syntax::rust::cfg::CfgId;

/// What came of running an entry point.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) faults: Vec<Fault>,
    pub(crate) gaps: Vec<(Span, Refusal)>,
    pub(super) calls: super::graph::Calls,
    /// Whether it started from the states that the arguments' types can reach.
    pub(super) is_refined: bool,
}

impl Verdict {
    /// Whether anything went wrong, or may have.
    pub(crate) fn is_suspect(&self) -> bool {
        !self.gaps.is_empty() || self.faults.iter().any(|fault| !fault.is_note())
    }
}

/// Who an entry point is taken to be called by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    /// Code that is not here. It may pass whatever the types' own functions can make.
    Unseen,
    /// Code that is here and was not followed, so that what it passes is not taken to be live.
    Lost,
    /// Anyone, with anything: this only asks whether the function can be wrong at all.
    Any,
}

/// A state in which a function can be called, and its arguments.
pub(super) type Start = (State, Vec<Val>);

impl Engine<'_> {
    pub(super) fn begin(&mut self, purpose: Purpose, effort: Effort) {
        self.frame = Frame::new(None, Mode { purpose, effort, this: None });
        (self.steps_left, self.stopped, self.depth, self.is_pruned) = (STEPS, None, 0, false);
        self.active = Default::default();
    }

    /// What is wrong with the function, and what was left out in finding that.
    pub(crate) fn verdict(&mut self, function: FnId, caller: Caller) -> Verdict {
        let mut verdict = self.escalate(function, caller);
        if self.program.parameter_sides(function).len() > TYPE_SIDES {
            verdict.gaps.push((self.program.functions[function].span, Refusal::TypeSides));
        }
        verdict
    }

    /// Runs the function with ever greater effort, for as long as that finds something.
    fn escalate(&mut self, function: FnId, caller: Caller) -> Verdict {
        let body = self.body_of(function);
        if caller == Caller::Any && self.memory.too_deep.contains(&body) {
            return Verdict {
                gaps: vec![(self.program.functions[function].span, Refusal::CallDepth)],
                ..Verdict::default()
            };
        }
        let general = self.general_starts(function);
        let mut verdict = self.run_entry(function, general.clone(), Effort::Quick);
        if caller == Caller::Any || !(verdict.is_suspect() || self.takes_volatile_owner(function)) {
            return verdict;
        }
        let is_too_costly = self.stopped.is_some();
        let starts: Vec<_> = general.into_iter().flat_map(|start| self.reachable_starts(function, start)).collect();
        if !is_too_costly {
            verdict = self.run_entry(function, starts.clone(), Effort::Thorough);
        }
        if verdict.is_suspect() {
            verdict = self.settle_suspicions(function, starts, verdict, is_too_costly || self.stopped.is_some());
        }
        // An unsafe function may require its caller to have dealt with what it assigns over.
        let is_pointer = |param: &(_, TyId)| match self.program.ty(param.1) {
            Ty::Adt(adt, _) => adt == self.program.library().non_null,
            ty => matches!(ty, Ty::Pointer { .. }),
        };
        let has_contract = self.program.functions[function].is_unsafe
            && self.program.signature(function).params.iter().any(is_pointer);
        let is_excused = |fault: &Fault| {
            caller == Caller::Lost || (has_contract && matches!(fault.kind, FaultKind::Overwritten { by_c: false, .. }))
        };
        verdict.faults.retain(|fault| !(fault.is_assumed && is_excused(fault)));
        verdict
    }

    /// Finds which of the faults of joined states some one path has.
    fn settle_suspicions(
        &mut self,
        function: FnId,
        starts: Vec<Start>,
        suspected: Verdict,
        is_too_costly: bool,
    ) -> Verdict {
        let mut gaps = suspected.gaps;
        if !is_too_costly {
            let mut verdict = self.run_entry(function, starts.clone(), Effort::Precise);
            let leaf = |fault: &Fault| self.sites.chain(fault.cause()).last();
            let is_open =
                |fault: &Fault| !fault.is_note() && verdict.faults.iter().all(|found| leaf(found) != leaf(fault));
            // What was suspected may lie on one of the paths that were left out.
            if self.is_pruned && verdict.gaps.is_empty() && suspected.faults.iter().any(is_open) {
                verdict.gaps.push((self.program.functions[function].span, Refusal::States));
            }
            if self.stopped.is_none() {
                return verdict;
            }
            gaps = verdict.gaps;
        }
        Verdict { gaps, ..self.run_entry(function, starts, Effort::Narrow) }
    }

    /// Any state: every pointer is live until it is tested.
    pub(super) fn general_start(&mut self, function: FnId) -> Start {
        self.start_under(function, None)
    }

    /// The same, once for each side of a parameter's type that differs with the configuration.
    fn general_starts(&mut self, function: FnId) -> Vec<Start> {
        match &self.program.configurations(function)[..] {
            [] => vec![self.general_start(function)],
            all => all.iter().map(|&cfg| self.start_under(function, Some(cfg))).collect(),
        }
    }

    fn start_under(&mut self, function: FnId, configuration: Option<CfgId>) -> Start {
        let mut state = State::default();
        if let Some(cfg) = configuration.or(self.program.functions[function].cfg) {
            self.program.cfgs.assume(state.cfg_mut(), cfg, true);
        }
        let args = self.program.signature(function).params.iter().map(|&(_, ty)| {
            let ty = configuration.map_or(ty, |cfg| self.program.ty_under(ty, cfg));
            let cell = state.temporary(Lazy::of(ty, true));
            self.take(&mut state, cell)
        });
        let args = args.collect();
        (state, args)
    }

    fn run_entry(&mut self, function: FnId, starts: Vec<Start>, effort: Effort) -> Verdict {
        let is_drop = self.program.is_drop(function);
        self.begin(if is_drop { Purpose::Finalising } else { Purpose::Ordinary }, effort);
        for (state, args) in starts {
            for (state, result) in self.call_definition(state, function, args.clone(), None) {
                self.wind_up(state, &args, result, is_drop);
            }
        }
        let span = self.program.functions[function].span;
        let mut gaps = std::mem::take(&mut self.frame.gaps);
        gaps.extend(self.stopped.map(|refusal| (span, refusal)));
        gaps.iter_mut().filter(|gap| self.program.is_model_file(gap.0.file)).for_each(|gap| gap.0 = span);
        Verdict {
            faults: std::mem::take(&mut self.frame.faults),
            gaps,
            calls: std::mem::take(&mut self.frame.calls),
            is_refined: effort != Effort::Quick,
        }
    }

    /// What the caller does sooner or later: it drops the result, and then what it lent.
    fn wind_up(&mut self, mut state: State, args: &[Val], result: Val, is_drop: bool) {
        let mut returned = self.layout.bare_values(&result);
        returned.extend(result.as_ptr().filter(|ptr| ptr.is_reference()));
        for ptr in returned.into_iter().filter(|ptr| !ptr.is_symbolic()) {
            let block = state.block(ptr.obj);
            if state[block].ended() == Some(End::Finalised) {
                self.fault(&state, FaultKind::ReturnedAfterEnd, block);
            }
        }

        if self.frame.mode.effort == Effort::Quick
            && Reach::from(&state, args.iter().chain([&result])).objects().iter().all(|&obj| state[obj].is_in_order())
            && state.objects().all(|(_, object)| object.suspicion().is_none())
        {
            return;
        }
        let result = state.temporary(result);
        let lent = args.iter().filter_map(Val::as_ptr).filter(|arg| arg.is_reference() && !is_drop);
        let cells: Vec<Ptr> = [result].into_iter().chain(lent.rev()).collect();
        let kept = cells
            .iter()
            .map(|&cell| Val::Ptr(cell))
            .chain(args.iter().filter(|arg| !self.layout.has_glue(arg)).cloned());
        state.set_regs(kept);
        let outcomes = cells.iter().fold(one(state, Val::Nothing), |outcomes, &cell| {
            self.then(outcomes, |this, state, _| this.drop_in_place(state, cell))
        });
        for (mut state, _) in self.then(outcomes, |this, state, _| this.drop_shared(state)) {
            self.collect(&mut state);
            for obj in state.ids().filter(|&obj| state[obj].suspicion() == Some(Suspicion::Used)) {
                self.bury(&state, obj);
            }
        }
    }

    /// Drops what is behind the caller's reference counts, which the function cannot have used up.
    fn drop_shared(&mut self, state: State) -> Outcomes {
        let library = self.program.library();
        let is_shared = |content: &Val| matches!(content, Val::Agg(agg) if agg.adt() == Some(library.counted) && matches!(agg.field(sym::COUNT), Some(Val::Lazy(Lazy { live: true, .. }))));
        let blocks: Vec<_> =
            state.objects().filter(|(_, object)| is_shared(object.content())).map(|(obj, _)| Ptr::place(obj)).collect();
        blocks.into_iter().fold(one(state, Val::Nothing), |outcomes, block| {
            let value = self.layout.child(block, sym::VALUE);
            self.then(outcomes, |this, state, _| match this.layout.read(&state, value) {
                // Only the finaliser runs, since the storage may be shared with another entry.
                Val::Agg(entry)
                    if entry.adt() == Some(library.entry)
                        && let Some(drop) = this.program.adts[library.entry].drop =>
                {
                    this.for_purpose(Purpose::Finalising, |this| {
                        this.call_function(state, drop, vec![value.with(UNIQUE)], None)
                    })
                }
                _ => this.drop_in_place(state, value),
            })
        })
    }
}
