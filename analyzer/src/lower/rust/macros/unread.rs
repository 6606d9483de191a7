//! Stand-ins for code that cannot be read: an unknown macro, a broken statement, assembly.
//!
//! Such code may leave the function, so a path that crosses it is marked, and what is found on that
//! path is no more than possible.

use smallvec::SmallVec;

use super::guess::{self, Ends, Suggests};
use super::{Invocation, Position};
use crate::base::limits::{MACRO_DEPTH, with_stack};
use crate::index::Ty;
use crate::ir::{AggKind, Callee, Const, Exit, Op, PointerKind, Reg, Target, Test};
use crate::lower::rust::{Lowerer, unwrap_statement};
use crate::syntax::rust::cfg::{Does, Unread};
use crate::syntax::rust::macros::arguments;
use crate::syntax::token::{TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree};

impl Lowerer<'_> {
    /// A statement that cannot be parsed.
    pub(in crate::lower::rust) fn unread_statement(&mut self, node: Node<'_>) {
        self.escape_mentioned(&node.tokens());
        self.cross(Unread { name: None, span: self.span(node), does: Does::GoOn });
    }

    /// `asm!` may do anything with its operands, but it does not return from the function.
    pub(super) fn assembly(&mut self, arguments: &Tokens) -> Reg {
        let value = self.escape_mentioned(arguments);
        if arguments.mentions(self.program.symbols.intern("noreturn")) {
            self.b.exit(Exit::Abort);
        }
        value
    }

    pub(super) fn unread_macro(&mut self, call: &Invocation<'_>) -> Reg {
        let suggests = guess::suggests(&self.program.symbols.text(call.name));
        let value = self.in_position(call.position, |this| this.unread_arguments(call, suggests));
        let goes_on = Unread { name: Some(call.name), span: call.span, does: Does::GoOn };
        let leaves = Unread { does: Does::Leave, ..goes_on };
        self.at(call.node, None);
        // The last thing that a local macro expands to is where that macro is.
        let body = self.program.functions[self.function].body.as_deref().filter(|_| self.macro_depth > 0);
        let ends = guess::ends(call.node).or_else(|| guess::ends_in(body?, call.span));
        match (suggests, ends.unwrap_or(Ends::Block)) {
            (Suggests::Returning, Ends::Block | Ends::Branch) => self.leave_with_error(leaves),
            (Suggests::Aborting, Ends::Block | Ends::Branch) => self.b.exit(Exit::Abort),
            // After `if failed { free(p); oops!() }`, either guess could blame correct code. Both
            // are followed, and only a fault that both lead to is reported.
            (Suggests::Nothing, Ends::Branch) => {
                let onward = self.b.label();
                self.b.require(Test::Cfg(self.program.cfgs.toss(call.span)), onward);
                self.leave_with_error(leaves);
                self.b.place(onward);
                self.cross(goes_on);
            }
            (Suggests::Nothing, _) if self.is_constant(call) => {}
            _ => self.cross(goes_on),
        }
        value
    }

    /// Whether it is a value such as `c_str!("name")`, which has nothing to decide by.
    fn is_constant(&mut self, call: &Invocation<'_>) -> bool {
        matches!(call.position, Position::Operand { .. })
            && !call.arguments.iter().any(|token| matches!(token.kind, TokenKind::Open(_)))
            && self.mentioned(&call.arguments).is_empty()
    }

    fn cross(&mut self, unread: Unread) {
        let never = self.b.label();
        self.b.require(Test::Cfg(self.program.cfgs.crossing(unread)), never);
    }

    /// Returns `Err` or `None`, so that the caller's `?` leaves too.
    fn leave_with_error(&mut self, unread: Unread) {
        self.cross(unread);
        let (library, unknown) = (self.program.library(), self.b.constant(Const::Unknown));
        let result = &self.program.functions[self.function].result;
        let is_result = || result.iter().any(|token| self.program.symbols.text(token.sym).ends_with("Result"));
        let value = match self.program.ty(self.program.signature(self.function).result) {
            Ty::Adt(adt, _) if adt == library.option => self.positional(AggKind::Adt(adt, 1), []),
            Ty::Adt(adt, _) if adt == library.result => self.positional(AggKind::Adt(adt, 1), [unknown]),
            Ty::Unknown | Ty::External(_) if is_result() => self.positional(AggKind::Adt(library.result, 1), [unknown]),
            _ => unknown,
        };
        self.leave_function(value);
    }

    /// The macro is taken to evaluate its arguments and, unless it logs them, to do anything with them.
    fn unread_arguments(&mut self, call: &Invocation<'_>, suggests: Suggests) -> Reg {
        let symbols = &self.program.symbols;
        let arguments = arguments::split(&call.arguments, symbols);
        let parse = |argument: &arguments::Argument| {
            let tree = Tree::parse(&argument.value, Fragment::Statements, symbols).ok()?;
            let is_expression = tree.root().children().all(|child| child.kind() != Kind::Let);
            (tree.error.is_none() && is_expression && tree.root().children().count() == 1).then_some(tree)
        };
        // Statements, or the `pattern => code` of a `select!`, need not run in order or at all.
        // A logger's `"text"; "key" => value` is only a list.
        let mut cursor = call.arguments.cursor();
        cursor.skip_until(|cursor| cursor.at_punct(b';') || cursor.at_operator(b"=>"));
        let is_list = (cursor.done() || suggests == Suggests::Logging) && self.macro_depth < MACRO_DEPTH;
        let Some(trees) = is_list.then(|| arguments.iter().map(parse).collect::<Option<Vec<_>>>()).flatten() else {
            return self.escape_mentioned(&call.arguments);
        };
        self.macro_depth += 1;
        let mut cells = Vec::new();
        for (argument, tree) in arguments.iter().zip(&trees) {
            for node in tree.root().children().map(unwrap_statement) {
                cells.push(self.place(node));
                if suggests != Suggests::Logging {
                    self.forget_tested(node, false);
                    // In `name = value`, the name may be a label or a variable that is assigned.
                    cells.extend(self.mentioned(&argument.key).into_iter().map(|(_, cell)| cell));
                }
            }
        }
        self.macro_depth -= 1;
        self.at(call.node, None);
        if suggests == Suggests::Logging { self.b.constant(Const::Unknown) } else { self.hand_over(&cells) }
    }

    /// After `check!(p.is_null())` only one answer may go on, and we cannot tell which. So `p` stops
    /// being tracked.
    fn forget_tested(&mut self, node: Node<'_>, is_tested: bool) {
        let method = node.child(Role::Function).filter(|function| function.kind() == Kind::Field);
        let asks = |method: &Node<'_>| {
            method
                .child(Role::Field)
                .is_some_and(|name| self.program.symbols.text(name.first_token().sym).starts_with("is_"))
        };
        match (node.kind(), method.filter(asks).and_then(|method| method.child(Role::Value))) {
            (Kind::Call, Some(receiver)) if receiver.token_list().iter().any(|token| token.opens(b'(')) => {
                self.escape_mentioned(&receiver.tokens());
            }
            (Kind::Call, Some(receiver)) => self.forget_tested(receiver, true),
            (Kind::Parens | Kind::Binary | Kind::Unary, _)
                if !node.first_token().is_punct(b'*') || node.kind() == Kind::Binary =>
            {
                for operand in node.children() {
                    with_stack(|| self.forget_tested(operand, is_tested || node.kind() != Kind::Parens));
                }
            }
            // Without a call in it, the place can be evaluated a second time.
            (Kind::Path | Kind::Field | Kind::Unary, _) if is_tested && !has_call(node) => {
                let cell = self.place(node);
                self.hand_over(&[cell]);
            }
            _ => {}
        }
    }

    fn hand_over(&mut self, cells: &[Reg]) -> Reg {
        let borrow = |&cell| self.b.emit(Op::Borrow(cell, PointerKind::Reference { mutable: true }));
        let args: SmallVec<_> = cells.iter().map(borrow).collect();
        self.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
    }
}

fn has_call(node: Node<'_>) -> bool {
    let is_place = matches!(node.kind(), Kind::Path | Kind::Field | Kind::Unary | Kind::Parens);
    !is_place
        || node
            .children()
            .next()
            .filter(|_| node.kind() != Kind::Path)
            .is_some_and(|base| with_stack(|| has_call(base)))
}
