// The caller, which only rustc sees.
fn main() {
    drop([c"ls", c"-l"].into_iter().map(Text::new).collect::<Argv>());
}
