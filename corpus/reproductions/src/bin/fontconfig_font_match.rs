//! fontconfig-0.11.0/src/lib.rs:279: `font_match` leaks the pattern, to which it adds a second reference.

use fontconfig::{Fontconfig, Pattern};

fn main() {
    let fontconfig = Fontconfig::new().unwrap();
    Pattern::new(&fontconfig).unwrap().font_match().unwrap();
}
