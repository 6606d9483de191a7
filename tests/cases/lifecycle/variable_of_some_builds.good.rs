//! A pointer gets to its holder through a variable that each platform declares in its own way.
pub struct Holder {
    data: *mut u8,
}

impl Holder {
    pub fn new(title: String) -> Holder {
        let boxed = Box::into_raw(Box::new(title));
        #[cfg(unix)]
        let data = boxed as *mut u8;
        #[cfg(windows)]
        let data = boxed.cast::<u8>();
        Holder { data }
    }
}

impl Drop for Holder {
    fn drop(&mut self) {
        drop(unsafe { Box::from_raw(self.data.cast::<String>()) });
    }
}

fn main() {
    let _holder = Holder::new("atlas".to_owned());
}
