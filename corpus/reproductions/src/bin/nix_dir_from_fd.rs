//! nix-0.32.0/src/dir.rs:109: a failed `Dir::from_fd` leaves the descriptor open.

fn main() {
    let file = std::fs::File::create("not-a-folder").unwrap();
    assert!(nix::dir::Dir::from_fd(file.into()).is_err());
}
