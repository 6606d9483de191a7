//! What users stored with a release gives the same result now. `tests/stored/README.md` says how it was made.

use std::fs;
use std::path::Path;

use serde_json::Value;
use walkdir::WalkDir;

use crate::sandbox::*;

fn copy_of(release: &str) -> Sandbox {
    let (folder, sandbox) = (Path::new(REPOSITORY).join("tests/stored").join(release), Sandbox::new(&[]));
    for file in WalkDir::new(&folder).into_iter().map(Result::unwrap).filter(|it| it.file_type().is_file()) {
        sandbox.write(file.path().strip_prefix(&folder).unwrap().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    sandbox
}

/// A finding may move within its function, to the line that has to change.
fn verdicts(report: &Value) -> Vec<[&str; 5]> {
    let keys = ["path", "item", "rule", "severity", "confidence"];
    list(&report["findings"]).iter().map(|finding| keys.map(|key| text(&finding[key]))).collect()
}

#[test]
fn the_settings_baseline_and_suppressions_of_87ef888_give_the_same_result() {
    let sandbox = copy_of("87ef888");
    let then: Value = serde_json::from_str(&sandbox.read("reported.json")).unwrap();
    let now = sandbox.run("check --format json").ends(1, "6 in the baseline");
    assert_eq!(verdicts(&now.json()), verdicts(&then));
    assert_eq!(now.stderr.lines().filter(|line| line.contains("stale") || line.contains("warning")).count(), 0);
    sandbox.run("check src/known.rs").ends(0, "no findings");
}
