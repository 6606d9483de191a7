//! Conformance: each scenario, ported to `cvol`, prints what Poly/ML 5.7.1 printed.
//!
//! `scenarios/` holds the Standard ML and its recorded output. `differences/` holds the same for the
//! places where `cvol` departs from Poly/ML on purpose.

#![cfg(unix)]

mod ports;
mod prelude;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

const PORT_VARIABLE: &str = "POLYML_PORT";

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/polyml").join(name)
}

fn scripts(folder: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(source(folder)).unwrap().map(|file| file.unwrap().path());
    let mut scripts: Vec<_> = files.filter(|path| path.extension() == Some("sml".as_ref())).collect();
    scripts.sort();
    scripts
}

fn recording(script: &Path) -> String {
    fs::read_to_string(script.with_extension("expected")).unwrap()
}

/// A folder that holds `libprobe.so`.
fn build_probe() -> TempDir {
    let folder = TempDir::new().unwrap();
    let status = Command::new("cc")
        .args(["-shared", "-fPIC", "-o", "libprobe.so"])
        .arg(source("probe.c"))
        .current_dir(&folder)
        .status();
    assert!(status.expect("cannot run `cc`").success());
    folder
}

/// Runs a port in a process of its own, so that the trace includes what happens at exit.
fn run_port(probe: &TempDir, script: &Path) -> String {
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "ports_print_what_polyml_printed", "--nocapture"])
        .env(PORT_VARIABLE, script.file_stem().unwrap())
        .current_dir(probe)
        .output()
        .unwrap();
    let trace = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{}: {trace}", script.display());
    trace
}

#[test]
fn ports_print_what_polyml_printed() {
    if let Ok(name) = std::env::var(PORT_VARIABLE) {
        // `libc` has no names for these on Windows.
        let (stdout, stderr) = (1, 2);
        // SAFETY: both descriptors are open. This parts the probe's output from the test harness's.
        unsafe { libc::dup2(stderr, stdout) };
        ports::run(&name);
        std::process::exit(0);
    }
    let probe = build_probe();
    let scripts = scripts("scenarios");
    assert_eq!(scripts.len(), 23);
    for script in scripts {
        assert_eq!(run_port(&probe, &script), recording(&script), "{}", script.display());
    }
}

#[test]
fn deliberate_differences_are_as_documented() {
    let probe = build_probe();
    let scripts = scripts("differences");
    assert_eq!(scripts.len(), 3);
    for script in scripts {
        let ours = fs::read_to_string(script.with_extension("cvol")).unwrap();
        assert_eq!(run_port(&probe, &script), ours, "{}", script.display());
        assert_ne!(ours, recording(&script), "{}", script.display());
    }
}

#[test]
#[ignore = "needs polyml"]
fn recordings_match_live_polyml() {
    let probe = build_probe();
    for script in [scripts("scenarios"), scripts("differences")].concat() {
        let output = Command::new("poly")
            .args(["-q", "--error-exit", "--use"])
            .arg(source("prelude.sml"))
            .arg("--use")
            .arg(&script)
            .current_dir(&probe)
            .stdin(Stdio::null())
            .output()
            .expect("cannot run `poly`");
        assert!(output.status.success(), "{}: {output:?}", script.display());
        assert_eq!(String::from_utf8_lossy(&output.stdout), recording(&script), "{}", script.display());
    }
}
