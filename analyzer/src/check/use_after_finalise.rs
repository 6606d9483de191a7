//! `use-after-finalise`.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::StepKind;
use crate::domain::Mark;
use crate::flow::FaultKind;

pub(super) fn tell(story: &mut Story<'_>) -> Wording {
    let owner = story.finalised(Mark::Ended);
    let keep = if story.is_volatile(Mark::Ended) { ", or make the copy with `copy()`, which does" } else { "" };
    story.made();
    story.owned(Mark::Owned);
    story.finaliser(Mark::Ended, "frees the value");

    let (message, help) = if story.fault.kind == FaultKind::ReturnedAfterEnd {
        (
            format!("{owner} is finalised before a pointer to its value is returned"),
            "return the owner, or give up its ownership first".to_owned(),
        )
    } else {
        let (step, message) = match story.function(Mark::Used) {
            Some(user) => (format!("{user} uses it here"), format!("{user} uses a value after {owner} is finalised")),
            None => ("it is used here".to_owned(), format!("a value is used after {owner} is finalised")),
        };
        story.step(Mark::Used, StepKind::Used, step);
        (message, format!("keep the owner alive in a variable until after the last use{keep}"))
    };
    Wording { rule: Rule::UseAfterFinalise, message, help }
}
