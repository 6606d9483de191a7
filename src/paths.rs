//! Paths: absolute and free of `.` and `..` inside the program, short when shown.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs, io};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

/// The working folder, or an empty path if it has been removed.
pub(crate) static CURRENT: LazyLock<PathBuf> = LazyLock::new(|| {
    let current = env::current_dir().and_then(fs::canonicalize);
    current.unwrap_or_default()
});

/// The one name by which the file at `path` is known, whether or not it exists. Links among its
/// folders are followed. A link to a file is not, since a module belongs where it is declared.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let path = CURRENT.join(path);
    let real = |folder: &Path| {
        let real = fs::canonicalize(folder).ok().filter(|real| real.is_dir())?;
        Some(normalise(&real.join(path.strip_prefix(folder).ok()?)))
    };
    let resolved = path.ancestors().find_map(real);
    resolved.unwrap_or_else(|| normalise(&path))
}

/// Removes `.` and `..` without asking the file system, as cargo does.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(normal.pop()),
            component => normal.push(component),
        }
    }
    normal
}

/// The folder that holds `path`.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// `path` as the user sees it: from the working folder if it is under that.
pub(crate) fn shown(path: &Path) -> String {
    shown_from(&CURRENT, path)
}

/// `path` from `base` if it is under that, with `/` between its parts.
pub(crate) fn shown_from(base: &Path, path: &Path) -> String {
    let text = path.strip_prefix(base).unwrap_or(path).to_string_lossy();
    if text.is_empty() {
        return ".".to_owned();
    }
    text.replace(std::path::MAIN_SEPARATOR, "/")
}

/// The way from the folder `base` to `path`, with `..` where it is needed.
pub(crate) fn relative(base: &Path, path: &Path) -> String {
    let mut ancestors = base.ancestors().enumerate();
    match ancestors.find(|(_, ancestor)| path.starts_with(ancestor)) {
        Some((depth, ancestor)) => "../".repeat(depth) + &shown_from(ancestor, path),
        None => shown_from(base, path),
    }
}

/// Whether `folder` is the top of a work tree of git, or of Jujutsu, which obeys the same ignore files.
pub(crate) fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists() || folder.join(".jj").exists()
}

/// The cause of an I/O error, in lower case and without its number.
pub(crate) fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    let cause = text.split(" (os error").next().unwrap_or_default();
    let mut characters = cause.chars();
    let first = characters.next().map(|first| first.to_ascii_lowercase());
    first.into_iter().chain(characters).collect()
}

/// The languages that are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Language {
    Rust,
    C,
}

impl Language {
    pub(crate) fn of(path: &Path) -> Option<Language> {
        match path.extension()?.to_str()? {
            "rs" => Some(Language::Rust),
            "c" | "h" => Some(Language::C),
            _ => None,
        }
    }
}

/// What a URI's path may hold as it is.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// `path` as the path of a URI.
pub(crate) fn uri_path(path: &Path) -> String {
    if cfg!(windows) {
        let text = path.to_string_lossy();
        let text = text.trim_start_matches(r"\\?\").replace('\\', "/");
        return percent_encode(text.as_bytes(), ESCAPED).to_string();
    }
    percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED).to_string()
}

/// The `file:` URI of an absolute path.
pub(crate) fn to_uri(path: &Path) -> String {
    format!("file:///{}", uri_path(path).trim_start_matches('/'))
}

/// The path of a `file:` URI on this host.
pub(crate) fn from_uri(uri: &str) -> Option<PathBuf> {
    let rest = uri.strip_prefix("file:")?;
    let path = match rest.strip_prefix("//") {
        Some(rest) => rest.strip_prefix("localhost").unwrap_or(rest),
        None => rest,
    };
    let bytes: Vec<u8> = percent_decode_str(path.starts_with('/').then_some(path)?).collect();
    #[cfg(unix)]
    let path = <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes);
    // `/C:/a` stands for `C:/a`.
    #[cfg(not(unix))]
    let path = String::from_utf8_lossy(&bytes[1..]).into_owned();
    Some(path.into())
}
