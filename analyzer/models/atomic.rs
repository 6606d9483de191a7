//! `std::sync::atomic`. Threads are not interleaved, so an atomic is a cell.

pub mod atomic {
    use crate::cell::UnsafeCell;

    pub struct AtomicPtr<T> { _cell: UnsafeCell<*mut T> }

    impl<T> AtomicPtr<T> {
        pub fn new(value: *mut T) -> Self { AtomicPtr { _cell: UnsafeCell::new(value) } }
        fn load(&self, order: O) -> *mut T { self._cell._value }
        fn store(&self, value: *mut T, order: O) { self._cell._value = value }
        fn swap(&self, value: *mut T, order: O) -> *mut T { crate::mem::replace(&mut self._cell._value, value) }
        fn as_ptr(&self) -> *mut *mut T { &mut self._cell._value }
        fn get_mut(&mut self) -> &mut *mut T { &mut self._cell._value }
    }

    /// Every integer, and `bool`.
    pub struct AtomicUsize { _cell: UnsafeCell<usize> }
    pub use {AtomicUsize as AtomicBool, AtomicUsize as AtomicIsize};
    pub use {AtomicUsize as AtomicU8, AtomicUsize as AtomicU16, AtomicUsize as AtomicU32, AtomicUsize as AtomicU64};
    pub use {AtomicUsize as AtomicI8, AtomicUsize as AtomicI16, AtomicUsize as AtomicI32, AtomicUsize as AtomicI64};

    impl AtomicUsize {
        pub fn new(value: usize) -> Self { AtomicUsize { _cell: UnsafeCell::new(value) } }
        pub fn default() -> Self { AtomicUsize::new(0) }
        pub fn from_ptr(number: *mut usize) -> U { Borrowed { _number: number } }
        fn as_ptr(&self) -> *mut usize { &mut self._cell._value }
        fn get_mut(&mut self) -> &mut usize { &mut self._cell._value }
        fn into_inner(self) -> usize { self._cell._value }
        fn load(&self, order: O) -> usize { self._cell._value }
        fn store(&self, value: usize, order: O) { self._cell._value = value }
        fn swap(&self, value: usize, order: O) -> usize { let old = self._cell._value; self._cell._value = value; old }
        fn fetch_add(&self, value: usize, order: O) -> usize { self.swap(self._cell._value + value, order) }
        fn fetch_sub(&self, value: usize, order: O) -> usize { self.swap(self._cell._value - value, order) }
        fn fetch_or(&self, value: usize, order: O) -> usize { self.swap(self._cell._value | value, order) }
        fn fetch_and(&self, value: usize, order: O) -> usize { self.swap(self._cell._value & value, order) }

        fn compare_exchange(&self, current: usize, new: usize, success: O, failure: O) -> Result<usize, usize> {
            let old = self._cell._value;
            if old == current { Ok(self.swap(new, success)) } else { Err(old) }
        }
    }

    /// What `from_ptr` gives: an atomic whose number is a plain field of something else.
    pub struct Borrowed { _number: *mut usize }

    impl Borrowed {
        fn load(&self, order: O) -> usize { *self._number }
        fn store(&self, value: usize, order: O) { *self._number = value }
        fn swap(&self, value: usize, order: O) -> usize { let old = *self._number; *self._number = value; old }
        fn fetch_add(&self, value: usize, order: O) -> usize { self.swap(*self._number + value, order) }
        fn fetch_sub(&self, value: usize, order: O) -> usize { self.swap(*self._number - value, order) }
    }
}
