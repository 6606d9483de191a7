macro_rules! impl_drop {
    ($name:ident, $release:ident) => {
        impl Drop for $name {
            fn drop(&mut self) {
                unsafe { $crate::sys::$release(self.0) };
            }
        }
    };
}

macro_rules! wrapper {
    ($vis:vis struct $name:ident($raw:ty), drop = $release:ident) => {
        $vis struct $name(*mut $raw);
        impl_drop!($name, $release);
    };
}
