//! An associated constant says whether the value is owned.
use std::ffi::c_char;
use std::marker::PhantomData;

pub trait Mode {
    const OWNED: bool;
}

pub struct Owned;
pub struct Lent;

impl Mode for Owned {
    const OWNED: bool = true;
}

impl Mode for Lent {
    const OWNED: bool = false;
}

pub struct Text<M: Mode>(*mut c_char, PhantomData<M>);

impl<M: Mode> Drop for Text<M> {
    fn drop(&mut self) {
        if M::OWNED {
            unsafe { libc::free(self.0.cast()) }
        }
    }
}

impl Text<Owned> {
    pub fn new() -> Self {
        Text(unsafe { libc::strdup(c"notes".as_ptr()) }, PhantomData)
    }

    pub fn view(&self) -> Text<Lent> {
        Text(self.0, PhantomData)
    }
}

impl Text<Lent> {
    pub fn point_at(&mut self, other: &Text<Owned>) {
        self.0 = other.0;
    }
}

fn main() {
    let (first, second) = (Text::new(), Text::new());
    first.view().point_at(&second);
}
