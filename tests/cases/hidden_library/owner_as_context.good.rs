//! The address of an owner is passed as a callback's context, and is not an out-parameter.
use std::ffi::c_void;

unsafe extern "C" {
    fn kv_visit(visit: extern "C" fn(*mut c_void), context: *mut c_void);
}

extern "C" fn call(context: *mut c_void) {
    unsafe { (*context.cast::<Box<dyn FnMut()>>())() }
}

pub fn visit(mut visitor: Box<dyn FnMut()>) {
    unsafe { kv_visit(call, &mut visitor as *mut _ as *mut c_void) }
}

fn main() {
    let name = String::from("visited");
    visit(Box::new(move || assert_eq!(name.len(), 7)));
}
