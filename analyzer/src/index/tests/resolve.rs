//! What paths mean. Each row is a path, and what it is from the function `here`.

use super::{Disk, IndexCache, package};
use crate::Edition;
use crate::index::{Namespace, Path, Program, Res};
use crate::syntax::lexer::lex;

/// `app` has the dependency `dep`. A meaning that is declared is shown with its line, and the sides of a name
/// with `|` between them.
#[track_caller]
fn check_in(edition: Edition, app: &str, dep: &str, rows: &[(&str, &str)]) {
    let mut package = package(&["app: dep", "dep"]);
    package.crates[0].edition = edition;
    let program = Disk::of(&[("app/lib.rs", app), ("dep/lib.rs", dep)]).load(&package, &IndexCache::default());
    let (here, _) = program.functions.iter().find(|(_, it)| it.name == program.symbols.intern("here")).unwrap();
    for &(text, expected) in rows {
        let file = program.files.add(None, text.into());
        let path = Path::parse(&lex(text, 0..text.len(), file, &program.symbols).tokens);
        let choices = program.resolve_all(&program.scope(here), &path, Namespace::Value);
        let shown: Vec<_> = choices.iter().map(|choice| show(&program, choice.meaning)).collect();
        assert_eq!(shown.join(" | "), expected, "{text}");
    }
}

#[track_caller]
fn check(app: &str, rows: &[(&str, &str)]) {
    check_in(Edition::E2024, app, "", rows);
}

fn show(program: &Program, res: Res) -> String {
    let name = |sym| program.symbols.text(sym);
    let place = |span| match program.files.locate(span) {
        Some(at) => {
            let line = program.files.text(span.file)[..at.range.start].matches('\n').count() + 1;
            format!("{}:{line}", at.path.parent().unwrap().display())
        }
        None => "model".to_owned(),
    };
    match res {
        Res::Function(id) => format!("fn {}", place(program.functions[id].span)),
        Res::Adt(id) => format!("type {}", place(program.adts[id].span)),
        Res::Variant(id, index) => format!("variant {index} {}", place(program.adts[id].span)),
        Res::Member(id, member) => format!("member {} {}", name(member), place(program.adts[id].span)),
        Res::Dynamic(sym) => format!("dynamic {}", name(sym)),
        Res::External(sym) => format!("external {}", name(sym)),
        Res::Unmodelled(sym) => format!("unmodelled {}", name(sym)),
        other => format!("{other:?}"),
    }
}

#[test]
fn paths_start_from_the_module_or_the_crate() {
    let app = "fn f() {}
        mod a { fn f() {}
            mod b { fn f() {} fn here() {} } }";
    let rows = [("f", "fn app:3"), ("self::f", "fn app:3"), ("super::f", "fn app:2"), ("super::super::f", "fn app:1")];
    check(app, &rows);
    check(app, &[("crate::a::f", "fn app:2"), ("super::super::super::f", ""), ("crate::g", "")]);
}

#[test]
fn a_function_of_windows_sys_is_no_member_of_a_type() {
    let app = "use windows_sys::Win32::System::IO::CancelIo; use windows_sys::Win32::Foundation::*; fn here() {}";
    check(app, &[("CancelIo", "external CancelIo"), ("CloseHandle", "external CloseHandle")]);
}

#[test]
fn imports_rename_nest_and_chain() {
    let app = "mod a { pub fn f() {} pub mod b {
            pub fn g() {} } }
        mod c { pub use crate::a::f as renamed; }
        use {a::b::{self, g as h}, c::renamed}; fn here() {}";
    check(app, &[("renamed", "fn app:1"), ("h", "fn app:2"), ("b::g", "fn app:2"), ("g", "")]);
}

#[test]
fn a_glob_brings_what_is_visible_and_yields_to_an_item() {
    let app = "mod a { pub fn f() {} pub fn g() {} fn hidden() {} }
        use a::*; fn g() {} fn here() {}";
    check(app, &[("f", "fn app:1"), ("g", "fn app:2"), ("hidden", "")]);
}

#[test]
fn cycles_of_imports_end() {
    let app = "mod a { pub use crate::b::*; pub use crate::b::x; } mod b { pub use crate::a::*; pub use crate::a::x;
        pub fn f() {} } fn here() {}";
    check(app, &[("a::x", ""), ("a::f", "fn app:2"), ("a::missing", "")]);
}

#[test]
fn a_body_has_its_own_items_and_sees_those_around_it() {
    let app = "fn f() {} fn g() {}
        fn here() { fn f() {} }";
    check(app, &[("f", "fn app:2"), ("self::f", "fn app:1"), ("g", "fn app:1")]);
}

#[test]
fn types_have_variants_and_members() {
    let app = "enum E { A, B } use E::*;
        struct S; type Alias = S; trait T {} impl S { fn here<P>() {} }";
    check(app, &[("E::B", "variant 1 app:1"), ("A", "variant 0 app:1"), ("Self", "type app:2")]);
    check(app, &[("Alias::new", "member new app:2"), ("<S as T>::f", "member f app:2")]);
    check(app, &[("T::f", "dynamic f"), ("P::f", "dynamic f")]);
}

#[test]
fn the_standard_library_is_its_model() {
    let rows =
        [("Box::new", "member new model"), ("core::mem::forget", "fn model"), ("std::fs::read", "unmodelled read")];
    check("fn here() {}", &rows);
}

#[test]
fn what_was_not_read_may_have_any_name() {
    let app = r#"mod ffi { include!(concat!(env!("OUT_DIR"), "/ffi.rs")); } mod read {}
        mod glob { pub use libc::*; pub fn own() {} } fn here() {}"#;
    check(app, &[("ffi::open", "external open"), ("read::open", ""), ("libc::free", "external free")]);
    check(app, &[("glob::free", "external free"), ("glob::own", "fn app:2"), ("libc::File::new", "dynamic new")]);
}

#[test]
fn a_name_has_a_side_for_each_configuration_that_the_caller_is_in() {
    let sides = "#[cfg(unix)] mod imp { pub fn f() {} }
        #[cfg(windows)] mod imp { pub fn f() {} }";
    check(&format!("{sides} fn here() {{}}"), &[("imp::f", "fn app:1 | fn app:2")]);
    check(&format!("{sides} #[cfg(windows)] fn here() {{}}"), &[("imp::f", "fn app:2")]);
}

#[test]
fn the_cfgs_of_two_crates_are_compared_by_meaning() {
    // The two crates meet the predicates in opposite orders, and so number them differently.
    let dep = "#[cfg(unix)] mod imp { pub fn f() {} }
        #[cfg(windows)] mod imp { pub fn f() {} } pub use imp::f;";
    check_in(Edition::E2024, "use dep::f; #[cfg(windows)] fn here() {}", dep, &[("f", "fn dep:2")]);
}

#[test]
fn a_dependency_is_reached_by_its_name_or_by_its_macro() {
    let dep = "pub fn f() {} #[macro_export] macro_rules! import { () => { use $crate::f as g; } }";
    let app = "extern crate dep as other; other::import!(); fn here() {}";
    let rows = [("dep::f", "fn dep:1"), ("::other::f", "fn dep:1"), ("g", "fn dep:1"), ("dep::missing", "")];
    check_in(Edition::E2024, app, dep, &rows);
}

#[test]
fn imports_of_2015_start_from_the_root() {
    let app = "mod a { pub fn f() {} }
        mod b { mod a { pub fn f() {} } use a::f; fn here() {} }";
    check_in(Edition::E2015, app, "", &[("f", "fn app:1"), ("::a::f", "fn app:1"), ("a::f", "fn app:2")]);
    check_in(Edition::E2018, app, "", &[("f", "fn app:2"), ("::a::f", "external f")]);
}

#[test]
fn a_search_through_a_module_leaves_its_private_globs_alone() {
    let app = r#"include!(concat!(env!("OUT_DIR"), "/bindings.rs"));
        mod formats { use crate::Format::*; fn here() {} }
        pub use formats::*;"#;
    check(app, &[("crate::Format::RGB", "dynamic RGB"), ("RGB", "external RGB")]);
}

#[test]
fn among_many_globs_those_that_lead_to_the_name_are_followed() {
    let app = "pub use { a::*, b::*, c::*, d::*, e::*, passing::* };
        mod a { use crate::hidden::*; mod inner { use crate::*; fn here() {} } }
        mod b { #[cfg(unix)] pub fn f() {} }
        mod c { #[cfg(not(unix))] pub fn f() {} fn private() {} }
        mod d { use crate::unseen::*; }
        mod e {}
        mod passing { pub use crate::far::*; }
        mod far { pub fn g() {} }
        mod hidden { pub fn h() {} }
        mod unseen { pub fn i() {} }";
    check(app, &[("f", "fn app:3 | fn app:4"), ("g", "fn app:8"), ("h", "fn app:9"), ("i", ""), ("private", "")]);
}
