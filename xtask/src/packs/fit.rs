//! Compares a contract with the types in a function's definition.

use finalint_rules::contract::{Contract, Effect, Keeper, Param, Success, Value};

use super::disagreement::Disagreement;
use super::types::{Signature, Type};

/// `None` for a name, which only a Rust declaration gives.
pub(super) fn position(param: Param, signature: &Signature) -> Option<usize> {
    match param {
        Param::Index(index) => Some(index),
        Param::Last => signature.params.len().checked_sub(1),
        _ => None,
    }
}

pub(super) fn check(contract: &Contract, signature: &Signature) -> Vec<Disagreement> {
    let mut found = Vec::new();
    let mut require = |param: Option<Param>, fits: fn(Type) -> bool| {
        let Some(index) = param.and_then(|param| position(param, signature)) else { return };
        match signature.params.get(index) {
            Some(&ty) if !fits(ty) => found.push(Disagreement::WrongType(index)),
            None if !signature.is_variadic => found.push(Disagreement::NoSuchParam(index)),
            _ => {}
        }
    };
    for param in contract.mentioned() {
        require(Some(param), |_| true);
    }
    require(contract.size, Type::is_number);
    for clause in &contract.params {
        let fits = match clause.effect {
            Effect::Overwrites | Effect::Replaces | Effect::Clears | Effect::Destroys => Type::is_writable,
            Effect::Advances => Type::is_cell,
            // `gzdopen` takes a descriptor.
            Effect::Takes | Effect::Keeps => |ty: Type| ty.is_pointer() || ty.is_number(),
            _ => Type::is_pointer,
        };
        require(Some(clause.param), fits);
        require(clause.destructor, Type::is_function);
        if let Some(Keeper::Argument(keeper)) = clause.by {
            require(Some(keeper), Type::is_pointer);
        }
        require(clause.size, Type::is_number);
    }
    let results = Vec::from_iter(contract.returns_when.iter().map(|case| case.1).chain(contract.returns));
    for value in contract.params.iter().map(|clause| clause.with).chain(results.iter().copied()) {
        match value {
            Value::Argument(param) | Value::Into(param) | Value::LentBy(param) | Value::LentUntilChanged(param) => {
                require(Some(param), Type::is_pointer)
            }
            Value::Stored(param) => require(Some(param), Type::is_cell),
            _ => {}
        }
    }

    let result = signature.result;
    let tells_success = match contract.success {
        None => true,
        Some(Success::Nonzero) => !result.is_void(),
        Some(_) => result.is_number(),
    };
    // A pattern's `returns` is for those of its functions that return a pointer.
    let has_value = results.is_empty() || contract.partial || result.is_pointer() || result.is_function();
    if !tells_success || !has_value {
        found.push(Disagreement::WrongResultType);
    }
    found
}
