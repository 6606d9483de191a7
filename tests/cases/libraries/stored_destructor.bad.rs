//! `Clone` is derived for an owner whose `Drop` calls the function that its constructor stored.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

#[derive(Clone)] //~ double-finalise
pub struct Parcel {
    contents: *mut c_void,
    discard: unsafe extern "C" fn(*mut c_void),
}

impl Parcel {
    pub fn new() -> Parcel {
        Parcel { contents: unsafe { malloc(24) }, discard: free }
    }
}

impl Drop for Parcel {
    fn drop(&mut self) {
        unsafe { (self.discard)(self.contents) }
    }
}

fn main() {
    other::with(Parcel::new(), |parcel| drop(parcel.clone()));
}
