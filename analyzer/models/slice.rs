//! Arrays and slices.

pub mod array {
    pub fn from_fn<T, const N: usize, F>(f: F) -> [T; N] { crate::iter::array_of((0..N).map(f)) }
}

pub mod slice {
    use crate::engine::*;

    pub fn from_raw_parts<T>(first: *const T, length: usize) -> &[T] { copy_bytes(first); first }
    pub fn from_raw_parts_mut<T>(first: *mut T, length: usize) -> &mut [T] { copy_bytes(first); first }

    /// The methods of arrays and slices.
    pub struct List;

    impl List {
        fn len(&self) -> usize { length(self) }
        fn is_empty(&self) -> bool { length(self) == 0 }
        fn as_ptr(&self) -> *const T { first(self) }
        fn as_mut_ptr(&mut self) -> *mut T { first(self) }
        fn as_slice(&self) -> &[T] { self }
        fn as_mut_slice(&mut self) -> &mut [T] { self }
        fn as_ref(&self) -> &[T] { self }
        fn to_vec(&self) -> Vec<T> { if clones_by_copy(self) { Vec::of(unseen(self)) } else { self.iter().cloned().collect() } }
        fn iter(&self) -> T { if is_known(self) { Iter { _list: self, _at: 0 } } else { unseen(self) } }
        fn iter_mut(&mut self) -> T { if is_known(self) { Iter { _list: self, _at: 0 } } else { unseen(self) } }
        fn into_iter(self: T) -> T { Vec::of(self).into_iter() }
        fn into_vec(self: T) -> Vec<U> { Vec::of(self) }
        fn map(self: T, f: F) -> T { crate::iter::array_of(self.into_iter().map(f)) }
        fn each_ref(&self) -> T { crate::iter::array_of(self.iter()) }
        fn each_mut(&mut self) -> T { crate::iter::array_of(self.iter_mut()) }
        fn swap(&mut self, a: usize, b: usize) { crate::mem::swap(&mut self[a], &mut self[b]) }
        fn first(&self) -> Option<&T> { self.first_mut() }
        fn first_mut(&mut self) -> Option<&mut T> { self.get_mut(0) }
        fn last(&self) -> Option<&T> { self.last_mut() }
        fn get(&self, at: usize) -> Option<&T> { self.get_mut(at) }
        fn get_unchecked(&self, at: usize) -> &T { &self[at] }
        fn get_unchecked_mut(&mut self, at: usize) -> &mut T { &mut self[at] }
        fn split_first(&self) -> Option<T> { self.split_first_mut() }
        fn split_first_mut(&mut self) -> Option<T> { Some((self.first_mut()?, &mut self[1..])) }
        fn split_at(&self, at: usize) -> T { self.split_at_mut(at) }
        fn split_at_mut(&mut self, at: usize) -> T { (&mut self[..at], &mut self[at..]) }
        fn chunks(&self, size: usize) -> T { self._parts(size, size, 1) }
        fn chunks_mut(&mut self, size: usize) -> T { self._parts(size, size, 1) }
        fn chunks_exact(&self, size: usize) -> T { self._parts(size, size, size) }
        fn chunks_exact_mut(&mut self, size: usize) -> T { self._parts(size, size, size) }
        fn windows(&self, size: usize) -> T { self._parts(size, 1, size) }

        fn _parts(&mut self, size: usize, stride: usize, least: usize) -> T {
            if exactly(length(self)) < 0 || exactly(size) < 0 || clones_by_copy(self) { return unseen(self); }
            Parts { _rest: self, _size: size, _stride: stride, _least: least }
        }

        fn last_mut(&mut self) -> Option<&mut T> {
            if !is_known(self) { unseen(self) } else if slots(self) == 0 { None } else { Some(slot(self, locate_last(self))) }
        }

        fn get_mut(&mut self, at: usize) -> Option<&mut T> {
            if !is_known(self) { unseen(self) } else if at >= 0 && at < length(self) { Some(&mut self[at]) } else { None }
        }

        fn reverse(&mut self) {
            if !is_known(self) || clones_by_copy(self) { return unseen(self); }
            let all = Vec::of(crate::mem::replace(self, []));
            *self = crate::iter::array_of(all.into_iter().rev());
        }

        /// The order that results is not known, so one is assumed.
        fn sort(&mut self) {
            if !is_known(self) || clones_by_copy(self) || (slots(self) > 1 && !guess_element(self)) { unseen(self) }
        }

        fn sort_by(&mut self, f: F) { unseen(f); self.sort() }
        fn sort_by_key(&mut self, f: F) { self.sort_by(f) }
        fn sort_unstable(&mut self) { self.sort() }
        fn sort_unstable_by(&mut self, f: F) { self.sort_by(f) }
        fn sort_unstable_by_key(&mut self, f: F) { self.sort_by(f) }
    }

    pub struct Parts<T> { _rest: &mut [T], _size: usize, _stride: usize, _least: usize }

    impl<T> Iterator for Parts<T> {
        fn next(&mut self) -> Option<T> {
            let (rest, left) = (self._rest, length(self._rest));
            if left < self._least { return None; }
            self._rest = &mut rest[if left < self._stride { left } else { self._stride }..];
            Some(&mut rest[..if left < self._size { left } else { self._size }])
        }
    }

    pub struct Iter<T> { _list: &mut [T], _at: usize }
    pub use Iter as IterMut;

    impl<T> Iterator for Iter<T> {
        fn next(&mut self) -> Option<T> {
            if !is_known(self._list) { return any(); }
            let at = self._at;
            if at >= slots(self._list) { return None; }
            // What is done to a sample is done to all that it stands for, so it is visited once, after any others.
            if is_many(self._list, at) && any() { return Some(another(slot(self._list, at))); }
            count(&mut self._at, 1);
            Some(slot(self._list, at))
        }
    }
}
