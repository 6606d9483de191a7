//! A method frees the old pointer in the view that an owner dereferences to.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct View(*mut c_void);

pub struct Block(View);

impl Drop for Block {
    fn drop(&mut self) {
        unsafe { free(self.0.0) };
    }
}

impl std::ops::Deref for Block {
    type Target = View;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl std::ops::DerefMut for Block {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
    }
}

impl View {
    pub fn renew(&mut self) {
        unsafe { free(self.0) };
        self.0 = unsafe { malloc(2) };
    }
}

fn main() {
    other::with(Block(View(unsafe { malloc(1) })), |mut block| block.renew());
}
