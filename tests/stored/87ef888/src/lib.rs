//! The modules repeat the same faults. What differs is what has been stored about them.

mod allowed;
mod fresh;
mod kept_generated;
mod known;
mod left_generated;
mod old;

unsafe extern "C" {
    fn doc_new() -> *mut u8;
    fn doc_default() -> *mut u8;
    fn doc_all_free(doc: *mut u8);
    fn doc_show(doc: *mut *mut u8);
    fn doc_load(doc: *mut *mut u8, flags: i32);
    fn doc_adopt(index: i32, doc: *mut u8) -> i32;
    fn doc_grow(doc: *mut u8) -> *mut u8;
    fn unknown(doc: *mut *mut u8);
}

struct Doc(*mut u8);

impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_all_free(self.0) }
    }
}
