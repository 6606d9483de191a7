//! Runs one entry point with rising effort, for as long as that finds something.

use super::entries::Entry;
use super::instances::Instances;
use super::views::Lender;
use super::{preconditions, starts, views};
use crate::base::bounds;
use crate::base::limits::{QUERY_STEPS, Refusal, TYPE_SIDES};
use crate::check::is_precondition;
use crate::flow::{Drops, Environment, Fault, Merge, Opening, ReadsId, Record, Run, Start, Strategy, run_entry};
use crate::index::FnId;
use crate::syntax::rust::cfg::{Does, Unread};

/// From any state of the arguments. Nearly every entry point stops here.
pub(super) const TRIAGE: Strategy = Strategy { drops: Drops::IfSuspect, ..Strategy::joining(QUERY_STEPS) };
/// This and the rest start from the states that the arguments' types can reach.
const REFINED: Strategy = Strategy { opening: Opening::Reachable, ..Strategy::joining(QUERY_STEPS) };
pub(super) const PRECISE: Strategy = Strategy { merge: Merge::Separate, ..REFINED };
/// The last resort, when another has met a limit.
const NARROW: Strategy = Strategy { merge: Merge::FirstFew, ..REFINED };

/// What came of running an entry point.
pub(crate) struct Verdict {
    pub(crate) run: Run,
    pub(super) reads: ReadsId,
}

/// Who an entry point is taken to be called by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    /// Code that is not here. It may pass whatever the types' own functions can make.
    Unseen,
    /// Code that is here and was not followed, so that a fault of what it passes is only `possible`.
    Lost,
}

/// How closely an entry point is run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effort {
    /// No more closely than what it finds calls for.
    Rising,
    /// Once more, on separate paths, since a join may be why one of its calls was not followed.
    Precise,
}

pub(super) fn is_suspect(run: &Run) -> bool {
    !run.gaps.is_empty() || run.faults.iter().any(|fault| !fault.is_note())
}

/// What is wrong with the function, and what was left out in finding that.
pub(super) fn of(env: &Environment<'_>, instances: &Instances, entry: Entry, record: Record) -> Verdict {
    env.summaries.evict_above(bounds::CACHED_STATE_SIZE);
    let (run, reads) = env.reads.trace(|| judge(env, instances, entry, record));
    Verdict { run, reads }
}

fn judge(env: &Environment<'_>, instances: &Instances, entry: Entry, record: Record) -> Run {
    let (program, Entry { function, caller, effort }) = (env.program, entry);
    let mut run = match effort {
        Effort::Rising => escalate(env, instances, function, record),
        Effort::Precise => look_again(env, instances, function, record),
    };
    let declared = &program.functions[function];
    let is_assumed = |fault: &Fault| caller == Caller::Lost && fault.is_from_caller;
    run.faults
        .retain(|fault| !((is_assumed(fault) && declared.is_unsafe) || is_precondition(program, function, fault)));
    let assume = |fault: &mut Fault, does| {
        let guess = Unread { name: Some(declared.name), span: declared.span, does };
        program.cfgs.assume(&mut fault.cfg, program.cfgs.crossing(guess), true);
    };
    for fault in run.faults.iter_mut().filter(|fault| is_assumed(fault)) {
        assume(fault, Does::PassAnything);
    }
    let starts = || refined_starts(env, instances, function);
    for fault in preconditions::avoidable(env, function, starts, PRECISE, &mut run.faults) {
        assume(fault, Does::PassFullCell);
    }
    if program.parameter_sides(function).len() > TYPE_SIDES {
        run.gaps.push((program.functions[function].span, Refusal::TypeSides));
    }
    run
}

fn escalate(env: &Environment<'_>, instances: &Instances, function: FnId, record: Record) -> Run {
    let mut run = run_entry(env, function, &rough_starts(env, instances, function), TRIAGE, Record::Nothing);
    if !is_suspect(&run) && !starts::has_hidden_state(env, instances, function) {
        return run;
    }
    let starts = refined_starts(env, instances, function);
    if !run.is_stopped {
        run = run_entry(env, function, &starts, REFINED, Record::Nothing);
    }
    if is_suspect(&run) { confirm(env, function, &starts, run, record) } else { run }
}

/// The function has been analysed in full already, so a limit that this run meets is no gap.
fn look_again(env: &Environment<'_>, instances: &Instances, function: FnId, record: Record) -> Run {
    let run = run_entry(env, function, &refined_starts(env, instances, function), PRECISE, record);
    if run.is_stopped || !run.gaps.is_empty() { Run::default() } else { run }
}

/// What the triage starts from.
pub(super) fn rough_starts(env: &Environment<'_>, instances: &Instances, function: FnId) -> Vec<Start> {
    let mut all = starts::general(env, function);
    let lent = all.first().map(|first| views::lent(env, instances, function, first, Lender::InAnyState));
    all.extend(lent.into_iter().flatten());
    all
}

/// What every later effort starts from.
pub(super) fn refined_starts(env: &Environment<'_>, instances: &Instances, function: FnId) -> Vec<Start> {
    let general = starts::general(env, function).into_iter();
    let mut all: Vec<_> = general.flat_map(|start| starts::reachable(env, instances, function, start)).collect();
    let lent = all.first().map(|first| views::lent(env, instances, function, first, Lender::Reachable));
    all.extend(lent.into_iter().flatten());
    all
}

/// Finds which of the faults of joined states some one path has.
fn confirm(env: &Environment<'_>, function: FnId, starts: &[Start], suspected: Run, record: Record) -> Run {
    let mut gaps = suspected.gaps;
    if !suspected.is_stopped {
        let mut run = run_entry(env, function, starts, PRECISE, record);
        let leaf = |fault: &Fault| env.sites.chain(fault.cause()).last();
        let is_open = |fault: &Fault| !fault.is_note() && run.faults.iter().all(|found| leaf(found) != leaf(fault));
        // What was suspected may lie on one of the paths that were left out.
        if run.is_pruned && run.gaps.is_empty() && suspected.faults.iter().any(is_open) {
            run.gaps.push((env.program.functions[function].span, Refusal::States));
        }
        if !run.is_stopped {
            return run;
        }
        gaps = run.gaps;
    }
    Run { gaps, ..run_entry(env, function, starts, NARROW, record) }
}
