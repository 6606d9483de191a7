//! Lowers a C function.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::builder::Builder;
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, Symbols, sym};
use crate::ir::{
    Access, AggKind, BlockId, Body, Callee, Const, Exit, Op, Operator, PointerKind, Projection, Reg, Source, Target,
    Test, Written,
};
use crate::syntax::c::{Static, split};
use crate::syntax::lexer::{Language, literal_value};
use crate::syntax::token::{Token, TokenKind, Tokens};
use crate::syntax::tree::{Fragment, Kind, Node, Role, Tree};

const ADDRESS: PointerKind = PointerKind::Raw { mutable: true };

/// `None` if any of the function is not understood: a contract from half a body would be a guess.
pub(crate) fn lower(
    symbol: Sym,
    span: Span,
    params: &Tokens,
    statements: &Tokens,
    statics: Vec<(Sym, Static)>,
    enumerator: &dyn Fn(Sym) -> Option<i64>,
    symbols: &Symbols,
) -> Option<Body> {
    let tree = Tree::parse(statements, Fragment::C, symbols).ok().filter(|tree| tree.error.is_none())?;
    let params = split(params);
    if params.iter().any(|param| param.first().is_some_and(|dot| dot.is_punct(b'.'))) {
        return None;
    }
    let b = Builder::new(Source::C(symbol), params.len(), span);
    let is_free =
        |call: &&[Token]| call[1].opens(b'(') && call[1].width() == 3 && symbols.text(call[0].sym).ends_with("free");
    let freed = statements.windows(3).filter(is_free).map(|call| call[2].sym).collect();
    let mut lowerer = Lowerer {
        symbols,
        b,
        statics,
        freed,
        enumerator,
        variables: Vec::new(),
        labels: FxHashMap::default(),
        next: None,
        end: None,
    };
    for (index, param) in params.iter().enumerate() {
        if let Some(name) = declared_name(param) {
            lowerer.declare(name, Reg::new(index), Storage::Cell);
        }
    }
    lowerer.statement(tree.root())?;
    let nothing = lowerer.b.constant(Const::Nothing);
    lowerer.b.exit(Exit::Return(nothing));
    Some(lowerer.b.finish())
}

/// The name in a declarator: the last word before any brackets, or the one in `(*name)`.
fn declared_name(tokens: &[Token]) -> Option<Sym> {
    let bracket = |at: usize| {
        matches!(tokens[at].kind, TokenKind::Open(_)) && !tokens.get(at + 1).is_some_and(|next| next.is_punct(b'*'))
    };
    let end = (0..tokens.len()).find(|&at| bracket(at)).unwrap_or(tokens.len());
    tokens[..end].iter().rfind(|token| token.kind == TokenKind::Ident).map(|token| token.sym)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Storage {
    Cell,
    /// Its name stands for its address.
    Array,
}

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

struct Lowerer<'a> {
    symbols: &'a Symbols,
    b: Builder,
    variables: Vec<(Sym, Reg, Storage)>,
    statics: Vec<(Sym, Static)>,
    /// The variables that the function frees. A field of one that it counts down counts references.
    freed: Vec<Sym>,
    enumerator: &'a dyn Fn(Sym) -> Option<i64>,
    labels: FxHashMap<Sym, BlockId>,
    /// Where `continue` and `break` go.
    next: Option<BlockId>,
    end: Option<BlockId>,
}

impl Lowerer<'_> {
    fn declare(&mut self, name: Sym, value: Reg, storage: Storage) {
        let cell = self.b.emit(Op::Declare { value, is_temporary: false });
        self.variables.push((name, cell, storage));
    }

    fn variable(&self, node: Node<'_>) -> Option<(Reg, Storage)> {
        let name = node.first_token().sym;
        self.variables
            .iter()
            .rfind(|variable| variable.0 == name && node.kind() == Kind::Path)
            .map(|found| (found.1, found.2))
    }

    fn is_static(&self, node: Node<'_>, kind: Static) -> bool {
        node.kind() == Kind::Path
            && self.variable(node).is_none()
            && self.statics.contains(&(node.first_token().sym, kind))
    }

    fn label(&mut self, node: Node<'_>) -> Option<BlockId> {
        Some(*self.labels.entry(node.children().next()?.first_token().sym).or_insert_with(|| self.b.label()))
    }

    fn statement(&mut self, node: Node<'_>) -> Option<()> {
        with_stack(|| self.any_statement(node))?;
        self.b.sequence_point();
        Some(())
    }

    fn any_statement(&mut self, node: Node<'_>) -> Option<()> {
        match node.kind() {
            Kind::Block => {
                let outer = self.variables.len();
                node.children().try_for_each(|child| self.statement(child))?;
                self.variables.truncate(outer);
            }
            Kind::Statement => node.children().try_for_each(|child| self.value(child).map(drop))?,
            Kind::Declaration => self.declaration(node)?,
            Kind::Else => self.statement(node.children().next()?)?,
            Kind::If => drop(self.branch(node, |this, part| this.statement(part).map(|()| this.b.reg()))?),
            Kind::While | Kind::For | Kind::Do => self.repeat(node)?,
            Kind::Switch => self.switch(node)?,
            Kind::Break => self.b.goto(self.end?),
            Kind::Continue => self.b.goto(self.next?),
            Kind::Goto => {
                let label = self.label(node)?;
                self.b.goto(label);
            }
            Kind::Labeled => {
                let label = self.label(node)?;
                self.b.place(label);
                self.statement(node.children().nth(1)?)?;
            }
            Kind::Return => {
                let value = match node.children().next() {
                    Some(value) => self.value(value)?,
                    None => self.b.constant(Const::Nothing),
                };
                self.b.exit(Exit::Return(value));
            }
            _ => drop(self.value(node)?),
        }
        Some(())
    }

    fn declaration(&mut self, node: Node<'_>) -> Option<()> {
        if matches!(node.first_token().sym, sym::STATIC | sym::EXTERN) {
            let tokens = node.token_list();
            if let Some([before @ .., name]) = tokens.iter().position(|token| token.opens(b'[')).map(|at| &tokens[..at])
            {
                let words = before.iter().map(|token| {
                    if token.is_punct(b'*') { "*".into() } else { self.symbols.text(token.sym).to_string() }
                });
                self.statics.extend(Static::after(&words.collect::<Vec<_>>().join(" ")).map(|kind| (name.sym, kind)));
            }
            return Some(());
        }
        for declarator in node.children().filter(|child| child.role() == Role::Declarator) {
            let initialised = declarator.kind() == Kind::InitDeclarator;
            let tokens = if initialised { declarator.child(Role::Declarator)? } else { declarator }.token_list();
            let value = match declarator.child(Role::Value) {
                Some(value) => self.value(value)?,
                None => self.b.constant(Const::Unknown),
            };
            let is_array = tokens.iter().any(|token| token.opens(b'['));
            self.declare(declared_name(tokens)?, value, if is_array { Storage::Array } else { Storage::Cell });
        }
        Some(())
    }

    fn require(&mut self, condition: Node<'_>, otherwise: BlockId) -> Option<()> {
        let value = self.value(condition)?;
        self.b.require(Test::NonZero(value), otherwise);
        Some(())
    }

    fn branch(&mut self, node: Node<'_>, lower: fn(&mut Self, Node<'_>) -> Option<Reg>) -> Option<Reg> {
        let (result, otherwise, end) = (self.b.reg(), self.b.label(), self.b.label());
        self.require(node.child(Role::Condition)?, otherwise)?;
        let value = lower(self, node.child(Role::Consequence)?)?;
        self.b.emit_into(result, Op::Copy(value));
        self.b.goto(end);
        self.b.place(otherwise);
        if let Some(alternative) = node.child(Role::Alternative) {
            let value = lower(self, alternative)?;
            self.b.emit_into(result, Op::Copy(value));
        }
        self.b.place(end);
        Some(result)
    }

    fn repeat(&mut self, node: Node<'_>) -> Option<()> {
        let (head, next, end) = (self.b.label(), self.b.label(), self.b.label());
        let outer = (self.next.replace(next), self.end.replace(end), self.variables.len());
        let test = |this: &mut Self, now: bool| {
            node.child(Role::Condition).filter(|_| now).map_or(Some(()), |test| this.require(test, end))
        };
        node.child(Role::Initializer).map_or(Some(()), |first| self.statement(first))?;
        self.b.place(head);
        test(self, node.kind() != Kind::Do)?;
        self.statement(node.child(Role::Body)?)?;
        self.b.place(next);
        node.child(Role::Update).map_or(Some(()), |update| self.statement(update))?;
        test(self, node.kind() == Kind::Do)?;
        self.b.goto(head);
        self.b.place(end);
        (self.next, self.end) = (outer.0, outer.1);
        self.variables.truncate(outer.2);
        Some(())
    }

    fn switch(&mut self, node: Node<'_>) -> Option<()> {
        let value = self.value(node.child(Role::Condition)?)?;
        let end = self.b.label();
        let cases: Vec<_> = node.child(Role::Body)?.children().map(|case| (case, self.b.label())).collect();
        let mut default = end;
        for &(case, label) in &cases {
            (case.kind() == Kind::Case).then_some(())?;
            match case.child(Role::Value) {
                Some(constant) => {
                    let constant = self.value(constant)?;
                    let differs = self.b.emit(Op::Binary(Operator::Ne, value, constant));
                    self.b.require(Test::NonZero(differs), label);
                }
                None => default = label,
            }
        }
        self.b.goto(default);
        let outer = self.end.replace(end);
        for (case, label) in cases {
            self.b.place(label);
            case.children().filter(|child| child.role() != Role::Value).try_for_each(|child| self.statement(child))?;
        }
        self.end = outer;
        self.b.place(end);
        Some(())
    }

    fn pointee(&mut self, pointer: Reg) -> Reg {
        let cell = self.b.emit(Op::Declare { value: pointer, is_temporary: true });
        self.b.emit(Op::Project(cell, Projection::Deref))
    }

    fn place(&mut self, node: Node<'_>) -> Option<Reg> {
        let first = node.children().next();
        with_stack(|| {
            Some(match node.kind() {
                Kind::Parens => self.place(first?)?,
                Kind::Path => self.variable(node).map_or_else(|| self.b.constant(Const::Global), |found| found.0),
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

    fn value(&mut self, node: Node<'_>) -> Option<Reg> {
        with_stack(|| self.expression(node))
    }

    fn int(&mut self, value: i64) -> Reg {
        self.b.constant(Const::Int(value))
    }

    fn store(&mut self, node: Node<'_>, cell: Reg, value: Reg) {
        self.b.written = Written::at(node.span());
        self.b.emit(Op::Store { cell, value });
    }

    /// The pointer whose field this is, and whether the field is named like a reference count.
    fn counter(&mut self, field: Node<'_>) -> Option<(Reg, bool)> {
        let name = self.symbols.text(field.child(Role::Field)?.first_token().sym).to_lowercase();
        let owner = field
            .children()
            .next()
            .filter(|base| base.kind() == Kind::Path && base.operator_after().starts_with(b"-"))?;
        let is_named = name.split('_').any(|word| word.starts_with("ref") || word.ends_with("refs"))
            || matches!(&*name, "rc" | "users" | "use_count");
        Some((self.value(owner)?, is_named))
    }

    /// `field` has been increased, or its address taken. If it is a reference count, says so.
    fn raised(&mut self, field: Node<'_>, count: Reg) {
        if let Some((value, true)) = self.counter(field) {
            self.b.emit(Op::Retain { value, count });
        }
    }

    /// Adds to or subtracts from the cell, which is `place`. Returns the old value and the new.
    fn update(&mut self, node: Node<'_>, place: Node<'_>, cell: Reg, operator: Operator, amount: Reg) -> (Reg, Reg) {
        if operator == Operator::Sub
            && let Some((value, is_named)) = self.counter(place)
            && (is_named || self.freed.contains(&place.first_token().sym))
        {
            self.b.emit(Op::Release { value, count: cell, is_named });
        }
        let old = self.b.emit(Op::Load(cell, Access::Peek));
        let new = self.b.emit(Op::Binary(operator, old, amount));
        self.store(node, cell, new);
        if operator == Operator::Add {
            self.raised(place, cell);
        }
        (old, new)
    }

    fn expression(&mut self, node: Node<'_>) -> Option<Reg> {
        let (first, token) = (node.children().next(), node.first_token());
        self.b.written = Written::at(node.span());
        Some(match (node.kind(), token.kind) {
            (Kind::Parens, _) => self.value(first?)?,
            (Kind::Cast | Kind::CompoundLiteral, _) => self.value(node.child(Role::Value)?)?,
            (Kind::Comma, _) => self.value(first?).and_then(|_| self.value(node.child(Role::Right)?))?,
            (Kind::Null, _) => self.int(0),
            (Kind::Bool, _) => self.int(self.symbols.text(token.sym).eq_ignore_ascii_case("true").into()),
            (Kind::Number, _) => {
                let value = literal_value(node.token_list().last()?, Language::C, self.symbols);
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
                    && let Some(value) = (self.enumerator)(token.sym) =>
            {
                self.int(value)
            }
            (Kind::Sizeof, _) => self.b.constant(Const::Unknown),
            (Kind::Path, _) if self.variable(node).is_none() && self.symbols.is_capitalised(token.sym) => {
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
                let unknown = self.b.constant(Const::Global);
                self.raised(first?, unknown);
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
                    return Some(self.update(node, first?, cell, operator, value).1);
                }
                self.store(node, cell, value);
                value
            }
            (Kind::Update, _) => {
                let is_prefix = first?.operator_after().len() != 2 || token.is_punct(b'+') || token.is_punct(b'-');
                let sign = if is_prefix { token } else { *node.token_list().last()? };
                let (cell, one) = (self.place(first?)?, self.int(1));
                let operator = if sign.is_punct(b'+') { Operator::Add } else { Operator::Sub };
                let (old, new) = self.update(node, first?, cell, operator, one);
                if is_prefix { new } else { old }
            }
            (Kind::If, _) => self.branch(node, Self::value)?,
            (Kind::InitList, _) => self.initialiser_list(node)?,
            (Kind::Call, _) if let Some(update) = Atomic::named(&self.symbols.text(token.sym)) => {
                self.atomic(node, update)?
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
        let (old, new) = self.update(call, field.unwrap_or(address), cell, operator, amount);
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

    /// Fields without names cannot be matched to a struct that was not read, so they escape.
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
