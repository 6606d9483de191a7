//! The C that dependencies from a registry or from git bundle. A bundle may have tens of megabytes, so it is
//! searched as plain text, and indexed only once a function that has no stronger evidence may be in it.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use finalint_rules::contract::built_in;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::bounds::C_PARAMETER_BYTES;
use crate::base::files::FileId;
use crate::base::symbol::Sym;
use crate::index::{Bundle, Program};
use crate::lower::{CCache, CCode};
use crate::syntax::c::CSources;

/// Gives the text of C files, and notes that the analysis depends on it.
pub(crate) trait CReader {
    /// The package's own C, and that of its path dependencies.
    fn own_files(&self) -> &[PathBuf];
    fn files_under(&self, folder: &Path) -> Vec<PathBuf>;
    fn text(&self, path: &Path) -> Option<Arc<str>>;
}

/// C files that are read together: they share their macros, and call each other.
pub(super) struct CLibrary {
    pub(super) sources: CSources,
    pub(super) lowering: CCache,
    files: Vec<FileId>,
}

impl CLibrary {
    pub(super) fn read(mut sources: CSources, paths: &[PathBuf], program: &Program, reader: &dyn CReader) -> CLibrary {
        let mut files = Vec::new();
        for path in paths {
            if let Some(text) = reader.text(path) {
                let file = program.files.add(Some(path), text.clone());
                sources.add(file, &text, &program.symbols);
                files.push(file);
            }
        }
        CLibrary { sources, lowering: CCache::default(), files }
    }

    pub(super) fn code<'a>(&'a self, program: &'a Program) -> CCode<'a> {
        CCode { sources: &self.sources, files: &program.files, symbols: &program.symbols }
    }
}

/// As much of one of the program's bundles as has been needed.
#[derive(Default)]
struct Opened {
    paths: OnceCell<Vec<PathBuf>>,
    /// The functions that its files other than headers seem to define.
    names: OnceCell<FxHashSet<Box<str>>>,
    library: OnceCell<CLibrary>,
}

#[derive(Default)]
pub(super) struct Bundles {
    /// In the order of [`Program::bundles`].
    opened: OnceCell<Vec<Opened>>,
    /// The position of the bundle that each indexed file is of.
    homes: RefCell<FxHashMap<FileId, usize>>,
    declared: OnceCell<FxHashSet<Sym>>,
}

impl Bundles {
    /// The bundle that `file` is of.
    pub(super) fn with_file(&self, file: FileId) -> Option<&CLibrary> {
        self.opened.get()?[*self.homes.borrow().get(&file)?].library.get()
    }

    /// The first bundle that defines a function which is called from outside it.
    pub(super) fn defining(&self, symbol: Sym, program: &Program, reader: &dyn CReader) -> Option<&CLibrary> {
        let all = self.opened.get_or_init(|| program.bundles.iter().map(|_| Opened::default()).collect());
        let name = program.symbols.text(symbol);
        for (position, (bundle, opened)) in program.bundles.iter().zip(all).enumerate() {
            if !self.may_define(bundle, symbol, program) {
                continue;
            }
            let list = || bundle.folders.iter().flat_map(|folder| reader.files_under(folder)).collect();
            let paths = opened.paths.get_or_init(list);
            let names = opened.names.get_or_init(|| {
                let mut names = FxHashSet::default();
                for text in paths.iter().filter(|path| !is_header(path)).filter_map(|path| reader.text(path)) {
                    names.extend(seemingly_defined(&text).map(Box::from));
                }
                names
            });
            if !names.contains(&*name) {
                continue;
            }
            let library = opened.library.get_or_init(|| {
                let mut library = CLibrary::read(CSources::preferring_defaults(), paths, program, reader);
                // `#define free(p) shim_free(p)` is for some rare target, and means what `free` does even there.
                library.sources.undefine(|name| is_in_pack(&program.symbols.text(name)));
                self.homes.borrow_mut().extend(library.files.iter().map(|&file| (file, position)));
                library
            });
            if library.sources.definition(symbol, None).is_some() {
                return Some(library);
            }
        }
        None
    }

    /// A function that some fetched crate declares is looked for only there. Any other may be declared in a file
    /// that a build would make, or by the user for a library that the crate only compiles.
    fn may_define(&self, bundle: &Bundle, symbol: Sym, program: &Program) -> bool {
        let gather = || program.bundles.iter().flat_map(|bundle| bundle.declared.iter().copied()).collect();
        bundle.declared.contains(&symbol) || !self.declared.get_or_init(gather).contains(&symbol)
    }
}

/// Whether a pack has a contract for this very function. Macros such as `MAX_PATH` are many, and are not looked up.
pub(super) fn is_in_pack(name: &str) -> bool {
    name.contains(char::is_lowercase) && built_in(name).is_some_and(|contract| !contract.partial)
}

fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "h")
}

/// Each `name` in a `name(…) {`, but for `if` and its like. It takes a small part of the time that lexing does.
fn seemingly_defined(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'{', text.as_bytes()).filter_map(|brace| {
        let mut before = text[..brace].trim_ascii_end();
        if let Some(commented) = before.strip_suffix("*/") {
            before = commented.rsplit_once("/*")?.0.trim_ascii_end();
        }
        let mut depth = 1;
        let params = before.strip_suffix(')')?;
        let length = params.bytes().rev().take(C_PARAMETER_BYTES).position(|byte| {
            depth += i32::from(byte == b')') - i32::from(byte == b'(');
            depth == 0
        })?;
        let head = params[..params.len() - length - 1].trim_ascii_end();
        let name = &head[head.trim_end_matches(|it: char| it.is_ascii_alphanumeric() || it == '_').len()..];
        (!matches!(name, "if" | "for" | "while" | "switch")).then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn definitions_are_told_from_calls_and_declarations() {
        let text = "int a(void);\nint b (int (*f)(int))\n{ if (c(1)) { d(); } }\nvoid é e(void) /* (x) */ {} ) {";
        assert_eq!(Vec::from_iter(seemingly_defined(text)), ["b", "e"]);
    }
}
