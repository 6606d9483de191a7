//! Patterns: all tests come first, so that a pattern that fails has moved nothing.

use super::Lowerer;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, sym};
use crate::index::{Namespace, Res};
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
    /// By value, but by reference in `let (a, b) = &pair`, where the pattern has gone through a `&`.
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

/// Goes on only if what is at `cell` matches, and returns what is then to be bound.
pub(super) fn test(lowerer: &mut Lowerer<'_>, pattern: Node<'_>, cell: Reg, refuted: BlockId) -> Vec<Binding> {
    let mut matcher = Matcher { lowerer, refuted, bindings: Vec::new() };
    matcher.subpattern(pattern, cell);
    matcher.bindings
}

pub(super) fn irrefutable(lowerer: &mut Lowerer<'_>, pattern: Node<'_>, cell: Reg) {
    let never = lowerer.frame.b.label();
    let bindings = test(lowerer, pattern, cell, never);
    bind(lowerer, &bindings);
}

/// Declares the variables of a `let` that has no value yet.
pub(super) fn declare_empty(lowerer: &mut Lowerer<'_>, pattern: Node<'_>) {
    for name in pattern.token_list().iter().filter(|token| token.kind == TokenKind::Ident) {
        let nothing = lowerer.frame.b.constant(Const::Nothing);
        lowerer.variable(*name, nothing);
    }
}

pub(super) fn bind(lowerer: &mut Lowerer<'_>, bindings: &[Binding]) {
    for binding in bindings {
        let value = bound_value(lowerer, binding, Access::Bind);
        lowerer.variable(binding.name, value);
    }
}

/// In `Some(x) if check(&x)` the guard sees `x`, which is moved only once the guard has passed. So
/// these cells belong to no drop scope.
pub(super) fn bind_for_guard(lowerer: &mut Lowerer<'_>, bindings: &[Binding]) {
    for binding in bindings {
        let value = bound_value(lowerer, binding, Access::BindForGuard);
        let cell = lowerer.frame.b.emit(Op::Declare { value, is_temporary: true });
        lowerer.frame.names.declare(&binding.name, cell);
    }
}

fn bound_value(lowerer: &mut Lowerer<'_>, binding: &Binding, access: Access) -> Reg {
    lowerer.frame.b.emit(match (binding.mode, access) {
        (Mode::Reference(kind), _) => Op::Borrow(binding.cell, kind),
        (Mode::Value, Access::Bind) => Op::Load(binding.cell, Access::Take),
        (Mode::Value, _) => Op::Load(binding.cell, Access::Peek),
        (Mode::Default, _) => Op::Load(binding.cell, access),
    })
}

/// A test whose answer is not known, such as a comparison with a string.
fn perhaps(lowerer: &mut Lowerer<'_>, refuted: BlockId) {
    let unknown = lowerer.frame.b.constant(Const::Unknown);
    lowerer.frame.b.require(Test::NonZero(unknown), refuted);
}

/// Emits the tests of one pattern, and gathers its bindings.
struct Matcher<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    /// Where to go when a test fails.
    refuted: BlockId,
    bindings: Vec<Binding>,
}

impl Matcher<'_, '_> {
    fn subpattern(&mut self, node: Node<'_>, cell: Reg) {
        let tokens = node.token_list();
        let inner = |this: &mut Self, part: Node<'_>, cell| with_stack(|| this.subpattern(part, cell));
        match node.kind() {
            Kind::Wildcard | Kind::RestPattern => {}
            Kind::RefPattern | Kind::MutPattern | Kind::CapturedPattern => {
                // `ref mut name @ part` nests one node in the next.
                let mut nested = std::iter::successors(Some(node), |outer| outer.children().last());
                let binding = nested.find(|inner| !matches!(inner.kind(), Kind::RefPattern | Kind::MutPattern));
                let Some(binding) = binding else { return };
                binding.children().skip(1).for_each(|part| inner(self, part, cell));
                self.bindings.push(Binding { name: binding.first_token(), cell, mode: Mode::of(tokens) });
            }
            Kind::ReferencePattern => {
                let target = self.lowerer.frame.b.emit(Op::Project(cell, Projection::Deref));
                node.children().last().into_iter().for_each(|part| inner(self, part, target));
            }
            Kind::OrPattern => self.alternatives(node, cell),
            // `(p)` is only `p`, unlike `(p,)` and `(..)`.
            Kind::TuplePattern
                if node.children().count() == 1
                    && !tokens[tokens.len() - 2].is_punct(b',')
                    && !tokens[1].is_punct(b'.') =>
            {
                node.children().for_each(|part| inner(self, part, cell));
            }
            Kind::TuplePattern | Kind::SlicePattern | Kind::TupleStructPattern | Kind::StructPattern => {
                let whole = self.lowerer.frame.b.emit(Op::Project(cell, Projection::Peel));
                self.lowerer.at(node, None);
                match node.child(Role::Type) {
                    Some(path) => self.require_type(path, Namespace::Type, whole),
                    None if node.kind() == Kind::TuplePattern => {}
                    None => self.require_length(node, whole),
                }
                self.fields(node, whole);
            }
            _ => match self.lowerer.cx.binding_name(node).filter(|_| !self.lowerer.cx.names_constant(node)) {
                Some(name) => self.bindings.push(Binding { name, cell, mode: Mode::Default }),
                None => self.constant_pattern(node, cell),
            },
        }
    }

    /// Goes on only if what is at `whole` is the struct or variant that the path names.
    fn require_type(&mut self, path: Node<'_>, namespace: Namespace, whole: Reg) {
        let refuted = self.refuted;
        self.lowerer.on_each_side(path, namespace, |this, res| {
            match res {
                Some(Res::Variant(adt, variant)) if this.cx.program.variants(adt).len() > 1 => {
                    this.frame.b.require(Test::Variant(whole, adt, variant), refuted)
                }
                Some(Res::Adt(_) | Res::Variant(..)) => {}
                _ => perhaps(this, refuted),
            }
            whole
        });
    }

    fn require_length(&mut self, slice: Node<'_>, list: Reg) {
        let elements: Vec<_> = slice.children().collect();
        let or_more = rest_at(&elements).is_some();
        let fits =
            self.lowerer.frame.b.emit(Op::HasLength { list, count: elements.len() - usize::from(or_more), or_more });
        self.lowerer.frame.b.require(Test::NonZero(fits), self.refuted);
    }

    fn fields(&mut self, node: Node<'_>, whole: Reg) {
        let parts: Vec<_> = node.children().filter(|part| part.role() != Role::Type).collect();
        for (position, &part) in positions(parts.len(), rest_at(&parts)).zip(&parts) {
            if matches!(part.kind(), Kind::Wildcard | Kind::RestPattern) {
                continue;
            }
            let named = part.child(Role::Name).filter(|_| part.kind() == Kind::FieldPattern).map(Node::first_token);
            let cell = self
                .lowerer
                .frame
                .b
                .emit(Op::Project(whole, named.map_or(position, |name| Projection::Field(name.sym))));
            match (named, part.child(Role::Pattern)) {
                (Some(name), None) => self.bindings.push(Binding { name, cell, mode: Mode::of(part.token_list()) }),
                (Some(_), Some(pattern)) => with_stack(|| self.subpattern(pattern, cell)),
                (None, _) => with_stack(|| self.subpattern(part, cell)),
            }
        }
    }

    /// `A(x) | B(x)` binds one `x`. The first alternative makes a register for its address, and the
    /// others set that register.
    fn alternatives(&mut self, node: Node<'_>, cell: Reg) {
        let (matched, first) = (self.lowerer.frame.b.label(), self.bindings.len());
        for alternative in node.children() {
            let next = self.lowerer.frame.b.label();
            for binding in with_stack(|| test(self.lowerer, alternative, cell, next)) {
                match self.bindings[first..].iter().find(|known| known.name.sym == binding.name.sym) {
                    Some(known) => self.lowerer.frame.b.emit_into(known.cell, Op::Copy(binding.cell)),
                    None => self
                        .bindings
                        .push(Binding { cell: self.lowerer.frame.b.emit(Op::Copy(binding.cell)), ..binding }),
                }
            }
            self.lowerer.frame.b.goto(matched);
            self.lowerer.frame.b.place(next);
        }
        self.lowerer.frame.b.exit(Exit::Goto(self.refuted));
        self.lowerer.frame.b.place(matched);
    }

    fn constant_pattern(&mut self, node: Node<'_>, cell: Reg) {
        let whole = self.lowerer.frame.b.emit(Op::Project(cell, Projection::Peel));
        let comparisons = match node.kind() {
            Kind::Path if let Some(Res::Variant(..)) = self.lowerer.cx.resolve(node, Namespace::Value) => {
                return self.require_type(node, Namespace::Value, whole);
            }
            Kind::Bool if node.first_token().is(sym::TRUE) => {
                let value = self.lowerer.frame.b.emit(Op::Load(whole, Access::Peek));
                return self.lowerer.frame.b.require(Test::NonZero(value), self.refuted);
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
            _ => return perhaps(self.lowerer, self.refuted),
        };
        for (operator, bound) in comparisons.into_iter().flatten() {
            let (value, bound) = (self.lowerer.frame.b.emit(Op::Load(whole, Access::Peek)), self.lowerer.value(bound));
            let holds = self.lowerer.frame.b.emit(Op::Binary(operator, value, bound));
            self.lowerer.frame.b.require(Test::NonZero(holds), self.refuted);
        }
    }
}
