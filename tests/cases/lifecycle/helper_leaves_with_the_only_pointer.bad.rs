//! A helper gets the only pointer to a Box, and its own early exit loses that.
use std::ffi::{c_int, c_void};

pub enum Bus {}

type Handler = unsafe extern "C" fn(c_int, *mut c_void);

unsafe extern "C" {
    fn bus_new() -> *mut Bus;
    fn bus_free(bus: *mut Bus);
    fn bus_post(bus: *mut Bus, value: c_int, done: Handler, data: *mut c_void) -> c_int;
}

unsafe extern "C" fn done(value: c_int, data: *mut c_void) {
    println!("{} {value}", unsafe { Box::from_raw(data.cast::<String>()) });
}

unsafe fn post_raw(bus: *mut Bus, value: &str, data: *mut String) -> Option<c_int> {
    let value = value.parse().ok()?; //~| never-finalised
    Some(unsafe { bus_post(bus, value, done, data.cast()) })
}

unsafe fn post(bus: *mut Bus, value: &str, label: String) -> Option<c_int> {
    unsafe { post_raw(bus, value, Box::into_raw(Box::new(label))) } //~ never-finalised possible
}

fn main() {
    for value in std::env::args().chain(["7".to_owned()]) {
        unsafe {
            let bus = bus_new();
            post(bus, &value, "sent".to_owned());
            bus_free(bus);
        }
    }
}
