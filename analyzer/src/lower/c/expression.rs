//! C's places and values. Each method gives `None` for code that is not understood.

use smallvec::SmallVec;

use super::{CLowerer, Storage};
use crate::base::limits::with_stack;
use crate::base::symbol::sym;
use crate::index::TyId;
use crate::ir::{Access, AggKind, Callee, Const, Op, Operator, PointerKind, Projection, Reg, Target, Test, Written};
use crate::syntax::c::Static;
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::token::TokenKind;
use crate::syntax::tree::{Kind, Node, Role};

const ADDRESS: PointerKind = PointerKind::Raw { mutable: true };

/// An atomic addition or subtraction, of C11's or the compiler's.
#[derive(Clone, Copy)]
struct Atomic {
    operator: Operator,
    returns_old: bool,
}

impl Atomic {
    fn named(name: &str) -> Option<Atomic> {
        let name = ["__atomic_", "__sync_", "atomic_"].iter().find_map(|prefix| name.strip_prefix(prefix))?;
        let (operator, returns_old) = match name.trim_end_matches("_explicit") {
            "fetch_add" | "fetch_and_add" => (Operator::Add, true),
            "fetch_sub" | "fetch_and_sub" => (Operator::Sub, true),
            "add_fetch" | "add_and_fetch" => (Operator::Add, false),
            "sub_fetch" | "sub_and_fetch" => (Operator::Sub, false),
            _ => return None,
        };
        Some(Atomic { operator, returns_old })
    }
}

impl CLowerer<'_> {
    /// The address that `*pointer` stands for.
    fn pointee(&mut self, pointer: Reg) -> Reg {
        let cell = self.b.emit(Op::Declare { value: pointer, is_temporary: true });
        self.b.emit(Op::Project(cell, Projection::Deref))
    }

    fn place(&mut self, node: Node<'_>) -> Option<Reg> {
        let first = node.children().next();
        with_stack(|| {
            Some(match node.kind() {
                Kind::Parens => self.place(first?)?,
                Kind::Path => {
                    self.variable(node).map_or_else(|| self.b.constant(Const::Global(TyId::UNKNOWN)), |found| found.0)
                }
                Kind::Unary if node.first_token().is_punct(b'*') => {
                    let pointer = self.value(first?)?;
                    self.pointee(pointer)
                }
                Kind::Index => {
                    let (base, index) = (self.value(first?)?, self.value(node.child(Role::Index)?)?);
                    let pointer = self.b.emit(Op::Binary(Operator::Add, base, index));
                    self.pointee(pointer)
                }
                Kind::Field => {
                    let base = match first?.operator_after().starts_with(b"-") {
                        true => self.value(first?).map(|pointer| self.pointee(pointer))?,
                        false => self.place(first?)?,
                    };
                    self.b.emit(Op::Project(base, Projection::Field(node.child(Role::Field)?.first_token().sym)))
                }
                _ => {
                    let value = self.value(node)?;
                    self.b.emit(Op::Declare { value, is_temporary: true })
                }
            })
        })
    }

    pub(super) fn value(&mut self, node: Node<'_>) -> Option<Reg> {
        with_stack(|| self.expression(node))
    }

    fn int(&mut self, value: i64) -> Reg {
        self.b.constant(Const::Int(value))
    }

    fn store(&mut self, node: Node<'_>, cell: Reg, value: Reg) {
        self.b.written = Written::at(node.span());
        self.b.emit(Op::Store { cell, value });
    }

    /// Adds to or subtracts from the cell. Returns the old value and the new.
    fn update(&mut self, node: Node<'_>, cell: Reg, operator: Operator, amount: Reg) -> (Reg, Reg) {
        let old = self.b.emit(Op::Load(cell, Access::Peek));
        let new = self.b.emit(Op::Binary(operator, old, amount));
        self.store(node, cell, new);
        (old, new)
    }

    fn expression(&mut self, node: Node<'_>) -> Option<Reg> {
        let (first, token) = (node.children().next(), node.first_token());
        self.b.written = Written::at(node.span());
        Some(match (node.kind(), token.kind) {
            (Kind::Parens, _) => self.value(first?)?,
            (Kind::Cast | Kind::CompoundLiteral, _) => {
                let value = self.value(node.child(Role::Value)?)?;
                self.note_type(value, node.child(Role::Type)?.token_list());
                value
            }
            (Kind::Comma, _) => self.value(first?).and_then(|_| self.value(node.child(Role::Right)?))?,
            (Kind::Null, _) => self.int(0),
            (Kind::Bool, _) => self.int(self.code.symbols.text(token.sym).eq_ignore_ascii_case("true").into()),
            (Kind::Number, _) => {
                let value = literal_value(node.token_list().last()?, Language::C, self.code.symbols);
                let sign = if token.is_punct(b'-') { -1 } else { 1 };
                self.b.constant(value.map_or(Const::Unknown, |value| Const::Int(sign * value)))
            }
            (Kind::Text, _) => self.b.constant(Const::Text(token.sym)),
            (Kind::Path, _) if self.is_static(node, Static::Buffer) => self.b.constant(Const::Text(sym::EMPTY)),
            (Kind::Index, _) if self.is_static(first?, Static::Table) => {
                self.value(node.child(Role::Index)?)?;
                self.b.constant(Const::Text(sym::EMPTY))
            }
            (Kind::Path, _)
                if self.variable(node).is_none()
                    && let Some(value) =
                        self.code.sources.enumerator(token.sym, self.code.files, self.code.symbols) =>
            {
                self.int(value)
            }
            (Kind::Sizeof, _) => self.b.constant(Const::Unknown),
            (Kind::Path, _) if self.variable(node).is_none() && self.code.symbols.is_capitalised(token.sym) => {
                self.b.constant(Const::Named(token.sym))
            }
            (Kind::Path, _) if let Some((array, Storage::Array)) = self.variable(node) => {
                self.b.emit(Op::Borrow(array, ADDRESS))
            }
            (Kind::Path | Kind::Field | Kind::Index, _) | (Kind::Unary, TokenKind::Punct(b'*')) => {
                let cell = self.place(node)?;
                self.b.emit(Op::Load(cell, Access::Peek))
            }
            (Kind::Unary, TokenKind::Punct(b'&')) => {
                let cell = self.place(first?)?;
                self.b.emit(Op::Borrow(cell, ADDRESS))
            }
            (Kind::Unary, TokenKind::Punct(sign)) => {
                let (value, constant) = (self.value(first?)?, self.int(if sign == b'~' { -1 } else { 0 }));
                let operator = match sign {
                    b'!' => Operator::Eq,
                    b'-' => Operator::Sub,
                    _ => Operator::Xor,
                };
                self.b.emit(Op::Binary(operator, constant, value))
            }
            (Kind::Binary, _) => self.binary(first?, node.child(Role::Right)?)?,
            (Kind::Assign, _) => {
                let (value, cell) = (self.value(node.child(Role::Right)?)?, self.place(first?)?);
                if let Some(operator) = Operator::from_text(&first?.operator_after()) {
                    return Some(self.update(node, cell, operator, value).1);
                }
                self.store(node, cell, value);
                value
            }
            (Kind::Update, _) => {
                let is_prefix = first?.operator_after().len() != 2 || token.is_punct(b'+') || token.is_punct(b'-');
                let sign = if is_prefix { token } else { *node.token_list().last()? };
                let (cell, one) = (self.place(first?)?, self.int(1));
                let operator = if sign.is_punct(b'+') { Operator::Add } else { Operator::Sub };
                let (old, new) = self.update(node, cell, operator, one);
                if is_prefix { new } else { old }
            }
            (Kind::If, _) => self.branch(node, Self::value)?,
            (Kind::InitList, _) => self.initialiser_list(node)?,
            (Kind::Call, _) if let Some(update) = Atomic::named(&self.code.symbols.text(token.sym)) => {
                self.atomic(node, update)?
            }
            // `likely` and `unlikely` expand to this, which is only its first argument.
            (Kind::Call, _) if &*self.code.symbols.text(token.sym) == "__builtin_expect" => {
                self.value(node.child(Role::Arguments)?.children().next()?)?
            }
            // `g_steal_pointer(&text)` is how a value is kept from `g_autofree`. It leaves null behind.
            (Kind::Call, _) if &*self.code.symbols.text(token.sym) == "g_steal_pointer" => {
                let address = self.value(node.child(Role::Arguments)?.children().next()?)?;
                let (cell, null) = (self.pointee(address), self.int(0));
                let value = self.b.emit(Op::Load(cell, Access::Peek));
                self.store(node, cell, null);
                value
            }
            (Kind::Call, _) => {
                let args = node
                    .child(Role::Arguments)?
                    .children()
                    .map(|argument| self.value(argument))
                    .collect::<Option<SmallVec<_>>>()?;
                let callee = match first?.kind() == Kind::Path && self.variable(first?).is_none() {
                    true => Callee::Target(Target::Symbol(token.sym)),
                    false => Callee::Value(self.place(first?)?),
                };
                self.b.written = Written::at(node.span());
                self.b.emit(Op::Call { callee, args })
            }
            _ => return None,
        })
    }

    fn atomic(&mut self, call: Node<'_>, Atomic { operator, returns_old }: Atomic) -> Option<Reg> {
        let mut args = call.child(Role::Arguments)?.children();
        let (address, amount) = (args.next()?, self.value(args.next()?)?);
        let field = address.children().next().filter(|_| address.first_token().is_punct(b'&'));
        let cell = match field {
            Some(field) => self.place(field)?,
            None => self.value(address).map(|pointer| self.pointee(pointer))?,
        };
        let (old, new) = self.update(call, cell, operator, amount);
        Some(if returns_old { old } else { new })
    }

    fn binary(&mut self, left: Node<'_>, right: Node<'_>) -> Option<Reg> {
        let text = left.operator_after();
        let first = self.value(left)?;
        if let Some(operator) = Operator::from_text(&text) {
            let second = self.value(right)?;
            return Some(self.b.emit(Op::Binary(operator, first, second)));
        }
        let (result, zero, end) = (self.int((&text[..] == b"||").into()), self.int(0), self.b.label());
        let undecided =
            self.b.emit(Op::Binary(if &text[..] == b"||" { Operator::Eq } else { Operator::Ne }, first, zero));
        self.b.require(Test::NonZero(undecided), end);
        let second = self.value(right)?;
        self.b.emit_into(result, Op::Binary(Operator::Ne, second, zero));
        self.b.place(end);
        Some(result)
    }

    /// `{ .data = p }` builds a value with that field. Struct definitions are not read, so in `{ p, 1 }`
    /// there is no telling which field gets `p`, and all the values escape.
    fn initialiser_list(&mut self, node: Node<'_>) -> Option<Reg> {
        let (mut fields, mut args) = (Vec::new(), SmallVec::new());
        for part in node.children() {
            match (part.kind(), part.token_list().get(1)) {
                (Kind::InitPair, Some(name)) => fields.push((name.sym, self.value(part.child(Role::Value)?)?)),
                _ => args.push(self.value(part)?),
            }
        }
        Some(match args.is_empty() {
            true => self.b.emit(Op::Build { shape: AggKind::Tuple, fields, rest: None }),
            false => {
                args.extend(fields.into_iter().map(|field| field.1));
                self.b.emit(Op::Call { callee: Callee::Target(Target::Unseen), args })
            }
        })
    }
}
