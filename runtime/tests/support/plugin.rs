//! The plug-in that `unload.rs` loads.

/// Leaves a volatile for the end of the thread, which calls `done`.
#[unsafe(no_mangle)]
pub extern "C" fn leave(done: extern "C" fn()) {
    let left = cvol::Vol::new(0);
    left.set_final_with(move |_| done());
    std::mem::forget(left);
}
