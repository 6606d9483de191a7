//! Ranges, slices and iterators.

pub mod ops {
    use crate::engine::*;

    #[derive(Clone)]
    pub struct Range<T> { pub start: T, pub end: T }

    impl<T> Iterator for Range<T> {
        fn next(&mut self) -> Option<T> {
            let index = self.start;
            if index < self.end { self.start = step(index, self.end); Some(index) } else { None }
        }
    }

    #[derive(Clone)]
    pub struct RangeInclusive<T> { start: T, end: T }

    impl<T> Iterator for RangeInclusive<T> {
        fn next(&mut self) -> Option<T> {
            let index = self.start;
            if index <= self.end { self.start = step(index, self.end); Some(index) } else { None }
        }
    }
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
        fn as_ref(&self) -> &[T] { self }
        fn to_vec(&self) -> Vec<T> { Vec::of(unseen(self)) }
        fn iter(&self) -> T { if is_known(self) { Iter { _list: self, _at: 0 } } else { unseen(self) } }
        fn iter_mut(&mut self) -> T { if is_known(self) { Iter { _list: self, _at: 0 } } else { unseen(self) } }
        fn into_iter(self: T) -> T { Vec::of(self).into_iter() }
        fn map(self: T, f: F) -> T { let mut all = self.into_iter().map(f).collect(); crate::mem::replace(&mut *all, []) }
        fn swap(&mut self, a: usize, b: usize) { crate::mem::swap(&mut self[a], &mut self[b]) }
        fn first(&self) -> Option<&T> { self.get(0) }
        fn first_mut(&mut self) -> Option<&mut T> { self.get_mut(0) }
        fn last(&self) -> Option<&T> { self.get(length(self) - 1) }
        fn last_mut(&mut self) -> Option<&mut T> { self.get_mut(length(self) - 1) }
        fn get(&self, at: usize) -> Option<&T> { self.get_mut(at) }

        fn get_mut(&mut self, at: usize) -> Option<&mut T> {
            if !is_known(self) { unseen(self) } else if at >= 0 && at < length(self) { Some(&mut self[at]) } else { None }
        }
    }

    pub struct Iter<T> { _list: &mut [T], _at: usize }

    impl<T> Iterator for Iter<T> {
        fn next(&mut self) -> Option<T> {
            if !is_known(self._list) { return any(); }
            let at = self._at;
            if at < length(self._list) { count(&mut self._at, 1); Some(&mut self._list[at]) } else { None }
        }
    }
}

pub mod iter {
    use crate::engine::*;

    pub fn once<T>(value: T) -> T { once_if(Some(value)) }
    pub fn from_fn<F>(f: F) -> T { FromFn { _f: f } }
    pub fn once_if<T>(value: Option<T>) -> T { Once { _value: value } }

    pub trait Iterator {
        fn into_iter(self) -> T { self }
        fn by_ref(&mut self) -> T { self }
        fn filter_map(self, f: F) -> T { FilterMap { _inner: self, _f: f } }
        fn map(self, mut f: F) -> T { self.filter_map(move |item| Some(f(item))) }
        fn filter(self, mut f: F) -> T { self.filter_map(move |item| if f(&item) { Some(item) } else { None }) }
        fn inspect(self, mut f: F) -> T { self.map(move |item| { f(&item); item }) }
        fn copied(self) -> T { self.map(|item| *item) }
        fn cloned(self) -> T { self.map(|item| item.clone()) }
        fn enumerate(self) -> T { let mut at = 0; self.map(move |item| { let index = at; at += 1; (index, item) }) }
        fn zip(self, other: I) -> T { Zip { _a: self, _b: other.into_iter() } }

        fn for_each(self, mut f: F) { for item in self { f(item); } }
        fn try_for_each(&mut self, mut f: F) -> T { for item in self { f(item)?; } Ok(()) }
        fn all(&mut self, mut f: F) -> bool { for item in self { if !f(item) { return false; } } true }
        fn any(&mut self, mut f: F) -> bool { for item in self { if f(item) { return true; } } false }
        fn find(&mut self, mut f: F) -> Option<T> { for item in self { if f(&item) { return Some(item); } } None }
        fn fold(self, mut all: T, mut f: F) -> T { for item in self { all = f(all, item); } all }
        fn count(self) -> usize { for item in self {} any() }
        fn sum(self) -> T { for item in self { if !clones_by_copy(&item) { unseen(item); } } any() }

        fn collect(self) -> T {
            let mut all = Vec::new();
            for item in self { all.push(item); }
            all
        }
    }

    pub struct Once<T> { _value: Option<T> }

    impl<T> Iterator for Once<T> {
        fn next(&mut self) -> Option<T> { self._value.take() }
    }

    pub struct FromFn<F> { _f: F }

    impl<F> Iterator for FromFn<F> {
        fn next(&mut self) -> Option<T> { (self._f)() }
    }

    pub struct FilterMap<I, F> { _inner: I, _f: F }

    impl<I, F> Iterator for FilterMap<I, F> {
        fn next(&mut self) -> Option<T> {
            loop {
                if let Some(item) = (self._f)(self._inner.next()?) { return Some(item); }
            }
        }
    }

    pub struct Zip<A, B> { _a: A, _b: B }

    impl<A, B> Iterator for Zip<A, B> {
        fn next(&mut self) -> Option<T> { Some((self._a.next()?, self._b.next()?)) }
    }
}
