//! Volatiles.
