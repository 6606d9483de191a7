//! Operands, and the expressions that are built from them: operators, arrays, structs and ranges.

use smallvec::SmallVec;

use super::{Lowerer, ScopeKind};
use crate::base::symbol::{Sym, sym};
use crate::index::{FnKind, Namespace, Res, Ty, TyId};
use crate::ir::{Access, AggKind, Callee, Const, LONGEST_LIST, Op, Operator, Reg, Target};
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::{Kind, Node, Role};

type Operands = SmallVec<[Reg; 4]>;

/// Whether the code has a `?`, a jump or a macro, any of which may leave the expression around it.
fn may_jump(tokens: &[Token]) -> bool {
    tokens.iter().enumerate().any(|(at, token)| match token.kind {
        TokenKind::Keyword => matches!(token.sym, sym::RETURN | sym::BREAK | sym::CONTINUE),
        TokenKind::Punct(b'?') => true,
        TokenKind::Punct(b'!') => at > 0 && tokens[at - 1].kind == TokenKind::Ident,
        _ => false,
    })
}

impl Lowerer<'_> {
    /// Evaluates the nodes from left to right. In `f(a, b?)` the `?` drops `a`, so an operand that
    /// comes before a jump waits in a cell.
    pub(super) fn in_turn(
        &mut self,
        nodes: &[Node<'_>],
        mut lower: impl FnMut(&mut Self, Node<'_>) -> Reg,
    ) -> Operands {
        let waiting = nodes.iter().skip(1).rposition(|node| may_jump(node.token_list())).map_or(0, |at| at + 1);
        self.frame.enter(ScopeKind::Operands);
        let mut values = Operands::new();
        for (position, &node) in nodes.iter().enumerate() {
            let value = lower(self, node);
            values.push(match position < waiting {
                true => self.frame.declare(value, ScopeKind::Operands, self.cx.span(node), true),
                false => value,
            });
        }
        for cell in &mut values[..waiting] {
            *cell = self.frame.b.emit(Op::Load(*cell, Access::Resume));
        }
        self.frame.leave(None);
        values
    }

    /// The values of the node's children.
    pub(super) fn operands(&mut self, node: Node<'_>, extend: bool) -> Operands {
        let children: SmallVec<[_; 4]> = node.children().collect();
        self.in_turn(&children, |this, child| this.operand(child, extend))
    }

    /// Evaluates a call's arguments, from left to right.
    pub(super) fn arguments(&mut self, arguments: Node<'_>) -> Operands {
        self.operands(arguments, false)
    }

    pub(super) fn unary(&mut self, node: Node<'_>) -> Option<Reg> {
        let operand = node.children().next()?;
        let (value, zero) = (self.value(operand), self.frame.b.constant(Const::Int(0)));
        self.at(node, None);
        Some(match node.first_token().is_punct(b'-') {
            true => self.frame.b.emit(Op::Binary(Operator::Neg, value, zero)),
            false if operand.kind() == Kind::Number => self.frame.b.constant(Const::Unknown),
            false => self.frame.b.emit(Op::Binary(Operator::Not, value, zero)),
        })
    }

    /// A comparison borrows its operands. Every other operator takes them by value.
    pub(super) fn binary(&mut self, node: Node<'_>) -> Option<Reg> {
        let sides = [node.child(Role::Left)?, node.child(Role::Right)?];
        let spelt = sides[0].operator_after();
        let operator = match Operator::from_text(&spelt) {
            Some(operator) => operator,
            // tree-sitter reads `a .. (b)` as a call of `a..`, so `syntax::print` shows it `a || (b)`.
            None if spelt.starts_with(b"..") => return Some(self.range(node)),
            None => return self.truth(node),
        };
        let values = match operator.is_comparison() {
            true => sides.map(|side| self.peek(side)).into_iter().collect(),
            false => self.in_turn(&sides, |this, side| match side.role() {
                Role::Right => this.right_operand(operator, side),
                _ => this.value(side),
            }),
        };
        self.at(node, None);
        Some(self.frame.b.emit(Op::Binary(operator, values[0], values[1])))
    }

    /// The value of an operand that is only looked at.
    fn peek(&mut self, node: Node<'_>) -> Reg {
        if matches!(node.kind(), Kind::Number | Kind::Bool | Kind::Cast) {
            return self.value(node);
        }
        let cell = self.place(node);
        self.frame.b.emit(Op::Load(cell, Access::Peek))
    }

    /// Numbers carry no type, so `Operator::Not` takes 0 and 1 for `bool`s, and makes 0 of `!1`. That would
    /// be wrong in `bits & !FLAG`, so there the `!` is lowered as `FLAG ^ -1`.
    pub(super) fn right_operand(&mut self, operator: Operator, node: Node<'_>) -> Reg {
        let is_complement =
            operator == Operator::And && node.kind() == Kind::Unary && node.first_token().is_punct(b'!');
        let is_flag = |flag: &Node<'_>| {
            matches!(flag.kind(), Kind::Number | Kind::Path | Kind::Parens) && self.local(*flag).is_none()
        };
        let Some(flag) = node.children().next().filter(|flag| is_complement && is_flag(flag)) else {
            return self.value(node);
        };
        let (flag, ones) = (self.value(flag), self.frame.b.constant(Const::Int(-1)));
        self.frame.b.emit(Op::Binary(Operator::Xor, flag, ones))
    }

    /// An array of more than `LONGEST_LIST` elements. The values escape, and the array is unknown.
    fn long_array(&mut self, args: Operands) -> Reg {
        let value = self.frame.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args });
        self.frame.b.emit(Op::Cast {
            value,
            to: self.cx.program.intern_ty(Ty::List(TyId::UNKNOWN)),
            is_explicit: false,
        })
    }

    pub(super) fn array(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let Some(length) = node.child(Role::Length) else {
            let values = self.operands(node, extend);
            return Some(match values.len() > LONGEST_LIST {
                true => self.long_array(values),
                false => self.frame.positional(AggKind::List, values),
            });
        };
        let element = node.children().next()?;
        let count = literal_value(&length.first_token(), Language::Rust, &self.cx.program.symbols)
            .filter(|_| length.kind() == Kind::Number);
        let Some(count) = count.map(|count| count as usize).filter(|&count| count <= LONGEST_LIST) else {
            let value = self.value(element);
            return Some(self.long_array([value].into_iter().collect()));
        };
        // `[EMPTY; 4]` evaluates the constant four times. Any other element is `Copy`, or there is at most one.
        let is_constant =
            element.first_token().is(sym::CONST) || (element.kind() == Kind::Path && self.local(element).is_none());
        let values = match count {
            _ if is_constant => (0..count).map(|_| self.value(element)).collect(),
            0 => {
                let value = self.value(element);
                self.with_temporaries(|this| this.temporary(value, element));
                Vec::new()
            }
            _ => vec![self.value(element); count],
        };
        Some(self.frame.positional(AggKind::List, values))
    }

    pub(super) fn struct_literal(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let parts: Vec<_> = node.child(Role::Body)?.children().collect();
        let mut rest = None;
        let mut named: Vec<(Sym, Reg)> = Vec::new();
        let values = self.in_turn(&parts, |this, part| {
            let value = part.children().last().unwrap_or(part);
            if part.kind() == Kind::BaseInit {
                return *rest.insert(this.place(value));
            } else if this.cx.cfg(part).is_none() {
                return this.operand(value, extend);
            }
            // `S { #[cfg(unix)] fd: a, #[cfg(windows)] fd: b }` gives `fd` twice, so both set one register.
            let name = part.first_token().sym;
            let known = named.iter().find(|field| field.0 == name).map(|field| field.1);
            let field = known.unwrap_or_else(|| this.frame.b.constant(Const::Unknown));
            named.push((name, field));
            this.configured(part, |this| {
                let value = this.operand(value, extend);
                this.frame.b.emit_into(field, Op::Copy(value));
            });
            field
        });
        let mut fields: Vec<(Sym, Reg)> = Vec::new();
        for (part, value) in parts.iter().zip(values).filter(|(part, _)| part.kind() != Kind::BaseInit) {
            let name = part.first_token().sym;
            if self.cx.cfg(*part).is_some() {
                fields.retain(|field| field.0 != name);
            }
            fields.push((name, value));
        }
        Some(self.on_each_side(node.child(Role::Name)?, Namespace::Type, |this, res| {
            let shape = match res {
                Some(Res::Adt(adt)) => AggKind::Adt(adt, 0),
                Some(Res::Variant(adt, variant)) => AggKind::Adt(adt, variant),
                // A struct of a crate that was not read, such as `sys::Buffer { data, len }`. Its fields are
                // followed, and any `Drop` that it has is not.
                _ => AggKind::Tuple,
            };
            this.at(node, None);
            this.frame.b.emit(Op::Build { shape, fields: fields.clone(), rest })
        }))
    }

    /// `Some(&temporary)` in a `let` keeps the temporary, as a struct literal does. So does `format_args!`, whose
    /// model is a call of an intrinsic.
    pub(super) fn extending_call(&mut self, call: Node<'_>) -> Option<Reg> {
        let function = call.child(Role::Function).filter(|path| matches!(path.kind(), Kind::Path | Kind::Generic))?;
        let path = call.first_token();
        let is_modelled = path.kind == TokenKind::MacroCrate && self.cx.program.edition_of(path.hygiene).is_none();
        let target = match self.cx.resolve(function, Namespace::Value).filter(|_| self.local(function).is_none())? {
            Res::Adt(adt) => Target::Constructor(adt, 0),
            Res::Variant(adt, variant) => Target::Constructor(adt, variant),
            Res::Function(id) if is_modelled && matches!(self.cx.program.functions[id].kind, FnKind::Foreign(_)) => {
                Target::Function(id)
            }
            _ => return None,
        };
        let arguments = call.child(Role::Arguments)?;
        let args = self.operands(arguments, true);
        self.at(call, arguments.children().next());
        Some(self.frame.b.emit(Op::Call { callee: Callee::Target(target), args }))
    }

    /// `a..b`, `a..=b` and `a..` are the models' ranges, which can be iterated. `..b` is a tuple with
    /// a field `end`, and `..` is `()`.
    pub(super) fn range(&mut self, node: Node<'_>) -> Reg {
        let library = self.cx.program.library();
        let is_inclusive = match node.token_list() {
            [dot, _, equals, ..] if dot.is_punct(b'.') => equals.is_punct(b'='),
            _ => node.children().next().is_some_and(|start| start.operator_after().ends_with(b"=")),
        };
        let (shape, fields) = match self.operands(node, false)[..] {
            [start, end] => {
                let adt = if is_inclusive { library.range_inclusive } else { library.range };
                (AggKind::Adt(adt, 0), vec![(sym::START, start), (sym::END, end)])
            }
            [start] if !node.first_token().is_punct(b'.') => {
                (AggKind::Adt(library.range_from, 0), vec![(sym::START, start)])
            }
            [end] if is_inclusive => (AggKind::Adt(library.range_inclusive, 0), vec![(sym::END, end)]),
            [end] => (AggKind::Tuple, vec![(sym::END, end)]),
            _ => return self.frame.b.constant(Const::Nothing),
        };
        self.frame.b.emit(Op::Build { shape, fields, rest: None })
    }
}
