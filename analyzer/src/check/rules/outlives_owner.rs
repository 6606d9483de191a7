//! `outlives-owner`: the signature of a safe public function lets a pointer outlive its owner.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases, Root};
use crate::check::misuse::Misuse;
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Mark, Object};
use crate::flow::{Dependence, Escape, Event, Fault, Interest, Survivor};

pub(super) struct OutlivesOwner;

impl Check for OutlivesOwner {
    fn detect(&self, event: Event, _: &Object) -> Option<Interest> {
        let Event::Outlives(escape) = event else { return None };
        Some(Interest::Fault(match escape.dependence {
            Dependence::Copied | Dependence::Lent | Dependence::PresumedLent => Mark::Returned,
            Dependence::Kept | Dependence::Callback | Dependence::GuardedCallback => Mark::Kept,
        }))
    }

    /// The signature is to blame, so the finding stays in its function.
    fn root(&self, case: &Case<'_>, _: &Cases<'_>) -> Option<Root> {
        Some(Root::at(case.frames[..1].to_vec()))
    }

    fn ending(&self, fault: &Fault) -> Ending {
        if let Event::Outlives(Escape { dependence: Dependence::Callback | Dependence::GuardedCallback, .. }) =
            fault.event
        {
            let outcome = "C can call back with A after what it borrows has gone";
            return Ending { plot: Plot::Outlived, label: "kept, but may borrow", outcome };
        }
        Ending {
            plot: Plot::Outlived,
            label: "freed, but still in reach",
            outcome: "the caller can still use A after it has gone",
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let Event::Outlives(escape) = story.fault.event else { unreachable!("nothing else is detected") };
        let Escape { function, lender, survivor, dependence, .. } = escape;
        let misuse = Misuse::new(story.program, escape);
        let name = format!("`{}`", story.program.function_name(function));
        let lender = lender.map(|index| format!("`{}`", misuse.parameter_name(index)));
        let survivor = match survivor {
            Survivor::Result => format!("the result of {name}"),
            Survivor::Argument(index) => format!("`{}`", misuse.parameter_name(index)),
        };
        let keeper = story.function(Mark::Kept).unwrap_or_else(|| "C".to_owned());
        let owner = lender.clone().unwrap_or_else(|| "a local".to_owned());

        story.made();
        let message = match dependence {
            Dependence::Copied | Dependence::Lent | Dependence::PresumedLent => {
                story.step(Mark::Returned, StepKind::Returned, "the result gets the pointer here".to_owned());
                format!("{survivor} points at what {owner} owns, and can outlive it")
            }
            Dependence::Kept => {
                story.step(Mark::Kept, StepKind::Used, format!("{keeper} keeps the pointer here"));
                format!("{keeper} keeps a pointer from {owner}, and {survivor} can outlive it")
            }
            Dependence::Callback | Dependence::GuardedCallback => {
                story.step(Mark::Kept, StepKind::Used, format!("{keeper} keeps it here, to call back with"));
                format!("{keeper} keeps {owner}, which can outlive what it borrows")
            }
        };
        let allows = match (dependence, &lender) {
            (Dependence::Callback, _) => format!("nothing in this signature says how long {owner} must live"),
            (Dependence::GuardedCallback, _) => "only the result's `Drop` ends that, and it need never run".to_owned(),
            (_, Some(lender)) => format!("nothing in this signature ties {survivor} to {lender}"),
            (_, None) => format!("{survivor} lives on when this function returns"),
        };
        story.push(StepKind::Returned, story.program.functions[function].span, allows);
        if story.fault.marks[Mark::Ended].is_set() {
            story.finaliser(Mark::Ended, "frees the value");
        }
        Wording { rule: Rule::OutlivesOwner, message, help: misuse.help() }
    }
}
