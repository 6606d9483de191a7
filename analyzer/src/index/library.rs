//! The types of the models that the analysis knows by name.

use super::{AdtId, ModuleId, Namespace, Path, Program, Res, Scope};
use crate::base::symbol::sym;

/// The types of the models that the analysis itself has to recognise.
pub(crate) struct Library {
    pub(super) prelude: ModuleId,
    pub(crate) option: AdtId,
    pub(crate) result: AdtId,
    pub(crate) range: AdtId,
    pub(crate) range_from: AdtId,
    pub(crate) range_inclusive: AdtId,
    pub(crate) boxed: AdtId,
    /// `Arc` too.
    pub(crate) rc: AdtId,
    /// What an async block, or a call of an `async fn`, gives.
    pub(crate) future: AdtId,
    /// Carries the methods that every type with a `Clone` has.
    pub(crate) any_clone: AdtId,
    /// Carries the methods of arrays and slices.
    pub(crate) list: AdtId,
    /// Carries the methods of raw pointers.
    pub(crate) raw: AdtId,
    pub(crate) non_null: AdtId,
    pub(crate) atomic_ptr: AdtId,
    pub(crate) manually_drop: AdtId,
    pub(crate) maybe_uninit: AdtId,
    /// The one way to mutate through a shared reference.
    pub(crate) unsafe_cell: AdtId,
    /// The block behind a reference count.
    pub(crate) counted: AdtId,
    /// What `map` gives on something unknown, if its closure makes owners.
    pub(crate) mapped: AdtId,
    /// What `thread_local!` declares.
    pub(crate) local_key: AdtId,
    /// The iterator that an unseen caller passes.
    pub(crate) items: AdtId,
    pub(crate) c_str: AdtId,
    pub(crate) c_string: AdtId,
    pub(crate) vol: AdtId,
    pub(crate) entry: AdtId,
}

impl Library {
    pub(super) fn find(program: &Program) -> Library {
        let find = |path: &str| {
            let segments: Vec<_> = path.split("::").map(|name| program.symbols.intern(name)).collect();
            let scope = Scope::of(program.crates.model(sym::STD).expect("`std` has a model").root());
            program.resolve(&scope, &Path::of(&segments), Namespace::Type)
        };
        let adt = |path: &str| find(path).and_then(Res::as_adt).unwrap_or_else(|| panic!("the models lack {path}"));
        let Some(Res::Module(prelude)) = find("std::prelude") else { panic!("the models lack a prelude") };
        Library {
            prelude,
            option: adt("std::option::Option"),
            result: adt("std::result::Result"),
            range: adt("std::ops::Range"),
            range_from: adt("std::ops::RangeFrom"),
            range_inclusive: adt("std::ops::RangeInclusive"),
            boxed: adt("std::boxed::Box"),
            rc: adt("std::rc::Rc"),
            future: adt("std::future::Async"),
            any_clone: adt("std::clone::Any"),
            list: adt("std::slice::List"),
            raw: adt("std::ptr::Raw"),
            non_null: adt("std::ptr::NonNull"),
            atomic_ptr: adt("std::sync::atomic::AtomicPtr"),
            manually_drop: adt("std::mem::ManuallyDrop"),
            maybe_uninit: adt("std::mem::MaybeUninit"),
            unsafe_cell: adt("std::cell::UnsafeCell"),
            counted: adt("std::rc::Counted"),
            mapped: adt("std::iter::Mapped"),
            local_key: adt("std::thread::LocalKey"),
            items: adt("std::caller::Items"),
            c_str: adt("std::ffi::CStr"),
            c_string: adt("std::ffi::CString"),
            vol: adt("cvol::Vol"),
            entry: adt("cvol::Entry"),
        }
    }
}
