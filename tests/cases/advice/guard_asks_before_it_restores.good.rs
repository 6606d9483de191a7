//! A guard's `Drop` ends with a getter on one path. The getter's name does not say what it is.
use std::ffi::c_int;

unsafe extern "C" {
    fn port_open() -> *mut c_int;
    fn port_destroy(port: *mut c_int);
    fn vm_depth(vm: *mut c_int) -> c_int;
    fn vm_set_depth(vm: *mut c_int, depth: c_int);
}

struct Guard {
    vm: *mut c_int,
    depth: c_int,
}

impl Drop for Guard {
    fn drop(&mut self) {
        unsafe {
            if vm_depth(self.vm) > self.depth {
                vm_set_depth(self.vm, self.depth);
            }
        }
    }
}

fn main() {
    let vm = unsafe { port_open() };
    drop(Guard { vm, depth: unsafe { vm_depth(vm) } });
    unsafe { port_destroy(vm) };
}
