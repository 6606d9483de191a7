//! Text to tokens, tokens to items, and one function at a time to a tree-sitter tree.
//!
//! Lexing is some twenty times cheaper than parsing, so every file is lexed and outlined, and only
//! the bodies that the analysis asks for are parsed.

mod attributes;
mod boundary;
pub(crate) mod c;
pub(crate) mod cfg;
pub(crate) mod enumerators;
pub(crate) mod files;
mod grammar;
pub(crate) mod item;
pub(crate) mod lexer;
pub(crate) mod macros;
mod print;
mod recover;
pub(crate) mod suspicion;
pub(crate) mod symbol;
pub(crate) mod token;
pub(crate) mod tree;
mod validate;
