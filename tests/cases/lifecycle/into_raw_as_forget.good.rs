//! A view keeps another's Box for a while, and gives it up again with into_raw.
pub struct View {
    inner: Option<Box<String>>,
}

impl View {
    /// # Safety
    /// The pointer is a `Box`'s, which outlives the view.
    pub unsafe fn from_raw(raw: *mut String) -> View {
        View { inner: Some(unsafe { Box::from_raw(raw) }) }
    }
}

impl Drop for View {
    fn drop(&mut self) {
        if let Some(inner) = self.inner.take() {
            let _ = Box::into_raw(inner);
        }
    }
}

#[allow(unused_must_use)]
unsafe fn length(title: *mut String) -> usize {
    let title = unsafe { Box::from_raw(title) };
    let length = title.len();
    Box::into_raw(title);
    length
}

fn main() {
    let title = Box::into_raw(Box::new("atlas".to_owned()));
    drop(unsafe { View::from_raw(title) });
    println!("{}", unsafe { length(title) });
    drop(unsafe { Box::from_raw(title) });
}
