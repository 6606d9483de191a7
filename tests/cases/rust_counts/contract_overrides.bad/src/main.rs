//! The count shares its word with flags, so only contracts tell that `Clone` takes no reference.
use std::ffi::c_void;

unsafe extern "C" {
    fn malloc(n: usize) -> *mut c_void;
    fn free(p: *mut c_void);
}

#[repr(C)]
pub struct Obj {
    size: usize,
    users: usize,
}

unsafe fn obj_ref(p: *mut Obj) {
    unsafe { (*p).users += 1 << 8 };
}

unsafe fn obj_unref(p: *mut Obj) {
    unsafe {
        // The sanitizer sees only what the C library reads.
        libc::strlen(p.cast());
        (*p).users -= 1 << 8;
        if (*p).users >> 8 == 0 {
            free(p.cast());
        }
    }
}

pub struct Value(*mut Obj);

impl Value {
    pub fn new() -> Value {
        let raw = unsafe { malloc(size_of::<Obj>()) }.cast::<Obj>();
        unsafe { raw.write(Obj { size: 0, users: 1 << 8 }) };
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
    drop(Value::new().clone());
}
