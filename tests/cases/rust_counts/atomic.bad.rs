//! `Clone` does not raise the count, which is an atomic.
use std::ffi::c_void;
use std::sync::atomic::{AtomicUsize, Ordering};

unsafe extern "C" {
    fn malloc(n: usize) -> *mut c_void;
    fn free(p: *mut c_void);
}

#[repr(C)]
pub struct Obj {
    size: usize,
    users: AtomicUsize,
}

unsafe fn obj_ref(p: *mut Obj) {
    unsafe { (*p).users.fetch_add(1, Ordering::Relaxed) };
}

unsafe fn obj_unref(p: *mut Obj) {
    unsafe {
        // The sanitizer sees only what the C library reads.
        libc::strlen(p.cast());
        if (*p).users.fetch_sub(1, Ordering::AcqRel) == 1 {
            free(p.cast());
        }
    }
}

pub struct Value(*mut Obj);

impl Value {
    pub fn new() -> Value {
        let raw = unsafe { malloc(size_of::<Obj>()) }.cast::<Obj>();
        unsafe { raw.write(Obj { size: 0, users: AtomicUsize::new(1) }) };
        Value(raw)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        unsafe { obj_unref(self.0) }
    }
}

impl Clone for Value {
    fn clone(&self) -> Value {
        Value(self.0) //~ FAULT
    }
}

fn main() {
    other::with(Value::new(), |value| drop(value.clone()));
}
