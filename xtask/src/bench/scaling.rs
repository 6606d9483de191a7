//! Packages that grow along one dimension. Each has one fault, which only a full analysis finds.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

const MANIFEST: &str = "[package]\nname = \"scaled\"\nedition = \"2024\"\n\n[dependencies]\nlibc = \"0.2\"\n";

const OWNER: &str = "
struct Text(*mut libc::c_char);

impl Text {
    fn new() -> Text {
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
}

impl Dimension {
    pub(super) fn noun(self) -> &'static str {
        match self {
            Dimension::Files => "files",
            Dimension::Functions => "functions",
            Dimension::Length => "blocks in a function",
            Dimension::Depth => "nested calls",
        }
    }

    /// The smaller size: enough that starting the process is a small part of the time.
    pub(super) fn base(self) -> usize {
        match self {
            Dimension::Files => 200,
            Dimension::Functions => 500,
            Dimension::Length | Dimension::Depth => 400,
        }
    }

    /// Writes a package of this size into `folder`.
    pub(super) fn write(self, size: usize, folder: &Path) -> Result<()> {
        let save = |name: &str, text: &str| {
            let path = folder.join(name);
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))
        };
        let entry = |name: &str, body: &str| format!("pub fn {name}() {{\n    let mut text = Text::new();\n{body}}}\n");
        fs::create_dir_all(folder.join("src"))?;
        let mut root = OWNER.to_owned();
        for n in 0..size {
            let is_last = n + 1 == size;
            let body = format!("{WORK}{}", if is_last { FAULT } else { "" });
            match self {
                Dimension::Files => {
                    save(&format!("src/part{n}.rs"), &format!("{OWNER}{}", entry("work", &body)))?;
                    root += &format!("pub mod part{n};\n");
                }
                Dimension::Functions => root += &entry(&format!("work{n}"), &body),
                Dimension::Length if is_last => root += &entry("work", &(WORK.repeat(n) + &body)),
                Dimension::Length => {}
                Dimension::Depth => {
                    let next = if is_last { String::new() } else { format!("    step{}(text);\n", n + 1) };
                    root += &format!("fn step{n}(text: &mut Text) {{{body}{next}}}\n");
                }
            }
        }
        if matches!(self, Dimension::Depth) {
            root += &entry("work", "    step0(&mut text);\n");
        }
        save("Cargo.toml", MANIFEST)?;
        save("src/lib.rs", &root)
    }
}
