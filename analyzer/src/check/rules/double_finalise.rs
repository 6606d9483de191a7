//! `double-finalise`: a finaliser runs on a value that something else frees too.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases};
use crate::check::rule::{Check, Ending, Method, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object};
use crate::flow::{Event, Fault, Interest};

pub(super) struct DoubleFinalise;

impl Check for DoubleFinalise {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        let Event::ReleasedAgain { first, second, is_lent: false } = event else { return None };
        Some(Interest::Fault(match first {
            End::Stale => return None,
            End::FreedByHand | End::Given => Mark::Ended,
            End::Finalised if value.is_also_held() => Mark::Held,
            End::Finalised if second != End::Finalised => Mark::Used,
            End::Finalised if value.has_two_owners() => Mark::Owned,
            End::Finalised => Mark::Finaliser,
        }))
    }

    fn watches(&self, value: &Object) -> bool {
        value.ended().is_some()
    }

    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        // Say C reallocates through a copy, and the copy then gets a finaliser. Where `realloc` succeeds the
        // original is stale, and where it fails the old block has two owners. That is one mistake, so only the
        // first is reported.
        let is_stale = |other: &Case<'_>| {
            first_end(other.fault) == Some(End::Stale)
                && other.fault.marks[Mark::Owned] == case.fault.marks[Mark::OwnedBefore]
        };
        match first_end(case.fault) {
            Some(End::Finalised) => !follows_from_two_owners(case.fault, all) && !all.beside(case).any(is_stale),
            Some(End::FreedByHand) => !follows_from_two_owners(case.fault, all),
            _ => true,
        }
    }

    /// Where two finalisers free one value and no event gave it a second owner, either could be blamed. Of a `Box`
    /// and a `Drop` that frees the same block, it should be the `Drop`, which the user can change.
    fn other_cause(&self, fault: &Fault) -> Option<Mark> {
        (first_end(fault) == Some(End::Finalised) && fault.cause() == fault.marks[Mark::Finaliser])
            .then_some(Mark::Ended)
    }

    fn blames_method(&self, fault: &Fault, method: Method) -> bool {
        first_end(fault) != Some(End::Finalised) || method.is_derived_clone || method.is_drop
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match first_end(fault) {
            Some(End::Given) => Ending { outcome: "A was given away, so it is freed twice", ..FREED_TWICE },
            _ => FREED_TWICE,
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let first = first_end(story.fault);
        let disarm = match story.is_volatile(Mark::Owned) {
            true => "call `clear_final`",
            false => "null the field or `mem::forget` the owner",
        };
        story.made();
        story.owned(Mark::OwnedBefore);
        story.owned(Mark::Owned);

        let (message, help) = if first != Some(End::Finalised) {
            let function = story.function(Mark::Ended).unwrap_or_else(|| "this".to_owned());
            let (act, more) = if first == Some(End::Given) {
                ("takes ownership of", ", or give it a reference of its own")
            } else {
                ("frees", "")
            };
            story.step(Mark::Ended, StepKind::Freed, format!("{function} {act} the value here"));
            story.finaliser(Mark::Finaliser, "frees it too");
            (
                format!("{function} {act} a value that {} finalises too", story.finalised(Mark::Finaliser)),
                format!("{disarm} when {function} {act} the value{more}"),
            )
        } else if let Some(keeper) = story.function(Mark::Held) {
            story.step(Mark::Held, StepKind::Finalised, format!("{keeper} keeps the value here"));
            story.finaliser(Mark::Ended, "frees the value");
            story.finaliser(Mark::Finaliser, "frees it again");
            story.step(Mark::Used, StepKind::Freed, "it is freed again here".to_owned());
            (
                format!("{keeper} takes over a value that its owner still finalises"),
                format!("{disarm} when {keeper} keeps the value, or give it one of its own"),
            )
        } else if story.fault.marks[Mark::Used].is_set() {
            let function = story.function(Mark::Used).unwrap_or_else(|| "this".to_owned());
            story.step(Mark::Held, StepKind::Finalised, "another pointer to the value is kept here".to_owned());
            story.finaliser(Mark::Ended, "frees the value");
            story.step(Mark::Used, StepKind::Freed, format!("{function} releases it again here"));
            (
                format!("{function} releases a value that {} has already finalised", story.finalised(Mark::Ended)),
                format!("leave the value to its finaliser, or {disarm} first"),
            )
        } else {
            let (one, other) = (story.finalised(Mark::Ended), story.finalised(Mark::Finaliser));
            story.step(Mark::Held, StepKind::Finalised, "the value gets another owner here".to_owned());
            story.finaliser(Mark::Ended, "frees the value");
            story.finaliser(Mark::Finaliser, "frees it again");
            match story.derived_on() {
                Some(owner) => (
                    format!("the derived `Clone` of {owner} copies a pointer that its `Drop` frees"),
                    "write `Clone` by hand, and duplicate the value or take another reference".to_owned(),
                ),
                None => (
                    if one == other {
                        format!("the value is finalised twice, each time by {one}")
                    } else {
                        format!("{one} and {other} both finalise the same value")
                    },
                    format!("give each owner a value or a reference of its own, or {disarm} for one of them"),
                ),
            }
        };
        Wording { rule: Rule::DoubleFinalise, message, help }
    }
}

pub(super) const FREED_TWICE: Ending =
    Ending { plot: Plot::Released, label: "freed twice", outcome: "A is freed twice" };

/// How the value had ended, if the fault is that it was released again.
pub(super) fn first_end(fault: &Fault) -> Option<End> {
    match fault.event {
        Event::ReleasedAgain { first, is_lent: false, .. } => Some(first),
        _ => None,
    }
}

/// Whether the fault only follows from a second owner, which is reported where the value got it. After
/// `let second = Text(text.0)`, each later use or free of the value would otherwise be a finding of its own.
/// Test: `generated/second_owner_in_a_loop`.
pub(super) fn follows_from_two_owners(fault: &Fault, all: &Cases<'_>) -> bool {
    let is_about_owner = |fault: &Fault| fault.cause() == fault.marks[Mark::Owned];
    if is_about_owner(fault) || !fault.marks[Mark::OwnedBefore].is_set() {
        return false;
    }
    let Some(second) = all.places.frames(fault.marks[Mark::Owned]).pop() else { return false };
    let mut reported =
        all.faults.iter().filter(|other| first_end(other.fault) == Some(End::Finalised) && is_about_owner(other.fault));
    reported.any(|other| other.frames.last().is_some_and(|frame| frame.written == second.written))
}
