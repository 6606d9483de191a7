//! Input that is far larger, deeper or more tangled than any program. Each costs only itself.
#![cfg(unix)]

use crate::sandbox::*;

const MANY: usize = 100_000;

/// The start of a function that has a finalised volatile, `text`.
const START: &str = "pub fn awkward() { unsafe {
    let text = cvol::Vol::new(libc::strdup(c\"a\".as_ptr()));
    text.set_final(libc::free);";

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

fn function(statements: &str) -> String {
    format!("{START}\n{statements}\n{CALL} }} }}\n")
}

/// Lints the module beside a leak, with 2 GB of address space and a minute of CPU time, which is
/// for an unoptimised build. The leak must be found, and the module skipped for `reason` or not at
/// all. Returns the number of findings in the module.
#[track_caller]
fn check(module: &str, reason: Option<&str>) -> usize {
    let sandbox = Sandbox::package(&format!("{LEAK}mod awkward;"));
    sandbox.write("src/awkward.rs", format!("use super::*;\n{module}"));
    let script = "ulimit -v 2000000; ulimit -t 60; exec finalint check --format json";
    let run = Run::of(sandbox.command("sh").args(["-c", script]));
    let run = run.ends(1, if reason.is_some() { "skipped: src/awkward.rs" } else { "" });
    let report = run.json();
    let reasons: Vec<_> = list(&report["skipped"]).iter().map(|skip| text(&skip["reason"])).collect();
    assert!(reasons.iter().all(|given| reason.is_some_and(|wanted| given.contains(wanted))), "{reasons:?}");
    let (own, other): (Vec<_>, Vec<_>) = list(&report["findings"]).iter().partition(|it| it["path"] != "src/lib.rs");
    assert_eq!(other.len(), 1, "{}", run.stdout);
    own.len()
}

#[test]
fn deep_brackets_are_refused() {
    check(&function(&format!("let x = {}1{};", "(".repeat(MANY), ")".repeat(MANY))), Some("nesting limit"));
    check(&function(&format!("{}{}", "{ a();".repeat(MANY), "}".repeat(MANY))), Some("nesting limit"));
    check(&format!("{}{}", "mod a {".repeat(MANY), "}".repeat(MANY)), Some("nesting limit"));
    assert_eq!(check(&function(&format!("{}{}", "{ a();".repeat(200), "}".repeat(200))), None), 1);
}

#[test]
fn a_long_chain_of_methods_is_refused() {
    check(&function(&format!("let x = text{};", ".clone()".repeat(MANY))), Some("nesting limit"));
}

fn chain_of_functions(length: usize) -> String {
    let signature = "(text: &cvol::Vol<*mut i8>)";
    let links = lines(length, |number| format!("unsafe fn f{number}{signature} {{ f{}(text) }}", number + 1));
    format!("{links}unsafe fn f{length}{signature} {{ {CALL} }}\n{START} f0(&text); }} }}")
}

#[test]
fn a_long_chain_of_functions_is_refused() {
    check(&chain_of_functions(MANY), Some("call depth limit"));
    assert_eq!(check(&chain_of_functions(1_000), None), 1);
}

#[test]
fn independent_branches_hide_no_fault() {
    let set = lines(300, |number| format!("let mut flag{number} = false; if coin() {{ flag{number} = true; }}"));
    let test = lines(300, |number| format!("if flag{number} {{ libc::puts(text.get()); }}"));
    assert_eq!(check(&format!("{START}\n{set}{test} }} }}"), None), 0);
    assert_eq!(check(&function(&format!("{set}{test}")), Some(" limit")), 1);
    assert_eq!(check(&function(&"if coin() { libc::puts(text.get()); }\n".repeat(300)), None), 1);
}

#[test]
fn a_macro_that_never_ends_is_refused() {
    for rule in ["() => { again!(); again!(); }", "($($all:tt)*) => { again!(a $($all)* $($all)*); }"] {
        let module = format!("macro_rules! again {{ {rule} }}\nagain!();\n{}", function("again!();"));
        assert_eq!(check(&module, Some("macro expansion limit")), 1);
    }
}

#[test]
fn cycles_of_names_end() {
    let cycles = "#[path = \"awkward.rs\"] mod again;
        mod a { pub use super::b::*; pub use super::b::X as Y; }
        mod b { pub use super::a::*; pub use super::a::Y as X; }
        type P = Q; type Q = P; struct S(S, P); const K: i32 = K;";
    assert_eq!(check(&format!("{cycles}\n{}", function("let x: P = a::Y(K); let s: S = b::z(); s.0.y();")), None), 1);
}

#[test]
fn text_that_is_not_rust_is_named() {
    check(&format!("{START} {} }} }}", "a b . , => let if ".repeat(5_000)), Some("syntax error"));
    assert_eq!(check(&function("let = . ;"), Some("syntax error")), 1);
}

#[test]
fn an_unfinished_item_ends_with_its_block() {
    let unfinished =
        "pub fn before() { unsafe { libc::free(libc::malloc(SIZE)); const SIZE: usize = size() } let _ = 0; }";
    assert_eq!(check(&format!("{unfinished}\n{}", function("")), Some("syntax error")), 1);
}

#[test]
fn names_with_many_sides_end() {
    let step = |number: usize| {
        let sides = lines(3, |side| {
            format!("#[cfg(v{number} = \"{side}\")] pub mod m{} {{ pub use super::m{number}::*; }}", number + 1)
        });
        let alias = |cfg: &str| format!("#[cfg({cfg})] pub type T{} = (T{number}, &'static T{number});", number + 1);
        format!("{sides}{}{}", alias(&format!("a{number}")), alias(&format!("not(a{number})")))
    };
    let names = format!("pub mod m0 {{ pub fn f() {{}} }} pub type T0 = u8; {}", lines(200, step));
    let twins = lines(2_000, |number| format!("#[cfg(b{number})] use m{}::f;", number % 200));
    let user = format!("pub fn typed(_: T200) {{ m200::f(); f(); }}\n{}", function("m200::f();"));
    assert_eq!(check(&format!("{names}{twins}{user}"), None), 1);
}

#[test]
fn many_unfinished_items_cost_only_themselves() {
    for line in ["const a: <", "fn f() ->", "type A = a::", "fn f() { g(", "#[a]", "unsafe", "a::", "}"] {
        let module = format!("{};\n{}", lines(MANY / 5, |_| line.to_owned()), function(""));
        assert_eq!(check(&module, Some("syntax error")), 1, "{line}");
    }
}

#[test]
fn the_size_of_a_package_changes_no_trace() {
    let library = "pub struct Stream(*mut libc::FILE);
        impl Stream {
            pub fn close(&mut self) -> Result<(), i32> {
                let status = unsafe { libc::fclose(self.0) };
                match status { 0 => Ok(()), 1 => Err(10), 2 => Err(20), 3 => Err(30), 4 => Err(40), _ => Err(0) }
            }
        }
        impl Drop for Stream { fn drop(&mut self) { unsafe { libc::fclose(self.0) }; } }
        pub fn run() {
            let mut stream = Stream(unsafe { libc::tmpfile() });
            let _ = stream.close();
        }\n";
    let findings = |padding: &str| Sandbox::package(&format!("{library}{padding}")).json("")["findings"].clone();
    let small = findings("");
    assert_eq!(list(&small).len(), 1);
    assert_eq!(findings(&"// padding\n".repeat(7_000)), small);
}

#[test]
fn a_skipped_call_may_wrap_a_code() {
    let library = r#"unsafe extern "C" { fn close_text(text: *mut u8) -> i32; }
        #[derive(PartialEq)] pub enum Code { Again, Other(i32) }
        pub struct Error { code: Code, message: &'static str }
        pub fn error(code: Code) -> Error {
            let message = match code { Code::Other(1) => "a", Code::Other(2) => "b", Code::Other(3) => "c", _ => "d" };
            Error { code, message }
        }
        pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
        pub fn close(text: Text) {
            let detail = unsafe { close_text(text.0) };
            if detail == 0 || error(Code::Other(detail)).code != Code::Other(11) {
                std::mem::forget(text)
            }
        }"#;
    let sandbox = Sandbox::package(library);
    sandbox.write("finalint.toml", "contracts.close_text.params.1 = { effect = 'frees', when.result_not = 11 }");
    assert_eq!(sandbox.json("")["findings"][0]["confidence"], "possible");
}

#[test]
fn many_states_times_many_outcomes_are_thinned() {
    let flags = |count| lines(count, |n| format!("let mut flag{n} = 0; if coin() {{ flag{n} = 1; }}"));
    let callee = format!("unsafe fn many() -> [i32; 5] {{ {} [flag0, flag1, flag2, flag3, flag4] }}", flags(5));
    let uses = "let all = many(); libc::printf(text.get(), flag0, flag1, flag2, flag3, flag4, flag5, flag6, all);";
    assert_eq!(check(&format!("{callee}\n{}", function(&(flags(7) + uses))), None), 1);
}
