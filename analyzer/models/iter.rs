//! Ranges and iterators.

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
    pub struct RangeFrom<T> { pub start: T }

    impl<T> Iterator for RangeFrom<T> {
        fn next(&mut self) -> Option<T> { let index = self.start; self.start = index + 1; Some(index) }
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

pub mod iter {
    use crate::engine::*;

    pub fn empty() -> T { once_if(None) }
    pub fn once<T>(value: T) -> T { once_if(Some(value)) }
    pub fn once_with<F>(f: F) -> T { once(f).map(|f| f()) }
    pub fn once_if<T>(value: Option<T>) -> T { Once { _value: value } }
    pub fn from_fn<F>(f: F) -> T { FromFn { _f: f } }
    pub fn repeat_with<F>(mut f: F) -> T { from_fn(move || Some(f())) }
    pub fn repeat<T>(value: T) -> T { repeat_with(move || { let all = &value; (*all).clone() }) }
    pub fn repeat_n<T>(value: T, count: usize) -> T { Vec::from_elem(value, count).into_iter() }
    pub fn zip(a: A, b: B) -> T { a.into_iter().zip(b) }

    pub fn array_of(all: I) -> [T] { crate::mem::replace(Vec::from_iter(all)._block, []) }

    /// Collects the contents of `Some`s or `Ok`s, or else gives the first item that is neither.
    pub fn until_failure(all: I, collect: C, wrap: W) -> R {
        let mut gathered = Vec::new();
        for item in all { gathered.push(item?); }
        wrap(collect(gathered.into_iter()))
    }

    pub trait Iterator {
        fn into_iter(self) -> T { self }
        fn by_ref(&mut self) -> T { ByRef { _inner: self } }
        fn fuse(self) -> T { self }
        fn filter_map(self, f: F) -> T { FilterMap { _inner: self, _f: f } }
        fn map(self, mut f: F) -> T { self.filter_map(move |item| Some(f(item))) }
        fn filter(self, mut f: F) -> T { self.filter_map(move |item| if f(&item) { Some(item) } else { None }) }
        fn inspect(self, mut f: F) -> T { self.map(move |item| { f(&item); item }) }
        fn copied(self) -> T { self.map(|item| *item) }
        fn cloned(self) -> T { self.map(|item| item.clone()) }
        fn enumerate(self) -> T { Enumerate { _inner: self, _next: 0 } }
        fn zip(self, other: I) -> T { Zip { _a: self, _b: other.into_iter() } }
        fn chain(self, other: I) -> T { Chain { _a: Some(self), _b: other.into_iter() } }
        fn flatten(self) -> T { Flatten { _outer: self, _inner: None } }
        fn flat_map(self, f: F) -> T { self.map(f).flatten() }
        fn map_while(self, f: F) -> T { MapWhile { _inner: self, _f: f } }
        fn take_while(self, mut f: F) -> T { self.map_while(move |item| if f(&item) { Some(item) } else { None }) }
        fn scan(self, mut state: S, mut f: F) -> T { self.map_while(move |item| f(&mut state, item)) }
        fn take(self, count: usize) -> T { (0..count).zip(self).map(|(_, item)| item) }
        fn skip(self, count: usize) -> T { Skip { _inner: self, _left: count } }
        fn peekable(self) -> T { Peekable { _inner: self, _next: None } }
        fn rev(self) -> T { Backwards { _rest: Vec::from_iter(self) } }

        fn skip_while(self, mut f: F) -> T {
            let mut is_skipping = true;
            self.filter(move |item| { is_skipping = is_skipping && f(item); !is_skipping })
        }

        fn step_by(mut self, step: usize) -> T {
            let mut skipped = 0;
            from_fn(move || { let all = &mut self; all.nth(crate::mem::replace(&mut skipped, step - 1)) })
        }

        fn for_each(self, mut f: F) { for item in self { f(item); } }
        fn try_for_each(&mut self, mut f: F) -> T { while let Some(item) = self.next() { f(item)?; } Ok(()) }
        fn all(&mut self, mut f: F) -> bool { self.find_map(|item| if f(item) { None } else { Some(()) }).is_none() }
        fn any(&mut self, mut f: F) -> bool { self.find_map(|item| if f(item) { Some(()) } else { None }).is_some() }
        fn find(&mut self, mut f: F) -> Option<T> { self.find_map(|item| if f(&item) { Some(item) } else { None }) }
        fn position(&mut self, mut f: F) -> Option<usize> { self.by_ref().enumerate().find_map(|(at, item)| f(item).then_some(at)) }
        fn find_map(&mut self, mut f: F) -> Option<T> { loop { if let Some(found) = f(self.next()?) { return Some(found); } } }
        fn nth(&mut self, count: usize) -> Option<T> { for _ in 0..count { self.next()?; } self.next() }
        fn fold(self, mut all: T, mut f: F) -> T { for item in self { all = f(all, item); } all }
        fn try_fold(&mut self, mut all: T, mut f: F) -> R { while let Some(item) = self.next() { all = f(all, item)?; } Ok(all) }
        fn reduce(mut self, f: F) -> Option<T> { let first = self.next()?; Some(self.fold(first, f)) }
        fn last(self) -> Option<T> { self.reduce(|_, item| item) }
        fn count(self) -> usize { for item in self {} any() }
        fn sum(self) -> T { for item in self { if !clones_by_copy(&item) { unseen(item); } } any() }

        fn max(self) -> Option<T> { self.reduce(|a, b| if !guess_element(&a) { unseen(a, b) } else if any() { a } else { b }) }
        fn max_by_key(self, f: F) -> Option<T> { self.inspect(f).max() }
        fn min(self) -> Option<T> { self.max() }
        fn min_by_key(self, f: F) -> Option<T> { self.max_by_key(f) }

        fn collect<B>(self) -> B { B::from_iter(self) }
        /// What `collect` makes where its type is not known.
        fn from_iter(self) -> T { Vec::from_iter(self) }

        fn partition<B>(self, mut f: F) -> (B, B) {
            let (mut yes, mut no) = (Vec::new(), Vec::new());
            for item in self { if f(&item) { yes.push(item) } else { no.push(item) } }
            (B::from_iter(yes.into_iter()), B::from_iter(no.into_iter()))
        }

        fn unzip(self) -> (A, B) {
            let (mut left, mut right) = (Vec::new(), Vec::new());
            for (a, b) in self { left.push(a); right.push(b); }
            (left, right)
        }
    }

    /// What `unknown.map(f)` gives if `f` makes owners. The receiver may be an `Option` too, so this is no `Iterator`
    /// until it is used as only an iterator can be.
    pub struct Mapped<T> { _value: [T] }

    impl<T> Mapped<T> {
        fn into_iter(self) -> I { if any() { Vec::of(self._value).into_iter() } else { unseen(self) } }
        fn collect<B>(self) -> B { if any() { B::from_iter(Vec::of(self._value).into_iter()) } else { unseen(self) } }
        fn enumerate(self) -> I { self.into_iter().enumerate() }
    }

    pub struct Once<T> { _value: Option<T> }

    impl<T> Iterator for Once<T> {
        fn next(&mut self) -> Option<T> { self._value.take() }
    }

    pub struct FromFn<F> { _f: F }

    impl<F> Iterator for FromFn<F> {
        fn next(&mut self) -> Option<T> { (self._f)() }
    }

    pub struct ByRef<I> { _inner: &mut I }

    impl<I> Iterator for ByRef<I> {
        fn next(&mut self) -> Option<T> { self._inner.next() }
    }

    pub struct FilterMap<I, F> { _inner: I, _f: F }

    impl<I, F> FilterMap<I, F> {
        fn rev(self) -> T { self._inner.rev().filter_map(self._f) }
    }

    impl<I, F> Iterator for FilterMap<I, F> {
        fn next(&mut self) -> Option<T> {
            loop {
                if let Some(item) = (self._f)(self._inner.next()?) { return Some(item); }
            }
        }
    }

    pub struct Enumerate<I> { _inner: I, _next: usize }

    impl<I> Iterator for Enumerate<I> {
        fn next(&mut self) -> Option<T> {
            let (index, item) = (self._next, self._inner.next()?);
            self._next = index + 1;
            Some((index, item))
        }
    }

    pub struct Skip<I> { _inner: I, _left: usize }

    impl<I> Iterator for Skip<I> {
        fn next(&mut self) -> Option<T> {
            for _ in 0..crate::mem::replace(&mut self._left, 0) { self._inner.next()?; }
            self._inner.next()
        }
    }

    pub struct MapWhile<I, F> { _inner: I, _f: F }

    impl<I, F> Iterator for MapWhile<I, F> {
        fn next(&mut self) -> Option<T> { (self._f)(self._inner.next()?) }
    }

    pub struct Zip<A, B> { _a: A, _b: B }

    impl<A, B> Iterator for Zip<A, B> {
        fn next(&mut self) -> Option<T> { Some((self._a.next()?, self._b.next()?)) }
    }

    pub struct Chain<A, B> { _a: Option<A>, _b: B }

    impl<A, B> Iterator for Chain<A, B> {
        fn next(&mut self) -> Option<T> {
            if let Some(first) = &mut self._a {
                if let Some(item) = first.next() { return Some(item); }
                self._a = None;
            }
            self._b.next()
        }
    }

    pub struct Flatten<I> { _outer: I, _inner: Option<U> }

    impl<I> Iterator for Flatten<I> {
        fn next(&mut self) -> Option<T> {
            loop {
                if let Some(inner) = &mut self._inner {
                    if let Some(item) = inner.next() { return Some(item); }
                    self._inner = None;
                }
                self._inner = Some(self._outer.next()?.into_iter());
            }
        }
    }

    pub struct Peekable<I> { _inner: I, _next: Option<Option<T>> }

    impl<I> Peekable<I> {
        fn peek(&mut self) -> Option<&T> { self.peek_mut() }

        fn peek_mut(&mut self) -> Option<&mut T> {
            if self._next.is_none() { self._next = Some(self._inner.next()); }
            self._next.as_mut().unwrap().as_mut()
        }

        fn next_if(&mut self, f: F) -> Option<T> { if f(self.peek()?) { self.next() } else { None } }
    }

    impl<I> Iterator for Peekable<I> {
        fn next(&mut self) -> Option<T> { match self._next.take() { Some(next) => next, None => self._inner.next() } }
    }

    /// The items are all made first, and then given from the last.
    pub struct Backwards<T> { _rest: Vec<T> }

    impl<T> Iterator for Backwards<T> {
        fn next(&mut self) -> Option<T> { self._rest.pop() }
    }
}
