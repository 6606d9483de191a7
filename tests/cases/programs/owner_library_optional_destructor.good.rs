//! A library with no caller: a shared slot holds a literal with no destructor, or a copy with one, and changes both together.
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

struct Binding {
    data: *mut c_void,
    destructor: Option<unsafe extern "C" fn(*mut c_void)>,
}

unsafe impl Send for Binding {}

impl Binding {
    fn release(&mut self) {
        if let Some(destructor) = self.destructor.take() {
            unsafe { destructor(self.data) };
        }
    }
}

impl Drop for Binding {
    fn drop(&mut self) {
        self.release();
    }
}

#[derive(Clone)]
pub struct Parameter(Arc<Mutex<Binding>>);

impl Parameter {
    pub fn unbound() -> Parameter {
        Parameter(Arc::new(Mutex::new(Binding { data: std::ptr::null_mut(), destructor: None })))
    }

    pub fn bind_empty(&self) {
        let mut binding = self.0.lock().unwrap();
        binding.release();
        binding.data = c"".as_ptr().cast_mut().cast();
    }

    pub fn bind_copy(&self, text: &CStr) {
        let mut binding = self.0.lock().unwrap();
        binding.release();
        binding.data = unsafe { libc::strdup(text.as_ptr()) }.cast();
        binding.destructor = Some(libc::free);
    }
}

include!(concat!("owner_library_optional_destructor", ".inc"));
