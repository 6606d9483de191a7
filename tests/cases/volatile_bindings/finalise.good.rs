//! `finalise` does nothing while there is another handle.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let raw = text.get();
        let other = text.clone();
        let result = text.finalise::<()>();
        libc::puts(raw);
        assert!(result.is_err());
    }
}
