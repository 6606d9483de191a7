//! A method gives up a reference that it never took.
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
    unsafe { (*p).users += 1 };
}

unsafe fn obj_unref(p: *mut Obj) {
    unsafe {
        // The sanitizer sees only what the C library reads.
        libc::strlen(p.cast());
        (*p).users -= 1;
        if (*p).users == 0 {
            free(p.cast());
        }
    }
}

pub struct Value(*mut Obj);

impl Value {
    pub fn new() -> Value {
        let raw = unsafe { malloc(size_of::<Obj>()) }.cast::<Obj>();
        unsafe { raw.write(Obj { size: 0, users: 1 }) };
        Value(raw)
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        unsafe { obj_unref(self.0) }
    }
}

impl Value {
    pub fn size(&self) -> usize {
        unsafe {
            let size = (*self.0).size;
            obj_unref(self.0); //~ FAULT
            size
        }
    }
}

fn main() {
    other::with(Value::new(), |value| assert_eq!(value.size(), 0));
}
