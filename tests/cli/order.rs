//! A verdict does not depend on what was analysed before it, or on how long a function is.

use serde_json::Value;

use crate::sandbox::*;

const OWNER: &str = "use std::ffi::c_char;
pub struct Name { raw: *mut c_char }
impl Drop for Name { fn drop(&mut self) { unsafe { libc::free(self.raw.cast()) } } }
unsafe extern \"C\" { fn renew(text: *mut *mut c_char, is_slow: i32); }
";

fn report(methods: &[&str], c: &str) -> Value {
    let sandbox = Sandbox::package(&format!("{OWNER}impl Name {{\n{}\n}}", methods.join("\n")));
    sandbox.write("src/renew.c", c);
    sandbox.run("check --format json").json()
}

/// The function and the confidence of each finding.
fn verdicts(report: &Value) -> Vec<(&str, &str)> {
    let mut all: Vec<_> =
        list(&report["findings"]).iter().map(|it| (text(&it["item"]), text(&it["confidence"]))).collect();
    all.sort();
    all
}

#[test]
fn one_costly_call_of_a_c_function_leaves_the_evidence_for_the_others() {
    let helper = |number| format!("static int step{number}(int n) {{ {} return n; }}\n", "n = step(n);".repeat(1_000));
    let helpers: String = (0..60).map(helper).collect();
    let steps: String = (0..60).map(|number| format!("step{number}(0);")).collect();
    let c = format!(
        "{helpers} void renew(char **text, int is_slow) {{ if (is_slow) {{ {steps} }} *text = strdup(*text); }}"
    );
    let quick = "pub fn quick(&mut self) { unsafe { renew(&mut self.raw, 0) } }";
    let slow = "pub fn slow(&mut self) { unsafe { renew(&mut self.raw, 1) } }";
    for methods in [[quick, slow], [slow, quick]] {
        assert_eq!(verdicts(&report(&methods, &c)), [("Name::quick", "certain"), ("Name::slow", "possible")]);
    }
}

/// `ping` is cut off two levels earlier under `deep` than under `shallow`.
#[test]
fn a_summary_that_recursion_cut_short_is_not_used_elsewhere() {
    let ping = "fn ping(&mut self, more: u8) { if more == 0 { self.raw = std::ptr::null_mut() } else { self.pong(more - 1) } }";
    let pong = "fn pong(&mut self, more: u8) { self.ping(more) }";
    let deep = "pub fn deep(&mut self) { self.ping(2) }";
    let shallow = "pub fn shallow(&mut self) { self.ping(1) }";
    for methods in [[ping, pong, deep, shallow], [ping, pong, shallow, deep]] {
        assert_eq!(verdicts(&report(&methods, "")), [("Name::ping", "certain")]);
    }
}

const FILL: &str =
    "pub fn fill(&mut self) { if !self.is_set() { self.raw = unsafe { libc::strdup(c\"a\".as_ptr()) } } }";

fn getter(statements: usize) -> String {
    format!("pub fn is_set(&self) -> bool {{ {} !self.raw.is_null() }}", "other::log(1);".repeat(statements))
}

#[test]
fn a_getter_is_followed_however_long_it_is() {
    assert_eq!(verdicts(&report(&[&getter(2_000), FILL], "")), []);
}

#[test]
fn a_finding_behind_a_call_that_costs_too_much_is_only_possible() {
    let report = report(&[&getter(40_000), FILL], "");
    assert_eq!(verdicts(&report), [("Name::fill", "possible")]);
    assert!(text(&report["findings"][0]["unread"]["message"]).starts_with("`is_set` has too many paths to follow"));
}
