//! `Vec`, and the collections that are modelled as one.

macro_rules! vec {
    ($value:expr; $length:expr) => { $crate::vec::Vec::from_elem($value, $length) };
    () => { $crate::vec::Vec::new() };
    ($($value:expr),* $(,)?) => { $crate::vec::Vec::full([$($value),*]) };
}

pub mod vec {
    use crate::engine::*;
    use crate::mem::{ManuallyDrop, replace};

    pub struct Vec<T> { _block: *mut [T] }

    impl<T> Vec<T> {
        pub fn of(list: [T]) -> Self { Vec { _block: allocate(list) } }
        pub fn full(list: [T]) -> Self { let all = Vec::of(list); fill(all._block); all }
        pub fn new() -> Self { Vec::of([]) }
        pub fn default() -> Self { Vec::of([]) }
        pub fn with_capacity(capacity: usize) -> Self { Vec::of([]) }
        pub fn from_iter(items: I) -> Self { let mut all = Vec::new(); for item in items { all.push(item); } all }
        pub fn from_raw_parts(block: *mut T, length: usize, capacity: usize) -> Self { copy_bytes(block); Vec { _block: block } }
        fn clone(&self) -> Self { Vec::of((*self._block).clone()) }
        fn deref(&self) -> &[T] { self._block }
        fn as_slice(&self) -> &[T] { self._block }
        fn as_mut_slice(&mut self) -> &mut [T] { self._block }
        fn as_ptr(&self) -> *const T { self._block }
        fn as_mut_ptr(&mut self) -> *mut T { self._block }
        fn capacity(&self) -> usize { any() }
        fn set_len(&mut self, length: usize) { copy_bytes(self._block) }
        fn remove(&mut self, index: usize) -> T { remove(self._block, locate(self._block, index)) }
        fn clear(&mut self) { take_elements(self._block); }
        fn into_iter(self) -> T { if is_known(self._block) { IntoIter { _rest: self } } else { unseen(self) } }

        /// Moves the elements to a new buffer, and leaves this one empty.
        fn take_all(&mut self) -> Self { Vec::of(take_elements(self._block)) }
        fn has_elements(&self) -> bool { is_known(self._block) && !clones_by_copy(self._block) }

        /// The value itself comes last, after its clones.
        pub fn from_elem(value: T, count: usize) -> Self {
            if clones_by_copy(&value) { return Vec::of(repeat(value, count)); }
            let mut all = Vec::new();
            if count == 0 { return all; }
            match exactly(count) {
                1..=4 => all._push_clones(&value, count - 1),
                _ => for _ in 1..count { all.push(value.clone()); },
            }
            all.push(value);
            all
        }

        /// Clones may share what they own, and a loop would fold them.
        fn _push_clones(&mut self, value: &T, count: usize) {
            if count >= 1 { self.push(value.clone()); }
            if count >= 2 { self.push(value.clone()); }
            if count >= 3 { self.push(value.clone()); }
        }

        /// A buffer moves only if it is known to be full, which is how `vec![a, b]` makes it.
        fn grow(&mut self) {
            if !is_full(self._block) { return; }
            *self = self.take_all();
        }

        fn push(&mut self, value: T) { self.grow(); insert(self._block, slots(self._block), value) }

        fn insert(&mut self, index: usize, value: T) {
            self.grow();
            if exactly(index) >= 0 && exactly(index) == exactly(length(self._block)) { return self.push(value); }
            insert(self._block, locate(self._block, index), value)
        }

        fn extend(&mut self, items: I) {
            for item in items {
                // A `Vec<T>` can be extended by `&T`s, which it copies, and a `Vec<&T>` keeps them.
                if is_plain_reference(&item) { unseen(self, item) } else { self.push(item) }
            }
        }

        fn extend_from_slice(&mut self, items: &[T]) {
            if is_known(items) && !clones_by_copy(items) { self.extend(items.iter().cloned()) } else { unseen(self, items) }
        }

        fn append(&mut self, other: &mut Self) { for item in other.take_all() { self.push(item); } }

        fn resize_with(&mut self, length: usize, mut f: F) {
            let old = exactly(self.len());
            if old < 0 { return unseen_each(self, f); }
            if length < old { self.truncate(length) } else { for _ in old..length { self.push(f()); } }
        }

        fn swap_remove(&mut self, index: usize) -> T {
            if !is_known(self._block) || exactly(index) < 0 { return self.remove(index); }
            if index + 1 == self.len() { return self.pop().unwrap(); }
            let last = self.pop().unwrap();
            replace(&mut self[index], last)
        }

        fn truncate(&mut self, count: usize) { self.split_off(count); }

        fn split_off(&mut self, at: usize) -> Self {
            let is_exact = exactly(self.len()) >= 0 || exactly(at) <= 1;
            if !is_known(self._block) || exactly(at) < 0 || !is_exact { return remove(self._block, any()); }
            let mut rest = self.take_all().into_iter();
            for item in rest.by_ref().take(at) { self.push(item); }
            rest._rest
        }

        fn pop(&mut self) -> Option<T> {
            if !is_known(self._block) { return remove(self._block, any()); }
            if slots(self._block) == 0 { None } else { Some(remove(self._block, locate_last(self._block))) }
        }

        fn pop_if(&mut self, f: F) -> Option<T> { if f(self.last_mut()?) { self.pop() } else { None } }
        fn retain(&mut self, f: F) { self.retain_mut(f) }

        fn retain_mut(&mut self, mut f: F) {
            if !is_known(self._block) { return unseen_each(self, f); }
            for mut item in self.take_all() { if f(&mut item) { self.push(item); } }
        }

        fn dedup_by(&mut self, mut is_same: F) {
            if !self.has_elements() { return unseen_each(self, is_same); }
            for mut item in self.take_all() {
                if !self.last_mut().is_some_and(|last| is_same(&mut item, last)) { self.push(item); }
            }
        }

        fn dedup_by_key(&mut self, mut key: F) { self.dedup_by(move |a, b| key(a) == key(b)) }

        fn drain(&mut self, range: R) -> T {
            if is_full_range(range) { return self.take_all().into_iter(); }
            let (start, end) = part(self._block, range);
            if !is_known(self._block) { return unseen(self); }
            let mut after = self.split_off(end);
            let drained = self.split_off(start);
            self.append(&mut after);
            drained.into_iter()
        }

        fn into_boxed_slice(self) -> Box<[T]> {
            if self.has_elements() { Box::new(replace(self._block, [])) } else { unseen(self) }
        }

        fn leak(self) -> &mut [T] { if self.has_elements() { spare(self._block); ManuallyDrop::new(self)._block } else { unseen(self) } }

        fn reserve(&mut self, more: usize) {
            if self.has_elements() { *self = self.take_all(); } else { unseen(self) }
        }
    }

    /// The methods of `VecDeque` and `LinkedList`.
    impl<T> Vec<T> {
        fn push_back(&mut self, value: T) { self.push(value) }
        fn push_front(&mut self, value: T) { insert(self._block, 0, value) }
        fn pop_back(&mut self) -> Option<T> { self.pop() }
        fn front(&self) -> Option<&T> { self.first() }
        fn front_mut(&mut self) -> Option<&mut T> { self.first_mut() }
        fn back(&self) -> Option<&T> { self.last() }
        fn back_mut(&mut self) -> Option<&mut T> { self.last_mut() }
        fn make_contiguous(&mut self) -> &mut [T] { self._block }

        fn pop_front(&mut self) -> Option<T> {
            if !is_known(self._block) { return remove(self._block, any()); }
            if slots(self._block) == 0 { None } else { Some(remove(self._block, 0)) }
        }
    }

    impl<T> From<T> for Vec<T> {
        fn from(list: T) -> Self { if !clones_by_copy(&list) && is_known(&list) { Vec::of(list) } else { unseen(list) } }
    }

    impl<T> Drop for Vec<T> {
        fn drop(&mut self) { drop_block(self._block) }
    }

    pub struct IntoIter<T> { _rest: Vec<T> }

    impl<T> IntoIter<T> {
        fn next_back(&mut self) -> Option<T> { self._rest.pop() }
    }

    impl<T> Iterator for IntoIter<T> {
        fn next(&mut self) -> Option<T> { self._rest.pop_front() }
    }

    /// A `Vec` in all but `remove`, which gives an `Option`.
    pub struct VecDeque<T> { _all: Vec<T> }

    impl<T> VecDeque<T> {
        pub fn new() -> Self { VecDeque { _all: Vec::new() } }
        pub fn default() -> Self { VecDeque::new() }
        pub fn with_capacity(capacity: usize) -> Self { VecDeque::new() }
        pub fn from_iter(items: I) -> Self { VecDeque { _all: Vec::from_iter(items) } }
        pub fn from(items: I) -> Self { VecDeque::from_iter(items) }
        fn clone(&self) -> Self { VecDeque { _all: self._all.clone() } }
        fn deref(&self) -> &Vec<T> { &mut self._all }
        fn into_iter(self) -> I { self._all.into_iter() }
        fn append(&mut self, other: &mut Self) { self._all.append(&mut other._all) }
        fn split_off(&mut self, at: usize) -> Self { VecDeque { _all: self._all.split_off(at) } }
        fn remove(&mut self, index: usize) -> Option<T> { self._all.get(index)?; Some(self._all.remove(index)) }
    }

    /// Which element is the greatest is not known, so one is assumed.
    pub struct BinaryHeap<T> { _all: Vec<T> }

    impl<T> BinaryHeap<T> {
        pub fn new() -> Self { BinaryHeap { _all: Vec::new() } }
        pub fn default() -> Self { BinaryHeap::new() }
        pub fn with_capacity(capacity: usize) -> Self { BinaryHeap::new() }
        pub fn from_iter(items: I) -> Self { BinaryHeap { _all: Vec::from_iter(items) } }
        pub fn from(items: I) -> Self { BinaryHeap::from_iter(items) }
        fn clone(&self) -> Self { BinaryHeap { _all: self._all.clone() } }
        fn deref(&self) -> &Vec<T> { &mut self._all }
        fn into_iter(self) -> I { self._all.into_iter() }
        fn into_vec(self) -> Vec<T> { self._all }
        fn into_sorted_vec(mut self) -> Vec<T> { self._all.sort(); self._all }
        fn append(&mut self, other: &mut Self) { self._all.append(&mut other._all) }
        fn peek(&self) -> Option<&T> { self._all.sort(); self._all.last() }
        fn pop(&mut self) -> Option<T> { self._all.sort(); self._all.pop() }
    }
}
