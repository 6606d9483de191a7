fn count_after_dropping(scanner: &mut Scanner, input: std::ffi::CString) {
    scanner.feed(&input);
    drop(input);
    println!("{}", scanner.remaining());
}
