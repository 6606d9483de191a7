//! What a caller that cannot be seen passes for a parameter that has only a bound.

pub mod caller {
    /// An `impl Iterator<Item = T>`. Two items are enough to show what one round of a loop does to the next.
    pub struct Items<T> { _first: Option<T>, _second: Option<T> }

    impl<T> Iterator for Items<T> {
        fn next(&mut self) -> Option<T> {
            if crate::any() { return None; }
            let item = self._first;
            self._first = self._second;
            self._second = None;
            item
        }
    }
}
