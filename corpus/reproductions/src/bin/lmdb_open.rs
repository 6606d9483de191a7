//! lmdb-0.8.0/src/environment.rs:258: a path with a NUL byte leaks the environment.

fn main() {
    assert!(lmdb::Environment::new().open("a\0b".as_ref()).is_err());
}
