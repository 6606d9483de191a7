use std::collections::BTreeSet;
use std::fs;

use finalint_analyzer::Dependency;

use crate::lint::{self, Request};
use crate::paths;

/// Lays out `files`, and compares with `expected` a description of what is discovered from `named`.
/// A file is `path` or `path=text`. A Rust file that is not reported on is in brackets.
#[track_caller]
fn check(files: &[&str], named: &[&str], expected: &str) {
    let scratch = tempfile::tempdir().unwrap();
    let root = paths::resolve(scratch.path());
    for file in files {
        let (name, text) = file.split_once('=').unwrap_or((file, ""));
        fs::create_dir_all(paths::folder_of(&root.join(name))).unwrap();
        fs::write(root.join(name), text).unwrap();
    }
    let request = Request { paths: named.iter().map(|name| root.join(name)).collect(), ..Request::default() };
    let mut errors = BTreeSet::new();
    let (units, selection) = lint::find_units(&request, &mut errors);
    assert_eq!(errors, BTreeSet::new());
    let name = |path| paths::shown_from(&root, path);
    let mut lines = Vec::new();
    for unit in &units {
        let mut line = format!("{}:", name(unit.home.folder()));
        for file in &unit.package.rust_files {
            line += &match selection.contains(file) && !unit.project.excludes(file) {
                true => format!(" {}", name(file)),
                false => format!(" [{}]", name(file)),
            };
        }
        line.extend(unit.package.c_files.iter().map(|file| format!(" {}", name(file))));
        lines.push(line);
        for it in &unit.package.crates {
            let kind = if it.checked { "crate" } else { "read" };
            let mut line = format!("{kind} {} {:?}", name(&it.root), it.edition);
            line.extend(it.dependencies.iter().map(|(key, target)| match target {
                Dependency::Read(root) => format!(" {key}={}", name(root)),
                Dependency::Unread(own) => format!(" {key}={own}"),
                _ => unreachable!(),
            }));
            lines.push(line);
        }
        let skips = unit.skipped.iter();
        lines.extend(skips.map(|skip| format!("skip {} {:?}", name(&skip.path), skip.line)));
    }
    assert_eq!(lines, expected.lines().map(str::trim).collect::<Vec<_>>());
}

const PACKAGE: &str = "Cargo.toml=package = { name = 'my-lib', edition = '2021' }";

#[test]
fn a_named_file_brings_in_every_target() {
    check(
        &[PACKAGE, "build.rs", "src/lib.rs", "src/main.rs", "src/bin/b/main.rs", "src/bin/b/m.rs", "tests/t.rs", "examples/e.rs", "benches/b.rs", "c/a.c"],
        &["tests/t.rs"],
        ".: [benches/b.rs] [build.rs] [examples/e.rs] [src/bin/b/m.rs] [src/bin/b/main.rs] [src/lib.rs] [src/main.rs] tests/t.rs c/a.c
         crate src/lib.rs E2021
         crate src/bin/b/main.rs E2021 my_lib=src/lib.rs
         crate src/main.rs E2021 my_lib=src/lib.rs
         crate tests/t.rs E2021 my_lib=src/lib.rs
         crate examples/e.rs E2021 my_lib=src/lib.rs
         crate benches/b.rs E2021 my_lib=src/lib.rs
         crate build.rs E2021",
    );
}

#[test]
fn the_manifest_overrides_the_layout() {
    let manifest = "Cargo.toml=
        package = { name = 'p', build = 'b.rs', autoexamples = false }
        lib = { name = 'core2', path = './x/../l.rs', edition = '2018' }
        test = [{ name = 'all' }, { name = 'unpublished', path = 'gone.rs' }]
        build-dependencies.cc = '1'";
    check(
        &[manifest, "b.rs", "l.rs", "tests/all.rs", "tests/part.rs", "examples/e.rs"],
        &["."],
        ".: b.rs examples/e.rs l.rs tests/all.rs tests/part.rs
         crate l.rs E2018
         crate tests/all.rs E2015 core2=l.rs
         crate b.rs E2015 cc=cc",
    );
}

#[test]
fn dependencies_are_inherited_renamed_patched_and_followed() {
    check(
        &[
            "Cargo.toml=
             workspace.package.edition = '2018'
             workspace.dependencies.ffi = { package = 'z-sys', path = 'sys' }
             patch.crates-io.base.path = 'base'",
            "app/Cargo.toml=
             package = { name = 'app', edition.workspace = true }
             dependencies = { ffi.workspace = true, vol = { package = 'cvol', path = '../cvol' } }
             dev-dependencies.quick-check = '1'
             target.'cfg(unix)'.dependencies.c = { package = 'libc' }",
            "sys/Cargo.toml=
             package = { name = 'z-sys', edition = '2024' }
             dependencies.base = '1'
             dev-dependencies.app.path = '../app'",
            "base/Cargo.toml=package.name = 'base'\nlib.name = 'low'",
            "cvol/Cargo.toml=package.name = 'cvol'",
            "app/src/lib.rs",
            "sys/src/lib.rs",
            "sys/z.c",
            "base/src/lib.rs",
            "base/b.h",
            "cvol/src/lib.rs",
        ],
        &["app"],
        "app: app/src/lib.rs base/b.h sys/z.c
         crate app/src/lib.rs E2018 c=libc ffi=sys/src/lib.rs quick_check=quick_check vol=cvol
         read sys/src/lib.rs E2024 low=base/src/lib.rs
         read base/src/lib.rs E2015",
    );
}

#[test]
fn a_broken_manifest_or_a_missing_dependency_is_a_skip() {
    check(
        &[
            "a/Cargo.toml=\n[package",
            "a/src/lib.rs",
            "b/Cargo.toml=package.name = 'b'\ndependencies.x.path = 'x'",
            "b/src/lib.rs",
        ],
        &["a", "b"],
        "a: a/src/lib.rs
         crate a/src/lib.rs E2024
         skip a/Cargo.toml Some(2)
         b: b/src/lib.rs
         crate b/src/lib.rs E2015 x=x
         skip b/Cargo.toml None",
    );
}

#[test]
fn a_walk_passes_over_build_output_and_what_git_ignores() {
    let files = [
        PACKAGE,
        ".git/info/exclude=mine.rs",
        ".gitignore=/gen/\n*.out.rs",
        "src/.gitignore=!b.out.rs",
        "mine.rs",
        "gen/g.rs",
        "gen/h.out.rs",
        "src/a.out.rs",
        "src/b.out.rs",
        "src/target/mod.rs",
        "target/t.rs",
    ];
    check(&files, &["."], ".: src/b.out.rs src/target/mod.rs");
    check(&files, &["gen"], ".: gen/g.rs gen/h.out.rs [src/b.out.rs] [src/target/mod.rs]");
    check(&files, &["mine.rs"], ".: mine.rs [src/b.out.rs] [src/target/mod.rs]");
    check(&[".git/HEAD", ".gitignore=v/**", "v/w/a.rs"], &["v"], "v: v/w/a.rs");
}

#[test]
fn excludes_start_at_the_project_and_hold_for_named_files() {
    let files = [
        "target/finalint.toml=exclude = ['target', './old/']",
        "target/a.rs",
        "target/old/b.rs",
        "target/new/old/c.rs",
        "target/old/p/Cargo.toml",
        "target/old/p/finalint.toml=broken",
    ];
    check(&files, &["target"], "target: target/a.rs target/new/old/c.rs [target/old/b.rs]");
    check(&files, &["target/old/b.rs"], "target/old: [target/old/b.rs]\ncrate target/old/b.rs E2024");
}

#[test]
fn nested_packages_and_loose_files_are_kept_apart() {
    let files = [
        "Cargo.toml=[workspace]",
        "a.rs",
        "b.rs",
        "a.c",
        "deep/d.c",
        "p/Cargo.toml=package.name = 'p'",
        "p/x.rs",
        "p/q/Cargo.toml=package.name = 'q'",
        "p/q/y.rs",
    ];
    check(&files, &["."], "p: p/x.rs\np/q: p/q/y.rs\n.: a.rs b.rs a.c deep/d.c");
    check(&files, &["a.rs"], ".: a.rs a.c\ncrate a.rs E2024");
}
