//! Threads, thread-locals and channels.

pub mod thread {
    use crate::cell::LazyCell;
    use crate::engine::*;

    pub struct JoinHandle<T> { _value: T }
    pub use JoinHandle as ScopedJoinHandle;

    impl<T> JoinHandle<T> {
        fn join(self) -> Result<T, E> { Ok(self._value) }
    }

    /// The thread either runs to its end at once, or at a time that is not known.
    pub fn spawn(mut f: F) -> JoinHandle<T> { if any() { JoinHandle { _value: run_thread(&mut f) } } else { unseen(f) } }

    pub struct Scope;

    impl Scope {
        fn spawn(&self, f: F) -> JoinHandle<T> { spawn(f) }
    }

    pub fn scope(f: F) -> T { f(&Scope) }

    pub struct LocalKey<T> { _lazy: LazyCell<T> }

    impl<T> LocalKey<T> {
        pub fn new(f: F) -> Self { LocalKey { _lazy: LazyCell::new(f) } }
        fn with(&self, f: F) -> R { f(&*self._lazy) }
        fn try_with(&self, f: F) -> Result<R, E> { if any() { Ok(self.with(f)) } else { Err(unseen(f)) } }
        fn with_borrow(&self, f: F) -> R { f((*self._lazy).borrow()) }
        fn with_borrow_mut(&self, f: F) -> R { f((*self._lazy).borrow_mut()) }
        fn get(&self) -> U { (*self._lazy).get() }
        fn take(&self) -> U { (*self._lazy).take() }
        fn replace(&self, value: U) -> U { (*self._lazy).replace(value) }

        /// The initialiser does not run if this comes first.
        fn set(&self, value: U) {
            if let Err(new) = self._lazy._once.set(crate::cell::Cell::new(value)) { self.replace(new.into_inner()); }
        }
    }
}

pub mod mpsc {
    use crate::cell::UnsafeCell;
    use crate::engine::*;
    use crate::rc::Rc;

    #[derive(Clone)]
    pub struct Sender<T> { _queue: Rc<UnsafeCell<Vec<T>>> }
    pub use Sender as SyncSender;
    pub struct Receiver<T> { _queue: Rc<UnsafeCell<Vec<T>>> }

    pub fn channel() -> (Sender<T>, Receiver<T>) {
        let queue = Rc::new(UnsafeCell::new(Vec::new()));
        (Sender { _queue: queue.clone() }, Receiver { _queue: queue })
    }

    pub fn sync_channel(bound: usize) -> (Sender<T>, Receiver<T>) { channel() }

    impl<T> Sender<T> {
        /// Only a receiver that is out of sight is taken to have hung up.
        fn send(&self, value: T) -> Result<(), E> {
            if !is_known(self._queue._value._block) || exactly(self._queue._block._count) < 0 { return unseen(value); }
            Ok(self._queue._value.push(value))
        }

        fn try_send(&self, value: T) -> Result<(), E> { if any() { self.send(value) } else { Err(unseen(value)) } }
    }

    impl<T> Receiver<T> {
        /// No sender in sight can run while this waits, so such a path goes no further.
        fn recv(&self) -> Result<T, E> {
            let is_empty = is_known(self._queue._value._block) && slots(self._queue._value._block) == 0;
            if is_empty && exactly(self._queue._block._count) > 1 { abort() } else { self.try_recv() }
        }

        fn try_recv(&self) -> Result<T, E> {
            if exactly(self._queue._block._count) < 0 && any() { return any(); }
            self._queue._value.pop_front().ok_or(any())
        }

        fn recv_timeout(&self, timeout: D) -> Result<T, E> { self.try_recv() }
        fn iter(&self) -> I { crate::iter::from_fn(move || self.recv().ok()) }
        fn try_iter(&self) -> I { crate::iter::from_fn(move || self.try_recv().ok()) }
        fn into_iter(self) -> I { crate::iter::from_fn(move || { let all = &self; all.recv().ok() }) }
    }
}
