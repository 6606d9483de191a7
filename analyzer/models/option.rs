//! `Option`, `Result`, and the methods of `bool` and of numbers.
//!
//! `Some` and `Ok` come first in each, so that `?` is the same test on both.

pub mod option {
    use crate::engine::*;
    use crate::mem::replace;

    #[derive(Clone)]
    pub enum Option<T> { Some(T), None }

    impl<T> Option<T> {
        fn default() -> Self { None }
        fn is_some(&self) -> bool { match self { Some(_) => true, _ => false } }
        fn is_none(&self) -> bool { match self { Some(_) => false, _ => true } }
        fn is_some_and(self, f: F) -> bool { match self { Some(v) => f(v), _ => false } }
        fn is_none_or(self, f: F) -> bool { match self { Some(v) => f(v), _ => true } }
        fn as_ref(&self) -> Self { match self { Some(v) => Some(v), _ => None } }
        fn as_mut(&mut self) -> Self { match self { Some(v) => Some(v), _ => None } }
        fn as_deref(&self) -> Self { match self { Some(v) => Some(&**v), _ => None } }
        fn as_deref_mut(&mut self) -> Self { match self { Some(v) => Some(&mut **v), _ => None } }
        fn copied(self) -> Self { match self { Some(v) => Some(*v), _ => None } }
        fn cloned(self) -> Self { match self { Some(v) => Some(v.clone()), _ => None } }
        fn unwrap(self) -> T { match self { Some(v) => v, _ => abort() } }
        fn unwrap_unchecked(self) -> T { self.unwrap() }
        fn expect(self, message: M) -> T { self.unwrap() }
        fn unwrap_or(self, other: T) -> T { match self { Some(v) => v, _ => other } }
        fn unwrap_or_else(self, f: impl Fn() -> T) -> T { match self { Some(v) => v, _ => f() } }
        fn unwrap_or_default(self) -> T { match self { Some(v) => v, _ => T::default() } }
        fn map(self, f: F) -> Self { match self { Some(v) => Some(f(v)), _ => None } }
        fn map_or(self, other: T, f: F) -> T { match self { Some(v) => f(v), _ => other } }
        fn map_or_else(self, g: G, f: F) -> T { match self { Some(v) => f(v), _ => g() } }
        fn inspect(self, f: F) -> Self { if let Some(v) = &self { f(v); } self }
        fn and(self, other: Self) -> Self { match self { Some(_) => other, _ => None } }
        fn and_then(self, f: F) -> Self { match self { Some(v) => f(v), _ => None } }
        fn or(self, other: Self) -> Self { match self { Some(v) => Some(v), _ => other } }
        fn or_else(self, f: F) -> Self { match self { Some(v) => Some(v), _ => f() } }
        fn xor(self, other: Self) -> Self { match (self, other) { (Some(v), None) | (None, Some(v)) => Some(v), _ => None } }
        fn zip(self, other: Self) -> Self { match (self, other) { (Some(a), Some(b)) => Some((a, b)), _ => None } }
        fn filter(self, f: F) -> Self { match self { Some(v) if f(&v) => Some(v), _ => None } }
        fn flatten(self) -> Self { match self { Some(v) => v, _ => None } }
        fn ok_or(self, error: E) -> Result<T, E> { match self { Some(v) => Ok(v), _ => Err(error) } }
        fn ok_or_else(self, f: F) -> Result<T, E> { match self { Some(v) => Ok(v), _ => Err(f()) } }
        fn transpose(self) -> Result<T, E> { match self { Some(v) => Ok(Some(v?)), _ => Ok(None) } }
        fn take(&mut self) -> Self { replace(self, None) }
        fn replace(&mut self, value: T) -> Self { replace(self, Some(value)) }
        fn insert(&mut self, value: T) -> T { *self = Some(value); self.as_mut().unwrap() }
        fn get_or_insert(&mut self, value: T) -> T { if self.is_none() { *self = Some(value); } self.as_mut().unwrap() }
        fn get_or_insert_with(&mut self, f: impl Fn() -> T) -> T { if self.is_none() { *self = Some(f()); } self.as_mut().unwrap() }
        fn get_or_insert_default(&mut self) -> &mut T { self.get_or_insert_with(T::default) }
        fn take_if(&mut self, f: F) -> Self { if f(self.as_mut()?) { self.take() } else { None } }
        fn from_iter(all: I) -> Self { crate::iter::until_failure(all, T::from_iter, Some) }
        fn into_iter(self) -> T { crate::iter::once_if(self) }
        fn iter(&self) -> T { crate::iter::once_if(self.as_ref()) }
        fn iter_mut(&mut self) -> T { crate::iter::once_if(self.as_mut()) }
    }

    impl<T> From<T> for Option<T> {
        fn from(value: T) -> Self { if is_own_type(&value) { Some(value) } else { unseen(value) } }
    }

    impl Number for isize {
        fn checked_add(self, other: T) -> Option<T> {
            // Only a counter that is followed up from zero is known not to be negative, and it does not overflow.
            let sum = self + other;
            if sum >= 0 || any() { Some(sum) } else { None }
        }

        fn saturating_add(self, other: T) -> T { self + other }
        fn is_negative(self) -> bool { self < 0 }
        fn is_positive(self) -> bool { self > 0 }
    }

    impl Bool for bool {
        fn then(self, f: F) -> Option<T> { if self { Some(f()) } else { None } }
        fn then_some(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
    }
}

pub mod result {
    use crate::engine::*;

    #[derive(Clone)]
    pub enum Result<T, E> { Ok(T), Err(E) }

    impl<T, E> Result<T, E> {
        fn is_ok(&self) -> bool { match self { Ok(_) => true, _ => false } }
        fn is_err(&self) -> bool { match self { Ok(_) => false, _ => true } }
        fn is_ok_and(self, f: F) -> bool { match self { Ok(v) => f(v), _ => false } }
        fn ok(self) -> Option<T> { match self { Ok(v) => Some(v), _ => None } }
        fn err(self) -> Option<E> { match self { Err(e) => Some(e), _ => None } }
        fn as_ref(&self) -> Self { match self { Ok(v) => Ok(v), Err(e) => Err(e) } }
        fn as_mut(&mut self) -> Self { match self { Ok(v) => Ok(v), Err(e) => Err(e) } }
        fn unwrap(self) -> T { match self { Ok(v) => v, _ => abort() } }
        fn unwrap_unchecked(self) -> T { self.unwrap() }
        fn expect(self, message: M) -> T { self.unwrap() }
        fn unwrap_err(self) -> E { match self { Err(e) => e, _ => abort() } }
        fn expect_err(self, message: M) -> E { self.unwrap_err() }
        fn unwrap_or(self, other: T) -> T { match self { Ok(v) => v, _ => other } }
        fn unwrap_or_else(self, f: F) -> T { match self { Ok(v) => v, Err(e) => f(e) } }
        fn unwrap_or_default(self) -> T { match self { Ok(v) => v, _ => T::default() } }
        fn map(self, f: F) -> Self { match self { Ok(v) => Ok(f(v)), Err(e) => Err(e) } }
        fn map_err(self, f: F) -> Self { match self { Ok(v) => Ok(v), Err(e) => Err(f(e)) } }
        fn map_or(self, other: T, f: F) -> T { match self { Ok(v) => f(v), _ => other } }
        fn map_or_else(self, g: G, f: F) -> T { match self { Ok(v) => f(v), Err(e) => g(e) } }
        fn inspect(self, f: F) -> Self { if let Ok(v) = &self { f(v); } self }
        fn inspect_err(self, f: F) -> Self { if let Err(e) = &self { f(e); } self }
        fn and(self, other: Self) -> Self { match self { Ok(_) => other, Err(e) => Err(e) } }
        fn and_then(self, f: F) -> Self { match self { Ok(v) => f(v), Err(e) => Err(e) } }
        fn or(self, other: Self) -> Self { match self { Ok(v) => Ok(v), _ => other } }
        fn or_else(self, f: F) -> Self { match self { Ok(v) => Ok(v), Err(e) => f(e) } }
        fn from_iter(all: I) -> Self { crate::iter::until_failure(all, T::from_iter, Ok) }
        fn into_iter(self) -> T { crate::iter::once_if(self.ok()) }
        fn transpose(self) -> Option<T> { match self { Ok(v) => v.map(Ok), Err(e) => Some(Err(e)) } }
    }
}

pub mod io {
    pub use crate::result::Result;
}
