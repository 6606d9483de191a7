//! Valid Rust is never called a syntax error.

use crate::sandbox::*;

/// The leak must be found between `before` and `after`, and nothing skipped.
#[track_caller]
fn is_read(before: &str, after: &str) {
    let report = Sandbox::package(&format!("{before}{LEAK}{after}")).json("");
    assert_eq!(report["skipped"], serde_json::json!([]), "{before}{after}");
    assert_eq!(list(&report["findings"]).len(), 1, "{before}{after}");
}

#[test]
fn front_matter_is_passed_over() {
    is_read("---\n[package]\nname = 'it\"s {'\n---\n", "");
    is_read("#!/usr/bin/env cargo\n\n---- cargo\nnote = \"\"\"\n---\n(\"\"\"\n----\n", "");
}

#[test]
fn rare_statements_are_read() {
    for statement in [
        "let Pair::<u8> { left, .. } = pair;",
        "let Either::<u8, fn() -> u8>::Left { .. } = either else { return };",
        "if let Some::<Vec<u8>>(list) | Wrap::<{ 1 + 1 }>(list) = list {}",
        "let list: Vec::<std::vec::Vec::<u8>> = Vec::<_>::new();",
        "'r#try: loop { break 'r#try }",
        "'r#outer: loop { break 'outer }",
        "Pair { left, .. } = pair;",
        "(Pair { .. }, [Pair::<u8> { left: _, .. }, ..]) = pairs;",
        "let Duo { 1: second, 0: first } = Duo { 0: a, 1: b };",
        "let range = (..=end, &all[..=1], 0..=2); match a { ..=5 | 7..=9 => {} _ => {} }",
        "let a = 'outer: loop { if b { break 'outer &c } else { break *d } };",
        "let ranges = ([a]..[b], x..=(y), ..(z), loop { break (a, b) });",
        "let row: Row<-5, 5> = row; let less = a<-5; let any: Box<dyn 'a + Any> = any;",
        "if async { true }.await {}",
        "paste::paste! { struct Row<[<'a b>]> { cell: &[<'a b>] str } }",
        "let ranges = ((..=[a, b]), (..[a]), (..(a)), ..=(b), Pair { left, ..(base) }, Pair { ..(base) });",
        "let call = async |x: u8| x;",
        "let call = &async move |x| -> u8 { x };",
        "let call = async || {};",
    ] {
        is_read("", &format!("pub fn rare() {{ {statement} }}"));
    }
}

#[test]
fn rare_items_are_read() {
    for item in [
        "impl<T> Cast<u8> for Row<T, { crate::N }> where T: Sized1<{ crate::N }>, {}",
        "fn row<const N: usize = { 1 + 2 }>() -> Row<{ N }> where Row<{ N }, { N }>: Copy { Row }",
        "trait Wide<const N: usize = { 4 }>: Sized1<{ N }> {}",
        "pub struct Id(pub (crate::A, u8), pub(crate) (u8,), pub(in crate::a) for<'a> fn(&'a u8) -> !);",
        "fn odd<\nconst N: usize,\n#[cfg(unix)] const M: usize,\n>() ->\nimpl Fn() -> u8 + use<N, M>\n{\nfn one() -> u8 { 1 }\none\n}",
        "const LESS: bool = 1 < 2; const _: () = (); static NAMED:\nname!() =\nvalue!();",
        "fn typed() -> type_of!{ a } where *const u8: Copy, for<'a> &'a u8:, { 0 }",
        "unsafe extern { pub safe static A: u8; unsafe fn b(_: u8, rest: ...); type Opaque; }",
        "trait Old { fn unnamed(&self, u8, &mut Vec<u8>); type Item<'a>: ?Sized where Self: 'a; }",
        "enum Code { A = 1 << 2, B = <u8>::MAX as isize, C(u8,) = -1, #[a] D { r#type: <T as U>::V } }",
        "impl<'a, T: ?Sized> !Send for &'a mut (dyn Any + 'a) {} impl dyn Any {} impl<T> <T as U>::V {}",
        "use ::{std::{self as s, *}, core as _}; use *; use {};",
        "struct Row<T>(T) where T: Sized1<{ N }>;",
    ] {
        is_read(item, "");
    }
}
