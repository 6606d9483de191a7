//! Chooses the entry points, and runs them.
//!
//! A public function is one. A private function is analysed through its callers, in the states
//! that they call it in, and becomes one only if no caller can be followed to it.

use std::collections::hash_map::Entry as Slot;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};

use super::relevance::Mentions;
use super::starts::Instances;
use super::verdict::{Caller, Verdict};
use super::{internal_error, verdict};
use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::base::symbol::Sym;
use crate::flow::{CallGraph, Environment, Record};
use crate::index::{Container, FnId, Program};
use crate::ir::{AggKind, BodyId, Callee, Const, Op, Target};
use crate::lower::Lowered;

/// How many levels of callers that had passed over a suspect are made to enter it.
const ROUNDS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub(super) function: FnId,
    pub(super) caller: Caller,
}

#[derive(Default)]
pub(super) struct Entries {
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
    fn add(&mut self, program: &Program, bodies: &Lowered, caller: FnId, body: BodyId) {
        for instr in bodies.get(body).blocks.iter().flat_map(|(_, block)| &block.instrs) {
            match instr.op {
                Op::Call { callee: Callee::Target(Target::Function(id)), .. } if id != caller => {
                    self.functions.extend(program.twins(id))
                }
                Op::Call {
                    callee:
                        Callee::Method(name, _)
                        | Callee::Target(Target::Member(_, name) | Target::Dynamic(name, _) | Target::OwnMember(name)),
                    ..
                }
                | Op::Const(Const::Function(Target::Member(_, name)))
                    if name != program.functions[caller].name =>
                {
                    self.methods.insert(name);
                }
                Op::Build { shape: AggKind::Closure(closure), .. } => {
                    crate::base::limits::with_stack(|| self.add(program, bodies, caller, closure))
                }
                _ => {}
            }
        }
    }

    fn includes(&self, program: &Program, id: FnId) -> bool {
        let function = &program.functions[id];
        self.functions.contains(&id)
            || (function.container != Container::Module && self.methods.contains(&function.name))
    }
}

impl Entries {
    /// An internal error costs only the function that it happens in.
    fn guarded<T>(&mut self, span: Span, work: impl FnOnce() -> T) -> Option<T> {
        catch_unwind(AssertUnwindSafe(work))
            .map_err(|panic| self.panics.push((span, internal_error("function", &*panic))))
            .ok()
    }

    fn verdict<'v>(
        &mut self,
        env: &Environment<'_>,
        instances: &Instances,
        span: Span,
        entry: Entry,
        verdicts: &'v mut FxHashMap<Entry, Verdict>,
    ) -> Option<&'v Verdict> {
        Some(match verdicts.entry(entry) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(
                self.guarded(span, || verdict::of(env, instances, entry.function, entry.caller, Record::Nothing))?,
            ),
        })
    }

    fn enter(
        &mut self,
        env: &Environment<'_>,
        instances: &Instances,
        span: Span,
        entry: Entry,
        verdicts: &mut FxHashMap<Entry, Verdict>,
    ) {
        if let Some(verdict) = self.verdict(env, instances, span, entry, verdicts) {
            self.graph.add(env.summaries, &verdict.run.calls);
            self.entries.push(entry);
        }
    }
}

/// Adds the callers of each function that is wrong for some arguments. They decide whether a private
/// one is ever given those, and they show how the fault of a public one comes about.
pub(super) fn with_callers(
    env: &Environment<'_>,
    instances: &Instances,
    program: &Program,
    mut relevant: Vec<FnId>,
    verdicts: &mut FxHashMap<Entry, Verdict>,
) -> Vec<FnId> {
    let mut known: FxHashSet<_> = relevant.iter().copied().collect();
    let (mut trial, mut mentions) = (Entries::default(), None);
    for _ in 0..ROUNDS {
        let (mut suspects, mut next) = (Vec::new(), 0);
        while let Some(&function) = relevant.get(next) {
            next += 1;
            let caller = if program.is_public(function) { Caller::Unseen } else { Caller::Any };
            let verdict =
                trial.verdict(env, instances, program.functions[function].span, Entry { function, caller }, verdicts);
            if verdict.is_none_or(|verdict| verdict::is_suspect(&verdict.run)) {
                // A caller must enter a faulty `pub fn close(&mut self)`, though it passes a whole owner,
                // or the trace would depend on the size of the package. One that met a limit would only
                // spread that to its callers.
                if caller == Caller::Any || verdict.is_some_and(|verdict| verdict.run.gaps.is_empty()) {
                    suspects.push(function);
                }
                let callers =
                    mentions.get_or_insert_with(|| Mentions::of(program)).take(program.functions[function].name);
                relevant.extend(callers.into_iter().filter(|&caller| known.insert(caller)));
            }
        }
        let new: FxHashSet<_> =
            suspects.into_iter().filter(|&id| env.skipping.suspects.borrow_mut().insert(id)).collect();
        if new.is_empty() {
            break;
        }
        let stale = env.summaries.forget_passing_over(&new);
        verdicts.retain(|_, verdict| !verdict.run.calls.rest_on(&stale));
    }
    relevant.sort();
    relevant
}

/// `verdicts` holds those of earlier runs that are still good.
pub(super) fn run(
    env: &Environment<'_>,
    instances: &Instances,
    program: &Program,
    relevant: &[FnId],
    verdicts: &mut FxHashMap<Entry, Verdict>,
) -> Entries {
    let mut run = Entries::default();
    let mut called = Called::default();
    let (mut private, mut entered) = (Vec::new(), FxHashSet::default());
    for &function in relevant {
        let span = program.functions[function].span;
        let Some(body) = run.guarded(span, || env.bodies.of(program, function)) else { continue };
        run.refusals.extend(&env.bodies.get(body).refusals);
        called.add(program, env.bodies, function, body);
        match program.is_public(function) {
            true => run.enter(env, instances, span, Entry { function, caller: Caller::Unseen }, verdicts),
            false => private.push((function, span, body)),
        }
    }
    // First what nothing calls: `main`, tests, callbacks and dead code. Then what was called and not
    // followed, either as needless or for want of its receiver's type.
    for is_first in [true, false, false] {
        let caller = |&(function, span, body): &(FnId, Span, BodyId)| {
            let caller = match called.includes(program, function) {
                false if is_first && !run.graph.reaches(body) => Caller::Unseen,
                _ if is_first => return None,
                _ if run.graph.passes_over(function) => Caller::Unseen,
                true if run.graph.is_unresolved(program.functions[function].name) && !run.graph.reaches(body) => {
                    Caller::Lost
                }
                _ => return None,
            };
            Some((span, Entry { function, caller })).filter(|(_, entry)| !entered.contains(entry))
        };
        for (span, entry) in private.iter().filter_map(caller).collect::<Vec<_>>() {
            entered.insert(entry);
            run.enter(env, instances, span, entry, verdicts);
        }
    }
    run.refusals.extend(run.graph.bodies().flat_map(|body| env.bodies.get(body).refusals.clone()));
    run
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Files;

    #[test]
    fn an_internal_error_is_reported_and_the_run_goes_on() {
        let mut run = Entries::default();
        assert_eq!(run.guarded(Files::nowhere(), || -> u8 { panic!("broken") }), None);
        assert_eq!(run.guarded(Files::nowhere(), || 1), Some(1));
        let [(_, reason)] = &run.panics[..] else { panic!("one error is expected") };
        assert_eq!(reason, "internal error, so this function is not analysed: broken");
    }
}
