//! Keys with `*`: one contract for a whole naming convention.

use std::cmp::Reverse;

use super::{Contract, When};

/// Whether `key` is a pattern that `symbol` fits. Each `*` stands for any text, or none.
pub(super) fn matches(key: &str, symbol: &str) -> bool {
    let Some((prefix, rest)) = key.split_once('*') else {
        return false;
    };
    let (middle, suffix) = rest.rsplit_once('*').unwrap_or(("", rest));
    symbol
        .strip_prefix(prefix)
        .and_then(|rest| rest.strip_suffix(suffix))
        .and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
        .is_some()
}

/// Merges the patterns that match one symbol. For each parameter, and for the result, the pattern
/// with the most literal characters wins.
pub(super) fn merge(mut matching: Vec<(&str, Contract)>) -> Option<Contract> {
    matching.sort_by_key(|&(key, _)| (Reverse(key.len() - key.matches('*').count()), key));
    let contracts = matching.into_iter().map(|(_, contract)| contract);
    let mut merged = contracts.reduce(fill_gaps)?;
    merged.params.sort_by_key(|clause| clause.param);
    merged.partial = true;
    Some(merged)
}

fn fill_gaps(mut specific: Contract, mut general: Contract) -> Contract {
    specific.success = specific.success.or(general.success);
    general.params.retain(|clause| specific.params.iter().all(|own| own.param != clause.param));
    let contributes = !general.params.is_empty() || (specific.returns.is_none() && general.returns.is_some());
    for mut clause in general.params {
        // The clause was written for another idea of success, which the merge cannot keep.
        if clause.when.needs_success() && specific.success != general.success {
            clause.when = When::Sometimes;
        }
        specific.params.push(clause);
    }
    if specific.returns.is_none() {
        (specific.returns, specific.returns_when) = (general.returns, general.returns_when);
        (specific.nullable, specific.size) = (general.nullable, general.size);
    }
    specific.family = specific.family.or(general.family.filter(|_| contributes));
    specific.is_release_optional |= general.is_release_optional && contributes;
    specific.source = match (specific.source, general.source.filter(|_| contributes)) {
        (Some(first), Some(second)) if first != second => Some(format!("{first}; {second}")),
        (first, second) => first.or(second),
    };
    specific
}
