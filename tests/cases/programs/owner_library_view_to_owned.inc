// The caller, which only rustc sees.
fn main() {
    let uri = Uri::parse(c"file:///a").unwrap(); let _second: Uri = uri.view().into();
}
