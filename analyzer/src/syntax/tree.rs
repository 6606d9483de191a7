//! A fragment of code as a flat tree that points at its tokens.
//!
//! Rust is parsed a statement at a time, and the pieces are put together here. Once names are left
//! out, most statements have been seen before, and an error spoils only its own.

use std::cell::OnceCell;
use std::ops::Range;

use crate::base::files::{Files, Span};
use crate::base::limits::{Refusal, with_stack};
use crate::base::symbol::Symbols;
use crate::syntax::grammar::{Data, Skeleton};
pub(crate) use crate::syntax::grammar::{Kind, Role};
use crate::syntax::lexer::Language;
use crate::syntax::print::Printed;
use crate::syntax::token::{Token, TokenKind, Tokens};

/// What a run of tokens is to be read as.
#[derive(Clone, Copy)]
pub(crate) enum Fragment {
    /// Statements and a final expression, without braces. The root is a block.
    Statements,
    /// The root is the pattern.
    Pattern,
    /// The statements of a C function, without braces. The root is a block.
    C,
}

pub(crate) struct Tree {
    tokens: Tokens,
    nodes: Vec<Data>,
    root: usize,
    /// The parent of each node. It is worked out on first use, since few trees need it.
    parents: OnceCell<Vec<usize>>,
    /// The first syntax error.
    pub(crate) error: Option<Span>,
}

impl Tree {
    pub(crate) fn parse(tokens: &Tokens, fragment: Fragment, symbols: &Symbols) -> Result<Tree, Refusal> {
        let mut tree = Tree {
            tokens: tokens.clone(),
            nodes: Vec::with_capacity(tokens.len() + 2),
            root: 0,
            parents: OnceCell::new(),
            error: None,
        };
        let extent = (0, tokens.len().saturating_sub(1) as u32);
        tree.nodes.push(Data { kind: Kind::Block, role: Role::Other, broken: false, extent, end: 0 });
        tree.add_statements(0..tokens.len(), fragment, 0, symbols)?;
        tree.nodes[0].end = tree.nodes.len() as u32;
        if let Fragment::Pattern = fragment {
            let binding = tree.root().children().next();
            tree.root = binding.and_then(|binding| binding.child(Role::Pattern)).ok_or(Refusal::Syntax)?.index;
        }
        Ok(tree)
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.root }
    }

    /// Appends the statements of a block that is `depth` brackets deep.
    fn add_statements(
        &mut self,
        mut range: Range<usize>,
        fragment: Fragment,
        depth: usize,
        symbols: &Symbols,
    ) -> Result<(), Refusal> {
        let (language, prefix, suffix) = match fragment {
            Fragment::Statements => (Language::Rust, "{", "}"),
            Fragment::Pattern => (Language::Rust, "{let ", ";}"),
            Fragment::C => (Language::C, "{", "}"),
        };
        let mut printed = Printed::default();
        while !range.is_empty() {
            printed.clear();
            printed.push(prefix, range.start);
            range.start = printed.statement(&self.tokens, range.clone(), language, depth, symbols)?;
            printed.push(suffix, range.start - 1);
            let shape = Skeleton::of(&printed.text, language)?;
            if let Some(byte) = shape.error {
                self.note_error(printed.origins[byte as usize] as usize);
            }
            // The statements are in a block, which is in a statement or directly in the file.
            let block = shape.nodes.iter().take(3).position(|node| {
                node.kind == Kind::Block
                    && node.end as usize == shape.nodes.len()
                    && node.extent == (0, printed.text.len() as u32 - 1)
            });
            match block {
                Some(block) => self.add_children(&shape, block, &mut printed, symbols)?,
                None => {
                    let extent = (printed.origins[0], range.start as u32 - 1);
                    self.nodes.push(Data {
                        kind: Kind::Other,
                        role: Role::Other,
                        broken: true,
                        extent,
                        end: self.nodes.len() as u32 + 1,
                    });
                    self.note_error(extent.0 as usize);
                }
            }
            if let Some(&(lost, _)) = printed.blocks.front().filter(|_| shape.error.is_none()) {
                self.note_error(lost);
            }
        }
        Ok(())
    }

    /// Copies what is under a node of the shape, and fills in the blocks that were printed empty.
    fn add_children(
        &mut self,
        shape: &Skeleton,
        parent: usize,
        printed: &mut Printed,
        symbols: &Symbols,
    ) -> Result<(), Refusal> {
        let mut child = parent + 1;
        while child < shape.nodes[parent].end as usize {
            let (data, index) = (shape.nodes[child], self.nodes.len());
            let extent = (printed.origins[data.extent.0 as usize], printed.origins[data.extent.1 as usize]);
            // `..(end)` was printed as `return (end)`.
            let is_range = data.kind == Kind::Return
                && self.tokens.get(extent.0 as usize).is_some_and(|first| first.is_punct(b'.'));
            self.nodes.push(Data { extent, kind: if is_range { Kind::Range } else { data.kind }, ..data });
            if data.end as usize > child + 1 {
                with_stack(|| self.add_children(shape, child, printed, symbols))?;
            }
            let close = extent.1 as usize;
            while let Some((lost, _)) = printed.blocks.pop_front_if(|block| block.0 < extent.0 as usize) {
                self.note_error(lost);
            }
            let is_next = |&mut (open, _): &mut (usize, usize)| {
                data.kind == Kind::Block && open + self.tokens[open].width() == close + 1
            };
            if let Some((open, depth)) = printed.blocks.pop_front_if(is_next) {
                with_stack(|| self.add_statements(open + 1..close, Fragment::Statements, depth, symbols))?;
            }
            self.nodes[index].end = self.nodes.len() as u32;
            child = data.end as usize;
        }
        Ok(())
    }

    fn note_error(&mut self, token: usize) {
        self.error = self.error.or(self.tokens.get(token).map(|token| token.span));
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree) && self.index == other.index
    }
}

impl<'t> Node<'t> {
    fn data(self) -> &'t Data {
        &self.tree.nodes[self.index]
    }

    pub(crate) fn kind(self) -> Kind {
        self.data().kind
    }

    pub(crate) fn role(self) -> Role {
        self.data().role
    }

    /// Whether there is a syntax error in the node.
    pub(crate) fn is_broken(self) -> bool {
        self.data().broken
    }

    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let at = move |index: usize| (index < self.data().end as usize).then_some(Node { index, ..self });
        std::iter::successors(at(self.index + 1), move |child| at(child.data().end as usize))
    }

    pub(crate) fn parent(self) -> Option<Node<'t>> {
        let parents = self.tree.parents.get_or_init(|| {
            let mut parents = vec![0; self.tree.nodes.len()];
            for index in 0..parents.len() {
                Node { index, ..self }.children().for_each(|child| parents[child.index] = index);
            }
            parents
        });
        (self.index != self.tree.root).then(|| Node { index: parents[self.index], ..self })
    }

    pub(crate) fn child(self, role: Role) -> Option<Node<'t>> {
        self.children().find(|child| child.role() == role)
    }

    pub(crate) fn child_of_kind(self, kind: Kind) -> Option<Node<'t>> {
        self.children().find(|child| child.kind() == kind)
    }

    fn range(self) -> Range<usize> {
        let (start, end) = (self.data().extent.0, self.data().extent.1 + 1);
        let length = self.tree.tokens.len();
        (start as usize).min(length)..(end as usize).min(length)
    }

    pub(crate) fn tokens(self) -> Tokens {
        self.tree.tokens.slice(self.range())
    }

    /// The statements and items of a block. The root has no braces around them.
    pub(crate) fn inside(self) -> Tokens {
        if self.index == self.tree.root {
            return self.tree.tokens.clone();
        }
        let tokens = self.tokens();
        let mut cursor = tokens.cursor();
        // A label may come first.
        cursor.skip_until(|it| it.peek().is_some_and(|token| token.kind == TokenKind::Open(b'{')));
        cursor.group(b'{').unwrap_or_default()
    }

    pub(crate) fn token_list(self) -> &'t [Token] {
        &self.tree.tokens[self.range()]
    }

    /// The tokens of the fragment that come before the node, and those that come after it.
    pub(crate) fn surroundings(self) -> (&'t [Token], &'t [Token]) {
        (&self.tree.tokens[..self.range().start], &self.tree.tokens[self.range().end..])
    }

    pub(crate) fn first_token(self) -> Token {
        let missing = Token::new(TokenKind::Char, crate::base::symbol::sym::EMPTY, Files::nowhere());
        self.token_list().first().copied().unwrap_or(missing)
    }

    /// The punctuation that follows the node, as far as it forms one operator.
    pub(crate) fn operator_after(self) -> smallvec::SmallVec<[u8; 4]> {
        let mut operator = smallvec::SmallVec::new();
        for token in &self.tree.tokens[self.range().end..] {
            let TokenKind::Punct(punct) = token.kind else { break };
            let continues = match operator.as_slice() {
                [] => true,
                [first] => punct == b'=' || (punct == *first && b"<>&|.+-".contains(first)),
                b"<<" | b">>" | b".." => punct == b'=',
                _ => false,
            };
            if continues {
                operator.push(punct);
            }
            if !continues || !token.joint {
                break;
            }
        }
        operator
    }

    /// The attributes in front of the node, which the tree leaves out.
    pub(crate) fn attributes(self) -> Tokens {
        let tokens = &self.tree.tokens;
        let end = self.range().start;
        let mut start = end;
        while let Some(close) = start.checked_sub(1).filter(|&at| tokens[at].kind == TokenKind::Close(b'[')) {
            match close.checked_sub(tokens[close].extent as usize + 1) {
                Some(hash) if tokens[hash].is_punct(b'#') => start = hash,
                _ => break,
            }
        }
        tokens.slice(start..end)
    }

    pub(crate) fn span(self) -> Span {
        span_of(self.token_list())
    }
}

/// From the first token to the last one that was written in the same place: tokens that came from a
/// macro's definition and from its arguments cannot share a span.
pub(crate) fn span_of(tokens: &[Token]) -> Span {
    let Some(first) = tokens.first() else { return Files::nowhere() };
    let near = |last: &&Token| {
        last.hygiene == first.hygiene && last.span.file == first.span.file && last.span.end >= first.span.end
    };
    let last = tokens.last().filter(near).unwrap_or(first);
    Span { end: last.span.end, ..first.span }
}
