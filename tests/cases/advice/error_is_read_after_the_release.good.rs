//! `Drop` asks for an error code when a step fails. That call comes last on those paths, and frees nothing.
use std::ffi::c_int;

unsafe extern "C" {
    fn port_open() -> *mut c_int;
    fn port_poll(port: *mut c_int) -> c_int;
    fn port_try_close(port: *mut c_int) -> c_int;
    fn port_try_free(port: *mut c_int) -> c_int;
}

struct Port(*mut c_int);

impl Drop for Port {
    fn drop(&mut self) {
        unsafe {
            if port_try_close(self.0) != 0 || port_try_free(self.0) != 0 {
                eprintln!("error {}", port_poll(self.0));
            }
        }
    }
}

fn main() {
    let port = Port(unsafe { port_open() });
    unsafe { port_poll(port.0) };
}
