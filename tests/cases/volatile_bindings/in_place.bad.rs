//! C fills a struct that is finalised in place for a second time.
use cvol::Vol;

fn main() {
    unsafe {
        let pattern = Vol::<libc::regex_t>::zeroed(1);
        assert_eq!(libc::regcomp(pattern.address().get(), c"a+".as_ptr(), 0), 0);
        pattern.set_final_in_place(libc::regfree);
        assert_eq!(libc::regcomp(pattern.address().get(), c"b+".as_ptr(), 0), 0); //~ overwritten-by-call
    }
}
