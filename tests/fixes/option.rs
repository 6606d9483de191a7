//! An `Option` that is consumed while a pointer into it lives on.

use super::program::*;

#[test]
fn a_closure_borrows_the_value() {
    for call in [
        "map_or(null(), |it| it.as_ptr())",
        "map(|it| it.as_ptr()).unwrap_or(null())",
        "map_or_else(null, |it| { it.as_bytes_with_nul().as_ptr().cast() })",
        "map_or(null(), |it: «→&»CString| it.as_ptr())",
    ] {
        check_body(&format!("let text = name.map(make);\nshow(text«→.as_ref()».{call});"));
    }
}

#[test]
fn the_type_is_followed_through_the_ways_that_options_are_made() {
    for value in [
        "name.map(CString::new).transpose().ok()?",
        "match name { None => None, Some(name) => Some(CString::new(name).unwrap()) }",
        "name.and_then(|name| CString::new(name).ok())",
    ] {
        check_body(&format!(
            "let name = {value};\nlet name = name«→.as_ref()».map_or(null(), |it| it.as_ptr());\nshow(name);"
        ));
    }
}

#[test]
fn a_pointer_for_writing_makes_the_variable_mutable() {
    check_body(
        "let «→mut »bytes = name.map(|_| vec![1u8, 0]);
        shout(bytes«→.as_mut()».map_or(null_mut(), |«mut →»it| it.as_mut_ptr()).cast());",
    );
    check_body(
        "let «→mut »bytes = name.map(|_| vec![1u8, 0]);
        let raw = match bytes { Some(«mut →ref mut »it) => it.as_mut_ptr(), None => null_mut() };
        shout(raw.cast());",
    );
}

#[test]
fn a_pattern_borrows_the_value_once_for_all_its_uses() {
    check_body(
        "let text = name.map(make);
        let raw = match text { Some(«→ref »it) => it.as_ptr(), None => null() };
        if many() { show(raw); } else { libc::puts(c\"b\".as_ptr()); show(raw); }",
    );
    check_in(
        "2015",
        &running(
            "",
            "let text = name.map(make);
            let raw = if let Some(«→ref »it) = text { it.as_ptr() } else { null() };
            show(raw);",
        ),
    );
}

#[test]
fn an_option_that_is_a_temporary_gets_a_variable_if_it_needs_one() {
    check_body("show(name.map(make)«→.as_ref()».map_or(null(), |it| it.as_ptr()));");
    check_body(
        "«→let raw_owner = name.map(make);
        »let raw = «name.map(make)→raw_owner.as_ref()».map_or(null(), |it| it.as_ptr());
        show(raw);",
    );
    check_body(
        "«→let raw_owner = CString::new(name?);\n»let raw = match «CString::new(name?)→raw_owner» {
        Ok(«→ref »it) => it.as_ptr(), Err(_) => return None };
        show(raw);",
    );
}

#[test]
fn an_owner_that_is_made_in_the_closure_is_kept_in_an_option() {
    check_body(
        "«→let raw_owner = name.map(|it| make(it));
        »let raw = «name→raw_owner.as_ref()».map_or(null(), |it| «make(it)→it».as_ptr());
        show(raw);",
    );
}

#[test]
fn wrappers_boxes_and_copies_are_borrowed_too() {
    check(&running(
        TEXT,
        "let text = name.map(|_| Text::new());\nshow(text«→.as_ref()».map_or(null_mut(), |it| it.raw));",
    ));
    check_body(
        "let boxed = name.map(|_| Box::new([0u8; 2]));
        show(boxed«→.as_ref()».map_or(null(), |it| &*«→*»it as *const [u8; 2]).cast());",
    );
    check_body(
        "let «→mut »bytes = name.map(|_| [1u8, 0]);
        shout(bytes«→.as_mut()».map_or(null_mut(), |«mut →»it| &mut «→*»it as *mut [u8; 2]).cast());",
    );
}

#[test]
fn a_copy_that_is_used_again_is_not_aliased() {
    let call = "shout(bytes.map_or(null_mut(), |mut it| &mut it as *mut [u8; 2]).cast());";
    check_unfixed_body(&format!("let bytes = name.map(|_| [1u8, 0]);\n{call}\nprintln!(\"{{bytes:?}}\");"));
    check_unfixed_body(&format!("let bytes = name.map(|_| [1u8, 0]);\nfor _ in 0..2 {{ {call} }}"));
}

#[test]
fn a_field_is_borrowed_unless_it_is_set_again() {
    let program = |call: &str, then: &str| {
        let items = format!(
            "pub struct Named {{ name: Option<CString>, size: i32 }}
            pub unsafe fn print(mut named: Named) {{
            let raw = named.name{call}.map_or(null(), |it| it.as_ptr());
            {then}
            show(raw);
            }}"
        );
        running(&items, "print(Named { name: name.map(make), size: 0 });")
    };
    check(&program("«→.as_ref()»", "named.size = 1;"));
    check_unfixed(&program("", "named.name = None;"));
}

#[test]
fn a_variable_that_is_set_again_does_not_keep_its_value() {
    check_unfixed(
        "pub unsafe fn print(mut text: Option<CString>) {
        let raw = text.map_or(null(), |it| it.as_ptr());
        text = None;
        show(raw);
        }
        fn main() {}",
    );
}

#[test]
fn a_closure_that_needs_the_value_itself_is_left_alone() {
    let start = "let text = name.map(make);";
    check_unfixed_body(&format!("{start}\nshow(text.map_or(null(), |it| {{ let own: CString = it; own.as_ptr() }}));"));
    check_unfixed(&running(
        "fn raw(text: CString) -> *const c_char { text.as_ptr() }",
        &format!("{start}\nshow(text.map_or(null(), raw));"),
    ));
}

#[test]
fn nothing_is_borrowed_that_would_still_die_too_soon_or_that_a_closure_has_captured() {
    check_unfixed_body("let raw = { let text = name.map(make); text.map_or(null(), |it| it.as_ptr()) };\nshow(raw);");
    check_unfixed(
        "pub fn raw(text: Option<CString>) -> *const c_char { text.map_or(null(), |it| it.as_ptr()) }\nfn main() {}",
    );
    check_unfixed_body(
        "let text = name.map(make);
        let later: Box<dyn FnOnce() + 'static> = Box::new(|| { show(text.map_or(null(), |it| it.as_ptr())); });
        later();",
    );
}

#[test]
fn an_owner_with_a_borrow_does_not_live_longer() {
    let items = "pub struct Row<'a>(*mut c_char, &'a mut i32);
        impl Drop for Row<'_> { fn drop(&mut self) { unsafe { text_free(self.0) }; } }
        fn row(count: &mut i32) -> Option<Row<'_>> { Some(Row(unsafe { text_new() }, count)) }";
    check_unfixed(&running(
        items,
        "let mut count = 0;\nlet row = row(&mut count);\nshow(row.map_or(null_mut(), |it| it.0));\ncount += 1;",
    ));
}
