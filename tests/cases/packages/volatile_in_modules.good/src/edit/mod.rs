mod ffi;

use crate::name::Name;

impl Name {
    pub(crate) fn with_suffix(&self) -> Name {
        let text = self.text.copy();
        unsafe {
            self::ffi::asprintf(text.address().get(), c"%s.txt".as_ptr(), text.get());
            text.set_final(libc::free);
        }
        Name { text }
    }
}
