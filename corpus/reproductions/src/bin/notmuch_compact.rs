//! notmuch-0.8.1/src/database.rs:193: `compact_with_status` gives notmuch the address of a dead callback.

use notmuch::Database;

fn main() {
    let path = std::env::current_dir().unwrap();
    drop(Database::create(&path).unwrap());
    // A small capture is overwritten by notmuch's own frames, which valgrind takes for valid memory.
    // Most of a large one stays below the stack pointer.
    let captured = [1_u8; 1 << 16];
    Database::compact_with_status(path, None, move |_| println!("{}", captured[0])).unwrap();
}
