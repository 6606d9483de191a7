//! A worker waits on a `Condvar` for a message, and frees by hand what the message's `Drop` frees too.
use std::collections::VecDeque;
use std::ffi::{CStr, c_char, c_void};
use std::sync::{Arc, Condvar, Mutex};
use std::thread;

unsafe extern "C" {
    fn free_string(text: *mut c_void);
}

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

unsafe impl Send for Text {}

#[derive(Default)]
struct Mailbox {
    messages: Mutex<VecDeque<Text>>,
    ready: Condvar,
}

impl Mailbox {
    fn post(&self, message: Text) {
        self.messages.lock().unwrap().push_back(message);
        self.ready.notify_one();
    }

    fn next(&self) -> Text {
        let mut messages = self.ready.wait_while(self.messages.lock().unwrap(), |queue| queue.is_empty()).unwrap();
        messages.pop_front().unwrap()
    }
}

fn main() {
    let mailbox = Arc::new(Mailbox::default());
    let inbox = Arc::clone(&mailbox);
    let worker = thread::spawn(move || {
        let message = inbox.next();
        unsafe {
            libc::puts(message.as_ptr());
            free_string(message.as_ptr().cast()); //~ double-finalise possible
        }
    });
    mailbox.post(Text::new(c"hello"));
    worker.join().unwrap();
}
