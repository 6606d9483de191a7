//! Constructs of Rust that take more than one step: closures, conversions, operators and their like.

pub(super) mod clone;
pub(super) mod closure;
pub(super) mod coercion;
pub(super) mod conversion;
pub(super) mod default;
pub(super) mod generics;
pub(super) mod list;
pub(super) mod operator;
pub(super) mod overload;
pub(super) mod statics;
