//! `use-after-finalise`, for a value with no `Drop`: C gets the address of a variable or a temporary that has died.

use finalint_rules::Rule;

use crate::StepKind;
use crate::check::case::{Case, Cases, Places, Root};
use crate::check::rule::{Check, Ending, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{Mark, Object, Point};
use crate::flow::{Event, Fault, Interest};
use crate::ir::{Holder, Source, Written};

pub(super) struct Expired;

impl Check for Expired {
    fn detect(&self, event: Event, _: &Object) -> Option<Interest> {
        (event == Event::UsedAfterScope).then_some(Interest::Fault(Mark::Left))
    }

    fn root(&self, case: &Case<'_>, all: &Cases<'_>) -> Option<Root> {
        let (end, callers) = case.frames.split_last()?;
        Some(Root::at([callers, &[addressed(all.places, end)]].concat()))
    }

    fn ending(&self, _: &Fault) -> Ending {
        Ending {
            plot: Plot::Expired,
            label: "out of scope, then used",
            outcome: "C gets the address of A after its scope",
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, all: &Cases<'_>) -> Wording {
        let end = story.point(Mark::Left).unwrap_or(story.primary);
        let user = story.function(Mark::Used).unwrap_or_else(|| "C".to_owned());
        let holder = all.places.dropped_at(&end);
        let name = story.subject(Mark::Left).filter(|_| holder != Some(Holder::Temporary));
        let name = name.unwrap_or_else(|| "a temporary".to_owned());

        story.push(
            StepKind::Addressed,
            addressed(all.places, &end).written.span,
            format!("the address of {name} is taken here"),
        );
        story.step(Mark::Left, StepKind::Freed, "its scope ends here".to_owned());
        story.step(Mark::Used, StepKind::Used, format!("{user} gets the address here"));
        let help = match holder {
            Some(Holder::Temporary) => "bind this temporary to a variable that lives until after the call".to_owned(),
            Some(Holder::Parameter) if matches!(all.places.source(&end), Some(Source::Closure(_))) => {
                format!("the closure takes {name} by value: let it borrow, as with `.as_ref()` before `map`")
            }
            Some(Holder::Parameter) => {
                format!("take {name} by reference, so that the address is that of the caller's value")
            }
            _ => format!("declare {name} in a scope that lasts until after the call"),
        };
        Wording {
            rule: Rule::UseAfterFinalise,
            message: format!("{user} uses the address of {name} after its scope has ended"),
            help,
        }
    }
}

/// Where the cell whose scope has ended at `end` was borrowed, or else declared.
fn addressed(places: Places<'_>, end: &Point) -> Point {
    let borrowed = end.body.and_then(|body| places.bodies.get(body).borrowed_at(end.written.subject));
    Point { written: borrowed.unwrap_or(Written::at(end.written.subject)), ..*end }
}
