//! A function of a crate that is not on disk gets the address of a local, and then a callback with its boxed data.
use std::ffi::{c_int, c_void};

struct Request {
    title: String,
}

unsafe extern "C" fn on_done(number: c_int, data: *mut c_void) {
    let request = unsafe { Box::from_raw(data.cast::<Request>()) };
    println!("{} is on shelf {number}", request.title);
}

fn main() {
    let number: c_int = 3;
    let request = Box::into_raw(Box::new(Request { title: "atlas".to_owned() }));
    unsafe { shelf_sys::shelf_look_up(&raw const number, Some(on_done), request.cast()) };
}
