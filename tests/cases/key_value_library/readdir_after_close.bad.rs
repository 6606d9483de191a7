//! An entry is read after its directory is closed.
struct Dir(*mut libc::DIR);
impl Drop for Dir {
    fn drop(&mut self) {
        unsafe {
            libc::closedir(self.0);
        }
    }
}
fn main() {
    unsafe {
        let d = Dir(libc::opendir(c".".as_ptr()));
        let e = libc::readdir(d.0);
        drop(d);
        libc::puts((*e).d_name.as_ptr()); //~ use-after-finalise
    }
}
