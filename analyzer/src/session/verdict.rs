//! Runs one entry point with rising effort, for as long as that finds something.

use super::starts;
use super::starts::Instances;
use crate::base::bounds;
use crate::base::limits::{QUERY_STEPS, Refusal, TYPE_SIDES};
use crate::check::is_precondition;
use crate::flow::{Drops, Environment, Fault, Merge, Record, Run, Start, Strategy, run_entry};
use crate::index::FnId;

/// From any state of the arguments. Nearly every entry point stops here.
pub(super) const TRIAGE: Strategy = Strategy { drops: Drops::IfSuspect, ..REFINED };
/// This and the rest start from the states that the arguments' types can reach.
const REFINED: Strategy = Strategy::joining(QUERY_STEPS);
pub(super) const PRECISE: Strategy = Strategy { merge: Merge::Separate, ..REFINED };
/// The last resort, when another has met a limit.
const NARROW: Strategy = Strategy { merge: Merge::FirstFew, ..REFINED };

/// What came of running an entry point.
#[derive(Default)]
pub(crate) struct Verdict {
    pub(crate) run: Run,
    /// Whether it started from the states that the arguments' types can reach. An edit to any
    /// function can then change it, since any may be a constructor or a method.
    pub(super) is_refined: bool,
}

/// Who an entry point is taken to be called by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Caller {
    /// Code that is not here. It may pass whatever the types' own functions can make.
    Unseen,
    /// Code that is here and was not followed, so that what it passes is not taken to be live.
    Lost,
}

pub(super) fn is_suspect(run: &Run) -> bool {
    !run.gaps.is_empty() || run.faults.iter().any(|fault| !fault.is_note())
}

/// What is wrong with the function, and what was left out in finding that.
pub(super) fn of(
    env: &Environment<'_>,
    instances: &Instances,
    function: FnId,
    caller: Caller,
    record: Record,
) -> Verdict {
    env.summaries.evict_above(bounds::CACHED_STATE_SIZE);
    let (program, mut verdict) = (env.program, escalate(env, instances, function, record));
    verdict.run.faults.retain(|fault| {
        !((caller == Caller::Lost && fault.is_from_caller) || is_precondition(program, function, fault))
    });
    if program.parameter_sides(function).len() > TYPE_SIDES {
        verdict.run.gaps.push((program.functions[function].span, Refusal::TypeSides));
    }
    verdict
}

fn escalate(env: &Environment<'_>, instances: &Instances, function: FnId, record: Record) -> Verdict {
    let general = starts::general(env, function);
    let mut run = run_entry(env, function, &general, TRIAGE, Record::Nothing);
    if !(is_suspect(&run) || starts::takes_volatile_owner(env, function)) {
        return Verdict { run, is_refined: false };
    }
    let starts: Vec<_> =
        general.into_iter().flat_map(|start| starts::reachable(env, instances, function, start)).collect();
    if !run.is_stopped {
        run = run_entry(env, function, &starts, REFINED, Record::Nothing);
    }
    if is_suspect(&run) {
        run = confirm(env, function, &starts, run, record);
    }
    Verdict { run, is_refined: true }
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
