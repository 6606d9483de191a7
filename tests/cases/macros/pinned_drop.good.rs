//! The field that `PinnedDrop` frees is freed before it is overwritten.
use std::ffi::{c_char, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
}

pin_project_lite::pin_project! {
    #[project = TaskProjection]
    pub struct Task<F> where F: Sized {
        #[pin]
        future: F,
        name: *mut c_char,
    }

    impl<F> PinnedDrop for Task<F> where F: Sized {
        fn drop(this: Pin<&mut Self>) {
            let this = this.project();
            unsafe { free(this.name.cast()) }
        }
    }
}

impl<F> Task<F> {
    pub fn rename(self: std::pin::Pin<&mut Self>) {
        let TaskProjection { name, .. } = self.project();
        unsafe { free(name.cast()) };
        *name = unsafe { strdup(c"new".as_ptr()) };
    }
}

fn main() {
    std::pin::pin!(Task { future: (), name: unsafe { strdup(c"old".as_ptr()) } }).rename();
}
