//! A vector is declared outside the branch that fills it.
fn show(name: &[u8]) {
    let mut terminated;
    let raw = if name.ends_with(b"\0") {
        name.as_ptr()
    } else {
        terminated = name.to_vec();
        terminated.push(0);
        terminated.as_ptr()
    };
    unsafe { libc::puts(raw.cast()) };
}

fn main() {
    show(b"word");
}
