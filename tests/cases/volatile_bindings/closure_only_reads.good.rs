//! A closure that frees nothing does not own the value.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let watcher = text.copy();
        watcher.set_final_with(|text| libc::strlen(text));
    }
}
