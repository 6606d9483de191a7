//! `repeated-finaliser`: `set_final` is called on an entry that has a finaliser.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Mark, Object};
use crate::flow::{Event, Fault, Interest};

pub(super) struct RepeatedFinaliser;

impl Check for RepeatedFinaliser {
    fn detect(&self, event: Event, _: &Object) -> Option<Interest> {
        matches!(event, Event::FinaliserSetAgain { .. }).then_some(Interest::Fault(Mark::Owned))
    }

    fn is_independent(&self) -> bool {
        true
    }

    fn ending(&self, fault: &Fault) -> Ending {
        let (label, outcome) = match is_same(fault) {
            true => ("set twice", "the entry has this finaliser already, and it runs once"),
            false => ("replaced", "an entry has one finaliser, so this one never runs"),
        };
        Ending { plot: Plot::Registered, label, outcome }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let is_same = is_same(story.fault);
        let volatile = story.subject(Mark::Owned).unwrap_or_else(|| "the volatile".to_owned());
        let (effect, help) = match is_same {
            true => (
                "does nothing",
                "remove this call: a finaliser belongs to the entry, and gets whatever its cell holds when it runs",
            ),
            false => (
                "replaces it",
                "set only the finaliser that should run, or call `clear_final` first to show that the change is meant",
            ),
        };
        story.step(Mark::OwnedBefore, StepKind::Finalised, "the entry gets a finaliser here".to_owned());
        story.step(Mark::Owned, StepKind::Finalised, format!("this second `set_final` {effect}"));
        Wording {
            rule: Rule::RepeatedFinaliser,
            message: format!("{volatile} already has a finaliser, so `set_final` {effect}"),
            help: help.to_owned(),
        }
    }
}

fn is_same(fault: &Fault) -> bool {
    fault.event == Event::FinaliserSetAgain { is_same: true }
}
