//! The standard library's macros, but for `vec!`.

macro_rules! cfg { cfg }
macro_rules! cfg_select { cfg_select }
macro_rules! include { include }
macro_rules! asm { assembly }
macro_rules! global_asm { assembly }
macro_rules! naked_asm { assembly }
// These two are for the models' own use.
macro_rules! __paste { paste }
macro_rules! __show { show }

macro_rules! panic { ($($message:tt)*) => { { __show!($($message)*); $crate::abort() } }; }
macro_rules! unreachable { ($($message:tt)*) => { panic!($($message)*) }; }
macro_rules! unimplemented { ($($message:tt)*) => { panic!($($message)*) }; }
macro_rules! todo { ($($message:tt)*) => { panic!($($message)*) }; }

macro_rules! assert {
    ($test:expr $(,)?) => { if $test {} else { $crate::abort() } };
    ($test:expr, $($message:tt)*) => { if $test {} else { panic!($($message)*) } };
}
macro_rules! assert_eq { ($a:expr, $b:expr $(, $($message:tt)*)?) => { __compare!($a, ==, $b, $($($message)*)?) }; }
macro_rules! assert_ne { ($a:expr, $b:expr $(, $($message:tt)*)?) => { __compare!($a, !=, $b, $($($message)*)?) }; }
macro_rules! __compare {
    ($a:expr, $operator:tt, $b:expr, $($message:tt)*) => {
        match (&$a, &$b) {
            (a, b) => {
                $crate::touch(a);
                $crate::touch(b);
                assert!(*a $operator *b, $($message)*)
            }
        }
    };
}
macro_rules! assert_matches {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(, $($message:tt)*)?) => {
        match $value { $pattern $(if $guard)? => {} _ => panic!($($($message)*)?) }
    };
}
// A release build leaves these out, but what they state is meant to hold there too.
macro_rules! debug_assert { ($($all:tt)*) => { { assert!($($all)*); } }; }
macro_rules! debug_assert_eq { ($($all:tt)*) => { { assert_eq!($($all)*); } }; }
macro_rules! debug_assert_ne { ($($all:tt)*) => { { assert_ne!($($all)*); } }; }
macro_rules! debug_assert_matches { ($($all:tt)*) => { { assert_matches!($($all)*); } }; }

macro_rules! print { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! println { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! eprint { ($($all:tt)*) => { { __show!($($all)*); } }; }
macro_rules! eprintln { ($($all:tt)*) => { { __show!($($all)*); } }; }
// With no block of their own, these keep their temporaries to the end of the caller's statement.
// A `let` extends those of `format_args!`, and the `.0` keeps it from doing so for `write!`.
macro_rules! format_args { ($($all:tt)*) => { $crate::any(__show!($($all)*)) }; }
macro_rules! write { ($to:expr $(, $($all:tt)*)?) => { ($crate::unseen(&mut $to, __show!($($($all)*)?)),).0 }; }
macro_rules! writeln { ($($all:tt)*) => { write!($($all)*) }; }
macro_rules! format { ($($all:tt)*) => { { __show!($($all)*); $crate::string::String::new() } }; }
macro_rules! dbg {
    () => { () };
    ($value:expr $(,)?) => { match $value { value => { $crate::touch(&value); value } } };
    ($($value:expr),+ $(,)?) => { ($(dbg!($value),)+) };
}

macro_rules! stringify { ($($any:tt)*) => { "" }; }
macro_rules! concat { ($($any:tt)*) => { "" }; }
macro_rules! env { ($($any:tt)*) => { "" }; }
macro_rules! file { () => { "" }; }
macro_rules! module_path { () => { "" }; }
macro_rules! include_str { ($($any:tt)*) => { "" }; }
macro_rules! include_bytes { ($($any:tt)*) => { b"" }; }
macro_rules! option_env { ($($any:tt)*) => { $crate::any() }; }
macro_rules! line { () => { $crate::any() }; }
macro_rules! column { () => { $crate::any() }; }
macro_rules! offset_of { ($($any:tt)*) => { $crate::any() }; }
macro_rules! is_x86_feature_detected { ($($any:tt)*) => { $crate::any() }; }
macro_rules! is_aarch64_feature_detected { ($($any:tt)*) => { $crate::any() }; }
macro_rules! is_riscv_feature_detected { ($($any:tt)*) => { $crate::any() }; }
// A configuration that gets here is never run. Among items, the call is passed over.
macro_rules! compile_error { ($($any:tt)*) => { $crate::abort() }; }

macro_rules! try { ($result:expr $(,)?) => { $result? }; }
macro_rules! ready {
    ($poll:expr $(,)?) => { match $crate::unseen($poll) { value if $crate::any() => value, _ => return $crate::any() } };
}
macro_rules! matches {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(,)?) => { match $value { $pattern $(if $guard)? => true, _ => false } };
}
macro_rules! addr_of { ($place:expr $(,)?) => { &raw const $place }; }
macro_rules! addr_of_mut { ($place:expr $(,)?) => { &raw mut $place }; }
// The block moves the value, and the struct lets a `let` extend its life.
macro_rules! pin { ($value:expr $(,)?) => { $crate::pin::Pin { _pointer: &mut { $value } } }; }

macro_rules! thread_local {
    ($($(#[$attribute:meta])* $vis:vis static $name:ident: $ty:ty = $value:expr);* $(;)?) => {
        $(__lazy! { $(#[$attribute])* $vis $name: thread::LocalKey<$ty> = $value })*
    };
}
// A static whose value is computed on first use. That code is also checked as a function, in case no use is followed.
macro_rules! __lazy {
    ($(#[$attribute:meta])* $vis:vis $name:ident: $module:ident::$holder:ident<$ty:ty> = $value:expr) => {
        $(#[$attribute])* $vis static $name: $crate::$module::$holder<$ty> = {
            fn $name() -> $ty { $value }
            $crate::$module::$holder::new($name)
        };
    };
}
