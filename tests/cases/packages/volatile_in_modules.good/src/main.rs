//! One module finalises, and another lets C overwrite a copy.
mod edit;

mod name;

fn main() {
    let name = name::Name::new(c"report");
    let _file = name.with_suffix();
}
