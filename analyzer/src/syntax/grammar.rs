//! tree-sitter: printed text in, a flat list of nodes out.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use tree_sitter::{ParseOptions, Parser};

use crate::base::bounds::{FILE_RECOVERY, KEPT_PARSE_BYTES, KEPT_PARSES, STATEMENT_RECOVERY};
use crate::base::limits::{Refusal, TREE_DEPTH};
use crate::syntax::lexer::Language;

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
        Arm "match_arm"  Arms "match_block"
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
    fn of(language: Language) -> &'static Grammar {
        match language {
            Language::Rust => &RUST,
            Language::C => &C,
        }
    }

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

type Cache = FxHashMap<Box<str>, Result<Rc<Skeleton>, Refusal>>;

thread_local! {
    static PARSER: RefCell<(Parser, Option<Language>)> = RefCell::new((Parser::new(), None));
    /// One for each language.
    static KNOWN: RefCell<[Cache; 2]> = RefCell::default();
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Data {
    pub(super) kind: Kind,
    pub(super) role: Role,
    pub(super) broken: bool,
    /// The node's first and last byte, in a [`Skeleton`]. In a tree, its first and last token.
    pub(super) extent: (u32, u32),
    /// The index after the node's last descendant.
    pub(super) end: u32,
}

/// A parse of some printed text. It says nothing of names, so many statements can share it.
pub(super) struct Skeleton {
    /// In pre-order: each comes before its descendants.
    pub(super) nodes: Vec<Data>,
    /// The byte at which the first syntax error is.
    pub(super) error: Option<u32>,
}

impl Skeleton {
    /// `let a = f(b);` and `let c = g(d);` print alike, so each thread remembers its parses, even between checks.
    pub(super) fn of(text: &str, language: Language) -> Result<Rc<Skeleton>, Refusal> {
        KNOWN.with_borrow_mut(|known| {
            let known = &mut known[usize::from(language == Language::Rust)];
            if let Some(shape) = known.get(text) {
                return shape.clone();
            } else if known.len() > KEPT_PARSES {
                known.clear();
            }
            let shape = Skeleton::parse(text, language).map(Rc::new);
            if text.len() <= KEPT_PARSE_BYTES {
                known.insert(text.into(), shape.clone());
            }
            shape
        })
    }

    fn parse(text: &str, language: Language) -> Result<Skeleton, Refusal> {
        let parsed = parse_bounded(text, language, STATEMENT_RECOVERY).ok_or(Refusal::Syntax)?;
        Skeleton::copy(&parsed, Grammar::of(language), text.len() - 1)
    }

    fn copy(parsed: &tree_sitter::Tree, grammar: &Grammar, last_byte: usize) -> Result<Skeleton, Refusal> {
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
                    extent: bytes,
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
                    return Ok(Skeleton { nodes, error: error.or(any_error.then_some(0)) });
                };
                cursor.goto_parent();
                nodes[parent].end = nodes.len() as u32;
            }
        }
    }
}

/// The tree of a whole Rust file as it is written, with its comments. Suppressions and fixes need that.
pub(crate) fn parse_file(text: &str) -> Option<tree_sitter::Tree> {
    parse_bounded(text, Language::Rust, FILE_RECOVERY)
}

/// Error recovery can take far longer than parsing, so it gets a budget: `base`, and more in proportion to the
/// text. The budget counts the parser's own progress reports, which makes it the same on every machine.
fn parse_bounded(text: &str, language: Language, base: usize) -> Option<tree_sitter::Tree> {
    let mut budget = base + text.len() / 4;
    let mut progress = |_: &tree_sitter::ParseState| {
        budget = budget.saturating_sub(1);
        if budget == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    PARSER.with_borrow_mut(|(parser, current)| {
        if current.replace(language) != Some(language) {
            parser.set_language(&Grammar::of(language).language).ok()?;
        }
        let options = ParseOptions::new().progress_callback(&mut progress);
        let tree =
            parser.parse_with_options(&mut |at, _| text.as_bytes().get(at..).unwrap_or(&[]), None, Some(options));
        if tree.is_none() {
            parser.reset();
        }
        tree
    })
}
