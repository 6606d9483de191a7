//! Renames the crate for rustc, as the manifest does for cargo.
pub use cvol::*;
