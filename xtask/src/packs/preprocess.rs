//! Runs the C preprocessor once over a whole library, without configuring or building it.
//!
//! One unit includes every source file, so that each header is read once. A header that is missing, whether the
//! system's or one that the build generates, is taken to be empty. So no installed library changes the result.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, ensure};
use walkdir::{DirEntry, WalkDir};

use super::library::{Language, Library};
use crate::corpus::write;

/// What the system's headers would have said, and `AT` for a library's own prelude: `AT(&key->refs)` is `key->refs`.
/// The analyzer does not know a count in `*&key->refs`.
const PRELUDE: &str = "
#define NULL 0
#define assert(...) ((void)0)
#define __attribute__(...)
#define __builtin_expect(value, expected) (value)
#define nullptr 0
#define AT(address) (at_the_address address)
";

/// Ends the unit, to show that the preprocessor got that far.
const END: &str = "end_of_the_unit;";

/// Levels of `../` that the name of a missing header may start with.
const LEVELS: usize = 4;

/// The preprocessor's output, with its line markers.
pub(super) fn run(library: &Library, root: &Path) -> anyhow::Result<String> {
    let scratch = tempfile::tempdir()?;
    let (unit, stand_ins) = (scratch.path().join("unit"), scratch.path().join("in/".repeat(LEVELS)));
    let extensions: &[&str] = match library.language {
        Language::C => &["c"],
        Language::Cpp => &["cc", "cpp"],
    };
    let mut text = format!("{PRELUDE}{}\n", library.prelude);
    for path in files(library, root, &library.sources)? {
        if extensions.iter().any(|&wanted| path.extension().is_some_and(|extension| extension == wanted)) {
            writeln!(text, "#include \"{}\"", path.display())?;
        }
    }
    write(&unit, &(text + END))?;
    write_stand_ins(library, root, &stand_ins)?;

    let mut gcc = Command::new("gcc");
    gcc.args(["-E", "-w", "-nostdinc", "-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", "-x", "c"]);
    for folder in library.include.iter().map(|folder| root.join(folder)).chain([stand_ins]) {
        gcc.arg("-I").arg(folder);
    }
    // Its status is ignored: it goes on after an `#error` about the configuration, and that is what is wanted.
    let output = gcc.arg(unit).output().context("cannot run gcc")?;
    let (source, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    let fatal = errors.lines().find(|line| line.contains("fatal"));
    ensure!(source.trim_end().ends_with(END), "gcc stopped early: {}", fatal.unwrap_or(&errors));
    Ok(source.replace("at_the_address &", "").replace("at_the_address", "*"))
}

/// Writes a header for every name that the library includes. The folder is searched last, so a real one wins.
fn write_stand_ins(library: &Library, root: &Path, folder: &Path) -> anyhow::Result<()> {
    let mut names = BTreeSet::new();
    for path in files(library, root, &[&library.sources[..], &library.include].concat())? {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let text = String::from_utf8_lossy(&bytes);
        let directives = text.split('#').filter_map(|directive| directive.trim_start().strip_prefix("include"));
        let operands = directives.filter_map(|operand| operand.trim_start().strip_prefix(['<', '"']));
        names.extend(operands.filter_map(|operand| operand.split(['>', '"', '\n']).next()).map(str::to_owned));
    }
    fs::create_dir_all(folder)?;
    names.retain(|name| Path::new(name).is_relative() && name.matches("..").count() <= LEVELS);
    for name in names {
        let mut templates = library.include.iter().map(|include| root.join(include).join(format!("{name}.in")));
        let template = templates.find_map(|path| fs::read_to_string(path).ok()).unwrap_or_default();
        let path = folder.join(name);
        // `<string>` and `"string/view.h"` cannot both be written. If that matters, gcc says so.
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(path, without_perl(&template)))
            .ok();
    }
    Ok(())
}

/// The files at or under these paths, in a fixed order.
fn files(library: &Library, root: &Path, paths: &[PathBuf]) -> anyhow::Result<BTreeSet<PathBuf>> {
    let unwanted: BTreeSet<_> = library.except.iter().map(|path| root.join(path)).collect();
    let mut found = BTreeSet::new();
    for path in paths {
        for entry in WalkDir::new(root.join(path)).into_iter().filter_entry(|entry| !unwanted.contains(entry.path())) {
            found.extend(Some(entry?).filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path));
        }
    }
    Ok(found)
}

/// OpenSSL's headers are templates, with Perl between `{-` and `-}`.
fn without_perl(template: &str) -> String {
    let mut parts = template.split("{-");
    let first = parts.next();
    first.into_iter().chain(parts.map(|part| part.split_once("-}").map_or("", |(_, text)| text))).collect()
}
