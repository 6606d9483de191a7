//! Empty, huge and missing things.

use cvol::Vol;

#[test]
fn an_empty_alloc_has_a_zeroed_cell() {
    assert_eq!(Vol::<[u64; 32]>::alloc(0).get(), [0; 32]);
}

#[test]
fn values_of_no_size_have_cells_of_their_own() {
    let (first, second) = (Vol::<()>::alloc(usize::MAX), Vol::new(()).copy());
    assert_ne!(first.address().get(), second.address().get());
}

#[test]
#[should_panic = "cvol: cannot allocate"]
fn an_overflowing_alloc_panics() {
    Vol::<u64>::alloc(usize::MAX / 8 + 2);
}

#[test]
#[cfg(target_pointer_width = "64")]
#[should_panic = "cvol: cannot allocate 4611686018427387904 values of type `u8`"]
fn a_refused_alloc_panics() {
    Vol::<u8>::alloc(1 << 62);
}

#[test]
fn cells_are_aligned() {
    #[derive(Clone, Copy)]
    #[repr(align(4096))]
    struct Page(u8);
    let page = Vol::new(Page(9)).copy();
    assert!(page.address().get().is_aligned());
    assert_eq!(page.get().0, 9);
}

#[test]
#[should_panic = "`deref` of a null pointer"]
fn deref_of_null_panics() {
    // SAFETY: no view is made.
    let _ = unsafe { Vol::<*mut u8>::alloc(1).deref() };
}

#[test]
fn empty_and_null_strings_and_bytes_are_read() {
    // SAFETY: each cell holds null or the runtime's own copy.
    unsafe {
        assert_eq!(Vol::from_c_str(c"").to_c_string().as_deref(), Some(c""));
        assert_eq!(Vol::alloc(1).to_c_string(), None);
        assert_eq!(Vol::from_bytes(&[]).to_bytes(0), []);
        assert_eq!(Vol::alloc(1).to_bytes(0), []);
    }
}

#[test]
fn a_failed_lookup_names_the_symbol_the_library_and_the_cause() {
    let error = |library, symbol| {
        // SAFETY: no library is loaded.
        unsafe { cvol::get_sym::<extern "C" fn()>(library, symbol) }.unwrap_err().to_string()
    };
    let missing = error("./libmissing.so", "f");
    let cause = missing.strip_prefix(r#"cannot load "f" from "./libmissing.so": "#);
    assert!(cause.is_some_and(|cause| cause.contains("libmissing.so")), "{missing}");
    assert!(error("a\0b", "f").ends_with("a name contains a NUL byte"));
    assert!(error("./libmissing.so", "f\0").ends_with("a name contains a NUL byte"));
}
