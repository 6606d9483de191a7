//! A lock file or a dependency that is broken, huge or cyclic gets a note, and the package is still checked.

use super::*;

#[test]
fn what_is_broken_gets_a_note_and_the_package_is_still_checked() {
    for (file, note) in [
        ("app/Cargo.lock", "dependencies from a registry or from git are not read"),
        ("Cargo.toml", "`text-sys` is not read"),
        ("finalint.toml", "the contracts that `text-sys` ships are not used"),
    ] {
        let (build, folder) =
            Build::with_c(&format!("{LEAK}// finalint: allow(double-finalise) known\nfn f() {{}}"), "");
        let file = if file.contains('/') { file.to_owned() } else { format!("{folder}/{file}") };
        build.0.write(&file, "\n[broken");
        let run = build.0.run("check --strict app").ends(1, note).ends(1, &format!("note: {file}:2: "));
        assert!(run.stderr.contains("1 finding") && !run.stderr.contains("cargo fetch"), "{}", run.stderr);
    }
}

/// A package with a finding of its own, and a suppression that a dependency which is not read might need.
fn leaking_user(dependencies: &str) -> Build {
    let library = format!(
        "{LEAK}// finalint: allow(double-finalise) known\npub fn f() {{ text_sys::text_done(text_sys::text_new()) }}"
    );
    Build::new(&format!("[dependencies]\n{dependencies}"), &library)
}

/// There is a short note that starts so, and the package's own finding is the only one.
#[track_caller]
fn check_note(build: &Build, note: &str) {
    let run = build.0.run("check --strict app").ends(1, &format!("note: {note}")).ends(1, ": 1 finding");
    assert!(run.stdout.contains("app/src/lib.rs:9:") && run.stderr.len() < 2000, "{}{}", run.stdout, run.stderr);
}

/// More than a file may have.
fn huge() -> Vec<u8> {
    vec![b' '; 17 << 20]
}

#[test]
fn a_lock_file_that_is_cut_off_huge_or_something_else_gets_a_note() {
    let build = leaking_user("text-sys = '1'");
    build.publish("text-sys 1.0.0", "", &["text-src"], &[("src/lib.rs", DECLARATIONS)]);
    let cut_between_packages = build.0.read("app/Cargo.lock");
    let text_sys = &cut_between_packages[cut_between_packages.rfind("[[").unwrap()..];
    let often = text_sys.replace("\"text-src\"", &"'text-sys', ".repeat(20_000)) + &text_sys.repeat(20_000);
    for (lock, cause) in [
        (cut_between_packages.as_bytes()[..cut_between_packages.len() - 4].to_vec(), ":9: unclosed array"),
        (cut_between_packages.clone().into(), ": `text-sys` depends on `text-src`, which it does not list"),
        (Vec::new(), ": it lists no package"),
        (b"[dependencies]\na = '1'".to_vec(), ": it lists no package"),
        (b"version = 4\n# \xff".to_vec(), ": line 2 is not valid UTF-8"),
        (b"package = 3".to_vec(), ":1: invalid type: integer `3`, expected a sequence"),
        (format!("package = '{}'", "é".repeat(100_000)).into(), ":1: invalid type: string"),
        (format!("a = {}", "[".repeat(100_000)).into(), ":1: cannot recurse further"),
        (huge(), ": larger than the limit of 16 MiB"),
        (often.into(), ": it lists `text-sys 1.0.0` twice"),
    ] {
        build.0.write("app/Cargo.lock", lock);
        check_note(&build, &format!("app/Cargo.lock{cause}"));
    }
}

#[test]
fn a_dependency_s_source_that_is_missing_huge_or_no_rust_gets_a_note() {
    for (file, text, cause) in [
        ("src/lib.rs", None, ": no such file or directory; `text-sys` is not read"),
        ("src/lib.rs", Some(huge()), ": larger than the limit of 16 MiB; `text-sys` is not read"),
        ("src/ffi.rs", Some(huge()), ": larger than the limit of 16 MiB; the dependency is read only in part"),
        ("src/ffi.rs", Some(b"\xff".to_vec()), ": line 1 is not valid UTF-8"),
        ("src/ffi.rs", Some(b"\npub fn text_done( {{{".to_vec()), ":2: syntax error"),
        ("c/text.c", Some(huge()), ": larger than the limit of 16 MiB"),
    ] {
        let build = leaking_user("text-sys = '1'");
        let files = [("src/lib.rs", "mod ffi; pub use ffi::*;"), ("src/ffi.rs", DECLARATIONS)];
        let file = format!("{}/{file}", build.publish("text-sys 1.0.0", "", &[], &files));
        match text {
            Some(text) => build.0.write(&file, text),
            None => build.0.remove(&file),
        }
        check_note(&build, &format!("{file}{cause}"));
    }
}

#[test]
fn a_path_dependency_s_broken_source_is_a_note_unless_it_is_checked_too() {
    let build = leaking_user("text-sys.path = '../text'");
    build.unpack("text", "text-sys 1.0.0", "", &[]);
    for (text, cause) in [(huge(), ": larger than the limit"), (b"pub fn text_done( {{{".to_vec(), ":1: syntax error")]
    {
        build.0.write("text/src/lib.rs", text);
        check_note(&build, &format!("text/src/lib.rs{cause}"));
        let run = build.0.run("check app text").ends(1, &format!("skipped: text/src/lib.rs{cause}"));
        assert!(!run.stderr.contains("note:"), "{}", run.stderr);
    }
}

#[test]
fn a_search_of_a_dependency_ends_whatever_its_text() {
    let build = Build::new("[dependencies]\ntext = '1'", BY_HAND);
    let folder = build.publish_owner();
    for (number, piece) in ["extern {", "// extern { fn f(); }", "// extern { fn\n"].into_iter().enumerate() {
        build.0.write(&format!("{folder}/src/unused{number}.rs"), piece.repeat(100_000));
    }
    assert_eq!(build.findings(), FOUND);
}

#[test]
fn a_cycle_in_a_lock_file_gets_a_note_and_one_among_sources_ends() {
    let build = leaking_user("a = '1'");
    build.0.write("app/.cargo/config.toml", "source.crates-io.replace-with = 'x'\nsource.x.replace-with = 'crates-io'");
    build.publish("a 1.0.0", "[dependencies]\nb-sys = '1'", &["b-sys"], &[("src/lib.rs", "pub use b_sys::*;")]);
    build.publish("b-sys 1.0.0", "[dependencies]\na = '1'", &["a"], &[("src/lib.rs", "pub use a::*;")]);
    check_note(&build, "app/Cargo.lock: a cycle of dependencies: `a` -> `b-sys` -> `a`; the rest of the file is used");
}

#[test]
fn a_cycle_of_path_dependencies_gets_a_note_unless_it_is_for_tests() {
    let build = leaking_user("text-sys.path = '../text'");
    let library = [("src/lib.rs", "pub use app::*;")];
    build.unpack("text", "text-sys 1.0.0", "[dependencies]\napp.path = '../app'", &library);
    check_note(&build, "app/Cargo.toml: a cycle of dependencies: `app` -> `text-sys` -> `app`");

    build.0.write("app/Cargo.toml", "package.name = 'app'\ndev-dependencies = { text-sys.path = '../text', a = '1' }");
    build.0.write("app/Cargo.lock", build.0.read("app/Cargo.lock") + "dependencies = ['a']\n");
    build.publish("a 1.0.0", "", &["app"], &[("src/lib.rs", "")]);
    assert!(!build.0.run("check app").stderr.contains("note:"));
}

#[test]
fn of_an_endless_chain_of_dependencies_the_nearest_are_read() {
    const LENGTH: usize = 1100;
    let build = leaking_user("text-sys = { package = 'p0', version = '1' }");
    for number in 0..LENGTH {
        let next = format!("p{}", number + 1);
        let (tables, library) = (format!("[dependencies]\n{next} = '1'"), format!("pub use {next}::text_done;"));
        build.publish(&format!("p{number} 1.0.0"), &tables, &[&next], &[("src/lib.rs", &library)]);
    }
    build.publish(&format!("p{LENGTH} 1.0.0"), "", &[], &[("src/lib.rs", DECLARATIONS)]);
    check_note(&build, "app/Cargo.toml: it has more than 1000 dependencies to read");
}
