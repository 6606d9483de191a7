//! C builds its object in the caller's memory, and the function that the Drop calls only wipes it.
use std::ffi::{c_int, c_void};

pub enum RawDraft {}

unsafe extern "C" {
    fn draft_in(memory: *mut c_void) -> *mut RawDraft;
    fn draft_write(draft: *mut RawDraft, pages: c_int) -> c_int;
    fn draft_clear(draft: *mut RawDraft);
}

pub struct Draft {
    raw: *mut RawDraft,
    _memory: Vec<u64>,
}

impl Drop for Draft {
    fn drop(&mut self) {
        unsafe { draft_clear(self.raw) };
    }
}

impl Draft {
    pub fn new(pages: c_int) -> Option<Draft> {
        let mut memory = vec![0; 4];
        let raw = unsafe { draft_in(memory.as_mut_ptr().cast()) };
        if unsafe { draft_write(raw, pages) } != 0 {
            return None;
        }
        Some(Draft { raw, _memory: memory })
    }

    pub fn write(&mut self, pages: c_int) -> bool {
        unsafe { draft_write(self.raw, pages) == 0 }
    }
}

fn main() {
    assert!(Draft::new(0).is_none());
    assert!(Draft::new(3).is_some_and(|mut draft| draft.write(4)));
}
