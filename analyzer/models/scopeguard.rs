//! The `scopeguard` crate.

use std::engine::*;
use std::mem::ManuallyDrop;

pub struct ScopeGuard<T, F> { _value: ManuallyDrop<T>, _f: F }

pub fn guard<T, F>(value: T, f: F) -> ScopeGuard<T, F> { ScopeGuard { _value: ManuallyDrop::new(value), _f: f } }
pub use guard as guard_on_success;

impl<T, F> ScopeGuard<T, F> {
    pub fn into_inner(guard: Self) -> T { read(&ManuallyDrop::new(guard)._value._value) }
    fn deref(&self) -> &mut T { &mut self._value._value }
}

impl<T, F> Drop for ScopeGuard<T, F> {
    fn drop(&mut self) { (self._f)(read(&self._value._value)); }
}

macro_rules! defer { ($($body:tt)*) => { let _guard = $crate::guard((), |_| { $($body)* }); }; }
