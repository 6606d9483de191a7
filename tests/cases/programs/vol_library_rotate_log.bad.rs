//! A library with no caller: when the new file cannot be opened, the closed one stays in the shared cell.
use cvol::Vol;
use std::ffi::CStr;
use std::io;
use std::rc::Rc;

struct Sink {
    file: Vol<*mut libc::FILE>,
}

#[derive(Clone)]
pub struct Logger {
    sink: Rc<Sink>,
}

fn open(path: &CStr) -> io::Result<*mut libc::FILE> {
    let file = unsafe { libc::fopen(path.as_ptr(), c"a".as_ptr()) };
    if file.is_null() { Err(io::Error::last_os_error()) } else { Ok(file) }
}

impl Logger {
    pub fn create(path: &CStr) -> io::Result<Logger> {
        let file = Vol::new(open(path)?);
        unsafe { file.set_final(libc::fclose) };
        Ok(Logger { sink: Rc::new(Sink { file }) })
    }

    pub fn rotate(&self, path: &CStr) -> io::Result<()> {
        unsafe { libc::fclose(self.sink.file.get()) }; //~ double-finalise
        let next = open(path)?;
        unsafe { self.sink.file.set(next) };
        Ok(())
    }
}

include!(concat!("vol_library_rotate_log", ".inc"));
