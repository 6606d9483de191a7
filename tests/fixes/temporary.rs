//! A pointer that is taken from a temporary owner.

use super::program::*;

#[test]
fn the_temporary_gets_a_variable_before_its_statement_and_its_comment() {
    check_body(
        "«→let raw_owner = CString::new(name?).unwrap();\n»// Why.
        let raw = «CString::new(name?).unwrap()→raw_owner».as_bytes().as_ptr(); // é
        show(raw.cast());",
    );
    check(&running(TEXT, "«→let raw_owner = Text::new();\n»let raw = «Text::new()→raw_owner».raw;\nshow(raw);"));
    check_body(
        "«→let mut raw_owner = [1u8, 0].iter().map(|it| *it).collect::<Vec<_>>();
        »let raw = «[1u8, 0].iter().map(|it| *it).collect::<Vec<_>>()→raw_owner».as_mut_ptr();
        shout(raw.cast());",
    );
}

#[test]
fn the_new_name_hides_nothing() {
    check_body(
        "let raw_owner = 1;
        «→let raw_owner2 = make(\"a\");\n»let raw = «make(\"a\")→raw_owner2».as_ptr();
        println!(\"{raw_owner}\");
        show(raw);",
    );
    check(&running(
        "const raw_owner: i32 = 1;",
        "«→let raw_owner2 = make(\"a\");\n»let raw = «make(\"a\")→raw_owner2».as_ptr();\nshow(raw);",
    ));
}

#[test]
fn a_value_that_is_made_in_a_branch_is_still_made_there() {
    for edition in ["2015", "2024"] {
        let body = "«→let raw_owner;\n»let raw = if let Some(name) = name {
            «→raw_owner = CString::new(name).ok()?;\n»«CString::new(name).ok()?→raw_owner».as_ptr()
            } else { null() };
            show(raw);";
        check_in(edition, &running("", body));
    }
    check_body(
        "«→let owner;\n»show(match name {
        Some(name) => «make(name).as_ptr()→{ owner = make(name); owner.as_ptr() }»,
        None => null() });",
    );
    check_body(
        "let mut raw = null();
        «→let raw_owner;\n»if name.is_some() { «→raw_owner = make(\"a\"); »raw = «make(\"a\")→raw_owner».as_ptr(); }
        show(raw);",
    );
}

#[test]
fn the_owner_of_a_field_goes_ahead_of_fields_that_cannot_tell() {
    check_body(
        "let first = make(\"a\");
        «→let other_owner = make(\"b\");
        »let options = Options { size: 1, name: first.as_ptr(), other: «make(\"b\")→other_owner».as_ptr() };
        show_options(&options);",
    );
}

#[test]
fn a_variable_of_an_inner_block_is_declared_further_out() {
    check_body(
        "«→let text: CString;\n»let raw = match name {
        Some(name) => { «let text: CString→text» = make(name); text.as_ptr() }
        None => null() };
        show(raw);",
    );
    check_unfixed_body(
        "let text = 1;
        let raw = match name { Some(name) => { let text = make(name); text.as_ptr() } None => null() };
        show(raw);
        println!(\"{text}\");",
    );
}

#[test]
fn nothing_is_moved_ahead_of_code_that_could_tell() {
    let options = |size, name| {
        format!(
            "let options = Options {{ size: {size}, name: {name}.as_ptr(), other: null() }};\nshow_options(&options);"
        )
    };
    check_unfixed_body(&options("show(c\"first\".as_ptr())", "make(\"a\")"));
    let moved = |size| options(size, "CString::new(text).unwrap()");
    check_unfixed_body(&format!("let text = String::new();\n{}", moved("text.len() as i32")));
    check_unfixed_body(&format!(
        "let text = String::new();\nlet view = text.as_str();\n{}",
        moved("view.len() as i32")
    ));
    check_unfixed_body(
        "let mut raw = null();
        let _ = many() && { raw = 0 as _; true } || std::mem::replace(&mut raw, make(\"a\").as_ptr()).is_null();
        show(raw);",
    );
}

#[test]
fn no_variable_is_set_from_a_loop_or_under_a_cfg_or_in_a_macro() {
    check_unfixed_body("let mut raw = null();\nfor _ in 0..2 { raw = make(\"a\").as_ptr(); }\nshow(raw);");
    check_unfixed_body("#[cfg(unix)]\nlet raw = make(\"a\").as_ptr();\n#[cfg(unix)]\nshow(raw);");
    check_unfixed(&running(
        "macro_rules! raw { ($it:expr) => { $it.as_ptr() } }",
        "let raw = raw!(make(\"a\"));\nshow(raw);",
    ));
}

#[test]
fn a_pointer_that_leaves_the_function_has_no_fix() {
    check_unfixed(&running("fn raw(name: &str) -> *const c_char { make(name).as_ptr() }", "show(raw(name?));"));
}

#[test]
fn a_guard_is_not_held_for_longer() {
    let items = "pub struct Locked(*mut c_char, std::sync::MutexGuard<'static, ()>);
        impl Drop for Locked { fn drop(&mut self) { unsafe { text_free(self.0) }; } }
        static LOCK: std::sync::Mutex<()> = std::sync::Mutex::new(());
        fn lock() -> Locked { Locked(unsafe { text_new() }, LOCK.lock().unwrap()) }";
    check_unfixed(&running(items, "let raw = lock().0;\nshow(raw);\nlock();"));
}
