//! Which dependencies are read.

use super::{CLOSES, CrateRole, Disk, IndexCache, OWNER, has_function, package, session};

/// The files that are asked for when `app` has this code, and depends on `a` and `b`, and `a` on `c`.
fn read_for(app: &str, a: &str) -> String {
    let disk = Disk::of(&[("app/lib.rs", app), ("a/lib.rs", a), ("b/lib.rs", ""), ("c/lib.rs", "")]);
    disk.load(&package(&["app: a b", "a: c", "b", "c"]), &IndexCache::default());
    disk.asked()
}

#[test]
fn a_dependency_that_nothing_names_is_not_read() {
    assert_eq!(read_for("// a::f()\nfn f() { g(\"b\") }", "use c::*;"), "app/lib.rs");
}

#[test]
fn a_dependency_is_read_wherever_it_is_named() {
    for app in ["use a::f;", "extern crate a as x;", "fn f() { a::g() }", "struct S(::a::T);", "a::m!();"] {
        assert_eq!(read_for(app, ""), "a/lib.rs app/lib.rs", "{app}");
    }
}

#[test]
fn a_dependency_leads_to_those_that_it_names() {
    assert_eq!(read_for("use a::f;", "pub use c::f;"), "a/lib.rs app/lib.rs c/lib.rs");
    // `c` is no dependency of `app`, and `b` none of `a`.
    assert_eq!(read_for("use a::f; use c::g;", "use b::f;"), "a/lib.rs app/lib.rs");
}

#[test]
fn a_dependency_that_only_another_crates_macro_names_is_read() {
    let a = "#[macro_export] macro_rules! open { () => { b::open() } }";
    assert_eq!(read_for("fn f() { a::open!() }", a), "a/lib.rs app/lib.rs b/lib.rs");
}

#[test]
fn a_pasted_name_may_be_any_dependency() {
    assert_eq!(read_for("fn f() { paste::paste! { [<A:lower>]::open() } }", ""), "a/lib.rs app/lib.rs b/lib.rs");
    assert_eq!(read_for("paste::paste! { use [<B:lower>] as sys; }", ""), "app/lib.rs b/lib.rs");
}

#[test]
fn a_macro_may_come_from_a_dependency_that_a_later_file_names() {
    let disk = Disk::of(&[
        ("app/lib.rs", "mod early; mod late;"),
        ("app/early.rs", "crate::late::make!(made);"),
        ("app/late.rs", "pub use a::make;"),
        ("a/lib.rs", "pub use c::make;"),
        ("c/lib.rs", "#[macro_export] macro_rules! make { ($name:ident) => { fn $name() {} } }"),
    ]);
    assert!(has_function(&disk.load(&package(&["app: a", "a: c", "c"]), &IndexCache::default()), "made"));
}

#[test]
fn a_dev_dependency_may_depend_on_the_package() {
    let disk = Disk::of(&[
        ("app/lib.rs", "#[macro_export] macro_rules! make { () => { fn made() {} } } #[cfg(test)] use helper::*;"),
        ("helper/lib.rs", "app::make!();"),
    ]);
    assert!(has_function(&disk.load(&package(&["app: helper", "helper: app"]), &IndexCache::default()), "made"));
}

#[test]
fn a_file_of_an_unnamed_dependency_is_no_stray() {
    let disk = Disk::of(&[("app/lib.rs", ""), ("a/lib.rs", "mod inner;"), ("a/inner.rs", "fn inside() {}")]);
    let mut package = package(&["app: a", "a"]);
    package.rust_files = vec!["app/lib.rs".into(), "a/inner.rs".into()];
    let program = disk.load(&package, &IndexCache::default());
    let inside = program.functions.iter().filter(|&(id, _)| program.function_name(id) == "inside");
    assert_eq!(inside.map(|(_, function)| function.role).collect::<Vec<_>>(), [CrateRole::Dependency]);
}

#[test]
fn a_stray_sees_the_macros_that_the_root_imports() {
    let disk = Disk::of(&[
        ("app/lib.rs", "#[macro_use] extern crate a;"),
        ("app/new.rs", "make!();"),
        ("a/lib.rs", "#[macro_export] macro_rules! make { () => { fn made() {} } }"),
    ]);
    let mut package = package(&["app: a b", "a", "b"]);
    package.rust_files = vec!["app/lib.rs".into(), "app/new.rs".into()];
    assert!(has_function(&disk.load(&package, &IndexCache::default()), "made"));
    assert_eq!(disk.asked(), "a/lib.rs app/lib.rs app/new.rs");
}

#[test]
fn an_edit_to_a_body_may_name_a_dependency_or_stop_doing_so() {
    let package = package(&["app: owner", "owner"]);
    let mut running = session(&package, &IndexCache::default());
    // The library's syntax error is listed only while the library is read.
    let library = format!("{OWNER} struct");
    for (app, count) in [("pub fn run() { }", 0), (CLOSES, 1), ("pub fn run() { }", 0)] {
        let disk = Disk::of(&[("app/lib.rs", app), ("owner/lib.rs", &library)]);
        let report = running.check(&disk);
        assert_eq!((report.findings.len(), report.skipped.len()), (count, count), "{app}");
        assert_eq!(report, disk.check_alone(&package));
    }
}
