//! What `prelude.sml` gives the scenarios, for their ports.

use cvol::Vol;
use std::ffi::c_char;

pub(crate) type Text = *mut c_char;

/// A function of the probe that takes one pointer.
pub(crate) fn sym<P>(name: &str) -> unsafe extern "C" fn(*mut P) {
    // SAFETY: the ports name only functions of this signature.
    unsafe { cvol::get_sym("./libprobe.so", &format!("probe_{name}")) }.unwrap()
}

pub(crate) fn free() -> unsafe extern "C" fn(Text) {
    sym("free")
}

pub(crate) fn other_free() -> unsafe extern "C" fn(Text) {
    sym("other_free")
}

fn call0<R>(name: &str) -> R {
    // SAFETY: the three callers give the function's result type, and it takes no argument.
    unsafe { cvol::get_sym::<unsafe extern "C" fn() -> R>("./libprobe.so", name).unwrap()() }
}

pub(crate) fn new() -> Vol<Text> {
    Vol::new(call0("probe_new"))
}

pub(crate) fn cells() -> Vol<*mut Text> {
    Vol::new(call0("probe_cells"))
}

pub(crate) fn collect_and_mark() {
    cvol::collect();
    call0("probe_mark")
}

/// Drops the roots in the order given, then collects.
///
/// Poly/ML lets go of them all before it looks. To match that, a block holds their addresses until
/// the last is dropped, so that they die together.
macro_rules! release {
    ($($root:ident),*) => {{
        let holders: Vec<Vol<*mut ()>> = vec![$($root.field::<()>(0).address()),*];
        let block = Vol::alloc(holders.len());
        for (index, holder) in (0..).zip(holders) {
            block.offset(index).assign(&holder);
        }
        $(drop($root);)*
        drop(block);
        collect_and_mark();
    }};
}
pub(crate) use release;
