//! Compares a contract with the paths through a function's body.

use finalint_analyzer::trial::{Fate, Path, Pointer};
use finalint_rules::contract::{Clause, Contract, Effect, Value};

use super::condition::{Case, Holds, is_zero};
use super::disagreement::{Deed, Disagreement};
use super::fit::position;
use super::types::Signature;

pub(super) struct Comparison {
    pub(super) disagreements: Vec<Disagreement>,
    /// Whether some path shows each effect and the result. For a contract that has neither, whether every path shows
    /// that the arguments are only borrowed.
    pub(super) is_confirmed: bool,
}

pub(super) fn check(contract: &Contract, signature: &Signature, paths: &[Path]) -> Comparison {
    let cases: Vec<_> = paths.iter().map(|path| Case { path, signature, success: contract.success }).collect();
    let mut disagreements = Vec::new();
    let mut shown = Vec::new();
    for index in (0..signature.params.len()).filter(|&index| signature.params[index].is_pointer()) {
        let clauses = contract.params.iter().filter(|clause| position(clause.param, signature) == Some(index));
        let param = Parameter { index, clauses: clauses.collect() };
        if contract.partial && param.clauses.is_empty() {
            continue;
        }
        let given: Vec<_> = cases.iter().copied().filter(|&case| !is_null(case, index)).collect();
        for &case in &given {
            disagreements.extend(param.unexpected(case).into_iter().map(|deed| Disagreement::Does(index, deed)));
            disagreements.extend(param.omitted(case).into_iter().map(|deed| Disagreement::Omits(index, deed)));
        }
        if param.hides_null_on_failure(&given) {
            disagreements.push(Disagreement::NullsOnEveryFailure(index));
        }
        if param.is_never_kept(&given) {
            disagreements.push(Disagreement::Omits(index, Deed::Keep));
        }
        let claims = param.clauses.iter().filter(|clause| !promises(clause).is_empty());
        shown.extend(claims.map(|clause| given.iter().any(|&case| param.shows(clause, case))));
    }
    let has_result = contract.returns.is_some_and(|value| value != Value::Unknown) || !contract.returns_when.is_empty();
    if has_result && signature.result.is_pointer() {
        let wrong = cases.iter().filter(|&&case| !allows_result(contract, case));
        disagreements.extend(wrong.map(|case| Disagreement::Returns(case.path.result)));
        shown.push(paths.iter().any(|path| !matches!(path.result, Pointer::Null | Pointer::Unknown)));
    }
    if shown.is_empty() {
        let pointers = paths.iter().flat_map(|path| path.params.iter().zip(&signature.params));
        shown.extend(pointers.map(|(param, ty)| !ty.is_pointer() || param.argument.fate != Fate::Unknown));
    }
    Comparison { disagreements, is_confirmed: !paths.is_empty() && !shown.contains(&false) }
}

struct Parameter<'a> {
    index: usize,
    clauses: Vec<&'a Clause>,
}

impl Parameter<'_> {
    /// What the path is seen to do.
    fn deeds(&self, case: Case<'_>) -> Vec<Deed> {
        let param = case.path.params[self.index];
        let mut deeds = match param.argument.fate {
            Fate::Freed => return vec![Deed::Free],
            Fate::Retained => vec![Deed::Retain],
            Fate::Kept => vec![Deed::Keep],
            Fate::Borrowed | Fate::Unknown => Vec::new(),
        };
        if case.signature.params[self.index].is_cell() {
            deeds.extend(param.stored.map(Deed::Store));
            if param.old.fate == Fate::Freed {
                deeds.push(Deed::FreeContent);
            }
        }
        deeds
    }

    fn unexpected(&self, case: Case<'_>) -> Vec<Deed> {
        let mut deeds = self.deeds(case);
        deeds.retain(|&deed| match deed {
            // That a statement points at its connection goes without saying, and no contract says it.
            Deed::Keep if !case.signature.params[self.index].is_data() => false,
            // A cell that was passed on may not have been written at all.
            Deed::Store(Pointer::Unknown) => false,
            // `hides_null_on_failure` speaks for these.
            Deed::Store(Pointer::Null) if case.succeeds() != Holds::Yes && !self.clauses.is_empty() => false,
            // The new reference is the result, or is held by something that was not followed.
            Deed::Retain if case.path.result == Pointer::New => false,
            Deed::Retain if case.path.params.iter().any(|other| other.argument.fate == Fate::Unknown) => false,
            _ => !self.applying(case, Holds::Maybe).any(|clause| allows(clause, deed, case.signature)),
        });
        deeds
    }

    fn omitted(&self, case: Case<'_>) -> Vec<Deed> {
        let param = case.path.params[self.index];
        if param.argument.fate == Fate::Unknown || is_misuse(case) {
            return Vec::new();
        }
        let (deeds, is_cell) = (self.deeds(case), case.signature.params[self.index].is_cell());
        let is_empty = is_zero(param.old.numbers) == Holds::Yes;
        let clauses = self.applying(case, Holds::Yes).filter(|clause| clause.effect != Effect::Keeps);
        let mut promised: Vec<_> = clauses.flat_map(promises).collect();
        promised.retain(|&deed| match deed {
            Deed::Store(pointer) => is_cell && param.stored.is_none() && !(is_empty && pointer == Pointer::Null),
            Deed::FreeContent => is_cell && param.old.fate == Fate::Borrowed && !is_empty,
            // What is taken may be freed at once, and a reference may be held by the result.
            Deed::Keep | Deed::Retain => deeds.is_empty(),
            // A block that is reallocated may stay where it is.
            Deed::Free => !deeds.contains(&deed) && case.path.result != Pointer::Argument(self.index),
        });
        promised
    }

    /// Where only some failures store null, a contract that leaves the cell alone describes the others.
    fn hides_null_on_failure(&self, cases: &[Case<'_>]) -> bool {
        let is_hidden = |&case: &Case<'_>| {
            self.deeds(case).contains(&Deed::Store(Pointer::Null)) && self.applying(case, Holds::Maybe).next().is_none()
        };
        let failures: Vec<_> = cases.iter().filter(|&&case| case.succeeds() == Holds::No && !is_misuse(case)).collect();
        let may_fail_untouched =
            cases.iter().any(|&case| case.succeeds() == Holds::Maybe && case.path.params[self.index].stored.is_none());
        !failures.is_empty() && !may_fail_untouched && failures.into_iter().all(is_hidden)
    }

    /// `keeps` takes nothing from the caller, so it is wrong only if no path keeps the argument.
    fn is_never_kept(&self, cases: &[Case<'_>]) -> bool {
        self.clauses.iter().any(|clause| clause.effect == Effect::Keeps)
            && cases.iter().all(|case| case.path.params[self.index].argument.fate == Fate::Borrowed)
    }

    fn shows(&self, clause: &Clause, case: Case<'_>) -> bool {
        let is_evidence = |deed| match deed {
            Deed::Store(Pointer::Unknown) => false,
            Deed::Store(Pointer::Null) => promises(clause).contains(&deed),
            _ => allows(clause, deed, case.signature),
        };
        case.holds(&clause.when, Some(self.index)) != Holds::No && self.deeds(case).into_iter().any(is_evidence)
    }

    fn applying(&self, case: Case<'_>, at_least: Holds) -> impl Iterator<Item = &Clause> {
        self.clauses.iter().copied().filter(move |clause| case.holds(&clause.when, Some(self.index)) >= at_least)
    }
}

fn is_null(case: Case<'_>, index: usize) -> bool {
    is_zero(case.path.params[index].argument.numbers) == Holds::Yes
}

/// Whether the path may be the one that refuses a null argument, of which a contract says nothing.
fn is_misuse(case: Case<'_>) -> bool {
    let mut params = case.signature.params.iter().enumerate();
    case.succeeds() != Holds::Yes && params.any(|(index, ty)| ty.is_pointer() && is_null(case, index))
}

/// What must happen where the clause applies.
fn promises(clause: &Clause) -> Vec<Deed> {
    match clause.effect {
        Effect::Frees | Effect::Reallocates => vec![Deed::Free],
        Effect::Retains => vec![Deed::Retain],
        Effect::Takes | Effect::Keeps | Effect::Stores => vec![Deed::Keep],
        Effect::Overwrites if clause.with == Value::Null => vec![Deed::Store(Pointer::Null)],
        Effect::Overwrites | Effect::Advances | Effect::Replaces => vec![Deed::Store(Pointer::Unknown)],
        Effect::Clears => vec![Deed::FreeContent, Deed::Store(Pointer::Null)],
        Effect::Destroys => vec![Deed::FreeContent],
        _ => Vec::new(),
    }
}

fn allows(clause: &Clause, deed: Deed, signature: &Signature) -> bool {
    match (clause.effect, deed) {
        (Effect::Overwrites, Deed::Store(pointer)) => is_value(pointer, clause.with, signature),
        (Effect::Replaces, Deed::Store(pointer)) => is_value(pointer, Value::New, signature),
        (Effect::Advances, Deed::Store(pointer)) => pointer != Pointer::New,
        (Effect::Replaces, Deed::FreeContent) | (Effect::Takes, Deed::Free) => true,
        (Effect::Keeps, Deed::Free) => clause.destructor.is_some(),
        _ => promises(clause).contains(&deed),
    }
}

fn allows_result(contract: &Contract, case: Case<'_>) -> bool {
    let mut values = Vec::new();
    for (when, value) in &contract.returns_when {
        match case.holds(when, None) {
            Holds::Yes => return values.into_iter().chain([*value]).any(|value| may_return(contract, value, case)),
            Holds::Maybe => values.push(*value),
            Holds::No => {}
        }
    }
    values.push(contract.returns.unwrap_or(Value::Unknown));
    values.into_iter().any(|value| may_return(contract, value, case))
}

fn may_return(contract: &Contract, value: Value, case: Case<'_>) -> bool {
    let has = |effect| contract.params.iter().any(|clause| clause.effect == effect);
    match (case.path.result, value) {
        (Pointer::Argument(_), Value::New) => has(Effect::Reallocates),
        (Pointer::Null, Value::Argument(_)) => contract.nullable || case.succeeds() == Holds::No || is_misuse(case),
        // An argument with one more reference.
        (Pointer::New, Value::Argument(_)) => has(Effect::Retains),
        (pointer, _) => is_value(pointer, value, case.signature),
    }
}

fn is_value(pointer: Pointer, value: Value, signature: &Signature) -> bool {
    match (pointer, value) {
        (Pointer::Null | Pointer::Unknown, _) | (_, Value::Unknown | Value::InSlot(_) | Value::Stored(_)) => true,
        (Pointer::New, _) => value == Value::New,
        (Pointer::Argument(index), Value::Argument(param)) => position(param, signature) == Some(index),
        // The address of a struct's first field is that of the struct.
        (Pointer::Argument(_) | Pointer::Lent, _) => {
            matches!(
                value,
                Value::Lent | Value::LentBy(_) | Value::LentUntilChanged(_) | Value::Parent | Value::Into(_)
            )
        }
    }
}
