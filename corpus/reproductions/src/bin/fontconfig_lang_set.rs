//! fontconfig-0.11.0/src/lib.rs:516: `lang_set` leaks the set of strings.

use fontconfig::{Fontconfig, Pattern, list_fonts};

fn main() {
    let fontconfig = Fontconfig::new().unwrap();
    let fonts = list_fonts(&Pattern::new(&fontconfig).unwrap(), None).unwrap();
    fonts.iter().next().unwrap().lang_set().unwrap();
}
