//! An owner that is given up for a function which only uses its pointer.

use super::program::*;

#[test]
fn a_function_that_takes_a_const_pointer_is_lent_the_string() {
    check_body("let text = make(name?);\nshow(text.«into_raw→as_ptr»());");
    check_body("libc::puts(CString::new(name?).unwrap().«into_raw→as_ptr»() as *const _);");
    check_body("let text = make(name?);\nlibc::printf(c\"%s\".as_ptr(), text.«into_raw→as_ptr»());");
    check_body("let text = make(name?);\nshow(«CString::into_raw(text)→text.as_ptr()»);");
}

#[test]
fn a_pointer_in_a_variable_keeps_its_type() {
    check_body(
        "«→let raw_owner = make(name?);\n»let raw: *mut c_char = «make(name?).into_raw()→raw_owner.as_ptr().cast_mut()»;
        show(raw);
        libc::puts(raw);",
    );
}

#[test]
fn a_function_that_may_write_gets_bytes_that_can_be_written() {
    check_body(
        "let text = make(name?);
        «→let mut owner = text.as_bytes_with_nul().to_vec();
        »shout(«text.into_raw()→owner.as_mut_ptr().cast::<c_char>()»);",
    );
    check_body(
        "let text = make(name?);
        «→let mut cursor_owner = text.as_bytes_with_nul().to_vec();
        »let mut cursor = «text.into_raw()→cursor_owner.as_mut_ptr().cast::<c_char>()»;
        parse(&mut cursor);",
    );
}

#[test]
fn a_box_lends_the_address_of_its_content() {
    check_body(
        "let «→mut »bytes = Box::new([1u8, 0]);\nshout(«Box::into_raw(bytes)→ptr::addr_of_mut!(*bytes)».cast());",
    );
    check_body(
        "«→let mut raw_owner = Box::new([1u8, 0]);
        »let raw = «Box::into_raw(Box::new([1u8, 0]))→ptr::addr_of_mut!(*raw_owner)»;
        shout(raw as *mut _);",
    );
}

#[test]
fn a_wrapper_lends_the_field_that_it_gave_up() {
    let giver = "impl Text { pub fn release(self) -> *mut c_char { let raw = self.raw; std::mem::forget(self); raw } }";
    let body = "let text = Text::new();\nshow(text.«release→as_ptr»());";
    check(&running(&format!("{TEXT}{giver}"), body));
    let without_getter = TEXT.replace("{ self.raw }", "{ self.raw.wrapping_add(1) }");
    check_unfixed(&running(&format!("{without_getter}{giver}"), &sides(body)[0]));
}

#[test]
fn a_pointer_that_something_may_keep_stays_given_up() {
    let items = "unsafe extern \"C\" { fn unknown(text: *mut c_char); }
        static mut KEPT: *mut c_char = null_mut();
        static mut OPTIONS: *mut Options = null_mut();";
    for other in [
        "unknown(raw)",
        "KEPT = raw",
        "libc::putenv(raw)",
        "keep_if(raw, 1)",
        "set_name(OPTIONS, raw)",
        "KEPT = libc::strchr(raw, 1)",
        "drop(CString::from_raw(raw))",
    ] {
        check_unfixed(&running(
            items,
            &format!("let raw = make(name?).into_raw();\nif many() {{ {other}; }} else {{ show(raw); }}"),
        ));
    }
}

#[test]
fn a_pointer_that_is_lost_at_an_early_exit_is_lent_on_every_path() {
    check_body(
        "let text = make(name?);
        let raw = text.«into_raw()→as_ptr().cast_mut()»;
        show(raw);
        many().then_some(())?;
        show(raw);",
    );
}

#[test]
fn a_captured_owner_stays_moved() {
    check_unfixed_body("let text = make(name?);\nlet later = || { show(text.into_raw()); };\nlater();");
}
