// The caller, which only rustc sees.
fn main() {
    Journal::open(c"/dev/null").unwrap().shutdown();
}
