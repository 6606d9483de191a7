//! The `Drop` is in a `#[path]` module, and the faulty method in an included file.
#[path = "platform/unix.rs"]
mod platform;

use platform::Text;

include!("generated.rs");

fn main() {
    Text(unsafe { libc::strdup(c"word".as_ptr()) }).reset();
}
