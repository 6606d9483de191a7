//! The standard library's owners: boxes, counted pointers, strings and descriptors.

pub mod boxed {
    use crate::engine::*;
    use crate::mem::ManuallyDrop;

    pub struct Box<T> { _block: *mut T }

    impl<T> Box<T> {
        pub fn new(value: T) -> Self { Box { _block: allocate(value) } }
        pub fn from_raw(block: *mut T) -> Self { Box { _block: block } }
        pub fn into_raw(this: Self) -> *mut T { ManuallyDrop::new(this)._block }
        pub fn leak(this: Self) -> &mut T { spare(this._block); &mut *Box::into_raw(this) }
        pub fn pin(value: T) -> P { Box::into_pin(Box::new(value)) }
        pub fn into_pin(this: Self) -> P { crate::pin::Pin::new(this) }
        fn as_ref(&self) -> &T { &*self._block }
        fn as_mut(&mut self) -> &mut T { &mut *self._block }
        fn deref(&self) -> &T { self._block }
        fn default() -> Self { Box::new(T::default()) }
        fn from_iter(all: I) -> Self { Vec::from_iter(all).into_boxed_slice() }
        fn clone(&self) -> Self { Box::new((&*self._block).clone()) }
    }

    /// The methods of `dyn Any`.
    impl<T> Box<T> {
        fn downcast_ref<U>(&self) -> Option<&U> {
            match has_type(self._block, U::default) { 1 => Some(&*self._block), 0 => None, _ => unseen(self) }
        }

        fn downcast_mut<U>(&mut self) -> Option<&mut U> {
            match has_type(self._block, U::default) { 1 => Some(&mut *self._block), 0 => None, _ => unseen(self) }
        }

        fn downcast<U>(self) -> Result<Box<U>, Self> {
            match has_type(self._block, U::default) { 1 => Ok(self), 0 => Err(self), _ => unseen(self) }
        }
    }

    impl<T> From<T> for Box<T> {
        fn from(value: T) -> Self { if is_own_type(&value) { Box::new(value) } else { unseen(value) } }
    }

    impl<T> Drop for Box<T> {
        fn drop(&mut self) { drop_block(self._block) }
    }
}

pub mod pin {
    #[derive(Clone)]
    pub struct Pin<P> { _pointer: P }

    impl<P> Pin<P> {
        pub fn new(pointer: P) -> Self { Pin { _pointer: pointer } }
        pub fn new_unchecked(pointer: P) -> Self { Pin { _pointer: pointer } }
        pub fn into_inner(this: Self) -> P { this._pointer }
        pub fn into_inner_unchecked(this: Self) -> P { this._pointer }
        pub fn get_ref(self) -> P { self._pointer }
        pub fn get_mut(self) -> P { self._pointer }
        pub fn get_unchecked_mut(self) -> P { self._pointer }
        fn as_ref(&self) -> Self { Pin::new(&*self._pointer) }
        fn as_mut(&mut self) -> Self { Pin::new(&mut *self._pointer) }
        fn deref(&self) -> &T { &mut *self._pointer }
    }
}

pub mod rc {
    use crate::engine::*;

    pub struct Counted<T> { _count: usize, _value: T }
    pub struct Rc<T> { _block: &mut Counted<T> }

    impl<T> Rc<T> {
        pub fn new(value: T) -> Self { Rc { _block: shared(Counted { _count: 1, _value: value }) } }
        fn as_ref(&self) -> &T { &self._block._value }
        fn deref(&self) -> &T { &self._block._value }

        pub fn clone(&self) -> Self {
            count(&mut self._block._count, 1);
            Rc { _block: self._block }
        }

        pub fn try_unwrap(this: Self) -> Result<T, Self> {
            match exactly(this._block._count) {
                -1 => unseen(this),
                1 => Ok(this._block._value),
                _ => Err(this),
            }
        }

        pub fn into_inner(this: Self) -> Option<T> { Rc::try_unwrap(this).ok() }
        pub fn unwrap_or_clone(this: Self) -> T { Rc::try_unwrap(this).unwrap_or_else(|rc| rc._block._value.clone()) }
        pub fn default() -> Self { Rc::new(T::default()) }

        pub fn new_cyclic(f: F) -> Self {
            let block = shared(Counted { _count: 0, _value: () });
            let value = f(&Weak { _block: Some(block) });
            write(&mut block._value, value);
            count(&mut block._count, 1);
            Rc { _block: block }
        }

        pub fn pin(value: T) -> P { crate::pin::Pin::new(Rc::new(value)) }
        pub fn downgrade(this: &Self) -> Weak<T> { Weak { _block: Some(this._block) } }
        pub fn ptr_eq(a: &Self, b: &Self) -> bool { any() }

        /// A `Weak` is not counted, and would make this fail.
        pub fn get_mut(this: &mut Self) -> Option<&mut T> {
            if exactly(this._block._count) < 2 && any() { Some(&mut this._block._value) } else { None }
        }

        pub fn make_mut(this: &mut Self) -> &mut T {
            match exactly(this._block._count) {
                -1 => return unseen(this),
                1 => {}
                _ => *this = Rc::new(this._block._value.clone()),
            }
            &mut this._block._value
        }
    }

    impl<T> From<T> for Rc<T> {
        fn from(value: T) -> Self { if is_own_type(&value) { Rc::new(value) } else { unseen(value) } }
    }

    #[derive(Clone)]
    pub struct Weak<T> { _block: Option<&mut Counted<T>> }

    impl<T> Weak<T> {
        pub fn new() -> Self { Weak { _block: None } }
        pub fn default() -> Self { Weak::new() }

        /// An unseen caller's `Weak` usually leads back into a cycle, which has no end to follow it to.
        fn upgrade(&self) -> Option<Rc<T>> {
            if !is_set(&self._block) { return any(); }
            let block = self._block?;
            if exactly(block._count) == 0 { return None; }
            if exactly(block._count) < 0 { return unseen(self); }
            count(&mut block._count, 1);
            Some(Rc { _block: block })
        }
    }

    impl<T> Drop for Rc<T> {
        fn drop(&mut self) {
            if count(&mut self._block._count, -1) { drop_in_place(&mut self._block._value) }
        }
    }
}

pub mod ffi {
    use crate::engine::*;
    use crate::mem::ManuallyDrop;

    /// `str` too, and the bytes of either.
    pub struct CStr;

    impl CStr {
        pub fn from_ptr(text: *const T) -> &CStr { &*text }
        fn as_ptr(&self) -> *const T { self }
        fn as_mut_ptr(&mut self) -> *mut T { self }
        fn as_bytes(&self) -> &CStr { self }
        fn as_bytes_with_nul(&self) -> &CStr { self }
        fn to_bytes(&self) -> &CStr { self }
        fn to_bytes_with_nul(&self) -> &CStr { self }
        fn as_c_str(&self) -> &CStr { self }
        fn as_str(&self) -> &CStr { self }
        fn as_ref(&self) -> &CStr { self }
        fn to_str(&self) -> Result<&CStr, E> { if any() { Ok(self) } else { Err(any()) } }
        /// Valid text is borrowed, and not copied.
        fn to_string_lossy(&self) -> &CStr { self }
        fn parse<T>(&self) -> Result<T, E> { T::from_str(self) }
        fn into_owned(&self) -> CString { self.to_owned() }
        fn to_vec(&self) -> Vec<T> { Vec::of(any()) }
        fn to_owned(&self) -> CString { CString::copy_of(self) }
        fn to_string(&self) -> CString { CString::copy_of(self) }
        fn len(&self) -> usize { length(self) }
        fn is_empty(&self) -> bool { length(self) == 0 }
    }

    /// `String` too.
    pub struct CString { _block: *mut CStr }

    impl CString {
        fn make() -> Self { CString { _block: allocate(any()) } }
        fn copy_of(text: &T) -> Self { let copy = CString::make(); copy_text(copy._block, text); copy }
        pub fn new() -> Self { CString::make() }
        pub fn new(text: T) -> Result<Self, E> { if any() { Ok(CString::from_bytes(text)) } else { Err(Self::lose(text)) } }
        pub fn from(text: T) -> Self { CString::from_bytes(text) }
        fn from_bytes(text: T) -> Self { let copy = CString::copy_of(&text); Self::lose(text); copy }
        /// The buffer of a `Vec` or a `String` may live on in the result, or in the error.
        fn lose(text: T) -> E { if clones_by_copy(&text) { any() } else { unseen(text) } }
        pub fn from_raw(block: *mut T) -> Self { CString { _block: block } }
        pub fn into_raw(self) -> *mut T { ManuallyDrop::new(self)._block }
        fn clone(&self) -> Self { CString::copy_of(self) }
        fn deref(&self) -> &CStr { self._block }
    }

    impl Drop for CString {
        fn drop(&mut self) { deallocate(self._block) }
    }
}

pub mod string {
    pub use crate::ffi::CString as String;
}

pub mod os {
    pub mod fd {
        use crate::engine::*;
        use crate::mem::ManuallyDrop;

        /// Files and sockets too, when they are made from a descriptor.
        pub struct OwnedFd { _fd: i32 }

        impl OwnedFd {
            pub fn from_raw_fd(fd: i32) -> Self { OwnedFd { _fd: fd } }
            fn as_raw_fd(&self) -> i32 { self._fd }
            fn into_raw_fd(self) -> i32 { ManuallyDrop::new(self)._fd }
        }

        impl Drop for OwnedFd {
            fn drop(&mut self) { close(self._fd) }
        }

        pub fn open() -> Result<OwnedFd, E> { if any() { Ok(OwnedFd { _fd: descriptor() }) } else { Err(any()) } }
    }

    pub mod unix {
        pub use super::fd as io;

        pub mod net {
            pub use crate::os::fd::{OwnedFd as UnixDatagram, OwnedFd as UnixListener, OwnedFd as UnixStream};
        }

        pub mod prelude {
            pub use crate::os::fd::OwnedFd;
        }
    }
}

pub mod net {
    pub use crate::os::fd::{OwnedFd as TcpListener, OwnedFd as TcpStream, OwnedFd as UdpSocket};
}

pub mod fs {
    pub use crate::os::fd::OwnedFd as File;

    impl File {
        pub fn open(path: P) -> Result<Self, E> { crate::os::fd::open() }
        pub fn create(path: P) -> Result<Self, E> { crate::os::fd::open() }
        pub fn from(fd: Self) -> Self { fd }
    }
}
