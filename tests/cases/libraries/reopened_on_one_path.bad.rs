//! Only one path sets the flag again, so joined states do not know it.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct Port {
    raw: *mut c_void,
    is_open: bool,
}

impl Port {
    fn new() -> Port {
        Port { raw: unsafe { malloc(8) }, is_open: true }
    }

    fn close(&mut self) {
        if self.is_open {
            unsafe { free(self.raw) }; //~ double-finalise
            self.is_open = false;
        }
    }

    fn reopen(&mut self) {
        self.is_open = true;
    }
}

impl Drop for Port {
    fn drop(&mut self) {
        if self.is_open {
            unsafe { free(self.raw) };
        }
    }
}

fn main() {
    let mut port = Port::new();
    port.close();
    if std::env::args().count() == 1 {
        port.reopen();
    }
}
