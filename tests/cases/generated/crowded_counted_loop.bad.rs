//! A value is freed in one of many states that then enter a loop with a fixed count.
use std::ffi::c_char;
use cvol::Vol;
use std::ffi::c_int;
unsafe extern "C" {
    fn coin() -> bool;
    fn ext_fill(cell: *mut *mut c_char);
    fn ext_free(text: *mut c_char);
    fn ext_new() -> *mut c_char;
    fn ext_try_check(text: *mut c_char) -> c_int;
    fn next_run() -> bool;
    fn rounds() -> c_int;
    fn text_dup(cell: *mut *mut c_char);
    fn text_new() -> *mut c_char;
}
fn own0(text: *mut c_char) -> Vol<*mut c_char> {
    let made = Vol::new(text);
    unsafe {
        made.set_final(libc::free);
    }
    made
}
fn run0(input0: bool, input1: bool, input2: bool) {
    unsafe {
        let mut owner1 = own0(ext_new());
        if !input0 {
            libc::free(owner1.get().cast());
        }
        let mut owner3 = Box::new(own0(text_new()));
        let mut t5 = Vol::<*mut c_char>::new(libc::strdup(c"some text".as_ptr()));
        t5.set_final(libc::free);
        for _ in 0..rounds() {
            let copy5 = t5.copy();
            text_dup(copy5.address().get());
            copy5.set_final(libc::free);
            t5 = copy5;
        }
        ext_try_check(owner3.get()); //~ FAULT
        if !input0 {
            ext_fill(owner1.address().get());
        }
        let mut owner7 = Vol::<*mut c_char>::new(libc::strdup(c"some text".as_ptr()));
        owner7.set_final(libc::free);
        let mut empty8 = false;
        if !input1 {
            ext_free(owner1.get());
            empty8 = true;
        }
        for _ in 0..2 {
            libc::free(owner7.get().cast());
            owner7.set(libc::strdup(c"some text".as_ptr()));
        }
        if empty8 {
            ext_fill(owner1.address().get());
        }
    }
}
fn main() {
    unsafe {
        while next_run() {
            run0(coin(), coin(), coin());
        }
    }
}
