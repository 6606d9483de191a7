//! Generic code lowers the count, and knows only where it lies.
use std::ffi::c_void;

unsafe extern "C" {
    fn badge_new() -> *mut c_void;
    fn badge_up(badge: *mut c_void);
    fn badge_free(badge: *mut c_void);
}

pub struct Badge(*mut c_void);

impl Drop for Badge {
    fn drop(&mut self) {
        unsafe { badge_free(self.0) }
    }
}

impl Clone for Badge {
    fn clone(&self) -> Badge {
        unsafe { badge_up(self.0) };
        Badge(self.0)
    }
}

fn main() {
    drop(Badge(unsafe { badge_new() }).clone());
}
