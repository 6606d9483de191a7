//! Writing that cannot lose a file, nor what another run of finalint has written to it.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::anyhow;
use finalint_analyzer::Unreadable;

use super::disk;
use crate::paths;

/// A run holds a lock only while it writes one file. Some other program must have one that is held for this long.
const PATIENCE: Duration = Duration::from_secs(30);

const RETRY: Duration = Duration::from_millis(5);

/// Replaces the file at `path` with what `change` makes of its text. No other run writes it in between.
pub(crate) fn update(
    path: &Path,
    change: impl FnOnce(Result<Arc<str>, Unreadable>) -> anyhow::Result<String>,
) -> anyhow::Result<()> {
    let failed = |error| anyhow!("cannot write {}: {}", paths::shown(path), paths::cause(&error));
    // A link that leads to the file stays.
    let real = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let _lock = lock(paths::folder_of(&real)).map_err(failed)?;
    let old = disk::read(path);
    let new = change(old.clone())?;
    if old.is_ok_and(|old| *old == new) {
        return Ok(());
    }
    replace(&real, &new).map_err(failed)
}

/// The lock is on the folder, since the file may not exist yet, and is another file once it is replaced. On Windows and
/// over NFS a folder cannot be locked, so there the runs of one machine share a file.
fn lock(folder: &Path) -> io::Result<File> {
    match File::open(folder).and_then(wait_for_lock) {
        Err(error) if !matches!(error.kind(), io::ErrorKind::TimedOut | io::ErrorKind::NotFound) => {
            let shared = env::temp_dir().join("finalint.lock");
            File::create_new(&shared).or_else(|_| File::open(&shared)).and_then(wait_for_lock)
        }
        result => result,
    }
}

fn wait_for_lock(file: File) -> io::Result<File> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => thread::sleep(RETRY),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(io::Error::new(io::ErrorKind::TimedOut, "another program keeps its folder locked"))
}

/// Replaces the file in one step. Its permissions stay.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    // A rename asks only for the right to write the folder, and root needs no right at all.
    if let Some(old) = &old {
        if old.permissions().readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        File::options().write(true).open(path)?;
    }
    let mut draft = tempfile::Builder::new()
        .prefix(".finalint")
        .make_in(paths::folder_of(path), |draft| File::create_new(draft))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and root is who would otherwise take it.
            let _ = fchown(draft.as_file(), Some(old.uid()), Some(old.gid()));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path).map(drop).map_err(|error| error.error)
}
