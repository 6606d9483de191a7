//! Compiles a case against `cvol`, the other crates that cases use, and its own C files.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use tempfile::TempDir;

use super::case::{self, Case, HIDDEN};

/// Besides `cvol`. Each is in `Cargo.toml` too, so it is locked and already downloaded.
const CRATES: &[&str] = &[
    "anyhow",
    "bitflags",
    "cfg-if",
    "eyre",
    "foreign-types",
    "lazy_static",
    "libc",
    "log",
    "paste",
    "pastey",
    "pin-project-lite",
    "scopeguard",
    "snafu",
    "tracing",
    "windows-link",
];

/// An executable, in a folder that also holds its C libraries.
pub(crate) struct Program {
    folder: TempDir,
}

impl Program {
    pub(crate) fn path(&self) -> PathBuf {
        self.folder.path().join("program")
    }

    /// What `LD_LIBRARY_PATH` must be to run it.
    pub(crate) fn library_path(&self) -> OsString {
        env::join_paths([self.folder.path(), &STD_FOLDER]).unwrap()
    }
}

/// Builds the program, or returns the compiler's complaint. `NAME.c` becomes `libNAME.so`, and
/// `hidden/NAME.rs` or `NAME/src/lib.rs` becomes the crate `NAME`.
pub(crate) fn compile(case: &Case) -> Result<Program, String> {
    compile_with(case, &[])
}

/// The same, with these arguments for rustc.
pub(crate) fn compile_with(case: &Case, arguments: &[&str]) -> Result<Program, String> {
    let program = Program { folder: tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap() };
    let folder = program.folder.path();
    for (path, text) in &case.files {
        case::write(&folder.join(path), text);
    }
    // A case's own `mod anyhow` stands in for that crate, and rustc would not choose between the two.
    let is_replaced = |name: &str| case.files.values().any(|text| text.contains(&format!("mod {name} {{")));
    let externs: Vec<_> = EXTERNS.iter().filter(|flag| !flag.split('=').nth(1).is_some_and(is_replaced)).collect();
    let rustc = || {
        let mut command = Command::new(rustc_path());
        // Linking std dynamically is what makes several hundred programs affordable.
        command.args(["-Cprefer-dynamic", "-Ccodegen-units=1", "--cap-lints=allow", "-L."]);
        command.args(["--edition", &case.edition()]).args(&externs).current_dir(folder);
        command
    };
    let mut main = rustc();
    if case.files.contains_key(Path::new("build.rs")) {
        let script = folder.join("build-script");
        output(rustc().arg("build.rs").arg("-o").arg(&script))?;
        output(Command::new(script).env("OUT_DIR", folder).env("LD_LIBRARY_PATH", &*STD_FOLDER).current_dir(folder))?;
    }
    // A shared std would go on using its own allocator.
    if case.files[&case.root].contains("checking_allocator") {
        main.arg("-Cprefer-dynamic=no");
    }
    main.env("OUT_DIR", folder).env("CARGO_MANIFEST_DIR", folder);
    main.args(arguments).arg(&case.root).arg("-o").arg(program.path());
    for (path, text) in &case.files {
        if path.extension().is_some_and(|end| end == "c") {
            let name = path.file_stem().unwrap().to_str().unwrap();
            compile_c(folder, path, text, &folder.join(format!("lib{name}.so")))?;
            main.args(["-l", name]);
            // Named again, so that it is kept even when only another C file calls it.
            main.arg(format!("-Clink-arg=-Wl,--no-as-needed,-l{name}"));
        } else if let Some(name) = crate_name(path)
            && case.files[&case.root].contains(name)
        {
            output(rustc().args(["--crate-type=rlib", "--crate-name", name]).arg(path))?;
            main.args(["--extern", name]);
        }
    }
    output(&mut main)?;
    Ok(program)
}

fn rustc_path() -> OsString {
    env::var_os("RUSTC").unwrap_or_else(|| "rustc".into())
}

/// The library crate whose root is at this path.
fn crate_name(path: &Path) -> Option<&str> {
    let path = path.to_str()?;
    let hidden = || path.strip_prefix(HIDDEN)?.strip_prefix('/')?.strip_suffix(".rs");
    path.strip_suffix("/src/lib.rs").or_else(hidden)
}

/// Compiles each distinct C file once, since all the cases of a folder share theirs.
fn compile_c(folder: &Path, path: &Path, text: &str, library: &Path) -> Result<(), String> {
    static BUILT: LazyLock<Mutex<HashMap<String, Vec<u8>>>> = LazyLock::new(Mutex::default);
    let mut built = BUILT.lock().unwrap();
    if let Some(bytes) = built.get(text) {
        fs::write(library, bytes).unwrap();
    } else {
        let mut cc = Command::new("gcc");
        output(cc.args(["-shared", "-fPIC", "-fno-builtin"]).arg(path).arg("-o").arg(library).current_dir(folder))?;
        built.insert(text.to_owned(), fs::read(library).unwrap());
    }
    Ok(())
}

static STD_FOLDER: LazyLock<PathBuf> =
    LazyLock::new(|| output(Command::new(rustc_path()).args(["--print", "target-libdir"])).unwrap().trim().into());

/// The arguments that give rustc the crates. Cargo does not tell a test where its own copies are,
/// so a scratch package builds them.
static EXTERNS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("case-crates");
    fs::create_dir_all(&package).unwrap();
    // Test targets may run at the same time.
    let lock = fs::File::create(package.join("lock")).unwrap();
    lock.lock().unwrap();

    let runtime = toml::Value::from(project.join("runtime").to_str().unwrap());
    // The lock file has two versions of some, so `*` would not do.
    let own: toml::Table = fs::read_to_string(project.join("Cargo.toml")).unwrap().parse().unwrap();
    let version = |name: &str| own["dev-dependencies"].get(name).unwrap_or_else(|| &own["dependencies"][name]);
    let crates: String = CRATES.iter().map(|name| format!("{name} = {}\n", version(name))).collect();
    let manifest = format!(
        "[workspace]\n[package]\nname = \"case-crates\"\nedition = \"2024\"\n\
         [profile.dev]\ndebug = false\n[dependencies]\ncvol.path = {runtime}\n{crates}"
    );
    case::write(&package.join("Cargo.toml"), &manifest);
    case::write(&package.join("src/lib.rs"), "");
    fs::copy(project.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--offline", "--message-format=json", "--target-dir=target"]);
    let messages = output(cargo.current_dir(&package)).unwrap();

    let mut arguments = vec![format!("-Ldependency={}", package.join("target/debug/deps").display())];
    for message in messages.lines() {
        let message: serde_json::Value = serde_json::from_str(message).unwrap();
        if let (Some(name), Some(file)) = (message["target"]["name"].as_str(), message["filenames"][0].as_str())
            && (file.ends_with(".rlib") || message["target"]["kind"][0] == "proc-macro")
        {
            arguments.push(format!("--extern={name}={file}"));
        }
    }
    arguments
});

/// The standard output of a command that must succeed.
pub(crate) fn output(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().display().to_string();
    let output = command.output().map_err(|error| format!("cannot run {name}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{name} failed:\n{}", String::from_utf8_lossy(&output.stderr)));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
