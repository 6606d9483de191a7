//! A C object that an argument owns keeps a string, which that argument borrows.
use std::ffi::{CStr, c_char};
use std::marker::PhantomData;

pub enum Parser {}

unsafe extern "C" {
    fn parser_new() -> *mut Parser;
    fn parser_free(parser: *mut Parser);
    fn parser_set_input(parser: *mut Parser, input: *const c_char);
    fn parser_remaining(parser: *const Parser) -> usize;
}

pub struct Scanner<'a> {
    raw: *mut Parser,
    input: PhantomData<&'a CStr>,
}

impl Drop for Scanner<'_> {
    fn drop(&mut self) {
        unsafe { parser_free(self.raw) }
    }
}

impl<'a> Scanner<'a> {
    pub fn new() -> Self {
        Scanner { raw: unsafe { parser_new() }, input: PhantomData }
    }

    pub fn feed(&mut self, input: &'a CStr) {
        unsafe { parser_set_input(self.raw, input.as_ptr()) }
    }

    pub fn remaining(&self) -> usize {
        unsafe { parser_remaining(self.raw) }
    }
}

fn main() {
    let input = c"some input".to_owned();
    let mut scanner = Scanner::new();
    scanner.feed(&input);
    println!("{}", scanner.remaining());
}
