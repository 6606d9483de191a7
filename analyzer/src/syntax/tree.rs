//! A fragment of code as a flat tree that points at its tokens.

use std::cell::OnceCell;
use std::ops::Range;

use crate::base::files::{Files, Span};
use crate::base::limits::Refusal;
use crate::base::symbol::Symbols;
use crate::syntax::assemble::assemble;
use crate::syntax::grammar::Data;
pub(crate) use crate::syntax::grammar::{Kind, Role};
use crate::syntax::holes::Grain;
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
        let read = |grain| assemble(tokens, fragment, grain, symbols);
        let (nodes, error) = match fragment {
            Fragment::Statements => read(Grain::Fine).or_else(|_| read(Grain::Coarse))?,
            Fragment::Pattern | Fragment::C => read(Grain::Coarse)?,
        };
        let mut tree = Tree { tokens: tokens.clone(), nodes, root: 0, parents: OnceCell::new(), error };
        if let Fragment::Pattern = fragment {
            let binding = tree.root().children().next();
            tree.root = binding.and_then(|binding| binding.child(Role::Pattern)).ok_or(Refusal::Syntax)?.index;
        }
        Ok(tree)
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.root }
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
    pub(crate) fn attributes(self) -> Option<Tokens> {
        let tokens = &self.tree.tokens;
        let end = self.range().start;
        let mut start = end;
        while let Some(close) = start.checked_sub(1).filter(|&at| tokens[at].kind == TokenKind::Close(b'[')) {
            match close.checked_sub(tokens[close].extent as usize + 1) {
                Some(hash) if tokens[hash].is_punct(b'#') => start = hash,
                _ => break,
            }
        }
        (start < end).then(|| tokens.slice(start..end))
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
