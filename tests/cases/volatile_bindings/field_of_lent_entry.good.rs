//! A name inside a directory's buffer is copied before the directory is closed.
use cvol::Vol;

fn main() {
    unsafe {
        let directory = Vol::adopt(libc::opendir(c"/".as_ptr()), libc::closedir).unwrap();
        let entry = libc::readdir(directory.get());
        assert!(!entry.is_null());
        let name: *mut libc::c_char = (&raw mut (*entry).d_name).cast();
        let name = Vol::adopt(libc::strdup(name), libc::free).unwrap();
        drop(directory);
        libc::puts(name.get());
    }
}
