//! Cells and locks. Threads are not interleaved, so a lock is a cell, and its guard a plain reference.

pub mod cell {
    use crate::engine::*;
    use crate::mem;

    pub struct UnsafeCell<T> { _value: T }

    impl<T> UnsafeCell<T> {
        pub fn new(value: T) -> Self { UnsafeCell { _value: value } }
        pub fn default() -> Self { UnsafeCell::new(T::default()) }
        fn get(&self) -> *mut T { &mut self._value }
        fn get_mut(&mut self) -> &mut T { &mut self._value }
        fn into_inner(self) -> T { self._value }
    }

    /// `RefCell` too.
    #[derive(Clone)]
    pub struct Cell<T> { _cell: UnsafeCell<T> }
    pub use Cell as RefCell;

    impl<T> Cell<T> {
        pub fn new(value: T) -> Self { Cell { _cell: UnsafeCell { _value: value } } }
        pub fn from(value: T) -> Self { Cell::new(value) }
        pub fn default() -> Self { Cell::new(T::default()) }
        fn get(&self) -> T { self._cell._value }
        fn set(&self, value: T) { self._cell._value = value }
        fn replace(&self, value: T) -> T { mem::replace(&mut self._cell._value, value) }
        fn replace_with(&self, f: F) -> T { let new = f(&mut self._cell._value); self.replace(new) }
        fn take(&self) -> T { mem::take(&mut self._cell._value) }
        fn swap(&self, other: &Self) { mem::swap(&mut self._cell._value, &mut other._cell._value) }
        fn as_ptr(&self) -> *mut T { &mut self._cell._value }
        fn get_mut(&mut self) -> &mut T { &mut self._cell._value }
        fn borrow(&self) -> &T { &self._cell._value }
        fn borrow_mut(&self) -> &mut T { &mut self._cell._value }
        fn try_borrow(&self) -> Result<&T, E> { if any() { Ok(self.borrow()) } else { Err(any()) } }
        fn try_borrow_mut(&self) -> Result<&mut T, E> { if any() { Ok(self.borrow_mut()) } else { Err(any()) } }
        fn into_inner(self) -> T { self._cell._value }
    }

    /// A guard has no type of its own here, so its functions are a module's.
    pub mod Ref {
        pub fn map(guard: G, f: F) -> U { f(guard) }
    }

    pub use Ref as RefMut;

    pub struct OnceCell<T> { _cell: UnsafeCell<Option<T>> }

    impl<T> OnceCell<T> {
        pub fn new() -> Self { OnceCell { _cell: UnsafeCell { _value: None } } }
        pub fn default() -> Self { OnceCell::new() }
        pub fn from(value: T) -> Self { OnceCell { _cell: UnsafeCell { _value: Some(value) } } }
        fn get(&self) -> Option<&T> { self._cell._value.as_ref() }
        fn get_mut(&mut self) -> Option<&mut T> { self._cell._value.as_mut() }
        fn take(&mut self) -> Option<T> { self._cell._value.take() }
        fn into_inner(self) -> Option<T> { self._cell._value }
        fn get_or_init(&self, f: impl Fn() -> T) -> &T { if self.get().is_none() { self.set(f()); } self.get().unwrap() }

        fn get_or_try_init(&self, f: F) -> Result<&T, E> {
            if self.get().is_none() { self.set(f()?); }
            Ok(self.get().unwrap())
        }

        fn set(&self, value: T) -> Result<(), T> {
            if self.get().is_some() { return Err(value); }
            self._cell._value = Some(value);
            Ok(())
        }
    }

    pub struct LazyCell<T> { _once: OnceCell<T>, _f: F }

    impl<T> LazyCell<T> {
        pub fn new(f: impl Fn() -> T) -> Self { LazyCell { _once: OnceCell::new(), _f: f } }
        pub fn force(this: &Self) -> &T { this._once.get_or_init(&mut this._f) }
        fn deref(&self) -> &T { LazyCell::force(self) }
    }
}

pub mod sync {
    use crate::cell::UnsafeCell;
    use crate::engine::*;
    pub use crate::cell::{LazyCell as LazyLock, OnceCell as OnceLock};
    pub use crate::rc::{Rc as Arc, Weak};
    pub use crate::{atomic, mpsc};

    pub struct Mutex<T> { _cell: UnsafeCell<T> }
    pub use Mutex as RwLock;

    impl<T> Mutex<T> {
        pub fn new(value: T) -> Self { Mutex { _cell: UnsafeCell::new(value) } }
        pub fn from(value: T) -> Self { Mutex::new(value) }
        pub fn default() -> Self { Mutex::new(T::default()) }
        fn lock(&self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
        fn read(&self) -> Result<&T, E> { Ok(&self._cell._value) }
        fn write(&self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
        fn try_lock(&self) -> Result<&mut T, E> { if any() { self.lock() } else { Err(any()) } }
        fn try_read(&self) -> Result<&T, E> { if any() { self.read() } else { Err(any()) } }
        fn try_write(&self) -> Result<&mut T, E> { self.try_lock() }
        fn get_mut(&mut self) -> Result<&mut T, E> { Ok(&mut self._cell._value) }
        fn into_inner(self) -> Result<T, E> { Ok(self._cell._value) }
    }

    pub struct Once { _done: OnceLock<()> }

    impl Once {
        pub fn new() -> Self { Once { _done: OnceLock::new() } }

        /// Where it is not known to be the first call, what the closure has done is not known either.
        fn call_once(&self, f: F) {
            if is_set(&self._done._cell._value) { return; }
            if self._done.set(()).is_ok() { f() } else { unseen(f) }
        }
    }
}
