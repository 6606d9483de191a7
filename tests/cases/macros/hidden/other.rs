//! A crate whose macros the lint cannot read.
#[macro_export]
macro_rules! bail { ($why:expr) => { return Err($why.into()) }; }
#[macro_export]
macro_rules! oops { ($why:expr) => { return Err($why.into()) }; }
#[macro_export]
macro_rules! error { ($why:expr) => { return Err($why.into()) }; }
#[macro_export]
macro_rules! fatal { ($why:expr) => { std::process::exit(0) }; }
#[macro_export]
macro_rules! check { ($test:expr) => { if !$test { return Err("failed".into()) } }; }
#[macro_export]
macro_rules! note { ($name:ident = $value:expr) => { drop(&$value) }; ($value:expr) => { drop(&$value) }; }
#[macro_export]
macro_rules! debug { ($($name:ident = $value:expr),*) => { { $(let _ = &$value;)* } }; }
#[macro_export]
macro_rules! c_str { ($text:literal) => { concat!($text, "\0").as_ptr().cast() }; }
