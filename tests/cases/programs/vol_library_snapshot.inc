// The caller, which only rustc sees.
fn main() {
    assert_eq!(Snapshot::of(&[Tag::new(c"a"), Tag::new(c"b")]).count(), 2);
}
