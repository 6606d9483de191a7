//! Volatiles. An entry is a reference-counted value whose `Drop` calls the finaliser, so the rest of
//! the analysis cannot tell it from any other owner.

use std::engine::*;
use std::rc::Rc;

pub struct Vol<T> { _entry: Rc<Entry<T>> }

pub struct Entry<T> {
    _cell: *mut T,
    _finaliser: Option<F>,
    /// For a view, the volatile that allocated the storage.
    _owner: Option<Vol<U>>,
    /// What else this keeps alive: the original of a copy, or a string's bytes.
    _original: Option<Vol<U>>,
    _storage: Option<Storage>,
}

impl<T> Drop for Entry<T> {
    fn drop(&mut self) {
        if is_set(&self._finaliser) {
            finalising(self._cell);
            finalise(self._finaliser.unwrap(), read(self._cell));
        }
    }
}

struct Storage { _block: *mut T }

impl Drop for Storage {
    fn drop(&mut self) {
        deallocate(self._block);
        drop_kept(self._block);
    }
}

impl<T> Entry<T> {
    fn block(value: T, original: Option<Vol<U>>) -> Vol<T> {
        let cell = storage(value);
        let entry = Entry {
            _cell: cell, _finaliser: None, _owner: None, _original: original, _storage: Some(Storage { _block: cell }),
        };
        Vol { _entry: Rc::new(entry) }
    }

    fn view(cell: *mut T, owner: Option<Vol<U>>) -> Vol<T> {
        let entry = Entry { _cell: cell, _finaliser: None, _owner: owner, _original: None, _storage: None };
        Vol { _entry: Rc::new(entry) }
    }
}

impl<T> Vol<T> {
    fn entry(&self) -> &mut Entry<T> { &mut self._entry._block._value }
    fn cell(&self) -> *mut T { self._entry._block._value._cell }

    /// The volatile that allocated the storage, unless it is C's.
    fn owner(&self) -> Option<Vol<U>> {
        let entry = self.entry();
        if is_set(&entry._storage) { Some(self.clone()) } else if is_set(&entry._owner) { entry._owner.clone() } else { None }
    }

    fn pointer(&self, original: Option<Vol<U>>) -> Vol<*mut T> {
        let pointer = Entry::block(self.cell(), original);
        *kept(pointer.cell()) = self.owner();
        pointer
    }

    pub fn new(value: T) -> Self { Entry::block(value, None) }
    pub fn alloc(count: usize) -> Self { Entry::block(0, None) }
    pub fn from_c_str(text: &C) -> Self { let bytes = Vol::new(any()); bytes.pointer(Some(bytes.clone())) }
    pub fn from_bytes(bytes: &C) -> Self { Vol::from_c_str(bytes) }

    pub fn clone(&self) -> Self { Vol { _entry: self._entry.clone() } }
    pub fn get(&self) -> T { read(self.cell()) }
    pub fn to_c_string(&self) -> U { touch(self.get()); any() }
    pub fn to_bytes(&self, length: usize) -> U { touch(self.get()); any() }

    pub fn set(&self, value: T) {
        write(self.cell(), value);
        *kept(self.cell()) = None;
    }

    pub fn assign(&self, source: &Self) {
        write(self.cell(), source.get());
        *kept(self.cell()) = (*kept(source.cell())).clone();
    }

    pub fn copy(&self) -> Self {
        let copy = Entry::block(self.get(), Some(self.clone()));
        copied(copy.cell());
        *kept(copy.cell()) = (*kept(self.cell())).clone();
        copy
    }

    pub fn address(&self) -> Vol<*mut T> { addressed(self.cell()); self.pointer(None) }
    pub fn deref(&self) -> Vol<U> { Entry::view(self.get(), (*kept(self.cell())).clone()) }
    pub fn offset(&self, count: isize) -> Self { Entry::view(offset(self.cell(), count), self.owner()) }

    pub fn field(&self, bytes: usize) -> Vol<U> {
        Entry::view(offset(self.cell(), if bytes % 8 == 0 { bytes / 8 } else { 1000 }), self.owner())
    }

    pub fn set_final(&self, finaliser: F) {
        let entry = self.entry();
        register(entry._cell, &entry._finaliser, finaliser);
        entry._finaliser = Some(finaliser);
        if has_changed(entry._cell) { entry._original = None; }
    }

    pub fn clear_final(&self) { self.entry()._finaliser = None }
}

pub fn collect() {}

pub fn get_sym<F>(library: L, name: &str) -> Result<F, E> { if any() { Ok(symbol(name)) } else { Err(any()) } }
