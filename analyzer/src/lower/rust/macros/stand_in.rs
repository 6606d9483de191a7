//! Stands in for a macro whose definition was not read, going by its name, its arguments and its place.

use super::guess::{self, Ends, Suggests};
use super::{Invocation, Position};
use crate::base::limits::{MACRO_DEPTH, with_stack};
use crate::index::Ty;
use crate::ir::{AggKind, Const, Exit, Reg, Test};
use crate::lower::rust::{Lowerer, unread, unwrap_statement};
use crate::syntax::rust::cfg::{Does, Unread};
use crate::syntax::rust::macros::arguments;
use crate::syntax::token::TokenKind;
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree};

pub(super) fn lower(lowerer: &mut Lowerer<'_>, call: &Invocation<'_>) -> Reg {
    let suggests = guess::suggests(&lowerer.cx.program.symbols.text(call.name));
    let arguments = |lowerer: &mut Lowerer<'_>| StandIn { lowerer, call, suggests }.arguments();
    // A statement has its own temporaries. An operand has those of the code around it.
    let value = match call.position {
        Position::Statement => lowerer.with_temporaries(arguments),
        Position::Operand { .. } => arguments(lowerer),
    };
    StandIn { lowerer, call, suggests }.continuation();
    value
}

struct StandIn<'l, 'a> {
    lowerer: &'l mut Lowerer<'a>,
    call: &'l Invocation<'l>,
    suggests: Suggests,
}

impl StandIn<'_, '_> {
    /// Guesses where control goes after the macro.
    fn continuation(&mut self) {
        let call = self.call;
        let goes_on = Unread { name: Some(call.name), span: call.span, does: Does::GoOn };
        let leaves = Unread { does: Does::Leave, ..goes_on };
        self.lowerer.at(call.node, None);
        // If `fail!()` expands to `log(); bail!()`, then `bail!` ends whatever `fail!()` ends in the body.
        let body = self.lowerer.cx.program.functions[self.lowerer.cx.function]
            .body
            .as_deref()
            .filter(|_| self.lowerer.macro_depth > 0);
        let ends = guess::ends(call.node).or_else(|| guess::ends_in(body?, call.span));
        match (self.suggests, ends.unwrap_or(Ends::Block)) {
            (Suggests::Returning, Ends::Block | Ends::Branch) => self.leave_with_error(leaves),
            (Suggests::Aborting, Ends::Block | Ends::Branch) => self.lowerer.frame.b.exit(Exit::Abort),
            // After `if failed { free(p); oops!() }`, either guess could blame correct code. Both
            // are followed, and only a fault that both lead to is reported.
            (Suggests::Nothing, Ends::Branch) => {
                let onward = self.lowerer.frame.b.label();
                self.lowerer.frame.b.require(Test::Cfg(self.lowerer.cx.program.cfgs.toss(call.span)), onward);
                self.leave_with_error(leaves);
                self.lowerer.frame.b.place(onward);
                unread::cross(self.lowerer, goes_on);
            }
            (Suggests::Nothing, _) if self.is_constant() => {}
            _ => unread::cross(self.lowerer, goes_on),
        }
    }

    /// Whether it is a value such as `c_str!("name")`. With no variable and no call in its arguments,
    /// it has no condition on which to leave the function.
    fn is_constant(&mut self) -> bool {
        let call = self.call;
        matches!(call.position, Position::Operand { .. })
            && !call.arguments.iter().any(|token| matches!(token.kind, TokenKind::Open(_)))
            && unread::mentioned(self.lowerer, &call.arguments).is_empty()
    }

    /// Returns `Err` or `None`, so that the caller's `?` leaves too.
    fn leave_with_error(&mut self, unread: Unread) {
        unread::cross(self.lowerer, unread);
        let (library, unknown) = (self.lowerer.cx.program.library(), self.lowerer.frame.b.constant(Const::Unknown));
        let result = &self.lowerer.cx.program.functions[self.lowerer.cx.function].result;
        let is_result =
            || result.iter().any(|token| self.lowerer.cx.program.symbols.text(token.sym).ends_with("Result"));
        let value = match self.lowerer.cx.program.ty(self.lowerer.cx.result()) {
            Ty::Adt(adt, _) if adt == library.option => self.lowerer.frame.positional(AggKind::Adt(adt, 1), []),
            Ty::Adt(adt, _) if adt == library.result => self.lowerer.frame.positional(AggKind::Adt(adt, 1), [unknown]),
            Ty::Unknown | Ty::External(_) if is_result() => {
                self.lowerer.frame.positional(AggKind::Adt(library.result, 1), [unknown])
            }
            _ => unknown,
        };
        self.lowerer.frame.leave_function(value);
    }

    /// The macro is taken to evaluate its arguments and, unless it logs them, to do anything with them.
    fn arguments(&mut self) -> Reg {
        let (call, suggests) = (self.call, self.suggests);
        let symbols = &self.lowerer.cx.program.symbols;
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
        let is_list = (cursor.done() || suggests == Suggests::Logging) && self.lowerer.macro_depth < MACRO_DEPTH;
        let Some(trees) = is_list.then(|| arguments.iter().map(parse).collect::<Option<Vec<_>>>()).flatten() else {
            return unread::escape_mentioned(self.lowerer, &call.arguments);
        };
        self.lowerer.macro_depth += 1;
        let mut cells = Vec::new();
        for (argument, tree) in arguments.iter().zip(&trees) {
            for node in tree.root().children().map(unwrap_statement) {
                cells.push(self.lowerer.place(node));
                if suggests != Suggests::Logging {
                    self.forget_tested(node, false);
                    // In `name = value`, the name may be a label or a variable that is assigned.
                    cells.extend(unread::mentioned(self.lowerer, &argument.key));
                }
            }
        }
        self.lowerer.macro_depth -= 1;
        self.lowerer.at(call.node, None);
        if suggests == Suggests::Logging {
            self.lowerer.frame.b.constant(Const::Unknown)
        } else {
            unread::hand_over(&mut self.lowerer.frame, &cells)
        }
    }

    /// After `check!(p.is_null())` only one answer may go on, and we cannot tell which. So `p` stops
    /// being tracked.
    fn forget_tested(&mut self, node: Node<'_>, is_tested: bool) {
        let method = node.child(Role::Function).filter(|function| function.kind() == Kind::Field);
        let asks = |method: &Node<'_>| {
            method
                .child(Role::Field)
                .is_some_and(|name| self.lowerer.cx.program.symbols.text(name.first_token().sym).starts_with("is_"))
        };
        match (node.kind(), method.filter(asks).and_then(|method| method.child(Role::Value))) {
            (Kind::Call, Some(receiver)) if receiver.token_list().iter().any(|token| token.opens(b'(')) => {
                unread::escape_mentioned(self.lowerer, &receiver.tokens());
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
                let cell = self.lowerer.place(node);
                unread::hand_over(&mut self.lowerer.frame, &[cell]);
            }
            _ => {}
        }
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
