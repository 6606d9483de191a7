//! A library with no caller: the cell is stale only while a private flag says so, and then has no finaliser.
use cvol::Vol;
use std::cell::Cell;
use std::ffi::CStr;

pub struct Port {
    stream: Vol<*mut libc::FILE>,
    is_open: Cell<bool>,
}

impl Port {
    pub fn closed() -> Port {
        Port { stream: Vol::new(std::ptr::null_mut()), is_open: Cell::new(false) }
    }

    pub fn open(&self, path: &CStr) -> bool {
        self.close();
        let stream = unsafe { libc::fopen(path.as_ptr(), c"w".as_ptr()) };
        if !stream.is_null() {
            unsafe {
                self.stream.set(stream);
                self.stream.set_final(libc::fclose);
            }
            self.is_open.set(true);
        }
        self.is_open.get()
    }

    pub fn write(&self, text: &CStr) -> bool {
        self.is_open.get() && unsafe { libc::fputs(text.as_ptr(), self.stream.get()) } >= 0
    }

    pub fn close(&self) {
        if self.is_open.replace(false) {
            self.stream.clear_final();
            unsafe { libc::fclose(self.stream.get()) };
        }
    }
}

include!(concat!("vol_library_open_flag", ".inc"));
