// Stands for a crate that is not read.
mod unread {
    pub struct Error(pub i32);

    pub fn log(_: i32) {}

    pub fn error(code: i32) -> Error {
        Error(code)
    }

    pub fn check(code: i32) -> Result<(), Error> {
        if code == 0 { Ok(()) } else { Err(Error(code)) }
    }

    pub fn is_success(code: i32) -> bool {
        code == 0
    }
}
