// The caller, which only rustc sees.
fn main() {
    assert!(Logger::create(c"/dev/null").unwrap().rotate(c"").is_err());
}
