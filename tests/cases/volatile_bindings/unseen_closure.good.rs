//! A closure of the caller's need not free what it gets.
use cvol::Vol;
pub fn watch(done: impl FnOnce(*mut libc::c_char) + 'static) {
    Vol::from_c_str(c"one").set_final_with(done);
}

fn main() {
    unsafe {
        watch(|text| _ = libc::puts(text));
    }
}
