//! The macros of `paste` and `pastey`.

macro_rules! paste { paste }
macro_rules! item { paste }
macro_rules! expr { paste }
