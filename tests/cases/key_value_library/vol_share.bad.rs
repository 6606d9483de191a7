//! A method makes a second finaliser.
use cvol::Vol;
use std::ffi::c_char;
pub struct Text(Vol<*mut c_char>);
impl Text {
    fn wrap(p: *mut c_char) -> Text {
        let h = Vol::new(p);
        unsafe { h.set_final(libc::free) };
        Text(h)
    }
    pub fn share(&self) -> Text {
        Text::wrap(self.0.get()) //~ double-finalise
    }
}
fn main() {
    let a = Text::wrap(unsafe { libc::strdup(c"a".as_ptr()) });
    let _b = a.share();
}
