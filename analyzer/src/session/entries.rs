//! Chooses the entry points, and runs them.
//!
//! A public function is one. A private function is analysed through its callers, in the states
//! that they call it in, and becomes one only if no caller can be followed to it.

use std::collections::hash_map::Entry as Slot;

use rustc_hash::{FxHashMap, FxHashSet};

use super::instances::Instances;
use super::relevance::{Kept, Relevance};
use super::verdict::{Caller, Effort, Verdict};
use super::{internal_error, relevance, verdict};
use crate::base::cancel::catch_panic;
use crate::base::files::Span;
use crate::base::limits::Refusal;
use crate::base::symbol::{Sym, sym};
use crate::domain::Mark;
use crate::flow::{CallGraph, Environment, Fault, Record};
use crate::index::{Container, FnId, Program};
use crate::ir::{AggKind, BodyId, Callee, Const, Op, Target};
use crate::lower::Lowered;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub(super) function: FnId,
    pub(super) caller: Caller,
    pub(super) effort: Effort,
}

impl Entry {
    fn new(function: FnId, caller: Caller) -> Entry {
        Entry { function, caller, effort: Effort::Rising }
    }
}

pub(super) type Verdicts = FxHashMap<Entry, Verdict>;

#[derive(Default)]
pub(super) struct Entries {
    pub(super) entries: Vec<Entry>,
    pub(super) graph: CallGraph,
    /// The private functions that were not left out, and were not run either.
    unreached: Vec<FnId>,
    /// The private functions that have a fault if no call of them can be followed, and had none followed at first.
    doubted: Vec<FnId>,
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
                        Callee::Method(name)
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
        catch_panic(work).map_err(|panic| self.panics.push((span, internal_error("function", &*panic)))).ok()
    }

    /// `None` after an internal error.
    fn judge<'v>(
        &mut self,
        env: &Environment<'_>,
        instances: &Instances,
        verdicts: &'v mut Verdicts,
        entry: Entry,
    ) -> Option<&'v Verdict> {
        let judge = || verdict::of(env, instances, entry, Record::Nothing);
        Some(match verdicts.entry(entry) {
            Slot::Occupied(known) => known.into_mut(),
            Slot::Vacant(slot) => slot.insert(self.guarded(env.program.functions[entry.function].span, judge)?),
        })
    }

    /// How a private function is to be entered, now that its callers have run, if it is at all.
    fn caller_of(&self, program: &Program, called: &Called, function: FnId, body: BodyId) -> Option<Caller> {
        let is_lost = called.includes(program, function)
            && self.graph.is_unresolved(program.functions[function].name)
            && !self.graph.reaches(body);
        if self.graph.skips(function) { Some(Caller::Unseen) } else { is_lost.then_some(Caller::Lost) }
    }

    /// A join can forget a receiver's type. So before a function is blamed for what a lost caller may pass, the entry
    /// points that may call it are run on separate paths. Test: `generated/setter_lost_in_a_join`.
    fn second_looks(
        &mut self,
        env: &Environment<'_>,
        instances: &Instances,
        verdicts: &mut Verdicts,
        unfollowed: &[Entry],
    ) -> Vec<Entry> {
        let lost = unfollowed.iter().filter(|entry| entry.caller == Caller::Lost && !self.entries.contains(entry));
        let doubted: Vec<_> =
            lost.map(|entry| entry.function).filter(|&id| has_faults(env, instances, verdicts, id)).collect();
        if doubted.is_empty() {
            return Vec::new();
        }
        let may_call = |entry: &&Entry| {
            let (run, mut graph) = (&verdicts[entry].run, CallGraph::default());
            graph.add(env.summaries, &run.calls);
            !verdict::is_suspect(run) && doubted.iter().any(|&id| graph.is_unresolved(env.program.functions[id].name))
        };
        let again =
            self.entries.iter().filter(may_call).map(|&entry| Entry { effort: Effort::Precise, ..entry }).collect();
        self.doubted.extend(doubted);
        again
    }
}

/// `verdicts` holds those of earlier runs that are still good. With `relevance`, functions that cannot
/// matter are left out.
pub(super) fn run(
    env: &Environment<'_>,
    instances: &Instances,
    relevance: Option<&mut Relevance>,
    verdicts: &mut Verdicts,
) -> Entries {
    let Some(relevance) = relevance else { return run_kept(env, instances, None, verdicts) };
    let mut kept = relevance.select(env.program, env.bodies);
    loop {
        let all = run_kept(env, instances, Some(&kept), verdicts);
        let faults = all.entries.iter().flat_map(|entry| &verdicts[entry].run.faults).filter(|fault| !fault.is_note());
        let mut wanted: Vec<_> = faults.flat_map(|fault| functions_in(env, fault)).collect();
        // Such a function becomes an entry point if any call of its name cannot be resolved, even in safe code.
        let undecided = all.unreached.iter().filter(|&&id| kept.leaves_out_a_call_of(env.program.functions[id].name));
        wanted.extend(undecided.filter(|&&id| has_faults(env, instances, verdicts, id)));
        wanted.extend(&all.doubted);
        if !kept.add_callers(env.program, wanted) {
            return all;
        }
    }
}

/// Whether the private function would have a fault as an entry point. An internal error counts as one.
fn has_faults(env: &Environment<'_>, instances: &Instances, verdicts: &mut Verdicts, function: FnId) -> bool {
    let verdict = Entries::default().judge(env, instances, verdicts, Entry::new(function, Caller::Lost));
    verdict.is_none_or(|verdict| verdict.run.faults.iter().any(|fault| !fault.is_note()))
}

/// The functions that were running at any event of the fault's story.
fn functions_in(env: &Environment<'_>, fault: &Fault) -> impl Iterator<Item = FnId> {
    let points = Mark::ALL.into_iter().flat_map(|mark| env.sites.chain(fault.marks[mark]));
    points.filter_map(|point| env.bodies.source(point.body?).function())
}

/// The functions that are not `kept` are only lowered, so that their syntax errors are named.
fn run_kept(env: &Environment<'_>, instances: &Instances, kept: Option<&Kept>, verdicts: &mut Verdicts) -> Entries {
    let (program, mut all, mut called) = (env.program, Entries::default(), Called::default());
    let (mut public, mut private) = (Vec::new(), Vec::new());
    for function in relevance::checked(program) {
        let Some(body) = all.guarded(program.functions[function].span, || env.bodies.of(program, function)) else {
            continue;
        };
        all.refusals.extend(&env.bodies.get(body).refusals);
        called.add(program, env.bodies, function, body);
        if kept.is_some_and(|kept| !kept.contains(function)) {
            continue;
        }
        if program.is_public(function) {
            public.push(Entry::new(function, Caller::Unseen));
        } else {
            private.push((function, body));
        }
    }

    // Each round is chosen whole before any of it runs, so that the order of the functions does not matter.
    let mut entered = FxHashSet::default();
    let mut enter = |all: &mut Entries, verdicts: &mut Verdicts, round: Vec<Entry>| {
        let before = entered.len();
        for entry in round.into_iter().filter(|&entry| entered.insert(entry)) {
            let Some(verdict) = all.judge(env, instances, verdicts, entry) else { continue };
            all.graph.add(env.summaries, &verdict.run.calls);
            all.entries.push(entry);
        }
        entered.len() > before
    };
    enter(&mut all, verdicts, public);
    // `main` comes first, since it may reach what is only named in a table of functions.
    let mains = private
        .iter()
        .filter(|&&(function, _)| program.functions[function].name == sym::MAIN && !called.includes(program, function));
    enter(&mut all, verdicts, mains.map(|&(function, _)| Entry::new(function, Caller::Unseen)).collect());
    // What nothing calls: tests, callbacks and dead code.
    let uncalled =
        private.iter().filter(|&&(function, body)| !called.includes(program, function) && !all.graph.reaches(body));
    let uncalled = uncalled.map(|&(function, _)| Entry::new(function, Caller::Unseen)).collect();
    enter(&mut all, verdicts, uncalled);
    // What was called and not followed, either for its cost or for want of its receiver's type.
    loop {
        let unfollowed: Vec<_> = private
            .iter()
            .filter_map(|&(function, body)| {
                Some(Entry::new(function, all.caller_of(program, &called, function, body)?))
            })
            .collect();
        let second_looks = all.second_looks(env, instances, verdicts, &unfollowed);
        if !enter(&mut all, verdicts, second_looks) && !enter(&mut all, verdicts, unfollowed) {
            break;
        }
    }
    all.unreached =
        private.iter().filter(|&&(_, body)| !all.graph.reaches(body)).map(|&(function, _)| function).collect();
    all.refusals.extend(all.graph.bodies().flat_map(|body| env.bodies.get(body).refusals.clone()));
    all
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
