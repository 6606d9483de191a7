//! leveldb-0.8.6/src/database/management.rs:16: `destroy` leaks its options.

use leveldb::{database::Database, management, options::Options};

fn main() {
    let options = Options { create_if_missing: true, ..Options::new() };
    drop(Database::<i32>::open("db".as_ref(), options).unwrap());
    management::destroy("db".as_ref(), Options::new()).unwrap();
}
