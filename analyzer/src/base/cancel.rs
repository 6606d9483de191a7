//! Stops an analysis whose answer is no longer wanted.
//!
//! [`point`] unwinds to [`Cancellation::run`], so no code in between can take half an answer for a whole one. That puts
//! two duties on such code. A cache must store a value only once it is finished, and a panic must be caught with
//! [`catch_panic`], which lets a cancellation through. Test: `tests/cancellation.rs`.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{error, fmt};

/// Lets one thread stop a check that another is running. A clone is the same token.
///
/// The check is stopped by unwinding, so a program that cancels must not be built with `panic = "abort"`.
#[derive(Clone, Debug)]
pub struct Cancellation {
    /// How many more times the analysis may pass a [`point`].
    points: Arc<AtomicU64>,
}

/// The work was stopped by its [`Cancellation`], and has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cancelled;

thread_local! {
    /// The token of the work that this thread is doing.
    static CURRENT: RefCell<Option<Cancellation>> = const { RefCell::new(None) };
}

impl Default for Cancellation {
    fn default() -> Cancellation {
        Cancellation::after(u64::MAX)
    }
}

impl Cancellation {
    /// Stops the work that has this token, and any that is given it later.
    pub fn cancel(&self) {
        self.points.store(0, Ordering::Relaxed);
    }

    /// A token that cancels itself after this much work, so that a test can stop a check at the same place every time.
    #[doc(hidden)]
    pub fn after(points: u64) -> Cancellation {
        Cancellation { points: Arc::new(AtomicU64::new(points)) }
    }

    /// Does `work`, up to the first [`point`] after the token is cancelled.
    pub(crate) fn run<T>(&self, work: impl FnOnce() -> T) -> Result<T, Cancelled> {
        let outer = CURRENT.replace(Some(self.clone()));
        let result = catch_unwind(AssertUnwindSafe(|| {
            point();
            work()
        }));
        CURRENT.set(outer);
        result.map_err(|payload| if payload.is::<Cancelled>() { Cancelled } else { resume_unwind(payload) })
    }

    fn take_point(&self) -> bool {
        self.points.try_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

/// A place at which the analysis stops if it has been cancelled.
pub(crate) fn point() {
    if !CURRENT.with_borrow(|current| current.as_ref().is_none_or(Cancellation::take_point)) {
        // Unlike `panic!`, this does not call the program's panic hook.
        resume_unwind(Box::new(Cancelled));
    }
}

/// Catches an internal error in `work`. A cancellation is no error, and goes on unwinding.
pub(crate) fn catch_panic<T>(work: impl FnOnce() -> T) -> Result<T, Box<dyn Any + Send>> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Err(payload) if payload.is::<Cancelled>() => resume_unwind(payload),
        result => result,
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the analysis was cancelled")
    }
}

impl error::Error for Cancelled {}
