//! C keeps a boxed closure until its destroy callback, and the closure has no 'static bound.
//! Only valgrind can judge this.
use std::ffi::{c_int, c_void};

pub enum Bus {}

type Handler = unsafe extern "C" fn(c_int, *mut c_void);
type Destroy = unsafe extern "C" fn(*mut c_void);

unsafe extern "C" {
    fn bus_new() -> *mut Bus;
    fn bus_free(bus: *mut Bus);
    fn bus_emit(bus: *mut Bus, value: c_int);
    fn bus_subscribe(bus: *mut Bus, handler: Handler, data: *mut c_void, destroy: Destroy);
}

unsafe extern "C" fn call<F: FnMut(c_int)>(value: c_int, data: *mut c_void) {
    unsafe { (*data.cast::<F>())(value) }
}

unsafe extern "C" fn destroy<F>(data: *mut c_void) {
    drop(unsafe { Box::from_raw(data.cast::<F>()) });
}

pub struct Events {
    raw: *mut Bus,
}

impl Drop for Events {
    fn drop(&mut self) {
        unsafe { bus_free(self.raw) };
    }
}

impl Events {
    pub fn subscribe<F: FnMut(c_int)>(&mut self, listener: F) {
        let data = Box::into_raw(Box::new(listener));
        unsafe { bus_subscribe(self.raw, call::<F>, data.cast(), destroy::<F>) } //~ outlives-owner possible
    }

    pub fn emit(&mut self, value: c_int) {
        unsafe { bus_emit(self.raw, value) }
    }
}

include!(concat!("kept_closure_may_borrow", ".inc"));

fn main() {
    let mut events = Events { raw: unsafe { bus_new() } };
    let names = vec!["low", "high"];
    emit_after_dropping(&mut events, names);
}
