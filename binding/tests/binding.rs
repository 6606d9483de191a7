//! The binding as its users see it.

#![cfg(target_os = "linux")]

use cvol_posix::{Directory, File, Path, Regex, RegexCache, Stream, glob};
use std::ffi::{CStr, CString};
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::process::Command;
use tempfile::TempDir;

/// A folder with `a.txt`, `b.txt` and `c.md`, and its real path.
fn folder() -> (TempDir, Path) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["a.txt", "b.txt", "c.md"] {
        std::fs::write(folder.path().join(name), "one\ntwo\n").unwrap();
    }
    let path = Path::new(&CString::new(folder.path().canonicalize().unwrap().as_os_str().as_bytes()).unwrap());
    (folder, path)
}

fn join(path: &Path, name: &CStr) -> Path {
    let mut joined = path.clone();
    joined.push(name).unwrap();
    joined
}

#[test]
fn a_path_grows_and_its_clone_does_not() {
    let mut path = Path::new(c"/usr");
    let clone = path.clone();
    path.push(c"share").unwrap();
    path.push(c"notes").unwrap();
    path.append(c".tar.gz");
    assert_eq!((path.as_c_str(), clone.as_c_str()), (c"/usr/share/notes.tar.gz", c"/usr"));
}

#[test]
fn a_path_has_components_and_an_extension() {
    assert_eq!(Path::new(c"/a.d//b/").components(), [c"a.d", c"b"]);
    assert_eq!(Path::new(c"a.d/b").extension(), None);
    assert_eq!(Path::new(c"a/b.tar.gz").extension().as_deref(), Some(c"gz"));
}

#[test]
fn a_path_passes_through_a_raw_pointer() {
    // SAFETY: `into_raw` gives the string up.
    let path = unsafe { Path::from_raw(Path::new(c"a").into_raw()) };
    assert_eq!(path.unwrap().as_c_str(), c"a");
}

#[test]
fn a_path_is_made_canonical_or_left_alone() {
    let (_folder, root) = folder();
    let mut path = join(&root, c"./a.txt");
    path.canonicalise().unwrap();
    assert_eq!(path.as_c_str(), join(&root, c"a.txt").as_c_str());
    let mut missing = join(&root, c"missing");
    assert_eq!(missing.canonicalise().unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(missing.components().pop().as_deref(), Some(c"missing"));
}

#[test]
fn a_directory_lists_its_names() {
    let (_folder, root) = folder();
    let mut names: Vec<_> = Directory::open(&root).unwrap().collect();
    names.sort_by(|a, b| a.as_c_str().cmp(b.as_c_str()));
    assert_eq!(names.iter().map(Path::as_c_str).collect::<Vec<_>>(), [c"a.txt", c"b.txt", c"c.md"]);
    assert_eq!(Directory::open(&join(&root, c"a.txt")).unwrap_err().kind(), ErrorKind::NotADirectory);
}

#[test]
fn a_glob_finds_its_matches() {
    let (_folder, root) = folder();
    let found = glob(join(&root, c"*.txt").as_c_str()).unwrap();
    assert_eq!(found.iter().map(|path| path.components().pop().unwrap()).collect::<Vec<_>>(), [c"a.txt", c"b.txt"]);
    assert!(glob(join(&root, c"*.rs").as_c_str()).unwrap().is_empty());
}

#[test]
fn a_file_is_measured_closed_or_streamed() {
    let (_folder, root) = folder();
    let open = |name| File::open(&join(&root, name));
    let file = open(c"a.txt").unwrap();
    assert_eq!(file.size().unwrap(), 8);
    file.close().unwrap();
    assert_eq!(open(c"a.txt").unwrap().into_stream().unwrap().lines().unwrap(), [c"one", c"two"]);
    assert_eq!(open(c"missing").unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_stream_keeps_its_mapping() {
    let (_folder, root) = folder();
    let file = File::open(&join(&root, c"a.txt")).unwrap();
    // SAFETY: nothing changes the file.
    let (mapping, unused) = unsafe { (file.map().unwrap(), file.map().unwrap()) };
    assert_eq!(mapping.as_bytes(), b"one\ntwo\n");
    let stream = mapping.stream().unwrap();
    assert_eq!(mapping.close().unwrap_err().kind(), ErrorKind::ResourceBusy);
    assert_eq!(stream.lines().unwrap(), [c"one", c"two"]);
    unused.close().unwrap();
}

#[test]
fn lines_may_outgrow_the_buffer() {
    let text = format!("short\n{}\nlast", "x".repeat(5000));
    let lines = Stream::from_bytes(text.as_bytes()).unwrap().lines().unwrap();
    assert_eq!(lines.iter().map(|line| line.count_bytes()).collect::<Vec<_>>(), [5, 5000, 4]);
}

#[test]
fn closing_a_stream_writes_it_or_says_why_not() {
    let write = |path: &Path| {
        let mut stream = Stream::open(path, c"w").unwrap();
        stream.write(c"hello\n").unwrap();
        stream.close()
    };
    let (_folder, root) = folder();
    let path = join(&root, c"new");
    write(&path).unwrap();
    assert_eq!(Stream::open(&path, c"r").unwrap().lines().unwrap(), [c"hello"]);
    assert_eq!(write(&Path::new(c"/dev/full")).unwrap_err().kind(), ErrorKind::StorageFull);
}

#[test]
fn a_regex_is_replaced_only_by_a_valid_one() {
    let mut regex = Regex::new(c"b+").unwrap();
    assert_eq!(regex.find(c"abbc"), Some(1..3));
    regex.set_pattern(c"c$").unwrap();
    assert_eq!(regex.set_pattern(c"(").unwrap_err().kind(), ErrorKind::InvalidInput);
    assert_eq!(regex.find(c"abbc"), Some(3..4));
}

#[test]
fn a_full_cache_still_answers() {
    let mut cache = RegexCache::new(1);
    let answers = [c"a", c"a", c"b", c"c"].map(|pattern| cache.is_match(pattern, c"ab").unwrap());
    assert_eq!(answers, [true, true, true, false]);
}

#[test]
#[ignore = "needs valgrind"]
fn the_other_tests_are_clean_under_valgrind() {
    let output = Command::new("valgrind")
        .args(["--quiet", "--error-exitcode=99", "--leak-check=full", "--errors-for-leak-kinds=definite"])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(String::from_utf8_lossy(&output.stdout).contains("a_full_cache_still_answers ... ok"));
}
