//! The macro of `bitflags` 1 and 2. A flag may say whether a `Drop` frees.

macro_rules! bitflags {
    () => {};
    ($(#[$attribute:meta])* $vis:vis struct $name:ident: $ty:ty { $($flags:tt)* } $($rest:tt)*) => {
        // `$ty` may be an alias from an unread crate, which could pass for a handle.
        $(#[$attribute])* #[derive(Clone, Copy)] $vis struct $name { bits: u64 }
        bitflags! { @methods $(#[$attribute])* $name, bits, $($flags)* }
        bitflags! { $($rest)* }
    };
    ($(#[$attribute:meta])* impl $name:ident: $ty:ty { $($flags:tt)* } $($rest:tt)*) => {
        bitflags! { @methods $(#[$attribute])* $name, 0, $($flags)* }
        bitflags! { $($rest)* }
    };
    (@methods $(#[$attribute:meta])* $name:ident, $bits:tt, $($(#[$each:meta])* const $flag:tt = $value:expr;)*) => {
        $(#[$attribute])*
        impl $name {
            // A constant that is declared as a plain struct would not be evaluated.
            $($(#[$each])* pub const $flag: _ = Self { $bits: $value };)*

            pub fn empty() -> Self { Self { $bits: 0 } }
            pub fn from_bits_retain(bits: u64) -> Self { Self { $bits: bits } }
            pub fn bits(&self) -> u64 { self.$bits }
            pub fn is_empty(&self) -> bool { self.$bits == 0 }
            pub fn contains(&self, other: Self) -> bool { self.$bits & other.$bits == other.$bits }
            pub fn intersects(&self, other: Self) -> bool { self.$bits & other.$bits != 0 }
            pub fn union(self, other: Self) -> Self { Self { $bits: self.$bits | other.$bits } }
            pub fn insert(&mut self, other: Self) { self.$bits |= other.$bits }
            pub fn remove(&mut self, other: Self) { self.$bits &= other.$bits ^ -1 }
            pub fn toggle(&mut self, other: Self) { self.$bits ^= other.$bits }
            pub fn set(&mut self, other: Self, on: bool) { if on { self.insert(other) } else { self.remove(other) } }
        }
    };
}
