//! A loop replaces each owner that a caller lends through an iterator.
use std::ffi::c_void;

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn malloc(n: usize) -> *mut c_void;
}

pub struct Tile(*mut c_void);

impl Drop for Tile {
    fn drop(&mut self) {
        unsafe { free(self.0) }
    }
}

pub fn renew<'a>(tiles: impl IntoIterator<Item = &'a mut Tile>) {
    for tile in tiles {
        *tile = Tile(unsafe { malloc(64) });
    }
}

fn main() {
    other::with([Tile(unsafe { malloc(64) })], |mut tiles| renew(&mut tiles));
}
