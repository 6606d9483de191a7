impl Text {
    pub fn reset(&mut self) {
        self.0 = std::ptr::null_mut(); //~ overwritten-by-assignment
    }
}
