//! Packages that grow along one dimension. Each has one fault, which only a full analysis finds.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::corpus;

/// The independent branches in the function that is to be refused.
pub(super) const BRANCHES: usize = 300;

const OWNER: &str = "
pub struct Text(pub *mut libc::c_char);

impl Text {
    pub fn new() -> Text {
        Text(unsafe { libc::strdup(c\"text\".as_ptr()) })
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}
";

/// Correct work on `text`, with a branch and a second owner.
const WORK: &str = "
    unsafe {
        let other = Text::new();
        let old = text.0;
        if libc::strlen(old) > libc::strlen(other.0) {
            text.0 = libc::strdup(other.0);
            libc::free(old.cast());
        }
    }
";

const FAULT: &str = "    text.0 = unsafe { libc::strdup(c\"other\".as_ptr()) };\n";

#[derive(Clone, Copy)]
pub(super) enum Dimension {
    Files,
    Functions,
    Length,
    Depth,
    /// Modules that each `use crate::*`, and that the root re-exports by glob.
    Globs,
    /// The members of a workspace, which each call the next as a path dependency. All are checked.
    Chain,
    Tests,
}

impl Dimension {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Dimension::Files => "files",
            Dimension::Functions => "functions",
            Dimension::Length => "blocks in a function",
            Dimension::Depth => "nested calls",
            Dimension::Globs => "modules imported by glob",
            Dimension::Chain => "path dependencies in a chain",
            Dimension::Tests => "test targets",
        }
    }

    /// The smaller size: enough that starting the process is a small part of the time.
    pub(super) fn base(self) -> usize {
        match self {
            Dimension::Chain => 20,
            Dimension::Files | Dimension::Globs | Dimension::Tests => 200,
            Dimension::Functions => 500,
            Dimension::Length | Dimension::Depth => 400,
        }
    }

    /// Writes a package of this size into `folder`.
    pub(super) fn write(self, size: usize, folder: &Path) -> Result<()> {
        let mut root = OWNER.to_owned();
        for n in 0..size {
            let is_last = n + 1 == size;
            let body = format!("{WORK}{}", if is_last { FAULT } else { "" });
            match self {
                Dimension::Files => {
                    save(&folder.join(format!("src/part{n}.rs")), &format!("{OWNER}{}", entry("work", &body)))?;
                    root += &format!("pub mod part{n};\n");
                }
                Dimension::Functions => root += &entry(&format!("work{n}"), &body),
                Dimension::Length if is_last => root += &entry("work", &(WORK.repeat(n) + &body)),
                Dimension::Length => {}
                Dimension::Depth => {
                    let next = if is_last { String::new() } else { format!("    step{}(text);\n", n + 1) };
                    root += &format!("fn step{n}(text: &mut Text) {{{body}{next}}}\n");
                }
                Dimension::Globs => {
                    let neighbour = format!("    helper{}();\n", (n + 1) % size);
                    let work = entry(&format!("work{n}"), &(neighbour + &body));
                    let module = format!("use crate::*;\npub fn helper{n}() {{}}\n{work}");
                    save(&folder.join(format!("src/part{n}.rs")), &module)?;
                    root += &format!("mod part{n};\npub use part{n}::*;\n");
                }
                Dimension::Chain => write_link(folder, n, is_last)?,
                Dimension::Tests => {
                    let test = format!("use scaled::Text;\n#[test]\n{}", entry("work", &body));
                    save(&folder.join(format!("tests/part{n}.rs")), &test)?;
                }
            }
        }
        if matches!(self, Dimension::Depth) {
            root += &entry("work", "    step0(&mut text);\n");
        }
        let tables = if matches!(self, Dimension::Chain) { "[workspace]\nmembers = [\"link*\"]\n" } else { "" };
        write_package(folder, "scaled", tables, &root)
    }
}

/// Writes a package with one function that has more paths than are followed. Each branch decides whether an
/// owner still has its value, and the fault after them keeps the analysis from settling for joined states.
pub(super) fn write_tangle(folder: &Path) -> Result<()> {
    let set = |n| format!("    let mut flag{n} = false;\n    if unsafe {{ libc::rand() }} > 0 {{ flag{n} = true; }}\n");
    let test =
        |n| format!("    if flag{n} {{ unsafe {{ libc::free(text.0.cast()) }}; text.0 = std::ptr::null_mut(); }}\n");
    let body: String = (0..BRANCHES).map(set).chain((0..BRANCHES).map(test)).collect();
    write_package(folder, "tangle", "", &format!("{OWNER}{}", entry("work", &(body + FAULT))))
}

/// Writes the member at place `n` of a chain. The last one's `renew` loses the old value, which only its user can tell.
fn write_link(workspace: &Path, n: usize, is_last: bool) -> Result<()> {
    let free = if is_last { "" } else { "libc::free((*cell).cast()); " };
    let renew = format!("unsafe {{ {free}*cell = libc::strdup(c\"other\".as_ptr()) }}");
    let mut root = format!("{OWNER}pub unsafe fn renew(cell: &mut *mut libc::c_char) {{ {renew} }}\n");
    let mut dependency = String::new();
    if !is_last {
        let next = format!("link{}", n + 1);
        root += &entry("work", &format!("{WORK}    unsafe {{ {next}::renew(&mut text.0) }};\n"));
        dependency = format!("{next} = {{ path = \"../{next}\" }}\n");
    }
    write_package(&workspace.join(format!("link{n}")), &format!("link{n}"), &dependency, &root)
}

fn entry(name: &str, body: &str) -> String {
    format!("pub fn {name}() {{\n    let mut text = Text::new();\n{body}}}\n")
}

/// `more` ends the manifest, whose last table is that of the dependencies.
fn write_package(folder: &Path, name: &str, more: &str, root: &str) -> Result<()> {
    let package = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    save(&folder.join("Cargo.toml"), &format!("{package}\n[dependencies]\nlibc = \"0.2\"\n{more}"))?;
    save(&folder.join("src/lib.rs"), root)
}

fn save(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().context("a file has a folder")?)?;
    corpus::write(path, text)
}
