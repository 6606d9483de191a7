mod ffi;

use crate::name::Name;

impl Name {
    pub(crate) fn add_suffix(&self) {
        unsafe { self::ffi::asprintf(self.text.address().get(), c"%s.txt".as_ptr(), self.text.get()) }; //~ overwritten-by-call
    }
}
