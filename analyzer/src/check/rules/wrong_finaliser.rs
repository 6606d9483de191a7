//! `wrong-finaliser`: a value is released by another family than made it, or as another type than it has.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases, Root};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Family, Mark, Object};
use crate::flow::{Event, Fault, Interest, Mismatch};

pub(super) struct WrongFinaliser;

impl Check for WrongFinaliser {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        let Event::Mismatched(mismatch) = event else { return None };
        Some(Interest::Fault(match mismatch {
            Mismatch::Type => Mark::Rebuilt,
            Mismatch::Family { made: Family::Rust, .. } => Mark::Finaliser,
            _ if value.is_owned() => Mark::Owned,
            _ => Mark::Finaliser,
        }))
    }

    fn watches(&self, value: &Object) -> bool {
        value.is_mistyped()
    }

    /// A `Box` of the wrong type is wrong whoever calls the function.
    fn root(&self, case: &Case<'_>, _: &Cases<'_>) -> Option<Root> {
        (case.fault.event == Event::Mismatched(Mismatch::Type)).then(|| Root::at(case.frames.clone()))
    }

    fn ending(&self, _: &Fault) -> Ending {
        Ending {
            plot: Plot::Released,
            label: "wrongly freed",
            outcome: "A is freed, but not in the way that it was made",
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, _: &Cases<'_>) -> Wording {
        let Event::Mismatched(mismatch) = story.fault.event else { unreachable!("nothing else is detected") };
        let maker = story.function(Mark::Made).unwrap_or_else(|| "C".to_owned());
        let releaser = story.function(Mark::Finaliser).unwrap_or_else(|| story.finalised(Mark::Finaliser));
        story.made();
        let (message, help) = match mismatch {
            Mismatch::Type => {
                story.step(
                    Mark::Rebuilt,
                    StepKind::Finalised,
                    "it is rebuilt here, from a pointer to another type".to_owned(),
                );
                (
                    "an owner is rebuilt as another type than it was made with".to_owned(),
                    "cast the pointer to the type that was boxed, with its length if that is a slice".to_owned(),
                )
            }
            Mismatch::Family { made: Family::Rust, .. } => {
                story.step(Mark::Owed, StepKind::GivenUp, "its owner is given up here".to_owned());
                (
                    format!("{releaser} releases memory from Rust's allocator"),
                    "rebuild the owner with its `from_raw` and drop that, or make the value with C's allocator"
                        .to_owned(),
                )
            }
            Mismatch::Family { by: Family::Rust, .. } | Mismatch::Presumed => {
                story.owned(Mark::Owned);
                (
                    format!("Rust's allocator releases a value that {maker} made"),
                    format!("copy the value, and release the original with the function that goes with {maker}"),
                )
            }
            Mismatch::Family { made, by } => {
                story.owned(Mark::Owned);
                let name = |family| match family {
                    Family::C(Some(name)) => story.program.symbols.text(name).to_string(),
                    _ => String::new(),
                };
                (
                    format!("{releaser} releases a value that {maker} made, and is for another kind"),
                    format!("release it with a function of the family `{}`, and not of `{}`", name(made), name(by)),
                )
            }
        };
        story.step(Mark::Finaliser, StepKind::FinaliserRuns, format!("{releaser} releases it here"));
        Wording { rule: Rule::WrongFinaliser, message, help }
    }
}
