//! The standard library's macros.

macro_rules! panic { ($($any:tt)*) => { $crate::abort() }; }
macro_rules! unreachable { ($($any:tt)*) => { $crate::abort() }; }
macro_rules! unimplemented { ($($any:tt)*) => { $crate::abort() }; }
macro_rules! todo { ($($any:tt)*) => { $crate::abort() }; }

macro_rules! assert { ($test:expr $(, $($any:tt)*)?) => { if $test {} else { $crate::abort() } }; }
macro_rules! assert_eq { ($a:expr, $b:expr $(, $($any:tt)*)?) => { if $a == $b {} else { $crate::abort() } }; }
macro_rules! assert_ne { ($a:expr, $b:expr $(, $($any:tt)*)?) => { if $a != $b {} else { $crate::abort() } }; }
macro_rules! debug_assert { ($($all:tt)*) => { assert!($($all)*) }; }
macro_rules! debug_assert_eq { ($($all:tt)*) => { assert_eq!($($all)*) }; }
macro_rules! debug_assert_ne { ($($all:tt)*) => { assert_ne!($($all)*) }; }

macro_rules! print {
    ($($format:literal $(,)?)?) => { () };
    ($format:expr $(, $($name:ident =)? $value:expr)* $(,)?) => { { $($crate::touch(&$value);)* } };
}
macro_rules! println { ($($all:tt)*) => { print!($($all)*) }; }
macro_rules! eprint { ($($all:tt)*) => { print!($($all)*) }; }
macro_rules! eprintln { ($($all:tt)*) => { print!($($all)*) }; }
macro_rules! format_args { ($($all:tt)*) => { { print!($($all)*); $crate::any() } }; }
macro_rules! format { ($($all:tt)*) => { { print!($($all)*); $crate::string::String::new() } }; }
macro_rules! write { ($to:expr $(, $($all:tt)*)?) => { $crate::unseen(&mut $to, print!($($($all)*)?)) }; }
macro_rules! writeln { ($($all:tt)*) => { write!($($all)*) }; }
macro_rules! dbg { ($value:expr $(,)?) => { $value }; }
macro_rules! stringify { ($($any:tt)*) => { "" }; }
macro_rules! concat { ($($any:tt)*) => { "" }; }

macro_rules! try { ($result:expr $(,)?) => { $result? }; }
macro_rules! matches {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(,)?) => { match $value { $pattern $(if $guard)? => true, _ => false } };
}
macro_rules! addr_of { ($place:expr $(,)?) => { &raw const $place }; }
macro_rules! addr_of_mut { ($place:expr $(,)?) => { &raw mut $place }; }
