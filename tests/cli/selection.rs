//! What is read, and what is reported.

use std::fs::File;

use crate::sandbox::*;

#[test]
fn a_finding_is_reported_once_for_any_file_of_its_trace() {
    let sandbox = Sandbox::package(CALLER);
    sandbox.write("src/helper.rs", HELPER);
    sandbox.write("tests/other.rs", "");
    for paths in ["", "src/lib.rs", "src/helper.rs", "Cargo.toml", "src src/helper.rs ./src/../src/lib.rs"] {
        assert_eq!(sandbox.findings(paths), ["src/lib.rs:5 overwritten-by-call"], "{paths}");
    }
    sandbox.run("check").ends(1, "checked 3 files: 1 finding");
    sandbox.run("check tests").ends(0, "checked 1 file: no findings");
}

#[test]
fn c_is_read_from_a_path_dependency_and_from_beside_a_loose_file() {
    let manifest = format!("{MANIFEST}sys.path = '../sys'");
    let sandbox = Sandbox::new(&[
        ("app/Cargo.toml", &manifest),
        ("app/src/lib.rs", LEAK),
        ("sys/Cargo.toml", "package.name = 'sys'"),
        ("sys/src/lib.rs", ""),
        ("loose/a.rs", LEAK),
    ]);
    for (path, c_file) in [("app", "sys/c/renew.c"), ("loose/a.rs", "loose/renew.c"), ("loose", "loose/renew.c")] {
        sandbox.write(c_file, OVERWRITES);
        assert_eq!(sandbox.json(path)["findings"][0]["confidence"], "certain");
        sandbox.write(c_file, READS);
        assert_eq!(sandbox.findings(path), NONE);
    }
}

#[test]
fn the_output_is_the_same_for_any_number_of_threads_and_without_short_cuts() {
    let sandbox = Sandbox::new(&[]);
    for index in 0..8 {
        sandbox.write(&format!("p{index}/Cargo.toml"), MANIFEST);
        sandbox.write(&format!("p{index}/src/lib.rs"), "\n".repeat(index * 5 % 8) + LEAK);
    }
    let expected = sandbox.run("check --exhaustive").ends(1, "8 findings");
    for threads in ["1", "2", "7"] {
        let run = Run::of(sandbox.command(FINALINT).arg("check").env("RAYON_NUM_THREADS", threads));
        assert_eq!((&run.stdout, &run.stderr), (&expected.stdout, &expected.stderr));
    }
}

#[test]
fn standard_input_stands_in_for_a_file() {
    let sandbox = Sandbox::package("");
    sandbox.write("buffer", LEAK);
    for name in ["src/lib.rs", "src/unsaved.rs"] {
        let mut command = sandbox.command(FINALINT);
        command.args(["check", "--format=json", "--stdin-filename", name, "-"]);
        let run = Run::of(command.stdin(File::open(sandbox.path("buffer")).unwrap()));
        let finding = &run.ends(1, "checked 1 file").json()["findings"][0];
        assert_eq!((text(&finding["path"]), text(&finding["confidence"])), (name, "certain"));
    }
}

#[test]
fn explain_gives_the_strongest_evidence() {
    let sandbox = Sandbox::package(LEAK);
    let explain = |symbol: &str, words: &str| {
        let said = sandbox.run(&format!("explain {symbol}")).ends(0, "").stdout;
        assert!(said.contains(words), "{said}");
    };
    explain("getline", "a built-in contract, checked against ");
    explain("unheard_of", "Evidence: none");
    explain("renew", "its body at src/renew.c:1:");
    sandbox.remove("src/renew.c");
    explain("renew", "assumed from src/lib.rs:");
    sandbox.write("finalint.toml", "contracts.renew.params.1 = 'replaces'");
    explain("renew", "the contract in finalint.toml");
}
