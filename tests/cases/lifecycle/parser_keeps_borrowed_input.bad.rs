//! A C object that an argument owns keeps a string, and nothing ties the two.
use std::ffi::{CStr, c_char};

pub enum Parser {}

unsafe extern "C" {
    fn parser_new() -> *mut Parser;
    fn parser_free(parser: *mut Parser);
    fn parser_set_input(parser: *mut Parser, input: *const c_char);
    fn parser_remaining(parser: *const Parser) -> usize;
}

pub struct Scanner {
    raw: *mut Parser,
}

impl Drop for Scanner {
    fn drop(&mut self) {
        unsafe { parser_free(self.raw) }
    }
}

impl Scanner {
    pub fn new() -> Scanner {
        Scanner { raw: unsafe { parser_new() } }
    }

    pub fn feed(&mut self, input: &CStr) {
        unsafe { parser_set_input(self.raw, input.as_ptr()) } //~ outlives-owner
    }

    pub fn remaining(&self) -> usize {
        unsafe { parser_remaining(self.raw) }
    }
}

include!(concat!("parser_keeps_borrowed_input", ".inc"));

fn main() {
    let mut scanner = Scanner::new();
    count_after_dropping(&mut scanner, c"some input".to_owned());
}
