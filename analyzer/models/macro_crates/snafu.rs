//! The macros of `snafu`.

use std::engine::*;
use std::result::Result::{Err, Ok};

macro_rules! ensure { ($test:expr, $selector:expr $(,)?) => { if $test {} else { return $crate::Err($crate::unseen($selector)); } }; }
macro_rules! ensure_whatever { ($test:expr, $($message:tt)*) => { if $test {} else { whatever!($($message)*); } }; }
macro_rules! whatever {
    ($message:literal $(, $($arguments:tt)*)?) => {
        return $crate::Err({ __show!($message $(, $($arguments)*)?); $crate::any() })
    };
    ($result:expr, $($message:tt)*) => {
        match $result {
            $crate::Ok(value) => value,
            $crate::Err(error) => return $crate::Err($crate::unseen(error, __show!($($message)*))),
        }
    };
}
macro_rules! location { () => { $crate::any() }; }
