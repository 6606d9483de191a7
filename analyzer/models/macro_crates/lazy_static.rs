//! The macro of `lazy_static`.

macro_rules! lazy_static {
    ($($(#[$attribute:meta])* $vis:vis static ref $name:ident: $ty:ty = $value:expr;)*) => {
        $(__lazy! { $(#[$attribute])* $vis $name: sync::LazyLock<$ty> = $value })*
    };
}
