//! A scratch folder in which to run `finalint`, and programs to put in it.
#![allow(dead_code, reason = "each test target uses a part")]

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const FINALINT: &str = env!("CARGO_BIN_EXE_finalint");
pub(crate) const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// If a sandbox has this folder, it stands for cargo's own.
pub(crate) const CARGO_HOME: &str = "cargo";

pub(crate) const MANIFEST: &str = r#"[package]
name = "demo"
edition = "2024"

[dependencies]
cvol = "0.1"
libc = "0.2"
"#;

/// Leaks at line 9, column 9, if `renew` overwrites its argument.
pub(crate) const LEAK: &str = r#"use cvol::Vol;
unsafe extern "C" {
    fn renew(text: *mut *mut std::ffi::c_char);
}
pub fn run() {
    unsafe {
        let text = Vol::new(libc::strdup(c"a".as_ptr()));
        text.set_final(libc::free);
        renew(text.address().get());
    }
}
"#;
pub(crate) const CALL: &str = "renew(text.address().get());";

pub(crate) const OVERWRITES: &str = "void renew(char **text) { *text = strdup(*text); }\n";
pub(crate) const READS: &str = "void renew(char **text) { puts(*text); }\n";

/// With [`HELPER`] as `helper.rs`, leaks at line 5.
pub(crate) const CALLER: &str = r#"mod helper;
pub fn run() {
    unsafe {
        let text = helper::make();
        renew(text.address().get());
    }
}
unsafe extern "C" {
    fn renew(text: *mut *mut std::ffi::c_char);
}
"#;
pub(crate) const HELPER: &str = r#"pub(crate) unsafe fn make() -> cvol::Vol<*mut std::ffi::c_char> {
    let text = cvol::Vol::new(libc::strdup(c"a".as_ptr()));
    text.set_final(libc::free);
    text
}
"#;
pub(crate) const FINALISE: &str = "text.set_final(libc::free);";

/// Has `never-finalised` at line 3, `wrong-finaliser` at line 10 and `outlives-owner` at line 18.
pub(crate) const LIFECYCLE: &str = r#"use std::ffi::{CStr, c_char};
pub fn length(text: &CStr) -> Option<usize> {
    let copy = unsafe { libc::strdup(text.as_ptr()) };
    let length = text.to_str().ok()?.len();
    unsafe { libc::free(copy.cast()) };
    Some(length)
}
pub fn touch() {
    let file = unsafe { libc::fopen(c"a".as_ptr(), c"w".as_ptr()) };
    unsafe { libc::free(file.cast()) };
}
pub struct Text(*mut c_char);
impl Drop for Text {
    fn drop(&mut self) { unsafe { libc::free(self.0.cast()) } }
}
impl Text {
    pub fn view<'a>(&self) -> &'a CStr {
        unsafe { CStr::from_ptr(self.0) }
    }
}
"#;

/// The shipped example, whose leak has a fix.
pub(crate) const EXAMPLE: &str = include_str!("../../example/src/main.rs");
pub(crate) const EXAMPLE_C: &str = include_str!("../../example/src/text.c");

pub(crate) struct Sandbox(TempDir);

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new(files: &[(&str, &str)]) -> Sandbox {
        // Every path gets a space and a letter that is not ASCII.
        let sandbox = Sandbox(TempDir::with_prefix("finalint é ").unwrap());
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    /// A package with this library, whose C function overwrites.
    pub(crate) fn package(library: &str) -> Sandbox {
        Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", library), ("src/renew.c", OVERWRITES)])
    }

    pub(crate) fn example() -> Sandbox {
        Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/main.rs", EXAMPLE), ("src/text.c", EXAMPLE_C)])
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn remove(&self, name: &str) {
        fs::remove_file(self.path(name)).unwrap();
    }

    /// A program that runs in the sandbox, with `finalint` on its path and no settings of the user's.
    pub(crate) fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env("PATH", search_path());
        for name in ["NO_COLOR", "CLICOLOR_FORCE", "GIT_DIR", "GIT_INDEX_FILE"] {
            command.env_remove(name);
        }
        if self.path(CARGO_HOME).exists() {
            command.env("CARGO_HOME", self.path(CARGO_HOME));
        }
        command.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1");
        command
    }

    /// Runs `finalint` with the words of `arguments`.
    pub(crate) fn run(&self, arguments: &str) -> Run {
        Run::of(self.command(FINALINT).args(arguments.split_whitespace()))
    }

    pub(crate) fn json(&self, arguments: &str) -> Value {
        self.run(&format!("check --format json {arguments}")).json()
    }

    /// Each finding as `path:line rule`.
    pub(crate) fn findings(&self, arguments: &str) -> Vec<String> {
        let line = |it: &Value| format!("{}:{} {}", text(&it["path"]), it["line"], text(&it["rule"]));
        list(&self.json(arguments)["findings"]).iter().map(line).collect()
    }
}

fn search_path() -> OsString {
    let own = Path::new(FINALINT).parent().unwrap().to_owned();
    let rest = env::var_os("PATH").unwrap_or_default();
    env::join_paths([own].into_iter().chain(env::split_paths(&rest))).unwrap()
}

impl Run {
    pub(crate) fn of(command: &mut Command) -> Run {
        let output = command.output();
        output.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON: {}", self.stderr))
    }

    /// Asserts the exit status, and that standard error has `words`.
    #[track_caller]
    pub(crate) fn ends(self, status: i32, words: &str) -> Run {
        let shown = format!("{}\n{}", self.stdout, self.stderr);
        assert_eq!(self.status, status, "{shown}");
        assert!(self.stderr.contains(words), "no `{words}` in {shown}");
        self
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        Run {
            status: output.status.code().expect("killed by a signal"),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

#[track_caller]
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().expect("a string")
}

#[track_caller]
pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().expect("an array")
}

/// For comparing with a list of findings.
pub(crate) const NONE: [&str; 0] = [];
