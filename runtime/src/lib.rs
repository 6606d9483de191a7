//! Volatiles: handles on C memory with finalisers, faithful to `setFinal` in Poly/ML's `CInterface`.
//!
//! A *volatile*, [`Vol`], is a handle on an *entry* in a table. The entry points at a *cell* of C
//! memory and may carry one *finaliser*, a function that runs as soon as nothing reaches the entry.
//!
//! ```
//! use cvol::Vol;
//!
//! // SAFETY: `strdup` returns a block that is ours to `free`.
//! unsafe {
//!     let text = Vol::new(libc::strdup(c"hello".as_ptr()));
//!     text.set_final(libc::free);
//!     assert_eq!(libc::strlen(text.get()), 5);
//! } // `free` runs here
//! ```
//!
//! # The finaliser reads its cell late
//!
//! A finaliser gets what the cell holds **when it runs**, not what the cell held when it was
//! registered. If C overwrites a finalised cell, the old value leaks. Let C overwrite a
//! [`copy`](Vol::copy) instead, and finalise the copy afterwards:
//!
//! ```
//! use cvol::Vol;
//! use std::ffi::{c_char, c_int};
//!
//! unsafe extern "C" {
//!     fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
//! }
//!
//! // SAFETY: each string comes from `malloc` and gets one finaliser.
//! unsafe {
//!     let mut text = Vol::new(libc::strdup(c"hello".as_ptr()));
//!     text.set_final(libc::free);
//!     for _ in 0..3 {
//!         text = text.copy(); // keeps the old string alive while C reads it
//!         assert!(asprintf(text.address().get(), c"%s!".as_ptr(), text.get()) >= 0);
//!         text.set_final(libc::free); // the old string is freed here
//!     }
//!     assert_eq!(text.to_c_string().as_deref(), Some(c"hello!!!"));
//! }
//! ```
//!
//! If the C function frees the old value itself, pass it the original: there the copy is the bug.
//! The `finalint` lint reports both mistakes.
//!
//! # Writing a binding
//!
//! | To | Use |
//! |---|---|
//! | Own what a C constructor returns, unless it is null | [`Vol::adopt`] |
//! | Release a descriptor, or a struct that C fills in place | [`Vol::set_final_by_value`], [`Vol::set_final_in_place`] |
//! | Release with Rust code | [`Vol::set_final_with`] |
//! | Keep a connection open for its statement | [`Vol::keep_alive`] |
//! | Learn whether closing failed | [`Vol::finalise`] |
//! | Hand a value over to C | [`Vol::into_raw`] |
//! | Pass or read a `*const c_char` | [`Vol::cast_const`], [`Vol::cast_mut`] |
//! | Make room for another crate's C struct | [`Vol::zeroed`] |
//!
//! # When finalisers run
//!
//! - An entry is finalised as soon as no handle and no other live entry reaches it. Each method says
//!   what its result keeps alive. A raw pointer keeps nothing alive. [`collect`] reclaims cycles.
//! - Entries that die together are finalised in creation order, before any of their storage is freed.
//!   A [child](Vol::keep_alive) goes ahead of its parent.
//! - A finaliser may use this crate. Entries that it releases are finalised after it has returned.
//! - Unwinding drops handles, and so runs finalisers. A panic inside a finaliser aborts the process,
//!   as in any `extern "C"` function.
//! - A thread finalises what it has left when it ends or calls `exit`, after its `thread_local!`
//!   values are dropped. That includes cycles and forgotten handles. Threads that are still running
//!   when another calls `exit` finalise nothing. On Windows a thread only collects its cycles.

mod entry;
#[cfg_attr(not(unix), path = "exit/without_keys.rs")]
mod exit;
mod finaliser;
mod order;
mod reclaim;
mod symbol;
mod table;
mod vol;

/// The types for which [`Vol::alloc`] may hand out zeroed storage.
pub use bytemuck::Zeroable;
pub use reclaim::collect;
pub use symbol::{SymbolError, get_sym};
pub use vol::Vol;
