//! `finalises-unowned`, for a callback: it rebuilds the `Box` of its data, while that still has an owner.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases, Root};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Debt, End, Mark, Object};
use crate::flow::{Event, Fault, Interest};

pub(super) struct Reclaimed;

impl Check for Reclaimed {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        let is_owners = event == Event::Released { how: End::Finalised } && value.debt() == Debt::Covered;
        (is_owners && value.is_reclaimed()).then_some(Interest::Fault(Mark::Rebuilt))
    }

    /// An owner that is dropped in the function itself may be dropped because C has refused the callback.
    fn is_reported(&self, case: &Case<'_>, _: &Cases<'_>) -> bool {
        case.fault.is_after_return
    }

    fn root(&self, case: &Case<'_>, _: &Cases<'_>) -> Option<Root> {
        Some(Root::at(case.frames.clone()))
    }

    fn ending(&self, _: &Fault) -> Ending {
        Ending { plot: Plot::Released, label: "freed twice", outcome: "the callback frees A, and so does its owner" }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let keeper = story.function(Mark::Kept).unwrap_or_else(|| "C".to_owned());
        story.made();
        story.step(Mark::Kept, StepKind::Used, format!("{keeper} gets the value here, with a callback"));
        story.step(Mark::Rebuilt, StepKind::Freed, "the callback frees it here".to_owned());
        story.finaliser(Mark::Finaliser, "frees it too");
        Wording {
            rule: Rule::FinalisesUnowned,
            message: "a callback frees its data, which still has an owner".to_owned(),
            help: "only borrow the data here, with `&*`, or give its owner up when the callback is registered"
                .to_owned(),
        }
    }
}
