use super::*;
use crate::session::tests::{Library, package};
use crate::{Session, Settings};

/// The public functions that the last check did not enter.
fn left_out(session: &Session) -> Vec<String> {
    let analysis = session.analysis.as_ref().unwrap();
    let program = &analysis.program;
    let is_left_out = |&id: &FnId| program.is_public(id) && analysis.entries.iter().all(|entry| entry.function != id);
    checked(program).filter(is_left_out).map(|id| program.function_name(id)).collect()
}

/// Every text also has a function `idle`, which must be left out, and is not listed.
#[track_caller]
fn assert_left_out(text: &str, expected: &[&str]) {
    let mut session = Session::new(package(), Settings::default());
    session.analyse(&Library(format!("pub fn idle(list: Vec<u8>) -> usize {{ list.len() }} {text}").into()));
    assert_eq!(left_out(&session), [&["idle"], expected].concat(), "{text}");
}

#[test]
fn safe_code_is_left_out() {
    assert_left_out(
        "pub struct Names(Vec<String>, Option<Box<Names>>);
         impl Drop for Names { fn drop(&mut self) { self.0.clear() } }
         pub fn first(names: &Names) -> Option<&String> { names.0.get(0) }",
        &["Names::drop", "first"],
    );
}

#[test]
fn a_constant_of_a_type_or_of_std_is_no_c_function() {
    assert_left_out("pub fn f() { (char::MAX, std::cmp::Ordering::Less, std::fmt::Error, sys::Kind::File); }", &["f"]);
}

#[test]
fn whatever_is_raw_is_kept() {
    for text in [
        "type Raw = *const u8; pub fn f(raw: Raw) {}",
        "struct Inner(*mut u8); pub enum Outer { A(Option<Inner>) } pub fn f(outer: &[Outer]) {}",
        "pub fn f() { let close = sys::CloseHandle; unsafe { close(3) }; }",
        "#[cfg(unix)] type H = i32; #[cfg(not(unix))] type H = *mut u8; pub fn f(handle: H) {}",
        "pub fn f(slot: &std::sync::atomic::AtomicPtr<u8>) {}",
        "pub fn f(text: String) { text.as_ptr(); }",
        "pub fn f(number: u8) { &raw const number; }",
        "pub fn f(number: u8) { &number as *const u8; }",
        "pub fn f(text: (&str,)) { unsafe { std::mem::transmute::<_, (&'static str,)>(text) }; }",
        "pub fn f(text: String) { std::mem::ManuallyDrop::new(text); }",
        "pub fn f() { unsafe { std::fs::File::from_raw_fd(3) }; }",
        "pub fn f() { cvol::Vol::new(1); }",
        "pub fn f() { cvol::get_sym(1, \"close\"); }",
        "pub fn f() { unsafe { libc::close(3) }; }",
        "pub fn f() { let close = sys::close; }",
        "pub fn f(fd: Option<i32>) { fd.map(sys::CloseThing); }",
        "use sys::SSL_free; pub fn f() { let table = [SSL_free]; table[0](3); }",
        "unsafe extern \"C\" { safe fn stop(); } pub fn f() { || || stop(); }",
    ] {
        assert_left_out(text, &[]);
    }
}

#[test]
fn whatever_may_call_a_kept_function_is_kept() {
    for text in [
        "fn g() { raw() } pub fn f() { g() }",
        "pub fn f() { Some(1).map(|_| raw); }",
        "const C: fn() = raw; pub fn f() { C() }",
        "#[cfg(unix)] fn g() {} #[cfg(not(unix))] fn g() { raw() } pub fn f() { g() }",
        "struct A; impl A { fn run(&self) { raw() } } pub fn f(any: impl Sized) { any.run() }",
        "trait T { fn run() { raw() } } pub fn f<A: T>() { A::run() }",
        "struct A; impl Drop for A { fn drop(&mut self) { raw() } } struct B(A); pub fn f(b: B) {}",
        "struct A; impl Neg for &A { fn neg(self) { raw() } } pub fn f() { -&A; }",
        "struct A; impl Deref for A { fn deref(&self) -> &u8 { raw(); &0 } } pub fn f(a: A) -> u8 { *a }",
        "struct A; impl From<A> for u8 { fn from(a: A) -> u8 { raw(); 0 } } pub fn f() { Some(A).map(Into::into); }",
    ] {
        let text = format!("fn raw() {{ unsafe {{ libc::close(3) }}; }} {text}");
        assert_left_out(&text, &[]);
    }
}

#[test]
fn a_method_of_the_same_name_that_does_not_fit_is_not_called() {
    let raw = "struct A; impl A { fn get(&self) -> *mut u8 {} fn new() -> *mut u8 {} }";
    assert_left_out(&format!("{raw} pub fn f() {{ Vec::new().get(0); }}"), &["f"]);
}

/// `put` is right for `other`, so the call in `clear` is to blame. With `other` left out, `put` would be.
#[test]
fn another_caller_of_a_helper_decides_the_blame() {
    let text = "pub struct Text(*mut u8);
        impl Drop for Text { fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } } }
        fn put<T>(cell: &mut T, value: T) { *cell = value }
        pub fn clear(text: &mut Text) { put(&mut text.0, std::ptr::null_mut()) }";
    let other = "pub fn other() { put(&mut 1, 2) }";
    let blamed = |text: String| {
        let report = Session::new(package(), Settings::default()).check(&Library(text.as_str().into()));
        report.findings.iter().map(|finding| finding.item.clone()).collect::<Vec<_>>()
    };
    assert_eq!(blamed(text.to_owned()), ["put"]);
    assert_eq!(blamed(format!("{text} {other}")), ["clear"]);
}

#[test]
fn an_edited_function_is_read_again() {
    let text = |body: &str| Library(format!("pub fn caller() {{ edited() }} pub fn edited() {{ {body} }}").into());
    let mut session = Session::new(package(), Settings::default());
    session.analyse(&text("1;"));
    assert_eq!(left_out(&session), ["caller", "edited"]);

    session.analyse(&text("&raw const 1;"));
    assert_eq!(session.analysis.as_ref().unwrap().edits, 1);
    assert!(left_out(&session).is_empty());
}
