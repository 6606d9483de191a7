//! A name inside a directory's buffer is adopted.
use cvol::Vol;

fn main() {
    unsafe {
        let directory = Vol::adopt(libc::opendir(c"/".as_ptr()), libc::closedir).unwrap();
        let entry = libc::readdir(directory.get());
        assert!(!entry.is_null());
        let name: *mut libc::c_char = (&raw mut (*entry).d_name).cast();
        let name = Vol::adopt(name, libc::free).unwrap(); //~ finalises-unowned
        libc::puts(name.get());
    }
}
