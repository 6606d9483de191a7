pub struct Text {
    pub(crate) raw: *mut std::ffi::c_char,
}
