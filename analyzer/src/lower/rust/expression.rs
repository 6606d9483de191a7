//! Places and values.

use smallvec::SmallVec;

use super::{Lowerer, ScopeKind};
use crate::index::{Namespace, Res, Ty, TyId};
use crate::ir::{Access, Callee, Const, Op, Operator, PointerKind, Projection, Reg, Shape, Target};
use crate::limits::with_stack;
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::symbol::{Sym, sym};
use crate::syntax::tree::{Kind, Node, Role};

/// A longer array is one unknown value.
const LONGEST_LIST: usize = 16;

impl Lowerer<'_> {
    /// The address of the expression, which is put in a temporary unless it is a place.
    pub(super) fn place(&mut self, node: Node<'_>) -> Reg {
        self.existing_place(node).unwrap_or_else(|| {
            let value = self.value(node);
            self.declare(value, ScopeKind::Temporaries, self.span(node), true)
        })
    }

    pub(super) fn existing_place(&mut self, node: Node<'_>) -> Option<Reg> {
        let base = node.children().next();
        let (base, projection) = match node.kind() {
            Kind::Parens => return with_stack(|| self.existing_place(base?)),
            Kind::Path => return self.named_place(node),
            Kind::Field => {
                (with_stack(|| Some(self.place(base?)))?, Projection::Field(node.child(Role::Field)?.first_token().sym))
            }
            Kind::Unary if node.first_token().is_punct(b'*') => {
                (with_stack(|| Some(self.place(base?)))?, Projection::Deref)
            }
            Kind::Index => {
                let index = node.children().nth(1)?;
                with_stack(|| Some((self.place(base?), Projection::Index(self.value(index)))))?
            }
            _ => return None,
        };
        self.at(node, node.children().next());
        Some(self.b.emit(Op::Project(base, projection)))
    }

    pub(super) fn local(&self, node: Node<'_>) -> Option<Reg> {
        if let [name] = node.token_list() { self.frame.names.find(name) } else { None }
    }

    fn named_place(&mut self, node: Node<'_>) -> Option<Reg> {
        self.local(node).or_else(|| {
            let is_static = self.resolve(node, Namespace::Value) == Some(Res::Static);
            is_static.then(|| self.b.constant(Const::Global))
        })
    }

    /// The value of an operand that is only looked at.
    pub(super) fn peek(&mut self, node: Node<'_>) -> Reg {
        if matches!(node.kind(), Kind::Number | Kind::Bool | Kind::Binary | Kind::Cast | Kind::Unsafe) {
            return self.value(node);
        }
        let cell = self.place(node);
        self.b.emit(Op::Load(cell, Access::Peek))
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
                .map(|cell| self.b.emit(Op::Load(cell, Access::Take)))
                .or_else(|| self.rvalue(node, extend)),
        };
        lowered.unwrap_or_else(|| self.escape_mentioned(&node.tokens()))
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
                let value = literal_value(node.token_list().last()?, Language::Rust, &self.program.symbols);
                let sign = if node.kind() == Kind::Negative { -1 } else { 1 };
                self.b.constant(value.map_or(Const::Unknown, |value| Const::Int(sign * value)))
            }
            Kind::Bool => self.b.constant(Const::Int(token.is(sym::TRUE).into())),
            Kind::Text => self.b.constant(Const::Text(token.sym)),
            Kind::Path | Kind::Generic => self.path_value(node),
            Kind::Unary => {
                let value = self.value(first?);
                let zero = self.b.constant(Const::Int(0));
                match token.is_punct(b'-') {
                    true => self.b.emit(Op::Binary(Operator::Sub, zero, value)),
                    false if first?.kind() == Kind::Number => self.b.constant(Const::Unknown),
                    false => self.b.emit(Op::Binary(Operator::Not, value, zero)),
                }
            }
            Kind::Binary => match Operator::from_text(&node.child(Role::Left)?.operator_after()) {
                Some(operator) => {
                    let (left, right) = (self.peek(node.child(Role::Left)?), node.child(Role::Right)?);
                    let right = self.mask(operator, right).unwrap_or_else(|| self.peek(right));
                    self.b.emit(Op::Binary(operator, left, right))
                }
                None => self.truth(node)?,
            },
            Kind::Reference => self.reference(node, extend)?,
            Kind::Cast => {
                let value = self.operand(first?, extend);
                let to = self.program.parse_ty(&self.scope, &node.child(Role::Type)?.tokens());
                self.b.emit(Op::Cast { value, to, is_explicit: true })
            }
            Kind::Assign => {
                let value = self.value(node.child(Role::Right)?);
                self.assign(node, node.child(Role::Left)?, value)
            }
            Kind::CompoundAssign => {
                let left = node.child(Role::Left)?;
                let (operator, right) = (Operator::from_text(&left.operator_after())?, node.child(Role::Right)?);
                let (value, cell) = (self.mask(operator, right).unwrap_or_else(|| self.value(right)), self.place(left));
                self.at(node, Some(left));
                self.b.emit(Op::Update { operator, cell, value })
            }
            Kind::Tuple => {
                let values: Vec<_> = node.children().map(|child| self.operand(child, extend)).collect();
                self.positional(Shape::Tuple, values)
            }
            Kind::Array => self.array(node, extend)?,
            Kind::Struct => self.struct_literal(node, extend)?,
            Kind::Range => self.range(node),
            Kind::Call => self.call(node)?,
            Kind::Closure => {
                let params: Vec<_> = node.child(Role::Parameters)?.children().collect();
                self.closure(node, &params, node.child(Role::Body)?)
            }
            Kind::Async => self.closure(node, &[], first?),
            Kind::Macro => self.macro_value(node)?,
            Kind::Unsafe => {
                let outer = std::mem::replace(&mut self.is_unsafe, true);
                let value = first.map(|block| self.operand(block, extend));
                self.is_unsafe = outer;
                value?
            }
            _ => return self.control(node, extend),
        })
    }

    /// The `!FLAG` of `bits & !FLAG`. Anywhere else, `!` of 0 or 1 is taken to be that of a `bool`.
    fn mask(&mut self, operator: Operator, node: Node<'_>) -> Option<Reg> {
        let is_complement =
            operator == Operator::And && node.kind() == Kind::Unary && node.first_token().is_punct(b'!');
        let flag = node.children().next().filter(|flag| is_complement && self.local(*flag).is_none())?;
        matches!(flag.kind(), Kind::Number | Kind::Path | Kind::Parens).then_some(())?;
        let (flag, ones) = (self.value(flag), self.b.constant(Const::Int(-1)));
        Some(self.b.emit(Op::Binary(Operator::Xor, flag, ones)))
    }

    fn reference(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let operand = node.child(Role::Value)?;
        let prefix = &node.token_list()[..node.token_list().len() - operand.token_list().len()];
        let mutable = prefix.iter().any(|token| token.is(sym::MUT));
        let kind = if prefix.len() == 3 { PointerKind::Raw { mutable } } else { PointerKind::Reference { mutable } };
        let cell = if extend { self.extended_place(operand) } else { self.place(operand) };
        Some(self.b.emit(Op::Borrow(cell, kind)))
    }

    /// A place whose temporary lives as long as the variable that borrows it.
    fn extended_place(&mut self, node: Node<'_>) -> Reg {
        let base = node.children().next();
        match (node.kind(), base) {
            (Kind::Parens, Some(inner)) => with_stack(|| self.extended_place(inner)),
            (Kind::Field | Kind::Unary | Kind::Index, Some(base))
                if matches!(base.kind(), Kind::Call | Kind::Macro | Kind::Try | Kind::Struct | Kind::Field) =>
            {
                let cell = with_stack(|| self.extended_place(base));
                let projection = match node.children().nth(1) {
                    Some(field) if node.kind() == Kind::Field => Projection::Field(field.first_token().sym),
                    Some(index) => Projection::Index(self.value(index)),
                    None => Projection::Deref,
                };
                self.at(node, Some(base));
                self.b.emit(Op::Project(cell, projection))
            }
            _ => self.existing_place(node).unwrap_or_else(|| {
                let value = self.extended(node);
                self.declare(value, ScopeKind::Extended, self.span(node), true)
            }),
        }
    }

    fn assign(&mut self, node: Node<'_>, target: Node<'_>, value: Reg) -> Reg {
        if matches!(target.kind(), Kind::Tuple | Kind::Array) || target.first_token().is(sym::UNDERSCORE) {
            let whole = self.declare(value, ScopeKind::Temporaries, self.span(node), true);
            for (position, part) in target.children().enumerate() {
                let field = self.b.emit(Op::Project(whole, Projection::Field(Sym::position(position))));
                let value = self.b.emit(Op::Load(field, Access::Take));
                self.assign(node, part, value);
            }
            return self.b.constant(Const::Nothing);
        }
        let cell = self.place(target);
        self.at(node, Some(target));
        self.b.emit(Op::Store { cell, value })
    }

    pub(super) fn positional(&mut self, shape: Shape, values: impl IntoIterator<Item = Reg>) -> Reg {
        let fields = values.into_iter().enumerate().map(|(position, value)| (Sym::position(position), value)).collect();
        self.b.emit(Op::Build { shape, fields, rest: None })
    }

    fn unseen(&mut self, args: SmallVec<[Reg; 4]>) -> Reg {
        self.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
    }

    fn array(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let Some(length) = node.child(Role::Length) else {
            let values: SmallVec<_> = node.children().map(|child| self.operand(child, extend)).collect();
            return Some(if values.len() > LONGEST_LIST {
                self.unseen(values)
            } else {
                self.positional(Shape::List, values)
            });
        };
        let value = self.value(node.children().next()?);
        let count = literal_value(&length.first_token(), Language::Rust, &self.program.symbols)
            .filter(|_| length.kind() == Kind::Number);
        Some(match count.map(|count| count as usize).filter(|&count| count <= LONGEST_LIST) {
            Some(count) => self.positional(Shape::List, vec![value; count]),
            None => {
                let value = self.unseen([value].into_iter().collect());
                self.b.emit(Op::Cast { value, to: self.program.intern_ty(Ty::List(TyId::UNKNOWN)), is_explicit: false })
            }
        })
    }

    fn struct_literal(&mut self, node: Node<'_>, extend: bool) -> Option<Reg> {
        let (mut fields, mut rest) = (Vec::new(), None);
        for part in node.child(Role::Body)?.children() {
            let value = part.children().last()?;
            if part.kind() == Kind::BaseInit {
                rest = Some(self.place(value));
                continue;
            }
            let name = part.first_token().sym;
            let known = fields.iter().find(|field: &&(Sym, Reg)| field.0 == name).map(|field| field.1);
            let field = known.unwrap_or_else(|| self.b.constant(Const::Unknown));
            self.configured(part, |this| {
                let value = this.operand(value, extend);
                this.b.emit_into(field, Op::Copy(value));
            });
            fields.extend(known.is_none().then_some((name, field)));
        }
        let shape = match self.resolve(node.child(Role::Name)?, Namespace::Type) {
            Some(Res::Adt(adt)) => Shape::Adt(adt, 0),
            Some(Res::Variant(adt, variant)) => Shape::Adt(adt, variant),
            // It may be a C struct. If it has a `Drop` that frees something, that is not seen.
            _ => Shape::Tuple,
        };
        self.at(node, None);
        Some(self.b.emit(Op::Build { shape, fields, rest }))
    }

    fn range(&mut self, node: Node<'_>) -> Reg {
        let bounds: SmallVec<[Reg; 4]> = node.children().map(|bound| self.value(bound)).collect();
        if bounds.is_empty() {
            return self.b.constant(Const::Nothing);
        }
        let (Some(first), &[start, mut end]) = (node.children().next(), &bounds[..]) else {
            return self.b.constant(Const::Unknown);
        };
        if first.operator_after().ends_with(b"=") {
            let one = self.b.constant(Const::Int(1));
            end = self.b.emit(Op::Binary(Operator::Add, end, one));
        }
        let shape = Shape::Adt(self.program.library().range, 0);
        self.b.emit(Op::Build { shape, fields: vec![(sym::START, start), (sym::END, end)], rest: None })
    }

    /// Evaluates a call's arguments, from left to right.
    pub(super) fn arguments(&mut self, arguments: Node<'_>) -> SmallVec<[Reg; 4]> {
        arguments.children().map(|argument| self.value(argument)).collect()
    }
}
