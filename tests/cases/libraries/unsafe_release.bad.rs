//! A safe function calls the `unsafe fn` that `Drop` frees with, and breaks its precondition.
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

pub fn cancel(ticket: &Ticket) {
    unsafe { surrender(ticket) } //~ double-finalise
}

fn main() {
    other::with(Ticket(unsafe { malloc(8) }), |ticket| other::with(&ticket, cancel));
}
