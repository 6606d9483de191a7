//! One finding for each place that has to change.

use std::collections::BTreeMap;

use super::blame::Blame;
use super::case::{Case, Cases, Places};
use super::rule::{Ending, Wording};
use super::rules;
use super::story::Story;
use crate::base::files::Span;
use crate::domain::Point;
use crate::flow::Fault;
use crate::index::{FnId, Program, Ty, TyId};
use crate::ir::BodyId;
use crate::{Assumption, Confidence, Finding, Location};

/// `faults` come with their entry points, and `calls` are all that were run: caller, place and callee.
/// Each finding comes with the position of the fault that it tells of.
pub(crate) fn findings(
    places: Places<'_>,
    faults: &[(FnId, &Fault)],
    calls: impl FnOnce() -> Vec<(BodyId, Span, BodyId)>,
) -> Vec<(Finding, usize)> {
    let all = Cases::new(places, faults);
    let cases: Vec<_> = all.faults.iter().filter(|case| rules::check_of(case.fault).is_reported(case, &all)).collect();
    let blame = Blame::new(places, calls, &cases);
    let mut best = BTreeMap::new();
    for case in cases {
        let Some(finding) = blame.primary(case).and_then(|primary| finding(case, &all, primary)) else { continue };
        let Location { path, range, .. } = &finding.location;
        let place = (
            path.clone(),
            range.start,
            range.end,
            rules::check_of(case.fault).is_independent().then_some(finding.rule),
        );
        // Of several traces to one place, a certain one wins. Then one that shows a call leading to the fault beats
        // one that only assumes a caller, and then the shorter wins. The rest only makes the choice deterministic.
        let steps: Vec<_> =
            finding.trace.iter().map(|step| (step.location.path.clone(), step.location.range.start)).collect();
        let rank = (
            finding.confidence != Confidence::Certain,
            finding.rule,
            case.frames.len() == 1,
            case.frames.len(),
            steps,
            finding.message.clone(),
        );
        if best.get(&place).is_none_or(|(known, _)| rank < *known) {
            best.insert(place, (rank, (finding, case.number)));
        }
    }
    best.into_values().map(|(_, finding)| finding).collect()
}

fn finding(case: &Case<'_>, all: &Cases<'_>, primary: Point) -> Option<Finding> {
    let location = all.places.program.files.locate(primary.written.span)?;
    let mut story = Story::new(all.places, case.fault, primary);
    let Wording { rule, message, help } = rules::check_of(case.fault).tell(&mut story, case, all);
    let is_guess = case.fault.guess(all.places.sites).is_some() || case.fault.cfg.crosses_unread_code();
    Some(Finding {
        confidence: if is_guess { Confidence::Possible } else { Confidence::Certain },
        help,
        // Callers rely on every `possible` finding having an assumption.
        assumption: is_guess.then(|| story.assumption().unwrap_or_else(Assumption::none)),
        unread: story.unread(),
        item: story.item(),
        trace: story.steps,
        ..Finding::new(rule, location, message)
    })
}

/// Whether the function may rely on its unseen caller to prevent the fault. `unsafe fn set(&mut self, raw: *mut T)`
/// may require that the old value has been freed. Test: `drop_shapes/unsafe_setter_of_non_null`.
pub(crate) fn is_precondition(program: &Program, function: FnId, fault: &Fault) -> bool {
    let is_pointer = |param: &(_, TyId)| match program.ty(param.1) {
        Ty::Adt(adt, _) => adt == program.library().non_null,
        ty => matches!(ty, Ty::Pointer { .. }),
    };
    fault.is_from_caller
        && program.functions[function].is_unsafe
        && program.signature(function).params.iter().any(is_pointer)
        && rules::check_of(fault).may_be_precondition(fault)
}

pub(crate) fn ending(fault: &Fault) -> Ending {
    rules::check_of(fault).ending(fault)
}
