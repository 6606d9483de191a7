//! `Drop` closes and then frees what it owns, so the close frees nothing even where it comes last.
use std::ffi::c_int;

unsafe extern "C" {
    fn port_open() -> *mut c_int;
    fn port_poll(port: *mut c_int) -> c_int;
    fn port_close(port: *mut c_int);
    fn port_destroy(port: *mut c_int);
}

struct Port {
    raw: *mut c_int,
    is_owned: bool,
}

impl Drop for Port {
    fn drop(&mut self) {
        unsafe {
            port_close(self.raw);
            if self.is_owned {
                port_destroy(self.raw);
            }
        }
    }
}

fn main() {
    let port = Port { raw: unsafe { port_open() }, is_owned: true };
    drop(Port { raw: port.raw, is_owned: false });
    unsafe { port_poll(port.raw) };
}
