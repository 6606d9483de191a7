//! The result of `getline` is tested, logged and put in an error, whose exit skips the write-back.
use cvol::Vol;
use std::ffi::c_char;

#[derive(Debug)]
enum ReadError {
    End,
    TooLong(#[allow(dead_code)] usize),
}

fn read_line(line: &Vol<*mut c_char>, capacity: &mut usize, file: *mut libc::FILE) -> Result<usize, ReadError> {
    let mut buffer = line.get();
    let status = unsafe { libc::getline(&mut buffer, capacity, file) }; //~ stale-after-call
    if status < 0 {
        unsafe { line.set(buffer) };
        return Err(ReadError::End);
    }
    eprintln!("getline gave {status}");
    let length = status.unsigned_abs();
    if length > 16 {
        return Err(ReadError::TooLong(length));
    }
    unsafe { line.set(buffer) };
    Ok(length)
}

fn main() {
    let mut input = *b"a line that is much longer than the buffer\n";
    unsafe {
        let file = libc::fmemopen(input.as_mut_ptr().cast(), input.len(), c"r".as_ptr());
        assert!(!file.is_null());
        let line = Vol::new(libc::malloc(8).cast::<c_char>());
        line.set_final(libc::free);
        println!("{:?}", read_line(&line, &mut 8, file));
        libc::fclose(file);
    }
}
