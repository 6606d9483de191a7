//! The `once_cell` crate, whose cells are those of the standard library under other names.

pub mod sync {
    pub use std::cell::{LazyCell as Lazy, OnceCell};
}

pub use sync as unsync;
