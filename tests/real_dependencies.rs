//! Findings that need real dependencies from the registry, and runs that show them to be real.

#[path = "cli/sandbox.rs"]
mod sandbox;

use sandbox::{Run, Sandbox, list};

/// `malloc_buf` defines an owner. `lz4-sys` bundles a C library that has no pack.
const MANIFEST: &str = "\
[workspace]
[package]
name = 'user'
edition = '2024'
[dependencies]
libc = '0.2'
lz4-sys = '=1.11.1'
malloc_buf = '=1.0.0'
";

/// Each program has one line too many.
const FAULT: &str = "// fault";

const OWNER: &str = r#"fn main() {
    unsafe {
        let raw = libc::strdup(c"text".as_ptr());
        let first = malloc_buf::Malloc::from_ptr(raw);
        println!("{}", *first);
        libc::free(raw.cast()); // fault
    }
}
"#;

const BODY: &str = r#"fn main() {
    unsafe {
        let stream = Stream(lz4_sys::LZ4_createStreamDecode());
        assert!(!stream.0.is_null());
        lz4_sys::LZ4_freeStreamDecode(stream.0); // fault
    }
}

struct Stream(*mut lz4_sys::LZ4StreamDecode);

impl Drop for Stream {
    fn drop(&mut self) {
        unsafe { lz4_sys::LZ4_freeStreamDecode(self.0) };
    }
}
"#;

#[test]
#[ignore = "needs the registry and valgrind"]
fn an_owner_and_a_c_body_from_the_registry_give_certain_findings() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/bin/owner.rs", OWNER), ("src/bin/body.rs", BODY)]);
    let cargo = |command: &str| {
        let mut cargo = sandbox.command(env!("CARGO"));
        cargo.env("CARGO_TARGET_DIR", sandbox.path("target")).env("CFLAGS", "-O0");
        Run::of(cargo.args([command, "--quiet"])).ends(0, "");
    };
    let run = |program: &str| {
        let mut valgrind = sandbox.command("valgrind");
        valgrind.args(["--quiet", "--error-exitcode=99", "--leak-check=full", "--errors-for-leak-kinds=definite"]);
        Run::of(valgrind.arg(sandbox.path("target/debug").join(program)))
    };

    sandbox.run("check").ends(1, "`cargo fetch` would let finalint see more");
    cargo("fetch");
    assert!(list(&sandbox.json("--no-deps")["findings"]).iter().all(|finding| finding["confidence"] == "possible"));
    assert_eq!(sandbox.findings(""), ["src/bin/body.rs:5 double-finalise", "src/bin/owner.rs:6 double-finalise"]);
    assert!(list(&sandbox.json("")["findings"]).iter().all(|finding| finding["confidence"] == "certain"));
    let evidence = sandbox.run("explain LZ4_freeStreamDecode").stdout;
    assert!(evidence.contains("its body at") && evidence.contains("lz4.c"), "{evidence}");
    cargo("build");
    for program in ["owner", "body"] {
        run(program).ends(99, "Invalid free()");
    }

    for (program, text) in [("owner", OWNER), ("body", BODY)] {
        let corrected: String = text.split_inclusive('\n').filter(|line| !line.contains(FAULT)).collect();
        sandbox.write(&format!("src/bin/{program}.rs"), corrected);
    }
    sandbox.run("check --strict").ends(0, "no findings");
    cargo("build");
    for program in ["owner", "body"] {
        assert_eq!(run(program).ends(0, "").stderr, "");
    }
}
