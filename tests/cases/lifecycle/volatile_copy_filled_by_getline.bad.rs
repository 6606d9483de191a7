//! C fills a copy of an empty cell, and the copy has no finaliser.
use cvol::Vol;
use std::ffi::c_char;

fn main() {
    unsafe {
        let file = Vol::new(libc::fopen(c"/proc/self/stat".as_ptr(), c"r".as_ptr()));
        file.set_final(libc::fclose);
        let line = Vol::<*mut c_char>::alloc(1);
        line.set_final(libc::free);
        let size = Vol::new(0);
        libc::getline(line.copy().address().get(), size.address().get(), file.get()); //~ never-finalised
    }
}
