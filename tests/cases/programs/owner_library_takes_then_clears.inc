// The caller, which only rustc sees.
fn main() {
    let mut list = StringList::default(); let mut texts: Vec<_> = (0..7).map(|_| Text::new(c"x")).collect(); list.append(&mut texts); list.append(&mut texts); texts.extend(list.pop()); list.append(&mut texts); list.pop();
}
