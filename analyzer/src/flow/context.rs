//! Where a query has got to, and what it has gathered. All that works on one state needs no more.

use roaring::RoaringBitmap;
use rustc_hash::FxHashSet;

use super::environment::Environment;
use super::event::{Event, Fault};
use super::graph::Callees;
use super::meter::Meter;
use super::notes::{Basis, Note};
use super::strategy::{Merge, Mode, Opening, Purpose};
use crate::base::bounds;
use crate::base::files::{Files, Span};
use crate::base::limits::{Refusal, STEPS};
use crate::base::symbol::Sym;
use crate::domain::{At, Instance, Layout, Mark, ObjId, Object, Origin, Point, Reason, Site, State, Suspicion};
use crate::foreign::{CFunction, CUse, Destructors};
use crate::index::{AdtId, Program};
use crate::ir::{BodyId, Hints, Semantics, Written};
use crate::syntax::rust::cfg::{Does, Unread};

/// One body being run.
pub(crate) struct Frame {
    /// `None` for the unseen caller of an entry point.
    pub(crate) body: Option<BodyId>,
    pub(crate) mode: Mode,
    /// The operation being run.
    pub(crate) written: Written,
    pub(crate) hints: Option<Hints>,
    /// Whether the operation is a statement of its own, whose result is thrown away.
    pub(crate) is_result_unused: bool,
    pub(crate) faults: Vec<Fault>,
    pub(crate) gaps: Vec<(Span, Refusal)>,
    pub(crate) calls: Callees,
    /// Whether some paths were left out, here or in a callee.
    pub(crate) is_pruned: bool,
    /// Whether states have stayed apart for the sake of a copy of an owner's pointer, here or in a callee.
    pub(crate) keeps_copies_apart: bool,
    /// Its own steps, without those of its callees.
    pub(crate) steps: u64,
    /// Set when it or a callee has run out of those.
    pub(crate) is_over_budget: bool,
    /// The bodies whose count on the stack has made a difference to it.
    pub(crate) consulted: RoaringBitmap,
    /// Those of them that were on it.
    pub(crate) met_running: Vec<BodyId>,
    /// Whether the mode's `opening` has made a difference.
    pub(crate) consults_opening: bool,
    /// Set when it was given a slice, and has to run a `Drop` that may need the rest. It then stops, and the call is
    /// made again.
    pub(crate) needs_whole_inputs: bool,
}

impl Frame {
    pub(crate) fn new(body: Option<BodyId>, mode: Mode) -> Frame {
        Frame {
            body,
            mode,
            written: Written::at(Files::nowhere()),
            hints: None,
            is_result_unused: false,
            faults: Vec::new(),
            gaps: Vec::new(),
            calls: Callees::default(),
            is_pruned: false,
            keeps_copies_apart: false,
            steps: 0,
            is_over_budget: false,
            consulted: RoaringBitmap::new(),
            met_running: Vec::new(),
            consults_opening: false,
            needs_whole_inputs: false,
        }
    }
}

pub(crate) struct Context<'a> {
    pub(crate) env: &'a Environment<'a>,
    pub(crate) program: &'a Program,
    pub(crate) layout: Layout<'a>,
    pub(crate) frame: Frame,
    pub(crate) meter: Meter,
    /// Set when the query is given up. That hangs on more than one body, so nothing unfinished is kept.
    pub(crate) abandoned: Option<Refusal>,
    /// What the study of a `Drop` has shown so far.
    pub(crate) learned: Destructors,
    /// The values of one type that have escaped, if the query asks for those.
    pub(crate) escaped: Option<(AdtId, Vec<Instance>)>,
    /// The operations that some path has got to, if the query asks for those.
    pub(crate) reached: Option<FxHashSet<Point>>,
}

impl Context<'_> {
    pub(crate) fn point(&self, c: Option<CUse>) -> Point {
        Point { body: self.frame.body, written: self.frame.written, c }
    }

    /// The operation being run.
    pub(crate) fn here(&self, c: Option<CUse>) -> At {
        self.env.sites.intern(Site::At(self.point(c)))
    }

    pub(crate) fn semantics(&self) -> Semantics {
        self.frame.body.map_or(Semantics::RUST, |body| Semantics::of(self.env.bodies.source(body)))
    }

    /// Whether the running operation is neither in C nor in a model.
    pub(crate) fn is_in_users_rust(&self) -> bool {
        !self.semantics().is_evidence && !self.program.is_model_file(self.frame.written.span.file)
    }

    pub(crate) fn is_finalising(&self) -> bool {
        self.frame.mode.purpose != Purpose::Ordinary
    }

    /// A `Drop` may write what it likes to the value that is going away.
    pub(crate) fn minds_overwrites(&self) -> bool {
        matches!(self.frame.mode.purpose, Purpose::Ordinary | Purpose::Deferred)
    }

    pub(crate) fn is_learning(&self) -> bool {
        matches!(self.frame.mode.purpose, Purpose::Learning(_))
    }

    /// Asking makes it a part of the running summary's key. Most never ask, and serve every effort that joins alike.
    pub(crate) fn opening(&mut self) -> Opening {
        self.frame.consults_opening = true;
        self.frame.mode.opening
    }

    pub(crate) fn keeps_paths_apart(&self) -> bool {
        self.frame.mode.merge != Merge::Join
    }

    /// The highest sum that is exact.
    pub(crate) fn counts_to(&self) -> i64 {
        if self.keeps_paths_apart() { bounds::SEPARATE_COUNT } else { bounds::JOINED_COUNT }
    }

    /// How long a loop may make a list before its elements are folded.
    pub(crate) fn lists_to(&self) -> usize {
        if self.keeps_paths_apart() { bounds::SEPARATE_COUNT as usize } else { bounds::JOINED_ELEMENTS }
    }

    /// Whether the type's `Drop` may free what is in the field.
    pub(crate) fn may_finalise(&self, adt: AdtId, field: Sym) -> bool {
        !self.env.owners.unfinalised.contains(&(adt, field))
    }

    /// What is known about a C function that the running body calls.
    pub(crate) fn c_function(&self, symbol: Sym) -> CFunction {
        self.env.evidence.about(symbol, self.semantics().is_evidence.then_some(self.frame.written.span.file))
    }

    /// Stops tracking the value, and notes why.
    pub(crate) fn untrack(&mut self, state: &mut State, obj: ObjId, reason: Reason) {
        if let Some(note) = Note::of_loss(&state[obj], reason) {
            self.frame.calls.notes.insert((self.frame.written, note));
        }
        state[obj].untrack(reason, || self.here(None))
    }

    /// The running operation is assumed to do something, so later findings on this path are only `possible`.
    pub(crate) fn guess(&self, state: &mut State, does: Does) {
        let (cfgs, guess) = (&self.program.cfgs, Unread { name: None, span: self.frame.written.span, does });
        cfgs.assume(state.cfg_mut(), cfgs.crossing(guess), true);
    }

    /// Whether something may yet come of the value, so that it must not be forgotten.
    pub(crate) fn is_watched(&self, value: &Object) -> bool {
        matches!(value.suspicion(), Some(Suspicion::LastSeen(_)))
            || value.relations().frees_slots()
            || self.env.observer.watches(value)
    }

    pub(crate) fn emit(&mut self, state: &State, event: Event, obj: ObjId) {
        let (value, observer) = (&state[obj], self.env.observer);
        observer.observe(event, value, &mut |watcher, interest| {
            let mut cfg = state.cfg().clone();
            if let Some(adt) = value.relations().received_in().map(|adt| &self.program.adts[adt]) {
                let guess = Unread { name: Some(adt.name), span: adt.span, does: Does::GiveAnything };
                self.program.cfgs.assume(&mut cfg, self.program.cfgs.crossing(guess), true);
            }
            self.record(Fault {
                event,
                watcher,
                interest,
                marks: value.story(),
                turn: value.history().turn,
                suspicion: value.suspicion(),
                holder: value.history().holder,
                debt: value.debt(),
                body: self.frame.body,
                is_from_caller: value.origin() == Origin::FromCaller,
                may_be_null: value.origin() == Origin::FromCaller && !value.range().excludes_zero(),
                is_after_return: false,
                cfg,
                recording: state.recording().clone(),
                serial: value.serial(),
            })
        });
    }

    pub(crate) fn record(&mut self, mut fault: Fault) {
        let faults = &mut self.frame.faults;
        match faults.iter().rposition(|known| known.is_same(&fault)) {
            Some(known) => {
                // The story to keep is one that needs no guess.
                if faults[known].cfg.crosses_unread_code() && !fault.cfg.crosses_unread_code() {
                    std::mem::swap(&mut faults[known], &mut fault);
                }
                faults[known].cfg.intersect(&fault.cfg);
                faults[known].may_be_null &= fault.may_be_null;
                // A turn does not make a fault that is also met without it, or on its other side.
                let is_other_side =
                    fault.marks[Mark::Turned] == faults[known].marks[Mark::Turned] && fault.turn != faults[known].turn;
                if fault.turn.is_none() || is_other_side {
                    (faults[known].marks[Mark::Turned], faults[known].turn) = (At::NOWHERE, None);
                }
            }
            None if faults.len() < bounds::FAULTS => faults.push(fault),
            None => self.refuse(Refusal::States),
        }
    }

    pub(crate) fn note_reached(&mut self) {
        if let Some(reached) = &mut self.reached {
            reached.insert(Point { body: self.frame.body, written: self.frame.written, c: None });
        }
    }

    /// Notes what the running call of a C function goes by.
    pub(crate) fn note_call(&mut self, symbol: Sym, basis: Basis) {
        self.frame.calls.notes.insert((self.frame.written, Note::Called(symbol, basis)));
    }

    pub(crate) fn note_unresolved(&mut self, name: Sym) {
        if !self.frame.calls.unresolved.contains(&name) {
            self.frame.calls.unresolved.push(name);
        }
    }

    pub(crate) fn spend(&mut self, steps: usize) {
        self.frame.steps += steps as u64;
        self.frame.is_over_budget |= self.frame.steps > STEPS;
        self.meter.add_steps(steps as u64);
        if self.meter.is_exhausted(self.env.summaries) {
            self.abandoned.get_or_insert(Refusal::Steps);
        }
    }

    /// Why the running body has to stop, if it has to.
    pub(crate) fn stopped(&self) -> Option<Refusal> {
        self.abandoned.or(self.frame.is_over_budget.then_some(Refusal::Steps))
    }

    /// Notes that the present function is not analysed in full.
    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        if !self.frame.gaps.iter().any(|known| known.1 == refusal) {
            self.frame.gaps.push((self.frame.written.span, refusal));
        }
    }
}
