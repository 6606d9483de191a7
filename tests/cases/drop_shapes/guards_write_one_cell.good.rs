//! Each guard's closure writes a cell that the other guard reaches too.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

struct Guard<F: FnMut()>(F);

impl<F: FnMut()> Drop for Guard<F> {
    fn drop(&mut self) {
        (self.0)()
    }
}

fn main() {
    let (first, second) = unsafe { (strdup(c"a".as_ptr()), strdup(c"b".as_ptr())) };
    let mut current = first;
    let cell = &raw mut current;
    let switch = move || unsafe { *cell = second };
    {
        let _outer = Guard(switch);
        let _inner = Guard(switch);
    }
    assert_eq!(current, second);
    unsafe {
        free(first.cast());
        free(second.cast());
    }
}
