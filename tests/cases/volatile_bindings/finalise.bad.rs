//! A pointer is used after its owner is finalised early.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let raw = text.get();
        let result = text.finalise::<()>();
        libc::puts(raw); //~ use-after-finalise
    }
}
