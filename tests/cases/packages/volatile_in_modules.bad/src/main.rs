//! One module finalises, another overwrites, and `main` brings them together.
mod edit;

mod name;

fn main() {
    let name = name::Name::new(c"report");
    name.add_suffix(); //~| overwritten-by-call
}
