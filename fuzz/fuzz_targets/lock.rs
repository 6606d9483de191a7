//! Any text as the `Cargo.lock` of a package whose dependencies are on disk. What follows form feeds stands in for
//! the manifests of [`PACKAGES`], in order. Whatever those say, the package's own fault must be found.
#![no_main]
#![allow(dead_code, unused_imports, reason = "of the binary's modules, only discovery is exercised")]

#[path = "../../src/config/mod.rs"]
mod config;
#[path = "../../src/discover/mod.rs"]
mod discover;
#[path = "../../src/files/mod.rs"]
mod files;
#[path = "../../src/lint"]
mod lint {
    mod baseline;
    mod finding;
    pub(crate) use baseline::Baseline;
    pub(crate) use finding::{Finding, Skipped};
}
#[path = "../../src/paths.rs"]
mod paths;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{LazyLock, Mutex};
use std::{env, fs};

use discover::{Discovery, Home, Overrides, Shortfall};
use files::{Files, Overlay};
use finalint_analyzer::{Session, Settings};

const APP: &str = "app";
const APP_TABLES: &str = "[workspace]\n[dependencies]\ntext = '1'\nlocal.path = '../local'\n\
    old = { package = 'text-sys', version = '0.9' }\ntool = { git = 'https://git.test/tool' }";
const APP_LIBRARY: &str = "use {local::*, text::*, tool::*};
    pub fn calls() { unsafe { old::text_done(text_new()) } }
    pub fn twice() { unsafe { let block = libc::malloc(1); libc::free(block); libc::free(block) } }";

const BINDING: &str = "extern \"C\" { pub fn text_new() -> *mut u8; pub fn text_done(text: *mut u8); }";

/// The folder, name, version, further tables and library of each dependency.
const PACKAGES: [[&str; 5]; 6] = [
    [
        "cargo/registry/src/index.crates.io-0/text-1.0.0",
        "text",
        "1.0.0",
        "[dependencies]\ntext-sys = '1'\ntool = { version = '2', optional = true }\n[features]\ndefault = ['tool/c']",
        "pub use text_sys::*;\npub use tool::*;",
    ],
    [
        "cargo/registry/src/index.crates.io-0/text-sys-1.0.0",
        "text-sys",
        "1.0.0",
        "[build-dependencies]\ntext-src = '1'\n[dependencies]\ntext = '1'",
        BINDING,
    ],
    ["cargo/git/checkouts/tool-0/abc1234", "tool", "2.0.0", "[dependencies]\ntext = '1'", "pub use text::*;"],
    ["local", "local", "0.1.0", "[dependencies]\ntext = '1'\napp.path = '../app'", "pub use {app::*, text::*};"],
    ["cargo/registry/src/index.crates.io-0/text-sys-0.9.0", "text-sys", "0.9.0", "", BINDING],
    ["cargo/registry/src/index.crates.io-0/text-src-1.0.0", "text-src", "1.0.0", "", ""],
];

/// The folder of all the packages. It is the same for every run, since libFuzzer exits without dropping anything.
static ROOT: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = paths::resolve(&env::current_exe().unwrap().with_extension("packages"));
    for [folder, name, version, tables, library] in
        PACKAGES.into_iter().chain([[APP, APP, "0.1.0", APP_TABLES, APP_LIBRARY]])
    {
        let folder = root.join(folder);
        fs::create_dir_all(folder.join("src")).unwrap();
        let manifest = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'\n{tables}");
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::write(folder.join("src/lib.rs"), library).unwrap();
    }
    // SAFETY: libFuzzer's only other thread watches the size of the process, and reads no variable.
    unsafe { env::set_var("CARGO_HOME", root.join("cargo")) };
    root
});

/// Most inputs lead to crates that have been analysed already, and an analysis takes far longer than discovery.
static ANALYSED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let app = ROOT.join(APP);
    let manifests = PACKAGES.iter().map(|[folder, ..]| ROOT.join(folder).join("Cargo.toml"));
    let paths = [app.join("Cargo.lock")].into_iter().chain(manifests);
    let overlay: Overlay = paths.zip(text.split('\x0c').map(Into::into)).collect();

    let overrides = Overrides::default();
    let Ok(unit) = Discovery::new(&overlay, &overrides).unit(Home::Package(app.clone()), &[]) else {
        panic!("the package is not checked");
    };
    for shortfall in &unit.shortfalls {
        if let Shortfall::Broken(file) = shortfall {
            assert!(overlay.contains_key(&file.path) || file.path.exists(), "{file}");
            assert!(!file.reason.starts_with(';'), "{file}");
        }
    }
    assert_eq!(discover::notices([&unit]).is_empty(), unit.has_all_dependencies());

    if ANALYSED.lock().unwrap().insert(format!("{:?}", unit.package)) {
        let report = Session::new(unit.package, Settings::default()).check(&Files::new(&overlay));
        assert!(report.findings.iter().any(|it| it.location.path.starts_with(&app)), "{report:?}");
    }
});
