//! The macros of `log` and `tracing`, which only borrow their arguments.
//!
//! Every level is taken to be enabled. That is one way for the program to run, and it has all the uses.

use std::engine::*;

macro_rules! log { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! event { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! error { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! warn { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! info { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! debug { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! trace { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! record_all { ($($all:tt)*) => { { __show!($($all)*); } }; }

macro_rules! span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! error_span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! warn_span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! info_span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! debug_span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! trace_span { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! log_enabled { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! enabled { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! event_enabled { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
macro_rules! span_enabled { ($($all:tt)*) => { { __show!($($all)*); $crate::any() } }; }
