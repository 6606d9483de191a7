//! What a finding says, and that what a project has stored still matches one that has moved.

use serde_json::{Value, json};

use crate::sandbox::{NONE, Sandbox, list, text};

const OWNER: &str = r#"use std::ffi::c_char;
struct Text(*mut c_char);
impl Drop for Text {
    fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } }
}
fn text() -> Text { Text(unsafe { libc::strdup(c"a".as_ptr()) }) }
"#;

/// The mistake is on line 7. Earlier releases reported lines 9 and 12, under two rules.
const INTO_RAW: &str = "fn into_raw(owner: Text) -> *mut c_char { owner.0 }
pub fn show() {
    unsafe { libc::puts(into_raw(text())) };
}
pub fn discard() {
    unsafe { libc::free(into_raw(text()).cast()) };
}
";

/// The one finding of `code`, which follows `OWNER`.
fn finding(code: &str) -> Value {
    let report = Sandbox::package(&format!("{OWNER}{code}")).json("");
    let [only] = list(&report["findings"]) else { panic!("{report:#}") };
    only.clone()
}

fn steps(finding: &Value) -> Vec<&str> {
    list(&finding["trace"]).iter().map(|step| text(&step["message"])).collect()
}

fn baseline(entries: &[(&str, &str, &str)]) -> String {
    let entry = |&(item, rule, code): &(&str, &str, &str)| json!({ "path": "src/lib.rs", "item": item, "rule": rule, "code": code, "count": 1 });
    json!({ "version": 1, "findings": entries.iter().map(entry).collect::<Vec<_>>() }).to_string()
}

#[test]
fn a_baseline_matches_findings_that_have_moved_and_become_one() {
    let sandbox = Sandbox::package(&format!("{OWNER}{INTO_RAW}"));
    assert_eq!(sandbox.findings(""), ["src/lib.rs:7 double-finalise"]);
    let used = ("show", "use-after-finalise", "libc::puts(into_raw(text()))");
    let freed = ("discard", "double-finalise", "libc::free(into_raw(text()).cast())");
    for entries in [&[used, freed][..], &[used], &[freed]] {
        sandbox.write("known.json", baseline(entries));
        sandbox.run("check --baseline known.json").ends(0, "no findings, 1 in the baseline");
    }

    // Neither another rule nor a mere step of the trace is this finding.
    let step = ("Text::drop", "double-finalise", "libc::free(self.0.cast())");
    sandbox.write("known.json", baseline(&[(used.0, freed.1, used.2), step]));
    assert_eq!(sandbox.findings("--baseline known.json"), ["src/lib.rs:7 double-finalise"]);

    sandbox.run("check --write-baseline known.json").ends(0, "recorded 1 finding");
    assert!(sandbox.read("known.json").contains("owner.0"));
}

#[test]
fn an_old_entry_stands_for_no_more_findings_than_it_counted() {
    let block = "let raw = text().0;\nunsafe { libc::puts(raw) };\n";
    let sandbox = Sandbox::package(&format!("{OWNER}pub fn show() {{\n{block}{block}}}\n"));
    sandbox.write("known.json", baseline(&[("show", "use-after-finalise", "libc::puts(raw)")]));
    assert_eq!(sandbox.findings("--baseline known.json"), ["src/lib.rs:10 use-after-finalise"]);
}

#[test]
fn a_suppression_works_on_the_old_line_and_on_the_new() {
    let allowed = |after: &str, rule: &str| {
        let code = INTO_RAW.replace(after, &format!("{after} // finalint: allow({rule})"));
        Sandbox::package(&format!("{OWNER}{code}")).findings("")
    };
    assert_eq!(allowed("(text())) };", "use-after-finalise"), NONE);
    assert_eq!(allowed(".cast()) };", "double-finalise"), NONE);
    assert_eq!(allowed("owner.0 }", "double-finalise"), NONE);
    assert_eq!(
        allowed("(text())) };", "stale-after-call"),
        ["src/lib.rs:7 double-finalise", "src/lib.rs:9 unused-suppression"]
    );
}

#[test]
fn a_trace_shows_only_a_branch_that_makes_the_fault() {
    let closing = |rest: &str| {
        finding(&format!(
            "pub fn close(flag: bool) {{ let owner = text(); unsafe {{ libc::free(owner.0.cast()) }}; {rest} }}"
        ))
    };
    assert!(steps(&closing("if flag { std::mem::forget(owner) }")).contains(&"on this path, this test fails"));
    assert!(steps(&closing("if flag { println!() }")).iter().all(|step| !step.contains("test")));

    let early = closing("if flag { return } std::mem::forget(owner)");
    assert!(steps(&early).contains(&"`return` leaves early here, and drops `owner`"));
    assert!(text(&early["help"]).ends_with("before the `return` can leave"));
}

#[test]
fn the_help_does_not_offer_the_destructor_of_a_whole_struct_for_its_field() {
    let found = finding(
        "pub struct Frame(*mut ffi::AVFrame);
        impl Drop for Frame { fn drop(&mut self) { unsafe { ffi::av_frame_free(&mut self.0) } } }
        impl Frame { pub fn clear(&mut self) { unsafe { (*self.0).metadata = std::ptr::null_mut() } } }",
    );
    assert!(text(&found["help"]).starts_with("release what `(*self.0).metadata` holds first"));
    assert!(!text(&found["help"]).contains("av_frame_free"));
}

#[test]
fn the_help_fits_what_the_blamed_function_can_do_with_the_owner() {
    for (code, help) in [
        ("pub fn f(owner: &mut Text) { unsafe { libc::free(owner.0.cast()) } }", "null the field"),
        ("pub fn f(owner: Text) { unsafe { libc::free(owner.0.cast()) } }", "give up `owner`"),
        (
            "pub fn f(o: Text) { let p = o.0; unsafe { libc::free(p.cast()); std::mem::forget(o); libc::puts(p) }; }",
            "do not use the value once `free` has had it",
        ),
        ("pub fn f(owner: Text) -> *mut c_char { owner.0 }", "wrap `owner` in `ManuallyDrop`"),
        ("pub fn f() -> *mut c_char { let owner = text(); owner.0 }", "return `owner` itself"),
        ("pub fn f() { let raw = text().0; unsafe { libc::puts(raw) }; }", "bind this temporary"),
        ("pub fn f() { unsafe { libc::puts(Some(text()).map(|s| s.0).unwrap()) }; }", "the closure takes `s`"),
    ] {
        let found = finding(code);
        assert!(text(&found["help"]).starts_with(help), "{code}: {}", found["help"]);
    }
}
