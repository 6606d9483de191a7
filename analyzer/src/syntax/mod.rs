//! Text to tokens, tokens to items, and one function at a time to a tree-sitter tree.
//!
//! Lexing is some twenty times cheaper than parsing, so every file is lexed and outlined, and only
//! the bodies that the analysis asks for are parsed.

mod assemble;
pub(crate) mod c;
mod grammar;
mod holes;
pub(crate) mod lexer;
mod print;
mod recover;
pub(crate) mod rust;
pub(crate) mod token;
pub(crate) mod tree;

pub(crate) use grammar::parse_file;
