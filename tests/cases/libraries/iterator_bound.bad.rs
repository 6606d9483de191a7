//! The pointer of an owner that a generic iterator yields gets a second owner.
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

pub fn first<I: Iterator<Item = Tile>>(mut tiles: I) -> Option<Tile> {
    let tile = tiles.next()?;
    Some(Tile(tile.0)) //~ double-finalise
}

fn main() {
    other::with([Tile(unsafe { malloc(64) })], |tiles| drop(first(tiles.into_iter())));
}
