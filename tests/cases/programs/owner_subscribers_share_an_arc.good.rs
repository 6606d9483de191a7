//! Every subscriber's clone of an `Arc` is dropped, and the publisher's own keeps the pointer live.
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::sync::Arc;

struct Text(*mut c_char);

impl Text {
    fn new(text: &CStr) -> Text {
        Text(unsafe { libc::strdup(text.as_ptr()) })
    }

    fn as_ptr(&self) -> *mut c_char {
        self.0
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn main() {
    let frame = Arc::new(Text::new(c"frame"));
    let raw = frame.as_ptr();
    let mut inboxes: BTreeMap<u32, Vec<Arc<Text>>> = (0..6).map(|id| (id, Vec::new())).collect();
    for inbox in inboxes.values_mut() {
        inbox.push(Arc::clone(&frame));
    }
    inboxes.retain(|id, _| id % 2 == 0);
    while let Some((_, inbox)) = inboxes.pop_first() {
        drop(inbox);
    }
    unsafe { libc::puts(raw) };
}
