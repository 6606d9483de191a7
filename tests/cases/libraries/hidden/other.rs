//! A crate that the lint cannot read. It stands for a library's callers, and for containers that have no model.

pub fn with<T>(value: T, work: impl FnOnce(T)) {
    work(value)
}

pub fn pass<T>(value: T) -> T {
    value
}
