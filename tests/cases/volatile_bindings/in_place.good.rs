//! A struct that is finalised in place is emptied before C fills it again.
use cvol::Vol;

fn main() {
    unsafe {
        let pattern = Vol::<libc::regex_t>::zeroed(1);
        assert_eq!(libc::regcomp(pattern.address().get(), c"a+".as_ptr(), 0), 0);
        pattern.set_final_in_place(libc::regfree);
        libc::regfree(pattern.address().get());
        assert_eq!(libc::regcomp(pattern.address().get(), c"b+".as_ptr(), 0), 0);
    }
}
