//! Reads the settings of a git repository that bear on what it ignores. git is never run.

use std::env;
use std::path::{Path, PathBuf};

use gix_config::file::{Metadata, includes, init};
use gix_config::path::interpolate;
use gix_config::{File, Source};
use gix_ignore::glob::pattern::Case;

use super::reader::Reader;
use crate::paths;

/// What applies to a whole work tree, apart from its `.gitignore` files.
pub(super) struct Repository {
    /// `core.excludesFile` and then `info/exclude`, which is stronger. Either may be missing.
    pub(super) ignore_files: Vec<PathBuf>,
    /// `core.ignoreCase`.
    pub(super) case: Case,
}

/// The repository whose work tree starts at `top`.
pub(super) fn repository(reader: &mut Reader<'_>, top: &Path) -> Repository {
    // In a submodule or a linked worktree, `.git` is a file that says where the folder is.
    let dot_git = top.join(".git");
    let own = pointed_at(reader, &dot_git, "gitdir:").unwrap_or(dot_git);
    // A linked worktree shares `config` and `info/exclude` with the main one.
    let common = pointed_at(reader, &own.join("commondir"), "").unwrap_or_else(|| own.clone());

    let mut config = File::default();
    let shared = user_configs().into_iter().chain([(Source::Local, common.join("config"))]);
    for (source, path) in shared {
        add_config(reader, &mut config, source, &path, &own);
    }
    if is_on(&config, "extensions.worktreeConfig") {
        add_config(reader, &mut config, Source::Worktree, &own.join("config.worktree"), &own);
    }

    let excludes_file = match config.path("core.excludesFile") {
        Some(path) => path.interpolate(tilde(env::home_dir().as_deref())).ok().map(|path| top.join(path)),
        None => default_excludes_file(),
    };
    Repository {
        ignore_files: excludes_file.into_iter().chain([common.join("info/exclude")]).collect(),
        case: if is_on(&config, "core.ignoreCase") { Case::Fold } else { Case::Sensitive },
    }
}

/// The path that `file` holds after `prefix`. A relative one starts at the file's folder.
fn pointed_at(reader: &mut Reader<'_>, file: &Path, prefix: &str) -> Option<PathBuf> {
    // The stamp of a `.git` folder changes with every commit, so it must not be consulted.
    if !file.is_file() {
        return None;
    }
    let text = reader.read(file).ok()?;
    Some(paths::resolve(&paths::folder_of(file).join(text.strip_prefix(prefix)?.trim())))
}

/// A file that cannot be used is passed over, which at worst ignores less than git does.
fn add_config(reader: &mut Reader<'_>, config: &mut File, source: Source, path: &Path, git_dir: &Path) {
    let Ok(mut bytes) = reader.read_bytes(path) else {
        return;
    };
    let home = env::home_dir();
    let conditions = includes::conditional::Context { git_dir: Some(git_dir), branch_name: None };
    let includes = includes::Options::follow(tilde(home.as_deref()), conditions);
    let options = init::Options { includes, ..init::Options::default() };
    if let Ok(file) = File::from_bytes_owned(&mut bytes, Metadata::from(source).at(path), options) {
        let _ = config.append(file);
    }
}

/// The configuration files that serve every repository, weakest first.
fn user_configs() -> Vec<(Source, PathBuf)> {
    let mut files = Vec::new();
    // gix-config would run git to find the system's file.
    if env::var_os("GIT_CONFIG_NOSYSTEM").is_none() {
        files.push((Source::System, env::var_os("GIT_CONFIG_SYSTEM").unwrap_or("/etc/gitconfig".into()).into()));
    }
    for source in [Source::Git, Source::User] {
        files.extend(source.storage_location(&mut |name| env::var_os(name)).map(|path| (source, path)));
    }
    files
}

fn default_excludes_file() -> Option<PathBuf> {
    match env::var_os("XDG_CONFIG_HOME") {
        Some(folder) if !folder.is_empty() => Some(Path::new(&folder).join("git/ignore")),
        _ => Some(env::home_dir()?.join(".config/git/ignore")),
    }
}

/// Lets a path start with `~/`.
fn tilde(home_dir: Option<&Path>) -> interpolate::Context<'_> {
    interpolate::Context { home_dir, ..interpolate::Context::default() }
}

fn is_on(config: &File, key: &str) -> bool {
    matches!(config.boolean(key), Ok(Some(true)))
}
