use insta::assert_snapshot;

use crate::Edition;
use crate::index::{CrateRole, testing};
use crate::ir::print;
use crate::lower::Bodies;

/// The closures of the function `f`, and then `f` itself. Bodies are numbered in that order.
fn lowered_in(edition: Edition, source: &str) -> String {
    let program = testing::program_in(edition, source);
    let name = program.symbols.intern("f");
    let (id, _) = program.functions.iter().find(|(_, it)| it.name == name && it.role == CrateRole::Checked).unwrap();
    let mut bodies = Bodies::default();
    super::lower(&program, id, &mut bodies);
    bodies.iter().map(|(_, body)| print::body(&program, body)).collect()
}

fn lowered(source: &str) -> String {
    lowered_in(Edition::E2024, source)
}

/// Each case is a function's body, and the order in which it calls `a`, `b` and `c` and drops their
/// results, which is written `~a`. Variables have the names `x` and `y`.
#[track_caller]
fn check_drops(edition: Edition, cases: &[(&str, &str)]) {
    for (body, expected) in cases {
        let text = lowered_in(edition, &format!("fn f() {{ {body} }} fn a() {{}} fn b() {{}} fn c() {{}}"));
        let mut events = Vec::new();
        for line in text.lines().map(str::trim) {
            if let Some(name) = ["a", "b", "c"].into_iter().find(|name| line.contains(&format!("= call {name}("))) {
                events.push(name.to_owned());
            } else if line.starts_with("drop r")
                && let Some(name @ ("a()" | "b()" | "x" | "y")) = line.split('`').nth(1)
            {
                events.push(format!("~{}", &name[..1]));
            }
        }
        assert_eq!(events.join(" "), *expected, "{body}\n{text}");
    }
}

#[test]
fn variables_are_dropped_last_first() {
    check_drops(
        Edition::E2024,
        &[
            ("let x = a(); let y = b(); c();", "a b c ~y ~x"),
            ("{ let x = a(); } c();", "a ~x c"),
            ("let x; let y = b(); x = a();", "b a ~y ~x"),
            ("let (x, y) = (a(), b()); c();", "a b c ~y ~x"),
        ],
    );
}

#[test]
fn temporaries_end_with_their_statement() {
    check_drops(
        Edition::E2024,
        &[
            ("a().with(&b()); c();", "a b ~b ~a c"),
            ("let _ = a(); c();", "a ~a c"),
            ("let x = a().as_ptr(); c();", "a ~a c ~x"),
            ("if a().is_ready() { c(); }", "a ~a c"),
            ("match a().get() { _ => c() };", "a c ~a"),
        ],
    );
}

#[test]
fn let_keeps_the_temporaries_that_it_borrows() {
    check_drops(
        Edition::E2024,
        &[
            ("let x = &a(); c();", "a c ~x ~a"),
            ("let x = (&a().field, [&b()]); c();", "a b c ~x ~b ~a"),
            ("let x = { &a() as *const _ }; c();", "a c ~x ~a"),
            ("let ref x = a(); c();", "a c ~x ~a"),
            ("let x = Some(&a()); c();", "a c ~x ~a"),
            ("let x = b(&a()); c();", "a b ~a c ~x"),
        ],
    );
}

#[test]
fn edition_2024_drops_the_temporaries_of_a_tail_before_its_variables() {
    let body = "{ let x = b(); a().get() }; c();";
    check_drops(Edition::E2021, &[(body, "b a ~x ~a c")]);
    check_drops(Edition::E2024, &[(body, "b a ~a ~x c")]);
}

#[test]
fn places_and_assignment() {
    assert_snapshot!(lowered("fn f(s: &mut S, p: *mut u8) {\n s.all[1] = *p;\n s.count += 1;\n}"), @r"
    fn f(r0, r1) {
      bb0:
        r2 = declare r0                          // line 1: `s`, scope 0
        r3 = declare r1                          // `p`, scope 0
        r4 = *r3                                 // line 2
        r5 = load.take r4
        r6 = r2.all
        r7 = const 1
        r8 = r6[r7]
        store r8 <- r5
        goto bb1
      bb1:
        r10 = const 1                            // line 3
        r11 = r2.count
        r12 = update.add r11, r10
        goto bb2
      bb2:
        r13 = const ()
        drop scopes 0..                          // line 4
        return r13
    }
    ");
}

#[test]
fn a_question_mark_drops_the_operands_before_it() {
    assert_snapshot!(lowered("fn f(a: A, b: B) -> Option<(A, C)> { Some((a, b?)) }"), @r"
    fn f(r0, r1) {
      bb0:
        r2 = declare r0                          // line 1: `a`, scope 0
        r3 = declare r1                          // `b`, scope 0
        r4 = const ()
        r5 = load.take r2
        r6 = declare.temp r5                     // `a`, scope 5
        r7 = load.take r3
        r8 = declare.temp r7                     // `b?`, scope 3
        if r8 is Result::Ok then bb2 else bb1
      bb1:
        r9 = load.take r8
        drop scopes 0..
        return r9
      bb2:
        r11 = r8.0
        r12 = load.take r11
        r13 = load.resume r6
        r14 = tuple {0: r13, 1: r12}
        r15 = call Option::Some(r14)
        drop r8                                  // `b?`
        r4 = r15
        drop scopes 0..
        return r4
    }
    ");
}

#[test]
fn a_match_moves_nothing_until_its_guard_has_passed() {
    assert_snapshot!(lowered("fn f(o: Option<A>) -> u8 { match o { Some(x) if x.ok => 1, _ => 0 } }"), @r"
    fn f(r0) {
      bb0:
        r1 = declare r0                          // line 1: `o`, scope 0
        r2 = const ()
        r4 = peel r1
        if r4 is Option::Some then bb1 else bb3
      bb1:
        r5 = r4.0
        r6 = load.guard r5
        r7 = declare.temp r6
        r8 = r7.ok
        r9 = load.take r8
        if r9 then bb2 else bb3
      bb2:
        r10 = load.bind r5
        r11 = declare r10                        // `x`, scope 4
        r12 = const 1
        r3 = r12
        drop r11                                 // `x`
        goto bb5
      bb3:
        r14 = const 0
        r3 = r14
        goto bb5
      bb5:
        r2 = r3
        drop scopes 0..
        return r2
    }
    ");
}

#[test]
fn a_jump_drops_the_scopes_that_it_leaves() {
    assert_snapshot!(lowered("fn f(stop: bool) { loop { let x = 1; if stop { break } } }"), @r"
    fn f(r0) {
      bb0:
        r1 = declare r0                          // line 1: `stop`, scope 0
        r2 = const ()
        r3 = const ()
        goto bb1
      bb1 (loop):
        r4 = const 1
        r5 = declare r4                          // `x`, scope 6
        goto bb2
      bb2:
        r6 = const ()
        r7 = const ()
        r8 = load.take r1
        if r8 then bb3 else bb5
      bb3:
        r9 = const ()
        r10 = const ()
        drop scopes 4..
        r3 = r10
        goto bb7
      bb5:
        r6 = r7
        drop r5                                  // `x`
        goto bb1
      bb7:
        r2 = r3
        drop scopes 0..
        return r2
    }
    ");
}

#[test]
fn a_closure_gets_the_addresses_of_what_it_mentions() {
    assert_snapshot!(lowered("fn f(a: A, b: B) -> impl Fn(u8) { move |n| b.field + n }"), @r"
    closure in f(r0, r1) {
      bb0:
        r2 = declare r1                          // line 1: `n`, scope 0
        r3 = capture r0.0
        r4 = r3.field
        r5 = load.take r4
        r6 = load.take r2
        r7 = add r5, r6
        drop scopes 0..
        return r7
    }
    fn f(r0, r1) {
      bb0:
        r2 = declare r0                          // line 1: `a`, scope 0
        r3 = declare r1                          // `b`, scope 0
        r4 = const ()
        r5 = closure body0 {0: r3}
        r4 = r5
        drop scopes 0..
        return r4
    }
    ");
}

#[test]
fn a_path_with_two_meanings_branches_on_its_cfg() {
    let source = "#[cfg(unix)] use std::mem::drop as end; #[cfg(windows)] use std::mem::forget as end;";
    assert_snapshot!(lowered(&format!("fn f(a: A) {{ end(a) }} {source}")), @r"
    fn f(r0) {
      bb0:
        r1 = declare r0                          // line 1: `a`, scope 0
        r2 = const ()
        r3 = load.take r1
        if cfg(unix) then bb1 else bb2
      bb1:
        r5 = call drop(r3)
        r4 = r5
        goto bb5
      bb2:
        if cfg(all(not(unix), windows)) then bb3 else bb4
      bb3:
        r6 = call forget(r3)
        r4 = r6
        goto bb5
      bb4:
        abort
      bb5:
        r2 = r4
        drop scopes 0..
        return r2
    }
    ");
}

#[test]
fn the_variables_of_a_macro_hide_none_of_its_arguments() {
    assert_snapshot!(lowered("macro_rules! m { ($e:expr) => {{ let x = 1; $e }} }\nfn f(x: u8) -> u8 { m!(x) }"), @r"
    fn f(r0) {
      bb0:
        r1 = declare r0                          // line 2: `x`, scope 0
        r2 = const ()
        r3 = const 1
        r4 = declare r3                          // `m!(x)`, scope 4
        goto bb1
      bb1:
        r5 = const ()
        r6 = load.take r1
        r5 = r6
        drop r4                                  // `m!(x)`
        r2 = r5
        drop scopes 0..
        return r2
    }
    ");
}

#[test]
fn an_unread_macro_gets_its_arguments_and_marks_the_path() {
    assert_snapshot!(lowered("fn f(p: *mut u8) -> Option<u8> { other::bail!(p) }"), @r"
    fn f(r0) {
      bb0:
        r1 = declare r0                          // line 1: `p`, scope 0
        r2 = const ()
        r3 = &mut r1
        r4 = call <unseen>(r3)
        if cfg(<assume Leave>) then bb1 else bb4
      bb1:
        r5 = const ?
        r6 = Option::None {}
        drop scopes 0..
        return r6
      bb4:
        abort
    }
    ");
}

#[test]
fn a_broken_statement_spoils_only_itself() {
    assert_snapshot!(lowered("fn f(a: A) -> u8 {\n a.b(+ +);\n 1\n}"), @r"
    fn f(r0) {
      // line 2 is missing: syntax error: the code is analysed as far as it parses
      bb0:
        r1 = declare r0                          // line 1: `a`, scope 0
        r2 = &mut r1
        r3 = call <unseen>(r2)
        if cfg(<assume GoOn>) then bb1 else bb3
      bb1:
        r4 = const ()
        r5 = const 1                             // line 3
        r4 = r5
        drop scopes 0..                          // line 4
        return r4
      bb3:
        abort
    }
    ");
}

/// Each case is a function, and an operation that it must have.
#[test]
fn types_that_are_read_from_the_text() {
    for (function, expected) in [
        ("fn f(a: A) { let h: H = a.into(); }", "call .into(r1) -> H"),
        ("fn f(a: A) -> Option<(u8, H)> { Some((1, a.into())) }", "call .into(r1) -> H"),
        ("fn f(a: impl Into<H>) { a.into(); }", "call .into(r1) -> H"),
        ("fn f(a: A) { g(a.into()) } fn g(_: Vec<H>) {}", "call .into(r1) -> Vec<H>"),
        ("fn f(a: A) -> H { a.into().get() }", "call .into(r1)\n"),
        ("fn f(a: A) { unsafe { std::mem::transmute::<A, H>(a) }; }", "to H"),
        ("fn f(p: P) { p.cast::<std::mem::ManuallyDrop<H>>(); }", "to *mut ManuallyDrop<H>"),
        ("fn f(a: u8) -> *const [bool] { a as *const [bool] }", "cast r3 to *const [bool]"),
    ] {
        let text = lowered(&format!("{function} struct H(*mut u8);"));
        assert!(text.contains(expected), "{function}\n{text}");
    }
}
