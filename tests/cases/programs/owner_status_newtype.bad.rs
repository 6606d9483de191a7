//! A status is logged, wrapped and turned into a `Result`. After success, only one branch frees the old block.
use std::ffi::{c_int, c_void};

#[derive(Debug)]
struct Status(c_int);

impl Status {
    fn into_result(self) -> Result<(), Status> {
        if self.0 == 0 { Ok(()) } else { Err(self) }
    }
}

struct Aligned {
    block: *mut c_void,
    size: usize,
}

impl Drop for Aligned {
    fn drop(&mut self) {
        unsafe { libc::free(self.block) }
    }
}

impl Aligned {
    fn resize(&mut self, size: usize, keep_contents: bool) -> Result<(), Status> {
        let old = self.block;
        let code = unsafe { libc::posix_memalign(&mut self.block, 64, size) }; //~ overwritten-by-call
        eprintln!("posix_memalign({size}) = {code}");
        Status(code).into_result()?;
        if keep_contents {
            unsafe {
                libc::memcpy(self.block, old, self.size.min(size));
                libc::free(old);
            }
        }
        self.size = size;
        Ok(())
    }
}

fn main() -> Result<(), Status> {
    let mut buffer = Aligned { block: unsafe { libc::calloc(16, 1) }, size: 16 };
    buffer.resize(128, true)?;
    buffer.resize(256, false)
}
