//! Futures.

pub mod future {
    use crate::engine::*;
    use crate::task::Poll;

    /// What an async block or a call of an `async fn` gives. Calling the field runs the body.
    pub struct Async<F>(F);

    impl<F> Async<F> {
        fn await(&mut self) -> T { let body = self.0; body() }
        fn into_future(self) -> Self { self }

        fn poll(&mut self, context: C) -> Poll<T> {
            if any() { Poll::Ready(Self::await(self)) } else { unseen(self); Poll::Pending }
        }
    }
}

pub mod task {
    pub enum Poll<T> { Ready(T), Pending }
}
