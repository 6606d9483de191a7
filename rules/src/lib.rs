//! The data behind finalint: its rules, and contracts that say what C functions do.

pub mod contract;
pub mod conventions;
mod rule;

pub use rule::Rule;
