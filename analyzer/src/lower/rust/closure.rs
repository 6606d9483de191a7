//! Closures and async blocks.
//!
//! A closure is an aggregate of its captures, and a body that takes that aggregate's address. Which
//! captures move depends on their types, so the lowering only records how the body uses each, and
//! the interpreter decides when it has the values.

use std::rc::Rc;

use super::{Lowerer, ScopeKind, captures, pattern};
use crate::Edition;
use crate::base::id::Id;
use crate::base::symbol::sym;
use crate::ir::{AggKind, Captures, Op, Reg, Source};
use crate::lower::builder::Builder;
use crate::syntax::tree::{Kind, Node, Role};

impl Lowerer<'_> {
    /// `async { … }` is a closure of no parameters, inside the standard library's model of a future.
    pub(super) fn async_block(&mut self, node: Node<'_>) -> Option<Reg> {
        let closure = self.closure(node, &[], node.children().next()?);
        Some(self.frame.positional(AggKind::Adt(self.cx.program.library().future, 0), [closure]))
    }

    pub(super) fn closure(&mut self, node: Node<'_>, params: &[Node<'_>], body: Node<'_>) -> Reg {
        let builder = Builder::new(Source::Closure(self.cx.function), params.len() + 1, self.cx.span(node));
        let outer = self.frame.enter_closure(builder);
        self.closure_body(params, body);
        let (mut lowered, captured) = self.frame.leave_closure(outer);

        let keywords = || node.token_list().iter().take_while(|token| token.is_word());
        lowered.captures = Captures {
            is_move: keywords().any(|word| word.is(sym::MOVE)),
            is_async: node.kind() == Kind::Closure && keywords().any(|word| word.is(sym::ASYNC)),
            is_by_field: self.cx.edition_at(node) >= Edition::E2021,
            uses: captures::uses(self.cx.program, self.bodies, &lowered),
        };
        let shape = AggKind::Closure(self.bodies.push(Rc::new(lowered)));
        self.at(node, None);
        let cells = captured
            .into_iter()
            .enumerate()
            .map(|(position, name)| (self.frame.capture_name(position), self.frame.cell_of(name)));
        let fields = cells.collect();
        self.frame.b.emit(Op::Build { shape, fields, rest: None })
    }

    fn closure_body(&mut self, params: &[Node<'_>], body: Node<'_>) {
        self.frame.enter(ScopeKind::Variables);
        for (index, &param) in params.iter().enumerate() {
            let mut value = Reg::new(index + 1);
            if let Some(ty) = param.child(Role::Type).filter(|_| param.kind() == Kind::Parameter) {
                let to = self.cx.ty(&ty.tokens());
                value = self.frame.b.emit(Op::Cast { value, to, is_explicit: false });
            }
            let pattern = param.child(Role::Pattern).filter(|_| param.kind() == Kind::Parameter).unwrap_or(param);
            let cell = self.frame.declare(value, ScopeKind::Variables, self.cx.span(pattern), false);
            match self.cx.binding_name(pattern) {
                Some(name) => self.frame.names.declare(&name, cell),
                None => pattern::irrefutable(self, pattern, cell),
            }
        }
        let value = self.with_temporaries(|this| this.value(body));
        let tokens = body.token_list();
        self.frame.b.written = self.cx.locate(&tokens[tokens.len().saturating_sub(1)..]);
        self.frame.leave_function(value);
    }
}
