//! The thread frees the value only once it is told to.
use std::ffi::c_char;

struct Own(*mut c_char);

impl Drop for Own {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) }
    }
}

fn own() -> Own {
    Own(unsafe { libc::strdup(c"a".as_ptr()) })
}

struct Sent(*mut c_char);

unsafe impl Send for Sent {}

fn main() {
    let first = own();
    let (sender, receiver) = std::sync::mpsc::channel();
    let sent = Sent(first.0);
    let worker = std::thread::spawn(move || {
        let sent = sent;
        receiver.recv().unwrap();
        drop(Own(sent.0));
    });
    unsafe { libc::strlen(first.0) };
    std::mem::forget(first);
    sender.send(()).unwrap();
    worker.join().unwrap();
}
