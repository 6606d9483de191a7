//! leveldb-0.8.6/src/database/mod.rs:139: a failed open leaks the comparator.

use leveldb::{comparator::OrdComparator, database::Database, options::Options};

fn main() {
    let comparator = OrdComparator::<i32>::new("order");
    assert!(Database::open_with_comparator("missing".as_ref(), Options::new(), comparator).is_err());
}
