//! What is particular to Rust: items, attributes, `cfg`s and `macro_rules!`.

mod attributes;
mod boundary;
pub(crate) mod cfg;
pub(crate) mod item;
pub(crate) mod macros;
pub(crate) mod suspicion;
mod validate;
