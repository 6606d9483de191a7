//! The type, its `Drop` and the faulty method are in three files.
mod cleanup;

mod edit;

mod owned;

fn main() {
    let mut text = owned::Text { raw: unsafe { libc::strdup(c"old".as_ptr()) } };
    text.set(c"new");
}
