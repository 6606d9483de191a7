//! The address of a struct that holds only a `Box` is a callback's context, and no cell that C fills.
use std::ffi::c_void;

unsafe extern "C" {
    fn visit(each: unsafe extern "C" fn(*mut c_void), context: *mut c_void);
}

pub struct Callback(Box<dyn FnMut()>);

unsafe extern "C" fn call(context: *mut c_void) {
    unsafe { ((*context.cast::<Callback>()).0)() }
}

pub fn run_first(callbacks: &mut Vec<(u32, Callback)>) {
    if let Some((_, callback)) = callbacks.get_mut(0) {
        let context: *mut _ = callback;
        unsafe { visit(call, context as *mut c_void) };
    }
}

fn main() {
    run_first(&mut vec![(1, Callback(Box::new(|| {})))]);
}
