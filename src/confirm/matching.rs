//! Decides which finding, if any, each fault bears out.

use std::collections::HashSet;

use finalint_analyzer::StepKind;
use finalint_rules::Rule;

use super::blocks::{self, Block, Group};
use super::{Fault, FaultKind, Frame, Process, names};
use crate::config::Code;
use crate::lint::{Finding, Step};

/// What a run says of some findings.
pub(crate) struct Comparison<'a> {
    /// One for each finding, in their order.
    pub(super) observations: Vec<Observation<'a>>,
    /// The faults that bear out no one finding.
    pub(super) unmatched: Vec<Group<'a>>,
}

/// A fault, in the process that had it.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub(super) process: &'a Process,
    pub(super) fault: &'a Fault,
}

pub(super) struct Observation<'a> {
    pub(super) evidence: Vec<Group<'a>>,
    /// Whether some fault fits this finding and another equally well.
    pub(super) ambiguous: bool,
}

/// How well a fault fits a finding, with the weightiest sign first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// The finding's own line did the faulty access, or the free before it.
    direct: bool,
    /// The block was allocated where the trace says that the value is made.
    same_value: bool,
    /// How many frames of the access and the free are steps of the trace.
    frames: usize,
    /// The access happened inside the finding's function.
    inside: bool,
    /// The finding's line is known to have run.
    ran: bool,
}

/// Which findings a fault bears out, by their positions.
enum Verdict {
    Matched(Vec<usize>),
    /// It fits these equally well.
    Ambiguous(Vec<usize>),
    Unmatched,
}

impl Verdict {
    fn of(sighting: Sighting<'_>, findings: &[Finding]) -> Verdict {
        let fits: Vec<_> = findings.iter().map(|finding| fit(finding, sighting)).collect();
        let Some(&best) = fits.iter().flatten().max() else { return Verdict::Unmatched };
        let rivals: Vec<_> = (0..fits.len()).filter(|&position| fits[position] == Some(best)).collect();
        // Of several that fit, only one may have run, and a guess would pass for proof.
        if rivals.len() == 1 || best.direct || best.ran { Verdict::Matched(rivals) } else { Verdict::Ambiguous(rivals) }
    }
}

impl<'a> Comparison<'a> {
    pub(crate) fn of(findings: &[Finding], processes: &'a [Process]) -> Comparison<'a> {
        let (mut evidence, mut ambiguous) = (vec![Vec::new(); findings.len()], vec![false; findings.len()]);
        let (mut unsettled, mut strays) = (Vec::new(), Vec::new());
        for sighting in
            processes.iter().flat_map(|process| process.faults.iter().map(move |fault| Sighting { process, fault }))
        {
            match Verdict::of(sighting, findings) {
                Verdict::Matched(matched) => matched.into_iter().for_each(|at| evidence[at].push(sighting)),
                Verdict::Ambiguous(rivals) => {
                    rivals.into_iter().for_each(|at| ambiguous[at] = true);
                    unsettled.push(sighting);
                }
                Verdict::Unmatched if sighting.fault.is_doubtful => {}
                Verdict::Unmatched => strays.push(sighting),
            }
        }
        // Once a block is freed too early, every later use of it is a fault, wherever that is.
        for sightings in &mut evidence {
            let blocks: HashSet<_> = sightings.iter().copied().filter_map(Block::of).collect();
            sightings.extend(strays.extract_if(.., |stray| Block::of(*stray).is_some_and(|it| blocks.contains(&it))));
        }
        let observation = |(evidence, ambiguous)| Observation { evidence: blocks::group(evidence), ambiguous };
        Comparison {
            observations: evidence.into_iter().zip(ambiguous).map(observation).collect(),
            unmatched: blocks::group(unsettled.into_iter().chain(strays)),
        }
    }

    pub(crate) fn observed(&self) -> usize {
        self.observations.iter().filter(|it| !it.evidence.is_empty()).count()
    }

    pub(crate) fn unmatched(&self) -> usize {
        self.unmatched.len()
    }

    /// Whether valgrind may have folded the fault of a finding into that of another.
    pub(crate) fn may_hide_faults(&self, findings: &[Finding]) -> bool {
        let evidence = self.observations.iter().flat_map(|it| &it.evidence);
        let sightings =
            evidence.chain(&self.unmatched).flat_map(|group| [&group.first].into_iter().chain(&group.others));
        let mut repeated = sightings.filter(|it| it.fault.count > 1);
        repeated.any(|sighting| {
            findings.iter().zip(&self.observations).any(|(finding, observation)| {
                observation.evidence.is_empty() && symptoms(finding).contains(&sighting.fault.kind)
            })
        })
    }
}

/// The faults that a finding can show as.
pub(super) fn symptoms(finding: &Finding) -> &'static [FaultKind] {
    use FaultKind::{DoubleFree, InvalidAccess, InvalidFree, Leak, UseAfterFree};
    match finding.code {
        Code::Fault(Rule::OverwrittenByCall | Rule::OverwrittenByAssignment) => &[Leak, InvalidFree],
        // A destructor may read what it is about to free.
        Code::Fault(Rule::StaleAfterCall | Rule::DoubleFinalise) => &[DoubleFree, UseAfterFree],
        // The value's real owner may free it too.
        Code::Fault(Rule::FinalisesUnowned) => &[InvalidFree, DoubleFree, UseAfterFree],
        // Valgrind sees a dead variable only once it is below the stack pointer.
        Code::Fault(Rule::UseAfterFinalise) if is_about_a_variable(finding) => &[InvalidAccess],
        Code::Fault(Rule::UseAfterFinalise | Rule::OutlivesOwner) => &[UseAfterFree, DoubleFree],
        Code::Fault(Rule::NeverFinalised) => &[Leak],
        // The wrong finaliser misses what the value holds, or reads it as something that it is not.
        Code::Fault(Rule::WrongFinaliser) => &[Leak, InvalidFree, InvalidAccess, UseAfterFree, DoubleFree],
        _ => &[],
    }
}

/// Whether the trace is that of a variable's address, and so has no value that is made or finalised.
fn is_about_a_variable(finding: &Finding) -> bool {
    let mut kinds = finding.trace.iter().map(|step| step.kind).filter(|&kind| kind != StepKind::Called);
    kinds.next() == Some(StepKind::Addressed) && kinds.next() == Some(StepKind::Freed)
}

fn fit(finding: &Finding, Sighting { process, fault }: Sighting<'_>) -> Option<Fit> {
    if !symptoms(finding).contains(&fault.kind) {
        return None;
    }
    let active = || fault.at.iter().chain(&fault.freed);
    let is_step = |frame: &&Frame| finding.trace.iter().any(|step| frame.is_at(&step.span));
    // A safe function leaks or misuses its value for any caller, and the trace shows only one of them.
    let is_for_any_caller = matches!(finding.code, Code::Fault(Rule::NeverFinalised | Rule::WrongFinaliser));
    let on = |kind, stack: &[Frame]| steps_on(finding, kind, stack, is_for_any_caller);
    let fit = Fit {
        direct: active().any(|frame| frame.is_at(&finding.span)),
        same_value: on(StepKind::Made, &fault.allocated),
        frames: active().filter(is_step).count(),
        inside: active().any(|frame| is_inside(frame, finding)),
        ran: process.ran(&finding.span),
    };
    let finaliser_ran = on(StepKind::FinaliserRuns, &fault.at) || on(StepKind::FinaliserRuns, &fault.freed);
    let has_run = |kind| finding.trace.iter().any(|step| step.kind == kind && process.ran(&step.span));
    let enough = match (finding.code, fault.kind) {
        // The block that is lost is another than the one that is wrongly freed, and was made with it or for it.
        (Code::Fault(Rule::WrongFinaliser), FaultKind::Leak) => fit.same_value && has_run(StepKind::FinaliserRuns),
        (Code::Fault(Rule::WrongFinaliser), _) => fit.direct || finaliser_ran,
        // A leak's trace also has calls that only read the value, and what those allocate is another matter.
        (Code::Fault(Rule::NeverFinalised), _) => fit.same_value,
        // The caller is not in the trace, so the owner's finaliser must have freed the block.
        (Code::Fault(Rule::OutlivesOwner), _) => on(StepKind::FinaliserRuns, &fault.freed),
        // A value from a caller that the lint cannot see has no known origin.
        (_, FaultKind::Leak) => fit.same_value || (fit.ran && fault.allocated.iter().any(|it| is_step(&it))),
        (Code::Fault(Rule::UseAfterFinalise), _) => {
            on(StepKind::Used, &fault.at) || fault.at.iter().any(|frame| frame.is_at(&finding.span))
        }
        (Code::Fault(Rule::StaleAfterCall), _) => fit.direct || on(StepKind::Freed, &fault.freed),
        (Code::Fault(Rule::DoubleFinalise), _) => fit.direct || fit.same_value || on(StepKind::Freed, &fault.freed),
        // What is not the finaliser's to free may never have been allocated.
        _ => fit.direct || fit.same_value || fit.inside || finaliser_ran,
    };
    enough.then_some(fit)
}

/// Whether a step of this kind is on the stack, with the calls that lead to it. Those tell apart
/// the values that one constructor makes. For `any_caller`, the calls that lead to the finding itself do not count.
fn steps_on(finding: &Finding, kind: StepKind, stack: &[Frame], any_caller: bool) -> bool {
    let is_primary = |step: &Step| step.span.path() == finding.span.path() && step.span.range == finding.span.range;
    let skipped = |chain: &[Step]| chain.iter().position(is_primary).filter(|_| any_caller).unwrap_or(0);
    let chains = finding.trace.split_inclusive(|step| step.kind != StepKind::Called);
    let mut chains = chains.filter(|chain| chain.last().is_some_and(|step| step.kind == kind));
    chains.any(|chain| chain[skipped(chain)..].iter().all(|step| stack.iter().any(|frame| frame.is_at(&step.span))))
}

/// Whether the frame is a call of the function around the finding, or of a closure in it.
fn is_inside(frame: &Frame, finding: &Finding) -> bool {
    let (Some(function), Some((file, _))) = (&frame.function, &frame.source) else {
        return false;
    };
    let own_name = function.rsplit("::").find(|part| !part.starts_with(['{', '<']));
    names(file, finding.span.path()) && own_name == finding.item.rsplit("::").next()
}
