//! A vector dies with its branch, and C reads its pointer afterwards.
fn show(name: &[u8]) {
    let raw = if name.ends_with(b"\0") {
        name.as_ptr()
    } else {
        let mut terminated = name.to_vec();
        terminated.push(0);
        terminated.as_ptr()
    };
    unsafe { libc::puts(raw.cast()) }; //~ use-after-finalise
}

fn main() {
    show(b"word");
}
