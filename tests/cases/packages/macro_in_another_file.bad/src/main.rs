//! The `Drop` comes from nested macros in another file, through `$crate`.
#[macro_use]
mod macros;

mod stream;

pub(crate) use libc as sys;

fn main() {
    stream::Stream::null().close();
}
