//! A permit's `Drop` calls a function named "release" on a handle that another type owns.
use std::ffi::c_int;
use std::sync::Arc;

unsafe extern "C" {
    fn port_open() -> *mut c_int;
    fn port_poll(port: *mut c_int) -> c_int;
    fn port_release_slot(port: *mut c_int, slots: c_int);
    fn port_destroy(port: *mut c_int);
}

struct Port(*mut c_int);

impl Drop for Port {
    fn drop(&mut self) {
        unsafe { port_destroy(self.0) }
    }
}

struct Permit(Arc<Port>);

impl Drop for Permit {
    fn drop(&mut self) {
        unsafe { port_release_slot(self.0.0, 1) }
    }
}

fn acquire(port: &Arc<Port>) -> Permit {
    unsafe { port_poll(port.0) };
    Permit(port.clone())
}

fn main() {
    let port = Arc::new(Port(unsafe { port_open() }));
    drop(acquire(&port));
    drop(acquire(&port));
}
