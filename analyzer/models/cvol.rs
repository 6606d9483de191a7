//! Volatiles. An entry is a reference-counted value whose `Drop` calls the finaliser, so the rest of
//! the analysis cannot tell it from any other owner.

use std::engine::*;
use std::rc::Rc;

pub struct Vol<T> { _entry: Rc<Entry<T>> }

pub struct Entry<T> {
    _cell: *mut T,
    _finaliser: Option<F>,
    _kind: Kind,
    /// Where `Vol::finalise` wants the finaliser's result.
    _result: Option<&mut Option<R>>,
    /// What `keep_alive` was given first, and after that. Most entries have no more than one, and need no list.
    _parent: Option<Vol<U>>,
    _later_parents: Option<Vec<Vol<U>>>,
    /// For a view, the volatile that allocated the storage.
    _owner: Option<Vol<U>>,
    /// What else this keeps alive: the original of a copy, or a string's bytes.
    _original: Option<Vol<U>>,
    _storage: Option<Storage>,
}

/// How the finaliser is called. A C function that nothing is known of is taken to free what it gets. A closure is not.
enum Kind { OnValue, InPlace, Closure }

impl<T> Drop for Entry<T> {
    fn drop(&mut self) {
        if is_set(&self._finaliser) {
            finalising(self._cell);
            let finaliser = self._finaliser.unwrap();
            let result = match self._kind {
                Kind::OnValue => finalise(finaliser, read(self._cell), false),
                Kind::InPlace => finalise(finaliser, self._cell, true),
                Kind::Closure => finaliser(read(self._cell)),
            };
            if is_set(&self._result) { *self._result.unwrap() = Some(result); }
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
        Entry::handle(cell, None, original, Some(Storage { _block: cell }))
    }

    fn view(cell: *mut T, owner: Option<Vol<U>>) -> Vol<T> { Entry::handle(cell, owner, None, None) }

    fn handle(cell: *mut T, owner: Option<Vol<U>>, original: Option<Vol<U>>, storage: Option<Storage>) -> Vol<T> {
        let entry = Entry {
            _cell: cell, _finaliser: None, _kind: Kind::OnValue, _result: None, _parent: None, _later_parents: None,
            _owner: owner, _original: original, _storage: storage,
        };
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
    pub fn zeroed(count: usize) -> Self { Entry::block(0, None) }
    pub fn from_c_str(text: &C) -> Self { let bytes = Vol::new(any()); bytes.pointer(Some(bytes.clone())) }
    pub fn from_bytes(bytes: &C) -> Self { Vol::from_c_str(bytes) }

    pub fn clone(&self) -> Self { Vol { _entry: self._entry.clone() } }
    pub fn cast_const(&self) -> Vol<U> { self.clone() }
    pub fn cast_mut(&self) -> Vol<U> { self.clone() }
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

    fn install(&self, finaliser: F, kind: Kind) {
        let entry = self.entry();
        register(entry._cell, &entry._finaliser, &finaliser);
        match kind {
            Kind::InPlace => in_place(entry._cell),
            _ => if has_changed(entry._cell) { entry._original = None },
        }
        entry._kind = kind;
        entry._finaliser = Some(finaliser);
    }

    pub fn set_final(&self, finaliser: F) { self.install(finaliser, Kind::OnValue) }
    pub fn set_final_by_value(&self, finaliser: F) { self.install(finaliser, Kind::OnValue) }
    pub fn set_final_with(&self, finaliser: F) { self.install(finaliser, Kind::Closure) }
    pub fn set_final_in_place(&self, finaliser: F) { self.install(finaliser, Kind::InPlace) }
    pub fn clear_final(&self) { self.entry()._finaliser = None }
    pub fn into_raw(self) -> T { self.clear_final(); self.get() }

    pub fn adopt(pointer: *mut U, finaliser: F) -> Option<Self> {
        if pointer.is_null() { return None; }
        let adopted = Vol::new(pointer);
        adopted.install(finaliser, Kind::OnValue);
        Some(adopted)
    }

    pub fn finalise(self) -> Result<R, Self> {
        match exactly(self._entry._block._count) {
            -1 => if any() { Ok(unseen(self)) } else { Err(self) },
            1 if is_set(&self.entry()._finaliser) => {
                let mut result = None;
                self.entry()._result = Some(&mut result);
                drop(self);
                Ok(result.unwrap())
            }
            _ => Err(self),
        }
    }

    pub fn keep_alive(&self, parent: &Vol<U>) {
        let entry = self.entry();
        if !is_set(&entry._parent) {
            entry._parent = Some(parent.clone());
        } else if let Some(later) = &mut entry._later_parents {
            later.push(parent.clone());
        } else {
            entry._later_parents = Some(vec![parent.clone()]);
        }
    }
}

pub fn collect() {}

pub fn get_sym<F>(library: L, name: &str) -> Result<F, E> { if any() { Ok(symbol(name)) } else { Err(any()) } }
