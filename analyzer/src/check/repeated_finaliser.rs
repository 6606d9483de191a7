//! `repeated-finaliser`.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::StepKind;
use crate::domain::Mark;

pub(super) fn tell(story: &mut Story<'_>, is_same: bool) -> Wording {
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
