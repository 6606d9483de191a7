//! The macros of `anyhow` and `eyre`.

use std::engine::*;
use std::result::Result::Err;

macro_rules! anyhow {
    ($message:literal $($arguments:tt)*) => { { __show!($message $($arguments)*); $crate::any() } };
    ($error:expr $(,)?) => { $crate::unseen($error) };
    ($($message:tt)*) => { { __show!($($message)*); $crate::any() } };
}
macro_rules! eyre { ($($error:tt)*) => { anyhow!($($error)*) }; }
macro_rules! format_err { ($($error:tt)*) => { anyhow!($($error)*) }; }
macro_rules! bail { ($($error:tt)*) => { return $crate::Err(anyhow!($($error)*)) }; }
macro_rules! ensure { ($test:expr $(, $($error:tt)*)?) => { if $test {} else { bail!($($($error)*)?); } }; }
