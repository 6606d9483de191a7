//! A fragment of code parsed by tree-sitter, copied into a flat tree that points at its tokens.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{ParseOptions, Parser};

use super::files::{Files, Span};
use super::lexer::Language;
use super::print::Printed;
use super::symbol::Symbols;
use super::token::{Token, TokenKind, Tokens};
use crate::limits::{Refusal, TREE_DEPTH};

macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($variant:ident $($text:literal)|+)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $name { $($variant,)* Other }

        impl $name {
            fn from_name(name: Option<&str>) -> $name {
                match name {
                    $(Some($($text)|+) => $name::$variant,)*
                    _ => $name::Other,
                }
            }
        }
    };
}

named! {
    /// The kinds of node that the lowering tells apart, in both grammars.
    Kind {
        Array "array_expression"  Assign "assignment_expression"  Async "async_block" | "gen_block"
        BaseInit "base_field_initializer"  Binary "binary_expression"
        Block "block" | "compound_statement"  Bool "boolean_literal" | "true" | "false"
        Break "break_expression" | "break_statement"  Call "call_expression"
        Cast "type_cast_expression" | "cast_expression"  Closure "closure_expression"
        CompoundAssign "compound_assignment_expr"  Continue "continue_expression" | "continue_statement"
        Else "else_clause"  Empty "empty_statement"  Field "field_expression"
        FieldInit "field_initializer"  For "for_expression" | "for_statement"
        If "if_expression" | "if_statement" | "conditional_expression"
        Index "index_expression" | "subscript_expression"  Label "label"  Let "let_declaration"
        LetChain "let_chain"  LetCondition "let_condition"  Loop "loop_expression"
        Macro "macro_invocation"  Match "match_expression"  Negative "negative_literal"
        Number "integer_literal" | "number_literal"  Parameter "parameter" | "parameter_declaration"
        Parens "parenthesized_expression" | "const_block"
        Path "identifier" | "self" | "scoped_identifier"  Generic "generic_function"
        Range "range_expression"  Reference "reference_expression"
        Return "return_expression" | "return_statement"  Shorthand "shorthand_field_initializer"
        Statement "expression_statement"  Struct "struct_expression"
        Text "string_literal" | "concatenated_string"  Try "try_expression"
        Tuple "tuple_expression" | "unit_expression"  Unary "unary_expression" | "pointer_expression"
        Unsafe "unsafe_block"  While "while_expression" | "while_statement"

        CapturedPattern "captured_pattern"  FieldPattern "field_pattern"  MutPattern "mut_pattern"
        OrPattern "or_pattern"  RangePattern "range_pattern"  RefPattern "ref_pattern"
        ReferencePattern "reference_pattern"  RestPattern "remaining_field_pattern"
        SlicePattern "slice_pattern"  StructPattern "struct_pattern"  TuplePattern "tuple_pattern"
        TupleStructPattern "tuple_struct_pattern"  Wildcard "_"

        Case "case_statement"  Comma "comma_expression"  CompoundLiteral "compound_literal_expression"
        Declaration "declaration"  Do "do_statement"  Goto "goto_statement"
        InitDeclarator "init_declarator"  ArrayDeclarator "array_declarator"
        InitList "initializer_list"  InitPair "initializer_pair"
        Labeled "labeled_statement"  Null "null"  Sizeof "sizeof_expression"
        Switch "switch_statement"  Update "update_expression"
    }
}

named! {
    /// The part that a child plays in its parent.
    Role {
        Alternative "alternative"  Argument "argument"  Arguments "arguments"  Body "body"
        Condition "condition"  Consequence "consequence"  Declarator "declarator"  Field "field"
        Function "function"  Index "index"  Initializer "initializer"  Left "left"  Length "length"
        Name "name"  Parameters "parameters"  Pattern "pattern"  Right "right"  Type "type"
        Update "update"  Value "value"
    }
}

struct Grammar {
    language: tree_sitter::Language,
    /// By tree-sitter's id. `None` for punctuation and keywords, which the tokens already have.
    kinds: Vec<Option<Kind>>,
    roles: Vec<Role>,
}

impl Grammar {
    fn new(language: tree_sitter::Language) -> Grammar {
        let kinds = (0..language.node_kind_count() as u16).map(|id| {
            let kind = Kind::from_name(language.node_kind_for_id(id));
            (language.node_kind_is_named(id) || kind == Kind::Wildcard).then_some(kind)
        });
        let roles = (0..=language.field_count() as u16).map(|id| Role::from_name(language.field_name_for_id(id)));
        Grammar { kinds: kinds.collect(), roles: roles.collect(), language }
    }
}

static RUST: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE.into()));
static C: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_c::LANGUAGE.into()));

thread_local!(static PARSER: RefCell<(Parser, Option<Language>)> = RefCell::new((Parser::new(), None)));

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

struct Data {
    kind: Kind,
    role: Role,
    broken: bool,
    /// The node's first and last byte in the printed text.
    bytes: (u32, u32),
    /// The index after the node's last descendant.
    end: u32,
}

/// A parse of some printed text. It says nothing of names, so many fragments can share it.
struct Shape {
    nodes: Vec<Data>,
    /// The byte at which the first syntax error is.
    error: Option<u32>,
}

/// The parses so far, by their text. Nothing is parsed twice, within a check or from one to the next.
#[derive(Default)]
pub(crate) struct Trees(RefCell<FxHashMap<(Language, String), Result<Rc<Shape>, Refusal>>>);

/// The cache starts again when it holds this many, which only a long time in an editor reaches.
const KEPT: usize = 100_000;

pub(crate) struct Tree {
    tokens: Tokens,
    shape: Rc<Shape>,
    /// For each byte of the printed text, the token that it stands for.
    origins: Vec<u32>,
    root: usize,
    /// The first syntax error.
    pub(crate) error: Option<Span>,
}

impl Trees {
    pub(crate) fn parse(&self, tokens: &Tokens, fragment: Fragment, symbols: &Symbols) -> Result<Tree, Refusal> {
        let (language, prefix, suffix) = match fragment {
            Fragment::Statements => (Language::Rust, "{", "}"),
            Fragment::Pattern => (Language::Rust, "let ", ";"),
            Fragment::C => (Language::C, "{", "}"),
        };
        let mut printed = Printed::default();
        printed.push(prefix, 0);
        printed.tokens(tokens, language, symbols)?;
        printed.push(suffix, tokens.len().saturating_sub(1));
        let Printed { text, origins } = printed;

        let mut known = self.0.borrow_mut();
        if known.len() > KEPT {
            known.clear();
        }
        let shape = known
            .entry((language, text))
            .or_insert_with_key(|(_, text)| Shape::parse(text, language).map(Rc::new))
            .clone()?;
        let error = shape.error.and_then(|byte| tokens.get(origins[byte as usize] as usize)).map(|token| token.span);
        let mut tree = Tree { tokens: tokens.clone(), shape, origins, root: 0, error };
        let top = tree.root().children().next().ok_or(Refusal::Syntax)?;
        let root = match (fragment, top.kind()) {
            (Fragment::Pattern, _) => top.child(Role::Pattern),
            (_, Kind::Statement) => top.children().next(),
            _ => Some(top),
        };
        tree.root = root.ok_or(Refusal::Syntax)?.index;
        Ok(tree)
    }
}

impl Tree {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { tree: self, index: self.root }
    }
}

impl Shape {
    fn parse(text: &str, language: Language) -> Result<Shape, Refusal> {
        let grammar = if language == Language::Rust { &*RUST } else { &*C };
        let parsed = PARSER.with_borrow_mut(|(parser, current)| {
            if current.replace(language) != Some(language) {
                parser.set_language(&grammar.language).ok()?;
            }
            parse_bounded(parser, text.as_bytes())
        });
        Shape::copy(&parsed.ok_or(Refusal::Syntax)?, grammar, text.len() - 1)
    }

    fn copy(parsed: &tree_sitter::Tree, grammar: &Grammar, last_byte: usize) -> Result<Shape, Refusal> {
        let any_error = parsed.root_node().has_error();
        let (mut nodes, mut error) = (Vec::<Data>::new(), None);
        let mut cursor = parsed.walk();
        let mut open = Vec::new();
        loop {
            let node = cursor.node();
            let first = node.start_byte().min(last_byte) as u32;
            if any_error && error.is_none() && (node.is_error() || node.is_missing()) {
                error = Some(first);
            }
            if let Some(kind) = grammar.kinds.get(usize::from(node.kind_id())).copied().unwrap_or(Some(Kind::Other)) {
                let role = grammar.roles[cursor.field_id().map_or(0, |id| usize::from(id.get()))];
                let bytes = (first, first.max(node.end_byte().saturating_sub(1).min(last_byte) as u32));
                nodes.push(Data {
                    kind,
                    role,
                    broken: any_error && node.has_error(),
                    bytes,
                    end: nodes.len() as u32 + 1,
                });
                if (any_error || !matches!(kind, Kind::Path | Kind::Text)) && cursor.goto_first_child() {
                    if open.len() == TREE_DEPTH {
                        return Err(Refusal::Nesting);
                    }
                    open.push(nodes.len() - 1);
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(parent) = open.pop() else {
                    nodes.shrink_to_fit();
                    return Ok(Shape { nodes, error: error.or(any_error.then_some(0)) });
                };
                cursor.goto_parent();
                nodes[parent].end = nodes.len() as u32;
            }
        }
    }
}

/// Error recovery can take far longer than parsing, so it gets a budget in proportion to the text.
/// The budget counts the parser's own progress reports, which makes it the same on every machine.
fn parse_bounded(parser: &mut Parser, text: &[u8]) -> Option<tree_sitter::Tree> {
    let mut budget = 200 + text.len() / 4;
    let mut progress = |_: &tree_sitter::ParseState| {
        budget = budget.saturating_sub(1);
        if budget == 0 { std::ops::ControlFlow::Break(()) } else { std::ops::ControlFlow::Continue(()) }
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    let tree = parser.parse_with_options(&mut |at, _| text.get(at..).unwrap_or(&[]), None, Some(options));
    if tree.is_none() {
        parser.reset();
    }
    tree
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tree: &'t Tree,
    index: usize,
}

impl<'t> Node<'t> {
    fn data(self) -> &'t Data {
        &self.tree.shape.nodes[self.index]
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

    pub(crate) fn child(self, role: Role) -> Option<Node<'t>> {
        self.children().find(|child| child.role() == role)
    }

    pub(crate) fn child_of_kind(self, kind: Kind) -> Option<Node<'t>> {
        self.children().find(|child| child.kind() == kind)
    }

    fn range(self) -> Range<usize> {
        let (first, last) = self.data().bytes;
        let (start, end) = (self.tree.origins[first as usize], self.tree.origins[last as usize] + 1);
        let length = self.tree.tokens.len();
        (start as usize).min(length)..(end as usize).min(length)
    }

    pub(crate) fn tokens(self) -> Tokens {
        self.tree.tokens.slice(self.range())
    }

    pub(crate) fn token_list(self) -> &'t [Token] {
        &self.tree.tokens[self.range()]
    }

    pub(crate) fn first_token(self) -> Token {
        let missing = Token::new(TokenKind::Char, super::symbol::sym::EMPTY, Files::nowhere());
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
            operator.extend(continues.then_some(punct));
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
