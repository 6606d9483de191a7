//! The standard library's owners and cells.

pub mod boxed {
    use crate::engine::*;
    use crate::mem::ManuallyDrop;

    pub struct Box<T> { _block: *mut T }

    impl<T> Box<T> {
        pub fn new(value: T) -> Self { Box { _block: allocate(value) } }
        pub fn from_raw(block: *mut T) -> Self { Box { _block: block } }
        pub fn into_raw(this: Self) -> *mut T { ManuallyDrop::new(this)._block }
        pub fn leak(this: Self) -> &mut T { &mut *Box::into_raw(this) }
        pub fn pin(value: T) -> P { Box::into_pin(Box::new(value)) }
        pub fn into_pin(this: Self) -> P { crate::pin::Pin::new(this) }
        fn as_ref(&self) -> &T { &*self._block }
        fn as_mut(&mut self) -> &mut T { &mut *self._block }
        fn deref(&self) -> &T { self._block }
        fn clone(&self) -> Self { Box::new((&*self._block).clone()) }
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
    }

    impl<T> Drop for Rc<T> {
        fn drop(&mut self) {
            if count(&mut self._block._count, -1) { drop_in_place(&mut self._block._value) }
        }
    }
}

pub mod cell {
    use crate::engine::*;
    use crate::mem;

    pub struct UnsafeCell<T> { _value: T }

    impl<T> UnsafeCell<T> {
        pub fn new(value: T) -> Self { UnsafeCell { _value: value } }
        fn get(&self) -> *mut T { &mut self._value }
        fn get_mut(&mut self) -> &mut T { &mut self._value }
        fn into_inner(self) -> T { self._value }
    }

    /// `RefCell` too: its guards are plain references.
    #[derive(Clone)]
    pub struct Cell<T> { _cell: UnsafeCell<T> }
    pub use Cell as RefCell;

    impl<T> Cell<T> {
        pub fn new(value: T) -> Self { Cell { _cell: UnsafeCell { _value: value } } }
        fn get(&self) -> T { self._cell._value }
        fn set(&self, value: T) { self._cell._value = value }
        fn replace(&self, value: T) -> T { mem::replace(&mut self._cell._value, value) }
        fn take(&self) -> T { mem::take(&mut self._cell._value) }
        fn swap(&self, other: &Self) { mem::swap(&mut self._cell._value, &mut other._cell._value) }
        fn as_ptr(&self) -> *mut T { &mut self._cell._value }
        fn get_mut(&mut self) -> &mut T { &mut self._cell._value }
        fn borrow(&self) -> &T { &self._cell._value }
        fn borrow_mut(&self) -> &mut T { &mut self._cell._value }
        fn into_inner(self) -> T { self._cell._value }
    }
}

pub mod sync {
    use crate::cell::UnsafeCell;
    pub use crate::atomic;
    pub use crate::rc::Rc as Arc;

    pub struct Mutex<T> { _cell: UnsafeCell<T> }
    pub use Mutex as RwLock;

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self { Mutex { _cell: UnsafeCell::new(value) } }
        fn lock(&self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
        fn read(&self) -> Result<&T, E> { Ok(&self._cell._value) }
        fn write(&self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
        fn get_mut(&mut self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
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
        fn to_string_lossy(&self) -> T { any() }
        fn to_vec(&self) -> Vec<T> { Vec::of(any()) }
        fn to_owned(&self) -> CString { CString::make() }
        fn to_string(&self) -> CString { CString::make() }
        fn len(&self) -> usize { length(self) }
        fn is_empty(&self) -> bool { length(self) == 0 }
    }

    /// `String` too.
    pub struct CString { _block: *mut CStr }

    impl CString {
        fn make() -> Self { CString { _block: allocate(any()) } }
        pub fn new() -> Self { CString::make() }
        pub fn new(text: T) -> Result<Self, E> { if any() { Ok(CString::from_bytes(text)) } else { Err(Self::lose(text)) } }
        pub fn from(text: T) -> Self { CString::from_bytes(text) }
        fn from_bytes(text: T) -> Self { Self::lose(text); CString::make() }
        /// The buffer of a `Vec` or a `String` may live on in the result, or in the error.
        fn lose(text: T) -> E { if clones_by_copy(&text) { any() } else { unseen(text) } }
        pub fn from_raw(block: *mut T) -> Self { CString { _block: block } }
        pub fn into_raw(self) -> *mut T { ManuallyDrop::new(self)._block }
        fn clone(&self) -> Self { CString::make() }
        fn deref(&self) -> &CStr { self._block }
    }

    impl Drop for CString {
        fn drop(&mut self) { deallocate(self._block) }
    }
}

pub mod string {
    pub use crate::ffi::CString as String;
}

macro_rules! vec {
    ($value:expr; $length:expr) => { $crate::vec::Vec::from_elem($value, $length) };
    ($($value:expr),* $(,)?) => { $crate::vec::Vec::of([$($value),*]) };
}

pub mod vec {
    use crate::engine::*;

    pub struct Vec<T> { _block: *mut [T] }

    impl<T> Vec<T> {
        pub fn of(list: [T]) -> Self { Vec { _block: allocate(list) } }
        pub fn new() -> Self { Vec::of([]) }
        pub fn default() -> Self { Vec::of([]) }
        pub fn with_capacity(capacity: usize) -> Self { Vec::of([]) }
        pub fn from_raw_parts(block: *mut T, length: usize, capacity: usize) -> Self { copy_bytes(block); Vec { _block: block } }
        fn clone(&self) -> Self { Vec::of((*self._block).clone()) }
        fn deref(&self) -> &[T] { self._block }
        fn as_slice(&self) -> &[T] { self._block }
        fn as_mut_slice(&mut self) -> &mut [T] { self._block }
        fn as_ptr(&self) -> *const T { self._block }
        fn as_mut_ptr(&mut self) -> *mut T { self._block }
        fn capacity(&self) -> usize { any() }
        fn set_len(&mut self, length: usize) { copy_bytes(self._block) }
        fn push(&mut self, value: T) { push(self._block, value) }
        fn remove(&mut self, index: usize) -> T { remove(self._block, index) }
        fn clear(&mut self) { *self._block = [] }
        fn push_back(&mut self, value: T) { self.push(value) }
        fn pop_back(&mut self) -> Option<T> { self.pop() }

        /// The value itself comes last, after its clones.
        pub fn from_elem(value: T, count: usize) -> Self {
            if clones_by_copy(&value) { return Vec::of(repeat(value, count)); }
            match exactly(count) {
                0 => Vec::new(),
                1 => Vec::of([value]),
                2 => Vec::of([value.clone(), value]),
                3 => Vec::of([value.clone(), value.clone(), value]),
                4 => Vec::of([value.clone(), value.clone(), value.clone(), value]),
                _ => Vec::of(unseen(value)),
            }
        }

        fn insert(&mut self, index: usize, value: T) {
            if !is_known(self._block) || exactly(index) < 0 { remove(self._block, any()); return unseen(value); }
            if index >= length(self._block) { return self.push(value); }
            let last = self.remove(length(self._block) - 1);
            self.insert(index, value);
            self.push(last)
        }

        fn swap_remove(&mut self, index: usize) -> T {
            if !is_known(self._block) || exactly(index) < 0 { return remove(self._block, any()); }
            let last = self.remove(length(self._block) - 1);
            if index >= length(self._block) { return last; }
            let removed = self.remove(index);
            self.insert(index, last);
            removed
        }

        fn truncate(&mut self, count: usize) {
            if !is_known(self._block) || exactly(count) < 0 { return remove(self._block, any()); }
            while length(self._block) > count { self.remove(count); }
        }

        fn pop_front(&mut self) -> Option<T> {
            if !is_known(self._block) { return remove(self._block, any()); }
            if length(self._block) == 0 { None } else { Some(remove(self._block, 0)) }
        }

        fn pop(&mut self) -> Option<T> {
            if !is_known(self._block) { return remove(self._block, any()); }
            let length = length(self._block);
            if length == 0 { None } else { Some(remove(self._block, length - 1)) }
        }

        fn into_iter(self) -> T { if is_known(self._block) { IntoIter { _rest: self } } else { unseen(self) } }

        fn drain(&mut self, range: R) -> T {
            if !is_full_range(range) { return unseen(self); }
            Vec::of(crate::mem::replace(self._block, [])).into_iter()
        }
    }

    impl<T> From<T> for Vec<T> {
        fn from(list: T) -> Self { if !clones_by_copy(&list) && is_known(&list) { Vec::of(list) } else { unseen(list) } }
    }

    impl<T> Drop for Vec<T> {
        fn drop(&mut self) { drop_block(self._block) }
    }

    pub struct IntoIter<T> { _rest: Vec<T> }

    impl<T> Iterator for IntoIter<T> {
        fn next(&mut self) -> Option<T> {
            if !is_known(self._rest._block) { return any(); }
            if length(self._rest._block) == 0 { None } else { Some(self._rest.remove(0)) }
        }
    }
}

pub mod collections {
    pub use crate::vec::Vec as VecDeque;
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
            fn drop(&mut self) { deallocate(self._fd) }
        }

        pub fn open() -> Result<OwnedFd, E> { if any() { Ok(OwnedFd { _fd: allocate(any()) }) } else { Err(any()) } }
    }

    pub mod unix {
        pub use super::fd as io;

        pub mod prelude {
            pub use crate::os::fd::OwnedFd;
        }
    }
}

pub mod fs {
    pub use crate::os::fd::OwnedFd as File;

    impl File {
        pub fn open(path: P) -> Result<Self, E> { crate::os::fd::open() }
        pub fn create(path: P) -> Result<Self, E> { crate::os::fd::open() }
        pub fn from(fd: Self) -> Self { fd }
    }
}
