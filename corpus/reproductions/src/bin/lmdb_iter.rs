//! lmdb-0.8.0/src/cursor.rs:46: the result of `iter` outlives its cursor.

use lmdb::{Cursor, Environment, Transaction, WriteFlags};

fn main() {
    let env = Environment::new().open(".".as_ref()).unwrap();
    let db = env.open_db(None).unwrap();
    let mut txn = env.begin_rw_txn().unwrap();
    txn.put(db, b"key", b"value", WriteFlags::empty()).unwrap();
    let mut cursor = txn.open_ro_cursor(db).unwrap();
    let mut items = cursor.iter();
    drop(cursor);
    items.next();
}
