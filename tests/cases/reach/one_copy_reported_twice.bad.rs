//! One line keeps the pointers of owners that then die. One is used and the other freed, which is one mistake and not two.
use std::ffi::{c_char, c_int, c_void};

unsafe extern "C" {
    fn free(p: *mut c_void);
    fn strdup(s: *const c_char) -> *mut c_char;
    fn puts(s: *const c_char) -> c_int;
}

struct Word(*mut c_char);

impl Drop for Word {
    fn drop(&mut self) {
        unsafe { free(self.0.cast()) }
    }
}

struct Phrase(Vec<*mut c_char>);

impl Drop for Phrase {
    fn drop(&mut self) {
        self.0.iter().for_each(|word| unsafe { free(word.cast()) });
    }
}

fn join(words: Vec<Word>) -> Phrase {
    let mut kept = Vec::new();
    for word in words {
        kept.push(word.0); //~ double-finalise
    }
    Phrase(kept)
}

fn main() {
    let phrase = join(unsafe { vec![Word(strdup(c"well".as_ptr())), Word(strdup(c"met".as_ptr()))] });
    unsafe { puts(phrase.0[1]) };
}
