wrapper!(pub struct Stream(libc::FILE), drop = fclose);

impl Stream {
    pub fn null() -> Self {
        Stream(unsafe { libc::fopen(c"/dev/null".as_ptr(), c"r".as_ptr()) })
    }

    pub fn close(self) {
        unsafe { libc::fclose(self.0) }; //~ double-finalise
    }
}
