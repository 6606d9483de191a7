//! Places and values.

use super::{Lowerer, ScopeKind, assign, unread};
use crate::base::limits::with_stack;
use crate::base::symbol::sym;
use crate::index::{Namespace, Res};
use crate::ir::{Access, AggKind, Callee, Const, Op, PointerKind, Projection, Reg};
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// The address of the expression, which is put in a temporary unless it is a place.
    pub(super) fn place(&mut self, node: Node<'_>) -> Reg {
        self.existing_place(node).unwrap_or_else(|| {
            let value = self.value(node);
            let cell = self.temporary(value, node);
            self.promoted(cell, node)
        })
    }

    fn promoted(&mut self, cell: Reg, node: Node<'_>) -> Reg {
        if self.may_be_promoted(node) {
            self.frame.b.promote(cell);
        }
        cell
    }

    pub(super) fn existing_place(&mut self, node: Node<'_>) -> Option<Reg> {
        match node.kind() {
            Kind::Parens => with_stack(|| self.existing_place(node.children().next()?)),
            Kind::Path => self.named_place(node),
            _ => self.projected(node, Self::place),
        }
    }

    /// The address of `base.field`, `base[index]` or `*base`. `place` gives that of `base`.
    fn projected(&mut self, node: Node<'_>, place: impl FnOnce(&mut Self, Node<'_>) -> Reg) -> Option<Reg> {
        let base = node.children().next()?;
        let (cell, projection) = match node.kind() {
            Kind::Field if !self.cx.is_await(node) => {
                let name = node.child(Role::Field)?.first_token().sym;
                (with_stack(|| place(self, base)), Projection::Field(name))
            }
            Kind::Unary if node.first_token().is_punct(b'*') => (with_stack(|| place(self, base)), Projection::Deref),
            Kind::Index => {
                let index = node.children().nth(1)?;
                (with_stack(|| place(self, base)), Projection::Index(self.value(index)))
            }
            _ => return None,
        };
        self.at(node, Some(base));
        Some(self.frame.b.emit(Op::Project(cell, projection)))
    }

    fn named_place(&mut self, node: Node<'_>) -> Option<Reg> {
        self.local(node).map(|variable| self.named_cell(variable)).or_else(|| {
            let Res::Static(id) = self.cx.resolve(node, Namespace::Value)? else { return None };
            let is_followed = self.cx.program.is_followed_static(id);
            Some(self.frame.b.constant(if is_followed {
                Const::Static(id)
            } else {
                Const::Global(self.cx.program.signature(id).result)
            }))
        })
    }

    /// The initialiser of a `let`, which keeps the temporaries that it borrows.
    pub(super) fn extended(&mut self, node: Node<'_>) -> Reg {
        with_stack(|| self.expression(node, true))
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> Reg {
        with_stack(|| self.expression(node, false))
    }

    fn expression(&mut self, node: Node<'_>, extend: bool) -> Reg {
        let lowered = match node.kind() {
            Kind::Parens => node.children().next().map(|inner| self.operand(inner, extend)),
            _ => self
                .existing_place(node)
                .map(|cell| self.frame.b.emit(Op::Load(cell, Access::Take)))
                .or_else(|| self.rvalue(node, extend)),
        };
        lowered.unwrap_or_else(|| unread::escape_mentioned(self, &node.tokens()))
    }

    pub(super) fn operand(&mut self, node: Node<'_>, extend: bool) -> Reg {
        if extend { self.extended(node) } else { self.value(node) }
    }

    /// `None` if the syntax is broken, or of a kind that the lowering does not know.
    fn rvalue(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let first = node.children().next();
        let token = node.first_token();
        self.at(node, None);
        Some(match node.kind() {
            Kind::Number | Kind::Negative => {
                let value = literal_value(node.token_list().last()?, Language::Rust, &self.cx.program.symbols);
                let sign = if node.kind() == Kind::Negative { -1 } else { 1 };
                self.frame.b.constant(value.map_or(Const::Unknown, |value| Const::Int(sign * value)))
            }
            Kind::Bool => self.frame.b.constant(Const::Int(token.is(sym::TRUE).into())),
            Kind::Text => self.frame.b.constant(Const::Text(token.sym)),
            Kind::Path | Kind::Generic => self.path_value(node),
            Kind::Unary => self.unary(node)?,
            Kind::Binary => self.binary(node)?,
            Kind::Reference => self.reference(node, extend)?,
            Kind::Cast => {
                let value = self.operand(first?, extend);
                let to = self.cx.ty(&node.child(Role::Type)?.tokens());
                self.frame.b.emit(Op::Cast { value, to, is_explicit: true })
            }
            Kind::Assign => assign::assignment(self, node)?,
            Kind::CompoundAssign => assign::compound_assignment(self, node)?,
            Kind::Tuple => {
                let values = self.operands(node, extend);
                self.frame.positional(AggKind::Tuple, values)
            }
            Kind::Array => self.array(node, extend)?,
            Kind::Struct => self.struct_literal(node, extend)?,
            Kind::Range => self.range(node),
            Kind::Call if extend && let Some(value) = self.extending_call(node) => value,
            Kind::Call => self.call(node)?,
            // `existing_place` has taken every field but `.await`.
            Kind::Field => {
                let future = self.value(first?);
                let future = self.temporary(future, first?);
                self.at(node, first);
                self.frame.b.emit(Op::Call { callee: Callee::Method(sym::AWAIT), args: [future].into_iter().collect() })
            }
            Kind::Closure => {
                let params: Vec<_> = node.child(Role::Parameters)?.children().collect();
                self.closure(node, &params, node.child(Role::Body)?)
            }
            Kind::Async => self.async_block(node)?,
            Kind::Macro => self.macro_operand(node, extend)?,
            Kind::Unsafe => {
                let outer = std::mem::replace(&mut self.is_unsafe, true);
                let value = first.map(|block| self.operand(block, extend));
                self.is_unsafe = outer;
                value?
            }
            _ => return self.control(node, extend),
        })
    }

    fn reference(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let operand = node.child(Role::Value)?;
        let prefix = &node.token_list()[..node.token_list().len() - operand.token_list().len()];
        let mutable = prefix.iter().any(|token| token.is(sym::MUT));
        // The prefix is `&`, `&mut`, `&raw const` or `&raw mut`. Only the last two have three tokens.
        let is_raw = prefix.len() == 3;
        let kind = if is_raw { PointerKind::Raw { mutable } } else { PointerKind::Reference { mutable } };
        let cell = if extend { self.extended_place(operand, true) } else { self.place(operand) };
        Some(self.frame.b.emit(Op::Borrow(cell, kind)))
    }

    /// A place whose temporary lives as long as the variable that borrows it, such as `make()` in
    /// `let r = &*make().field`. `extend` keeps what the expression itself borrows too.
    pub(super) fn extended_place(&mut self, node: Node<'_>, extend: bool) -> Reg {
        let place = match node.kind() {
            Kind::Parens => node.children().next().map(|inner| with_stack(|| self.extended_place(inner, extend))),
            Kind::Path => self.named_place(node),
            _ => self.projected(node, |this, base| this.extended_place(base, is_borrow(base))),
        };
        place.unwrap_or_else(|| {
            let value = self.operand(node, extend);
            let cell = self.frame.declare(value, ScopeKind::Extended, self.cx.span(node), true);
            self.promoted(cell, node)
        })
    }
}

fn is_borrow(node: Node<'_>) -> bool {
    let mut nested = std::iter::successors(Some(node), |outer| outer.children().next());
    nested.find(|inner| inner.kind() != Kind::Parens).is_some_and(|inner| inner.kind() == Kind::Reference)
}
