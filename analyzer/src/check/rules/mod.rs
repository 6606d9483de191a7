//! The rules. To add one, write a module with a [`Check`], and list it in [`CHECKS`].

mod double_finalise;
mod expired;
mod finalises_unowned;
mod never_finalised;
mod outlives_owner;
mod overwritten;
mod reclaimed;
mod repeated_finaliser;
mod stale_after_call;
mod use_after_finalise;
mod wrong_finaliser;

use super::rule::Check;
use crate::base::id::Id;
use crate::domain::Object;
use crate::flow::{Event, Fault, Interest, Observer, WatcherId};

const CHECKS: &[&dyn Check] = &[
    &overwritten::Overwritten,
    &stale_after_call::StaleAfterCall,
    &double_finalise::DoubleFinalise,
    &finalises_unowned::FinalisesUnowned,
    &reclaimed::Reclaimed,
    &use_after_finalise::UseAfterFinalise,
    &expired::Expired,
    &repeated_finaliser::RepeatedFinaliser,
    &never_finalised::NeverFinalised,
    &wrong_finaliser::WrongFinaliser,
    &outlives_owner::OutlivesOwner,
];

/// Passes each event to every rule.
pub(crate) struct Rules;

impl Observer for Rules {
    fn observe(&self, event: Event, value: &Object, keep: &mut dyn FnMut(WatcherId, Interest)) {
        for (number, check) in CHECKS.iter().enumerate() {
            if let Some(interest) = check.detect(event, value) {
                keep(WatcherId::new(number), interest);
            }
        }
    }

    fn watches(&self, value: &Object) -> bool {
        CHECKS.iter().any(|check| check.watches(value))
    }
}

/// The rule that kept the fault.
pub(crate) fn check_of(fault: &Fault) -> &'static dyn Check {
    CHECKS[fault.watcher.index()]
}
