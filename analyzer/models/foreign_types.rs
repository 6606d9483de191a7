//! The `foreign-types` crate, in the syntax of 0.3 and of 0.5.

pub trait ForeignType {
    fn into_ptr(self) -> *mut T { std::mem::ManuallyDrop::new(self).as_ptr() }
}

pub trait ForeignTypeRef {
    fn from_ptr(pointer: *mut T) -> &Self { pointer }
    fn from_ptr_mut(pointer: *mut T) -> &mut Self { pointer }
    fn as_ptr(&self) -> *mut T { self }
}

macro_rules! foreign_type {
    (@owner $owner:ident, $view:ident, $c:ty, $drop:expr $(, $clone:expr)?) => {
        pub struct $owner(*mut $c);

        impl $crate::ForeignType for $owner {
            unsafe fn from_ptr(pointer: *mut $c) -> $owner { $owner(pointer) }
            fn as_ptr(&self) -> *mut $c { self.0 }
        }

        impl Drop for $owner {
            fn drop(&mut self) { unsafe { $drop(self.0); } }
        }

        pub struct $view;
        impl $crate::ForeignTypeRef for $view {}

        impl Deref for $owner {
            fn deref(&self) -> &$view { self.0 }
        }

        $(
            impl Clone for $owner {
                fn clone(&self) -> $owner { unsafe { $owner($clone(self.0)) } }
            }
        )?
    };
    (
        $(#[$a:meta])* type CType = $c:ty; fn drop = $drop:expr; $(fn clone = $clone:expr;)*
        $(#[$b:meta])* pub struct $owner:ident; $(#[$d:meta])* pub struct $view:ident;
    ) => {
        foreign_type! { @owner $owner, $view, $c, $drop $(, $clone)* }
    };
    ($(
        $(#[$a:meta])* $vis:vis $(unsafe)? type $owner:ident $(<$($param:tt),*>)? $(: $($bound:ident $(+)?)*)? {
            type CType = $c:ty; $(type PhantomData = $phantom:ty;)? fn drop = $drop:expr; $(fn clone = $clone:expr;)?
        }
    )*) => {
        $(__paste! { foreign_type! { @owner $owner, [<$owner Ref>], $c, $drop $(, $clone)? } })*
    };
}
