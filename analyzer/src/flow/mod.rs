//! Abstract interpretation: a worklist fixpoint over sets of abstract heaps.
//!
//! A call is answered from a summary: what the callee does to the part of the heap that its
//! arguments reach. Summaries are computed on demand, one for each shape of that part. Whatever
//! goes wrong on the way is recorded as a [`Fault`], and nothing here decides what to report.

mod arithmetic;
mod assumed;
mod call;
mod clone;
mod closure;
mod coercion;
mod contract;
mod conversion;
mod describe;
mod dispatch;
mod effect;
mod entry;
mod escape;
mod evidence;
mod fault;
mod fixpoint;
mod graph;
mod intrinsic;
mod list;
mod memory;
mod merge;
mod names;
mod operator;
mod overwrite;
mod owners;
mod ownership;
mod pass;
mod scene;
mod shapes;
mod status;
mod step;
mod summary;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::base::files::{Files, Span};
use crate::base::id::Table;
use crate::base::limits::Refusal;
use crate::domain::{At, FieldPaths, Layout, ObjId, Point, Reason, Site, Sites, State, Val};
use crate::foreign::CUse;
use crate::index::{AdtId, FnId, Program};
use crate::ir::{BodyId, Semantics, Written};
use crate::lower::Lowered;
use summary::SummaryId;

pub(crate) use entry::{Caller, Verdict};
pub(crate) use evidence::{CFiles, Knowledge};
pub(crate) use fault::{Fault, FaultKind, Unowned};
pub(crate) use graph::CallGraph;

/// The states in which an operation can end, each with its result.
type Outcomes = SmallVec<[(State, Val); 2]>;

fn one(state: State, value: Val) -> Outcomes {
    let mut outcomes = Outcomes::new();
    outcomes.push((state, value));
    outcomes
}

/// What the analysis keeps between entry points, and between edits.
pub(crate) struct Memory {
    pub(crate) bodies: Lowered,
    pub(crate) sites: Rc<Sites>,

    summaries: Table<SummaryId, Rc<summary::Summary>>,
    /// The summaries that are up to date, by the fingerprint of the state that they start from.
    known: FxHashMap<(BodyId, Mode, u64), SummaryId>,
    /// The functions that handle no pointer themselves, which a quick run need not enter.
    pub(crate) harmless: FxHashSet<FnId>,
    /// Whether calls that pass only whole owners are entered too.
    pub(crate) enters_all: bool,
    /// The functions that are wrong for some arguments, and are entered to see if they get those.
    suspects: FxHashSet<FnId>,
    /// The bodies that were running when calls went too deep.
    too_deep: FxHashSet<BodyId>,
    evidence: evidence::Cache,
    owners: owners::Owners,
    shapes: FxHashMap<AdtId, Rc<[shapes::Typed]>>,
}

impl Memory {
    pub(crate) fn new(program: &Program) -> Memory {
        let (summaries, known, harmless, enters_all, suspects, too_deep, evidence, owners, shapes) = Default::default();
        Memory {
            bodies: Lowered::new(program),
            sites: Rc::default(),
            summaries,
            known,
            harmless,
            enters_all,
            suspects,
            too_deep,
            evidence,
            owners,
            shapes,
        }
    }
}

/// Why code is being run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Purpose {
    Ordinary,
    /// It is a finaliser, or is called by one.
    Finalising,
    /// It is a finaliser that is run on a copy of the state, to see what it would free.
    Probing,
    /// It is the finaliser of this type, run to find out which unknown C functions are destructors.
    Learning(AdtId),
}

/// How closely code is run. A lesser effort only adds paths, so a greater one is needed only where
/// the lesser finds something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Effort {
    /// States that agree on ownership are joined, and an owner from another module is in any state.
    Quick,
    /// States are joined, and owners are followed from where they are made.
    Thorough,
    /// States are kept apart.
    Precise,
    /// The last resort when that costs too much: a few paths are followed, and the rest are not.
    Narrow,
}

/// Everything besides its arguments that a body's behaviour depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Mode {
    purpose: Purpose,
    effort: Effort,
    /// What `Self` is, in a trait's default method.
    this: Option<AdtId>,
}

/// One body being run.
struct Frame {
    /// `None` for the unseen caller of an entry point.
    body: Option<BodyId>,
    mode: Mode,
    written: Written,
    faults: Vec<Fault>,
    gaps: Vec<(Span, Refusal)>,
    calls: graph::Calls,
}

impl Frame {
    fn new(body: Option<BodyId>, mode: Mode) -> Frame {
        Frame {
            body,
            mode,
            written: Written::at(Files::nowhere()),
            faults: Vec::new(),
            gaps: Vec::new(),
            calls: Default::default(),
        }
    }
}

pub(crate) struct Engine<'a> {
    program: &'a Program,
    layout: Layout<'a>,
    sites: &'a Sites,
    memory: &'a mut Memory,
    c_files: CFiles<'a>,
    frame: Frame,
    /// How often each body is on the stack.
    active: FxHashMap<BodyId, u32>,
    depth: usize,
    steps_left: u64,
    /// Set when the entry point is given up. Nothing computed after that is kept.
    stopped: Option<Refusal>,
    /// Whether a precise run has left out some paths since the entry point began.
    is_pruned: bool,
    /// The last serial number, while states are being recorded. No summary is reused meanwhile.
    filming: Option<u32>,
}

impl<'a> Engine<'a> {
    pub(crate) fn new(
        program: &'a Program,
        paths: &'a FieldPaths,
        sites: &'a Sites,
        memory: &'a mut Memory,
        c_files: CFiles<'a>,
    ) -> Engine<'a> {
        let frame = Frame::new(None, Mode { purpose: Purpose::Ordinary, effort: Effort::Quick, this: None });
        Engine {
            program,
            layout: Layout { program, paths },
            sites,
            memory,
            c_files,
            frame,
            active: FxHashMap::default(),
            depth: 0,
            steps_left: 0,
            stopped: None,
            is_pruned: false,
            filming: None,
        }
    }

    pub(crate) fn memory_mut(&mut self) -> &mut Memory {
        self.memory
    }

    pub(crate) fn memory(&self) -> &Memory {
        self.memory
    }

    pub(crate) fn body_of(&self, function: FnId) -> BodyId {
        self.memory.bodies.of(self.program, function)
    }

    fn is_finalising(&self) -> bool {
        self.frame.mode.purpose != Purpose::Ordinary
    }

    fn is_precise(&self) -> bool {
        matches!(self.frame.mode.effort, Effort::Precise | Effort::Narrow)
    }

    fn is_learning(&self) -> bool {
        matches!(self.frame.mode.purpose, Purpose::Learning(_))
    }

    fn semantics(&self) -> Semantics {
        self.frame.body.map_or(Semantics::RUST, |body| Semantics::of(self.memory.bodies.source(body)))
    }

    /// Runs `work` for `purpose`, unless the present purpose already implies it.
    fn for_purpose<T>(&mut self, purpose: Purpose, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.mode.purpose;
        self.frame.mode.purpose = if outer == Purpose::Ordinary { purpose } else { outer };
        let result = work(self);
        self.frame.mode.purpose = outer;
        result
    }

    /// Continues each outcome.
    fn then(&mut self, outcomes: Outcomes, mut next: impl FnMut(&mut Self, State, Val) -> Outcomes) -> Outcomes {
        let mut all = Outcomes::new();
        for (state, value) in outcomes {
            if all.len() > crate::base::limits::STATES {
                self.refuse(Refusal::States);
                break;
            }
            all.extend(next(self, state, value));
        }
        all
    }

    /// Notes that the present function is not analysed in full.
    fn refuse(&mut self, refusal: Refusal) {
        let gap = (self.frame.written.span, refusal);
        if !self.frame.gaps.iter().any(|known| known.1 == refusal) {
            self.frame.gaps.push(gap);
        }
    }
}

impl Engine<'_> {
    fn point(&self, c: Option<CUse>) -> Point {
        Point { body: self.frame.body, written: self.frame.written, c }
    }

    /// The operation being run.
    fn here(&self, c: Option<CUse>) -> At {
        self.sites.intern(Site::At(self.point(c)))
    }

    /// Stops tracking the value, and notes why.
    fn untrack(&self, state: &mut State, obj: ObjId, reason: Reason) {
        state[obj].untrack(reason, || self.here(None))
    }
}
