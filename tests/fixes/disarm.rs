//! A function that frees or returns the pointer of an owner, and lets the owner's `Drop` run too.

use super::program::*;

const THIS: &str = "«→let this = std::mem::ManuallyDrop::new(self);\n»";

/// `Text` with these methods, and a program that does this with a new one.
fn with_methods(methods: &str, body: &str) -> String {
    running(&format!("{TEXT}impl Text {{\n{methods}\n}}"), &format!("let text = Text::new();\n{body}"))
}

fn closing(body: &str) -> String {
    with_methods(&format!("pub fn close(self) -> Option<()> {{\n{body}\n}}"), "text.close();")
}

fn giving_up(body: &str) -> String {
    let method = format!("pub fn into_raw(self) -> *mut c_char {{\n{body}\n}}");
    with_methods(&method, "let raw = text.into_raw();\nshow(raw);\ntext_free(raw);")
}

#[test]
fn a_close_keeps_the_drop_from_running() {
    check(&closing(&format!("{THIS}unsafe {{ text_free(«self→this».raw) }};\nNone")));
    check(&closing(&format!(
        "{THIS}if unsafe {{ text_free(«self→this».as_ptr()) }} != 0 {{ return None; }}\nSome(())"
    )));
    check(&closing(&format!(
        "{THIS}if !«self→this».raw.is_null() {{ unsafe {{ text_free(«self→this».raw) }}; }}\nNone"
    )));
    check(&closing("let raw = self.raw;\n«→std::mem::forget(self);\n»unsafe { text_free(raw) };\nNone"));
}

#[test]
fn another_function_than_that_of_the_drop_must_always_free_the_pointer() {
    check(&closing(&format!("{THIS}unsafe {{ text_finish(«self→this».raw) }};\nNone")));
    check(&closing(&format!("{THIS}unsafe {{ libc::free(«self→this».raw.cast()) }};\nNone")));
    check_unfixed(&closing("unsafe { text_free_if(self.raw, many() as i32) };\nNone"));
}

#[test]
fn an_earlier_exit_still_drops_the_owner() {
    check(&closing(&format!(
        "unsafe {{\nshow(self.raw);\nmany().then_some(())?;\n{THIS}text_free(«self→this».raw);\nNone\n}}"
    )));
}

#[test]
fn a_close_that_takes_the_address_of_the_field_gets_a_mutable_wrapper() {
    check(&with_methods(
        "pub fn close(«mut →»self) {
        «→let mut this = std::mem::ManuallyDrop::new(self);\n»unsafe { text_clear(&mut «self→this».raw) }\n}",
        "text.close();",
    ));
}

#[test]
fn into_raw_keeps_the_drop_from_running() {
    check(&giving_up(&format!("{THIS}«self→this».raw")));
    check(&giving_up("let raw = self.as_ptr();\n«→std::mem::forget(self);\n»raw"));
    check(&running(
        &format!(
            "{TEXT}impl From<Text> for *mut c_char {{ fn from(text: Text) -> Self {{
            «→let text = std::mem::ManuallyDrop::new(text);\n»text.raw\n}} }}
            pub struct Outer(Text, usize, std::marker::PhantomData<u8>);
            impl Outer {{ pub fn into_raw(self) -> *mut c_char {{\n{THIS}«self→this».0.raw\n}} }}"
        ),
        "text_free(Text::new().into());\ntext_free(Outer(Text::new(), 0, std::marker::PhantomData).into_raw());",
    ));
}

#[test]
fn the_path_fits_the_imports_and_the_edition() {
    let with = |path: &str| giving_up(&format!("«→let this = {path}::new(self);\n»«self→this».raw"));
    check(&format!("use std::mem;\n{}", with("mem::ManuallyDrop")));
    check(&format!("use std::mem::{{ManuallyDrop, swap}};\n{}", with("ManuallyDrop")));
    check(&format!("#[cfg(windows)]\nuse std::mem;\n{}", with("std::mem::ManuallyDrop")));
    check(&format!("mod other {{ pub mod mem {{}} }}\nuse other::mem;\n{}", with("std::mem::ManuallyDrop")));
    check_in("2015", &with("::std::mem::ManuallyDrop"));
    check(&format!("// The crate may be `no_std`.\n{}", with("::core::mem::ManuallyDrop")));
}

#[test]
fn an_owner_is_not_forgotten_if_its_drop_does_more() {
    let program = giving_up("self.raw");
    let with_field = |field: &str, value: &str| {
        program
            .replace("raw: *mut c_char }", &format!("raw: *mut c_char, other: {field} }}"))
            .replace("Text { raw: unsafe", &format!("Text {{ other: {value}, raw: unsafe"))
    };
    check_unfixed(&with_field("String", "String::new()"));
    check_unfixed(&with_field("std::sync::mpsc::Sender<()>", "std::sync::mpsc::channel().0"));
    for more in ["println!(\"dropped\");", "many();"] {
        check_unfixed(&program.replace("fn drop(&mut self) {", &format!("fn drop(&mut self) {{ {more}")));
    }
}

#[test]
fn an_owner_is_not_forgotten_on_a_path_that_keeps_the_pointer() {
    check_unfixed(&closing("if many() { unsafe { text_free(self.raw) }; }\nNone"));
    check_unfixed(&closing("let _ = many() && unsafe { text_free(self.raw) } == 0;\nNone"));
    check_unfixed(&closing("let _ = (many().then_some(())?, unsafe { text_free(self.raw) });\nNone"));
}

#[test]
fn an_owner_that_is_borrowed_or_moved_on_stays_as_it_is() {
    check_unfixed(&closing("let raw = &self.raw;\nunsafe { text_free(*raw) };\nNone"));
    check_unfixed(&closing("unsafe { text_free(self.raw) };\ndrop(self);\nNone"));
    check_unfixed(&with_methods("pub fn close(&mut self) { unsafe { text_free(self.raw) }; }", "{ text }.close();"));
}

#[test]
fn a_pointer_that_is_only_lent_is_not_handed_over() {
    check_unfixed(&with_methods("pub fn view(self) -> *const c_char { self.raw }", ""));
    check_unfixed(&with_methods("pub fn rest(self) -> *mut c_char { unsafe { libc::strchr(self.raw, 1) } }", ""));
}
