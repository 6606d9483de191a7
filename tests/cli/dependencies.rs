//! Dependencies from a registry or from git, in a cargo folder that each test makes.

use crate::sandbox::{CALL, LEAK, MANIFEST, Sandbox};

#[test]
fn a_missing_dependency_gets_one_line_and_nothing_is_called_unused() {
    let sandbox = Sandbox::package(LEAK);
    sandbox.run("check --write-baseline known.json").ends(0, "recorded 1 finding");
    let known = sandbox.read("known.json");
    sandbox.write("src/lib.rs", LEAK.replace(CALL, "text.get(); // finalint: allow(overwritten-by-call) known"));
    for arguments in ["check", "check --no-deps"] {
        let run = sandbox.run(arguments).ends(1, "1 finding");
        assert!(run.stdout.contains("unused-suppression") && !run.stderr.contains("cargo fetch"), "{}", run.stderr);
    }

    sandbox.write("Cargo.toml", format!("{MANIFEST}a-sys = '1'\nb = '1'\nc = '1'\nd = '1'\ne = '1'\n"));
    let run = sandbox.run("check --strict").ends(0, "cannot find `a-sys`, `b`, `c` and 2 more");
    assert_eq!(run.stderr.matches("cargo fetch").count(), 1);
    assert_eq!(sandbox.run("check --no-deps").ends(0, "no findings").stderr.lines().count(), 1);
    for arguments in ["", "--no-deps"] {
        sandbox.run(&format!("check --write-baseline known.json {arguments}")).ends(0, "recorded 0 findings");
        assert_eq!(sandbox.read("known.json"), known);
    }
}
