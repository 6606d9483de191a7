//! `stale-after-call`.

use finalint_rules::Rule;

use super::Wording;
use super::story::Story;
use crate::StepKind;
use crate::domain::Mark;
use crate::flow::FaultKind;

pub(super) fn tell(story: &mut Story<'_>) -> Wording {
    let (call, act) = match story.fault.kind {
        FaultKind::CopyPassed { .. } => (Mark::Written, "may free or replace"),
        _ => (Mark::Ended, "frees or replaces"),
    };
    let function = story.function(call).unwrap_or_else(|| "C".to_owned());
    let owner = story.finalised(Mark::Finaliser);

    story.made();
    story.owned(Mark::Owned);
    story.step(call, StepKind::Freed, format!("{function} {act} the value here, through a copy"));
    story.finaliser(Mark::Finaliser, "frees the old value");

    Wording {
        rule: Rule::StaleAfterCall,
        message: format!("{function} {act} a copy of the value, and {owner} still finalises the old one"),
        help: format!("pass {function} the finalised cell itself, or store its result back before anything can return"),
    }
}
