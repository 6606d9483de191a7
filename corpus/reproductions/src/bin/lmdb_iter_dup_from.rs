//! lmdb-0.8.0/src/cursor.rs:87: the result of `iter_dup_from` outlives its cursor.

use lmdb::{Cursor, Environment, Transaction, WriteFlags};

fn main() {
    let env = Environment::new().open(".".as_ref()).unwrap();
    let db = env.open_db(None).unwrap();
    let mut txn = env.begin_rw_txn().unwrap();
    txn.put(db, b"key", b"value", WriteFlags::empty()).unwrap();
    let mut cursor = txn.open_ro_cursor(db).unwrap();
    let mut items = cursor.iter_dup_from(b"key");
    drop(cursor);
    items.next();
}
