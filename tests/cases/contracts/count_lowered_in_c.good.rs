//! The count is raised in Rust, and lowered in C.

unsafe extern "C" {
    fn counted_new() -> *mut Counted;
    fn counted_unref(counted: *mut Counted);
}

struct Value(*mut Counted);

impl Drop for Value {
    fn drop(&mut self) {
        unsafe { counted_unref(self.0) }
    }
}

#[repr(C)]
struct Counted {
    refcount: usize,
}

fn main() {
    unsafe {
        let value = Value(counted_new());
        (*value.0).refcount += 1;
        let _second = Value(value.0);
    }
}
