//! Whether an inferred contract says the same of ownership as a pack's. Conditions are not compared.

use finalint_rules::contract::{Clause, Contract, Effect, Param, Value};

/// What a call means for whoever has an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Borrowed,
    /// Freed, reallocated or taken.
    Consumed,
    Retained,
    /// Its cell gets a value.
    Filled(Owner),
    /// What its cell holds is freed.
    Emptied,
}

/// Who has to release a value that C gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Owner {
    Caller,
    Another,
    /// It is one of the arguments.
    Argument,
    Unknown,
}

pub(super) struct Verdict {
    pub(super) differences: Vec<String>,
    /// Whether the inferred contract says more than that the arguments are borrowed.
    pub(super) is_telling: bool,
}

/// More than any function of the packs has.
const PARAMETERS: usize = 16;

impl Verdict {
    /// `None` if the pack's is a pattern that speaks of nothing which the inferred one does.
    pub(super) fn of(inferred: &Contract, pack: &Contract) -> Option<Verdict> {
        let (mut differences, mut is_compared) = (Vec::new(), !pack.partial);
        for index in 0..PARAMETERS {
            let (Some(ours), Some(theirs)) = (fates(inferred, index), fates(pack, index)) else { continue };
            is_compared = true;
            if !ours.iter().any(|&ours| theirs.iter().any(|&theirs| ours.fits(theirs))) {
                differences.push(format!("argument {} is {ours:?}, not {theirs:?}", index + 1));
            }
        }
        let ours = inferred.returns.map_or(Owner::Unknown, Owner::of);
        let cases = pack.returns_when.iter().map(|case| case.1);
        let theirs: Vec<_> = cases.chain(pack.returns).map(Owner::of).collect();
        if ours != Owner::Unknown && !(theirs.is_empty() && pack.partial) {
            is_compared = true;
            // With no `returns`, the result is nothing to release.
            if !theirs.iter().any(|&theirs| ours.fits(theirs)) && (!theirs.is_empty() || ours == Owner::Caller) {
                differences.push(format!("the result is for {ours:?}, not {theirs:?}"));
            }
        }
        let is_telling = ours != Owner::Unknown || inferred.params.iter().any(|it| it.effect != Effect::Unknown);
        is_compared.then_some(Verdict { differences, is_telling })
    }
}

/// All that the contract allows for the parameter. `None` if it is silent.
fn fates(contract: &Contract, index: usize) -> Option<Vec<Fate>> {
    let clauses: Vec<_> = contract.params.iter().filter(|clause| clause.param == Param::Index(index)).collect();
    if clauses.is_empty() {
        // The position of `last`, or of a name, is not known here.
        let is_silent = contract.partial || contract.params.iter().any(|it| !matches!(it.param, Param::Index(_)));
        return (!is_silent).then(|| vec![Fate::Borrowed]);
    }
    Some(clauses.into_iter().map(Fate::of).collect::<Option<Vec<_>>>()?.concat())
}

impl Fate {
    fn of(clause: &Clause) -> Option<Vec<Fate>> {
        Some(match clause.effect {
            Effect::Frees | Effect::Reallocates | Effect::Takes => vec![Fate::Consumed],
            Effect::Keeps if clause.destructor.is_some() => vec![Fate::Borrowed, Fate::Consumed],
            Effect::Retains => vec![Fate::Retained],
            Effect::Overwrites => vec![Fate::Filled(Owner::of(clause.with))],
            Effect::Replaces => vec![Fate::Filled(Owner::Caller)],
            Effect::Advances => vec![Fate::Filled(Owner::Another)],
            Effect::Clears | Effect::Destroys => vec![Fate::Emptied],
            Effect::Unknown => return None,
            _ => vec![Fate::Borrowed],
        })
    }

    fn fits(self, other: Fate) -> bool {
        match (self, other) {
            (Fate::Filled(ours), Fate::Filled(theirs)) => ours.fits(theirs),
            _ => self == other,
        }
    }
}

impl Owner {
    fn of(value: Value) -> Owner {
        match value {
            Value::New | Value::Stored(_) => Owner::Caller,
            Value::Argument(_) => Owner::Argument,
            Value::Unknown | Value::InSlot(_) => Owner::Unknown,
            _ => Owner::Another,
        }
    }

    fn fits(self, other: Owner) -> bool {
        self == other || self == Owner::Unknown || other == Owner::Unknown
    }
}

#[cfg(test)]
mod tests {
    use finalint_rules::contract::Contracts;

    use super::*;

    fn differences(inferred: &str, pack: &str) -> usize {
        let parse = |text| toml::from_str::<Contracts>(&format!("f = {{ {text} }}")).unwrap().get("f").unwrap();
        Verdict::of(&parse(inferred), &parse(pack)).unwrap().differences.len()
    }

    #[test]
    fn a_parameter_that_is_not_listed_is_a_claim() {
        assert_eq!(differences("", "params.2 = 'takes'"), 1);
        assert_eq!(differences("params.2 = 'unknown'", "params.2 = 'takes'"), 0);
        assert_eq!(differences("params.1 = 'takes'", "params.1 = 'frees'"), 0);
    }

    #[test]
    fn a_new_result_differs_from_a_lent_one_and_from_none() {
        assert_eq!(differences("returns = 'new'", "returns = { lent_by = 1 }"), 1);
        assert_eq!(differences("returns = 'new'", ""), 1);
        assert_eq!(differences("returns = 'lent'", "returns = { into = 1 }"), 0);
    }
}
