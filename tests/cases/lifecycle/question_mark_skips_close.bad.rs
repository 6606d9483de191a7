//! A `?` between opening and closing a directory leaves it open on the error path.
use std::ffi::{CStr, c_char, c_int, c_void};

pub enum Dir {}

unsafe extern "C" {
    fn opendir(path: *const c_char) -> *mut Dir;
    fn readdir(dir: *mut Dir) -> *mut c_void;
    fn closedir(dir: *mut Dir) -> c_int;
}

fn within(count: usize, limit: usize) -> Result<usize, String> {
    if count <= limit { Ok(count) } else { Err(format!("more than {limit} entries")) }
}

fn count_entries(path: &CStr, limit: usize) -> Result<usize, String> {
    let dir = unsafe { opendir(path.as_ptr()) }; //~ never-finalised possible
    if dir.is_null() {
        return Err("cannot open the directory".into());
    }
    let mut count = 0;
    while !unsafe { readdir(dir) }.is_null() {
        count += 1;
    }
    let count = within(count, limit)?; //~| never-finalised
    unsafe { closedir(dir) }; //~| never-finalised
    Ok(count)
}

fn main() {
    println!("{:?}", count_entries(c"/", 1));
    println!("{:?}", count_entries(c"/", 1000));
}
