//! The C functions are declared by `link!`.
use std::ffi::c_void;

windows_link::link!("msvcrt.dll" "C" fn malloc(size: usize) -> *mut c_void);
windows_link::link!("msvcrt.dll" "C" fn free(p: *mut c_void));

struct Block(*mut c_void);

impl Drop for Block {
    fn drop(&mut self) {
        unsafe { free(self.0) }
    }
}

fn main() {
    let block = Block(unsafe { malloc(4) });
    unsafe { free(block.0) }; //~ double-finalise
}
