//! The lint on the example binding. `cargo xtask mistakes` checks that it is not silent for want of looking.

use std::process::Command;

#[test]
fn the_example_binding_is_analysed_in_full_and_has_no_finding() {
    let output = Command::new(env!("CARGO_BIN_EXE_finalint"))
        .args(["check", "--strict", "--format=json", "binding"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["findings"], &report["skipped"]), (&serde_json::json!([]), &serde_json::json!([])));
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
