//! An `async` block owns a second handle, so the pointer is still live after the first is dropped.
use cvol::Vol;
use std::ffi::{CStr, c_char};
use std::pin::pin;
use std::task::{Context, Poll, Waker};

fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}

async fn length(text: *const c_char) -> usize {
    unsafe { libc::strlen(text) }
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn main() {
    let request = owned(c"GET /");
    let (raw, keep_alive) = (request.get(), request.clone());
    let task = async move {
        let sent = length(raw).await;
        drop(keep_alive);
        sent
    };
    drop(request);
    assert_eq!(block_on(task), 5);
}
