//! The owner is in a path dependency, and its user calls `into_raw`.
use owned_text::Text;

fn main() {
    let raw = Text::new(c"word").into_raw();
    unsafe { libc::puts(raw) };
    unsafe { libc::free(raw.cast()) };
}
