//! A finaliser that records what it gets. Values are numbers dressed as pointers, so none is freed.

use cvol::Vol;
use std::cell::RefCell;
use std::ptr;

thread_local! {
    static LOG: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

pub(crate) extern "C" fn record(value: *mut u8) {
    LOG.with_borrow_mut(|log| log.push(value.addr()));
}

/// The values recorded on this thread since the last call.
pub(crate) fn finalised() -> Vec<usize> {
    LOG.take()
}

pub(crate) fn tag(number: usize) -> *mut u8 {
    ptr::without_provenance_mut(number)
}

pub(crate) fn recorded(number: usize) -> Vol<*mut u8> {
    let v = Vol::new(tag(number));
    // SAFETY: `record` accepts any value.
    unsafe { v.set_final(record) };
    v
}
