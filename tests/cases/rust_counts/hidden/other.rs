//! A crate that the lint cannot read. It stands for a library's callers.

pub fn with<T>(value: T, work: impl FnOnce(T)) {
    work(value)
}
