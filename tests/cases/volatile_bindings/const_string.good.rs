//! A cast is a handle on the same entry.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::new(libc::strdup(c"one".as_ptr()).cast_const());
        text.cast_mut().set_final(libc::free);
        assert!(text.cast_mut().to_c_string().is_some());
        let name = Vol::from_c_str(c"two").cast_const();
        libc::puts(name.get());
    }
}
