//! Methods of the standard library that the models lack, or whose receiver has no known type.

/// What a method of the standard library's does, going by its name, when it is not modelled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fallback {
    /// It only looks, and gives the same answer each time.
    Asks,
    /// It only looks.
    Looks,
    /// It returns its receiver, if that is a number or a handle.
    Converts,
    /// It calls its closure for each element.
    Iterates,
    Unknown,
}

impl Fallback {
    pub(crate) fn of(name: &str) -> Fallback {
        match name {
            "len" | "count" | "is_empty" | "is_some" | "is_none" | "is_ok" | "is_err" | "as_ptr" | "as_mut_ptr" => {
                Fallback::Asks
            }
            "contains" | "eq" | "ne" | "cmp" | "partial_cmp" | "fmt" | "hash" | "to_string" | "starts_with"
            | "ends_with" => Fallback::Looks,
            "into" | "to_owned" => Fallback::Converts,
            "for_each" | "try_for_each" | "all" | "any" | "filter_map" | "flat_map" | "fold" | "try_fold"
            | "retain" => Fallback::Iterates,
            _ => Fallback::Unknown,
        }
    }
}
