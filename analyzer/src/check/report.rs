//! One finding for each place that has to change.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use finalint_rules::Rule;

use super::blame::{Blame, Call};
use super::case::{Case, Cases, Places, Root};
use super::rule::{Ending, Wording};
use super::rules;
use super::story::Story;
use crate::domain::Point;
use crate::flow::Fault;
use crate::index::{FnId, Program, Ty, TyId};
use crate::{Alias, Assumption, Confidence, Finding, Location};

/// `faults` come with their entry points, and `calls` are all that were run.
/// Each finding comes with the position of the fault that it tells of.
pub(crate) fn findings(
    places: Places<'_>,
    faults: &[(FnId, &Fault)],
    calls: impl FnOnce() -> Vec<Call>,
) -> Vec<(Finding, usize)> {
    let all = Cases::new(places, faults);
    let cases: Vec<_> = all.faults.iter().filter(|case| rules::check_of(case.fault).is_reported(case, &all)).collect();
    let roots: Vec<_> = cases.iter().map(|case| at_root(case, &all)).collect();
    let rooted: Vec<_> =
        cases.iter().zip(&roots).map(|(&case, root)| root.as_ref().map_or(case, |root| &root.0)).collect();
    let calls = LazyCell::new(calls);
    let (blame, blame_of_causes) = (Blame::new(places, &calls, &rooted), Blame::new(places, &calls, &cases));
    let (mut best, mut aliases) = (BTreeMap::new(), BTreeMap::<_, Vec<Alias>>::new());
    for ((case, at_cause), root) in rooted.into_iter().zip(cases).zip(&roots) {
        let Some(finding) = blame.primary(case).and_then(|primary| finding(case, &all, primary)) else { continue };
        let Location { path, range, .. } = &finding.location;
        let place = (
            path.clone(),
            range.start,
            range.end,
            rules::check_of(case.fault).is_independent().then_some(finding.rule),
        );
        let rule = root.as_ref().and_then(|root| root.1).unwrap_or(finding.rule);
        let alias = blame_of_causes.primary(at_cause).and_then(|shown| {
            let location = places.program.files.locate(shown.written.span)?;
            Some(Alias { rule, location, item: Story::new(places, case.fault, shown).item() })
        });
        aliases.entry(place.clone()).or_default().extend(alias.filter(|alias| alias.location != finding.location));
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
    let with_aliases = |(place, (_, (finding, number))): (_, (_, (Finding, usize)))| {
        let mut aliases = aliases.remove(&place).unwrap_or_default();
        aliases.sort_by_key(|Alias { rule, location, .. }| {
            (location.path.clone(), location.range.start, location.range.end, *rule)
        });
        aliases.dedup();
        (Finding { aliases, ..finding }, number)
    };
    best.into_iter().map(with_aliases).collect()
}

/// The case with the calls to its root in place of those to its cause, and its rule at the cause if that differs.
fn at_root<'a>(case: &Case<'a>, all: &Cases<'_>) -> Option<(Case<'a>, Option<Rule>)> {
    let Root { frames, floor, rule_at_cause } = rules::check_of(case.fault).root(case, all)?;
    (!frames.is_empty()).then_some((Case { frames, floor, ..*case }, rule_at_cause))
}

fn finding(case: &Case<'_>, all: &Cases<'_>, primary: Point) -> Option<Finding> {
    let location = all.places.program.files.locate(primary.written.span)?;
    let mut story = Story::new(all.places, case.fault, primary);
    let Wording { rule, message, help } = rules::check_of(case.fault).tell(&mut story, case, all);
    story.inference();
    let is_guess =
        case.fault.guess(all.places.sites).is_some() || case.fault.cfg.crosses_unread_code() || story.doubt.is_some();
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
/// may require that the old value has been freed. So may `unsafe fn release(&self)` require that the owner is forgotten.
/// Tests: `drop_shapes/unsafe_setter_of_non_null`, `libraries/unsafe_release`.
pub(crate) fn is_precondition(program: &Program, function: FnId, fault: &Fault) -> bool {
    let is_pointer = |param: &(_, TyId)| match program.ty(param.1) {
        Ty::Adt(adt, _) => adt == program.library().non_null,
        ty => matches!(ty, Ty::Pointer { .. }),
    };
    let (check, takes_pointer) = (rules::check_of(fault), program.signature(function).params.iter().any(is_pointer));
    fault.is_from_caller
        && program.functions[function].is_unsafe
        && ((takes_pointer && check.may_be_precondition(fault))
            || (fault.is_after_return && check.is_cured_by_forgetting(fault)))
}

/// Whether the function is `unsafe`, and the fault is about a value that its caller need not have left in the cell.
pub(crate) fn may_need_empty_cell(program: &Program, function: FnId, fault: &Fault) -> bool {
    fault.is_from_caller && program.functions[function].is_unsafe && rules::check_of(fault).is_cured_by_emptying(fault)
}

pub(crate) fn ending(fault: &Fault) -> Ending {
    rules::check_of(fault).ending(fault)
}
