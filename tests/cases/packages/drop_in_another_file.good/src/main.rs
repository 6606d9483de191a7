//! Two files each have a `Text`, and the one that is assigned has no `Drop`.
mod cleanup;

mod edit;

mod owned;

mod view;

fn main() {
    let owner = owned::Text { raw: unsafe { libc::strdup(c"old".as_ptr()) } };
    let mut text = view::Text { raw: owner.raw };
    text.set(c"new");
    unsafe { libc::free(text.raw.cast()) };
}
