//! A public `unsafe fn` frees what a borrowed owner holds. It is how `Drop` does so.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct Ticket(*mut c_void);

/// # Safety
/// The ticket must not be used or dropped afterwards.
pub unsafe fn surrender(ticket: &Ticket) {
    unsafe { free(ticket.0) }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        unsafe { surrender(self) }
    }
}

fn main() {
    other::with(Ticket(unsafe { malloc(8) }), drop);
}
