//! Patterns: all tests come first, so that a pattern that fails has moved nothing.

use super::Lowerer;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::{FnKind, Namespace, Res};
use crate::ir::{Access, BlockId, Const, Exit, Op, Operator, PointerKind, Projection, Reg, Test};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Kind, Node, Role};

pub(super) struct Binding {
    name: Token,
    /// The address of the part that the name is for.
    cell: Reg,
    mode: Mode,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mode {
    /// By value, or by reference if the pattern has gone through one.
    Default,
    /// `mut x` is by value even then.
    Value,
    Reference(PointerKind),
}

impl Mode {
    /// What a binding asks for with the words before its name.
    fn of(binding: &[Token]) -> Mode {
        let has =
            |word| binding.iter().take(2).take_while(|token| token.kind == TokenKind::Keyword).any(|t| t.is(word));
        match (has(sym::REF), has(sym::MUT)) {
            (true, mutable) => Mode::Reference(PointerKind::Reference { mutable }),
            (false, true) => Mode::Value,
            (false, false) => Mode::Default,
        }
    }
}

/// Whether a `let` with this pattern keeps its initialiser's temporary: it has a `ref` that is not behind a `&`.
pub(super) fn is_extending(pattern: Node<'_>) -> bool {
    pattern.first_token().is(sym::REF)
        || (pattern.kind() != Kind::ReferencePattern && with_stack(|| pattern.children().any(is_extending)))
}

/// Which of the elements is `..` or `rest @ ..`.
pub(super) fn rest_at(elements: &[Node<'_>]) -> Option<usize> {
    elements.iter().position(|element| match element.token_list() {
        [before @ .., a, b] => a.is_punct(b'.') && b.is_punct(b'.') && before.last().is_none_or(|at| at.is_punct(b'@')),
        _ => false,
    })
}

/// Where each of `count` elements is in what they match.
pub(super) fn positions(count: usize, rest: Option<usize>) -> impl Iterator<Item = Projection> {
    (0..count).map(move |at| match rest {
        Some(rest) if at == rest => Projection::Subslice { before: at, after: count - at - 1 },
        Some(rest) if at > rest => Projection::FromEnd(count - at - 1),
        _ => Projection::Field(Sym::position(at)),
    })
}

impl Lowerer<'_> {
    /// The name, if the pattern is nothing but a new variable.
    pub(super) fn binding_name(&self, pattern: Node<'_>) -> Option<Token> {
        let name = match pattern.token_list() {
            [name] => *name,
            [mutable, name] if mutable.is(sym::MUT) => return Some(*name),
            _ => return None,
        };
        let is_constant =
            || self.program.symbols.is_capitalised(name.sym) && self.resolve(pattern, Namespace::Value).is_some();
        (name.kind == TokenKind::Ident && !is_constant()).then_some(name)
    }

    /// Whether the name is that of a constant or a variant. bindgen spells those as C does, often in lower case.
    fn names_constant(&self, name: Node<'_>) -> bool {
        match self.resolve(name, Namespace::Value) {
            Some(Res::Function(id)) => self.program.functions[id].kind == FnKind::Const,
            res => matches!(res, Some(Res::Variant(..))),
        }
    }

    pub(super) fn irrefutable(&mut self, pattern: Node<'_>, cell: Reg) {
        let never = self.b.label();
        let bindings = self.pattern(pattern, cell, never);
        self.bind(&bindings);
    }

    /// Declares the variables of a `let` that has no value yet.
    pub(super) fn declare_empty(&mut self, pattern: Node<'_>) {
        for name in pattern.token_list().iter().filter(|token| token.kind == TokenKind::Ident) {
            let nothing = self.b.constant(Const::Nothing);
            self.variable(*name, nothing);
        }
    }

    pub(super) fn bind(&mut self, bindings: &[Binding]) {
        for binding in bindings {
            let value = self.bound_value(binding, Access::Bind);
            self.variable(binding.name, value);
        }
    }

    /// A guard sees the bindings, and owns none of them.
    pub(super) fn bind_for_guard(&mut self, bindings: &[Binding]) {
        for binding in bindings {
            let value = self.bound_value(binding, Access::BindForGuard);
            let cell = self.b.emit(Op::Declare { value, is_temporary: true });
            self.frame.names.declare(&binding.name, cell);
        }
    }

    fn bound_value(&mut self, binding: &Binding, access: Access) -> Reg {
        self.b.emit(match (binding.mode, access) {
            (Mode::Reference(kind), _) => Op::Borrow(binding.cell, kind),
            (Mode::Value, Access::Bind) => Op::Load(binding.cell, Access::Take),
            (Mode::Value, _) => Op::Load(binding.cell, Access::Peek),
            (Mode::Default, _) => Op::Load(binding.cell, access),
        })
    }

    /// Goes on only if what is at `cell` matches, and returns what is then to be bound.
    pub(super) fn pattern(&mut self, node: Node<'_>, cell: Reg, refuted: BlockId) -> Vec<Binding> {
        let mut bindings = Vec::new();
        self.subpattern(node, cell, refuted, &mut bindings);
        bindings
    }

    fn subpattern(&mut self, node: Node<'_>, cell: Reg, refuted: BlockId, bindings: &mut Vec<Binding>) {
        let tokens = node.token_list();
        let mut inner =
            |this: &mut Self, part: Node<'_>, cell| with_stack(|| this.subpattern(part, cell, refuted, bindings));
        match node.kind() {
            Kind::Wildcard | Kind::RestPattern => {}
            Kind::RefPattern | Kind::MutPattern | Kind::CapturedPattern => {
                // `ref mut name @ part` nests one node in the next.
                let mut nested = std::iter::successors(Some(node), |outer| outer.children().last());
                let binding = nested.find(|inner| !matches!(inner.kind(), Kind::RefPattern | Kind::MutPattern));
                let Some(binding) = binding else { return };
                binding.children().skip(1).for_each(|part| inner(self, part, cell));
                bindings.push(Binding { name: binding.first_token(), cell, mode: Mode::of(tokens) });
            }
            Kind::ReferencePattern => {
                let target = self.b.emit(Op::Project(cell, Projection::Deref));
                node.children().last().into_iter().for_each(|part| inner(self, part, target));
            }
            Kind::OrPattern => self.alternatives(node, cell, refuted, bindings),
            Kind::TuplePattern
                if node.children().count() == 1
                    && !tokens[tokens.len() - 2].is_punct(b',')
                    && !tokens[1].is_punct(b'.') =>
            {
                node.children().for_each(|part| inner(self, part, cell));
            }
            Kind::TuplePattern | Kind::SlicePattern | Kind::TupleStructPattern | Kind::StructPattern => {
                let whole = self.b.emit(Op::Project(cell, Projection::Peel));
                self.at(node, None);
                match node.child(Role::Type) {
                    Some(path) => self.require_type(path, Namespace::Type, whole, refuted),
                    None if node.kind() == Kind::TuplePattern => {}
                    None => self.require_length(node, whole, refuted),
                }
                self.fields(node, whole, refuted, bindings);
            }
            _ => match self.binding_name(node).filter(|_| !self.names_constant(node)) {
                Some(name) => bindings.push(Binding { name, cell, mode: Mode::Default }),
                None => self.constant_pattern(node, cell, refuted),
            },
        }
    }

    fn perhaps(&mut self, refuted: BlockId) {
        let unknown = self.b.constant(Const::Unknown);
        self.b.require(Test::NonZero(unknown), refuted);
    }

    /// Goes on only if what is at `whole` is the struct or variant that the path names.
    fn require_type(&mut self, path: Node<'_>, namespace: Namespace, whole: Reg, refuted: BlockId) {
        self.on_each_side(path, namespace, |this, res| {
            match res {
                Some(Res::Variant(adt, variant)) if this.program.variants(adt).len() > 1 => {
                    this.b.require(Test::Variant(whole, adt, variant), refuted)
                }
                Some(Res::Adt(_) | Res::Variant(..)) => {}
                _ => this.perhaps(refuted),
            }
            whole
        });
    }

    fn require_length(&mut self, slice: Node<'_>, list: Reg, refuted: BlockId) {
        let elements: Vec<_> = slice.children().collect();
        let or_more = rest_at(&elements).is_some();
        let fits = self.b.emit(Op::HasLength { list, count: elements.len() - usize::from(or_more), or_more });
        self.b.require(Test::NonZero(fits), refuted);
    }

    fn fields(&mut self, node: Node<'_>, whole: Reg, refuted: BlockId, bindings: &mut Vec<Binding>) {
        let parts: Vec<_> = node.children().filter(|part| part.role() != Role::Type).collect();
        for (position, &part) in positions(parts.len(), rest_at(&parts)).zip(&parts) {
            if matches!(part.kind(), Kind::Wildcard | Kind::RestPattern) {
                continue;
            }
            let named = part.child(Role::Name).filter(|_| part.kind() == Kind::FieldPattern).map(Node::first_token);
            let cell = self.b.emit(Op::Project(whole, named.map_or(position, |name| Projection::Field(name.sym))));
            match (named, part.child(Role::Pattern)) {
                (Some(name), None) => bindings.push(Binding { name, cell, mode: Mode::of(part.token_list()) }),
                (Some(_), Some(pattern)) => with_stack(|| self.subpattern(pattern, cell, refuted, bindings)),
                (None, _) => with_stack(|| self.subpattern(part, cell, refuted, bindings)),
            }
        }
    }

    /// Every alternative binds the same names, through the registers of the first.
    fn alternatives(&mut self, node: Node<'_>, cell: Reg, refuted: BlockId, bindings: &mut Vec<Binding>) {
        let (matched, first) = (self.b.label(), bindings.len());
        for alternative in node.children() {
            let next = self.b.label();
            for binding in with_stack(|| self.pattern(alternative, cell, next)) {
                match bindings[first..].iter().find(|known| known.name.sym == binding.name.sym) {
                    Some(known) => self.b.emit_into(known.cell, Op::Copy(binding.cell)),
                    None => bindings.push(Binding { cell: self.b.emit(Op::Copy(binding.cell)), ..binding }),
                }
            }
            self.b.goto(matched);
            self.b.place(next);
        }
        self.b.exit(Exit::Goto(refuted));
        self.b.place(matched);
    }

    fn constant_pattern(&mut self, node: Node<'_>, cell: Reg, refuted: BlockId) {
        let whole = self.b.emit(Op::Project(cell, Projection::Peel));
        let comparisons = match node.kind() {
            Kind::Path if let Some(Res::Variant(..)) = self.resolve(node, Namespace::Value) => {
                return self.require_type(node, Namespace::Value, whole, refuted);
            }
            Kind::Bool if node.first_token().is(sym::TRUE) => {
                let value = self.b.emit(Op::Load(whole, Access::Peek));
                return self.b.require(Test::NonZero(value), refuted);
            }
            Kind::Path | Kind::Number | Kind::Negative | Kind::Bool => [Some((Operator::Eq, node)), None],
            Kind::RangePattern => {
                let below = if node.token_list().iter().any(|token| token.is_punct(b'=')) {
                    Operator::Le
                } else {
                    Operator::Lt
                };
                [
                    node.child(Role::Left).map(|low| (Operator::Ge, low)),
                    node.child(Role::Right).map(|high| (below, high)),
                ]
            }
            _ => return self.perhaps(refuted),
        };
        for (operator, bound) in comparisons.into_iter().flatten() {
            let (value, bound) = (self.b.emit(Op::Load(whole, Access::Peek)), self.value(bound));
            let holds = self.b.emit(Op::Binary(operator, value, bound));
            self.b.require(Test::NonZero(holds), refuted);
        }
    }
}
