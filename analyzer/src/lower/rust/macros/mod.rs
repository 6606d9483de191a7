//! Macro invocations in a body.

mod guess;
mod stand_in;

use super::{Lowerer, unread, unwrap_statement};
use crate::base::bounds::{PARSE_COST, PARSE_COST_PER_TOKEN};
use crate::base::files::Span;
use crate::base::limits::{MACRO_DEPTH, MACRO_TOKENS, Refusal, with_stack};
use crate::base::symbol::Sym;
use crate::index::MacroId;
use crate::ir::{Const, Exit, Op, Reg, Test};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::rust::macros::Expanded;
use crate::syntax::token::{Token, Tokens};
use crate::syntax::tree::{Fragment, Node};

/// What the code around an invocation wants of it.
#[derive(Clone, Copy)]
enum Position {
    /// The variables that the macro declares outlive it.
    Statement,
    /// `extend` keeps the temporaries that the expansion borrows, as `let` does.
    Operand { extend: bool },
}

struct Invocation<'t> {
    node: Node<'t>,
    path: Tokens,
    name: Sym,
    arguments: Tokens,
    span: Span,
    position: Position,
}

impl Lowerer<'_> {
    pub(super) fn macro_statement(&mut self, node: Node<'_>) {
        self.invoke(node, Position::Statement);
    }

    pub(super) fn macro_operand(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        self.invoke(node, Position::Operand { extend })
    }

    fn invoke(&mut self, node: Node<'_>, position: Position) -> Option<Reg> {
        let tokens = node.tokens();
        let close = tokens.len().checked_sub(1)?;
        let open = close.checked_sub(tokens[close].extent as usize)?;
        let (path, arguments) = (tokens.slice(0..open.checked_sub(1)?), tokens.slice(open + 1..close));
        let call = &Invocation { node, name: path.last()?.sym, path, arguments, span: self.cx.span(node), position };
        if self.macro_depth == 0 {
            self.macro_budget = MACRO_TOKENS;
        }
        if self.macro_budget == 0 {
            return Some(stand_in::lower(self, call));
        }
        let definitions = self.cx.program.find_macro_in(self.cx.function, call.span, &call.path);
        Some(match definitions[..] {
            [] => stand_in::lower(self, call),
            [(_, only)] => self.invoke_definition(only, call),
            _ => self.first_configured(&definitions, |this, &id| this.invoke_definition(id, call)),
        })
    }

    fn invoke_definition(&mut self, id: MacroId, call: &Invocation<'_>) -> Reg {
        let expanded = match self.macro_depth < MACRO_DEPTH {
            true => self.cx.program.expand(id, &call.arguments, call.span, &mut self.macro_budget),
            false => Err(Refusal::Macro),
        };
        match expanded {
            Ok(Expanded::Code(code, hygiene)) => {
                self.cx.invocations.insert(hygiene, call.span);
                self.expansion(&code, call)
            }
            Ok(Expanded::Branches(branches)) => {
                self.first_configured(&branches, |this, code| this.expansion(code, call))
            }
            Ok(Expanded::Predicate(predicate)) => {
                let sides = [(Some(predicate), 1), (None, 0)];
                self.first_configured(&sides, |this, &value| this.frame.b.constant(Const::Int(value)))
            }
            Ok(Expanded::File) => {
                match call.arguments.first().and_then(|name| self.cx.program.includes.get(&name.span)) {
                    Some(code) => self.expansion(code, call),
                    None => stand_in::lower(self, call),
                }
            }
            Ok(Expanded::Assembly) => unread::assembly(self, &call.arguments),
            Ok(Expanded::Unread) => stand_in::lower(self, call),
            Err(refusal) => {
                self.macro_budget = 0;
                self.frame.b.refuse(call.span, refusal);
                stand_in::lower(self, call)
            }
        }
    }

    /// Lowers the code that an invocation stands for.
    fn expansion(&mut self, code: &Tokens, call: &Invocation<'_>) -> Reg {
        self.macro_budget = self.macro_budget.saturating_sub(code.len() * PARSE_COST_PER_TOKEN + PARSE_COST);
        if self.macro_budget == 0 {
            self.frame.b.refuse(call.span, Refusal::Macro);
        }
        let asked = self.inference().of_macro(call.node);
        let outer = std::mem::replace(&mut self.asked_of_macro, asked);
        self.macro_depth += 1;
        let tree = self.parse(code, Fragment::Statements, call.span);
        let value = tree.map(|tree| with_stack(|| self.expanded_block(tree.root(), call)));
        self.macro_depth -= 1;
        self.asked_of_macro = outer;
        value.unwrap_or_else(|| stand_in::lower(self, call))
    }

    fn expanded_block(&mut self, block: Node<'_>, call: &Invocation<'_>) -> Reg {
        let Position::Operand { extend } = call.position else {
            for tail in self.statements(block) {
                self.configured(tail, |this| this.statement(tail));
            }
            return self.frame.b.constant(Const::Nothing);
        };
        let mut children = block.children();
        match (children.next(), children.next()) {
            // A lone expression is not a block: its temporaries are those of the code around it.
            (Some(only), None) if !only.token_list().last().is_some_and(|last| last.is_punct(b';')) => {
                self.operand(unwrap_statement(only), extend)
            }
            _ => self.block(block, call.span, extend),
        }
    }

    /// Lowers each side for the configurations in which it is the first whose predicate holds.
    fn first_configured<T>(&mut self, sides: &[(Option<CfgId>, T)], lower: impl Fn(&mut Self, &T) -> Reg) -> Reg {
        let (result, end) = (self.frame.b.constant(Const::Nothing), self.frame.b.label());
        let names = self.frame.names.len();
        // `cfg_if! { if #[cfg(unix)] { let fd = a; } else { let fd = b; } }` declares one `fd` for the code
        // that follows, so each name gets a register that every side sets to its own cell.
        let mut declared: Vec<(Token, Reg)> = Vec::new();
        for (predicate, side) in sides {
            let next = self.frame.b.label();
            if let Some(predicate) = *predicate {
                self.frame.b.require(Test::Cfg(predicate), next);
            }
            let value = lower(self, side);
            self.frame.b.emit_into(result, Op::Copy(value));
            for (name, cell) in self.frame.names.since(names) {
                let is_same = |(other, _): &(Token, Reg)| name.same_text(other) && name.hygiene == other.hygiene;
                let known = declared.iter().position(is_same).unwrap_or_else(|| {
                    declared.push((name, self.frame.b.reg()));
                    declared.len() - 1
                });
                self.frame.b.emit_into(declared[known].1, Op::Copy(cell));
            }
            self.frame.names.truncate(names);
            self.frame.b.goto(end);
            self.frame.b.place(next);
        }
        // A configuration that chooses no side does not compile.
        self.frame.b.exit(Exit::Abort);
        self.frame.b.place(end);
        for (name, cell) in declared {
            self.frame.names.declare(&name, cell);
        }
        result
    }
}
