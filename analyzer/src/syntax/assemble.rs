//! Parses code a piece at a time, and puts the pieces together.
//!
//! Once names are left out, most pieces have been seen before, and their parse is remembered.

use std::ops::Range;

use crate::base::files::Span;
use crate::base::limits::{Refusal, TREE_DEPTH, with_stack};
use crate::base::symbol::Symbols;
use crate::syntax::grammar::{Data, Kind, Role, Skeleton};
use crate::syntax::holes::{self, Content, Grain, Hole};
use crate::syntax::lexer::Language;
use crate::syntax::print::Printed;
use crate::syntax::token::Tokens;
use crate::syntax::tree::Fragment;

/// The nodes of a block that holds the fragment, in pre-order, and the first syntax error.
pub(super) fn assemble(
    tokens: &Tokens,
    fragment: Fragment,
    grain: Grain,
    symbols: &Symbols,
) -> Result<(Vec<Data>, Option<Span>), Refusal> {
    let mut nodes = Vec::with_capacity(tokens.len() + 2);
    let extent = (0, tokens.len().saturating_sub(1) as u32);
    nodes.push(Data { kind: Kind::Block, role: Role::Other, broken: false, extent, end: 0 });
    let printed = Printed::new(if let Fragment::C = fragment { Language::C } else { Language::Rust }, grain);
    let mut assembler = Assembler { tokens, symbols, printed, nodes, level: 0, error: None };
    let frame = if let Fragment::Pattern = fragment { ("{let ", ";}") } else { ("{", "}") };
    assembler.add_statements(0..tokens.len(), frame, 0)?;
    assembler.nodes[0].end = assembler.nodes.len() as u32;
    Ok((assembler.nodes, assembler.error))
}

struct Assembler<'a> {
    tokens: &'a Tokens,
    symbols: &'a Symbols,
    printed: Printed,
    nodes: Vec<Data>,
    /// How many nodes are around those that are being added.
    level: usize,
    error: Option<Span>,
}

/// One piece's share of [`Printed`], which holds those of the pieces around it too.
struct Piece {
    first_origin: usize,
    first_hole: usize,
    /// Those that are still empty.
    holes: Range<usize>,
    /// The token after it.
    end: usize,
}

impl Assembler<'_> {
    /// Prints the start of the range between two texts that make it a whole statement.
    fn print(&mut self, range: Range<usize>, (prefix, suffix): (&str, &str), depth: usize) -> Result<Piece, Refusal> {
        let printed = &mut self.printed;
        let (first_origin, first_hole) = (printed.origins.len(), printed.holes.len());
        printed.text.clear();
        printed.push(prefix, range.start);
        let end = printed.statement(self.tokens, range.clone(), depth, self.symbols)?;
        printed.push(suffix, end.min(range.end) - 1);
        Ok(Piece { first_origin, first_hole, holes: first_hole..printed.holes.len(), end })
    }

    fn discard(&mut self, piece: &Piece) {
        self.printed.origins.truncate(piece.first_origin);
        self.printed.holes.truncate(piece.first_hole);
    }

    /// The token that a byte of the piece's text stands for.
    fn origin(&self, piece: &Piece, byte: u32) -> u32 {
        self.printed.origins[piece.first_origin + byte as usize]
    }

    /// Appends the statements of a block that is `depth` brackets deep.
    fn add_statements(&mut self, mut range: Range<usize>, frame: (&str, &str), depth: usize) -> Result<(), Refusal> {
        while !range.is_empty() {
            let mut piece = self.print(range.clone(), frame, depth)?;
            range.start = piece.end.min(range.end);
            let shape = Skeleton::of(&self.printed.text, self.printed.language)?;
            if let Some(byte) = shape.error {
                self.note_error(self.origin(&piece, byte) as usize)?;
            }
            // The statements are in a block, which is in a statement or directly in the file.
            let block = shape.nodes.iter().take(3).position(|node| {
                node.kind == Kind::Block
                    && node.end as usize == shape.nodes.len()
                    && node.extent == (0, self.printed.text.len() as u32 - 1)
            });
            match block {
                Some(block) => self.add_children(&shape, block, &mut piece)?,
                None => {
                    let (extent, end) = ((self.origin(&piece, 0), range.start as u32 - 1), self.nodes.len() as u32 + 1);
                    self.nodes.push(Data { kind: Kind::Other, role: Role::Other, broken: true, extent, end });
                    self.note_error(extent.0 as usize)?;
                }
            }
            if let Some(lost) = self.next_hole(&piece).filter(|_| shape.error.is_none()) {
                self.note_error(lost.open)?;
            }
            self.discard(&piece);
        }
        Ok(())
    }

    /// Appends one part of a list. The `frame` ends with the opening bracket of a list of those, and starts again with
    /// the closing one. Only the fine grain has such pieces, so an error ends the attempt.
    fn add_element(&mut self, range: Range<usize>, frame: (&str, &str), hole: Hole) -> Result<(), Refusal> {
        let mut piece = self.print(range.clone(), frame, hole.depth)?;
        let shape = Skeleton::of(&self.printed.text, Language::Rust)?;
        let extent = (frame.0.len() as u32 - 1, (self.printed.text.len() - frame.1.len()) as u32);
        let list = shape.nodes.iter().position(|node| node.extent == extent && holds(node, hole.content));
        let is_whole = |&list: &usize| shape.error.is_none() && shape.nodes[list].end as usize > list + 1;
        self.add_children(&shape, list.filter(is_whole).ok_or(Refusal::Syntax)?, &mut piece)?;
        self.discard(&piece);
        if piece.end == range.end && piece.holes.is_empty() { Ok(()) } else { Err(Refusal::Syntax) }
    }

    fn fill(&mut self, hole: Hole) -> Result<(), Refusal> {
        let mut rest = hole.open + 1..hole.open + self.tokens[hole.open].width() - 1;
        let frame = match hole.content {
            Content::Statements => return self.add_statements(rest, ("{", "}"), hole.depth),
            Content::Arms => ("{match x{", "}}"),
            Content::Arguments => ("{x(", ")}"),
            Content::Fields => ("{x{", "}}"),
            Content::Elements => ("{[", "]}"),
        };
        while !rest.is_empty() {
            // An arm has its comma, and the other lists have theirs between the elements.
            let (end, separator) = match hole.content {
                Content::Arms => (holes::end_of_arm(self.tokens, rest.clone()), 0),
                _ => (holes::end_of_element(self.tokens, rest.clone()), 1),
            };
            if separator > 0 && end < rest.end && !self.tokens[end].is_punct(b',') {
                return Err(Refusal::Syntax);
            }
            self.add_element(rest.start..end, frame, hole)?;
            rest.start = end + separator;
        }
        Ok(())
    }

    /// Copies what is under a node of the shape, and fills in the brackets that were printed empty.
    fn add_children(&mut self, shape: &Skeleton, parent: usize, piece: &mut Piece) -> Result<(), Refusal> {
        self.level += 1;
        // The limit is on a coarse piece, so only that grain can tell whether code near it is refused.
        if self.level > TREE_DEPTH / 2 && self.printed.grain == Grain::Fine {
            return Err(Refusal::Nesting);
        }
        let mut child = parent + 1;
        while child < shape.nodes[parent].end as usize {
            let (data, index) = (shape.nodes[child], self.nodes.len());
            let extent = (self.origin(piece, data.extent.0), self.origin(piece, data.extent.1));
            // `..(end)` was printed as `return (end)`.
            let is_range = data.kind == Kind::Return
                && self.tokens.get(extent.0 as usize).is_some_and(|first| first.is_punct(b'.'));
            self.nodes.push(Data { extent, kind: if is_range { Kind::Range } else { data.kind }, ..data });
            if data.end as usize > child + 1 {
                with_stack(|| self.add_children(shape, child, piece))?;
            }
            while let Some(lost) = self.next_hole(piece).filter(|hole| hole.open < extent.0 as usize) {
                piece.holes.start += 1;
                self.note_error(lost.open)?;
            }
            let ends_here = |hole: &Hole| hole.open + self.tokens[hole.open].width() == extent.1 as usize + 1;
            // The fields of a half-typed `struct Pair { a: A }` are a body too.
            let is_in_place = |hole: &Hole| hole.content != Content::Fields || shape.nodes[parent].kind == Kind::Struct;
            let fits = |hole: &Hole| holds(&data, hole.content) && ends_here(hole) && is_in_place(hole);
            if let Some(hole) = self.next_hole(piece).filter(fits) {
                piece.holes.start += 1;
                with_stack(|| self.fill(hole))?;
            }
            self.nodes[index].end = self.nodes.len() as u32;
            child = data.end as usize;
        }
        self.level -= 1;
        Ok(())
    }

    fn next_hole(&self, piece: &Piece) -> Option<Hole> {
        self.printed.holes[piece.holes.clone()].first().copied()
    }

    fn note_error(&mut self, token: usize) -> Result<(), Refusal> {
        if self.printed.grain == Grain::Fine {
            return Err(Refusal::Syntax);
        }
        self.error = self.error.or(self.tokens.get(token).map(|token| token.span));
        Ok(())
    }
}

fn holds(node: &Data, content: Content) -> bool {
    match content {
        Content::Statements => node.kind == Kind::Block,
        Content::Arms => node.kind == Kind::Arms,
        Content::Arguments => node.role == Role::Arguments,
        Content::Fields => node.role == Role::Body,
        Content::Elements => node.kind == Kind::Array,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::Files;
    use crate::syntax::lexer::lex;

    /// `None` if there is an error.
    fn nodes(code: &str, grain: Grain) -> Option<Vec<Data>> {
        let symbols = Symbols::default();
        let tokens = lex(code, 0..code.len(), Files::nowhere().file, &symbols).tokens;
        let (nodes, error) = assemble(&tokens, Fragment::Statements, grain, &symbols).ok()?;
        error.is_none().then_some(nodes)
    }

    #[test]
    fn both_grains_give_one_tree() {
        for code in [
            "let a = open(path, g(0, [1, 2]), |a, b| a < b,)?; a.b::<C, D>(e).f(g as H<I, J>)",
            "if a { f(x) } else if b { x } else { unsafe { g() } } 'a: { break 'a h(1) }",
            "match f(a) { A(b) | B(b) if g(b) => h(b), C { d: D(e) } => { i(e) } E => {} (F, G) => j(..(k)), _ => 0 }",
            "let Some(S { a: A(b), .. }) = f(S { a: g(1), ..h() }) else { return Err(e(#[cfg(a)] 1)) };",
            "let a: [P<A, B>; 2] = [S { a, b: [f(1), 2], ..c }, T { a: b < c, d: e > f, }]; let [a, b] = [[0; 2], c];",
            "for (a, B(c)) in d(e) { let f: Box<dyn Fn(A)> = g(async move { h(i).await }); }",
            "while let Some(a) = b(c) { match a { #[cfg(a)] A => if b { c } else { d } B => m!(a b), } }",
        ] {
            assert!(nodes(code, Grain::Coarse).is_some(), "{code}");
            assert_eq!(nodes(code, Grain::Fine), nodes(code, Grain::Coarse), "{code}");
        }
    }

    #[test]
    fn the_fine_grain_passes_no_error() {
        for code in [
            "f(a,, b)",
            "f(a; b)",
            "f(a => b)",
            "f(a b)",
            "[a,, b]",
            "S { a: 1 b: 2, c }",
            "match a { A => 1 B => 2 }",
            "if a { b c d }",
        ] {
            assert_eq!((nodes(code, Grain::Fine), nodes(code, Grain::Coarse)), (None, None), "{code}");
        }
    }

    #[test]
    fn a_pattern_that_looks_like_a_call_needs_the_coarse_grain() {
        let code = "f(|Some(a), b| a)";
        assert!(nodes(code, Grain::Fine).is_none() && nodes(code, Grain::Coarse).is_some());
    }
}
