//! C fills a struct again, while the volatile that holds its address has its destructor.
use cvol::Vol;

fn main() {
    unsafe {
        let pattern = Vol::new(std::mem::zeroed::<libc::regex_t>()).address();
        libc::regcomp(pattern.get(), c"a+".as_ptr(), 0);
        pattern.set_final(libc::regfree);
        libc::regcomp(pattern.get(), c"b+".as_ptr(), 0); //~ overwritten-by-call
    }
}
