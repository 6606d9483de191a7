//! The owner is in a path dependency, and its user keeps the pointer too long.
use owned_text::Text;

fn main() {
    let raw = Text::new(c"word").as_ptr(); //~ use-after-finalise
    unsafe { libc::puts(raw) }; //~| use-after-finalise
}
