//! A closure given to `Entry::and_modify` lets C reallocate a copy of the finalised list.
use cvol::Vol;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn argz_add(list: *mut *mut c_char, size: *mut usize, word: *const c_char) -> c_int;
}

struct Values {
    list: Vol<*mut c_char>,
    size: usize,
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let mut headers: HashMap<&str, Values> = HashMap::new();
    for (name, value) in [("accept", c"text/html"), ("host", c"example"), ("accept", c"image/png")] {
        headers
            .entry(name)
            .and_modify(|values| unsafe {
                let longer = values.list.copy();
                argz_add(longer.address().get(), &mut values.size, value.as_ptr()); //~ stale-after-call
                longer.set_final(libc::free);
                values.list = longer;
            })
            .or_insert_with(|| Values { list: owned(value), size: value.count_bytes() + 1 });
    }
    println!("{} headers", headers.len());
}
