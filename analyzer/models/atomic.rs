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
}
