//! Chooses the entry points, and runs them.
//!
//! A public function is one. A private function is analysed through its callers, in the states
//! that they call it in, and becomes one only if no caller can be followed to it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};

use super::internal_error;
use crate::flow::{CallGraph, Engine, Verdict};
use crate::index::{Container, FnId, Program};
use crate::ir::{BodyId, Callee, Const, Op, Shape, Target};
use crate::limits::Refusal;
use crate::lower::Bodies;
use crate::syntax::files::Span;
use crate::syntax::symbol::Sym;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Entry {
    pub(super) function: FnId,
    /// False if it has callers that could not be followed, which may pass it only empty owners.
    trusts_arguments: bool,
}

#[derive(Default)]
pub(super) struct Run {
    pub(super) entries: Vec<Entry>,
    pub(super) graph: CallGraph,
    pub(super) refusals: Vec<(Span, Refusal)>,
    pub(super) panics: Vec<(Span, String)>,
}

/// What the lowered code calls, whether or not any path gets there.
#[derive(Default)]
struct Called {
    functions: FxHashSet<FnId>,
    methods: FxHashSet<Sym>,
}

impl Called {
    fn add(&mut self, program: &Program, bodies: &Bodies, caller: FnId, body: BodyId) {
        for instr in bodies[body].blocks.iter().flat_map(|(_, block)| &block.instrs) {
            match instr.op {
                Op::Call { callee: Callee::Target(Target::Function(id)), .. } if id != caller => self.functions.extend(program.twins(id)),
                Op::Call { callee: Callee::Method(name) | Callee::Target(Target::Member(_, name) | Target::Dynamic(name, _) | Target::OwnMember(name)), .. }
                | Op::Const(Const::Function(Target::Member(_, name)))
                    if name != program.functions[caller].name =>
                {
                    self.methods.insert(name);
                }
                Op::Build { shape: Shape::Closure(closure), .. } => crate::limits::with_stack(|| self.add(program, bodies, caller, closure)),
                _ => {}
            }
        }
    }

    fn includes(&self, program: &Program, id: FnId) -> bool {
        let function = &program.functions[id];
        self.functions.contains(&id) || (function.container != Container::Module && self.methods.contains(&function.name))
    }
}

impl Run {
    /// An internal error costs only the function that it happens in.
    fn guarded<T>(&mut self, span: Span, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| self.panics.push((span, internal_error("function", &*panic)))).ok()
    }

    fn enter(&mut self, engine: &mut Engine<'_>, span: Span, entry: Entry, verdicts: &mut FxHashMap<Entry, Verdict>) {
        if !verdicts.contains_key(&entry) {
            let Some(verdict) = self.guarded(span, || engine.verdict(entry.function, entry.trusts_arguments)) else { return };
            verdicts.insert(entry, verdict);
        }
        self.graph.add(engine.memory(), &verdicts[&entry]);
        self.entries.push(entry);
    }
}

/// `verdicts` holds those of earlier runs that are still good.
pub(super) fn run(engine: &mut Engine<'_>, program: &Program, relevant: &[FnId], verdicts: &mut FxHashMap<Entry, Verdict>) -> Run {
    let mut run = Run::default();
    let mut called = Called::default();
    let mut private = Vec::new();
    for &function in relevant {
        let span = program.functions[function].span;
        let Some(body) = run.guarded(span, || engine.body_of(function)) else { continue };
        run.refusals.extend(&engine.memory().bodies[body].refusals);
        called.add(program, &engine.memory().bodies, function, body);
        match program.is_public(function) {
            true => run.enter(engine, span, Entry { function, trusts_arguments: true }, verdicts),
            false => private.push((function, span, body)),
        }
    }
    // First what nothing calls: `main`, tests, callbacks and dead code. Then what is called through
    // a receiver of unknown type.
    for trusts_arguments in [true, false] {
        let is_entry = |&&(function, _, body): &&(FnId, Span, BodyId)| {
            let is_lost = trusts_arguments || run.graph.is_unresolved(program.functions[function].name);
            called.includes(program, function) != trusts_arguments && is_lost && !run.graph.reaches(body)
        };
        for &(function, span, _) in private.iter().filter(is_entry).collect::<Vec<_>>() {
            run.enter(engine, span, Entry { function, trusts_arguments }, verdicts);
        }
    }
    run.refusals.extend(run.graph.bodies().flat_map(|body| &engine.memory().bodies[body].refusals));
    run
}
