//! `use-after-finalise`: a value is used, or returned, after its owner is finalised.

use finalint_rules::Rule;

use super::double_finalise;
use crate::StepKind;
use crate::check::case::{Case, Cases};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object};
use crate::flow::{Event, Fault, Interest};

pub(super) struct UseAfterFinalise;

impl Check for UseAfterFinalise {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        match event {
            Event::UsedAfterEnd => Some(Interest::Fault(Mark::Used)),
            Event::Returned if value.ended() == Some(End::Finalised) => Some(Interest::Fault(Mark::Ended)),
            _ => None,
        }
    }

    fn watches(&self, value: &Object) -> bool {
        value.ended().is_some()
    }

    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        if case.fault.event == Event::Returned {
            // If some caller uses or frees the dangling result, that finding shows more, and this one is left out.
            let is_after_end = |other: &&Case<'_>| {
                other.fault.event == Event::UsedAfterEnd || double_finalise::first_end(other.fault).is_some()
            };
            let mut ends = all
                .faults
                .iter()
                .filter(is_after_end)
                .flat_map(|other| all.places.frames(other.fault.marks[Mark::Ended]));
            return !ends.any(|frame| frame.written == case.frames[0].written);
        }
        // On another path the same mistake frees the value twice, and that is reported.
        let mistakes = [Mark::Ended, Mark::Owned].map(|mark| case.fault.marks[mark]);
        !all.beside(case).any(|other| mistakes.contains(&other.fault.cause()))
            && !double_finalise::follows_from_two_owners(case.fault, all)
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match fault.event {
            Event::Returned => Ending {
                plot: Plot::Returned,
                label: "freed, then returned",
                outcome: "the caller gets a pointer to A after it was freed",
            },
            _ => Ending { plot: Plot::Used, label: "freed, then used", outcome: "A is used after it was freed" },
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let owner = story.finalised(Mark::Ended);
        let keep = if story.is_volatile(Mark::Ended) { ", or make the copy with `copy()`, which does" } else { "" };
        story.made();
        story.owned(Mark::Owned);
        story.finaliser(Mark::Ended, "frees the value");

        let (message, help) = if story.fault.event == Event::Returned {
            (
                format!("{owner} is finalised before a pointer to its value is returned"),
                "return the owner, or give up its ownership first".to_owned(),
            )
        } else {
            let (step, message) = match story.function(Mark::Used) {
                Some(user) => {
                    (format!("{user} uses it here"), format!("{user} uses a value after {owner} is finalised"))
                }
                None => ("it is used here".to_owned(), format!("a value is used after {owner} is finalised")),
            };
            story.step(Mark::Used, StepKind::Used, step);
            (message, format!("keep the owner alive in a variable until after the last use{keep}"))
        };
        Wording { rule: Rule::UseAfterFinalise, message, help }
    }
}
