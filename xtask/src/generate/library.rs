//! The C library that generated programs call, with a function for every kind of effect.

/// The half of the library that the lint may read.
pub(super) const BODIES: &str = include_str!("library/bodies.c");

/// A `finalint.toml` for the other half.
pub(super) const CONTRACTS: &str = include_str!("library/contracts.toml");

/// The size of the Rust blocks that the tracker sees. Nothing in `std` or `cvol` asks for so many bytes.
pub(super) const TRACKED_SIZE: usize = 43;

/// The tracker takes a text that starts with this byte for a dead local.
pub(super) const DEAD: u8 = 127;

/// How the lint comes to know what a function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Evidence {
    Body,
    Contract,
}

impl Evidence {
    /// The symbol of the twin called `name` that is known in this way.
    pub(super) fn symbol(self, name: &str) -> String {
        match self {
            Evidence::Body => format!("text_{name}"),
            Evidence::Contract => format!("ext_{name}"),
        }
    }
}

/// The source of the functions that [`CONTRACTS`] describes.
pub(super) fn opaque_source() -> String {
    let (_comment, twins) = BODIES.split_once("*/").expect("the file has a comment");
    twins.replace("text_", "ext_") + include_str!("library/opaque.c")
}

/// The parameters and result of `symbol`, in Rust, if the library has it.
pub(super) fn signature(symbol: &str) -> Option<&'static str> {
    let twin = symbol.replacen("ext_", "text_", usize::from(symbol.starts_with("ext_")));
    include_str!("library/declarations.txt")
        .lines()
        .map(|line| line.split_at(line.find('(').unwrap_or(0)))
        .find(|(name, _)| *name == symbol || *name == twin)
        .map(|(_, signature)| signature)
}
