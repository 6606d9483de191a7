impl std::ops::Drop for crate::owned::Text {
    fn drop(&mut self) {
        unsafe { libc::free(self.raw.cast()) }
    }
}
