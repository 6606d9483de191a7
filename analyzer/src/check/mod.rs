//! Faults to findings: which rule each is, which line to blame, and what to say.

mod blame;
mod double_finalise;
mod finalises_unowned;
mod overwritten;
mod repeated_finaliser;
mod stale_after_call;
mod story;
mod use_after_finalise;

use std::collections::BTreeMap;

use finalint_rules::Rule;

use crate::domain::{End, Mark, Point};
use crate::flow::{CallGraph, Fault, FaultKind, Memory};
use crate::index::{FnId, Program};
use crate::{Assumption, Confidence, Finding};
use story::Story;

/// What a rule says about one fault.
struct Wording {
    rule: Rule,
    message: String,
    help: String,
}

/// A fault, the entry point that met it, and the calls from there to its cause.
struct Case<'a> {
    number: usize,
    entry: FnId,
    fault: &'a Fault,
    frames: Vec<Point>,
}

/// Of two finalisers that nothing else connects, the one with the user's own code is to be changed.
fn cause_frames(program: &Program, memory: &Memory, fault: &Fault) -> Vec<Point> {
    let frames = |at| story::rust_frames(program, memory, at);
    let is_second =
        fault.kind == FaultKind::ReleasedAgain(End::Finalised) && fault.cause() == fault.marks[Mark::Finaliser];
    let first = if is_second { frames(fault.marks[Mark::Ended]) } else { Vec::new() };
    std::cmp::max_by_key(first, frames(fault.cause()), Vec::len)
}

/// One finding for each place that has to change, with the key of the fault that it tells of.
pub(crate) fn findings<'a, Key: Copy>(
    program: &Program,
    memory: &Memory,
    graph: &CallGraph,
    faults: impl Iterator<Item = (Key, FnId, &'a Fault)>,
) -> Vec<(Finding, Key)> {
    let mut keys = Vec::new();
    let faults = faults.filter(|(_, _, fault)| fault.is_note() || !program.cfgs.rests_on_toss(&fault.cfg));
    let all = faults.map(|(key, entry, fault)| {
        keys.push(key);
        Case { number: keys.len() - 1, entry, fault, frames: cause_frames(program, memory, fault) }
    });
    let (notes, mut cases): (Vec<_>, Vec<_>) =
        all.filter(|case| !case.frames.is_empty()).partition(|case| case.fault.is_note());
    let note = |kind: FaultKind, case: &Case<'_>| {
        let of_kind = || notes.iter().filter(move |note| note.fault.kind == kind);
        let same_call = of_kind().find(|note| note.entry == case.entry && note.fault.cause() == case.fault.cause());
        same_call.or_else(|| {
            of_kind().find(|note| note.frames.last() == case.frames.last() && kind == FaultKind::WrittenBack)
        })
    };
    let causes: Vec<_> = cases.iter().map(|case| (case.entry, case.fault.cause())).collect();
    let is_stale = |case: &&Case<'_>| case.fault.kind == FaultKind::ReleasedAgain(End::Stale);
    let stale: Vec<_> = cases.iter().filter(is_stale).map(|case| (case.entry, case.fault.marks[Mark::Owned])).collect();
    let has_two_owners = |case: &&Case<'_>| {
        case.fault.kind == FaultKind::ReleasedAgain(End::Finalised)
            && case.fault.cause() == case.fault.marks[Mark::Owned]
    };
    let shared: Vec<_> =
        cases.iter().filter(has_two_owners).filter_map(|case| Some(case.frames.last()?.written)).collect();
    let follows_from_sharing = |fault: &Fault| {
        let owned = story::rust_frames(program, memory, fault.marks[Mark::Owned]).pop();
        fault.cause() != fault.marks[Mark::Owned]
            && fault.marks[Mark::OwnedBefore].is_set()
            && owned.is_some_and(|point| shared.contains(&point.written))
    };
    let felt_later = |case: &Case<'_>| {
        let is_after_end =
            |other: &&Case<'_>| matches!(other.fault.kind, FaultKind::UsedAfterEnd | FaultKind::ReleasedAgain(_));
        let ends = cases
            .iter()
            .filter(is_after_end)
            .flat_map(|other| story::rust_frames(program, memory, other.fault.marks[Mark::Ended]));
        case.fault.kind == FaultKind::ReturnedAfterEnd
            && ends.into_iter().any(|frame| frame.written == case.frames[0].written)
    };
    let told_better: Vec<_> = cases.iter().filter(|case| felt_later(case)).map(|case| case.number).collect();
    cases.retain(|case| match case.fault.kind {
        FaultKind::CopyPassed { temporary: false } => note(FaultKind::WrittenBack, case).is_some(),
        // On another path the same mistake frees the value twice, and that is reported.
        FaultKind::UsedAfterEnd => {
            ![Mark::Ended, Mark::Owned].iter().any(|&mark| causes.contains(&(case.entry, case.fault.marks[mark])))
                && !follows_from_sharing(case.fault)
        }
        // A release that is wrong only because the value has two owners, which is reported.
        FaultKind::ReleasedAgain(End::Finalised | End::FreedByHand) if follows_from_sharing(case.fault) => false,
        // Where the call that makes the copy stale fails, the same copy is finalised twice instead.
        FaultKind::ReleasedAgain(End::Finalised) => !stale.contains(&(case.entry, case.fault.marks[Mark::OwnedBefore])),
        // A caller that uses the dangling result tells the whole story.
        _ => !told_better.contains(&case.number),
    });

    let blame = blame::Blame::new(program, memory, graph, &cases);
    let mut best = BTreeMap::new();
    for case in &cases {
        let Some(primary) = blame.primary(case) else { continue };
        let Some(location) = program.files.locate(primary.written.span) else { continue };
        let mut story = Story::new(program, memory, case.fault, primary);
        let Wording { rule, message, help } = match case.fault.kind {
            FaultKind::Overwritten { by_c, advanced, field } => {
                let ran = note(FaultKind::FinaliserRan, case).map(|note| note.fault.marks[Mark::Finaliser]);
                overwritten::tell(&mut story, by_c, advanced, field, ran)
            }
            FaultKind::ReleasedAgain(End::Stale) | FaultKind::CopyPassed { .. } => stale_after_call::tell(&mut story),
            FaultKind::ReleasedAgain(first) => double_finalise::tell(&mut story, first),
            FaultKind::Unowned(why) => finalises_unowned::tell(&mut story, why),
            FaultKind::UsedAfterEnd | FaultKind::ReturnedAfterEnd => use_after_finalise::tell(&mut story),
            FaultKind::RepeatedFinaliser { same } => repeated_finaliser::tell(&mut story, same),
            FaultKind::WrittenBack | FaultKind::FinaliserRan => continue,
        };
        let (assumption, unread) = (story.assumption(), story.unread());
        let is_guess = assumption.is_some() || case.fault.cfg.crosses_unread_code();
        let confidence = if is_guess { Confidence::Possible } else { Confidence::Certain };
        // Callers rely on every `possible` finding having an assumption.
        let assumption = is_guess.then(|| assumption.unwrap_or_else(Assumption::none));
        let place = (location.path.clone(), location.range.start, location.range.end, rule == Rule::RepeatedFinaliser);
        let finding = Finding {
            confidence,
            help,
            assumption,
            unread,
            item: story.item(),
            trace: story.steps,
            ..Finding::new(rule, location, message)
        };
        // Of several ways to the same fault, the best shows a call that makes it real, and is short.
        let places: Vec<_> =
            finding.trace.iter().map(|step| (step.location.path.clone(), step.location.range.start)).collect();
        let rank = (
            confidence != Confidence::Certain,
            rule,
            case.frames.len() == 1,
            case.frames.len(),
            places,
            finding.message.clone(),
        );
        if best.get(&place).is_none_or(|(known, _)| rank < *known) {
            best.insert(place, (rank, (finding, keys[case.number])));
        }
    }
    best.into_values().map(|(_, finding)| finding).collect()
}
